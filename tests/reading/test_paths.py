"""Odd names and streams, and faults that are not the file's."""

import os
import sys

import pytest

import fourfold as ff
from tests.documents import COUNTS, PRED, TRUTH
from tests.reading.containers import FILES
from tests.systems import posix_only

COLUMNS = {"truth": TRUTH, "pred": PRED}


@pytest.mark.parametrize("name", ["~$book.csv", "~nobody.csv"])
def test_a_tilde_that_names_no_user(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ff.InputError, match="There is no file"):
        ff.evaluate(data=name)
    FILES["a.csv"](COLUMNS, tmp_path / name)
    assert ff.evaluate(data=name).counts == COUNTS


def test_a_tilde_alone_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    FILES["a.csv"](COLUMNS, tmp_path / "a.csv")
    ff.evaluate(data="~/a.csv").save("~/a.md")
    assert (tmp_path / "a.md").exists()


@pytest.mark.parametrize(("name", "times"), [("a.parquet", 1), ("a.jsonl", 1), ("a.csv", 60_000)])
@posix_only("names that are not Unicode")
def test_a_name_in_latin_1(tmp_path, name, times):
    FILES[name]({key: values * times for key, values in COLUMNS.items()}, tmp_path / name)
    path = (tmp_path / name).rename(tmp_path / (os.fsdecode(b"\xe9") + name))
    assert ff.evaluate(data=path).counts.tp == 7 * times


@posix_only("ELOOP")
def test_a_loop_of_links(tmp_path):
    (loop := tmp_path / "a.csv").symlink_to(loop)
    with pytest.raises(ff.InputError, match="loop of symbolic links"):
        ff.evaluate(data=loop)


def test_a_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(ff.InputError, match="Standard input is closed"):
        ff.evaluate(data="-")
