"""The smear study as people print it: 190 found, 10 missed, 210 false alarms and 3,590 cleared."""

import pandas as pd
import pytest

import fourfold as ff

SMEAR = ff.Counts(tp=190, fp=210, fn=10, tn=3590)
NAMED = {"positive": "Cancer", "pred_positive": "Frottis +"}
FRENCH = ";Cancer;Pas de cancer;Total\nFrottis +;190;210;400\nFrottis -;10;3 590;3 600\n"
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
            "missing_column",
            "tp=",
        ),
        (CROSSTAB.to_string(), {"truth_in": "columns"}, "conflicting_options", "other side"),
        (FRENCH.replace(";10;", ";;"), NAMED, "missing_values", '"Frottis -" and "Cancer"'),
        (FRENCH.replace("210", "about 210"), NAMED, "bad_number", "about 210"),
        (FRENCH.replace("400", "401"), NAMED, "bad_row", "401"),
        (",Actual 1,Actual 0\n1,0.95,0.06\n0,0.05,0.94\n", {}, "bad_number", "0.95"),
        (",Actual 1,Actual 0\n1,95%,6%\n0,5%,94%\n", {}, "bad_number", "95%"),
        ("truth,pred\n1,1\n0,0\n", {"truth_in": "rows"}, "idle_option", "printed"),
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
