"""--fold and --repeat, against scikit-learn and calculations by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

import fourfold as ff
from tests.metric_names import SCORE_METRICS

FACTOR, Z = 2, stats.norm.isf(0.025)
SIZE, FOLDS = 120, 4


def one_repeat(seed=0):
    """The same cases each time, in other folds and with other scores."""
    cases, random = np.random.default_rng(0), np.random.default_rng(seed + 1)
    truth, noise = cases.random(SIZE) < 0.4, cases.normal(size=SIZE)
    new, old = (
        stats.norm.cdf(0.8 * (noise + shift * (truth - 0.5)) + random.normal(0, 0.4, SIZE))
        for shift in (1.5, 1.0)
    )
    return pd.DataFrame(
        {
            "truth": truth,
            "score": new,
            "old": old,
            "fold": random.permutation(SIZE) % FOLDS,
            "run": seed,
            "w": cases.uniform(1, 5, SIZE),
            "site": cases.choice(["a", "b"], SIZE),
        }
    )


ROWS = one_repeat()
STACK = pd.concat(map(one_repeat, range(3)), ignore_index=True)


def mean_over(rows, by, metric, weight=None):
    parts = (part for _key, part in rows.groupby(by))
    return np.mean([metric(p.truth, p.score, sample_weight=weight and weight(p)) for p in parts])


def leaves(tree, path=()):
    if not isinstance(tree, dict | list):
        return {path: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {k: v for key, branch in branches for k, v in leaves(branch, (*path, key)).items()}


def figures(result):
    found = leaves(result.to_dict())
    return {k: v for k, v in found.items() if k[0] != "input" and k[-1] != "repeats"}


@pytest.mark.parametrize("running_on", [False, True])
def test_ranks_are_means_over_folds_and_probabilities_are_not(running_on):
    rows = STACK.assign(fold=STACK.fold + running_on * FOLDS * STACK.run)
    found, by = ff.evaluate(data=rows, fold="fold", repeat="run"), ["run", "fold"]
    assert found.roc_auc.value == pytest.approx(mean_over(rows, by, roc_auc_score))
    expected = mean_over(rows, by, average_precision_score)
    assert found.average_precision.value == pytest.approx(expected)
    assert found.brier.value == pytest.approx(brier_score_loss(rows.truth, rows.score))
    assert found.counts.tp == pytest.approx((rows.truth & (rows.score >= 0.5)).sum() / 3)
    assert found.counts.tp + found.counts.fn == ROWS.truth.sum()
    assert found.to_dict()["sample"] == {
        "positives": ROWS.truth.sum(),
        "negatives": SIZE - ROWS.truth.sum(),
        "folds": FOLDS,
        "repeats": 3,
    }


def test_without_folds_each_repeat_is_ranked_alone():
    found = ff.evaluate(data=STACK.assign(score=STACK.score + 9 * STACK.run), repeat="run")
    assert found.roc_auc.value == pytest.approx(mean_over(STACK, "run", roc_auc_score))


def test_weights_and_a_stated_prevalence_apply_within_each_fold():
    def at_a_tenth(part):
        return part.w * np.where(part.truth, 1, 9) / part.groupby("truth").w.transform("sum")

    found = ff.evaluate(data=ROWS, fold="fold", weight="w", prevalence=0.1).at_prevalence(0.1)
    expected = mean_over(ROWS, "fold", average_precision_score, at_a_tenth)
    assert found.average_precision.value == pytest.approx(expected)


def test_the_scale_of_a_fold_changes_no_figure_and_no_curve():
    plain, moved = (
        ff.evaluate(data=ROWS.assign(score=2 + ROWS.score + step * ROWS.fold), fold="fold")
        for step in (0, 10)
    )
    assert figures(moved) == figures(plain)
    roc, precision = moved.curve("roc"), moved.curve("pr")["precision"]
    area = np.trapezoid(roc["recall"], roc["false_positive_rate"])
    assert area == pytest.approx(mean_over(ROWS, "fold", roc_auc_score), abs=1e-3)
    expected = mean_over(ROWS, "fold", average_precision_score)
    assert precision[:-1].mean() == pytest.approx(expected, abs=1e-3)
    assert precision[-1] == pytest.approx(ROWS.truth.mean())


def test_ties_are_counted_within_folds():
    found = ff.evaluate([0, 1, 0, 1], score=[2, 3, 3, 4], fold=[0, 0, 1, 1])
    assert "above a negative 100% of the time." in str(found)


@pytest.mark.parametrize(
    "options",
    [
        {"fold": "fold", "prevalence": 0.05, "cost_fn_column": "w", "by": "site"},
        {"fold": "fold", "weight": "w", "cluster": "patient"},
        {},
    ],
    ids=str,
)
def test_ten_copies_tell_what_one_does(options):
    rows = ROWS.assign(patient=ROWS.fold * 10 + ROWS.index % 10)
    copies = pd.concat([rows.assign(run=run) for run in range(10)], ignore_index=True)
    one, ten = (
        figures(ff.compare(data=data, baseline_score="old", repeat="run", **options))
        for data in (rows, copies)
    )
    assert ten == pytest.approx(one, abs=1e-7)


def test_large_counts_stay_whole():
    found = ff.evaluate(data=STACK.assign(n=10**12), count="n", repeat="run")
    positives = ROWS.truth.sum() * 10**12
    assert found.to_dict()["sample"]["positives"] == found.counts.tp + found.counts.fn == positives


def test_counts_are_worth_half_as_many_independent_cases():
    """For every metric and difference, at a stated prevalence too."""
    cells = {"truth": [1] * 4 + [0] * 4, "pred": [1, 1, 0, 0] * 2, "baseline": [1, 0] * 4}
    count = np.array([30, 9, 4, 7, 5, 3, 11, 60])
    independent = ff.compare(**cells, count=count, prevalence=0.02, cost_fn=5)
    folded = ff.compare(**cells, count=FACTOR * count, fold=[0] * 8, prevalence=0.02, cost_fn=5)
    expected, found = (
        {k: v for k, v in leaves(result.to_dict()).items() if k[-1] in ("low", "high", "p")}
        for result in (independent, folded)
    )
    assert len(found) > 100
    # The alerts are counted, not estimated.
    expected |= {k: FACTOR * v for k, v in expected.items() if "alerts" in k and v}
    assert found == pytest.approx(expected)
    assert folded.candidate.recall.method == "wilson_folds"


def test_the_far_tails_of_holm_are_inflated_too():
    # Of 40 positives, 26 found: exact limits at 97.5% end at 0.81, but at 0.87 for 13 of 20.
    assert stats.beta.isf(0.0125, 27, 14) < 0.84 < stats.beta.isf(0.0125, 14, 7)
    rows = {"truth": [1] * 4, "pred": [1, 0] * 2, "count": [26, 14, 39, 1], "by": [*"aabb"]}
    plain, folded = (
        ff.evaluate(**rows, fold=fold, require_each="recall>=0.84").to_dict()["requirements"][0]
        for fold in (None, [0] * 4)
    )
    assert plain["outcome"] == "fail"
    assert (folded["outcome"], folded["unadjusted"]) == ("unproven", "fail")


def test_a_difference_of_aucs_has_twice_the_variance_of_delong_over_folds():
    def gaps(part):
        sides = [part[part.truth == each] for each in (True, False)]
        new, old = (np.greater.outer(*(s[c].to_numpy() for s in sides)) for c in ("score", "old"))
        return new.astype(float) - old

    folds = [gaps(part) for _fold, part in ROWS.groupby("fold")]
    mean, variance = np.mean([each.mean() for each in folds]), 0
    for axis, size in ((1, ROWS.truth.sum()), (0, (~ROWS.truth).sum())):
        for each in folds:
            luck = (each.mean() - mean) * math.sqrt(each.shape[axis] / sum(each.shape))
            moved = each.mean(axis=axis) - each.mean() + luck
            variance += size / (size - 1) * np.sum((moved / len(moved) / FOLDS) ** 2)
    found = ff.compare(data=ROWS, baseline_score="old", fold="fold").differences["roc_auc"]
    assert found.value == pytest.approx(mean)
    assert found.high - mean == pytest.approx(Z * math.sqrt(FACTOR * variance))


def test_folds_of_one_pair_each_still_show_their_spread():
    wins = np.arange(40) < 30
    score = np.c_[np.where(wins, 3, 1), np.full(40, 2)].ravel()
    found = ff.evaluate([1, 0] * 40, score=score, fold=np.arange(80) // 2, intervals="classic")
    reach = Z * math.sqrt(FACTOR) * stats.sem(wins)
    assert (found.roc_auc.low, found.roc_auc.high) == pytest.approx((0.75 - reach, 0.75 + reach))


def test_one_fold_doubles_the_variance_of_every_score_metric():
    """With enough cases for the intervals to be symmetric."""
    rows = {"data": ROWS.assign(n=1000), "count": "n", "baseline_score": "old"}
    plain, folded = (
        ff.compare(**rows, **folds, prevalence=0.1).at_prevalence(0.1)
        for folds in ({}, {"fold": "run", "repeat": "run"})
    )
    for name in SCORE_METRICS:
        narrow, wide = (
            np.array([e.high - e.low for e in (r.candidate[name], r.differences[name])])
            for r in (plain, folded)
        )
        if name == "ici":  # it has an upper limit only
            narrow, wide = (r.candidate.ici.high - r.candidate.ici.value for r in (plain, folded))
        assert wide / narrow == pytest.approx(math.sqrt(FACTOR), rel=0.03), name


def test_small_folds_do_not_prove_an_average_precision_that_they_flatter():
    random = np.random.default_rng(0)
    truth, fold = np.arange(2000) % 10 < 2, np.arange(2000) // 10
    found = ff.evaluate(truth, score=2 + random.random(2000), fold=fold).average_precision
    assert found.value > 0.33
    assert found.low < 0.2  # the prevalence, since the scores are noise


def test_leave_one_out_has_counts_but_no_ranks():
    found = ff.compare(data=ROWS.assign(fold=range(SIZE)), baseline_score="old", fold="fold")
    for name in ("roc_auc", "average_precision"):
        assert found.candidate[name].reason == "no_fold_with_both_classes"
        assert found.differences[name].reason == "no_fold_with_both_classes"
    assert found.candidate.recall.value == (ROWS.score[ROWS.truth] >= 0.5).mean()
    assert "as in leave-one-out" in " ".join(str(found).split())
    with pytest.raises(ff.InputError, match="No fold has both"):
        found.candidate.curve("roc")


def test_a_fold_of_one_class_is_left_out_of_ranks():
    found = ff.evaluate([1, 0, 1, 0, 1, 1], score=[5, 4, 4, 5, 9, 9], fold=[0, 0, 1, 1, 2, 2])
    assert (found.roc_auc.value, found.average_precision.value) == (0.5, 0.75)
    assert "only one class (1 of 3)" in " ".join(str(found).split())


def test_a_group_for_each_repeat_has_all_its_cases():
    found = ff.evaluate(data=STACK, fold="fold", repeat="run", by="run")
    assert [group.counts.total for group in found.groups] == [SIZE] * 3
    assert "groups_may_repeat_cases" not in str(found.to_dict()["cautions"])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (STACK[:-1], {}, "do not hold the same cases"),
        (STACK.assign(fold=STACK.fold.where(STACK.index != 7)), {}, '"fold" has no value'),
        (STACK.assign(run=STACK.run.where(STACK.index != 7)), {}, '"run" has no value'),
        (STACK, {"partly_labelled": True}, "cannot be used together"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(data=rows, fold="fold", repeat="run", **options)


def test_files_give_what_frames_do(tmp_path, cli):
    STACK.to_csv(path := tmp_path / "folds.csv", index=False)
    found, expected = (ff.evaluate(data=d, fold="fold", repeat="run") for d in (path, STACK))
    assert figures(found) == figures(expected)
    french = cli("evaluate", str(path), "--fold", "fold", "--repeat", "run", "--lang", "fr")
    assert "facteur empirique" in " ".join(french.out.split())
