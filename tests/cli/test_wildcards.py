"""cmd and PowerShell pass * and ? on as they are."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _among_some_files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("id,truth,pred\n3,1,1\n4,0,0\n5,?,0\n", "b.csv")
    write("id,truth,pred\n1,1,1\n2,1,0\n", "a.csv")
    write("truth,pred\n0,1\n", "run [1]/c.csv")
    write("Excel's lock", "~$a.csv")


@pytest.mark.parametrize(
    ("patterns", "files"),
    [
        (["*.csv"], ["a.csv", "b.csv"]),
        (["b*", "*/?.csv"], ["b.csv", "run [1]/c.csv"]),
        (["run [1]/*"], ["run [1]/c.csv"]),
    ],
)
def test_the_files_that_match_are_read_in_order(cli, patterns, files):
    # As a wildcard, the value would match this.
    Path("x").touch()
    read = cli("evaluate", *patterns, "--missing-value", "?", "--format=json").json["input"]
    assert [Path(file["path"]).as_posix() for file in read["files"]] == files


def test_no_match_is_no_file(cli):
    run = cli("evaluate", "*.tsv")
    assert (run.code, 'There is no file "*.tsv"' in run.err) == (2, True)


def test_an_option_takes_one_match(cli, write):
    write("id,pred\n1,1\n2,1\n", "answers.txt")
    flags = ["evaluate", "answers.txt", "--id=id", "--format=json", "--truth-file"]
    assert cli(*flags, "a*.csv").json["counts"] == {"tp": 2, "fp": 0, "fn": 0, "tn": 0}
    assert 'matches several: "a.csv", "b.csv"' in cli(*flags, "*.csv").err
