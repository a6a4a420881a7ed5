"""How often a caution undermines, or a guard stops: on sound data, and on its fault."""

import warnings

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.pages import table

SAMPLES, THRESHOLD_SAMPLES = 1000, 300


def probabilities(random, size, prevalence, auc=0.85, model_prevalence=None):
    truth, raw = binormal.sample(random, size, prevalence, auc)
    return truth, binormal.probabilities(raw, model_prevalence or prevalence, auc)


def scored(size, share, auc=0.85, change=lambda p: p, **options):
    def run(random):
        truth, p = probabilities(random, size, share, auc, options.get("prevalence"))
        ff.evaluate(data={"truth": truth, "score": change(p)}, **options)

    return run


def shifted(log_odds, slope=1):
    return lambda p: special.expit(slope * special.logit(p) + log_odds)


def repeated_patients(random):
    truth, p = probabilities(random, 60, 0.3)
    ff.evaluate(truth.repeat(8), score=p.repeat(8), cluster=np.arange(60).repeat(8))


def checked_in_part(random):
    truth, p = probabilities(random, 10_000, 0.03)
    kept = (p > 0.1) | (random.random(len(p)) < 0.03)
    ff.evaluate(truth[kept], score=p[kept], weight=np.where(p > 0.1, 1, 1 / 0.03)[kept])


def labelled(size, chance, **options):
    """`chance` gives each case's chance of a label, from its probability and its site."""

    def run(random):
        (truth, p), site = probabilities(random, size, 0.3), random.integers(4, size=size)
        truth = np.where(random.random(size) < chance(p, site), truth, np.nan)
        ff.evaluate(truth, score=p, by=site, **options)

    return run


def marker(size, auc, in_units=lambda raw: 10 * raw):
    def run(random):
        truth, raw = binormal.sample(random, size, 0.3, auc)
        ff.evaluate(truth, score=in_units(raw))

    return run


def answers(size, recall, specificity):
    def run(random):
        truth = random.random(size) < 0.3
        ff.evaluate(truth, random.random(size) < np.where(truth, recall, 1 - specificity))

    return run


def saved_by_a_tool(size, **names):
    def run(random):
        truth, p = probabilities(random, size, 0.3)
        ff.evaluate(data={"y": truth, "Label": p >= 0.5, "Score": np.maximum(p, 1 - p)}, **names)

    return run


def sites(rows, size, equal=True):
    def run(random):
        sizes = [size] * rows if equal else random.poisson(size, rows)
        counts = random.multinomial(sizes, [0.25, 0.1, 0.05, 0.6])
        ff.evaluate(data=dict(zip(("tp", "fp", "fn", "tn"), counts.T, strict=True)))

    return run


def sweep(random):
    truth, p = probabilities(random, 100, 0.3)
    rows = [vars(ff.evaluate(truth, p >= cut).counts) for cut in (0.3, 0.5, 0.7)]
    ff.evaluate(data=rows)


def chosen(size, prevalence, auc, outlier=False, **options):
    def run(random):
        truth, raw = binormal.sample(random, size, prevalence, auc)
        raw[truth.argmax()] -= 9 * outlier
        ff.choose_threshold(truth, 10 * raw, **options)

    return run


def balanced(size, recall, specificity, **options):
    def run(random):
        truth = np.arange(size) % 2 == 0
        pred = random.random(size) < np.where(truth, recall, 1 - specificity)
        data = {"truth": truth, "pred": pred, "site": np.arange(size) // 2 % 4}
        ff.evaluate(data=data, **options)

    return run


def export(size, auc=0.85, truth="truth"):
    """With columns that are no count, cluster or truth, and a few empty cells."""

    def run(random):
        labels, p = probabilities(random, size, 0.3, auc)
        data = {"patient_id": np.arange(size), truth: labels, "n": random.poisson(3, size)}
        data["score"] = np.where(random.random(size) < 0.03, np.nan, p)
        data["site"] = random.choice(["Lyon", "lyon", "Nice"], size)
        ff.evaluate(data=data, by="site", threshold=0.4)

    return run


def weeks(size, wobble=0.1, labelled=1.0):
    def run(random):
        week = np.arange(12).repeat(size)
        truth = random.random(len(week)) < 0.2
        right = special.expit(np.where(truth, 1.4, 2.9) + random.normal(0, wobble, 12)[week])
        pred = truth == (random.random(len(week)) < right)
        truth = np.where(random.random(len(week)) < labelled, truth, np.nan)
        ff.evaluate(
            truth,
            pred,
            time=np.datetime64("2026-01-05") + np.timedelta64(7, "D") * week,
            period="week",
        )

    return run


def unanswered(size, shares):
    """Of the positives and of the negatives."""

    def run(random):
        truth, p = probabilities(random, size, 0.3)
        skipped = random.random(size) < np.where(truth, *shares)
        ff.evaluate(truth, np.where(skipped, np.nan, p >= 0.4))

    return run


SCREENING = {"optimize": "specificity", "require": "recall>=0.9"}
SOUND = {
    "Calibrated, 40 cases": scored(40, 0.3),
    "Calibrated, 400 cases": scored(400, 0.3),
    "Calibrated, 5,000 cases, 1% positive": scored(5000, 0.01),
    "Calibrated, 60 cases, 90% positive, AUC 0.65": scored(60, 0.9, 0.65),
    "A little off (log odds +0.3), 2,000 cases": scored(2000, 0.3, change=shifted(0.3)),
    "Twice too timid, as forests are, 2,000 cases": scored(2000, 0.5, 0.95, shifted(0, 0.5)),
    "Calibrated, 400 cases, 85% positive, AUC 0.7": scored(400, 0.85, 0.7),
    "Case-control, with `--prevalence 2%`": scored(400, 0.5, prevalence=0.02),
    "60 patients of 8 rows, with `--cluster`": repeated_patients,
    "Alerts and 3% of the rest, with `--weight`": checked_in_part,
    "A third of 300 cases labelled, at random": labelled(300, lambda p, site: 0.33),
    "Alerts and a fifth of the rest, with `--partly-labelled`": labelled(
        1000, lambda p, site: np.where(p >= 0.5, 0.9, 0.2), partly_labelled=True
    ),
    "A balanced test set of 400, by 4 balanced sites": balanced(400, 0.9, 0.9, by="site"),
    "20 balanced cases, mostly all right": balanced(20, 0.98, 0.98),
    "An export of 30 rows with ids, spellings and gaps, AUC 0.99": export(30, 0.99),
    "… of 500 rows, AUC 0.85, whose truth is `label`": export(500, truth="label"),
    "… of 30 rows, AUC 0.85, whose truth is `label`": export(30, truth="label"),
    "12 weeks of 500 cases that wobble": weeks(500),
    "… of 60 cases, half of them labelled": weeks(60, labelled=0.5),
    "A fifth of 300 answers missing, at random": unanswered(300, (0.2, 0.2)),
    "A marker of no use (AUC 0.5), 200 cases": marker(200, 0.5),
    "Answers of no use, 200 cases": answers(200, 0.4, 0.6),
    "Tables of 2 sites of about 100 cases": sites(2, 100, equal=False),
    "Tables of 2 sites of exactly 100 cases": sites(2, 100),
    "Tables of 3 sites of 30 cases": sites(3, 30),
    "Threshold by cost, 500 cases": chosen(500, 0.2, 0.85, cost_fn=5),
    "Threshold for `recall>=0.9`, 1,000 cases": chosen(1000, 0.2, 0.85, **SCREENING),
}
FAULTY = {
    "score_reversed": {
        "AUC 0.15, 40 cases": marker(40, 0.15),
        "AUC 0.3, 200 cases": marker(200, 0.3),
    },
    "classes_reversed": {"Recall and specificity 0.2, 60 cases": answers(60, 0.2, 0.2)},
    "score_is_confidence": {
        "Every column named, 60 cases": saved_by_a_tool(60, truth="y", pred="Label", score="Score"),
        "Only the truth named, 200 cases": saved_by_a_tool(200, truth="y"),
    },
    "abstains": {
        "No answer on 25% of positives and 5% of negatives, 200 cases": unanswered(
            200, (0.25, 0.05)
        )
    },
    "stop": {
        "No column named, 60 confidences": saved_by_a_tool(60),
        "Percentages cut at 0.5, 200 cases": scored(
            200, 0.3, change=lambda p: 100 * p, threshold=0.5
        ),
    },
    "labels_depend_on_prediction": {
        "70% of alerts labelled and 40% of the rest, 300 cases": labelled(
            300, lambda p, site: np.where(p >= 0.5, 0.7, 0.4)
        )
    },
    "labels_depend_on_more": {
        "Labelled from a score of 0.2, cut at 0.5, 1,000 cases": labelled(
            1000, lambda p, site: np.where(p >= 0.2, 0.6, 0.2), partly_labelled=True
        ),
        "One site of four labels twice as many, 1,000 cases": labelled(
            1000, lambda p, site: np.where(site, 0.3, 0.6), partly_labelled=True
        ),
    },
    "rows_repeat_cases": {"Three thresholds on 100 cases": sweep},
    "no_better_than_fixed_answer": {
        "`recall>=0.9`, 40 positives, one very low": chosen(200, 0.2, 0.85, True, **SCREENING),
        "By cost, a score of no use": chosen(300, 0.2, 0.5, cost_fn=2),
    },
}


def fired(run, code=None):
    """The share of samples with that caution, or with any."""
    random, times = np.random.default_rng(0), 0
    samples = THRESHOLD_SAMPLES if run.__qualname__.startswith("chosen") else SAMPLES
    for _ in range(samples):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ff.CautionWarning)
            warnings.simplefilter("ignore", ff.RowsLeftOutWarning)
            try:
                run(random)
                codes = {each.message.code for each in caught}
            except ff.InputError:
                codes = {"stop"}
        times += code in codes if code else bool(codes)
    return times / samples


def study():
    rates = {name: fired(run) for name, run in SOUND.items()}
    sound = [[name, f"{r:.1%}" if r <= 0.02 else f"**{r:.1%}**"] for name, r in rates.items()]
    faulty = [
        [name, "Stops" if code == "stop" else f"`{code}`", f"{fired(run, code):.1%}"]
        for code, runs in FAULTY.items()
        for name, run in runs.items()
    ]
    tables = table(["Sound data", "Any fires"], sound), table(["Fault", "Caution", "Fires"], faulty)
    return "\n\n".join(tables)
