"""Each score's own direction, threshold and nature."""

import pandas as pd
import pytest

import fourfold as ff
from tests.documents import figures

MARKERS = {"ill": [1, 1, 1, 0, 0], "CRP": [50, 30, 8, 20, 5], "albumin": [28, 31, 36, 40, 35]}
BOTH = {"truth": "ill", "score": "CRP", "baseline_score": "albumin", "data": MARKERS}


@pytest.mark.parametrize("name", ["albumin", " Albumin", "baseline", ["albumin"]])
def test_each_side_has_its_direction_and_threshold(name):
    result = ff.compare(
        **BOTH, lower_is_positive_for=name, threshold_for={"crp": 20, "albumin": 31}
    )
    assert [result.candidate.roc_auc, result.baseline.roc_auc] == pytest.approx([5 / 6, 5 / 6])
    assert result.candidate.counts == ff.Counts(tp=2, fp=1, fn=1, tn=1)
    assert result.baseline.counts == ff.Counts(tp=2, fp=0, fn=1, tn=2)
    assert "albumin: A score of 31 or less is an alert." in str(result)


def test_they_serve_one_classifier_series_and_guessed_columns():
    truth, albumin = MARKERS["ill"], pd.Series(MARKERS["albumin"], name="albumin")
    expected = figures(ff.evaluate(truth, score=albumin, lower_is_positive=True, threshold=31))
    named = ff.evaluate(
        truth, score=albumin, lower_is_positive_for="albumin", threshold_for="albumin=31"
    )
    guessed = ff.evaluate(
        data={"truth": truth, "pred": truth, "score": albumin},
        lower_is_positive_for="score",
        threshold_for={"score": 31},
        resolution=1,
    )
    assert named.to_dict()["metrics"] == expected["metrics"]
    assert guessed.counts == named.counts
    choice = ff.choose_threshold(truth, albumin, optimize="youden", lower_is_positive_for="albumin")
    assert choice.threshold == 31


def test_a_float32_meets_the_threshold_that_is_named_for_it():
    frame = pd.DataFrame({"y": [1, 0], "a": [0.9, 0.1], "b": [0.7, 0.1]}).astype("float32")
    result = ff.compare("y", score="a", baseline_score="b", data=frame, threshold_for={"b": 0.7})
    assert result.baseline.recall == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lower_is_positive_for": "albumine"}, 'not a score here.*"CRP", "albumin"'),
        ({"threshold_for": {"ill": 1}}, "not a score here"),
        ({"threshold_for": "20"}, "such as crp=24"),
        ({"threshold_for": ["CRP=20", "candidate=30"]}, "two thresholds"),
        ({"threshold_for": {"CRP": 20}, "threshold": 30}, "cannot be used together"),
        ({"lower_is_positive_for": "CRP", "lower_is_positive": True}, "cannot be used together"),
        ({"score_type": "probability"}, "from 0 to 1"),
        ({"score_type": "confidence"}, "predicted labels"),
    ],
)
def test_what_cannot_be_meant_is_refused(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.compare(**BOTH, **options)


SAVED = {"y": [1, 1, 0, 0], "Label": ["yes", "no", "no", "no"], "Score": [0.8, 0.9, 0.95, 0.6]}
CONFIDENCE = {
    "truth": "y",
    "pred": "Label",
    "score": "Score",
    "data": SAVED,
    "score_type": "confidence",
}


def test_a_confidence_becomes_the_probability_of_a_positive():
    # 0.8 and 0.1 for the positives, 0.05 and 0.4 for the negatives.
    result = ff.evaluate(**CONFIDENCE)
    assert [result.roc_auc, result.brier] == pytest.approx(
        [0.75, (0.04 + 0.81 + 0.0025 + 0.16) / 4]
    )
    assert ff.evaluate(**CONFIDENCE, threshold=0.1).counts == ff.Counts(tp=2, fp=1, fn=0, tn=1)
    assert ff.choose_threshold(**CONFIDENCE, cost_fn=9).threshold == 0.1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"data": SAVED | {"Score": [0.8, 0.9, 0.4, 0.6]}}, "0.5 to 1"),
        ({"resolution": 0.1}, "resolution"),
        ({"lower_is_positive": True}, "lower_is_positive"),
        ({"positive": 1, "one_vs_rest": True}, "one_vs_rest"),
    ],
)
def test_what_is_no_confidence_between_two_labels_is_refused(changes, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(**CONFIDENCE | changes)


def test_a_confidence_can_be_compared_with_a_plain_probability():
    result = ff.compare(
        **CONFIDENCE | {"data": SAVED | {"p": [0.8, 0.1, 0.05, 0.4]}}, baseline_score="p"
    )
    assert result.differences["brier"] == pytest.approx(0)


def test_only_a_confidence_gives_threshold_a_use_for_predictions():
    with pytest.raises(ff.InputError, match='score_type="confidence"'):
        ff.choose_threshold("y", "Score", pred="Label", data=SAVED, cost_fn=2)


LIMITED = ["<0,05", "0,05", "0,3", "> 0,9", "<0,05", "0,2"]
ILL = [0, 0, 1, 1, 1, 0]


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    ("threshold", "refused"), [(0.04, "<0,05"), (0.05, None), (0.9, None), (0.91, "> 0,9")]
)
def test_a_threshold_must_be_within_what_was_measured(threshold, refused, lower):
    options = {"score": LIMITED, "threshold": threshold, "lower_is_positive": lower}
    if refused:
        with pytest.raises(ff.InputError, match=refused):
            ff.evaluate(ILL, **options)
        return
    alerts = {(0.05, False): 4, (0.9, False): 1, (0.05, True): 3, (0.9, True): 5}[threshold, lower]
    counts = ff.evaluate(ILL, **options).counts
    assert counts.tp + counts.fp == alerts


def test_a_result_that_may_be_the_limit_itself_cannot_be_cut_there():
    with pytest.raises(ff.InputError, match="≤5"):
        ff.evaluate([0, 1], score=["≤5", "9"], threshold=5)
    assert (
        ff.evaluate([0, 1], score=["≤5", "9"], threshold=5, lower_is_positive=True).counts.fp == 1
    )


def test_results_past_a_limit_are_a_measurement_and_are_accounted_for():
    result = ff.evaluate(ILL, score=LIMITED)
    assert (result.threshold, result.roc_auc) == (None, pytest.approx(6.5 / 9))
    assert "2 below, 1 above" in " ".join(str(result).split())


@pytest.mark.parametrize("cost_fn", [0.5, 1.5, 100])
def test_a_chosen_threshold_can_always_be_given_back(cost_fn):
    truth, score = [0, 0, 1, 1, 1, 0, 1], ["<1", "<1", "2", "<5", "7", "6", ">9"]
    choice = ff.choose_threshold(truth, score, cost_fn=cost_fn)
    assert ff.evaluate(truth, score=score, threshold=choice.threshold).counts == choice.counts
