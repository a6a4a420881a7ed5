"""A command loads its own question alone, so each is run in a process of its own."""

import subprocess
import sys

import pytest

from tests.documents import ROOT

SCORES = "examples/models.csv --truth churn"


def run(command, *paths):
    words = [sys.executable, "-m", "fourfold", *command.split(), *paths, "--lang", "en"]
    return subprocess.run(words, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("evaluate examples/studies.csv --study study", "typical study"),
        (f"compare {SCORES} --score linear --baseline-score tree", "linear"),
        (f"threshold {SCORES} --score linear --optimize f1", "threshold"),
        (f"rank {SCORES} --score linear --score tree", "Of 2 classifiers"),
        (
            "rate --alerts 180 --total 1000 --tp 90 --fn 10 --fp 10 --tn 190",
            "Flagged: 180 of 1,000",
        ),
        ("classes examples/smear.csv --truth biopsy --pred smear", "Among 2 classes"),
        ("plan --recall 0.95 --margin 0.03 --prevalence 5%", "cases"),
    ],
)
def test_each_command(command, said):
    done = run(command)
    assert (done.returncode, said in done.stdout) == (0, True), done.stderr


def test_another_commands_option_is_still_known():
    assert "It is an option of: plan." in run("evaluate --margin 0.03").stderr


def test_so_is_its_key_in_a_file_of_options(tmp_path):
    (config := tmp_path / "a.toml").write_text("margin = 0.03", encoding="utf-8")
    assert "It is an option of: plan." in run("evaluate --config", config).stderr
