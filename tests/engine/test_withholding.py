"""A figure that a caution makes wrong is null in every output, and no rule on it passes."""

import io
import math
import pickle

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import fourfold as ff
from tests.documents import validate
from tests.systems import pasted, posix_only

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

# Every alert was checked, and 100 of the 2,000 other cases.
CHECKED = {"truth": [1, 0, 1, 0, None], "pred": [1, 1, 0, 0, 0], "n": [93, 7, 6, 94, 1900]}
THRICE = {"model": [*"abc"], "tp": [90, 92, 88], "fp": [9, 12, 10], "fn": [10, 8, 12]}
THRICE["tn"] = [191, 188, 190]


def checked(**options):
    return ff.evaluate(data=CHECKED, count="n", **options)


def leaky(**options):
    random = np.random.default_rng(0)
    truth = np.arange(600) // 6 % 2
    score = 10 * (2 * truth + random.normal(size=600))
    cluster, fold = np.arange(600) // 6, np.arange(600) % 3
    return ff.evaluate(truth, score=score, cluster=cluster, fold=fold, threshold=10, **options)


def test_what_needs_the_unlabelled_rows_is_null_everywhere():
    result = checked()
    assert result.precision.value == pytest.approx(93 / 100)
    assert result.alert_rate.value == pytest.approx(100 / 2100)
    for name in ("recall", "specificity", "f1", "accuracy", "prevalence", "lr_negative"):
        assert math.isnan(result[name].value)
        assert result[name].reason == "labels_depend_on_prediction"
        assert validate(result.to_dict())["metrics"][name]["value"] is None
        assert name not in result.to_flat_dict()
        assert result.to_frame().set_index("metric").loc[name, ["value", "low"]].isna().all()
    assert math.isnan(pickle.loads(pickle.dumps(result)).recall.value)


@pytest.mark.parametrize("vocabulary", ["ml", "clinical", "agreement"])
@pytest.mark.parametrize("lang", ["en", "fr"])
def test_no_report_quotes_a_withheld_figure(lang, vocabulary):
    """At face value, recall is 93 of 99, and specificity 94 of 101."""
    result = checked(lang=lang, vocabulary=vocabulary)
    for format in ("text", "markdown", "csv"):
        text = result.render(format).replace(",", ".")
        assert not any(wrong in text for wrong in ("93.9", "93.1", "93/99", "0.939"))


def test_nor_does_a_page_or_a_workbook(tmp_path):
    assert "93.9%" not in checked().render("html")
    checked().save(tmp_path / "report.xlsx")
    book = CalamineWorkbook.from_filelike(io.BytesIO((tmp_path / "report.xlsx").read_bytes()))
    sheets = (
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    )
    numbers = [c for rows in sheets for row in rows for c in row if isinstance(c, float)]
    assert pytest.approx(0.93) in numbers
    assert pytest.approx(93 / 99) not in numbers


def test_a_predictive_value_at_another_prevalence_needs_them_too():
    assert math.isnan(checked().at_prevalence(0.1).precision.value)


def test_precision_goes_too_if_the_score_decided_among_the_alerts():
    score = np.linspace(0.0005, 0.9995, 1000)
    truth = np.where((score > 0.8) | (np.arange(1000) % 10 == 0), score > 0.6, np.nan)
    result = ff.evaluate(truth, score=score, threshold=0.5)
    assert math.isnan(result.precision.value)
    assert result.alerts.value == 500
    with pytest.raises(ff.InputError, match="partly_labelled"):
        result.curve("roc")


@pytest.mark.parametrize("more", [{}, {"missing": "drop"}, {"allow_unproven": True}])
@pytest.mark.parametrize("rule", ["recall>=0.5", "recall.value>=0.5", "specificity>=0.99"])
def test_a_rule_on_a_withheld_figure_is_unproven(rule, more):
    result = checked(require=rule, **more)
    (judged,) = result.to_dict()["requirements"]
    assert (judged["outcome"], judged["undermined_by"]) == ("unproven", result.recall.reason)
    assert not result.passed


def test_a_rule_on_a_figure_that_stands_is_judged():
    assert checked(require="precision>=0.8").passed
    assert checked(require="precision>=0.99").outcome == "fail"


def test_the_command_that_is_offered_gives_the_corrected_recall(cli, write):
    path = write("truth,pred,n\n1,1,93\n0,1,7\n1,0,6\n0,0,94\n,0,1900\n")
    (caution, *_) = cli("evaluate", path, "--count", "n", "--format", "json").json["cautions"]
    assert "--partly-labelled" in cli("evaluate", path, "--count", "n").out.split("\n\n")[0]
    again = cli(*pasted(caution["command"])[1:], "--format", "json").json
    assert again["metrics"]["recall"]["value"] == pytest.approx(93 / (93 + 0.06 * 2000))


def test_a_threshold_or_an_order_is_not_chosen_on_withheld_figures():
    score = np.linspace(0.0005, 0.9995, 1000)
    truth = np.where((score > 0.5) | (np.arange(1000) % 10 == 0), np.arange(1000) % 3 == 0, np.nan)
    with pytest.raises(ff.InputError, match="not labelled evenly") as refusal:
        ff.choose_threshold(truth, score, optimize="youden")
    assert refusal.value.code == "undermined"
    with pytest.raises(ff.InputError, match="not labelled evenly"):
        ff.rank(truth, score={"a": score, "b": score**2})


def test_a_comparison_on_uneven_labels_has_no_difference_and_no_winner():
    result = ff.compare(data=CHECKED | {"old": [0, 1, 0, 0, 0]}, baseline="old", count="n")
    assert math.isnan(result.differences["recall"].value)
    assert result.primary.conclusion == result.to_dict()["conclusions"]["recall"] == "not_shown"


def test_the_sum_of_one_sample_has_its_value_and_no_limits():
    result = ff.evaluate(data=THRICE, require="recall.value>=0.5", allow_unproven=True)
    assert result.recall.value == pytest.approx(270 / 300)
    assert math.isnan(result.recall.low)
    assert result.recall.reason == "rows_repeat_cases"
    assert set(result.verdicts.values()) == {"unproven"}
    assert not result.passed


def test_groups_of_one_sample_refute_a_rule_together_and_prove_one_only_apart():
    def outcome(**rules):
        return ff.evaluate(data=THRICE, by="model", **rules).outcome

    assert outcome(require="recall>=0.8") == "unproven"
    assert outcome(require="recall>=0.97") == "fail"
    assert outcome(require_each="recall>=0.75") == "pass"
    assert outcome(require="recall>=0.8", cluster="none") == "pass"


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("model", "unproven"), ("ReaderID", "unproven"), ("seuil", "unproven"), ("site", "pass")],
)
def test_equal_groups_of_rows_prove_nothing_under_a_name_that_suggests_it(name, outcome):
    truth = np.tile(np.arange(100) < 40, 3)
    data = {"truth": truth, "pred": truth, name: np.arange(3).repeat(100)}
    data |= {"case": np.tile(np.arange(100), 3), "ward": np.arange(300) % 7}
    options = {"data": data, "require": "recall>=0.8"}
    assert ff.evaluate(by=name, **options).outcome == outcome
    assert ff.evaluate(by=["ward", name], **options).outcome == outcome
    assert ff.evaluate(by=name, cluster="case", **options).outcome == "pass"


def test_the_overall_figure_is_said_to_be_that_of_these_readers():
    truth = np.tile(np.arange(100) < 40, 3)
    by, case = {"reader": np.arange(3).repeat(100)}, np.tile(np.arange(100), 3)
    assert "of these readers" in str(ff.evaluate(truth, truth, by=by, cluster=case))
    assert "of these readers" not in str(ff.evaluate(truth, truth, by=by, cluster=np.arange(300)))


def test_a_model_tested_on_clusters_that_it_has_seen_has_no_figures():
    result = leaky(require="roc_auc>=0.6", allow_unproven=True)
    assert (result.roc_auc.reason, result.recall.reason) == ("clusters_span_folds",) * 2
    assert not result.passed
    assert "ROC curve" not in result.render("html")


def test_a_reversed_score_keeps_its_auc_and_passes_no_rule():
    truth = np.arange(100) < 50
    result = ff.evaluate(truth, score=np.arange(100), threshold=98, require="specificity>=0.8")
    assert (result.roc_auc.value, result.specificity.value) == (0, 48 / 50)
    assert result.outcome == "unproven"


def test_a_gap_far_beyond_chance_is_not_put_down_to_it():
    def report(found_in_c):
        data = {"truth": [1] * 6, "pred": [1, 0] * 3, "site": [*"aabbcc"]}
        data["n"] = [900, 100, 895, 105, found_in_c, 1001 - found_in_c]
        text = str(ff.evaluate(data=data, count="n", by="site", reference="a"))
        return " ".join(text.split())

    assert "stand out by chance" not in report(650)
    # 2.1 standard errors.
    assert "stand out by chance" in report(871)


def test_a_predictive_value_stays_only_if_nearly_all_its_cases_have_a_label():
    assert checked().npv.reason == "labels_depend_on_prediction"
    data = {"truth": [1, 0, None, 1, 0, None], "pred": [1, 1, 1, 0, 0, 0]}
    result = ff.evaluate(data=data | {"n": [60, 15, 25, 6, 94, 1900]}, count="n")
    assert result.precision.reason == "labels_depend_on_prediction"


@pytest.mark.parametrize("question", [ff.evaluate, ff.evaluate_classes])
def test_uneven_labels_in_one_small_group_are_found(question):
    """Only in a do labels follow the alerts, and it is a fiftieth of the cases."""
    data = {"truth": [1, 0, 1, 0, None, 1, 0, 1, 0, None, None], "site": [*"aaaaabbbbbb"]}
    data["pred"] = [1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1]
    data["n"] = [40, 10, 6, 29, 315, 2000, 500, 500, 7000, 7500, 2500]
    result = question(data=data, count="n", by="site", require_each="recall>=0.6")
    of_a = [each for each in result.requirements if each.group["site"] == "a"]
    assert {each.estimate.reason for each in of_a} == {"labels_depend_on_prediction"}
    assert not result.passed


def test_the_command_that_is_offered_settles_nothing_else(cli, write):
    path = write("truth,pred,n\n1,1,93\n0,1,7\n1,0,6\n0,0,94\n,0,1900\n1,?!,120\n")
    options = "--count", "n", "--indeterminate", "?!", "--format", "json"
    (command,) = (
        c["command"] for c in cli("evaluate", path, *options).json["cautions"] if "command" in c
    )
    again = cli(*pasted(command)[1:], "--format", "json").json
    assert again["cautions"][0]["code"] == "abstains"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "give partly_labelled=True;"),
        ({"cluster": range(5)}, "give partly_labelled=True;"),
        ({"fold": [1, 2] * 2 + [1]}, "weight="),
    ],
)
def test_the_remedy_is_one_that_these_options_allow(options, advice):
    columns = {name: list(values) for name, values in (CHECKED | options).items()}
    result = ff.evaluate(data=columns, count="n", **{name: name for name in options})
    (caution,) = (
        c for c in result.to_dict()["cautions"] if c["code"] == "labels_depend_on_prediction"
    )
    assert advice in next(c.message for c in result.cautions if c.code == caution["code"])
    assert ("command" in caution) == ("fold" not in options)


def test_readers_prove_nothing_together_with_a_reading_absent_or_as_studies():
    truth = np.tile(np.arange(100) < 40, 3)[1:]
    data = {"truth": truth, "pred": truth, "reader": np.arange(3).repeat(100)[1:]}
    for split in ("by", "study"):
        result = ff.evaluate(data=data, require="recall>=0.3", **{split: "reader"})
        assert result.to_dict()["requirements"][0]["undermined_by"] == "groups_may_repeat_cases"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("a\x1bb.csv", r"a\x1bb.csv'"),
        ("l'a\x1bb.csv", r"l\'a\x1bb.csv'"),
        ("l'a  b.csv", """'l'"'"'a  b.csv'"""),
    ],
)
@posix_only("single quotes in cmd, or control characters in names")
def test_the_advised_command_keeps_its_quoting(cli, tmp_path, monkeypatch, name, typed):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("truth,pred,n\n1,1,93\n0,1,7\n1,0,6\n0,0,94\n,0,1900\n")
    opening = "$'" if "\x1b" in name else ""
    assert f"fourfold evaluate {opening}{typed} " in cli("evaluate", name, "--count", "n").out
