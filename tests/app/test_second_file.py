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


def both(visitor, first, second, **fields):
    form = visitor.upload(*first)
    form = visitor.send(form, "save", **fields) if fields else form
    return visitor.send(form, "save", second=(io.BytesIO(second[0]), second[1]))


def as_csv(frame, name, encoding="utf-8"):
    return frame.to_csv(index=False).encode(encoding), name


def test_ids_and_columns_of_one_name_are_proposed_from_their_own_files(visitor):
    form = both(visitor, as_csv(ANSWERS, "a.csv"), as_csv(TRUTHS, "b.csv"))
    assert {name: form.sent[name] for name in CHOSEN} == CHOSEN
    assert form.options["truth"] == ["", "Code", "Résultat"]
    assert "neg" not in form.within("labels-truth", "</fieldset>")
    assert visitor.document(visitor.send(form))["counts"] == vars(COUNTS)


@pytest.mark.parametrize(("name", "is_proposed"), [("cultures.csv", True), ("b.csv", False)])
def test_the_truth_may_come_first_in_its_own_encoding(visitor, name, is_proposed):
    form = both(
        visitor, as_csv(TRUTHS, name, "cp1252"), as_csv(ANSWERS, "a.csv"), encoding="cp1252"
    )
    assert ("truth_first" in form.sent) == is_proposed
    form = visitor.send(form, "save", truth_first="yes")
    assert [form.sent[name] for name in CHOSEN] == ["Résultat", "Résultat", "Code", "N°"]
    page = visitor.send(form)
    assert visitor.document(page)["counts"] == vars(COUNTS)
    assert f"--truth-file {name} --truth-encoding cp1252" in page.within("command", "</pre>")


def test_the_first_files_encoding_is_not_the_seconds(visitor):
    files = as_csv(ANSWERS, "a.csv", "cp1252"), as_csv(TRUTHS, "b.csv", "utf-8-sig")
    form = both(visitor, *files, encoding="cp1252")
    assert form.options["truth"] == ["", "Code", "Résultat"]
    assert visitor.document(visitor.send(form))["counts"] == vars(COUNTS)
