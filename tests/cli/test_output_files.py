"""No output destroys another file, and a full disk is a refusal that leaves nothing behind."""

import errno
import gc
import gzip
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import fourfold as ff
from tests.systems import WINDOWS, needs_links, posix_only

ROWS = "truth,pred\n1,1\n1,0\n0,1\n0,0\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(ROWS)
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "link", [pytest.param(Path.symlink_to, marks=needs_links), Path.hardlink_to]
)
@pytest.mark.parametrize("flag", ["--mistakes=link.csv", "-olink.csv", "--chart=matrix=link.png"])
def test_the_file_of_options_is_an_input(cli, link, flag):
    Path("gate.toml").write_text("seed = 1\n")
    link(Path(flag[-8:]), "gate.toml")
    before, run = files(), cli("evaluate", "data.csv", "--config", "gate.toml", flag)
    assert (run.code, "is an input" in run.err, files()) == (2, True, before)


@pytest.mark.parametrize("flag", ["--mistakes=kept.csv", "-okept.csv", "--chart=matrix=kept.png"])
def test_a_read_only_file_is_refused_before_the_data_are_read(cli, flag):
    Path(flag[-8:]).write_text("old")
    Path(flag[-8:]).chmod(0o444)
    before, run = files(), cli("evaluate", "absent.csv", flag)
    assert (run.code, "read-only" in run.err, files()) == (2, True, before)


@needs_links
def test_and_from_python_even_through_a_link():
    Path("kept.csv").write_text("old")
    Path("kept.csv").chmod(0o444)
    Path("link.csv").symlink_to("kept.csv")
    result = ff.evaluate(data="data.csv")
    for write in (result.save, result.mistakes):
        with pytest.raises(ff.InputError, match="read-only"):
            write("link.csv")
    assert Path("kept.csv").read_text() == "old"


@pytest.mark.parametrize(
    "flags",
    [
        "-o new.csv --mistakes new.csv",
        "-o new.csv -o ./new.csv",
        "-o temporary/../new.csv --mistakes new.csv",
        pytest.param("-o to_new.json --mistakes new.csv", marks=needs_links),
        pytest.param("-o new.csv --chart matrix=to_new.png", marks=needs_links),
        "-o old.csv --mistakes hard.csv",
        pytest.param("--chart matrix=a.png --chart icons=here/a.png", marks=needs_links),
    ],
)
def test_two_outputs_cannot_share_a_file(cli, flags):
    Path("old.csv").write_text("old")
    Path("hard.csv").hardlink_to("old.csv")
    for link, target in {"here": ".", "to_new.json": "new.csv", "to_new.png": "new.csv"}.items():
        if link in flags:
            Path(link).symlink_to(target)
    before, run = files(), cli("evaluate", "absent.csv", *flags.split())
    assert (run.code, "its own file" in run.err, files()) == (2, True, before)


@posix_only("links to devices")
def test_but_they_can_share_a_device(cli):
    for name in ("a.csv", "a.json"):
        Path(name).symlink_to(os.devnull)
    assert cli("evaluate", "data.csv", "-o", "a.json", "--mistakes", "a.csv").code == 0


def test_a_report_does_not_replace_its_own_mistakes():
    result = ff.evaluate(data="data.csv", mistakes="wrong.csv")
    with pytest.raises(ff.InputError, match="its own file"):
        result.save("./wrong.csv")
    assert "miss" in Path("wrong.csv").read_text()


def test_nor_the_file_that_standard_output_goes_to(cli, monkeypatch):
    with Path("log.txt").open("w") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", log)
        refused = cli("evaluate", "data.csv", "-o", "log.txt")
        assert cli("evaluate", "data.csv", "-o", "other.txt").code == 0
    assert (refused.code, "Standard output" in refused.err) == (2, True)
    assert Path("log.txt").read_text() == Path("other.txt").read_text()


def test_if_one_output_fails_no_other_replaces_its_file(cli):
    for name in ("wrong.csv", "report.md"):
        Path(name).write_text("old")
    flags = "--mistakes wrong.csv -o report.md -o absent/report.json"
    before, run = files(), cli("evaluate", "data.csv", *flags.split())
    assert (run.code, files()) == (2, before)


@contextmanager
def open_in_word(name, monkeypatch, step):
    """Elsewhere than on Windows, this step of `Path` fails as it does there."""
    error = PermissionError(errno.EACCES, "in use")
    error.winerror = {"rename": 32, "replace": 5}[step]
    if not WINDOWS:
        monkeypatch.setattr(Path, step, Mock(side_effect=error))
    with Path(name).open("rb"):
        yield


@pytest.mark.parametrize("flag", ["--mistakes=kept.csv", "-okept.csv", "--chart=matrix=kept.png"])
def test_a_file_that_is_open_is_refused_before_the_data_are_read(cli, monkeypatch, flag):
    Path(flag[-8:]).write_text("old")
    with open_in_word(flag[-8:], monkeypatch, "rename"):
        before, run = files(), cli("evaluate", "absent.csv", flag)
    assert (run.code, "close it" in run.err, files()) == (2, True, before)


def test_and_so_is_one_that_is_opened_during_the_work(monkeypatch):
    Path("report.md").write_text("old")
    before, result = files(), ff.evaluate(data="data.csv")
    monkeypatch.setattr(Path, "rename", Mock())
    with (
        open_in_word("report.md", monkeypatch, "replace"),
        pytest.raises(ff.InputError, match="open in Word, Excel or another program, close it"),
    ):
        result.save("report.md")
    assert files() == before


@contextmanager
def files_of_at_most(size):
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        *(
            (f"long.csv --mistakes old.{each}", 20_000)
            for each in ("csv", "tsv", "parquet", "xlsx")
        ),
        # Room for the rows of the sheet, but not for the sheet itself; and for neither.
        ("data.csv --mistakes old.xlsx", 1_000),
        ("data.csv --mistakes old.xlsx", 100),
        ("long.csv.gz", 20_000),
        ("long.csv --encoding cp1252", 20_000),
    ],
)
def test_a_full_disk(cli, flags, size):
    random = np.random.default_rng(0)
    rows = "".join(f"{n % 2},{n // 2 % 2},{random.bytes(40).hex()}\n" for n in range(3000))
    Path("long.csv").write_text("truth,pred,note\n" + rows)
    Path("long.csv.gz").write_bytes(gzip.compress(Path("long.csv").read_bytes()))
    for extension in ("csv", "tsv", "parquet", "xlsx"):
        Path(f"old.{extension}").write_text("old")
    before = files()
    with files_of_at_most(size):
        run = cli("evaluate", *flags.split())
        gc.collect()  # a file that was left open would complain now
    assert (run.code, run.err.count("\n"), files()) == (2, 1, before)
    assert "A temporary file cannot be written" in run.err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "xlsx"])
def test_a_full_disk_under_the_mistakes_themselves(cli, extension):
    Path(name := f"wrong.{extension}").symlink_to("/dev/full")
    run = cli("evaluate", "data.csv", "--mistakes", name)
    assert (run.code, f'"{name}" cannot be written: the disk is full' in run.err) == (2, True)
