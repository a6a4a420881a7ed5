import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fourfold as ff
from tests.documents import SMEAR, SMEAR_FLAGS
from tests.systems import WINDOWS, posix_only

FOURFOLD = [sys.executable, "-m", "fourfold", "evaluate"]


def in_a_terminal(arguments, stream="stdout", **variables):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, stream: theirs}
    process = subprocess.Popen([*FOURFOLD, *arguments], env=environment, **streams)
    os.close(theirs)
    return process, os.fdopen(ours, "rb", buffering=0)


def test_json_is_the_document_that_python_gives(cli):
    run = cli("evaluate", *SMEAR_FLAGS, "--format=json", "--prevalence=0,5 %", "--beta=2")
    assert run.json == ff.from_counts(**SMEAR, prevalence=0.005, beta=2).to_dict()


def test_version_and_help(cli):
    assert cli("--version").out == f"fourfold {ff.__version__}\n"
    english, french = cli("evaluate", "--help"), cli("evaluate", "--help", "--lang", "fr")
    assert (english.code, cli().code) == (0, 2)
    assert all(words in english.out for words in ("Examples:", "Setting of use", "--cost-fn"))
    assert "Contexte d'utilisation" in french.out
    assert "Commandes" in cli("--lang=fr", "-h").out
    assert not any(words in french.out for words in ("Show", "<bool>", "<list"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["evaluate"], "four counts"),
        (["evaluate", "--tp=1"], "--fp, --fn, --tn"),
        (["evaluate", "x.csv", *SMEAR_FLAGS], "not both"),
        (["evaluate", *SMEAR_FLAGS, "--truth=a"], "--truth"),
        (["evaluate", *SMEAR_FLAGS, "--tp=2"], "--tp takes one value"),
        (["evaluate", "--tp", "-1", "--fp=1", "--fn=1", "--tn=1"], "--tp must be a whole number"),
        (["evaluate", *SMEAR_FLAGS, "--format=xml"], "--format"),
        (["evaluate", *SMEAR_FLAGS, "--prevalance=1%"], '"--prevalence"'),
        (["evaluate", "--lang=fr", "--beta"], "--beta attend une valeur"),
        (["evaluer"], "evaluate"),
    ],
)
def test_bad_usage_gets_one_line(cli, arguments, words):
    run = cli(*arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert words in run.err


def test_a_crash_never_looks_like_a_failed_model(cli, monkeypatch):
    monkeypatch.setattr(ff.Evaluation, "render", lambda *_arguments, **_options: 1 / 0)
    assert cli("evaluate", *SMEAR_FLAGS).code == 70


def test_outputs_take_their_format_from_the_extension(cli, tmp_path):
    run = cli("evaluate", *SMEAR_FLAGS, "-o", tmp_path / "a.json", "-o", tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text(encoding="utf-8") == run.out
    assert '"tp": 190' in (tmp_path / "a.json").read_text()


def test_an_ascii_locale_and_a_pipe():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ascii_only |= {"PYTHONIOENCODING": "ascii"} if WINDOWS else {}
    for arguments, words in ((SMEAR_FLAGS, b"Specificite  94,5 %"), (["--help"], b"Libelles")):
        out = subprocess.check_output(
            [*FOURFOLD, *arguments, "--lang=fr"], env=os.environ | ascii_only
        )
        assert words in out
        assert out.isascii()
        assert b"\x1b" not in out


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
@posix_only("pseudo-terminals")
def test_colour_in_a_terminal(no_color, coloured):
    process, terminal = in_a_terminal(SMEAR_FLAGS, NO_COLOR=no_color)
    with process, terminal:
        assert (b"\x1b[" in terminal.read(200)) == coloured


def test_standard_input():
    piped = subprocess.check_output([*FOURFOLD, "-"], input=b"truth;pred\r\n1;1\r\n0;1\r\n")
    assert b"50% of its alerts are right (1 of 2)" in piped


@posix_only("process substitution")
def test_process_substitution(write):
    text = b"truth;pred\r\n1;1\r\n0;1\r\n"
    packed = write(gzip.compress(text), "x.gz")
    piped = subprocess.check_output([*FOURFOLD, "-"], input=text)
    fifo = subprocess.check_output(["bash", "-c", f'"$@" <(gzip -dc {packed})', "-", *FOURFOLD])
    assert piped.splitlines()[:5] == fifo.splitlines()[:5]


def test_redirected_input_is_not_overwritten(write):
    path = write("truth,pred\n1,1\n", "in.txt")
    with path.open() as stdin:
        done = subprocess.run([*FOURFOLD, "-", "-o", path], stdin=stdin, capture_output=True)
    assert (done.returncode, path.read_text()) == (2, "truth,pred\n1,1\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_no_crash():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*FOURFOLD, *SMEAR_FLAGS], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, b"disk is full" in done.stderr) == (2, True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@posix_only("pseudo-terminals")
def test_a_long_read_shows_progress_and_ctrl_c_leaves_nothing(tmp_path, stop):
    arguments = ["-", "-o", str(tmp_path / "report.md")]
    process, terminal = in_a_terminal(arguments, "stderr", TMPDIR=str(tmp_path))
    with process, terminal:
        shown = b""
        while b"standard input" not in shown:
            shown += terminal.read(1000)
        assert list(tmp_path.iterdir())
        process.send_signal(stop)
        process.wait(timeout=60)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
