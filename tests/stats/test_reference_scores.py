import math
from functools import cache

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import DATA, limits, load

SETS = load("reference/scores.json")["sets"]
pytestmark = pytest.mark.parametrize("reference", SETS, ids=lambda entry: entry["name"])
each_side = pytest.mark.parametrize("side", ["a", "b"])
Z = 1.959963984540054


@cache
def frame(file):
    return pd.read_csv(DATA / "reference" / file)


def evaluated(reference, side, **options):
    path, threshold = DATA / "reference" / reference["file"], reference[f"threshold_{side}"]
    result = ff.evaluate(data=path, score=f"score_{side}", threshold=threshold, **options)
    return result, reference[f"score_{side}"]


@each_side
def test_ranking(reference, side):
    result, expected = evaluated(reference, side)
    assert vars(result.counts) == expected["counts"]
    assert result.roc_auc.value == pytest.approx(expected["auc"], rel=1e-12)
    assert result.average_precision.value == pytest.approx(expected["average_precision"], rel=1e-12)
    both = expected["delong_logit_interval"] + expected["newcombe_interval"]
    assert limits(result.roc_auc) == pytest.approx([min(both), max(both)], rel=1e-6)
    classic = evaluated(reference, side, intervals="classic")[0]
    assert limits(classic.roc_auc) == pytest.approx(expected["delong_interval"], rel=1e-6)


@each_side
def test_probabilities(reference, side):
    result, expected = evaluated(reference, side, intervals="classic")
    if expected["brier"] is None:
        assert result.to_dict()["metrics"].keys().isdisjoint({"brier", "calibration_slope"})
        return
    for name in ("brier", "log_loss"):
        assert result[name].value == pytest.approx(expected[name], rel=1e-9)
    for name in ("intercept", "slope"):
        value, error = (expected["calibration"][key] for key in (name, f"{name}_se"))
        assert result[f"calibration_{name}"].value == pytest.approx(value, rel=1e-6)
        wald = [value - Z * error, value + Z * error]
        assert limits(result[f"calibration_{name}"]) == pytest.approx(wald, rel=1e-6)
    curve = result.curve("net_benefit")
    for risk, benefit in expected["net_benefit"].items():
        at = curve["threshold"].tolist().index(float(risk))
        assert curve["net_benefit"][at] == pytest.approx(benefit, rel=1e-9)
        assert curve["always"][at] == pytest.approx(reference["net_benefit_treat_all"][risk])


@each_side
def test_thresholds(reference, side):
    data, expected = frame(reference["file"]), reference[f"score_{side}"]
    youden = ff.choose_threshold("truth", f"score_{side}", data=data, optimize="youden")
    cost = ff.choose_threshold("truth", f"score_{side}", data=data, cost_fn=10)
    for choice, best in ((youden, expected["best_youden"]), (cost, expected["min_cost"])):
        assert (choice.threshold, vars(choice.counts)) == (best["threshold"], best["counts"])
    assert youden.youden.value == pytest.approx(expected["best_youden"]["youden"])
    assert cost.cost.value * reference["n"] == pytest.approx(expected["min_cost"]["cost"])


def test_curves_agree_with_scikit_learn(reference):
    from sklearn import metrics

    data, result = frame(reference["file"]), evaluated(reference, "a")[0]
    roc = metrics.roc_curve(data.truth, data.score_a, drop_intermediate=False)
    found = result.curve("roc")
    np.testing.assert_allclose(
        [found[k] for k in ("false_positive_rate", "recall", "threshold")], roc
    )
    precision, recall, _thresholds = metrics.precision_recall_curve(data.truth, data.score_a)
    found = result.curve("precision-recall")
    np.testing.assert_allclose(
        [found["precision"], found["recall"]], [precision[-2::-1], recall[-2::-1]]
    )
    along = result.curve("F-mesure")
    at = len(along["f1"]) // 2
    expected = metrics.f1_score(data.truth, data.score_a >= along["threshold"][at])
    assert math.isclose(along["f1"][at], expected)


@each_side
def test_weighted(reference, side):
    result, expected = evaluated(reference, side, weight="weight")
    assert vars(result.counts) == pytest.approx(expected["weighted"]["counts"])
    assert result.roc_auc.value == pytest.approx(expected["weighted"]["auc"])
    assert result.average_precision.value == pytest.approx(
        expected["weighted"]["average_precision"]
    )


@each_side
def test_by_group(reference, side):
    result, expected = evaluated(reference, side, by="group")
    found = {
        g.key["group"]: (pytest.approx(g.roc_auc.value), vars(g.counts)) for g in result.groups
    }
    assert found == {name: (g["auc"], g["counts"]) for name, g in expected["by_group"].items()}


def compared(reference, **options):
    thresholds = {
        "threshold": reference["threshold_a"],
        "baseline_threshold": reference["threshold_b"],
    }
    sides = {"score": "score_a", "baseline_score": "score_b"}
    return ff.compare(data=frame(reference["file"]), **sides, **thresholds, **options)


def test_paired_auc(reference):
    found, expected = compared(reference).differences["roc_auc"], reference["delong_paired"]
    assert [found.value, found.p] == pytest.approx(
        [expected["difference"], expected["p"]], rel=1e-6
    )
    assert limits(found) == pytest.approx(expected["interval"], rel=1e-6)


def test_paired_proportions(reference):
    from statsmodels.stats.contingency_tables import mcnemar

    default, classic = compared(reference), compared(reference, intervals="classic")
    for name in ("recall", "specificity", "accuracy"):
        found, expected = default.differences[name], reference["paired"][name]
        assert found.value == pytest.approx(expected["difference"])
        assert limits(found) == pytest.approx(expected["tango_interval"], rel=1e-6)
        assert classic.differences[name].p == pytest.approx(expected["mcnemar_exact_p"], rel=1e-6)
        discordant = [[0, expected["only_a_correct"]], [expected["only_b_correct"], 0]]
        assert found.p == pytest.approx(mcnemar(discordant, exact=False, correction=False).pvalue)
    for name, members in (("recall", "positives"), ("specificity", "negatives")):
        changes = list(default.to_dict()["changes"][members].values())
        assert changes == [reference["paired"][name][f"only_{side}_correct"] for side in "ab"]
    for name in ("precision", "npv"):
        found, expected = default.differences[name], reference["paired"][name]
        assert [found.value, found.p] == pytest.approx(
            [expected["difference"], expected["wgs_p"]], rel=1e-6
        )
