"""How the labels, scores and matrices of many classes are read."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics as sk

import fourfold as ff
from tests.documents import ROOT, figures

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
BIRDS = ROOT / "examples/birds.csv"
FRAME = pd.read_csv(BIRDS)
SCORES = [name for name in FRAME if name.startswith("p_")]


def refusal(*columns, **options):
    with pytest.raises(ff.InputError) as raised:
        ff.evaluate_classes(*columns, **options)
    return raised.value.code, raised.value.option


def test_spellings_of_one_label_are_one_class():
    assert ff.evaluate_classes([10, 2, 1], [10.0, 2.0, 1.0]).labels == ("1", "2", "10")
    assert ff.evaluate_classes([True, False], [1, 0]).accuracy == 1
    result = ff.evaluate_classes(["Chat", "Chat", "chat", "élan"], [" CHAT"] * 3 + ["elan"])
    assert (result.labels, result.accuracy.value) == (("Chat", "élan"), 1)
    assert '"Chat" = "chat"' in str(result).partition("Among")[0]


def test_missing_values_are_left_out_and_counted():
    truth, pred = ["a", "None", "NA", None, "a", "a"], ["a", "None", "a", "a", "", "?!"]
    result = ff.evaluate_classes(truth, pred, missing_value="?!")
    assert result.labels == ("a", "None")
    left_out = {"missing_truth": 2, "missing_prediction": 2, "indeterminate": 0}
    assert result.to_dict()["input"]["left_out"] == left_out
    assert "keep_label=" in str(ff.evaluate_classes(truth, pred))
    assert refusal(truth, pred, require="accuracy>=0.1") == ("abstention", "missing")
    assert refusal(truth, pred, missing="error") == ("missing_values", "missing")


def test_a_class_named_like_a_gap_must_be_settled():
    regions = ["NA", "EU", "AS"] * 3
    assert refusal(regions, regions) == ("ambiguous_labels", "keep_label")
    assert ff.evaluate_classes(regions, regions, keep_label="NA").labels == ("AS", "EU", "NA")
    assert ff.evaluate_classes(regions, regions, missing_value="NA").labels == ("AS", "EU")


@pytest.mark.parametrize(
    ("truth", "pred", "expected"),
    [
        (["a", "b", "c"], [0, 1, 2], ("ambiguous_labels", None)),
        ([0, 1, 2], [0.0, 0.9, 2.0], ("scores_as_labels", "score")),
        ([0, 1, 2], np.eye(3), ("bad_column", "score")),
        (np.arange(1000), np.arange(1000) + 1, ("over_limit", None)),
        (np.arange(1001), np.zeros(1001), ("over_limit", "truth")),
        (np.eye(3), np.eye(3) / 2, ("bad_column", "pred")),
        (np.eye(3), np.eye(3)[:, :2], ("misaligned_columns", "pred")),
        (np.eye(3), [0, 1, 2], ("bad_column", "pred")),
    ],
)
def test_refusals(truth, pred, expected):
    assert refusal(truth, pred) == expected


def test_a_table_of_four_counts_is_refused(write):
    assert refusal(data=write("tp,fp,fn,tn\n1,2,3,4\n"))[0] == "invalid_input"


def test_the_totals_of_a_table_are_no_class():
    columns = {"truth": ["a", "b", "Total"], "pred": ["a", "b", "a"], "count": [5, 4, 5]}
    assert refusal(**columns) == ("counted_twice", "keep_label")
    assert len(ff.evaluate_classes(**columns, keep_label="total").labels) == 3


def test_every_way_of_giving_scores_agrees():
    expected = sk.roc_auc_score(FRAME.bird == "thrush", FRAME.p_thrush)
    shuffled = SCORES[::-1]
    for options in (
        {"truth": FRAME.bird, "score": FRAME[SCORES].to_numpy()},
        {"truth": FRAME.bird, "score": FRAME[shuffled]},
        {"truth": FRAME.bird, "score": {name[2:]: FRAME[name] for name in shuffled}},
        {"truth": "bird", "score": shuffled, "data": BIRDS},
        {"truth": "bird", "score": [f"{n[2:]}={n}" for n in SCORES], "data": pl.read_csv(BIRDS)},
    ):
        result = ff.evaluate_classes(**options)
        assert result.classes["thrush"].roc_auc.value == pytest.approx(expected)
        assert (result.matrix == sk.confusion_matrix(FRAME.bird, FRAME.heard)).all()


@pytest.mark.parametrize("truth", [[2, 10, 33], ["10", "2", "33"], ["Zebra", "ant", "bee"]])
def test_a_matrix_of_scores_is_in_scikit_learns_order(truth):
    assert ff.evaluate_classes(truth, score=np.eye(3)).accuracy == 1


def test_names_are_cut_only_between_words():
    scores = pd.DataFrame(np.eye(2), columns=["p(non_cat)", "p(cat)"])
    assert ff.evaluate_classes(["non_cat", "cat"], score=scores).accuracy == 1
    assert refusal(["at", "ow"], score=scores.set_axis(["cat", "cow"], axis=1))[1] == "score"
    assert refusal([1, 2], score=scores.set_axis(["p0", "p1"], axis=1))[1] == "score"
    assert refusal([0, 1, 1], score=np.eye(3)) == ("misaligned_columns", "score")


def test_a_code_for_a_missing_score():
    result = ff.evaluate_classes(
        [*"abb"], score={"a": [1, 0, 999], "b": [0, 1, 0]}, missing_value=999
    )
    assert result.matrix.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("answers", [{"pred": "heard"}, {"score": SCORES}])
def test_large_files_and_joins_give_the_same_figures(answers, watch, treat_as_large, tmp_path):
    expected = figures(ff.evaluate_classes("bird", data=FRAME, **answers))
    treat_as_large()
    fast = watch("read CSV with DuckDB")
    assert figures(ff.evaluate_classes("bird", data=BIRDS, **answers)) == expected
    assert fast[0] is not None
    truths, said = tmp_path / "truths.csv", tmp_path / "said.parquet"
    FRAME[["bird"]].to_csv(truths, index_label="id")
    FRAME.drop(columns="bird").reset_index(names="id")[::-1].to_parquet(said)
    joined = ff.evaluate_classes("bird", data=said, truth_file=truths, id="id", **answers)
    assert figures(joined) == expected


def test_a_count_is_repeated_rows():
    table = FRAME.value_counts(["bird", "heard"]).reset_index()
    counted = ff.evaluate_classes("bird", "heard", data=table, count="count")
    assert figures(counted) == figures(ff.evaluate_classes("bird", "heard", data=FRAME))


def test_two_matrices_are_several_labels():
    random = np.random.default_rng(0)
    truth = random.random((200, 11)) < 0.3
    pred, weight = truth ^ (random.random(truth.shape) < 0.05), random.integers(1, 4, 200)
    result, given = ff.evaluate_classes(sparse.csr_array(truth), pred, weight=weight), {}
    given["sample_weight"] = weight
    assert result.accuracy.value == pytest.approx(sk.accuracy_score(truth, pred, **given))
    assert result.macro_f1.value == pytest.approx(
        sk.f1_score(truth, pred, average="macro", **given)
    )
    (tn, fp), (fn, tp) = sk.multilabel_confusion_matrix(truth, pred, **given)[10]
    assert result.classes[10].counts == ff.Counts(tp=tp, fp=fp, fn=fn, tn=tn)
    assert (result.matrix, result.kappa.reason) == (None, "several_labels")


def test_frames_of_labels_are_paired_by_name():
    truth = pd.DataFrame({"sport": [1, 0, 1, 1], "news": [0, 1, 1, None]})
    result = ff.evaluate_classes(truth, truth[["news", "sport"]], score=truth[["news", "sport"]])
    assert (result.labels, result.accuracy.value) == (("sport", "news"), 1)
    assert (result.classes["news"].roc_auc.value, result.to_dict()["input"]["used"]) == (1, 4)
    assert refusal(truth, truth[::-1])[0] == "misaligned_columns"
