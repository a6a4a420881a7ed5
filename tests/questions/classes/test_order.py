"""Classes that have an order, and weighted kappa."""

import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import fourfold as ff

GRADES = np.array(["none", "mild", "moderate", "severe"])
ORDER = ",".join(GRADES)
MATRIX = [[44, 9, 2, 1], [8, 31, 10, 2], [1, 7, 28, 9], [0, 3, 6, 39]]
TRUE, SAID = np.divmod(np.arange(16).repeat(np.ravel(MATRIX)), 4)


def graded(order=ORDER, **options):
    return ff.evaluate_classes(GRADES[TRUE], GRADES[SAID], order=order, **options)


def quadratic(true, said, **options):
    return cohen_kappa_score(true, said, weights="quadratic", **options)


def test_values_agree_with_irr_and_limits_are_near_those_of_vcd():
    """irr 0.84.1 and vcd 1.4.13, by scripts/two_tests_reference.R. Its limits are Wald's."""
    result = graded()
    linear, squared = result.linear_kappa, result["QWK"]
    assert (linear.value, squared.value) == pytest.approx((0.731892914876, 0.825327510917))
    assert (linear.low, linear.high) == pytest.approx((0.6656, 0.7982), abs=0.01)
    assert (squared.low, squared.high) == pytest.approx((0.7659, 0.8848), abs=0.015)
    assert (result.labels, result.matrix.tolist()) == (tuple(GRADES), MATRIX)


def test_the_direction_and_the_spelling_of_the_order_change_nothing():
    ours, theirs = graded().quadratic_kappa, graded("Severe, moderate ,MILD,none").quadratic_kappa
    assert (theirs.value, theirs.low) == pytest.approx((ours.value, ours.low))


def test_a_grade_that_no_case_has_keeps_its_place():
    result, places = graded("none,trace,mild,moderate,severe"), np.array([0, 2, 3, 4])
    expected = quadratic(places[TRUE], places[SAID], labels=range(5))
    assert result.quadratic_kappa.value == pytest.approx(expected)


def test_weights_groups_and_a_baseline():
    weight, half = 1.0 + np.arange(200) % 3, np.arange(200) % 2
    other = np.where(np.arange(200) % 4 == 0, 1, SAID)
    result = graded(weight=weight, baseline=GRADES[other])
    ours, theirs = (quadratic(TRUE, each, sample_weight=weight) for each in (SAID, other))
    difference = result.differences["quadratic_kappa"]
    assert (difference.value, difference.low > 0) == (pytest.approx(ours - theirs), True)
    even, odd = (quadratic(TRUE[half == at], SAID[half == at]) for at in (0, 1))
    result = graded(by=half, reference=0)
    assert result.groups[1].gaps["quadratic_kappa"].value == pytest.approx(odd - even)
    assert f"{odd:.3f}" in str(result)


def test_clusters_of_copies_add_nothing():
    true, said = GRADES[TRUE].repeat(4), GRADES[SAID].repeat(4)
    copies = ff.evaluate_classes(true, said, order=ORDER, cluster=np.arange(800) // 4)
    assert copies.linear_kappa.low == pytest.approx(graded().linear_kappa.low, abs=0.01)


def test_perfect_agreement_is_not_certain_and_one_grade_has_no_kappa():
    perfect = ff.evaluate_classes(GRADES.repeat(10), GRADES.repeat(10), order=ORDER).linear_kappa
    assert (perfect.value, perfect.high, 0.85 < perfect.low < 0.97) == (1, 1, True)
    lone = ff.evaluate_classes(["mild"] * 9, ["mild"] * 9, order=ORDER)
    assert lone.quadratic_kappa.reason == "one_class"


def test_a_missing_answer_counts_as_the_widest_disagreement():
    true, said = [*GRADES[TRUE], *["severe"] * 40], [*GRADES[SAID], *[None] * 40]
    with pytest.warns((ff.CautionWarning, ff.RowsLeftOutWarning)):
        result = ff.evaluate_classes(true, said, order=ORDER)
    cells = np.column_stack([MATRIX, [0, 0, 0, 40]]) / 240
    apart = np.column_stack([np.abs(np.subtract.outer(range(4), range(4))), [3] * 4])
    expected = 1 - (cells * apart).sum() / (cells.sum(axis=1) @ apart @ cells.sum(axis=0))
    assert result.of_all["linear_kappa"].value == pytest.approx(expected)


def test_rules():
    assert graded(require="quadratic_kappa>=0.7").outcome == "pass"
    assert graded(require="linear_kappa>=0.85").outcome == "fail"
    assert graded(by=np.arange(200) % 2, require_each="qwk>=0.6").outcome == "pass"
    with pytest.raises(ff.InputError, match="needs the order"):
        graded(None, require="linear_kappa>=0.6")
    assert not hasattr(graded(None), "linear_kappa")
    assert "linear_kappa" not in graded(None).to_dict()["metrics"]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ("none,mild,severe", 'leaves out "moderate"'),
        ("none,mild,moderat,severe", '"moderat", which is not a class. Did you mean "moderate"'),
        ("none,mild,moderate,severe,Mild", '"Mild" twice'),
        ("none", "the classes in order"),
        ("none,,mild", "the classes in order"),
        (set(GRADES), "the classes in order"),
    ],
)
def test_a_faulty_order_is_refused(order, message):
    with pytest.raises(ff.InputError, match=message):
        graded(order)


def test_several_labels_to_a_case_have_no_order():
    with pytest.raises(ff.InputError, match="no meaning"):
        ff.evaluate_classes(np.eye(3, dtype=int), np.eye(3, dtype=int), order=[0, 1, 2])


def test_labels_with_commas_are_given_one_by_one(cli, write):
    path = write("truth;pred\n" + "none;none\nlow, sure;low, sure\nhigh;low, sure\nhigh;high\n" * 9)
    refused = cli("classes", path, "--order", "none,low, sure,high")
    assert (refused.code, "once for each class" in " ".join(refused.err.split())) == (2, True)
    order = "--order", "none", "--order", "low, sure", "--order", "high"
    document = json.loads(cli("classes", path, *order, "--format", "json").out)
    assert [each["label"] for each in document["classes"]] == ["none", "low, sure", "high"]
    expected = quadratic([0, 1, 2, 2], [0, 1, 1, 2])
    assert document["metrics"]["quadratic_kappa"]["value"] == pytest.approx(expected)
