import pytest

import fourfold as ff


def table(truth, pred, **options):
    counts = ff.evaluate(truth.split("/"), pred.split("/"), **options).counts
    return counts.tp, counts.fp, counts.fn, counts.tn


@pytest.mark.parametrize(
    ("truth", "pred", "options", "expected"),
    [
        ("Négatif/ POSITIF/ne\u0301gatif", "non/OUI/Vrai", {}, (1, 1, 0, 1)),
        ("1.0/1,0/+1/-0", "1e0/01/0.00/0", {}, (2, 0, 1, 1)),
        ("+/-/−", "+/+/-", {}, (1, 1, 0, 1)),
        ("1/-1/-1", "1/1/-1", {}, (1, 1, 0, 1)),
        ("1/-1/-1", "1/1/0", {}, (1, 1, 0, 1)),
        ("sick/well/well", "yes/yes/no", {"positive": "Sick"}, (1, 1, 0, 1)),
        ("sick/well/well", "sick/sick/well", {"negative": "well"}, (1, 1, 0, 1)),
        ("well/well", "sick/well", {"positive": "sick"}, (0, 1, 0, 1)),
        ("sick/sick", "sick/well", {"positive": "sick"}, (1, 0, 1, 0)),
        ("well/well", "well/well", {"positive": "sick", "negative": "well"}, (0, 0, 0, 2)),
        ("a/b/c", "b/c/a", {"positive": ["a", "b"]}, (1, 1, 1, 0)),
        ("a/b/c", "a/d/b", {"positive": "a", "one_vs_rest": True}, (1, 0, 0, 2)),
        ("1/2/2", "0/1/0", {"positive": 2, "pred_positive": 1}, (1, 0, 1, 1)),
        ("true/false", "true/true", {"positive": 1}, (1, 1, 0, 0)),
        ("NA/EU", "NA/NA", {"positive": "NA"}, (1, 1, 0, 0)),
    ],
)
def test_readable_labels(truth, pred, options, expected):
    assert table(truth, pred, **options) == expected


@pytest.mark.parametrize(
    ("truth", "pred", "options", "words"),
    [
        ("1/2", "1/2", {}, "with positive="),
        ("oui/non/-", "oui/non/non", {}, "with positive="),
        ("1/0/-1", "1/0/0", {}, "with positive="),
        ("1/0", "1/-1", {}, "pred_positive="),
        ("1/1", "1/-1", {}, "pred_positive="),
        ("1/2", "0/1", {"positive": 2}, "pred_positive="),
        ("1/2", "0/1", {"positive": 1}, "pred_positive="),
        ("1/2/3", "0/1/1", {"positive": 1, "one_vs_rest": True}, "pred_positive="),
        ("0/1/2", "0/0/1", {"positive": 2, "one_vs_rest": True}, "pred_positive="),
        ("0/1", "true/false", {"positive": 0}, "pred_positive="),
        ("sick/well", "sick/wel", {"positive": "sick"}, "pred_positive="),
        ("yes/yes", "1/0", {"positive": 1}, '"yes"'),
        ("sick/well", "sick/well", {"positive": "sik"}, 'Did you mean "sick"'),
        ("a/b", "a/b", {"positive": "a", "negative": "A"}, "two meanings"),
        ("1/0", "1/0", {"one_vs_rest": True}, "needs positive="),
        ("1/0", "0,9/0,1", {}, "score="),
        ("1/0", "90%/10%", {}, "score="),
        ("yes/no", "1/0", {"pred_positive": "yes", "one_vs_rest": True}, "not among the labels"),
        ("sick/well", "high/high", {"positive": "sick", "pred_positive": "sick"}, "not among"),
        ("a/b", "a/b", {"positive": "aa", "negative": "b", "one_vs_rest": True}, "not among"),
        ("yes/oui/no", "yes/no/no", {"positive": "yes", "one_vs_rest": True}, '"oui"'),
        ("a/b/truth", "a/b/pred", {"positive": "a", "one_vs_rest": True}, "header"),
    ],
)
def test_labels_that_can_be_read_in_two_ways(truth, pred, options, words):
    with pytest.raises(ff.InputError, match=words):
        table(truth, pred, **options)


def test_the_ledger_accounts_for_every_row_and_spelling():
    truth = ["Yes", "yes ", "OUI", "no", None, "NA", "no", "no"]
    pred = [1, 1.0, 0, 0, None, 1, float("nan"), "#N/A"]
    with pytest.warns(ff.RowsLeftOutWarning, match="4 rows of 8") as caught:
        ledger = ff.evaluate(truth, pred, count=[1, 2, 3, 4, 5, 6, 7, 8]).to_dict()["input"]
    assert caught[0].filename == __file__
    assert ledger["left_out"] == {"missing_truth": 2, "missing_prediction": 2, "indeterminate": 0}
    assert (ledger["used"], ledger["cases"]["rows"], ledger["cases"]["used"]) == (4, 36, 10)
    assert ledger["labels"]["truth"]["positive"] == ["OUI", "Yes", "yes"]
    with pytest.raises(ff.InputError, match='missing="drop"'):
        ff.evaluate(truth, pred, missing="error")


def test_a_flag_in_a_label_is_not_turned_into_a_keyword():
    with pytest.raises(ff.InputError, match='"--odd"'):
        ff.evaluate(["--odd", "b"], [1, 0])


def test_an_indeterminate_truth_is_no_truth():
    truth, options = ["oui", "non", "Non fait"], {"indeterminate": "non fait"}
    with pytest.warns(ff.RowsLeftOutWarning, match="1 with a doubtful truth"):
        results = [
            ff.evaluate(truth, [1, 0, 1], **options),
            ff.evaluate(truth, score=[0.9, 0.1, 0.8], **options),
            ff.choose_threshold(truth, [0.9, 0.1, 0.8], cost_fn=2, **options),
        ]
    for result in results:
        assert result.to_dict()["counts"] == {"tp": 1, "fp": 0, "fn": 0, "tn": 1}
    with pytest.warns(ff.RowsLeftOutWarning, match="1 with an indeterminate"):
        assert table("1/0/0", "1/-1/0", pred_positive=1, indeterminate=0) == (1, 0, 0, 1)
