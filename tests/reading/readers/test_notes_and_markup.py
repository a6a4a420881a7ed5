"""What surrounds a table: the notes under a sheet, and the fences and bars of Markdown."""

import openpyxl
import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS

CASES = [[f"P{at}", truth, pred] for at, (truth, pred) in enumerate(PAIRS)]
TICKS = [[name, "x" * truth, "x" * pred] for name, truth, pred in CASES]
AS_TICKS = {"positive": "x", "negative": ""}
ROWS = "truth,pred\n" + "".join(f"{truth},{pred}\n" for truth, pred in PAIRS)
BARS = "".join(f"| a \\| b | {truth} | {pred} |\n" for truth, pred in PAIRS)


@pytest.fixture
def sheet(tmp_path):
    def save(rows, header=("id", "truth", "pred")):
        book = openpyxl.Workbook()
        for row in (header, *rows):
            book.active.append(row)
        book.save(path := tmp_path / "a.xlsx")
        return path

    return save


@pytest.mark.parametrize(
    "notes",
    [
        [["* measured twice"]],
        [["Source :", "Laboratoire"]],
        [[], ["Exported by the laboratory on Monday"], [], ["Page 1"]],
    ],
)
def test_notes_under_a_sheet(sheet, notes):
    for rows, keywords in ((CASES, {}), (TICKS, AS_TICKS)):
        result = ff.evaluate(data=sheet(rows + notes), **keywords)
        assert result.counts == COUNTS
        assert len(result.mistakes()) == 5
        assert result.to_dict()["input"]["files"][0]["note_lines"] == sum(map(bool, notes))
        assert "of notes skipped under the table" in " ".join(str(result).split())


def test_a_note_in_the_column_of_the_truth(sheet):
    path = sheet([*PAIRS, [], ["One means that the culture grew"]], ("truth", "pred"))
    assert ff.evaluate(data=path).counts == COUNTS


@pytest.mark.parametrize("last", [[["P20"]], [["Ann Lee"]], [[], ["Ann Lee"]]])
def test_a_case_with_only_its_name_is_no_note(sheet, last):
    assert ff.evaluate(data=sheet(TICKS + last), **AS_TICKS).counts.tn == COUNTS.tn + 1


def test_a_sentence_among_sentences_is_a_case(sheet):
    rows = [[f"This is message {name}", *ticks] for name, *ticks in TICKS]
    path = sheet([*rows, ["And this is the last message"], ["Source: a reader"]])
    assert ff.evaluate(data=path, **AS_TICKS).counts.tn == COUNTS.tn + 1


def test_what_may_be_either_stops(sheet):
    with pytest.raises(ff.InputError, match="row 22: this may be a note"):
        ff.evaluate(data=sheet([*TICKS, ["Jean de La Fontaine"]]), **AS_TICKS)


def test_a_boolean_score_in_a_sheet(sheet):
    path = sheet([[name, truth, bool(pred)] for name, truth, pred in CASES])
    assert ff.evaluate(data=path, score="pred", threshold=1).counts == COUNTS


def test_a_sheet_of_mistakes_keeps_every_digit(tmp_path):
    ff.evaluate([1, 0], score=[0.1 + 0.2, 0.1], threshold=0.5, mistakes=tmp_path / "m.xlsx")
    assert 0.30000000000000004 in [*openpyxl.load_workbook(tmp_path / "m.xlsx").active.values][1]


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        f"```\n{ROWS}```",
        f"```{ROWS.strip()}```\n",
        f"Here they are:\r\n\r\n~~~csv\r\n{ROWS}~~~\r\n\r\nIs it any good?\r\n",
        f"| text | **truth** | `pred` |\n|:--|--:|-|\n{BARS}",
        f"# Results\n\n```md\n| text | truth | pred |\n| --- | --- | --- |\n{BARS}```\n",
        "truth | pred\n--- | ---\n" + ROWS.partition("\n")[2].replace(",", " | ") + "\nThe end\n",
    ],
)
def test_markdown(write, treat_as_large, is_large, text):
    treat_as_large(is_large)
    result = ff.evaluate(data=write(text, "a.txt"))
    assert (result.counts, len(result.mistakes())) == (COUNTS, 5)


def test_a_row_of_markdown_keeps_its_number(write):
    with pytest.raises(ff.InputError, match="line 23"):
        ff.evaluate(data=write(f"| text | truth | pred |\n|-|-|-|\n{BARS}| 1 | 1 |\n"))


@pytest.mark.parametrize("more", ["1,1\n", f"```\n{ROWS}```\n"])
def test_rows_past_a_fence_are_not_dropped(write, more):
    with pytest.raises(ff.InputError, match="line 23"):
        ff.evaluate(data=write(f"```\n{ROWS}```\n{more}"))


def test_markdown_in_a_cell_is_text(write):
    cell = '"See:\n```\n| a | b |\n|---|---|\n```\n"'
    text = "text,truth,pred\n" + "".join(f"{cell},{truth},{pred}\n" for truth, pred in PAIRS)
    assert ff.evaluate(data=write(text)).counts == COUNTS


def test_two_minus_signs_are_a_case(write):
    path = write("truth|pred\n-|-\n+|+\n")
    assert ff.evaluate(data=path, positive="+", negative="-").counts == ff.Counts(
        tp=1, fp=0, fn=0, tn=1
    )
