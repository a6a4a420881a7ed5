"""Each case cut where its own costs imply. The payments are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

RANDOM = np.random.default_rng(2)
RISK = (1 / (1 + np.exp(-RANDOM.normal(-3, 1.4, 6000)))).round(4).clip(0.0001)
FRAUD, AMOUNT = RANDOM.random(6000) < RISK, RANDOM.lognormal(4, 1.3, 6000).round(2)
DATA = pd.DataFrame({"truth": FRAUD, "score": RISK, "amount": AMOUNT, "half": np.arange(6000) % 2})
COSTS = {"cost_fn_column": "amount", "cost_fp": 5}
BY_COST = COSTS | {"threshold": "by-cost"}
# An alert is expected to cost no more than an all-clear.
ALERT = (1 - RISK) * 5 <= RISK * AMOUNT
LOSS = np.where(ALERT, 5 * ~FRAUD, AMOUNT * FRAUD)


def test_counts_and_costs_overall_and_by_group():
    result = ff.evaluate(data=DATA, by="half", **BY_COST)
    assert (result.counts.tp, result.counts.fp) == ((ALERT & FRAUD).sum(), (ALERT & ~FRAUD).sum())
    costs = [each.cost.value for each in (result, *result.groups)]
    assert costs == pytest.approx([LOSS.mean(), LOSS[::2].mean(), LOSS[1::2].mean()])
    assert result.threshold is None
    assert "Each case has its own threshold" in str(result)
    assert "by-cost" in result.render("html")


def test_percents():
    result = ff.evaluate(data=DATA.assign(score=100 * RISK), score_type="percent", **BY_COST)
    assert result.cost.value == pytest.approx(LOSS.mean())


def test_free_errors_and_ties():
    costs = {"cost_fn_column": [0, 0, 3, 3, 3], "cost_fp_column": [0, 1, 0, 1, 1]}
    risks = [0.99, 0.99, 0, 0.25, 0.24]
    counts = ff.evaluate([1, 1, 0, 0, 1], score=risks, threshold="by-cost", **costs).counts
    assert (counts.tp, counts.fp) == (0, 2)


def test_compare_and_rank():
    data = DATA.assign(old=np.full(6000, 0.09) + DATA.half / 1000)
    old = np.where((1 - data.old) * 5 <= data.old * AMOUNT, 5 * ~FRAUD, AMOUNT * FRAUD)
    pair = ff.compare(data=data, score="score", baseline_score="old", **BY_COST)
    assert pair.differences["cost"].value == pytest.approx(LOSS.mean() - old.mean())
    ranking = ff.rank(data=data, score=["old", "score"], **BY_COST)
    assert "by cost" in str(ranking)
    assert ranking["score"].cost.value == pytest.approx(LOSS.mean())


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_the_mistakes_of_a_file(cli, tmp_path, name):
    path, listed = tmp_path / name, tmp_path / "mistakes.csv"
    getattr(DATA.assign(id=range(6000)), f"to_{path.suffix[1:]}")(path, index=False)
    flags = "--cost-fn-column", "amount", "--cost-fp", 5, "--threshold", "by-cost"
    assert cli("evaluate", path, *flags, "--mistakes", listed).code == 0
    assert sorted(pd.read_csv(listed).id) == np.flatnonzero(ALERT != FRAUD).tolist()


def test_rows_with_no_truth_or_no_score():
    rows = np.arange(6000)
    data = DATA.assign(
        truth=(1.0 * DATA.truth).mask(rows < 100), score=DATA.score.mask(rows >= 5900)
    )
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate(data=data, **BY_COST)
    assert result.cost.value == pytest.approx(LOSS[100:5900].mean())
    assert result.alerts.value == ALERT[:5900].sum()


@pytest.mark.parametrize(
    ("unknown", "words"), [(np.nan, "needs both its costs"), (0, "would know the truth")]
)
def test_costs_that_are_only_known_for_the_frauds(unknown, words):
    data = DATA.assign(amount=np.where(FRAUD, AMOUNT, unknown))
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=data, **BY_COST)
    assert ff.choose_threshold(data=data, **COSTS).by_cost is None


def test_floored_scores_are_refused():
    with pytest.raises(ff.InputError, match="exact scores"):
        ff.evaluate(data=DATA, resolution=0.01, **BY_COST)


def test_beside_the_best_single_threshold():
    choice = ff.choose_threshold(data=DATA, **COSTS)
    own = choice.by_cost
    assert own.cost.value == pytest.approx(LOSS.mean())
    assert own.difference.value == pytest.approx(LOSS.mean() - choice.objective.expected.value)
    assert "would save about" in " ".join(str(choice).split())
    assert json.loads(choice.render("json"))["by_cost"]["miscalibrated"] is False
    assert ff.choose_threshold(data=DATA, require="recall>=0.9", **COSTS).by_cost is None
    assert ff.choose_threshold(data=DATA.assign(score=1000 * RISK), **COSTS).by_cost is None


def test_miscalibrated_risks_are_said_to_be():
    choice = ff.choose_threshold(data=DATA.assign(score=RISK**0.2), **COSTS)
    assert choice.by_cost.miscalibrated
    assert "would save" not in " ".join(str(choice).split())
    assert "recalibrate them and compare again" in " ".join(str(choice).split())


@pytest.mark.parametrize("keyword", ["cost_fn", "cost_fp"])
@pytest.mark.parametrize(("given", "is_a_column"), [("amount", True), ([5, 9], True), (-1, False)])
def test_a_column_given_as_a_cost_is_sent_to_its_option(keyword, given, is_a_column):
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate([1, 0], [1, 0], **{keyword: given})
    assert (f"{keyword}_column" in str(caught.value)) == is_a_column
