"""What a file or a pipe gets, under the code pages and locales of other systems."""

import io
import os
import subprocess
import sys

import pytest

from tests.systems import WINDOWS

ROWS = "truth,pred,site\n1,1,Łódź\n0,0,Łódź\n1,0,Orléans\n0,1,Orléans\n"


@pytest.mark.parametrize(
    ("format", "name"),
    [("html", "a.html"), ("csv", "a.csv"), ("markdown", "a.md"), ("json", "a.json")],
)
@pytest.mark.usefixtures("_no_charts")
def test_a_document_is_the_file_that_saving_writes(cli, write, monkeypatch, format, name):
    path = write(ROWS)
    as_on_windows = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", as_on_windows)
        cli(
            "evaluate", path, "--by=site", "--lang=fr", "--format", format, "-o", path.parent / name
        )
    assert as_on_windows.buffer.getvalue() == (path.parent / name).read_bytes()


@pytest.mark.skipif(not WINDOWS, reason="elsewhere, text follows the locale")
def test_text_and_refusals_are_in_utf_8(write):
    command = [sys.executable, "-m", "fourfold", "evaluate", write(ROWS), "--by"]
    assert "Łódź".encode() in subprocess.run([*command, "site"], capture_output=True).stdout
    assert "Łódź".encode() in subprocess.run([*command, "Łódź"], capture_output=True).stderr


def test_no_library_trips_on_a_locale_name_or_leaves_warnings(write):
    path = write('{"truth": 1, "pred": 1}\n{"truth": 0, "pred": 0}\n', "a.jsonl")
    outputs = [f"-o{path.with_suffix(each)}" for each in (".docx", ".xlsx", ".html")]
    done = subprocess.run(
        [sys.executable, "-m", "fourfold", "evaluate", path, "--lang=fr", *outputs],
        env=os.environ | dict.fromkeys(("LANGUAGE", "LC_ALL", "LANG"), "en-DE"),
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
