"""A row with nothing in it is a case, or padding, or a reason to stop; in every source alike."""

import csv
import gzip
import io
import sys

import pandas as pd
import pyreadstat
import pytest

import fourfold as ff
from tests.reading.containers import FILES, FRAMES

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

VALIDATION = ff.from_counts(tp=90, fn=10, fp=10, tn=190)
TICKS = {"negative": ""}
# The lines, the options, and then tp, fp, fn and tn.
READ = {
    "between others": ("truth,pred|,|x,x|,|,|,x|x,", TICKS, (1, 1, 1, 3)),
    "quoted": ('truth,pred|x,x|"",""|,x|x,', TICKS, (1, 1, 1, 1)),
    "no false alarm": ("truth,pred|x,x|,|,|x,", TICKS, (1, 0, 1, 2)),
    "no mistake": ("truth,pred|x,x|,|X,x", TICKS, (2, 0, 0, 1)),
    "ticks of another test": ("truth,pred,old|x,x,x|,,|,x,x|x,,x", TICKS, (1, 1, 1, 1)),
    "a few notes": ("truth,pred,note|x,x,|,,|,,seen|,x,|x,,", TICKS, (1, 1, 1, 2)),
    "blank lines too": ("truth,pred|x,x||,||,x|x,||", TICKS, (1, 1, 1, 1)),
    "an id": ("id,truth,pred|,,|1,x,x|,,|2,,|3,,x|4,x,|,,|,,", TICKS, (1, 1, 1, 1)),
    "one site": ("truth,pred,site|x,x,A|,,A|,,|,x,A|x,,A|,,", TICKS, (1, 1, 1, 1)),
    "worded answers": ("truth,pred|x,yes|,no|,|,yes|x,no|,", TICKS, (1, 1, 1, 1)),
    "scores": ("truth,score|x,0.9|,0.1|,|,0.8|x,0.2|,", TICKS, (1, 1, 1, 1)),
    "an empty positive": ("truth,pred|ok,ok|,|,|,ok|ok,", {"positive": ""}, (2, 1, 1, 1)),
    "no meaning": ("truth,pred|1,1|,|0,0|0,1|1,0|,|,", {}, (1, 1, 1, 1)),
    "no header": (
        ",|,|x,x|,x|x,",
        TICKS | {"no_header": True, "truth": 1, "pred": 2},
        (1, 1, 1, 2),
    ),
}
REFUSED = {
    "at the end": ("truth,pred|x,x|,|,x|x,|,|,", "line 6: the file ends with empty rows"),
    "one at the end": ("truth,pred|x,x|,x|x,|,|", "line 5: the file ends with empty rows"),
    "an id with a gap": ("id,truth,pred|1,x,x|,,x|3,x,|,,", "line 5: the file ends"),
    "no separators": ("truth,pred|x,x||,x|x,", "line 3: the line is blank"),
}


@pytest.fixture(params=["small", "large", "crlf", "gzip", "stdin"])
def text(request, write, monkeypatch, treat_as_large):
    way = request.param
    if way in ("large", "crlf"):
        treat_as_large()

    def source(lines):
        content = (lines + "|").replace("|", "\r\n" if way == "crlf" else "\n").encode()
        if way == "stdin":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
            return "-"
        return write(gzip.compress(content), "a.csv.gz") if way == "gzip" else write(content)

    return source


def counts(tp, fp, fn, tn):
    return ff.Counts(tp=tp, fp=fp, fn=fn, tn=tn)


def columns(lines):
    names, *rows = (row for row in csv.reader(lines.split("|")) if row)
    return {name: [row[at] or None for row in rows] for at, name in enumerate(names)}


@pytest.mark.parametrize("case", READ)
def test_text(text, case):
    lines, options, expected = READ[case]
    source = text(lines)
    result = ff.evaluate(data=source, **options)
    assert result.counts == counts(*expected)
    assert result.to_dict()["input"]["rows"] == sum(expected)
    if source != "-":
        assert len(result.mistakes()) == expected[1] + expected[2]


@pytest.mark.parametrize("case", REFUSED)
def test_text_whose_cases_cannot_be_counted(text, case):
    lines, message = REFUSED[case]
    with pytest.raises(ff.InputError, match=message):
        ff.evaluate(data=text(lines), **TICKS)


def test_a_late_gap_in_a_large_file_shows_that_its_column_is_no_id(write):
    path = write("site,truth,pred\n" + "A,x,x\n,,\n" * 40_000 + ",,x\nA,x,\n")
    assert ff.evaluate(data=path, **TICKS).counts == counts(40_000, 1, 1, 40_000)


@pytest.mark.parametrize("way", [*FRAMES, "a.parquet", "a.jsonl", "columns.json", "a.feather"])
@pytest.mark.parametrize("case", ["no false alarm", "a few notes", "an id", "an empty positive"])
def test_records(tmp_path, way, case):
    lines, options, expected = READ[case]
    source = tmp_path / way
    if way in FRAMES:
        source = FRAMES[way](columns(lines))
    else:
        FILES.get(way, lambda found, path: pd.DataFrame(found).to_feather(path))(
            columns(lines), source
        )
    result = ff.evaluate(data=source, **options)
    assert result.counts == counts(*expected)
    assert len(result.mistakes()) == expected[1] + expected[2]


def test_the_last_records_of_a_frame_are_cases():
    frame = pd.DataFrame(columns(REFUSED["at the end"][0]))
    assert ff.evaluate(data=frame, **TICKS).counts == counts(1, 1, 1, 3)


def test_padding_that_pandas_and_spss_took_over(write, tmp_path):
    frame = pd.read_csv(write(READ["an id"][0].replace("|", "\n")))
    pyreadstat.write_sav(frame.fillna({"truth": "", "pred": ""}), tmp_path / "a.sav")
    for source in (frame, frame.set_index("id"), tmp_path / "a.sav"):
        assert ff.evaluate(data=source, **TICKS).counts == counts(1, 1, 1, 1)


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "a.xls"])
def test_a_sheet_needs_a_column_that_is_always_filled(tmp_path, name):
    path = tmp_path / name
    for case in ("an id", "worded answers", "no meaning"):
        FILES[name](columns(READ[case][0]), path)
        assert ff.evaluate(data=path, **READ[case][1]).counts == counts(1, 1, 1, 1)
    for lines in ("truth,pred|x,x|,|,x|x,", "truth,pred|x,x|x,"):
        FILES[name](columns(lines), path)
        with pytest.raises(ff.InputError, match="a sheet does not show"):
            ff.evaluate(data=path, **TICKS)


def test_each_file_is_judged_alone(write):
    paths = [
        write(READ[case][0].replace("|", "\n"), f"{case}.csv")
        for case in ("an id", "between others")
    ]
    assert ff.evaluate(data=paths, **TICKS).counts == counts(2, 2, 2, 4)


def test_in_a_join_a_row_with_no_id_and_no_tick_is_padding(text, write):
    truths = write("id,truth\n1,x\n2,\n,\n3,\n4,x\n,\n", "truths.csv")
    answers = text("id,pred|1,x|,|2,|3,x|4,|,x|,")
    result = ff.evaluate(data=answers, truth_file=truths, id="id", **TICKS)
    assert (result.counts, result.to_dict()["input"]["rows"]) == (counts(1, 1, 1, 1), 5)


def test_an_empty_cell_may_be_one_of_several_classes(text):
    result = ff.evaluate_classes(data=text("truth,pred|a,a|,|,|b,|b,b"), keep_label="")
    assert result.accuracy.value == 4 / 5


def rate(source, **options):
    return ff.true_rate(data=source, validation=VALIDATION, **options)


def test_a_lone_column_of_ticks(text):
    assert rate(text("pred||x||x"), pred_negative="").apparent.value == 2 / 4
    with pytest.raises(ff.InputError, match="line 5: the file ends with empty rows"):
        rate(text("pred|x||x|"), pred_negative="")


def test_a_lone_column_whose_last_answers_may_be_missing(text):
    for lines in ("pred|1|0|0|0", "pred|1|0|0|0|"):
        assert rate(text(lines)).to_dict()["input"]["rows"] == 4
    for lines in ("pred|1|0|0|0||", 'pred|1|0|0|0|""'):
        with pytest.raises(ff.InputError, match=r"line 6.*missing=") as raised:
            rate(text(lines))
        assert raised.value.code == "missing_values"
        assert rate(text(lines), missing="drop").apparent.value == 1 / 4


def test_a_lone_column_in_a_sheet(tmp_path):
    FILES["a.xlsx"]({"pred": [1, 0, 0, 0]}, path := tmp_path / "a.xlsx")
    assert rate(path).apparent.value == 1 / 4
    FILES["a.xlsx"]({"pred": [1, None, 0, 0, 0]}, path)
    with pytest.raises(ff.InputError, match="a sheet does not show"):
        rate(path)
    assert rate(path, missing="drop").apparent.value == 1 / 4


def test_a_lone_column_never_shows_its_own_gaps_to_be_padding(text):
    for source in (text("pred|yes|||no"), pd.DataFrame({"pred": ["yes", None, None, "no"]})):
        assert rate(source, pred_negative=["", "no"]).apparent.value == 1 / 4
