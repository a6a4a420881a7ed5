"""The main jobs as a Windows user does them: each a line given to cmd, in a folder of its own."""

import gzip
import html
import json
import os
import re
import subprocess
import sys
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest
from pypdf import PdfReader

from tests.systems import WINDOWS

pytestmark = pytest.mark.skipif(not WINDOWS, reason="run: make test-windows")

FOURFOLD = f'"{sys.executable}" -m fourfold'
ROWS = "truth,pred,site\n" + "1,1,Orléans\n" * 7 + "0,1,Nîmes\n" * 2 + "1,0,Nîmes\n" * 3
ROWS += "0,0,Orléans\n" * 8
COUNTS = {"tp": 7, "fp": 2, "fn": 3, "tn": 8}


@pytest.fixture
def cmd(tmp_path, write):
    """Runs a line that starts with `fourfold`, and checks that it leaves no temporary file."""
    write(ROWS)
    (temporary := tmp_path / "temporary").mkdir()

    def run(line, code=0):
        done = subprocess.run(
            FOURFOLD + line.removeprefix("fourfold"),
            shell=True,
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(temporary)},
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, list(temporary.iterdir())) == (code, []), done.stderr
        return done

    return run


def test_reports_charts_and_mistakes_are_saved_and_replaced(cmd, tmp_path, write):
    write("old", "r.docx")
    cmd("fourfold evaluate data.csv -o r.docx -o r.xlsx --chart matrix=m.png --mistakes m.xlsx")
    assert all(zipfile.is_zipfile(tmp_path / name) for name in ("r.docx", "r.xlsx", "m.xlsx"))
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_a_pdf_and_a_brief(cmd, tmp_path):
    cmd("fourfold evaluate data.csv --by site --brief -o r.pdf")
    (page,) = PdfReader(tmp_path / "r.pdf").pages
    assert "Nîmes" in page.extract_text()


def test_a_report_that_is_open(cmd, write):
    with write("old", "r.docx").open("r+b"):
        assert "close it" in cmd("fourfold evaluate data.csv -o r.docx", 2).stderr


def test_a_redirected_page_is_the_saved_one(cmd, tmp_path):
    cmd("fourfold evaluate data.csv --by site --lang fr --format html -o saved.html > sent.html")
    assert (tmp_path / "sent.html").read_bytes() == (tmp_path / "saved.html").read_bytes()


def test_wildcards_and_a_large_file(cmd, write):
    write("truth,pred,site\n" + "1,1,Paris\n" * 50_000, "large.csv")
    done = cmd("fourfold evaluate *.csv --format json")
    assert (json.loads(done.stdout)["counts"], done.stderr) == (COUNTS | {"tp": 50_007}, "")


@pytest.mark.parametrize("source", ["bad.csv --encoding cp1252", "bad.csv.gz", "- < bad.csv"])
def test_a_bad_row_is_named(cmd, write, source):
    content = b"truth,pred\n1,1\n1,0,1\n0,0\n"
    write(content, "bad.csv")
    write(gzip.compress(content), "bad.csv.gz")
    assert "line 3" in cmd(f"fourfold evaluate {source}", 2).stderr


def test_a_time_zone(cmd, write):
    write("truth,pred,at\n1,1,2026-03-01T23:30Z\n0,0,2026-03-02T10:00Z\n")
    flags = "--time at --period day --timezone Europe/Paris --format json"
    groups = json.loads(cmd(f"fourfold evaluate data.csv {flags}").stdout)["groups"]
    assert [group["key"] for group in groups] == [{"at": "2026-03-02"}]


def test_the_command_that_a_report_shows_gives_the_same_answer(cli, cmd, tmp_path, write):
    path = write(ROWS, "R&D data/it's (1).csv")
    odd = ["%PATH%", "a^b|c", '5" <disk>', "$HOME", "1,5", "C:\\a b\\", "100%"]
    flags = [f"--missing-value={each}" for each in odd]
    flags += ["--require=recall>=0.99", "--require=fpr<=90%", "--prevalence=5%", "--format=json"]
    first = cli("evaluate", path, *flags, "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    shown = html.unescape(re.search("fourfold evaluate [^<]*", page)[0])
    again = cmd(f"{shown} --format json -o again.html", 1)
    assert (json.loads(again.stdout), first.json["counts"]) == (first.json, COUNTS)
    assert (tmp_path / "again.html").read_text(encoding="utf-8") == page


def test_the_app(tmp_path):
    command = [sys.executable, "-m", "fourfold", "app", "--no-browser", "--port=0"]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            browser = build_opener(ProxyHandler({}))
            with browser.open(address + "static/app.js") as script:
                assert script.headers.get_content_type() == "text/javascript"
            with browser.open(address + "?tp=7&fp=2&fn=3&tn=8") as page:
                assert b"70.0%" in page.read()
        finally:
            server.terminate()
