"""A true rate says what it rests on, and is withheld where that is known to be false."""

import math

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
CHECKED = {"tp": 90, "fn": 10, "fp": 10, "tn": 190}


def is_withheld(result, code):
    rate = result.to_dict()["rate"]
    rows = result.to_frame().query("metric == 'rate'")
    nowhere = rate["value"] is None and math.isnan(result.rate.value + rows.value.iloc[0])
    said = "the true rate is unknown" in " ".join(str(result).split())
    return nowhere and said and rate["reason"] == code and not result.to_dict()["narrowing"]


def test_advice_compares_equal_numbers_of_labels():
    result = ff.true_rate(alerts=3000, total=10_000, tp=18, fn=2, fp=40, tn=760)
    more = {each["sample"]: each["then"] - each["now"] for each in result.to_dict()["narrowing"]}
    assert more == {"cases": 30_000, "positives": 60, "negatives": 60}


def test_a_conflict_in_one_group_leaves_the_others_their_rates():
    cases = {"pred": [1, 0, 0], "site": ["a", "a", "b"], "n": [180, 820, 1000]}
    result = ff.true_rate("pred", data=cases, count="n", by="site", **CHECKED)
    sound, silent = result.groups
    assert sound.rate.value == pytest.approx((0.18 - 0.05) / (0.9 - 0.05))
    assert not sound.to_dict()["cautions"]
    assert is_withheld(silent, "validation_conflicts")
    assert is_withheld(result, "validation_conflicts")
    assert (silent.apparent.value, result.apparent.value) == (0, 0.09)
    assert "<svg" in result.render("html")


def test_a_validation_that_was_labelled_by_verdict_gives_no_recall_either():
    cells = {"truth": [1, 0, 1, 0, None], "pred": [1, 1, 0, 0, 0], "n": [90, 10, 1, 19, 180]}
    result = ff.true_rate(alerts=180, total=1000, validation=cells, count="n")
    assert is_withheld(result, "validation_undermined")
    assert result.to_dict()["validation"]["metrics"]["recall"]["value"] is None
    assert "98.9" not in str(result)


def test_a_validation_that_skips_positives():
    cells = {"truth": [1, 0, 1, 0, 1], "pred": [1, 1, 0, 0, None], "n": [90, 10, 10, 190, 60]}
    asked = {"alerts": 180, "total": 1000, "validation": cells, "count": "n"}
    assert is_withheld(ff.true_rate(**asked), "validation_undermined")
    assert ff.true_rate(missing="drop", **asked).rate.value == pytest.approx(0.13 / 0.85)


def test_a_validation_that_repeats_its_cases_gives_a_rate_with_no_limits(write):
    path = write("tp,fn,fp,tn\n" + "90,10,10,190\n" * 3)
    result = ff.true_rate(alerts=180, total=1000, validation=path, require="rate<=90%")
    assert (result.rate.value, result.outcome) == (pytest.approx(0.13 / 0.85), "unproven")
    assert (math.isnan(result.rate.low), result.rate.reason) == (True, "validation_undermined")


def test_scores_on_two_scales():
    truth = np.arange(200) % 2
    checked = ff.evaluate(truth, score=truth * 0.8 + 0.1, threshold=0.5)
    logits = np.linspace(-1.4, 1.4, 100)
    assert is_withheld(ff.true_rate(score=logits, validation=checked), "scores_on_two_scales")


def test_a_threshold_that_no_score_can_reach():
    with pytest.raises(ff.InputError, match="50%"):
        ff.true_rate(score=[0.1, 0.7, 0.4], threshold=50, **CHECKED)
