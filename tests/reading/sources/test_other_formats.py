"""NumPy, Arrow, SPSS and Stata files, and the formats that are only named."""

import gzip
import pickle
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH

COLUMNS = {"truth": TRUTH, "pred": PRED}


def stream(columns, path):
    with pa.ipc.new_stream(path, pa.table(columns).schema) as writer:
        writer.write_table(pa.table(columns))


SAVE = {
    "a.npz": lambda columns, path: np.savez_compressed(path, **columns),
    "a.feather": lambda columns, path: pd.DataFrame(columns).to_feather(path),
    "a.arrow": stream,
    "a.sav": lambda columns, path: pyreadstat.write_sav(pd.DataFrame(columns), path),
    "a.dta": lambda columns, path: pd.DataFrame(columns).to_stata(path, write_index=False),
}


def refusal(data, **options):
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate(data=data, **options)
    return f"{caught.value.code}: {caught.value}"


@pytest.mark.parametrize("name", SAVE)
def test_cases_counts_and_faults(tmp_path, name):
    path = tmp_path / name
    SAVE[name]({"tp": [1, 2], "fp": [3, 4], "fn": [5, 6], "tn": [7, 9], "x": ["a", "b"]}, path)
    assert ff.evaluate(data=path).counts == ff.Counts(tp=3, fp=7, fn=11, tn=16)
    SAVE[name]({"truth": [1, 0], "score": ["0.5", "high"]}, path)
    assert f'{name}", row 2, column "score": "high"' in refusal(path)
    SAVE[name](COLUMNS, path)
    assert ff.evaluate(data=path).counts == COUNTS
    assert name in refusal(path, by="site")
    whole = path.read_bytes()
    for content in (b"", b"truth,pred\n1,1\n", whole[: len(whole) // 3], whole[:-30]):
        path.write_bytes(content)
        assert refusal(path).startswith("damaged_file")


def test_a_damaged_sas_file(write):
    assert "not in the SAS format" in refusal(write("truth,pred\n" * 100, "a.sas7bdat"))


def test_only_the_wanted_arrays_are_unpacked(tmp_path, set_limit):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, **COLUMNS, notes=np.array([{}] * 20), large=np.zeros(1000))
    set_limit("bytes of NumPy arrays", 5000)
    assert ff.evaluate(data=path).counts == COUNTS
    assert '"notes" holds pickled objects' in refusal(path, by="notes")
    assert refusal(path, by="large").startswith("over_limit")


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [("a.sav", "pyreadstat", "stats"), ("a.arrow", "pyarrow", "arrow")],
)
def test_a_missing_library(write, monkeypatch, name, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    message = refusal(write("", name))
    assert message.startswith("missing_library")
    assert message.endswith(f'pip install ".[{extra}]"')


def labelled(path, columns, labels, **options):
    write = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
    write(pd.DataFrame(columns), path, variable_value_labels=labels, **options)
    return path


SICK = {1: "sick", 2: "well"}


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
@pytest.mark.parametrize("named", [{"positive": "Sick"}, {"positive": 1}, {"negative": 2}])
@pytest.mark.parametrize(
    ("pred", "labels"),
    [
        ([1, 1, 2, 2], SICK),
        ([1, 1, 2, 2], None),
        ([2, 2, 1, 1], {2: "sick", 1: "well"}),
        ([2, 2, 1, 1], {2: "positive", 1: "negative"}),
    ],
)
def test_a_class_is_named_by_its_label_or_its_code(tmp_path, name, named, pred, labels):
    books = {"truth": SICK} | ({"pred": labels} if labels else {})
    path = labelled(tmp_path / name, {"truth": [1, 1, 1, 2], "pred": pred}, books)
    assert ff.evaluate(data=path, **named).counts == ff.Counts(tp=2, fp=0, fn=1, tn=1)


@pytest.mark.parametrize(
    ("labels", "named"), [({0: "yes", 1: "no"}, {}), ({0: "sick", 1: "well"}, {"positive": "sick"})]
)
def test_bare_zeros_and_ones_against_a_positive_zero(tmp_path, labels, named):
    path = labelled(tmp_path / "a.sav", {"truth": [0, 0, 1], "pred": [0, 0, 1]}, {"truth": labels})
    assert "pred_positive=" in refusal(path, **named)
    counts = ff.evaluate(data=path, pred_positive=0, **named).counts
    assert counts == ff.Counts(tp=2, fp=0, fn=0, tn=1)


def test_declared_missing_values_and_labelled_groups(tmp_path):
    columns = {"truth": [1, 0, 9, 1], "score": [0.9, 0.1, 0.5, 999], "site": [1, 2, 1, 1]}
    gaps = {"truth": [9], "score": [{"lo": 900, "hi": 1000}]}
    labels = {"site": {1: "Lyon", 2: "Lyon"}, "truth": {9: "refused"}}
    path = labelled(tmp_path / "a.sav", columns, labels, missing_ranges=gaps)
    with pytest.warns(ff.RowsLeftOutWarning, match="2 rows of 4"):
        result = ff.evaluate(data=path, by="site", threshold=0.5)
    assert result.counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)
    assert '"Lyon (2)"' in result.render("json")


def test_a_stata_float_is_at_its_threshold(tmp_path):
    SAVE["a.dta"]({"truth": [1, 0], "score": np.float32([0.7, 0.6])}, tmp_path / "a.dta")
    assert ff.evaluate(data=tmp_path / "a.dta", threshold=0.7).counts.tp == 1


def test_text_in_another_encoding_than_declared(tmp_path):
    path = tmp_path / "a.sav"
    SAVE["a.sav"]({"truth": ["l_s_ x", "sain"], "pred": [1, 0]}, path)
    path.write_bytes(path.read_bytes().replace(b"l_s_", "lésé".encode("cp1252")))
    assert refusal(path).startswith("wrong_encoding")
    assert ff.evaluate(data=path, encoding="cp1252", positive="lésé x").counts.tp == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("y.npy", "NumPy.*savez"),
        ("a.pkl.gz", "pickle.*run code"),
        ("a.RData", "the R format.*CSV"),
        ("a.mat", "MATLAB"),
        ("a.csv.zip", "ZIP.*Unpack"),
        ("a.xlsx.gz", "gzip.*Unpack"),
        ("a.parquet.gz", "gzip.*Unpack"),
    ],
)
def test_a_format_that_is_not_read_is_named(write, name, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=write(gzip.compress(pickle.dumps({"truth": [1], "pred": [1]})), name))


def test_names_that_only_look_like_such_a_format(tmp_path):
    pd.DataFrame(COLUMNS).to_parquet(tmp_path / "a.parquet.gz", compression="gzip")
    pd.DataFrame(COLUMNS).to_csv(tmp_path / "a.mat")
    for name in ("a.parquet.gz", "a.mat"):
        assert ff.evaluate(data=tmp_path / name).counts == COUNTS
