"""Uploads that need more than a first look: two files that differ, and what is no plain table."""

import io
import json

import pandas as pd
import pytest

from tests.documents import COUNTS, PAIRS, PRED, TRUTH

pytestmark = pytest.mark.usefixtures("_no_charts")

ANSWERS = pd.DataFrame({"N°": range(20), "Résultat": [["neg", "pos"][each] for each in PRED]})
TRUTHS = pd.DataFrame({"Code": range(20), "Résultat": TRUTH})[::-1]
CHOSEN = {"truth": "Résultat", "pred": "Résultat", "id": "N°", "truth_id": "Code"}
ROWS = "".join(f"P{at},{truth},{pred}\n" for at, (truth, pred) in enumerate(PAIRS))


def test_each_file_has_its_encoding_and_its_heading(visitor):
    form = visitor.upload(ANSWERS.to_csv(index=False))
    second = io.BytesIO(TRUTHS.to_csv(index=False).encode("cp1252")), "truths.csv"
    form = visitor.send(form, "save", second=second)
    assert "Text encoding of the second file" in form.within("truth_encoding-notes")
    form = visitor.send(form, "save", truth_encoding="cp1252")
    form = visitor.send(form, "save", **CHOSEN)
    assert "pos" in form.within("labels-pred", "</fieldset>")
    assert "as many identifiers" in visitor.send(form, id=[]).text
    page = visitor.send(form)
    assert visitor.document(page)["counts"] == vars(COUNTS)
    assert "N°=Code" in page.within("command", "</pre>")


def test_one_workbook_as_both_files(visitor):
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        ANSWERS.to_excel(writer, sheet_name="TDR", index=False)
        TRUTHS.to_excel(writer, sheet_name="Culture", index=False)
    form = visitor.upload(content.getvalue(), "a.xlsx")
    form = visitor.send(form, "save", second=(io.BytesIO(content.getvalue()), "a.xlsx"))
    assert "both the truth and" in visitor.send(form, **CHOSEN | {"truth_id": []}).text
    form = visitor.send(form, "save", truth_sheet="Culture")
    assert visitor.document(visitor.send(form, **CHOSEN))["counts"] == vars(COUNTS)


def test_the_likeliest_records_and_their_items(visitor):
    cases = [{"vars": {"expected": truth}, "answers": [{"text": pred}]} for truth, pred in PAIRS]
    curve = [{"x": at / 99, "y": at / 99} for at in range(100)]
    document = {"curve": curve, "results": {"prompts": [{"name": "p"}], "results": cases}}
    form = visitor.upload(json.dumps(document), "a.json")
    page = visitor.send(form, truth="vars.expected", pred="answers.0.text")
    assert "answers.0.text" in form.options["pred"]
    assert visitor.document(page)["counts"] == vars(COUNTS)


def test_the_tasks_of_an_array_are_the_records(visitor):
    tasks = [{"id": at, "annotations": [{"result": [{"v": 1}, {"v": 0}] * 2}]} for at in range(3)]
    assert (
        "annotations.0.result.1.v" in visitor.upload(json.dumps(tasks), "a.json").options["truth"]
    )


@pytest.mark.parametrize(
    "text",
    [
        f"Study,,March\nOperator:,X,\n\nwho,exam,strip\n{ROWS}",
        f"Study,March\nwho,exam,strip\n{ROWS}",
        f"```csv\nwho,exam,strip\n{ROWS}```",
        f"who|exam|strip\n---|---|---\n{ROWS.replace(',', '|')}",
    ],
)
def test_the_header_of_pasted_rows(visitor, text):
    form = visitor.open("/data", "POST", data={"pasted": text})
    assert form.options["truth"] == ["", "who", "exam", "strip"]
    page = visitor.send(form, truth="exam", pred="strip")
    assert visitor.document(page)["counts"] == vars(COUNTS)


def test_a_pointer_is_named_at_once(visitor):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1234\n"
    assert "Git LFS pointer" in visitor.upload(pointer).text
