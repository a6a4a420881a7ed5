"""Only a rule that failed exits with 1, whatever the state of the streams."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import fourfold as ff
from tests.documents import DATA, SMEAR_FLAGS

PASSES = ["evaluate", *SMEAR_FLAGS]
FAILS = [*PASSES, "--require=precision>=0.99"]


def broken(kind):
    if kind == "full":
        if sys.platform != "linux":
            pytest.skip("needs /dev/full")
        return Path("/dev/full").open("w")
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")


@pytest.mark.parametrize(
    ("stream", "kind", "arguments", "code"),
    [
        *(("stderr", kind, ["evaluate"], 2) for kind in ("closed", "full", "unread")),
        ("stderr", "full", ["evaluate", "--nothing"], 2),
        ("stderr", "closed", ["evaluate", str(DATA / "cases/missing.csv")], 0),
        *(("stdout", "closed", each, 2) for each in (PASSES, ["--help"], ["--version"])),
        *(("stdout", "full", each, 2) for each in (FAILS, ["--help"], ["--version"])),
        *(("stdout", "unread", each, 0) for each in (PASSES, ["--help"], ["--version"])),
        ("stdout", "unread", FAILS, 1),
    ],
)
def test_unusable_streams(cli, monkeypatch, stream, kind, arguments, code):
    # Closing the stream flushes it, as Python does on exit.
    with ExitStack() as stack, monkeypatch.context() as patch:
        patch.setattr(sys, stream, None if kind == "closed" else stack.enter_context(broken(kind)))
        assert cli(*arguments).code == code


def test_a_library_that_exits_is_a_fault_even_with_nowhere_to_say_so(cli, monkeypatch):
    with broken("unread") as stream, monkeypatch.context() as patch:
        patch.setattr(ff.Evaluation, "render", lambda *_arguments, **_options: sys.exit(1))
        patch.setattr(sys, "stderr", stream)
        assert cli(*PASSES).code == 70


def test_ctrl_c_during_the_imports():
    script = (
        "import runpy, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(lambda event, details: event == 'import' and details[0] == 'numpy'"
        " and signal.raise_signal(signal.SIGINT))\n"
        "runpy.run_module('fourfold', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
