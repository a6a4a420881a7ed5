"""The guards of `classes`, and limits that depend on the cases alone."""

import math

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
AVERAGES = (
    "accuracy",
    "macro_recall",
    "macro_precision",
    "macro_f1",
    "weighted_f1",
    "kappa",
    "mcc",
)
# Each class has 100 cases, of which 80 are found.
SOUND = [(t, p, 80 if t == p else 10) for t in "abc" for p in "abc"]


def classes(cells, columns=("truth", "pred", "n"), **options):
    data = pd.DataFrame(cells, columns=columns)
    return ff.evaluate_classes("truth", "pred", data=data, count="n", **options)


def codes(result):
    return [caution["code"] for caution in result.to_dict()["cautions"]]


def limits(result):
    return [end for name in AVERAGES for end in (result[name].low, result[name].high)]


def words(result):
    return " ".join(str(result).split())


def renders_in_every_format(result):
    formats = ("text", "markdown", "html", "json", "csv")
    texts = [result.render(each, lang=lang) for each in formats for lang in ("en", "fr")]
    return not any("nan%" in text or "nan\u00a0%" in text for text in texts)


def test_stray_answers_widen_macro_recall_no_more_than_other_errors():
    strays = [("a", f"cannot say {at}", 1) for at in range(5)]
    stray, wrong = (classes(SOUND + more) for more in (strays, [("a", "b", 5)]))
    assert stray.macro_recall.value == pytest.approx((80 / 105 + 0.8 + 0.8) / 3)
    assert limits(stray)[2:4] == pytest.approx(limits(wrong)[2:4], abs=0.005)
    assert words(stray).startswith("Among 3 classes")


@pytest.mark.parametrize("seed", range(8))
def test_no_limit_depends_on_what_classes_and_clusters_are_called(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 5, 40)
    pred = np.where(random.random(40) < 0.6, truth, random.integers(0, 5, 40))
    if seed == 0:
        truth, pred = np.arange(40) % 5, (np.arange(40) + (np.arange(40) < 10)) % 5
    cluster = random.integers(0, 25, 40) if seed % 2 else None
    weight = random.integers(1, 3, 40) if seed % 3 == 2 else None
    names, ids = np.array([*"vwxyz"])[random.permutation(5)], random.permutation(25)
    renamed = {"cluster": None if cluster is None else ids[cluster], "weight": weight}
    assert limits(ff.evaluate_classes(names[truth], names[pred], **renamed)) == pytest.approx(
        limits(ff.evaluate_classes(truth, pred, cluster=cluster, weight=weight)), abs=1e-9
    )


def test_nor_on_the_order_of_the_labels():
    truth, pred = np.random.default_rng(0).integers(0, 2, (2, 30, 3))
    assert limits(ff.evaluate_classes(truth[:, ::-1], pred[:, ::-1])) == pytest.approx(
        limits(ff.evaluate_classes(truth, pred)), abs=1e-9, nan_ok=True
    )


def test_a_missing_label_leaves_its_row_out_for_that_label_only():
    truth = pd.DataFrame({"x": [1, 1, 0, 0, 1, None], "y": [1, None, None, 0, 0, None]})
    pred = pd.DataFrame({"x": [1, 0, 1, 0, None, 1], "y": [1, 1, 0, 1, 0, 1]})
    score = pd.DataFrame({"x": [0.9, 0.4, 0.6, 0.1, 0.5, 0.5], "y": [0.9, 0.5, 0.5, 0.6, 0.1, 0.5]})
    result = ff.evaluate_classes(truth, pred, score=score)
    assert result.classes["x"].counts == ff.Counts(tp=1, fn=1, fp=1, tn=1)
    assert result.classes["y"].counts == ff.Counts(tp=1, fn=0, fp=1, tn=1)
    assert (result.macro_recall.value, result.accuracy.value) == (0.75, 0.5)
    assert (result.classes["x"].roc_auc.value, result.classes["y"].alerts.value) == (0.75, 4)
    assert (result.to_dict()["input"]["used"], "labels_missing" in codes(result)) == (5, True)
    for options in ({"missing": "error"}, {"require": "macro_recall>=0.1"}):
        with pytest.raises(ff.InputError, match="missing"):
            ff.evaluate_classes(truth, pred, **options)


def test_labels_of_which_no_row_has_them_all():
    result = ff.evaluate_classes([[1, None], [None, 1]], [[1, 0], [0, 0]])
    assert (result.macro_recall.value, result.accuracy.reason) == (0.5, "no_cases")
    assert renders_in_every_format(result)


def test_shifted_codes_give_no_figure_unless_they_are_meant():
    shifted = [(t, "bca"["abc".index(p)], n) for t, p, n in SOUND]
    result = classes(shifted, require="accuracy>=0.05")
    assert {result[name].reason for name in AVERAGES} == {"labels_mismatched"}
    assert math.isnan(result.classes["a"].recall.value + result.confusions[0].share)
    assert (result.outcome, result.to_frame().value.isna().all()) == ("unproven", True)
    assert "%" not in words(result).replace("95%", "")
    assert renders_in_every_format(result)
    meant = classes(shifted, require="accuracy>=0.05", spellings="exact")
    assert (meant.accuracy.value, meant.outcome) == (pytest.approx(0.1), "unproven")


def test_one_class_under_two_names_leaves_the_others_their_figures():
    result = classes([(t, {"a": "A's"}.get(p, p), n) for t, p, n in SOUND])
    assert result.accuracy.reason == result.classes["a"].recall.reason == "labels_mismatched"
    assert result.classes["b"].recall.value == 0.8


def test_a_class_that_goes_unanswered():
    result = classes([*SOUND, ("a", None, 60)])
    assert ("abstains" in codes(result), result.accuracy.value) == (True, 0.8)
    of_all = result.to_dict()["of_all"]["metrics"]
    assert (
        of_all["accuracy"]["value"] == result.of_all["accuracy"].value == pytest.approx(240 / 360)
    )
    assert of_all["macro_recall"]["value"] == pytest.approx((0.5 + 0.8 + 0.8) / 3)
    assert 'on 37.5% of the cases of "a"' in words(result)
    assert "Of all" in words(result)
    assert "Of those answered" in words(result)
    assert result.classes["a"].of_all["recall"].value == 0.5
    assert renders_in_every_format(result)
    assert renders_in_every_format(result.classes["a"])
    assert "abstains" not in codes(classes([*SOUND, ("a", None, 60)], missing="drop"))
    assert "abstains" not in codes(classes(SOUND + [(t, None, 60) for t in "abc"]))


def test_a_label_that_goes_unanswered():
    truth = np.array([[1, 0], [1, 1], [0, 1], [0, 0]] * 20)
    pred = np.array([[np.nan, 0], [1, 1], [0, 1], [0, 0]] * 20)
    result = ff.evaluate_classes(truth, pred)
    assert (result.macro_recall.value, result.accuracy.value) == (1, 1)
    assert [each.value for each in result.of_all.values()] == [0.75, 0.75]


@pytest.mark.parametrize("predicted", ["a", "never labelled"])
def test_labels_that_depend_on_the_predicted_class(predicted):
    cells = [*SOUND, (None, predicted, 900)]
    result = classes(cells, missing="drop", require="macro_recall>=0.5", allow_unproven=True)
    averages = result.accuracy, result.macro_recall, result.macro_precision
    for figure in (*averages, result.classes["b"].recall):
        assert (math.isnan(figure.value), figure.reason) == (True, "labels_depend_on_prediction")
    assert result.classes["b"].precision.value == 0.8
    assert math.isnan(result.classes["a"].precision.value) == (predicted == "a")
    assert (result.labels, result.passed) == (("a", "b", "c"), False)
    assert renders_in_every_format(result)


def test_labels_that_are_missing_evenly_or_are_allowed_for_by_weights():
    assert classes(SOUND + [(None, p, 900) for p in "abc"]).accuracy.value == 0.8
    cells = [(t, p, n, 10 if p == "a" else 1) for t, p, n in SOUND] + [(None, "a", 900, None)]
    weighted = classes(cells, ("truth", "pred", "n", "w"), weight="w")
    assert weighted.classes["b"].recall.value == pytest.approx(80 / 190)


def test_labels_that_go_to_the_least_sure_answers():
    random = np.random.default_rng(0)
    score = random.dirichlet([1, 1, 1], 600)
    truth = [random.choice(3, p=each) if each.max() < 0.6 else None for each in score]
    result = ff.evaluate_classes(truth, score=dict(enumerate(score.T)))
    assert result.macro_precision.reason == "labels_depend_on_prediction"


def test_tags_that_are_checked_only_where_they_are_predicted():
    truth, pred = [[1, 1], [None, 0], [0, 1], [None, 0]] * 20, [[1, 1], [0, 0], [1, 0], [0, 0]] * 20
    first = ff.evaluate_classes(truth, pred).classes[0]
    assert (first.recall.reason, first.precision.value) == ("labels_depend_on_prediction", 0.5)


BY = ("truth", "pred", "n", "site")


@pytest.mark.parametrize("rule", ["accuracy>=0.5", "recall>=0.5"])
def test_a_group_with_no_truth_has_no_data(rule):
    cells = [(*each, "north") for each in SOUND] + [(None, "a", 50, "south")]
    result = classes(cells, BY, by="site", require_each=rule)
    assert [group.key["site"] for group in result.groups] == ["north", "south"]
    assert (result.outcome, result.accuracy.value) == ("no_data", 0.8)
    assert result.groups[1].classes["a"].alerts.value == 50
    assert renders_in_every_format(result)
    assert renders_in_every_format(result.groups[1])


@pytest.mark.parametrize(("name", "outcome"), [("model", "unproven"), ("site", "pass")])
def test_groups_that_may_be_the_same_cases(name, outcome):
    cells = [(*each, group) for each in SOUND for group in "xyz"]
    asked = {"columns": (*BY[:3], name), "by": name}
    result = classes(cells, require="accuracy>=0.7", **asked)
    assert (result.outcome, "groups_may_repeat_cases" in codes(result)) == (outcome, True)
    assert classes(cells, require="accuracy>=0.9", **asked).outcome == "fail"
    assert classes(cells, require_each="accuracy>=0.7", **asked).outcome == "pass"


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
@pytest.mark.parametrize("lacking", ["truth", "pred"])
def test_two_classifiers_are_compared_though_some_rows_are_left_out(lacking):
    truth = list("abc") * 40
    given = {"truth": truth, "pred": list("abb") * 10 + truth[30:], "baseline": list("abb") * 40}
    given[lacking] = [*given[lacking][:-3], None, None, None]
    found = ff.evaluate_classes(**given).to_dict()["differences"]
    # Of the 39 cases of class c that are left, one finds 29 and the other none.
    assert found["macro_recall"]["value"] == pytest.approx(29 / 39 / 3)


def test_macro_averages_of_two_groups_are_over_the_same_classes():
    # A finds 90% of a and b, and 30% of c. B has no c, and finds 70% of a and b.
    cells = [("c", "c", 30, "A"), ("c", "a", 70, "A")]
    for site, found in (("A", 900), ("B", 700)):
        cells += [(t, p, found if t == p else 1000 - found, site) for t in "ab" for p in "ab"]
    rules = ["macro_recall.ratio>=0.9", "macro_f1.ratio>=0.9"]
    result = classes(
        cells, ("truth", "pred", "n", "site"), by="site", reference="A", require_each=rules
    )
    assert [each.outcome for each in result.requirements] == ["fail", "unproven"]
    assert result.groups[1].ratios["macro_recall"].value == pytest.approx(70 / 90)
    assert result.groups[1].gaps["macro_precision"].reason == "classes_differ"
    assert "classes_differ" in codes(result)
    assert renders_in_every_format(result)


def test_no_group_is_set_against_one_that_has_no_truth():
    cells = [(*cell, "B") for cell in SOUND] + [(None, label, 100, "A") for label in "abc"]
    result = classes(cells, ("truth", "pred", "n", "site"), by="site", reference="A")
    assert "No group can be set against A, since there is no case." in words(result)


@pytest.mark.filterwarnings("ignore::fourfold.CautionWarning")
@pytest.mark.parametrize("weight", [None, "w"])
def test_labels_that_follow_the_baseline(weight):
    # All that old calls a has a truth, and a fifth of the rest.
    cells = [("a", "a", "a", 60), ("b", "b", "a", 40), ("b", "b", "b", 80), ("a", "a", "b", 20)]
    cells += [(None, "b", "b", 340), (None, "a", "b", 60)]
    data = pd.DataFrame(cells, columns=["truth", "new", "old", "n"]).assign(w=1)
    result = ff.evaluate_classes(
        "truth", "new", baseline="old", data=data, count="n", weight=weight
    )
    assert '100% of those that old predicts as "a" have a truth, against 20%' in words(result)
    assert ("The weights do not make up for it" in words(result)) == bool(weight)
    assert result.baseline.classes["a"].precision.value == pytest.approx(0.6)
    assert math.isnan(result.candidate.classes["a"].precision.value)
