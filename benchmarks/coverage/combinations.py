"""A reference group, periods, partial labels and groups of studies, in the yes/no questions."""

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal, studies
from benchmarks.coverage.following import DAY, START
from benchmarks.coverage.scoring import coverage, coverage_of_each, percent, shown
from benchmarks.pages import table

SAMPLES, RATE_SAMPLES = 500, 1000
PREVALENCE, CUT = 0.3, special.ndtri(0.8)

GAPS = ("recall", "specificity", "precision", "f1", "roc_auc")
RATIOS = ("recall", "false_positive_rate", "precision", "alert_rate")
# For each of two classifiers: its AUC in a group, and in the reference group.
AUCS = np.array([[0.8, 0.9], [0.85, 0.85]])


def scores_of(random, truth, aucs):
    """A row for each classifier. Their noises correlate by 0.5."""
    shared = np.tile(random.normal(size=len(truth)), (len(aucs), 1))
    return binormal.correlated(random, shared, 0.5**0.5) + binormal.separation(aucs) * truth


def _at(threshold, auc):
    """The true values of a score with that AUC, cut there."""
    recall, alarms = special.ndtr([binormal.separation(auc) - threshold, -threshold])
    found, alerts = PREVALENCE * recall, PREVALENCE * recall + (1 - PREVALENCE) * alarms
    return {
        "recall": recall,
        "specificity": 1 - alarms,
        "false_positive_rate": alarms,
        "precision": found / alerts,
        "f1": 2 * found / (PREVALENCE + alerts),
        "alert_rate": alerts,
        "balanced_accuracy": (recall + 1 - alarms) / 2,
        "roc_auc": auc,
    }


def _relations(group, threshold, aucs):
    """Each gap and ratio of that group, with its true value."""
    (ours, theirs), gaps, ratios = (_at(threshold, auc) for auc in aucs), group.gaps, group.ratios
    return [
        *((gaps[name], ours[name] - theirs[name]) for name in GAPS),
        *((ratios[name], ours[name] / theirs[name]) for name in RATIOS),
    ]


def _in_compare(truth, scores, **groups):
    cuts = {"threshold": CUT, "baseline_threshold": CUT}
    result = ff.compare(truth, score=scores[0], baseline_score=scores[1], **cuts, **groups)
    yield "`compare`, candidate", _relations(result.groups[0].candidate, CUT, AUCS[0])
    yield "`compare`, baseline", _relations(result.groups[0].baseline, CUT, AUCS[1])


def _in_rank(truth, scores, **groups):
    result = ff.rank(truth, score={"0": scores[0], "1": scores[1]}, threshold=CUT, **groups)
    for place, each in zip(("first", "second"), result.groups[0].classifiers, strict=True):
        yield f"`rank`, the group's {place}", _relations(each, CUT, AUCS[int(each.name)])


def _in_threshold(truth, scores, **groups):
    result = ff.choose_threshold(truth, scores[0], optimize="youden", **groups)
    yield "`threshold`", _relations(result.groups[0], result.threshold, AUCS[0])


def reference_rows(question, sizes):
    random, group, found = np.random.default_rng(0), np.repeat([0, 1], sizes), {}
    for _ in range(SAMPLES):
        truth = random.random(len(group)) < PREVALENCE
        scores = scores_of(random, truth, AUCS[:, group])
        for name, pairs in question(truth, scores, by=group, reference=1):
            found.setdefault(name, []).append(pairs)
    for name, pairs in found.items():
        yield [name, "{} and {}".format(*sizes), *map(coverage_of_each, zip(*pairs, strict=True))]


def reference_study():
    header = ["Question", "Cases", *(f"`{n}.gap`" for n in GAPS), *(f"`{n}.ratio`" for n in RATIOS)]
    rows = [
        row
        for question in (_in_compare, _in_rank, _in_threshold)
        for sizes in ((60, 60), (200, 600))
        for row in reference_rows(question, sizes)
    ]
    return table(header, rows)


RECALL, FALSE_ALARMS = 0.85, 0.08


def flagged(random, rates, size, validated, **options):
    """`true_rate` on that many cases at each true rate, with one validation for them all."""
    tp, fp = random.binomial(validated, [RECALL, FALSE_ALARMS]).tolist()
    counts = ff.Counts(tp=tp, fp=fp, fn=validated[0] - tp, tn=validated[1] - fp)
    alerts = random.binomial(size, FALSE_ALARMS + (RECALL - FALSE_ALARMS) * np.array(rates))
    count = np.column_stack([alerts, size - alerts]).ravel()
    return ff.true_rate([1, 0] * len(rates), count=count, validation=counts, **options)


def rate_row(rates, size, validated):
    random, options = np.random.default_rng(0), {"by": [*"aabb"], "reference": "b"}
    groups = [
        flagged(random, rates, size, validated, **options).groups[0] for _ in range(RATE_SAMPLES)
    ]
    gaps = [each.gaps["rate"] for each in groups]
    return [
        *("{:.0%} and {:.0%}".format(*rates), f"{size:,}", "{} + {}".format(*validated)),
        coverage(gaps, rates[0] - rates[1]),
        coverage([each.ratios["rate"] for each in groups], rates[0] / rates[1]),
        percent([np.isnan(each.low) for each in gaps]),
    ]


def rate_reference_study():
    rows = [
        rate_row(rates, *sizes)
        for rates in ((0.2, 0.2), (0.4, 0.2), (0.1, 0.02))
        for sizes in ((100, (30, 60)), (5000, (100, 200)))
    ]
    header = ["True rates", "Cases in a group", "Validation", "`rate.gap`", "`rate.ratio`"]
    return table([*header, "No limits"], rows)


def _ranked_over_time(size, first, kind):
    """Four classifiers with an AUC of 0.85, but for the first, which has these in the periods."""
    day = np.arange(len(first)).repeat(size)
    aucs = np.vstack([first, np.full((3, len(first)), 0.85)])

    def run(random, period):
        truth = random.random(len(day)) < PREVALENCE
        scores = scores_of(random, truth, aucs[:, day])
        given = {kind: dict(zip("abcd", scores if kind == "score" else scores >= CUT, strict=True))}
        result = ff.rank(truth, **given, time=START + DAY * day, period="day")
        name = "roc_auc" if kind == "score" else "recall"
        return result, (result.groups[period]["a"][name], _at(CUT, first[period])[name])

    return run


def _rates_over_time(size, rates, validated):
    days = (START + DAY * np.arange(len(rates))).repeat(2)

    def run(random, period):
        result = flagged(random, rates, size, validated, time=days, period="day")
        return result, (result.groups[period].rate, rates[period])

    return run


PERIODS = 8
OVER_TIME = {
    "`rank`, answers, 50 a day, steady": _ranked_over_time(50, [0.85] * PERIODS, "pred"),
    "`rank`, scores, 50 a day, steady": _ranked_over_time(50, [0.85] * PERIODS, "score"),
    "`rank`, scores, 400 a day, steady": _ranked_over_time(400, [0.85] * PERIODS, "score"),
    "… one AUC falls from 0.9 to 0.78": _ranked_over_time(
        400, np.linspace(0.9, 0.78, PERIODS), "score"
    ),
    "`rate`, 100 a day, steady at 20%": _rates_over_time(100, [0.2] * PERIODS, (30, 60)),
    "`rate`, 2,000 a day, steady at 20%": _rates_over_time(2000, [0.2] * PERIODS, (100, 200)),
    "… rising from 15% to 25%": _rates_over_time(
        2000, np.linspace(0.15, 0.25, PERIODS), (100, 200)
    ),
}


def trend_row(run):
    random, pairs, codes = np.random.default_rng(0), [], []
    for sample in range(SAMPLES):
        result, pair = run(random, sample % PERIODS)
        pairs.append(pair)
        codes.append({caution.code for caution in result.cautions})
    fired = (
        percent([code in each for each in codes]) for code in ("trend", "latest_period_differs")
    )
    return [coverage_of_each(pairs), *fired]


def trend_study():
    header = ["Setting", "One period's interval", "`trend`", "`latest_period_differs`"]
    return table(header, [[name, *trend_row(run)] for name, run in OVER_TIME.items()])


# The metric, the true AUCs, the cases, and the chance of a label with an alert and without.
# The alerts are those of any classifier or, with `labelled_by`, those of the last alone.
PARTLY_LABELLED = {
    "3 equal, 400 cases": ("balanced_accuracy", [0.85] * 3, 400, (0.5, 0.2), False),
    "3 apart, 3,000 cases": ("balanced_accuracy", [0.88, 0.85, 0.8], 3000, (0.4, 0.1), False),
    "3 equal, by AUC, 400 cases": ("roc_auc", [0.85] * 3, 400, (0.5, 0.2), False),
    "3 apart, by AUC, 3,000 cases": ("roc_auc", [0.88, 0.85, 0.8], 3000, (0.4, 0.1), False),
    "6 equal, 1,000 cases, `--labelled-by`": (
        *("balanced_accuracy", [0.85] * 6, 1000, (0.5, 0.15), True),
    ),
}


def ranked_in_part(metric, aucs, size, chances, by_the_last):
    random, boards = np.random.default_rng(0), []
    truths = {str(at): _at(CUT, auc)[metric] for at, auc in enumerate(aucs)}
    for _ in range(SAMPLES):
        truth = random.random(size) < PREVALENCE
        scores = scores_of(random, truth, np.array(aucs)[:, None])
        alert = scores[-1] >= CUT if by_the_last else (scores >= CUT).any(axis=0)
        known = np.where(random.random(size) < np.where(alert, *chances), truth, np.nan)
        options = {"score": dict(zip(truths, scores, strict=True)), "threshold": CUT}
        options |= {"labelled_by": alert} if by_the_last else {}
        try:
            board = ff.rank(known, metric=metric, partly_labelled=True, **options)
        except ff.InputError as error:
            # By chance, some combination of answers has no label, or the labels look uneven.
            if error.code not in ("missing_values", "undermined"):
                raise
        else:
            first, *others = board.classifiers
            lead = [(c.behind_best, truths[first.name] - truths[c.name]) for c in others]
            own = [(c[metric], truths[c.name]) for c in (first, *others)]
            boards.append((own[:1], own[1:], lead, board["0"].could_be_best))
    *intervals, kept = zip(*boards, strict=True)
    return [
        *(coverage_of_each([pair for pairs in each for pair in pairs]) for each in intervals),
        shown(100 * np.mean(kept), 93),
        f"{1 - len(boards) / SAMPLES:.1%}",
    ]


def rank_study():
    header = ["Classifiers", "First one's interval", "The others'", "`behind_best`"]
    rows = [[name, *ranked_in_part(*each)] for name, each in PARTLY_LABELLED.items()]
    return table([*header, "True best kept", "Stops"], rows)


# The typical recall and specificity of each level.
LEVELS = {"a": (0.85, 0.9), "b": (0.7, 0.95)}


def pooled_row(number, tau, shared):
    """With `shared`, each study has a row in both levels, and is as far from typical in each."""
    random, found = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        parts = []
        for at, (level, typical) in enumerate(LEVELS.items()):
            if not (shared and at):
                effects = special.logit(studies.rates(random, number, tau, -0.4, (0.5, 0.5)))
            rates = special.expit(effects + special.logit(typical)[:, None])
            part = studies.counts(random, rates, 50, 150) | {"level": np.full(number, level)}
            parts.append(part | {"name": part["name"] + (0 if shared else at * number)})
        data = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        groups = ff.evaluate(data=data, study="name", by="level").groups
        found.append([group[name] for group in groups for name in ("recall", "specificity")])
    cells = map(coverage, zip(*found, strict=True), np.ravel([*LEVELS.values()]))
    return [f"{number}, the same in both" if shared else number, tau, *cells]


def pooled_study():
    header = [
        f"`{name}` of {value}"
        for typical in LEVELS.values()
        for name, value in zip(("recall", "specificity"), typical, strict=True)
    ]
    rows = [pooled_row(*each) for each in ((5, 0.7, False), (15, 0.7, False), (10, 0.7, True))]
    return table(["Studies in a level", "Tau", *header], rows)
