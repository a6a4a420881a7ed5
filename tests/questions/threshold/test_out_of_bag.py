"""A threshold that was chosen on these cases is quoted and judged as it will do on new ones."""

import pickle

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest

import fourfold as ff
from tests.documents import ROOT

ALARMS = (ROOT / "examples" / "alarms.csv", "--truth", "fire", "--score", "p", "--cost-fn", "200")
MAIN = ("recall", "specificity", "precision", "npv", "f1", "lr_positive", "lr_negative")


def binormal(positives, negatives, seed=0, shift=1.5):
    truth = np.arange(positives + negatives) < positives
    return truth, np.random.default_rng(seed).normal(size=len(truth)) + shift * truth


def prose(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def alarms():
    return ff.choose_threshold("fire", "p", data=ALARMS[0], cost_fn=200)


def test_the_recall_is_that_of_the_population_and_not_of_the_sample():
    errors = []
    for seed in range(40):
        choice = ff.choose_threshold(*binormal(30, 100, seed), optimize="youden")
        true = ndtr(1.5 - choice.threshold)
        errors.append([choice.recall - true, choice.on_new_data["recall"] - true])
    apparent, expected = np.mean(errors, axis=0)
    assert apparent > 0.04
    assert -0.03 < expected < 0.01


@pytest.mark.parametrize(
    "rules",
    [{"require": "recall.value>=1"}, {"require_each": "recall.value>=1", "by": np.arange(130) % 3}],
)
def test_a_threshold_at_the_lowest_of_30_positives_misses_1_in_31(rules):
    choice = ff.choose_threshold(*binormal(30, 100), optimize="specificity", **rules)
    assert choice.recall == 1
    assert -0.03 < choice.on_new_data["recall"] - 30 / 31 < 0.01
    assert choice.on_new_data["lr_negative"].value > 0


def test_a_choice_that_every_resample_repeats_is_not_corrected():
    choice = ff.choose_threshold(
        [1, 1, 0, 0], [1, 0, 1, 0], count=[800, 200, 100, 900], optimize="youden"
    )
    recall, wilson = (
        choice.on_new_data["recall"],
        binomtest(800, 1000).proportion_ci(0.95, "wilson"),
    )
    assert (recall.value, recall.low, recall.high) == pytest.approx((0.8, *wilson))


def test_never_alerting_finds_nothing_on_new_data_either():
    choice = ff.choose_threshold(*binormal(10, 300, shift=0), cost_fn=0.01)
    assert choice.threshold == np.inf
    new = choice.on_new_data
    assert (new["recall"].value, new["specificity"].value) == (0, 1)
    assert new["precision"].reason == "no_predicted_positives"


def designs():
    truth, score = binormal(60, 240)
    rows = np.arange(300)
    checked = (score > 1) | (rows % 2 == 0)
    yield truth, score, {}
    yield truth, score, {"weight": 1 + rows % 3}
    yield truth, score, {"cluster": rows // 2}
    yield truth, score, {"cluster": rows // 2, "weight": 1 + rows % 3, "cost_fn_column": rows % 7}
    yield truth, score, {"count": 1 + rows % 2}
    yield truth, score, {"resolution": 0.05}
    yield truth, score, {"intervals": "classic"}
    yield truth, -score, {"lower_is_positive": True}
    yield np.where(checked, truth, np.nan), score, {"pred": score > 1, "partly_labelled": True}


@pytest.mark.parametrize(("truth", "score", "options"), [*designs()])
def test_the_measures_are_those_of_one_table_at_the_stated_prevalence(truth, score, options):
    choice = ff.choose_threshold(truth, score, optimize="youden", prevalence=0.02, **options)
    new = choice.on_new_data
    recall, specificity = new["recall"].value, new["specificity"].value
    assert recall < choice.recall
    assert specificity <= choice.specificity
    tp, fn, fp, tn = 2 * recall, 2 * (1 - recall), 98 * (1 - specificity), 98 * specificity
    by_hand = {
        "precision": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "lr_positive": recall / (1 - specificity),
        "lr_negative": (1 - recall) / specificity,
        "youden": recall + specificity - 1,
    }
    assert {name: new[name].value for name in by_hand} == pytest.approx(by_hand)
    assert all(new[name].low < new[name].value < new[name].high for name in MAIN)
    assert new["recall"].low < choice.recall.low
    assert choice.objective.expected == new["youden"]


def test_copies_in_a_cluster_narrow_no_interval():
    truth, score = binormal(40, 160)
    once = ff.choose_threshold(truth, score, optimize="youden").on_new_data["recall"]
    copied = ff.choose_threshold(
        truth.repeat(5), score.repeat(5), optimize="youden", cluster=np.arange(200).repeat(5)
    ).on_new_data["recall"]
    assert (copied.value, copied.low) == pytest.approx((once.value, once.low), abs=0.025)


def test_every_output_has_the_same_figures(alarms, cli):
    document, flat = cli("threshold", *ALARMS, "--format=json").json, alarms.to_flat_dict()
    frame = alarms.to_frame(backend="pandas").set_index("metric")
    for name in (*MAIN, "cost"):
        each, row = alarms.on_new_data[name], f"{name}_on_new_data"
        figures = {"value": each.value, "low": each.low, "high": each.high, "method": "out_of_bag"}
        assert figures.items() <= document["on_new_data"][name].items()
        assert figures.items() <= dict(frame.loc[row]).items()
        assert (flat[row], flat[f"{row}_low"]) == (each.value, each.low)
    assert document["on_new_data"]["cost"] == document["objective"]["expected"]
    assert pickle.loads(pickle.dumps(alarms)).on_new_data == alarms.on_new_data


def test_the_verdicts_judge_them(alarms, cli):
    """With 3 of 105 fires missed, LR- is below 0.2; with twice as many, that is not shown."""
    fixed = ff.evaluate("fire", score="p", data=ALARMS[0], threshold=alarms.threshold)
    assert (fixed.verdicts["rule_out"], fixed.on_new_data) == ("pass", {})
    document = cli("threshold", *ALARMS, "--format=json").json
    assert document["verdicts"]["rule_out"]["outcome"] == "unproven"
    judged = [rule for verdict in document["verdicts"].values() for rule in verdict["rules"]]
    assert all(rule["estimate"] == document["on_new_data"][rule["metric"]] for rule in judged)
    for result in (
        alarms,
        alarms.at_prevalence(0.01),
        alarms.at_prevalence(0.1).at_prevalence(0.01),
    ):
        assert result.verdicts["rule_out"] == "unproven"
        assert result.on_new_data["recall"] == alarms.on_new_data["recall"]


def test_a_group_is_corrected_too():
    choice = ff.choose_threshold(*binormal(30, 100), optimize="youden", by=np.arange(130) % 2)
    for group in choice.groups:
        assert group.on_new_data["recall"] < group.recall
        assert "On new data, expect it to find" in group.render()


@pytest.mark.parametrize("words", ["ml", "clinical", "agreement"])
@pytest.mark.parametrize(("lang", "label"), [("en", "(optimistic)"), ("fr", "(optimiste)")])
def test_the_answer_quotes_them_and_the_counts_are_labelled(alarms, cli, words, lang, label):
    text = prose(cli("threshold", *ALARMS, "--vocabulary", words, "--lang", lang).out)
    text = text.replace("97,1", "97.1")
    # 102 of the 105 fires are found, which is 97.1%.
    opening, _counted = text.split("97.1", 1)
    assert f"{100 * alarms.on_new_data['recall'].value:.0f}" in opening
    assert opening.count(label) == 3


def test_the_page_quotes_them(alarms):
    page = prose(alarms.render("html"))
    assert page.index("On new data, expect it to find") < page.index("97.1%")
    assert "Confusion matrix, on this data (optimistic)" in page


@pytest.mark.filterwarnings(
    "ignore::fourfold.RowsLeftOutWarning", "ignore::fourfold.CautionWarning"
)
def test_with_many_unanswered_positives_the_answer_is_of_all():
    truth, score = binormal(200, 600)
    score[:60] = np.nan
    choice = ff.choose_threshold(truth, score, optimize="youden")
    of_all = 0.7 * choice.on_new_data["recall"].value
    opening = "Of all, with each missing answer as an error: on new data, expect it to find "
    quoted = prose(choice.render()).split(opening)[1].split("%")[0]
    assert float(quoted) == pytest.approx(100 * of_all, abs=0.06)


def test_labels_that_follow_the_score_stop_the_search():
    truth, score = binormal(200, 800)
    truth = np.where((score > 1) | (np.arange(1000) % 5 == 0), truth, np.nan)
    with pytest.raises(ff.InputError, match="partly_labelled=True"):
        ff.choose_threshold(truth, score, optimize="youden")


def test_a_lone_positive_tells_nothing_of_new_data():
    choice = ff.choose_threshold(*binormal(1, 40, shift=4), optimize="youden")
    assert choice.recall == 1
    assert choice.on_new_data["recall"].reason == "too_few_cases"
    assert "pass" not in choice.verdicts.values()
    assert "Recall: undefined" in choice.render("html")
