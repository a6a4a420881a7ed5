"""Several studies, from the options to the figures."""

import pickle
from statistics import median

import numpy as np
import pytest
from scipy import special, stats

import fourfold as ff
from tests.documents import figures, limits, load, validate
from tests.reading.containers import sources

CELLS = ("tp", "fp", "fn", "tn")
GLMER = load("reference/glmer.json")["sets"]
JAGS = load("reference/jags.json")["sets"]
# Added up, the largest study would set the recall near 99%, and the prevalence near 50%.
ROWS = [
    (9900, 1000, 100, 9000),
    (30, 12, 10, 148),
    (14, 30, 6, 150),
    (41, 9, 9, 141),
    (7, 5, 3, 85),
]


def table(rows):
    columns = dict(zip(CELLS, map(list, zip(*rows, strict=True)), strict=True))
    return {"site": [f"s{at:04}" for at in range(len(rows))], **columns}


def pooled(rows=ROWS, **options):
    return ff.evaluate(data=table(rows), study="site", **options)


def cases(rows):
    """A row for each case, with a score that gives its answer at 0.5."""
    cell = np.concatenate([np.repeat(range(4), row) for row in rows])
    score = (cell < 2) * 0.5 + np.random.default_rng(0).integers(1, 50, len(cell)) / 100
    site = np.repeat(table(rows)["site"], np.sum(rows, axis=1))
    return {"y": (1 - cell % 2).tolist(), "p": score.round(2).tolist(), "site": site.tolist()}


def rows_of(fit):
    return list(zip(*(fit[cell] for cell in CELLS), strict=True))


def triple(estimate):
    return [estimate.value, *limits(estimate)]


def codes(result):
    return [caution.code for caution in result.cautions]


@pytest.mark.parametrize("name", GLMER)
def test_classic_agrees_with_glmer(name):
    fit = GLMER[name]
    result = pooled(rows_of(fit), intervals="classic")
    between, taus = result.between_studies, fit["tau"]
    for rate, tau in zip(("recall", "specificity"), taus, strict=True):
        assert [result[rate].value, *limits(result[rate])] == pytest.approx(fit[rate], abs=5e-4)
        assert getattr(between, rate).tau.value == pytest.approx(tau, abs=5e-4)
    if min(taus) < 1e-3:
        assert between.correlation is None
    else:
        assert between.correlation * np.prod(taus) == pytest.approx(fit["covariance"][0], abs=5e-4)
    mu = special.logit([fit["recall"][0], fit["specificity"][0]])
    log_odds_ratio = stats.norm.interval(0.95, mu.sum(), np.sqrt(sum(fit["error"])))
    assert np.log(limits(result.odds_ratio)) == pytest.approx(log_odds_ratio, abs=0.03)
    degrees = np.count_nonzero(np.add(fit["tp"], fit["fn"])) - 2
    new = stats.t.interval(0.95, degrees, mu[0], np.sqrt(taus[0] ** 2 + fit["error"][0]))
    assert limits(between.recall.new_study) == pytest.approx(special.expit(new), abs=2e-3)


@pytest.mark.parametrize("name", JAGS)
def test_the_default_agrees_with_jags(name):
    fit = JAGS[name]
    result = pooled(rows_of(fit))
    between = result.between_studies
    found = {"odds_ratio": np.log(triple(result.odds_ratio))}
    for rate, each in between.by_metric.items():
        found[rate] = special.logit(triple(result[rate]))
        found[f"new_{rate}"] = special.logit(triple(each.new_study))
        assert each.tau.value == pytest.approx(fit[f"{rate}_tau"][0], rel=0.04)
    for figure, values in found.items():
        assert values == pytest.approx(fit[figure], abs=0.03 * np.ptp(fit[figure])), figure
    if name != "two":
        correlation = [between.correlation, between.correlation_low]
        assert correlation == pytest.approx(fit["correlation"][:2], abs=0.04)


def test_with_many_studies_the_default_comes_to_glmers_fit():
    fit = GLMER["hundred"]
    result = pooled(rows_of(fit))
    for rate in ("recall", "specificity"):
        assert triple(result[rate]) == pytest.approx(fit[rate], abs=0.003)
    mu = special.logit([fit["recall"][0], fit["specificity"][0]]).sum()
    # Without the correlation, each limit would be 0.06 farther out.
    expected = stats.norm.interval(0.95, mu, np.sqrt(sum(fit["error"])))
    assert np.log(limits(result.odds_ratio)) == pytest.approx(expected, abs=0.025)
    correlation = fit["covariance"][0] / np.prod(fit["tau"])
    assert result.between_studies.correlation == pytest.approx(correlation, abs=0.03)


def along_one_curve(number, sign=1):
    """Large studies with an odds ratio of 36, or with equal rates if `sign` is -1."""
    shifts = np.linspace(-1, 1, number)
    tp, tn = (np.rint(5000 * special.expit(np.log(6) + by * shifts)) for by in (1, -sign))
    return np.column_stack([tp, 5000 - tn, 5000 - tp, tn]).astype(int).tolist()


@pytest.mark.parametrize("intervals", [None, "classic"])
def test_studies_that_differ_only_in_threshold_pin_the_odds_ratio(intervals):
    result = pooled(along_one_curve(10), intervals=intervals)
    assert limits(result.odds_ratio) == pytest.approx([36, 36], rel=0.07)
    assert result.recall.high - result.recall.low > 0.08
    between = validate(result.to_dict())["between_studies"]
    assert (between["correlation"] < -0.99, between["threshold_effect"]) == (True, True)
    text = " ".join(str(result).split())
    assert "suggests a threshold effect" in text
    assert ("the edge of its range" in text) == bool(intervals)


@pytest.mark.parametrize("intervals", [None, "classic"])
@pytest.mark.parametrize(
    "rows",
    [
        along_one_curve(2),
        along_one_curve(4),
        along_one_curve(10, sign=-1),
        rows_of(GLMER["no_spread"]),
        rows_of(GLMER["five"]),
        [(20 + at, at, 0, 60) for at in range(8)],
    ],
    ids=["two", "four", "rising together", "no spread", "by chance", "no miss"],
)
def test_no_threshold_effect_is_made_of_noise(rows, intervals):
    result = pooled(rows, intervals=intervals)
    assert not result.between_studies.threshold_effect
    assert "suggests a threshold effect" not in " ".join(str(result).split())


def test_the_report_says_when_the_correlation_is_unknown():
    two, alike = pooled(along_one_curve(2)), pooled([(90, 10, 10, 90)] * 8)
    assert two.between_studies.correlation is None
    assert "cannot show how the two log odds" in " ".join(str(two).split())
    assert "too few or too alike" in " ".join(str(alike).split())


def test_a_verdict_in_a_new_study_uses_the_correlation():
    # Where recall is lowest, LR- is 0.33 if specificity is then high, and 0.45 if it is low too.
    highs = [
        pooled(along_one_curve(30, sign), prevalence=0.01).to_dict()["verdicts"]["rule_out"]
        for sign in (1, -1)
    ]
    traded, together = (each["rules"][0]["estimate"] for each in highs)
    assert traded["method"] == "bivariate_posterior_prediction"
    assert (1 - together["low"]) / (1 - traded["low"]) > 1.3


def test_the_figures_do_not_depend_on_the_order_or_on_which_class_is_positive():
    result, backwards = pooled(), pooled(ROWS[::-1])
    assert (backwards.mcc, backwards.between_studies) == (result.mcc, result.between_studies)
    swapped = pooled([row[::-1] for row in ROWS])
    assert triple(swapped.specificity) == pytest.approx(triple(result.recall))
    new = swapped.between_studies.specificity.new_study, result.between_studies.recall.new_study
    assert triple(new[0]) == pytest.approx(triple(new[1]), abs=0.005)


def listed(result):
    return [group.key["site"] for group in result.groups]


@pytest.mark.parametrize("names", [["Zhu", "Abel", "S10", "S2"], [30, 4, 100, 2]])
def test_studies_keep_their_order_in_every_source(names, tmp_path):
    each = cases(ROWS[1:])
    each["site"] = [names[int(site[1:])] for site in each["site"]]
    answers = each | {"p": [int(score > 0.5) for score in each["p"]]}
    for at, (columns, options) in enumerate(
        [
            (table(ROWS[1:]) | {"site": names}, {}),
            (answers, {"truth": "y", "pred": "p"}),
            (each, {"truth": "y", "score": "p", "threshold": 0.5}),
        ]
    ):
        (folder := tmp_path / str(at)).mkdir()
        for kind, source in sources(columns, folder):
            # The rows of a query have no order.
            if not (options and type(source).__name__ in ("LazyFrame", "DuckDBPyRelation")):
                result = ff.evaluate(data=source, study="site", **options)
                assert listed(result) == [*map(str, names)], kind


def test_studies_keep_their_order_over_files_and_within_groups(write):
    names = [*"zyxwvutsrq"]
    rows = "y,p,site\n" + "{1},1,{0}\n1,1,{0}\n1,0,{0}\n0,0,{0}\n0,0,{0}\n"
    files = [write(rows.format(name, at % 2), f"{at}.csv") for at, name in enumerate(names)]
    assert listed(ff.evaluate("y", "p", data=files, study="site")) == names
    data = table(ROWS) | {"site": names[:5], "test": [*"babab"]}
    groups = ff.evaluate(data=data, study="site", by="test").groups
    assert [*map(listed, groups)] == [[*"yw"], [*"zxv"]]


def test_other_measures_follow_from_the_typical_rates_at_the_median_prevalence():
    result = pooled(cost_fn=10)
    recall, alarms = result.recall.value, 1 - result.specificity.value
    assert 0.75 < recall < 0.9
    share = median((tp + fn) / (tp + fp + fn + tn) for tp, fp, fn, tn in ROWS)
    assert (result.prevalence.value, result.prevalence.reason) == (share, "held_fixed")
    for p, there in ((share, result), (0.01, result.at_prevalence(0.01))):
        precision = p * recall / (p * recall + (1 - p) * alarms)
        assert there.precision.value == pytest.approx(precision)
        assert there.cost.value == pytest.approx(10 * p * (1 - recall) + (1 - p) * alarms)
    assert result.to_dict()["cost_if"] == pytest.approx({"always": 1 - share, "never": 10 * share})
    assert "only where 20% of cases" in result.cautions[-1].message


def test_each_study_is_a_plain_sample():
    for study, row in zip(pooled().groups, ROWS, strict=True):
        alone = ff.from_counts(**dict(zip(CELLS, row, strict=True)))
        assert (study.recall, study.mcc, study.between_studies) == (alone.recall, alone.mcc, None)


def test_every_source_gives_the_same_figures(tmp_path):
    expected, columns = pooled(ROWS[1:]), cases(ROWS[1:])
    columns["p"] = [int(score > 0.5) for score in columns["p"]]
    assert figures(ff.evaluate("y", "p", data=columns, study="site")) == figures(expected)
    for name, source in sources(table(ROWS[1:]), tmp_path):
        assert ff.evaluate(data=source, study="site").recall == expected.recall, name
    arrays = ff.evaluate(columns["y"], columns["p"], study=columns["site"])
    assert pickle.loads(pickle.dumps(arrays)).between_studies == expected.between_studies


@pytest.mark.parametrize("by", [None, "all"])
def test_an_answer_at_a_threshold_that_nobody_chose_says_so(by):
    data = cases(ROWS[1:])
    data["all"] = ["early" if site == data["site"][0] else "late" for site in data["site"]]
    options = {"truth": "y", "score": "p", "data": data, "study": "site", "by": by}
    default, chosen = (
        " ".join(str(ff.evaluate(**options, threshold=each)).split()) for each in (None, 0.5)
    )
    assert "which is only a default: in the typical study, it finds" in default
    assert "In the typical study, it finds" not in default
    assert "A yes must hold" not in default
    assert "only a default" not in chosen
    assert "A yes must hold" in chosen


def test_scores_are_cut_at_the_threshold_but_not_ranked_across_studies():
    options = {"truth": "y", "score": "p", "data": cases(ROWS[1:]), "threshold": 0.5}
    result = ff.evaluate(study="site", require_each="roc_auc>=0.5", **options)
    assert (result.recall, result.outcome) == (pooled(ROWS[1:]).recall, "pass")
    assert (result.roc_auc.reason, result.brier.reason) == ("not_pooled", "not_pooled")
    alone = ff.evaluate(by="site", **options).groups[0]
    assert limits(result.groups[0].roc_auc) == pytest.approx(limits(alone.roc_auc))
    validate(result.to_dict())
    with pytest.raises(ff.InputError, match="curves are not pooled"):
        result.curve("roc")
    with pytest.raises(ff.InputError, match="require_each"):
        ff.evaluate(study="site", require="roc_auc>=0.5", **options)
    with pytest.raises(ff.InputError, match="study= pools recall and specificity"):
        ff.evaluate([1, 0], score=[7, 3], study=["a", "b"])


def test_a_study_of_one_class_informs_that_rate():
    before, after = pooled(), pooled([*ROWS, (0, 60, 0, 40)])
    assert after.recall.value == pytest.approx(before.recall.value, abs=0.01)
    assert after.specificity.value < before.specificity.value - 0.02
    assert after.to_dict()["sample"]["studies_with_positives"] == 5


@pytest.mark.parametrize("number", [1, 2, 3])
def test_few_studies_give_wide_limits_and_a_caution(number):
    rows = [(900 + at, 100, 100, 900) for at in range(number)]
    result, added = pooled(rows), ff.evaluate(data=table(rows))
    assert np.ptp(limits(result.recall)) > 3 * np.ptp(limits(added.recall))
    classic = pooled(rows, intervals="classic", require="recall>=0.5")
    assert (classic.recall.reason, classic.outcome) == ("too_few_studies", "unproven")
    assert "few_studies" in set(codes(result)) & set(codes(classic))


def test_classic_has_no_limits_for_a_rate_that_never_errs():
    result = pooled([(tp, fp, 0, tn) for tp, fp, _fn, tn in ROWS], intervals="classic")
    assert (result.recall.value, result.recall.reason) == (1, "no_finite_fit")
    assert (result.npv.reason, result.specificity.reason) == ("no_finite_fit", None)


def test_rules_judge_the_typical_study_or_each():
    result = pooled(require="recall>=0.95", require_each="recall>=0.95")
    outcomes = [(each.group and each.group["site"], each.outcome) for each in result.requirements]
    assert outcomes[:3] == [(None, "unproven"), ("s0000", "pass"), ("s0001", "fail")]
    # The typical study is no mean of these, so it cannot refute a rule for each.
    alike = pooled([(8, 1, 2, 9 + at) for at in range(30)], require_each="recall>=0.9")
    assert (alike.recall.high < 0.9, alike.outcome) == (True, "unproven")


def test_each_policy_for_indeterminate_results_is_pooled():
    columns = cases(ROWS[1:])
    pairs = zip(columns["y"], columns["p"], strict=True)
    columns["p"] = ["?" if score < 0.5 and y else int(score > 0.5) for y, score in pairs]
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate("y", "p", data=columns, study="site", indeterminate="?")
    wrong = result.to_dict()["indeterminate"]["policies"]["wrong"]["metrics"]["recall"]
    assert wrong["low"] == pooled(ROWS[1:]).recall.low


@pytest.mark.parametrize(
    "other", ["weight", "cluster", "cost_fn_column", "cost_fp_column", "resolution"]
)
def test_what_cannot_be_combined_is_refused_by_name(other):
    with pytest.raises(ff.InputError, match=f"study= and {other}= cannot"):
        pooled(**{other: 1})


def test_a_row_needs_its_study_and_the_studies_are_limited(write):
    with pytest.raises(ff.InputError, match=r"line 3: column .site. has no value"):
        ff.evaluate(data=write("truth,pred,site\n1,1,a\n0,1,\n"), study="site")
    with pytest.raises(ff.InputError, match="has no value"):
        ff.evaluate(data=write("site,tp,fp,fn,tn\na,1,2,3,4\nNA,5,6,7,9\n"), study="site")
    with pytest.raises(ff.InputError, match="more than 1,000 studies"):
        pooled([(1, 2, 3, 4)] * 1001)


def test_rows_that_disagree_are_not_added_in_silence():
    data = table(ROWS) | {"region": list("aabbb")}
    with pytest.warns(ff.CautionWarning, match="differ in recall"):
        result = ff.evaluate(data=data, require="recall>=0.5")
    assert (codes(result)[0], result.outcome) == ("rows_disagree", "unproven")
    assert "pass" not in result.verdicts.values()
    assert codes(ff.evaluate(data=data, by="region"))[0] == "rows_disagree"
    for settled in ({"by": "site"}, {"study": "site"}):
        assert "rows_disagree" not in codes(ff.evaluate(data=data, **settled))
    with pytest.raises(ff.InputError, match='which column "site" tells apart'):
        ff.evaluate(data=data, study="region")
    # They differ in prevalence alone.
    assert "rows_disagree" not in codes(ff.evaluate(data=table([(90, 5, 10, 45), (9, 50, 1, 450)])))


def test_one_study_at_two_thresholds_is_not_added_up():
    data = table([(90, 60, 10, 140), (40, 4, 60, 196), (45, 9, 5, 80), (70, 30, 8, 250)])
    assert (
        codes(ff.evaluate(data=data | {"site": [*"aabc"]}, study="site"))[0] == "rows_repeat_cases"
    )


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_labels_that_depend_on_the_answer_stop_the_pooling():
    data = cases(ROWS[1:])
    hidden = [p < 0.5 and at % 3 for at, p in enumerate(data["p"])]
    data["y"] = [None if gone else y for y, gone in zip(data["y"], hidden, strict=True)]
    with pytest.raises(ff.InputError, match=r"not labelled evenly.*each study by itself"):
        ff.evaluate("y", score="p", threshold=0.5, data=data, study="site")
