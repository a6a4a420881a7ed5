"""The smear study as people print it: 190 found, 10 missed, 210 false alarms and 3,590 cleared."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

SMEAR = ff.Counts(tp=190, fp=210, fn=10, tn=3590)
NAMED = {"positive": "Cancer", "pred_positive": "Frottis +"}
FRENCH = ";Cancer;Pas de cancer;Total\nFrottis +;190;210;400\nFrottis -;10;3 590;3 600\n"
ROWS = {"truth_in": "rows"}
CROSSTAB = pd.DataFrame(
    [[3590, 210], [10, 190]], pd.Index([0, 1], name="actual"), pd.Index([0, 1], name="predicted")
)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (FRENCH, NAMED),
        ("Tableau 1. Frottis\n\n" + FRENCH + "Total;200;3 800;4 000\n", NAMED),
        (FRENCH, {"positive": "cancer"}),
        (",Actual yes,Actual no\nPredicted yes,190,210\nPredicted no,10,3590\n", {}),
        ("Réel \\ Prédit\toui\tnon\noui\t190\t10\nnon\t210\t3590\n", {}),
        ("Actual,Predicted,\n,yes,no\nyes,190,10\nno,210,3590\n", {}),
        (",,Reference,\n,,+,-\nTest,+,190,210\n,-,10,3590\n", {}),
        (',yes,no\nyes,190 (95%),210 (6%)\nno,10 (5%),"3,590 (94%)"\n', {"truth_in": "columns"}),
        ("| | Actual 1 | Actual 0 |\n|---|---|---|\n| 1 | 190 | 210 |\n| 0 | 10 | 3590 |\n", {}),
        (
            "       Reference\nPrediction   no yes\n       no  3590  10\n       yes  210 190\n",
            {},
        ),
        (CROSSTAB.to_csv(), {}),
        (CROSSTAB.rename_axis(index="y_test").to_csv(), {}),
        (",Disease present,Disease absent\nTest +,190,210\nTest -,10,3590\n", {}),
        (";Test PCR +;Test PCR -\nTDR +;190;210\nTDR -;10;3590\n", {"truth_in": "columns"}),
        (
            ",Predicted 0,Predicted 1\nActual 0,190,10\nActual 1,210,3590\n",
            {"positive": "Actual 0"},
        ),
        (",Pred a,Pred b\nActual a,190,10\nActual b,210,3590\n", {"positive": "Actual a"}),
        (CROSSTAB.to_string(), {}),
        (FRENCH, {}),
        (";M+;M-\nT+;190;210\nT-;10;3590\n", {}),
        (",T+,T-\nD+,190,10\nD-,210,3590\n", {}),
        (";Malade;Sain\nTest +;190;210\nTest -;10;3590\n", {}),
        ("Predicted -->  0  1\n 0 | 3590  210\n 1 |   10  190\n", {}),
        ("Pred ↓ Actual →,0,1\n0,3590,10\n1,210,190\n", {}),
        (
            "           Predicted\n           0    1\nActual 0 3590  210\n       1   10  190\n",
            {},
        ),
        ("Matrix (rows=predicted, cols=actual):\n[[3590 10]\n [210 190]]\n", {}),
        ("True classes in rows\n,0,1\n0,3590,210\n1,10,190\n", {}),
        ("Actual vs Predicted\n     0    1\n0  3590  210\n1    10  190\n", ROWS),
        ("[[TP FP] [FN TN]]:\n[[190 210]\n [10 3590]]\n", {}),
        (
            "  precision  recall  f1-score  support\n malignant  0.47  0.95  0.63  200\n"
            " benign  1.00  0.94  0.97  3800\n[[190 10]\n [210 3590]]\n",
            {},
        ),
        ("[[3590 210 3800]\n [10 190 200]\n [3600 400 4000]]\n", ROWS),
        ("190 TP, 210 FP, 10 FN, 3590 TN, 4000 in all\n", {}),
        (",cell,n\n0,TP,190\n1,FP,210\n2,FN,10\n3,TN,3590\n", {}),
        ("VP\u00a0: 190\nFP\u00a0: 210\nFN\u00a0: 10\nVN\u00a0: 3\u202f590\n", {}),
        (FRENCH[1:].replace(";", "\t"), {}),
        ("Cancer Pas de cancer\nFrottis + 190 210\nFrottis - 10 3590\n", {}),
        ("        Cancer   No cancer\nPap +   190      210\nPap -    10    3 590\n", {}),
        (";Cancer;Sans cancer\nTest +;VP = 190;FP = 210\nTest -;FN = 10;VN = 3590\n", {}),
        (",Result +,Result -\nInfected,190,10\nNot infected,210,3590\n", {}),
        ("> table(y, pred)\n   pred\ny      0    1\n  0 3590  210\n  1   10  190\n", {}),
        (
            "##           Reference\n## Prediction    0    1\n##          0 3590   10\n"
            "##          1  210  190\n##\n##      Accuracy : 0.945\n##      Kappa : 1\n",
            {},
        ),
        ("      no yes class.error\nno  3590 210 0.055\nyes   10 190 0.050\n", ROWS),
        (
            ",true yes,true no,class precision\npred. yes,190,210,47.5%\npred. no,10,3590,99.7%\n"
            "class recall,95%,94%,\n",
            {},
        ),
        (
            "           ------ True ------\nClassified |    D     ~D | Total\n------+------\n"
            "     +     |  190    210 |   400\n     -     |   10   3590 |  3600\n",
            {},
        ),
        ("    a    b   <-- classified as\n 3590  210 |  a = no\n   10  190 |  b = yes\n", {}),
        (
            "│       │ Pred + │ Pred - │\n├───┼───┤\n"
            "│ Actual + │ 190 │ 10 │\n│ Actual - │ 210 │ 3590 │\n",
            {},
        ),
        (" & Pred + & Pred - \\\\\nActual + & 190 & 10 \\\\\nActual - & 210 & 3590 \\\\\n", {}),
        (
            "loss 0.3\narray([[3590,  210],\n       [  10,  190]])\n[[0.94 0.06]\n [0.05 0.95]]\n",
            ROWS,
        ),
        ("cm = [[3590, 210], [10, 190]]\n", ROWS),
        ("     [,1] [,2]\n[1,]  190   10\n[2,]  210 3590\n", ROWS | {"positive": 1}),
        ("epoch 3: TP=190, FP=210, FN=10, TN=3,590, acc=0.945\n", {}),
        ("Vrais négatifs;3 590\nFaux négatifs;10\nFaux positifs;210\nVrais positifs;190\n", {}),
        ("True Positives (TP): 190\nTrue positive rate: 0.95\nFP: 210\nFN: 10\nTN: 3590\n", {}),
        ("TP,diseased,TN,healthy\n190,200,3590,3800\n", {}),
        ("True positives,False positives,False negatives,True negatives\n190,210,10,3590\n", {}),
    ],
)
def test_layouts(write, content, options):
    assert ff.evaluate(data=write(content), **options).counts == SMEAR


def test_a_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame({"note": ["none"]}).to_excel(book, sheet_name="Notes")
        CROSSTAB.to_excel(book, sheet_name="Table", startrow=3, startcol=2)
    assert ff.evaluate(data=path).counts == SMEAR


def test_cases_come_before_a_summary_on_another_sheet(tmp_path):
    summary = [["", "Predicted", ""], ["", "yes", "no"], ["yes", 7, 3], ["no", 2, 8]]
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame(summary).to_excel(book, sheet_name="Summary", header=False, index=False)
        pd.DataFrame({"truth": [1, 0], "pred": [1, 1]}).to_excel(book, sheet_name="Cases")
    assert ff.evaluate(data=path).counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)
    assert ff.evaluate(data=path, sheet="Summary").counts == ff.Counts(tp=7, fp=2, fn=3, tn=8)


@pytest.mark.parametrize(
    ("content", "options", "code", "words"),
    [
        (",yes,no\nyes,190,210\nno,10,3590\n", {}, "missing_option", "truth_in="),
        (",yes,no\nyes,190,210\nno,10,3590\n", {"positive": "yes"}, "missing_option", "truth_in="),
        (
            ";Test PCR +;Test PCR -\nTDR +;190;210\nTDR -;10;3590\n",
            {},
            "missing_option",
            "truth_in=",
        ),
        (
            ",Accuracy of the new reference test,\n,+,-\n+,1,2\n-,3,4\n",
            {},
            "missing_option",
            "rows",
        ),
        (",Actual 1 (%),Actual 0 (%)\n1,95,6\n0,5,94\n", {}, "bad_number", "percentages"),
        (
            ",D+,D-\nUnclear,0,1\nT+,80,30\nT-,20,170\n",
            {"truth_in": "columns"},
            "ambiguous_labels",
            'also holds "Unclear"',
        ),
        (CROSSTAB.to_string(), {"truth_in": "columns"}, "conflicting_options", "other side"),
        (FRENCH.replace(";10;", ";;"), NAMED, "missing_values", '"Frottis -" and "Cancer"'),
        (FRENCH.replace("210", "about 210"), NAMED, "bad_number", "about 210"),
        (FRENCH.replace("400", "401"), NAMED, "bad_row", "401"),
        (",Actual 1,Actual 0\n1,0.95,0.06\n0,0.05,0.94\n", {}, "bad_number", "0.95"),
        (",Actual 1,Actual 0\n1,95%,6%\n0,5%,94%\n", {}, "bad_number", "95%"),
        ("truth,pred\n1,1\n0,0\n", {"truth_in": "rows"}, "idle_option", "printed"),
        (
            ",Cancer,No cancer\nCulture test +,1,2\nCulture test -,3,4\n",
            {},
            "missing_option",
            "rows",
        ),
        (",Fire,No fire\nAlarm,1,2\nNo alarm,3,4\n", {}, "missing_option", "rows"),
        (",Healthy,Not healthy\nTest +,1,2\nTest -,3,4\n", {}, "ambiguous_labels", "positive="),
        ("190,210\n10,3590\n", ROWS, "no_header", "tp="),
        ("190,210,400\n10,3590,3600\n200,3800,4000\n", ROWS, "no_header", "tp="),
        ("1,1,1\n2,0,0\n3,1,0\n", {}, "no_header", "no header"),
        ("Predicted   0   1\n0  90  20\n1  10  40\n", {}, "missing_option", "truth_in="),
        ("TP: 40, FP: 20, FN: 10, TN: 12k\n", {}, "missing_column", "name the columns"),
        ("TP=4 FP=2 FN=1 TN=9\n" + CROSSTAB.to_string(), {}, "invalid_input", "several"),
        ("[[9 1]\n [2 8]]\n" + CROSSTAB.to_string(), {}, "invalid_input", "several"),
        ("Normalized\n[[92 8]\n [15 85]]\n", ROWS, "bad_number", "percentages"),
        ("Actual,0,1\n0,92,8\n1,15,85\nRow percentages\n", {}, "bad_number", "percentages"),
        (CROSSTAB.to_string() + "\n'Positive' Class : 0\n", {}, "ambiguous_labels", "positive="),
        ("train\n[[9 1]\n [2 8]]\ntest\n[[7 3]\n [4 6]]\n", ROWS, "invalid_input", "several"),
        (
            FRENCH + "\nSite 2\n" + FRENCH.replace("190;210", "191;209"),
            {},
            "invalid_input",
            "several",
        ),
        ("cell,A,B\nTP,54,600\nFP,18,200\nFN,24,180\nTN,222,220\n", {}, "invalid_input", "several"),
        ("TP: 19%\nFP: 21%\nFN: 1%\nTN: 59%\n", {}, "bad_number", "shares"),
        (
            "  precision  recall  support\n0  0.9  0.8  24\n1  0.7  0.6  7\n",
            {},
            "invalid_input",
            "measures",
        ),
        ("TP,cases,TN,controls\n190,100,3590,3800\n", {}, "bad_row", '"TP" is more than "cases"'),
        (
            ";D+;D-\nT+;80;30\nT-;20;170\nUnclear;3;\n",
            {"truth_in": "columns"},
            "missing_values",
            "Unclear",
        ),
    ],
)
def test_refusals(write, content, options, code, words):
    with pytest.raises(ff.InputError, match=words) as caught:
        ff.evaluate(data=write(content), **options)
    assert caught.value.code == code


@pytest.mark.parametrize(
    "content", [",y_true,y_pred\n0,1,1\n1,0,0\n", "y_true,y_pred,z\n1,0,1\n1,1,0\n0,0,1\n"]
)
def test_a_few_cases_are_no_table(write, content):
    assert ff.evaluate(data=write(content)).counts.total == content.count("\n") - 1


def test_the_report_says_which_way_it_was_read(cli, write):
    run = cli("evaluate", path := write(FRENCH), "--positive", "Cancer")
    said = " ".join(run.out.split())
    assert "with the truth in its columns" in said
    assert 'Truth: positive is "Cancer"; negative is "Pas de cancer".' in said
    ledger = cli("evaluate", path, "--positive", "Cancer", "--format=json").json["input"]
    assert (ledger["truth_in"], ledger["cases"]["used"]) == ("columns", 4000)


TREES = pd.DataFrame(
    [[41, 8, 8], [3, 43, 2], [8, 3, 42]],
    pd.Index(["ash", "elm", "oak"], name="Actual"),
    pd.Index(["ash", "elm", "oak"], name="Predicted"),
)
WITH_TOTALS = TREES.assign(All=[57, 48, 53]).T.assign(All=[52, 54, 52, 158]).T


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TREES.to_csv(), {}),
        (TREES.T.to_string(), {}),
        (WITH_TOTALS.to_csv(sep=";"), {}),
        (TREES.iloc[:, ::-1].add_prefix("pred_").rename_axis(index=None).to_csv(), {}),
        (TREES.to_csv(index=False), ROWS),
        (TREES.to_csv(header=False), ROWS),
        (TREES.reset_index(drop=True).to_csv(), ROWS),
        (TREES.T.to_csv(index=False, header=False), {"truth_in": "columns"}),
        (str(TREES.to_numpy()), ROWS),
        (TREES.rename_axis(index=None, columns=None).to_string(line_width=16), ROWS),
        (
            "Instances  158\n\n  a  b  c   <-- classified as\n 41  8  8 |  a = x-1\n"
            "  3 43  2 |  b = x-2\n  8  3 42 |  c = x-3\n",
            {},
        ),
    ],
)
def test_many_classes(write, content, options):
    found = ff.evaluate_classes(data=write(content), **options).to_dict()
    assert found["classes"][0]["counts"] == {"tp": 41, "fp": 11, "fn": 16, "tn": 90}
    assert found["metrics"]["accuracy"]["value"] == 126 / 158


def test_the_report_of_a_matrix_speaks_of_no_score_or_column(write):
    said = str(ff.evaluate_classes(data=write(TREES.to_csv())))
    assert ("score" in said, "Truth:" in said, "truth in its rows" in said) == (False, False, True)


def test_a_hundred_classes(write):
    matrix = pd.DataFrame(np.eye(100, dtype=int) * 9 + 1)
    found = ff.evaluate_classes(data=write(matrix.to_csv()), truth_in="rows")
    assert found.accuracy.value == pytest.approx(10 / 109)


@pytest.mark.parametrize("turned", [False, True])
def test_a_row_of_doubtful_results(write, turned):
    rows = ["Test +", "Unclear", "Test -"]
    table = pd.DataFrame([[190, 210], [4, 6], [10, 3590]], rows, ["Cancer", "No cancer"])
    path = write((table.T if turned else table).to_csv())
    found = ff.evaluate(data=path, indeterminate="unclear", indeterminate_as="wrong")
    assert found.counts == ff.Counts(tp=190, fp=216, fn=14, tn=3590)


def test_a_few_cases_under_other_names_are_no_table(write):
    with pytest.raises(ff.InputError, match="name the columns"):
        ff.evaluate(data=write("id,biopsy,smear\n1,1,0\n2,0,1\n3,1,1\n"))
