"""DuckDB lists the mistakes of a large CSV file, and must write what Python would."""

import csv
import random
import re

import pytest

import fourfold as ff

SIGNS = [*"=+-@＝＋－＠", *"01.,eE%'/ \t\n\";#\\aé", "\u00a0", "\u2003", "\u0663", "\ufeff", "😀"]


def saved(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, **dialect).writerows(rows)
    return path


def written(source, name="out.csv", **options):
    ff.evaluate(data=source, **options).mistakes(path := source.with_name(name))
    return path.read_bytes()


@pytest.fixture
def by_python(treat_as_large, wrap):
    """Gives the file that the line reader and Python's writer make. It must be called last."""

    def write(*given, **options):
        treat_as_large(False)
        wrap("write CSV with DuckDB", lambda *_given: None)
        return written(*given, **options)

    treat_as_large()
    return write


@pytest.mark.parametrize("answer", ["pred", "score"])
@pytest.mark.parametrize(
    ("delimiter", "end", "name"),
    [(",", "\n", "out.csv"), (";", "\r\n", "out.csv"), (",", "\r\n", "out.tsv")],
)
def test_duckdb_writes_the_same_bytes(
    tmp_path, by_python, watch, set_limit, answer, delimiter, end, name
):
    draw = random.Random(0)
    notes = ["".join(draw.choices(SIGNS, k=draw.randrange(5))) for _ in range(6000)]
    # Such a cell looks like two ditto marks, and sends the file to the line reader.
    notes = [n for n in notes if not ("\n" in n and n[0] in ",; \n" and n[-1] in ",; \n")]
    # The line reader takes spaces between a quote and a separator for padding.
    notes = [n for n in notes if not re.search(r'(^|") +([,;\n]|$)', n)]
    rows = [[n, draw.randrange(2), draw.randrange(2), draw.randrange(99) / 100, -1] for n in notes]
    header = ["=note", "truth", "pred", "score", "x"]
    source = saved(tmp_path / "in.csv", [header, *rows], delimiter=delimiter, lineterminator=end)
    set_limit("bytes of a CSV window", 1000)
    set_limit("rows of a batch of arrays", 1000)
    steps = [watch(s) for s in ("reread as arrays", "cut rows from CSV", "write CSV with DuckDB")]
    fast = written(source, name, **{answer: answer})
    assert [bool(returned) for step in steps for returned in step] == [True] * 3
    assert fast.split(b"\r") == by_python(source, name, **{answer: answer}).split(b"\r")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("=1+1,1,0\n-1.5,0,1\nc,1,1", "'=1+1,1,0,miss\r\n-1.5,0,1,false_alarm\r\n"),
        ('\n\n"a,b",1,0\n\n\nb,1,1\n,0,1\n\n', '"a,b",1,0,miss\r\n,0,1,false_alarm\r\n'),
        ("a,1,1\n,,\nb,1,0\nc,0,0\n", "b,1,0,miss\r\n"),
        ("a,1,1,,\nb,1,0,,\nc,0,0,,\n", "b,1,0,miss\r\n"),
        ("a,0,0\n\ufeffb,1,0\n", "\ufeffb,1,0,miss\r\n"),
        ("a,1,1\nb,0,0\n", ""),
    ],
)
def test_rows_are_cut_from_any_regular_file(tmp_path, treat_as_large, watch, content, expected):
    treat_as_large()
    (source := tmp_path / "in.csv").write_bytes(f"note,truth,pred\n{content}".encode())
    copied, by_line = watch("write CSV with DuckDB"), watch("reread CSV by line")
    assert written(source) == f"note,truth,pred,mistake\r\n{expected}".encode()
    assert (list(map(bool, copied)), by_line) == ([True], [])


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("text", ['he said "no" , twice', " , and so on", 'a "b" ', '"a" , "b" ,'])
def test_spaces_inside_a_quoted_cell_are_kept(tmp_path, treat_as_large, is_large, text):
    treat_as_large(is_large)
    source = saved(tmp_path / "in.csv", [["note", "truth", "pred"], [text, 1, 0], ["b", 0, 0]])
    ff.evaluate(data=source).mistakes(path := tmp_path / "out.csv")
    with path.open(newline="") as listed:
        assert [*csv.reader(listed)][1] == [text, "1", "0", "miss"]


@pytest.mark.parametrize(
    ("sign", "spelled"), [("\x1b", r"\x1b"), ("\x85", r"\x85"), ("\u202e", r"\u202e")]
)
def test_python_spells_out_control_characters(tmp_path, treat_as_large, watch, sign, spelled):
    treat_as_large()
    source = saved(tmp_path / "in.csv", [["note", "truth", "pred"], [f"a{sign}b", 1, 0]])
    copied = watch("write CSV with DuckDB")
    assert written(source) == f"note,truth,pred,mistake\r\na{spelled}b,1,0,miss\r\n".encode()
    assert copied == [None]


@pytest.mark.parametrize("classes", [3, 300])
def test_a_label_may_first_come_late(tmp_path, treat_as_large, watch, set_limit, classes):
    treat_as_large()
    set_limit("rows searched for spellings", 2)
    rows = [[f"c{at}", f"c{at}"] for at in range(classes)] * 3
    source = saved(tmp_path / "in.csv", [["truth", "pred"], *rows, ["c2", "c0"]])
    as_arrays = watch("reread as arrays")
    ff.evaluate_classes(data=source).mistakes(path := tmp_path / "out.csv")
    assert path.read_bytes() == b"truth,pred,mistake\r\nc2,c0,c2 -> c0\r\n"
    assert list(map(bool, as_arrays)) == [True]


@pytest.mark.parametrize("answer", ["pred", "score"])
@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
@pytest.mark.parametrize("gap", ["", ",,,\n", "x,,1,0.75\n", "\n"])
def test_mistakes_asked_for_ahead_need_no_second_parse(
    tmp_path, treat_as_large, watch, set_limit, answer, gap
):
    treat_as_large()
    set_limit("rows previewed", 4)
    rows = f"a,1,1,0.75\nb,0,1,0.625\nc,1,0,0.25\nd,0,0,0.125\n{gap}e,0,1,0.9375\nf,1,0,0.375\n"
    (source := tmp_path / "in.csv").write_text(f"note,truth,pred,score\n{rows}")
    parsed, path = watch("reread as arrays"), tmp_path / "out.csv"
    result = ff.evaluate(data=source, mistakes=path, **{answer: answer})
    assert result.counts == ff.Counts(tp=1, fp=2, fn=2, tn=1)
    found = [(line[0], line.rpartition(",")[2]) for line in path.read_text().splitlines()[1:]]
    kinds = {"b": "false_alarm", "c": "miss", "e": "false_alarm", "f": "miss"}
    # By score: 0.4375 from the threshold, then 0.25, then 0.125 twice with the higher score first.
    assert found == [(note, kinds[note]) for note in ("bcef" if answer == "pred" else "ecbf")]
    assert not parsed


def test_the_first_reading_keeps_its_codes_for_a_missing_score(tmp_path, treat_as_large, set_limit):
    treat_as_large()
    set_limit("rows previewed", 2)
    rows = "1,0.25\n0,0.125\n1,-999\n0,-999\n0,0.625\n1,0.875\n"
    (source := tmp_path / "in.csv").write_text(f"truth,score\n{rows}")
    with pytest.warns(ff.RowsLeftOutWarning):
        ff.evaluate(data=source, missing_value=-999, mistakes=(path := tmp_path / "out.csv"))
    assert path.read_text().split()[1:] == ["1,0.25,miss", "0,0.625,false_alarm"]


def test_a_file_that_changes_as_it_is_read_gives_no_list(tmp_path, treat_as_large, set_limit, wrap):
    treat_as_large()
    set_limit("rows previewed", 2)
    (source := tmp_path / "in.csv").write_text("truth,pred\n1,1\n0,0\n1,0\n")

    def replaced(read, *given):
        rows = read(*given)
        source.write_text("truth,pred\n1,1\n0,0\n0,0\n\n")
        return rows

    wrap("read CSV with DuckDB", replaced)
    with pytest.raises(ff.InputError, match="no longer match"):
        ff.evaluate(data=source, mistakes=tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_thousands_of_columns(tmp_path, treat_as_large):
    treat_as_large()
    notes = [f"x{at}" for at in range(2000)]
    rows = [["truth", "pred", *notes], [1, 1, *notes], [0, 0, *notes], [1, 0, *notes[1:], "a,b"]]
    listed = written(saved(tmp_path / "in.csv", rows)).decode().splitlines()
    assert listed[1:] == [",".join(["1", "0", *notes[1:], '"a,b"', "miss"])]


def test_a_label_that_comes_late_takes_the_second_parse(tmp_path, treat_as_large, watch, set_limit):
    treat_as_large()
    set_limit("rows previewed", 2)
    (source := tmp_path / "in.csv").write_text("truth,pred\nyes,yes\nno,no\nYes,no\nno,no\n")
    parsed, path = watch("reread as arrays"), tmp_path / "out.csv"
    ff.evaluate(data=source, mistakes=path)
    assert (path.read_bytes(), len(parsed)) == (b"truth,pred,mistake\r\nYes,no,miss\r\n", 1)
