"""fourfold classes: each class, rules, cautions and reports."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import ROOT, validate

BIRDS = ROOT / "examples/birds.csv"
FRAME = pd.read_csv(BIRDS)
COMMAND = ("classes", BIRDS, "--truth", "bird", "--pred", "heard")


def of_matrix(matrix, **options):
    truth, pred = np.indices(np.shape(matrix)).reshape(2, -1)
    return ff.evaluate_classes(truth, pred, count=np.ravel(matrix), **options)


def outcomes(result):
    return [(*(each.group or {}).values(), each.outcome) for each in result.requirements]


@pytest.mark.parametrize(
    "design", [{}, {"weight": 1 + np.arange(600) % 3, "cluster": np.arange(600) // 4}]
)
def test_a_class_is_its_evaluation_against_the_rest(design):
    wren = ff.evaluate_classes(FRAME.bird, FRAME.heard, by=FRAME.habitat, **design).classes["Wren"]
    alone = ff.evaluate(FRAME.bird == "wren", FRAME.heard == "wren", by=FRAME.habitat, **design)
    for ours, theirs in ((wren, alone), (wren.groups[1], alone.groups[1])):
        assert (ours.counts, ours.recall, ours.npv) == (theirs.counts, theirs.recall, theirs.npv)


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (["--require", "macro_f1>=0.7", "--require-each", "recall>=0.3"], 0),
        (["--require", "balanced accuracy>=0.95"], 1),
        (["--require-each", "recall>=0.8"], 1),
        (["--require-each", "recall>=0.5"], 3),
        (["--require-each", "recall>=0.5", "--allow-unproven"], 0),
        (["--require", "recall>=0.5"], 2),
        (["--require-each", "macro_f1>=0.5"], 2),
        (["--require-each", "auc>=0.5"], 2),
        (["--prevalence", "1%"], 2),
    ],
)
def test_exit_codes(cli, rules, code):
    assert cli(*COMMAND, *rules).code == code


def test_a_bad_parameter_is_not_called_an_unknown_metric():
    with pytest.raises(ff.InputError, match="strictly between 0 and 1"):
        ff.evaluate_classes(FRAME.bird, FRAME.heard, require_each="recall@fpr=2>=0.5")


def test_one_unlucky_class_among_many_is_unproven():
    matrix = 40 * np.eye(30)
    matrix[0, :2] = 32, 8  # 80%, whose own interval ends at 89.5%
    result = of_matrix(matrix, require_each="recall>=0.9")
    assert (result.outcome, result.classes[0].outcome) == ("unproven", "unproven")
    assert result.to_dict()["requirements"][0]["unadjusted"] == "fail"
    assert result.classes[1].passed


def test_classes_that_all_miss_a_little_fail_together():
    result = of_matrix(17 * np.eye(30) + 3 * np.roll(np.eye(30), 1, 1), require_each="recall>=0.9")
    assert [each[-1] for each in outcomes(result)] == ["unproven"] * 30 + ["fail"]


def test_with_groups_a_rule_is_for_each_class_in_each_group():
    columns = {"truth": [*"abaaa"], "pred": [*"abab", None], "by": [*"xxyyz"], "missing": "drop"}
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate_classes(**columns, require_each="recall.value>=0.6")
    assert outcomes(result) == [
        *(("x", "a", "pass"), ("x", "b", "pass"), ("y", "a", "fail")),
        *(("z", "a", "no_data"), ("z", "b", "no_data")),
    ]
    assert [group.outcome for group in result.groups] == ["pass", "fail", "no_data"]
    for group in result.groups:
        assert validate(group.to_dict())["part"]["key"] == group.key
        assert str(group).count("Only one group") == 1


def test_with_groups_a_rule_on_an_average_is_for_each_group():
    result = ff.evaluate_classes(
        [*"abab"], [*"abaa"], by=[*"xxyy"], require_each="macro_f1.value>=1"
    )
    assert outcomes(result) == [("x", "pass"), ("y", "fail")]


@pytest.mark.parametrize(
    "spoilt",
    [
        lambda codes: codes + 1,
        lambda codes: (codes + 1) % 5,
        lambda codes: np.where(codes == 4, 40, codes),
        lambda codes: np.arange(len(codes)) % 100,
    ],
)
def test_other_codes_undermine_the_answer(spoilt):
    truth, pred = (np.unique(FRAME[name], return_inverse=True)[1] for name in ("bird", "heard"))
    with pytest.warns(ff.CautionWarning, match="name the classes in the same way"):
        result = ff.evaluate_classes(truth, spoilt(pred), require="accuracy>=0")
    assert result.outcome == "unproven"
    assert str(result).startswith("Caution.")


@pytest.mark.parametrize("classes", [2, 3, 30])
def test_a_useless_classifier_is_not_taken_for_other_codes(classes):
    random = np.random.default_rng(0)
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        for _sample in range(50):
            ff.evaluate_classes(*random.integers(0, classes, (2, 10 * classes)))
    assert len(raised) <= 1


def test_cautions():
    result = of_matrix([[50, 0, 1], [5, 0, 0], [0, 0, 0]])
    codes = ["never_predicted", "never_true", "few_cases_in_class"]
    assert [each.code for each in result.cautions] == [*codes, "no_better_than_commonest_class"]
    twice = ff.evaluate_classes([*"abc"] * 20, [*"abc"] * 20, by=[1] * 30 + [2] * 30)
    assert [each.code for each in twice.cautions] == ["groups_may_repeat_cases"]
    distances = {name: -FRAME[f"p_{name}"] for name in set(FRAME.bird)}
    result = ff.evaluate_classes(FRAME.bird, FRAME.heard, score=distances)
    assert [each.code for each in result.cautions] == ["class_scores_reversed"]


def test_the_report_says_what_was_confused():
    text = " ".join(str(of_matrix([[30, 10, 0], [2, 38, 0], [0, 0, 20]])).split())
    assert text.startswith("Among 3 classes, it gives the right one in 88% of the cases")
    assert 'lowest for "0": 75%' in text
    assert '- "0" was taken for "1" in 10 cases, 25% of that class. - "1" was taken' in text


def test_every_format(cli, tmp_path):
    page = tmp_path / "report.html"
    scores = [f"--score={name}" for name in FRAME if name.startswith("p_")]
    run = cli(*COMMAND, *scores, "--by=habitat", "--lang=fr", "--format=json", "-o", page)
    assert [group["classes"][4]["label"] for group in run.json["groups"]] == ["wren"] * 2
    assert f"\n    {run.json['matrix'][0]},\n" in run.out
    html = page.read_text(encoding="utf-8")
    assert html.count("<svg") == 3
    assert "Parmi 5 classes" in html
    assert "--score wren=p_wren" in html


def test_tables_and_pickles():
    result = ff.evaluate_classes([*"aabb"], [*"abbb"], by={"class": [*"xyxy"]})
    rows = result.to_frame().query("metric == 'recall' and class_ == 'a'")
    assert rows["value"].tolist() == [0.5, 1, 0]
    flat = pickle.loads(pickle.dumps(result)).to_flat_dict()
    assert (flat["accuracy"], flat["class_/b/fp"], flat["class/y/macro_recall"]) == (0.75, 1, 0.5)
    assert result.classes.get("c") is None


def test_many_classes_keep_a_short_report_and_chart():
    result = of_matrix(20 * np.eye(150) + np.roll(np.diag(np.arange(150) // 15), 1, axis=1))
    assert len(str(result).splitlines()) < 100
    assert result.plot("matrix").get_yticklabels()[0].get_text() == "135"


def test_evaluate_points_here(cli):
    for more in ([], ["--positive", "wren"]):
        assert "use fourfold classes" in cli("evaluate", *COMMAND[1:], *more).err
