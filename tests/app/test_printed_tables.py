"""A table of counts is shown back as a table, and only what is in doubt is asked."""

import pandas as pd
import pytest

from tests.documents import DATA, SMEAR

pytestmark = pytest.mark.usefixtures("_no_charts")

CELLS = "\tCancer\tPas de cancer\r\nFrottis +\t190\t210\r\nFrottis -\t10\t3590\r\n"


@pytest.mark.parametrize(
    "text",
    [
        CELLS,
        "\tCancer\tPas de cancer\tTotal\nFrottis +\t190\t210\t400\nFrottis -\t10\t3590\t3600\n",
        "\tPredicted no\tPredicted yes\nActual no\t3590\t210\nActual yes\t10\t190\n",
        "TP: 190\nFP: 210\nFN: 10\nTN: 3590\n",
        "VP,FP,FN,VN\n190,210,10,3590\n",
    ],
)
def test_a_plain_table_raises_no_question(visitor, text):
    form = visitor.paste(text)
    assert "with a total of 4,000" in form.text
    assert ("Which columns?" in form.text, "Which side" in form.text) == (False, False)
    assert form.ids.isdisjoint({"truth", "score", "by", "threshold", "period", "question-rank"})
    assert visitor.document(visitor.send(form))["counts"] == SMEAR


def test_it_stands_as_it_was_printed(visitor):
    shown = (
        "Reference standard Index test Cancer Pas de cancer Frottis + 190 210 Frottis - 10 3,590"
    )
    assert shown in visitor.paste(CELLS).text


def test_a_side_in_doubt_is_proposed_and_can_be_turned(visitor):
    form = visitor.paste("[[3590  210]\n [  10  190]]")
    assert ("Which side" in form.text, form.sent["truth_in"]) == (True, "rows")
    assert visitor.document(visitor.send(form))["counts"] == SMEAR
    turned = visitor.send(form, "save", truth_in="columns")
    assert ("Which side" in turned.text, "is in the columns" in turned.text) == (True, True)
    assert visitor.document(visitor.send(turned))["counts"] == SMEAR | {"fp": 10, "fn": 210}


def test_labels_that_tell_nothing_are_asked_for(visitor):
    form = visitor.paste("\tPredicted A\tPredicted B\nActual A\t190\t10\nActual B\t210\t3590\n")
    assert "label-meanings" not in form.ids
    assert visitor.send(form).status == 422
    pick = next(name for name in form.sent if name.startswith("truth:") and name.endswith(":a"))
    assert visitor.document(visitor.send(form, **{pick: "positive"}))["counts"] == SMEAR


def test_a_doubtful_row_is_proposed_as_inconclusive(visitor):
    form = visitor.paste(CELLS + "Douteux\t4\t6\r\n")
    assert "Inconclusive (proposed)" in form.within("labels-pred", "</fieldset>")
    document = visitor.document(visitor.send(form))
    assert document["counts"] == SMEAR
    assert document["input"]["cases"]["left_out"]["indeterminate"] == 10


def test_the_question_follows_the_shape(visitor):
    form = visitor.paste("\tcat\tdog\tfox\ncat\t8\t1\t1\ndog\t2\t7\t1\nfox\t0\t0\t5\n")
    assert form.sent["question"] == "classes"
    accuracy = visitor.document(visitor.send(form))["metrics"]["accuracy"]["value"]
    assert accuracy == pytest.approx(20 / 25)


def test_a_wrong_total_is_named_at_once(visitor):
    form = visitor.paste(
        "\tCancer\tNo cancer\tTotal\nTest +\t190\t210\t410\nTest -\t10\t3590\t3600"
    )
    assert ("add up to 400" in form.text, "Which columns?" in form.text) == (True, False)
    assert "Which columns?" in visitor.send(form, "save", as_cases="yes").text


def test_a_bare_grid_is_not_taken_for_cases(visitor):
    form = visitor.upload((DATA / "studies" / "grid_bare.csv").read_bytes())
    assert ("truth" in form.ids, "table of counts, with" in form.text) == (False, True)


def test_a_table_in_a_workbook(visitor, tmp_path):
    counts = [[190, 210], [10, 3590]]
    pd.DataFrame(counts, ["Test +", "Test -"], ["Malade", "Sain"]).to_excel(tmp_path / "a.xlsx")
    form = visitor.upload((tmp_path / "a.xlsx").read_bytes(), "a.xlsx")
    assert "with a total of 4,000" in form.text
    assert visitor.document(visitor.send(form))["counts"] == SMEAR


def test_a_summary_does_not_hide_the_cases_above_it(visitor):
    rows = "".join(f"{at},{at % 2},{at // 3 % 2}\n" for at in range(24))
    form = visitor.paste(f"TP=8 FP=4 FN=4 TN=8\nn°,biopsy,test\n{rows}")
    assert (form.sent["truth"], form.sent["pred"]) == ("biopsy", "test")


def test_four_bare_counts_are_sent_to_the_typed_table(visitor):
    form = visitor.paste("190\t210\n10\t3590\n")
    assert ("which is which" in form.text, "Type four counts instead" in form.text) == (True, True)
    assert "Which columns?" not in form.text


def test_the_likely_positive_of_a_table_is_proposed(visitor):
    form = visitor.paste(
        "\tPredicted pass\tPredicted fail\nActual pass\t3590\t210\nActual fail\t10\t190"
    )
    assert "label-meanings" not in form.ids
    assert visitor.document(visitor.send(form))["counts"] == SMEAR
