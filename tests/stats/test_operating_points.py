"""Metrics with a parameter, against scikit-learn's curves and hand calculations."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

import fourfold as ff
from tests.documents import limits, validate

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(900) < 0.25
SCORE = RANDOM.normal(size=900) + 1.8 * TRUTH
OLD = SCORE + 1.5 * RANDOM.normal(size=900)
WEIGHT = RANDOM.integers(1, 4, 900)
NAMES = (
    *("recall@fpr=5%", "specificity@recall=90%", "precision@recall=80%", "recall@precision=70%"),
    *("roc_auc@fpr=10%", "precision@top=100", "recall@top=100"),
)


def expected(score, weight):
    fpr, tpr, _ = roc_curve(TRUTH, score, sample_weight=weight, drop_intermediate=False)
    precision, recall, _ = precision_recall_curve(TRUTH, score, sample_weight=weight)
    return [
        tpr[fpr <= 0.05].max(),
        1 - fpr[tpr >= 0.9].min(),
        precision[recall >= 0.8].max(),
        recall[precision >= 0.7].max(),
        roc_auc_score(TRUTH, score, sample_weight=weight, max_fpr=0.1),
    ]


@pytest.mark.parametrize("score", [SCORE, (2 * SCORE).round()])
@pytest.mark.parametrize("weight", [None, WEIGHT])
def test_values_are_scikit_learns(score, weight):
    result = ff.evaluate(TRUTH, score=score, weight=weight)
    assert [result[name].value for name in NAMES[:5]] == pytest.approx(expected(score, weight))


def test_a_stated_prevalence_reweighs_the_classes():
    weight = np.where(TRUTH, 0.1 / TRUTH.sum(), 0.9 / (~TRUTH).sum())
    result = ff.evaluate(TRUTH, score=SCORE).at_prevalence(0.1)
    assert [result[name].value for name in NAMES[:5]] == pytest.approx(expected(SCORE, weight))
    # 900 cases would have 90 positives.
    assert 100 * result["precision@top=100"] == pytest.approx(90 * result["recall@top=100"])


def test_a_tie_at_the_end_of_a_top_counts_in_proportion():
    result = ff.evaluate([1, 1, 0, 0, 0, 1], score=[9, 5, 5, 5, 5, 2])
    assert result["precision@top=3"].value == pytest.approx((1 + 2 / 4) / 3)
    assert result["recall@top=3"].value == pytest.approx((1 + 2 / 4) / 3)
    assert result["precision@top=3"].threshold == 5


@pytest.mark.parametrize("sign", [1, -1])
def test_the_threshold_gives_the_value(sign):
    options = {"score": sign * SCORE, "lower_is_positive": sign < 0}
    for name in NAMES[:4] + NAMES[5:]:
        point = ff.evaluate(TRUTH, **options)[name]
        alerts = sign * point.threshold <= SCORE
        rates = alerts[TRUTH].mean(), alerts[~TRUTH].mean(), TRUTH[alerts].mean()
        assert (point.recall, point.false_positive_rate, point.precision) == pytest.approx(rates)
        goal = {"recall": rates[0], "specificity": 1 - rates[1], "precision": rates[2]}
        assert point.value == pytest.approx(goal[name.partition("@")[0]])


def test_where_the_threshold_is_certain_the_interval_is_wilsons():
    result = ff.evaluate([1, 1, 0, 0], score=[3, 2, 3, 2], count=[60, 40, 10, 9990])
    wilson = stats.binomtest(60, 100).proportion_ci(method="wilson")
    assert limits(result["recall@fpr=5%"])[-2:] == pytest.approx(tuple(wilson))


def test_a_tie_that_may_break_the_condition_is_in_the_interval():
    """With 9 false alarms in 1,000, the second score may well give more than 1%."""
    result = ff.evaluate([1, 1, 1, 0, 0], score=[4, 3, 2, 3, 2], count=[200, 600, 200, 9, 991])
    point = result["recall@fpr=1%"]
    assert point.value == 0.8
    assert point.low < 0.2


def test_counts_are_repeated_rows_and_copies_in_a_cluster_tell_nothing_more():
    truth, score = TRUTH.repeat(3), SCORE.repeat(3)
    rows, counted = (
        ff.evaluate(truth, score=score),
        ff.evaluate(TRUTH, score=SCORE, count=[3] * 900),
    )
    clustered = ff.evaluate(truth, score=score, cluster=np.arange(900).repeat(3))
    for name in NAMES:
        assert limits(counted[name]) == pytest.approx(limits(rows[name]))
        widths = [each[name].high - each[name].low for each in (rows, clustered)]
        assert widths[1] > 1.25 * widths[0]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("recall@fpr=0.1%", "too_few_negatives"),
        ("roc_auc@fpr=0.1%", "too_few_negatives"),
        ("specificity@recall=99.9%", "too_few_positives"),
        ("recall@precision=90%", "condition_not_met"),
        ("precision@top=900", "too_few_for_top"),
    ],
)
def test_what_the_sample_cannot_tell_is_undefined(name, reason):
    result = ff.evaluate(TRUTH, score=-SCORE, require=f"{name}.value>=0")
    assert math.isnan(result[name].value)
    assert (result[name].reason, result.outcome) == (reason, "no_data")
    assert "undefined, since" in result.render()


def test_every_spelling_has_one_id():
    names = ["sensitivity@fpr=0.01", "Rappel @ FPR = 1 %", "sensibilité@spécificité=0,99"]
    result = ff.evaluate(TRUTH, score=SCORE, metric=names)
    assert [name for name in result.to_dict()["metrics"] if "@" in name] == ["recall@fpr=1%"]
    assert pickle.loads(pickle.dumps(result))[names[0]] == result[names[1]]


@pytest.mark.parametrize("name", ["recall@fpr=5", "recall@fpr", "f1@fpr=1%", "recall@top=1.5"])
def test_a_bad_name_is_quoted(name):
    with pytest.raises(ff.InputError, match=name):
        ff.evaluate(TRUTH, score=SCORE, metric=name)


@pytest.mark.parametrize(
    "options",
    [{"study": WEIGHT}, {"resolution": 0.1}, {"partly_labelled": True}],
)
@pytest.mark.parametrize("asked", [{"metric": NAMES[0]}, {"require": f"{NAMES[0]}>=0.5"}])
def test_other_designs_are_refused_by_name(options, asked):
    with pytest.raises(ff.InputError, match=rf"recall@fpr=5%.*{next(iter(options))}"):
        ff.evaluate(TRUTH, score=SCORE, threshold=1, **options, **asked)


def test_every_output_has_it():
    result = ff.evaluate(TRUTH, score=SCORE, metric=NAMES[0], by=WEIGHT)
    point, document = result[NAMES[0]], result.to_dict()
    validate(document)
    assert document["metrics"][NAMES[0]]["threshold"] == point.threshold
    assert result.to_flat_dict()["recall_at_fpr_5pct_threshold"] == point.threshold
    assert list(result.to_frame()["metric"]).count(NAMES[0]) == 4
    assert result.render().startswith("Recall at 5% FPR: ")
    drawn = [line.get_xydata().tolist() for line in result.plot("roc").lines]
    assert [[point.false_positive_rate, point.value]] in drawn


def test_comparing_and_ranking():
    rule = f"{NAMES[0]}.diff>=0"
    result = ff.compare(TRUTH, score=SCORE, baseline_score=OLD, metric=NAMES, require=rule)
    gaps = np.subtract(expected(SCORE, None), expected(OLD, None))
    assert [result.differences[name].value for name in NAMES[:5]] == pytest.approx(gaps)
    assert result.passed
    validate(result.to_dict())
    board = ff.rank(TRUTH, score={"old": OLD, "new": SCORE}, metric="sensitivity@fpr=0.05")
    assert board.metric == NAMES[0]
    assert [(c.name, c.could_be_best) for c in board.classifiers] == [("new", True), ("old", False)]


def test_meeting_a_condition_by_luck_beats_nobody():
    truth = np.arange(200) % 2
    lucky, unlucky = np.arange(200.0), -np.arange(200.0)
    board = ff.rank(truth, score={"a": lucky, "b": unlucky}, metric="recall@precision=90%")
    assert board["b"]["recall@precision=90%"].reason == "condition_not_met"
    assert board["b"].could_be_best


def test_two_scores_may_jump_apart():
    """They give 9 and 11 false alarms in 1,000, so that both may well be on one side of 1%."""
    result = ff.compare(
        [1, 1, 1, 0, 0, 0],
        score=[4, 3, 2, 3, 2, 2],
        baseline_score=[4, 3, 2, 3, 3, 2],
        count=[200, 600, 200, 9, 2, 989],
    )
    difference = result.differences["recall@fpr=1%"]
    assert difference.value == pytest.approx(0.6)
    assert difference.low < 0
