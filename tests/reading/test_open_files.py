"""A refusal leaves no file open, or Windows could neither remove its copy nor let it be mended.

`conftest.py` checks every test's temporary folders in the same way.
"""

import gzip
import io
import json
import sys
import tempfile

import pandas as pd
import pytest

import fourfold as ff
from tests.locks import open_under

SOUND = "1,0.9\n0,0.1\n"
FAULTS = {"1,0.5,7\n": "bad_row", "1,high\n": "bad_number", "truth,score\n": "bad_row"}


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("way", ["plain", "cp1252", "gzip", "piped"])
@pytest.mark.parametrize("is_large", [False, True])
def test_a_bad_row(write, monkeypatch, treat_as_large, temporary, fault, way, is_large):
    treat_as_large(is_large)
    # More rows than a batch, so that the reader stops half way.
    content = f"A title\n\ntruth,score\n{SOUND}{fault}{SOUND * 40_000}".encode()
    path = write(gzip.compress(content), "a.csv.gz") if way == "gzip" else write(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with pytest.raises(ff.InputError, match="line 6") as refusal:
        ff.evaluate(data="-" if way == "piped" else path, encoding=way * (way == "cp1252") or None)
    assert (refusal.value.code, open_under(path)) == (FAULTS[fault], [])
    assert list(temporary.iterdir()) == []
    path.unlink()


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet", "a.feather", "a.xlsx"])
def test_a_bad_cell_in_another_format(tmp_path, temporary, name):
    scores = ["0.1", "high", *["0.9"] * (10 if "xlsx" in name else 70_000)]
    frame, path = pd.DataFrame({"truth": 1, "score": scores}), tmp_path / name
    if "jsonl" in name:
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, "to_" + name[2:].replace("xlsx", "excel"))(path)
    with pytest.raises(ff.InputError, match="high") as refusal:
        ff.evaluate(data=path)
    assert (refusal.value.code, open_under(path)) == ("bad_number", [])
    assert list(temporary.iterdir()) == []
    path.unlink()


def test_wide_records_that_are_nested_too_deep(write):
    wide = {"truth": 1, "pred": 1} | {f"c{n}": n for n in range(500)}
    deep = json.dumps(wide)[:-1] + ', "x": ' + '{"x": ' * 200 + "1" + "}" * 201
    text = "\n".join([json.dumps(wide), deep, json.dumps(wide)])
    with pytest.raises(ff.InputError, match="128 levels"):
        ff.evaluate(data=write(gzip.compress(text.encode()), "a.jsonl.gz"))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_file_that_another_program_has_open_is_read(tmp_path, treat_as_large, name):
    treat_as_large()
    frame, path = pd.DataFrame({"truth": [1, 0], "pred": [1, 1]}), tmp_path / name
    if name == "a.jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{name[2:]}")(path, index=False)
    # Excel keeps a file open for writing.
    with path.open("r+b"):
        assert ff.evaluate(data=path).counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)


def test_a_bad_score_while_duckdb_streams_the_rest(write):
    """Under a title, DuckDB reads a copy, and has not got to its end when the score is refused."""
    path = write("A title\n\ntruth,score\n1,high\n" + SOUND * 1_000_000)
    with pytest.raises(ff.InputError, match="high"):
        ff.evaluate(data=path)
