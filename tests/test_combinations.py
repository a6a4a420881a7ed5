"""Options that combine across questions, on synthetic data, against independent calculations."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import fourfold as ff
from tests.documents import limits, validate

Z = stats.norm.isf(0.025)
AVERAGES = {
    "accuracy": metrics.accuracy_score,
    "macro_recall": partial(metrics.recall_score, average="macro"),
    "macro_precision": partial(metrics.precision_score, average="macro"),
    "macro_f1": partial(metrics.f1_score, average="macro"),
    "weighted_f1": partial(metrics.f1_score, average="weighted"),
    "kappa": metrics.cohen_kappa_score,
    "mcc": metrics.matthews_corrcoef,
}
DAYS = np.datetime64("2026-01-05") + np.arange(6)
VALIDATION = ff.Counts(tp=90, fp=20, fn=10, tn=180)


@pytest.fixture(scope="module")
def birds():
    """Three classes, and two classifiers that share half of their luck."""
    random, size = np.random.default_rng(0), 900
    truth, luck = random.choice(3, size, p=[0.5, 0.3, 0.2]), random.random(size)
    other = np.where(random.random(size) < 0.5, luck, random.random(size))
    wrong = (truth + random.integers(1, 3, size)) % 3
    return pd.DataFrame(
        {
            "truth": truth,
            "new": np.where(luck < 0.8, truth, wrong),
            "old": np.where(other < 0.7, truth, wrong),
            "site": random.choice([*"ab"], size),
            "day": random.choice(DAYS, size),
            "part": np.arange(size) % 5,
        }
    )


@pytest.fixture(scope="module")
def alarms():
    """Two classes, and two scores with their answers at 0.8."""
    random, size = np.random.default_rng(1), 600
    frame = pd.DataFrame({"truth": random.random(size) < 0.4, "site": random.choice([*"ab"], size)})
    for name, shift in (("new", 2.0), ("old", 1.0)):
        frame[name] = random.normal(size=size) + shift * frame.truth
        frame[f"{name}_alert"] = frame[name] >= 0.8
    return frame


def jackknife_error(frame, statistic):
    """Of a statistic of weighted rows. Equal rows are left out once for them all."""
    cells = frame.value_counts().reset_index(name="n")
    without = np.array([statistic(cells, cells.n - (cells.index == at)) for at in cells.index])
    return np.sqrt(cells.n @ (without - np.average(without, weights=cells.n)) ** 2)


@pytest.mark.parametrize("name", AVERAGES)
def test_differences_of_classes_are_near_the_jackknife_s(birds, name):
    def difference(rows, weight=None):
        new, old = (AVERAGES[name](rows.truth, rows[c], sample_weight=weight) for c in pair)
        return new - old

    pair = ["new", "old"]
    found = ff.evaluate_classes("truth", "new", baseline="old", data=birds).differences[name]
    value, error = difference(birds), jackknife_error(birds[["truth", *pair]], difference)
    assert found.value == pytest.approx(value)
    assert limits(found) == pytest.approx([value - Z * error, value + Z * error], abs=0.1 * error)


def test_a_difference_in_accuracy_has_mcnemar_s_p(birds):
    result = ff.evaluate_classes("truth", "new", baseline="old", data=birds)
    new, old = birds.new == birds.truth, birds.old == birds.truth
    gained, lost = (new & ~old).sum(), (old & ~new).sum()
    p = stats.chi2.sf((gained - lost) ** 2 / (gained + lost), 1)
    assert result.differences["accuracy"].p == pytest.approx(p, rel=1e-6)
    assert validate(result.to_dict())["primary"]["conclusion"] == "better"


def test_exchanging_the_sides_mirrors_every_difference(birds):
    there, back = (
        ff.evaluate_classes("truth", ours, baseline=theirs, data=birds[:60]).differences
        for ours, theirs in (("new", "old"), ("old", "new"))
    )
    for name in AVERAGES:
        assert limits(there[name]) == pytest.approx([-back[name].high, -back[name].low])


def test_classifiers_that_never_disagree_here_may_still_differ(birds):
    result = ff.evaluate_classes("truth", "new", baseline="twin", data=birds.assign(twin=birds.new))
    assert all(each.low < each.value == 0 < each.high for each in result.differences.values())
    assert result.primary.conclusion == "not_shown"


def test_copies_within_a_cluster_add_nothing_to_a_difference(birds):
    once = ff.evaluate_classes("truth", "new", baseline="old", data=birds)
    copies = pd.concat([birds] * 4).reset_index(names="bird")
    result = ff.evaluate_classes("truth", "new", baseline="old", data=copies, cluster="bird")
    validate(result.to_dict())
    for name, found in result.differences.items():
        assert limits(found) == pytest.approx(limits(once.differences[name]), abs=0.001)


def test_a_difference_allows_for_an_unseen_cluster_of_errors():
    """Both sides get 6 whole clusters of 60 wrong, and they part on a single case."""
    cluster = np.arange(60).repeat(8)
    truth = cluster % 3
    new = np.where(cluster < 6, (truth + 1) % 3, truth)
    old = np.r_[new[:-1], 0]
    result = ff.evaluate_classes(truth, new, baseline=old, cluster=cluster)
    # Half a cluster on each side adds the variance of one, which is 1/60 of the macro recall.
    for name in ("macro_recall", "weighted_f1"):
        found = result.differences[name]
        assert np.ptp(limits(found)) == pytest.approx(2 * Z / 60, rel=0.2)


def test_folds_of_classes_are_pooled_at_twice_the_variance(birds):
    result = ff.evaluate_classes("truth", "new", data=birds, fold="part")
    validate(result.to_dict())
    for name, of in AVERAGES.items():
        assert result[name].value == pytest.approx(of(birds.truth, birds.new))
    right = (birds.new == birds.truth).sum()
    halved = proportion_confint(right / 2, len(birds) / 2, method="wilson")
    assert limits(result.accuracy) == pytest.approx(halved)
    error = jackknife_error(
        birds[["truth", "new"]], lambda r, w: AVERAGES["macro_f1"](r.truth, r.new, sample_weight=w)
    )
    assert np.ptp(limits(result.macro_f1)) == pytest.approx(2 * Z * error * 2**0.5, rel=0.1)


def test_repeats_of_the_folds_add_no_case(birds):
    twice = pd.concat([birds.assign(run=run) for run in (1, 2)])
    options = {"baseline": "old", "fold": "part"}
    once = ff.evaluate_classes("truth", "new", data=birds, **options)
    result = ff.evaluate_classes("truth", "new", data=twice, repeat="run", **options)
    validate(result.to_dict())
    for name in AVERAGES:
        assert limits(result[name]) == pytest.approx(limits(once[name]))
        expected = limits(once.differences[name])
        assert limits(result.differences[name]) == pytest.approx(expected, abs=1e-4)


def assert_two_proportions(group, name, hits, site):
    """Site a against site b: Newcombe's limits for the gap, and Koopman's for the ratio."""
    counts = [n for each in "ab" for n in (hits[site == each].sum(), (site == each).sum())]
    ours, theirs = counts[0] / counts[1], counts[2] / counts[3]
    gap, ratio = group.gaps[name], group.ratios[name]
    assert (gap.value, ratio.value) == pytest.approx((ours - theirs, ours / theirs))
    assert limits(gap) == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))
    score = confint_proportions_2indep(*counts, method="score", compare="ratio", correction=False)
    assert limits(ratio) == pytest.approx(score, rel=1e-4)


def assert_recalls(group, alert, frame):
    assert_two_proportions(group, "recall", alert[frame.truth], frame.site[frame.truth])


def test_classes_against_a_reference(birds):
    result = ff.evaluate_classes("truth", "new", data=birds, by="site", reference="b")
    validate(result.to_dict())
    group, reference = result.groups
    assert_two_proportions(group, "accuracy", birds.new == birds.truth, birds.site)
    for name, of in AVERAGES.items():
        ours, theirs = (of(rows.truth, rows.new) for _site, rows in birds.groupby("site"))
        assert group.gaps[name].value == pytest.approx(ours - theirs)
        # Zou and Donner's limits, from those of each group.
        down = np.hypot(ours - group[name].low, reference[name].high - theirs)
        assert group.gaps[name].low == pytest.approx(ours - theirs - down)
    assert not reference.gaps


def test_each_side_of_a_comparison_against_a_reference(alarms):
    options = {"data": alarms, "by": "site", "reference": "b"}
    result = ff.compare("truth", "new_alert", baseline="old_alert", **options)
    assert_recalls(result.groups[0].candidate, alarms.new_alert, alarms)
    assert_recalls(result.groups[0].baseline, alarms.old_alert, alarms)
    group = validate(result.to_dict())["groups"][0]
    assert all({"gaps", "ratios"} <= group[side].keys() for side in ("candidate", "baseline"))


def test_each_ranked_classifier_against_a_reference(alarms):
    options = {"data": alarms, "by": "site", "reference": "b", "threshold": 0.8}
    result = ff.rank("truth", score=["new", "old"], **options)
    validate(result.to_dict())
    first, second = result.groups[0].classifiers
    assert_recalls(second, alarms.old_alert, alarms)
    ours, theirs = (metrics.roc_auc_score(r.truth, r.new) for _site, r in alarms.groupby("site"))
    assert first.gaps["roc_auc"].value == pytest.approx(ours - theirs)


def test_a_chosen_threshold_against_a_reference(alarms):
    options = {"data": alarms, "by": "site", "reference": "b", "optimize": "youden"}
    result = ff.choose_threshold("truth", "new", **options)
    validate(result.to_dict())
    assert_recalls(result.groups[0], alarms.new >= result.threshold, alarms)


def rates_by_site(alerts, size, validation=VALIDATION):
    count = [n for each in alerts for n in (each, size - each)]
    options = {"by": [*"aabb"], "reference": "b", "validation": validation}
    return ff.true_rate([1, 0, 1, 0], count=count, **options)


def test_true_rates_against_a_reference():
    """With a recall of 0.9 and 0.1 of false alarms, alerts of 42% and 26% are 40% and 20%."""
    result = rates_by_site([420, 260], 1000)
    validate(result.to_dict())
    gap, ratio = result.groups[0].gaps["rate"], result.groups[0].ratios["rate"]
    assert (gap.value, ratio.value) == pytest.approx((0.2, 2))
    # Fieller's limits with binomial variances, which those of Jeffreys's limits are close to.
    of_alerts, of_youden = (0.42 * 0.58 + 0.26 * 0.74) / 1000, 0.09 / 100 + 0.09 / 200

    def excess(t):
        return (0.16 - 0.8 * t) ** 2 - Z**2 * (of_alerts + t**2 * of_youden)

    fieller = [optimize.brentq(excess, 0.2, end) for end in (0, 1)]
    assert limits(gap) == pytest.approx(fieller, abs=0.003)


def test_the_validation_s_error_cancels_between_equal_groups():
    group = rates_by_site([260_000, 260_000], 1_000_000).groups[0]
    assert np.ptp(limits(group.rate)) > 0.05
    reach = Z * np.sqrt(2 * 0.26 * 0.74 / 1_000_000) / 0.8
    assert limits(group.gaps["rate"]) == pytest.approx([-reach, reach], rel=0.02)


def trends(result):
    return validate(result.to_dict())["time"]["trends"]


def armitage(hits, size):
    """Cochran and Armitage's p, which ignores any spread between the periods."""
    return Table(np.array([hits, size - np.array(hits)])).test_ordinal_association().pvalue


def test_each_period_of_classes_has_its_own_cases(birds):
    result = ff.evaluate_classes("truth", "new", data=birds, time="day", period="day")
    for period, (_day, rows) in zip(result.groups, birds.groupby("day"), strict=True):
        wilson = proportion_confint((rows.new == rows.truth).sum(), len(rows), method="wilson")
        assert limits(period.accuracy) == pytest.approx(wilson)
        assert period.macro_f1.value == pytest.approx(AVERAGES["macro_f1"](rows.truth, rows.new))
    assert not any(each["shown"] for each in trends(result))


def right_at_first(hits, size):
    """Whether each case of each day is answered rightly."""
    return (np.arange(size) < np.array(hits)[:, None]).ravel()


def test_a_trend_in_classes():
    hits, truth = [270, 258, 246, 234, 222, 210], np.arange(1800) % 3
    pred = np.where(right_at_first(hits, 300), truth, (truth + 1) % 3)
    found = trends(ff.evaluate_classes(truth, pred, time=DAYS.repeat(300), period="day"))
    assert [each["metric"] for each in found] == ["accuracy", "macro_recall"]
    for each in found:
        assert (each["first"], each["last"]) == pytest.approx((0.9, 0.7))
        assert each["shown"]
        assert armitage(hits, 300) < each["p"] < 0.001


def test_a_trend_in_a_ranking_names_its_classifier():
    truth = np.arange(2400) % 2 == 0
    falling, steady = [360, 344, 328, 312, 296, 280], [340] * 6
    pred = {
        name: truth == right_at_first(hits, 400)
        for name, hits in (("falling", falling), ("steady", steady))
    }
    found = trends(ff.rank(truth, pred, time=DAYS.repeat(400), period="day"))
    shown = [each for each in found if each["shown"]]
    assert {each["classifier"] for each in shown} == {"falling"}
    for each in shown:
        assert (each["first"], each["last"]) == pytest.approx((0.9, 0.7))
        assert each["p"] > armitage(np.array(falling) // 2, 200)


@pytest.mark.parametrize(("step", "is_shown"), [(32, True), (0, False)])
def test_a_trend_in_the_true_rate(step, is_shown):
    alerts = 180 + step * np.arange(6)
    options = {"time": DAYS.repeat(1000), "period": "day", "validation": VALIDATION}
    result = ff.true_rate(right_at_first(alerts, 1000), **options)
    rates = (alerts / 1000 - 0.1) / 0.8
    assert [each.rate.value for each in result.groups] == pytest.approx(rates)
    (trend,) = trends(result)
    assert (trend["metric"], trend["shown"]) == ("rate", is_shown)
    assert (trend["first"], trend["last"]) == pytest.approx(rates[[0, -1]])


@pytest.mark.parametrize("metric", ["balanced_accuracy", "roc_auc"])
def test_a_ranking_of_partly_labelled_cases_weighs_each_stratum(alarms, metric):
    chance = np.where(alarms.new_alert | alarms.old_alert, 0.7, 0.25)
    frame = alarms.assign(known=np.random.default_rng(2).random(len(alarms)) < chance)
    frame["weight"] = 1 / frame.groupby(["new_alert", "old_alert"]).known.transform("mean")
    frame["label"], rows = frame.truth.astype(float).where(frame.known), frame[frame.known]
    options = {"data": frame, "threshold": 0.8, "metric": metric, "partly_labelled": True}
    board = ff.rank("label", score=["old", "new"], **options)
    validate(board.to_dict())
    of, suffix = getattr(metrics, f"{metric}_score"), "" if metric == "roc_auc" else "_alert"
    new, old = (of(rows.truth, rows[n + suffix], sample_weight=rows.weight) for n in ("new", "old"))
    assert [each[metric].value for each in board.classifiers] == pytest.approx([new, old])
    assert [each.could_be_best for each in board.classifiers] == [True, False]
    behind = board["old"].behind_best
    assert behind.value == pytest.approx(new - old)
    options |= {"score": "new", "baseline_score": "old", "baseline_threshold": 0.8}
    assert limits(behind) == pytest.approx(
        limits(ff.compare("label", **options).differences[metric])
    )


def test_each_level_pools_its_own_studies():
    found, cleared = [500, 750, 900, 100, 250, 400], [850, 800, 700, 900, 750, 600]
    frame = pd.DataFrame({"name": [*"uvwxyz"], "level": [*"aaabbb"], "tp": found, "tn": cleared})
    frame = frame.assign(fn=1000 - frame.tp, fp=1000 - frame.tn)
    result = ff.evaluate(data=frame, study="name", by="level")
    assert [len(group["studies"]) for group in validate(result.to_dict())["groups"]] == [3, 3]
    for group, (_level, rows) in zip(result.groups, frame.groupby("level"), strict=True):
        # The fit itself is set against JAGS's in the tests of the meta-analysis.
        alone = ff.evaluate(data=rows, study="name")
        assert (group.recall, group.between_studies) == (alone.recall, alone.between_studies)
        assert rows.tp.min() < 1000 * group.recall.value < rows.tp.max()
