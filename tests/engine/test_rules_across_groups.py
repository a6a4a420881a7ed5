"""Groups that are each a little short, and groups that share their cases."""

import numpy as np
import pytest

import fourfold as ff
from tests.documents import validate

# 25 of 30 at each of 12 sites is 300 of 360, whose exact upper limit is 0.870.
SITES = {"site": list("abcdefghijkl"), "tp": [25] * 12, "fn": [5] * 12, "fp": [4] * 12}
SITES["tn"] = list(range(80, 92))


def gated(rule, **options):
    return ff.evaluate(data=SITES, by="site", require_each=rule, allow_unproven=True, **options)


def test_all_the_groups_together_refute_what_none_does_alone():
    result = gated("recall>=0.88")
    *groups, pooled = validate(result.to_dict())["requirements"]
    assert {each["outcome"] for each in groups} == {"unproven"}
    assert (pooled["group"], pooled["outcome"], pooled["pooled"]) == (None, "fail", True)
    assert not result.passed
    assert "all of them together" in " ".join(str(result).split())


def test_what_is_let_through_is_never_said_to_be_met():
    result = gated("recall>=0.86")
    assert (result.passed, len(result.requirements)) == (True, 12)
    assert "nothing is shown to fail" in str(result)
    assert " met" not in str(result)


@pytest.mark.parametrize(
    ("rule", "options", "pools"),
    [
        ("precision>=0.92", {}, True),
        ("f1>=0.9", {}, True),
        # By Simpson's paradox, every group may meet these although the whole does not.
        ("youden>=0.86", {}, False),
        ("precision>=0.98", {"prevalence": 0.5}, False),
    ],
)
def test_only_a_mean_of_the_groups_is_pooled(rule, options, pools):
    assert ff.evaluate(data=SITES, by="site", require=rule, **options).outcome == "fail"
    assert gated(rule, **options).outcome == ("fail" if pools else "unproven")


def test_a_difference_in_precision_is_no_mean_of_the_groups():
    # The same precision in each group, 90% and 10%, but the candidate alerts more in the second.
    rows = [("a", 1, 0, 1, 810), ("a", 0, 0, 1, 90), ("a", 1, 1, 1, 90), ("a", 0, 1, 1, 10)]
    rows += [("b", 1, 1, 0, 90), ("b", 0, 1, 0, 810), ("b", 1, 1, 1, 10), ("b", 0, 1, 1, 90)]
    site, truth, new, old, n = zip(*rows, strict=True)
    result = ff.compare(
        truth, new, baseline=old, count=n, by=site, require_each="precision.diff>=0"
    )
    assert (result.differences["precision"].high < 0, result.outcome) == (True, "unproven")


def readers(gained, lost, both=50, neither=20, scores=False):
    """B misses `lost` positives that A finds, and finds `gained` that A misses."""
    a = np.repeat([1, 1, 0, 0, 0, 1], [both, lost, gained, neither, 40, 10])
    b = np.repeat([1, 0, 1, 0, 0, 1], [both, lost, gained, neither, 40, 10])
    truth, case = np.arange(len(a)) < len(a) - 50, np.arange(len(a))
    answers = {"score": 5 * np.r_[a, b]} if scores else {"pred": np.r_[a, b]}
    by = np.repeat(["A", "B"], len(a))
    return ff.evaluate(np.tile(truth, 2), **answers, by=by, cluster=np.tile(case, 2))


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize(("gained", "lost", "gap"), [(0, 14, True), (0, 3, False), (14, 20, False)])
def test_readers_of_the_same_cases_are_compared_in_pairs(gained, lost, gap, scores):
    # McNemar's exact p-values are 0.0001, 0.25 and 0.39.
    found = readers(gained, lost, scores=scores).to_dict()["gaps"]
    assert [each["key"] for each in found] == [{"group": "B"}] * gap


def test_one_disagreement_in_a_thousand_is_no_gap():
    assert readers(0, 1, both=800, neither=200).to_dict()["gaps"] == []
