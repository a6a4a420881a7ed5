"""Ctrl-C and a closed terminal: exit code 130, the old files intact, and nothing left behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import fourfold as ff
from tests.systems import posix_only

ROWS = "truth,pred\n1,1\n1,0\n0,1\n0,0\n"


@pytest.fixture(autouse=True)
def _in_the_foreground(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def in_a_finaliser():
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    Doomed()


def caught():
    with suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def turned_into_an_error():
    caught()
    raise RuntimeError


def interrupt_at(monkeypatch, owner, name, interrupt):
    real = getattr(owner, name)

    def interrupted(*arguments, **options):
        interrupt()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, interrupted)


def old_files(*names):
    Path("data.csv").write_text(ROWS)
    for name in names:
        Path(name).write_text("old")
    return contents()


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("interrupt", [in_a_finaliser, caught, turned_into_an_error])
@pytest.mark.parametrize(("owner", "name"), [(ff.Evaluation, "render"), (Path, "chmod")])
def test_a_lost_ctrl_c_still_stops_the_command(cli, monkeypatch, interrupt, owner, name):
    before = old_files("report.md", "wrong.csv")
    interrupt_at(monkeypatch, owner, name, interrupt)
    run = cli("evaluate", "data.csv", "-o", "report.md", "--mistakes", "wrong.csv")
    assert (run.code, run.out, run.err, contents()) == (130, "", "", before)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("method", ["save", "mistakes"])
def test_and_a_write_from_python_but_not_the_next_one(monkeypatch, method):
    before, write = old_files("out.csv"), getattr(ff.evaluate(data="data.csv"), method)
    with monkeypatch.context() as patch:
        interrupt_at(patch, Path, "chmod", caught)
        with pytest.raises(KeyboardInterrupt):
            write("out.csv")
    assert contents() == before
    write("out.csv")
    assert Path("out.csv").read_text() != "old"


def test_a_second_signal_does_not_cut_the_cleanup_short(cli, monkeypatch):
    before = old_files("report.md")
    for name in ("chmod", "unlink"):
        interrupt_at(monkeypatch, Path, name, lambda: signal.raise_signal(signal.SIGINT))
    assert (cli("evaluate", "data.csv", "-o", "report.md").code, contents()) == (130, before)


@contextmanager
def reading_its_input(folder, on_hangup):
    """A process that has started its copy of standard input."""
    usual = signal.signal(signal.SIGHUP, on_hangup)
    try:
        process = subprocess.Popen(
            [sys.executable, "-m", "fourfold", "evaluate", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": str(folder)},
        )
    finally:
        signal.signal(signal.SIGHUP, usual)
    with process:
        while process.poll() is None and not any(folder.rglob("text")):
            time.sleep(0.01)
        yield process


@posix_only("SIGHUP")
def test_closing_the_terminal_removes_the_temporary_files(tmp_path):
    with reading_its_input(tmp_path, signal.SIG_DFL) as process:
        for _sender in ("the shell", "the system"):
            process.send_signal(signal.SIGHUP)
        process.wait(60)
    assert (process.returncode, contents()) == (130, {})


@posix_only("SIGHUP")
def test_nor_does_a_signal_change_the_exit_code_as_the_process_ends(tmp_path):
    with reading_its_input(tmp_path, signal.SIG_DFL) as process:
        process.send_signal(signal.SIGHUP)
        while process.poll() is None:
            time.sleep(0.001)
            if not any(tmp_path.iterdir()):
                process.send_signal(signal.SIGHUP)
    assert process.returncode == 130


# `interrupt_main` notes a signal and wakes no system call, as when one comes just before the call.
UNHEEDED = """
import _thread, signal, sys, threading
from fourfold.cli import entry

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def just_before_a_wait():
    threading.Timer(0.3, _thread.interrupt_main, [signal.SIGTERM]).start()

def run(arguments, lang):
    {signal}()
    return real(arguments, lang)

from fourfold.cli import running
real, running.run = running.run, run
sys.exit(entry.program())
"""


@posix_only("named pipes")
@pytest.mark.parametrize("signal_comes", ["just_before_a_wait", "Doomed"])
@pytest.mark.parametrize(
    "waits_for", ["-", "pipe", "--config pipe", "--tp 9 --fp 1 --fn 2 --tn 8 -o pipe.md"]
)
def test_a_signal_that_was_missed_still_ends_a_wait_on_a_pipe(tmp_path, signal_comes, waits_for):
    for name in ("pipe", "pipe.md"):
        os.mkfifo(name)
    (temporary := tmp_path / "temporary").mkdir()
    program = [sys.executable, "-c", UNHEEDED.format(signal=signal_comes)]
    with subprocess.Popen(
        [*program, "evaluate", *waits_for.split()],
        stdin=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
    ) as process:
        try:
            assert (process.wait(30), list(temporary.iterdir())) == (130, [])
        finally:
            process.kill()


@posix_only("/dev/fd")
@pytest.mark.parametrize("descriptor", [3, 4])
def test_a_descriptor_that_the_user_did_not_open_is_not_one_of_ours(descriptor):
    program = [sys.executable, "-m", "fourfold", "evaluate", f"/dev/fd/{descriptor}"]
    run = subprocess.run(program, capture_output=True, text=True, timeout=30, check=False)
    assert (run.returncode, "There is no file" in run.stderr) == (2, True)


@posix_only("SIGHUP")
def test_under_nohup_the_work_goes_on(tmp_path):
    with reading_its_input(tmp_path, signal.SIG_IGN) as process:
        process.send_signal(signal.SIGHUP)
        process.communicate(ROWS.encode())
    assert (process.returncode, contents()) == (0, {})
