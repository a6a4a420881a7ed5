"""How the words of a command line are read."""

import re

import pytest

from tests.documents import SMEAR_FLAGS

COMMANDS = ["app", "evaluate", "threshold", "compare", "rank", "rate", "classes", "plan"]


def test_files_and_flags_come_in_any_order_and_form(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("y=1,s\n1,0\n0,-2\n", "a=b.csv")
    write("y=1,s\n1,-3\n", "-c.csv")
    words = "a=b.csv --truth=y=1 --score s --threshold -1 --format json --format=json -- -c.csv"
    counts = cli("evaluate", *words.split()).json["counts"]
    assert counts == {"tp": 1, "fp": 0, "fn": 1, "tn": 1}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evaluate --no-header=1", "--no-header takes no value."),
        ("--version=1", "--version takes no value."),
        ("evaluate --vp", "--vp needs a value."),
        ("evaluate -o", "-o needs a value."),
        ("evaluate -x", "There is no option -x here."),
        ("evaluate --{x}", "There is no option --{x} here."),
        ("--lang en", "or with a command: app, evaluate"),
        ("plan a.csv", 'reads no file, and "a.csv" is not an option'),
        ("plan a.csv --lang fr", "ne lit aucun fichier"),
    ],
)
def test_usage_errors(cli, line, words):
    run = cli(*line.split())
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert words in run.err


def test_an_alias_and_its_option_are_one(cli):
    assert cli("evaluate", *SMEAR_FLAGS, "--vp=190").code == 0
    assert "takes one value" in cli("evaluate", *SMEAR_FLAGS, "--vp=1").err


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_is_translated_and_breaks_no_flag(cli, name):
    run = cli(name, "-h", "--lang=fr")
    assert (run.code, run.out.split()[0]) == (0, "Utilisation")
    assert f"\n  fourfold {name}" in run.out
    assert not re.search(r"--[a-z-]*-\n", run.out)
