import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fourfold as ff
from tests.documents import figures, limits, validate

# Truth, candidate and baseline for each joint cell.
CELLS = [(t, c, b) for c in (1, 0) for b in (1, 0) for t in (1, 0)]
joint = st.lists(st.integers(0, 30), min_size=8, max_size=8).filter(any)


def compared(count, swapped=False, **options):
    truth, first, second = zip(*CELLS, strict=True)
    first, second = (second, first) if swapped else (first, second)
    return ff.compare(truth, first, baseline=second, count=count, **options)


def test_the_first_sentence_goes_measure_by_measure():
    result = compared([60, 10, 25, 40, 2, 3, 13, 147])
    assert " ".join(str(result).split()).startswith(
        "Against the baseline, the candidate is better on recall (+23.0 pt); the candidate is "
        "worse on specificity (-18.5 pt)."
    )
    assert result.differences["sensibilité"].value == pytest.approx(23 / 100)
    assert (result.candidate.counts.tp, result.baseline.counts.tp) == (85, 62)
    assert pickle.loads(pickle.dumps(result)).to_dict() == validate(result.to_dict())


@given(joint)
def test_tango_agrees_with_its_test_and_swapping_sides_changes_the_sign(count):
    forward, backward = compared(count), compared(count, swapped=True)
    for name in ("recall", "specificity", "accuracy", "error_rate"):
        found, mirror = forward.differences[name], backward.differences[name]
        if found.reason is None:
            assert (found.p < 0.05) == (found.low > 0 or found.high < 0)
            assert limits(found) == pytest.approx([-mirror.high, -mirror.low], abs=1e-7)
            assert found.low < found.high


def test_draws_follow_the_joint_dirichlet():
    count = np.array([60, 10, 25, 40, 2, 3, 13, 147])
    x = stats.dirichlet(count + 0.5).rvs(10**5, 1).T
    gaps = (x[0] + x[2]) / x[:4].sum(axis=0) - (x[0] + x[4]) / x[[0, 1, 4, 5]].sum(axis=0)
    expected = np.quantile(gaps, [0.025, 0.975])
    assert limits(compared(count).differences["precision"]) == pytest.approx(expected, abs=0.003)


def test_a_model_against_itself():
    score = np.random.default_rng(0).random(80)
    document = ff.compare(np.arange(80) % 2, score=score, baseline_score=score.copy()).to_dict()
    # The alerts are counted, so there is nothing to test.
    alerts = document["differences"].pop("alerts")
    assert (alerts["low"], alerts["high"], alerts["p"]) == (0, 0, None)
    assert {(d["value"], d["p"]) for d in document["differences"].values()} == {(0, 1)}
    assert set(document["conclusions"].values()) == {"not_shown"}


def test_four_cases_prove_no_difference_in_auc():
    found = ff.compare([1, 1, 0, 0], score=[4, 3, 2, 1], baseline_score=[1] * 4).differences["auc"]
    assert found.low < 0 < found.value


def test_each_side_has_its_own_kind_and_threshold():
    truth = [1, 1, 0]
    both = ff.compare(truth, score=[9, 5, 1], threshold=5, baseline_score=[0.6, 0.4, 0.5])
    assert [both.to_dict()[side]["threshold"] for side in ("candidate", "baseline")] == [5, 0.5]
    assert both.differences["accuracy"].value == pytest.approx(2 / 3)
    mixed = ff.compare(truth, ["a", "a", "b"], baseline=[1, 0, 0], pred_positive="a")
    assert mixed.differences["recall"].value == 0.5
    assert "roc_auc" not in ff.compare(truth, score=[1, 0, 0], baseline=[1, 0, 0]).differences


def test_a_row_that_either_side_lacks_is_left_out_of_both():
    with pytest.warns(ff.RowsLeftOutWarning, match="2 with no prediction"):
        result = ff.compare([1, 1, 1, 0], [1, None, 1, 0], baseline_score=[None, 0.9, 0.1, 0.2])
    assert result.candidate.counts.total == result.baseline.counts.total == 2


def test_two_scores_and_weights_stay_paired_through_a_large_file(write, treat_as_large):
    random = np.random.default_rng(0)
    truth, first, weight = random.integers(0, 2, 500_000), *random.random((2, 500_000)).round(4)
    second = (1 - first).round(4)
    columns = (column.tolist() for column in (truth, first, second, weight))
    rows = "".join(map("{},{},{},{}\n".format, *columns))
    path = write("truth,score,old,w\n" + rows)
    treat_as_large()
    from_file = ff.compare(data=path, baseline_score="old", weight="w")
    in_memory = ff.compare(truth, score=first, baseline_score=second, weight=weight)
    assert from_file.differences["recall"] == in_memory.differences["recall"]


def test_differences_at_a_prevalence():
    result = compared([60, 10, 25, 40, 2, 3, 13, 147], prevalence=0.5)
    expected = 0.85 / (0.85 + 0.25) - 0.62 / (0.62 + 0.065)
    assert result.at_prevalence(0.5).differences["ppv"].value == pytest.approx(expected)
    found = figures(result)["at_prevalence"][0]["differences"]["precision"]["value"]
    assert found == pytest.approx(expected)


def test_when_the_policy_for_indeterminates_decides_it_is_said_first():
    # The candidate is never wrong, but declines 40 positives that the baseline finds.
    sides = {"pred": [1, "?", 1, 0], "baseline": [1, 1, 0, 0], "count": [50, 40, 10, 100]}
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.compare([1, 1, 1, 0], **sides, indeterminate="?")
    found = validate(result.to_dict())["indeterminate"]
    recalls = {name: p["differences"]["recall"]["value"] for name, p in found["policies"].items()}
    assert recalls == pytest.approx(
        {"exclude": 1 / 6, "positive": 0.1, "negative": -0.3, "wrong": -0.3}
    )
    assert found["tables"]["candidate"]["indeterminate"] == {"positives": 40, "negatives": 0}
    assert str(result).split("\n\n")[1].startswith("Which test wins depends on how indeterminate")
    assert result.primary.conclusion == "worse"
    assert "specificity" not in found["depends_on_policy"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pred": [1, 0]}, "baseline=, baseline_score= or baseline_file="),
        ({"pred": [1, 0], "baseline_score": [7, 3]}, "baseline_threshold="),
        ({"pred": [1, 0], "baseline": [1, 0], "baseline_threshold": 1}, "cannot be used together"),
        ({"pred": [1, 0], "baseline": [0.3, 0.7]}, "baseline_score="),
        ({"score": [1, 0], "baseline": [1, 0], "require": "auc.diff>=0"}, "baseline lacks"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.compare([1, 0], **options)


def test_a_weighted_lead_that_one_heavy_row_would_undo_is_not_shown():
    negatives = {
        "pred": [1, 1, 0, 0],
        "baseline": [1, 0, 1, 0],
        "count": [5, 2, 20, 40],
        "weight": [50, 1, 1, 50],
    }
    found = ff.compare([0] * 4, **negatives).differences["specificity"]
    assert found.value == pytest.approx(18 / 2272)
    assert found.low < 0


def test_gained_and_lost_are_sums_of_weights():
    result = ff.compare([1, 1, 0], [1, 0, 0], baseline=[0, 1, 1], weight=[1, 2.5, 50])
    assert validate(result.to_dict())["changes"] == {
        "positives": {"gained": 1, "lost": 2.5},
        "negatives": {"gained": 50, "lost": 0},
    }


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_two_positives_do_not_show_a_better_ranking(metric):
    truth, negatives = [1, 1] + [0] * 100, list(range(100))
    result = ff.compare(
        truth, score=[95.5, 96.5, *negatives], baseline_score=[80.5, 81.5, *negatives]
    )
    assert result.differences[metric].low < 0 < result.differences[metric].value


def test_an_infinite_log_loss_is_worse_than_a_finite_one():
    options = {"baseline_score": [0.6, 0.6, 0.4], "require": "log_loss.diff<=0"}
    assert ff.compare([1, 1, 0], score=[0.0, 0.9, 0.1], **options).outcome == "fail"


def test_policies_follow_the_stated_prevalence():
    result = ff.evaluate(
        [1, 1, 1, 0, 0, 0],
        ["1", "0", "unsure"] * 2,
        count=[80, 10, 10, 10, 80, 10],
        indeterminate="unsure",
        indeterminate_as="negative",
        prevalence=0.01,
    )
    policy = validate(result.to_dict())["indeterminate"]["policies"]["positive"]
    precision = policy["at_prevalence"][0]["metrics"]["precision"]["value"]
    assert precision == pytest.approx(0.009 / (0.009 + 0.2 * 0.99))
    assert "4.3%" in str(result)


def test_clusters_with_one_class_give_no_data():
    options = {"cluster": [1, 1, 2, 3], "require": "youden>=0.1"}
    assert ff.evaluate([1] * 4, [1, 0, 1, 1], **options).outcome == "no_data"
