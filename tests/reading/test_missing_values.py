"""A row that lacks its truth or its answer still counts for whatever does not need it."""

import math

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

SITES = {
    "site": [*"aaaabb"],
    "truth": [1, 1, 0, 0, None, None],
    "pred": [1, 0, 1, 0, 1, 0],
    "n": [99, 1, 10, 390, 300, 20],
}
# No result for 38 of 100 positives, and 2 of 400 negatives.
SKIPS = {
    "truth": [1, 1, 1, 0, 0, 0],
    "pred": [1, 0, None, 0, 1, None],
    "old": [1, 0, 1, 0, 1, 0],
    "n": [61, 1, 38, 390, 8, 2],
}


def rows(table):
    return {
        name: np.repeat(np.array(table[name], object), table["n"]) for name in table if name != "n"
    }


@pytest.mark.parametrize("form", [{"data": SITES, "count": "n"}, {"data": rows(SITES)}])
def test_a_group_with_no_truth_stays_with_its_alerts(form):
    result = ff.evaluate(**form, by="site", require_each="recall>=0.9", allow_unproven=True)
    assert [(each.group["site"], each.outcome) for each in result.requirements] == [
        ("a", "pass"),
        ("b", "no_data"),
    ]
    assert not result.passed
    assert [each.alerts.value for each in (result, *result.groups)] == [409, 109, 300]
    assert result.groups[1].alert_rate.value == pytest.approx(300 / 320)
    # Its many alerts are no sign that labels follow the prediction in the other.
    assert result.recall.value == 0.99


def test_alerts_without_a_truth_count_in_differences_ratios_and_rankings():
    data = SITES | {"old": [1, 0, 0, 0, 0, 0]}
    options = {"data": data, "count": "n", "by": "site"}
    assert ff.compare(baseline="old", **options).differences["alerts"].value == 409 - 99
    ratio = ff.evaluate(reference="a", **options).groups[1].ratios["alert_rate"]
    assert ratio.value == pytest.approx((300 / 320) / (109 / 500))
    assert ff.rank(pred=["pred", "old"], **options)["pred"].alerts.value == 409


def test_weights_that_stand_for_the_unlabelled_rows_do_not_count_them_twice():
    data = {"truth": [1, 0, 1, 0, None, None], "pred": [1, 1, 0, 0, 1, 0]}
    data["n"] = [30, 20, 5, 45, 50, 50]
    for weights, alerts in ([2] * 6, 100), ([2] * 4 + [None] * 2, 100), ([10] * 6, 1000):
        result = ff.evaluate(data=data | {"w": weights}, count="n", weight="w")
        assert result.alerts.value == pytest.approx(alerts)


def test_the_answer_has_both_figures_and_the_verdict_counts_every_case():
    result = ff.evaluate(data=SKIPS, count="n", prevalence=0.1)
    assert result.recall.value == pytest.approx(61 / 62)
    assert result.of_all["recall"].value == pytest.approx(61 / 100)
    assert result.of_all["specificity"].value == pytest.approx(390 / 400)
    assert result.to_flat_dict()["recall_of_all"] == pytest.approx(0.61)
    assert result.verdicts["rule_out"] == "fail"
    text = " ".join(str(result).split())
    assert text.index("recall 61% (61/100)") < text.index("recall 98.4% (61/62)")


def test_an_explicit_choice_settles_it():
    dropped = ff.evaluate(data=SKIPS, count="n", missing="drop")
    assert (dropped.of_all, dropped.verdicts["rule_out"]) == (None, "pass")
    unclear = SKIPS | {"pred": [1, 0, "?!", 0, 1, "?!"]}
    options = {"data": unclear, "count": "n", "indeterminate": "?!"}
    assert ff.evaluate(**options).of_all["recall"].value == pytest.approx(0.61)
    assert ff.evaluate(**options).verdicts["rule_out"] == "fail"
    assert ff.evaluate(**options, indeterminate_as="exclude").verdicts["rule_out"] == "pass"


def test_no_winner_or_order_rewards_skipping():
    """Where both answered, the candidate finds 61 of 62 and the other 45; of all, 61 and 83."""
    data = {"truth": [1, 1, 1, 1, 0], "pred": [1, 1, 0, None, 0], "old": [1, 0, 0, 1, 0]}
    options = {"data": data | {"n": [45, 16, 1, 38, 400]}, "count": "n"}
    compared = ff.compare(baseline="old", **options)
    assert compared.primary.conclusion == compared.to_dict()["conclusions"]["recall"] == "worse"
    assert ff.compare(baseline="old", missing="drop", **options).primary.conclusion == "better"
    board = ff.rank(pred=["pred", "old"], metric="recall", **options)
    assert [(c.name, c.recall.value) for c in board.classifiers] == [("old", 0.83), ("pred", 0.61)]
    assert board.to_dict()["of_those_answered"]["pred"]["value"] == pytest.approx(61 / 62)
    assert "abstains" in [each.code for each in board.cautions]


@pytest.mark.parametrize("lower", [False, True])
def test_a_missing_score_ranks_worst(lower):
    truth = np.arange(200) < 100
    score = np.where(truth, 5.0, -5.0) * (-1 if lower else 1)
    score[:30] = np.nan
    result = ff.evaluate(truth, score=score, threshold=0, lower_is_positive=lower)
    assert result.roc_auc.value == 1
    assert (result.of_all["roc_auc"].value, result.of_all["recall"].value) == (0.7, 0.7)


def test_it_holds_with_groups_clusters_and_weights():
    data = rows(SKIPS) | {"id": np.arange(500), "w": np.full(500, 3), "site": np.arange(500) % 2}
    result = ff.evaluate(data=data, cluster="id", weight="w", by="site")
    assert result.of_all["recall"].value == pytest.approx(0.61)
    assert [each.of_all["recall"].value for each in result.groups] == pytest.approx([0.62, 0.6])
    assert not math.isnan(result.of_all["recall"].low)


@pytest.mark.parametrize(
    ("skipped", "sizes"),
    [((2, 0), (12, 30)), ((400, 0), (10_000, 10_000)), ((30, 120), (100, 400))],
    ids=["within chance", "under 5 points", "even"],
)
def test_other_gaps_change_nothing(skipped, sizes):
    counts = [sizes[0] - skipped[0], skipped[0], sizes[1] - skipped[1], skipped[1]]
    data = {"truth": [1, 1, 0, 0], "pred": [1, None, 0, None], "n": counts}
    assert ff.evaluate(data=data, count="n").of_all is None


def test_skipping_the_positives_of_one_small_group_is_found():
    data = {"truth": [1, 1, 0, 1, 0], "pred": [1, None, 0, 1, 0], "site": [*"aaabb"]}
    result = ff.evaluate(data=data | {"n": [65, 35, 300, 2000, 6000]}, count="n", by="site")
    assert result.cautions[0].message.startswith('In "a", it gave no answer on 35%')
    assert result.groups[0].of_all["recall"].value == 0.65


def test_one_that_skips_makes_no_other_look_miscalibrated():
    random = np.random.default_rng(0)
    risk = random.random(4000)
    truth = random.random(4000) < risk
    scores = {"sound": risk, "shy": np.where(truth & (risk < 0.7), np.nan, risk)}
    board = ff.rank(truth, score=scores, cost_fn=2, threshold="by-cost")
    assert [each.code for each in board.cautions] == ["abstains"]
    assert [each.name for each in board.classifiers if each.could_be_best] == ["sound"]


def test_a_named_measure_is_given_of_all_first():
    truth = np.arange(400) < 200
    score = np.where(np.arange(400) < 80, np.nan, 400.0 - np.arange(400))
    result = ff.evaluate(truth, score=score, metric="recall@fpr=5%")
    assert result.of_all["recall@fpr=5%"].value == 0.6
    assert "as an error: recall at 5% FPR: 60.0%" in " ".join(str(result).split())


def test_an_empty_answer_may_mean_no_while_an_empty_truth_is_unknown():
    data = {"truth": ["yes", "no", "yes", "no", None], "pred": ["yes", "yes", None, None, None]}
    options = {"count": "n", "pred_negative": "", "partly_labelled": True}
    result = ff.evaluate(data=data | {"n": [40, 10, 1, 49, 450]}, **options)
    assert result.recall.value == pytest.approx(40 / (40 + 500 / 50))
