"""With two groups and a reference, a report opens with their difference."""

import numpy as np
import pytest

import fourfold as ff


def two(first, second, **options):
    """Each has its tp, fp, fn and tn."""
    data = {"y": [1, 0, 1, 0] * 2, "p": [1, 1, 0, 0] * 2, "test": [*"AAAABBBB"]}
    data["n"] = [*first, *second]
    return ff.evaluate("y", "p", data=data, count="n", by="test", reference="A", **options)


def words(result):
    return " ".join(str(result).split())


def test_the_difference_comes_before_the_pooled_figures():
    result = two((80, 20, 20, 180), (138, 25, 12, 205))
    # prop.test of R 4.5.3 gives 0.0054, by scripts/two_tests_reference.R.
    assert result.groups["B"].gaps["recall"].p == pytest.approx(0.0054, abs=0.001)
    said = words(result)
    assert said.startswith(
        "Recall is higher for B than for A: 92.0% against 80.0%, a difference of +12.0 pt"
    )
    assert said.index("Specificity is not shown to differ") < said.index("It finds 87.2%")


def test_the_clearest_difference_is_first():
    said = words(two((80, 10, 20, 190), (120, 60, 30, 170)))
    assert said.startswith("Specificity is lower for B than for A")


def test_one_of_two_measures_needs_half_the_risk():
    result = two((80, 20, 20, 180), (135, 23, 15, 207))
    assert 0.025 < result.groups["B"].gaps["recall"].p < 0.05
    assert words(result).startswith("Recall is not shown to differ")
    named = two((80, 20, 20, 180), (135, 23, 15, 207), metric="recall")
    assert words(named).startswith("Recall is higher")
    # Once specificity is shown to differ, Holm's method asks less of recall.
    assert "Recall is higher" in words(two((80, 20, 20, 180), (135, 80, 15, 150)))


def test_groups_that_may_be_the_same_cases_get_no_plain_claim():
    with pytest.warns(ff.CautionWarning):
        said = words(two((70, 20, 30, 180), (92, 20, 8, 180)))
    assert said.index("only if the two groups are different cases") < said.index("Recall is")
    assert words(two((70, 20, 30, 180), (92, 20, 8, 180), cluster="none")).startswith(
        "Recall is higher"
    )


def test_the_same_cases_are_paired_by_their_cluster():
    """B finds the 70 that A finds and 10 more: McNemar's p is 0.002, and the unpaired 0.10."""
    case, truth = np.tile(np.arange(200), 2), np.tile(np.arange(200) < 100, 2)
    pred = (case < np.repeat([70, 80], 200)) | (case >= 190)
    result = ff.evaluate(truth, pred, by=np.repeat(["A", "B"], 200), reference="A", cluster=case)
    assert words(result).startswith("Recall is higher for B")


def test_scores_with_no_threshold_are_compared_on_the_auc():
    random, truth = np.random.default_rng(0), np.arange(500) % 3 == 0
    group = np.where(np.arange(500) < 220, "A", "B")
    score = random.normal(size=500) + truth * np.where(group == "A", 0.5, 2.5)
    said = words(ff.evaluate(truth, score=score, by=group, reference="A"))
    assert "AUC is higher for B than for A" in said[:50]


def test_three_groups_open_as_before():
    result = ff.evaluate([1, 0, 1] * 3, [1, 0, 0] * 3, by=[*"AAABBBCCC"], reference="A")
    assert words(result).startswith("It finds 50%")
