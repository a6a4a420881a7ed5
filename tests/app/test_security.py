"""What a careful server refuses, keeps apart and removes."""

import errno
import gzip
import io
import signal
import socket
import subprocess
import sys
import tempfile
import zipfile
from http.client import HTTPConnection
from unittest.mock import Mock
from urllib.parse import urlsplit

import pandas as pd
import pytest

from tests.app.visiting import Visitor
from tests.systems import pasted, posix_only

pytestmark = pytest.mark.usefixtures("_no_charts")

ROWS = "y_true,y_pred\n1,1\n1,0\n0,0\n0,0\n"
SMALL = {"file": 200_000, "unpacked": 10**6, "disk": 350_000, "cells": 50_000, "columns": 5}


def kept(store):
    return [path for path in store.folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8765", "Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(app, headers, status):
    response = app.test_client().get("/", headers=headers)
    assert response.status_code == status
    policy = response.headers["Content-Security-Policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)


def test_on_a_network_it_answers_to_its_address_and_its_name(shared_app):
    client = shared_app.test_client()
    hosts = {"192.0.2.1:8765": 200, "Teacher:8765": 200, "other.example": 403}
    assert {
        host: client.get("/plan", headers={"Host": host}).status_code for host in hosts
    } == hosts


def test_an_upload_belongs_to_its_browser(app, visitor, store):
    form = visitor.upload(ROWS)
    answer, other = visitor.send(form), Visitor(app)
    for path in (form.path, answer.path, f"{answer.path}/report.json", f"{form.path}/source"):
        assert other.open(path).status == 404
    assert (other.send(form).status, other.open(f"{form.path}/remove", "POST").status) == (404, 404)
    assert ("data.csv" in other.open("/data").text, len(kept(store))) == (False, 1)
    visitor.open(f"{form.path}/remove", "POST")
    assert (visitor.open(form.path).status, kept(store)) == (404, [])


def test_an_upload_goes_after_the_time_that_the_page_states(visitor, store, clock):
    form = visitor.upload(ROWS)
    assert "after 60 minutes without use" in form.text
    for clock[0] in (3000, 6000):
        assert visitor.open(form.path).status == 200
    clock[0] += 3601
    store.sweep()
    assert kept(store) == []


def test_no_request_names_a_path(visitor, write, tmp_path):
    secret, target = write("id,y_true\n1,1\n", "secret.csv"), tmp_path / "written.csv"
    paths = dict.fromkeys(("data", "truth_file", "validation", "config"), str(secret))
    paths |= dict.fromkeys(("output", "mistakes"), str(target)) | {"chart": f"icons={target}.png"}
    answer = visitor.send(visitor.upload(ROWS), **paths)
    assert visitor.document(answer)["counts"] == {"tp": 1, "fp": 0, "fn": 1, "tn": 2}
    typed = visitor.open("/", query_string={"tp": 1, "fp": 1, "fn": 1, "tn": 1, **paths})
    assert "secret" not in answer.source + typed.source
    assert [path.name for path in tmp_path.iterdir()] == ["secret.csv"]
    assert visitor.open(f"{answer.path}/..%2F..%2Freport.json").status == 404


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("../../<img src=x> $(a) 'é'.csv", "<img src=x> $(a) 'é'.csv"),
        ("C:/Users/a/--lang=fr.csv", "./--lang=fr.csv"),
        ("~", "./~"),
        ("-", "data"),
    ],
)
def test_a_files_name_and_cells_stay_text(visitor, store, name, shown):
    form = visitor.upload("<i>y,y_pred\n<b>,<b>\n<u>,<u>\n<u>,<u>\n", name)
    form = visitor.send(form, "save", truth="<i>y", pred="y_pred")
    answer = visitor.send(
        form,
        **{next(n for n in form.sent if n.endswith(":<b>") and n.startswith("truth:")): "positive"},
    )
    assert (form.tags | answer.tags) & {"i", "b", "u"} == set()
    assert pasted(answer.within("command", "</pre>"))[2] == shown
    assert str(store.folder) not in form.source + answer.source + str(visitor.document(answer))
    with visitor.client.get(f"{form.path}/source") as source:
        assert source.headers["Content-Disposition"].startswith("attachment; filename=")
    assert [path.parent.parent for path in kept(store)] == [store.folder]


def test_the_command_holds_no_control_character(visitor, set_limit):
    set_limit("quoting for Windows", False)
    form = visitor.upload("y\x1b[2J\u202e,y_pred\n1,1\n0,0\n")
    answer = visitor.send(form, truth="y\x1b[2J\u202e", pred="y_pred")
    assert r"--truth $'y\x1b[2J\xe2\x80\xae'" in answer.within("command", "</pre>")
    assert {"\x1b", "\u202e"}.isdisjoint(answer.within("recipes", "</details>"))


def test_a_french_page_gives_a_french_command_even_if_its_rule_fails(visitor):
    page = visitor.open("/?tp=9&fp=2&fn=9&tn=8&require=recall>=0.99&lang=fr")
    assert pasted(page.within("command", "</pre>"))[-4:] == [
        *("--vocabulary", "clinical", "--lang", "fr")
    ]


def test_a_full_disk_is_no_fault(visitor, monkeypatch):
    full = Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    monkeypatch.setattr(tempfile, "mkdtemp", full)
    page = visitor.upload(gzip.compress(b"truth,pred\n1,1\n"), "data.csv.gz")
    assert (page.status, "the disk is full" in page.text) == (422, True)


def zipped(size):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", "0" * size)
    return packed.getvalue()


@pytest.mark.parametrize("limits", [SMALL], indirect=True)
def test_the_limits(visitor, store):
    for content, name, said in (
        (b"0" * 200_001, "a.csv", "more than 0.2 MB"),
        (gzip.compress(b"0,0\n" * 300_000), "a.csv.gz", "unpacks to more than 1 MB"),
        (zipped(10**6 + 1), "a.xlsx", "unpacks to more than 1 MB"),
    ):
        page = visitor.upload(content, name)
        assert (page.status, said in page.text, kept(store)) == (413, True, [])
    long = pd.DataFrame({"y_true": [1] * 60_000}).to_parquet()
    for content, name in (("a,b,c,d,e,f\n1,1,1,1,1,1", "a.csv"), (long, "a.parquet")):
        assert "too many rows or columns" in visitor.upload(content, name).text
    third = visitor.upload(ROWS)
    full = visitor.open("/data", "POST", data={"pasted": ROWS})
    assert ("all the files that it may" in full.text, full.sent["pasted"]) == (True, ROWS)
    visitor.open(f"{third.path}/remove", "POST")
    assert visitor.upload(ROWS).status == 200


def test_a_busy_port_names_its_option(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("app", "--no-browser", "--port", taken.getsockname()[1])
    assert (run.code, "--port" in run.err) == (2, True)
    assert "no option --format" in cli("app", "--format=json").err


@pytest.mark.parametrize(
    ("flags", "warns", "stop"),
    [([], False, "SIGHUP"), (["--host=0.0.0.0"], True, "SIGTERM")],
)
@posix_only("such signals")
def test_the_real_server_refuses_from_the_headers_and_cleans_up(
    tmp_path, monkeypatch, flags, warns, stop
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "fourfold", "app", "--no-browser", "--port=0", *flags]
    # Under nohup, the server would inherit a hangup that is ignored.
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGHUP, usual)
    with server:
        try:
            address = urlsplit(server.stdout.readline().split()[3])
            assert address.hostname == "127.0.0.1"
            connection = HTTPConnection(address.netloc)
            kind = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", "/data", "pasted=a,b", kind)
            assert connection.getresponse().read()
            assert len(list(tmp_path.rglob("*.txt"))) == 1
            connection.request("POST", "/data", headers={"Content-Length": str(10**9)})
            with connection.getresponse() as refusal:
                assert (refusal.status, b"more than 100 MB" in refusal.read()) == (413, True)
        finally:
            server.send_signal(signal.Signals[stop])
        assert ("Anyone who can reach" in server.communicate()[1]) == warns
    assert list(tmp_path.iterdir()) == []
