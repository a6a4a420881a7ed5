"""What saving a report does to the file, the link or the pipe that has its name."""

import os
import stat
from pathlib import Path
from unittest.mock import Mock

import pytest

import fourfold as ff
from tests.systems import posix_only

RESULT = ff.from_counts(tp=9, fp=1, fn=1, tn=9)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o660])
@posix_only("modes for a group and others")
def test_the_mode_is_kept_and_the_draft_is_never_more_open(write, monkeypatch, mode):
    path, chmod, drafts = write("old", "a.txt"), Path.chmod, []
    path.chmod(mode)
    monkeypatch.setattr(Path, "chmod", lambda p, m: (drafts.append(p.stat().st_mode), chmod(p, m)))
    RESULT.save(path)
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, RESULT.render())
    assert [draft & 0o777 & ~mode for draft in drafts] == [0]


def test_a_failure_leaves_the_old_file_alone(write, monkeypatch):
    path = write("old", "a.txt")
    monkeypatch.setattr(Path, "replace", Mock(side_effect=OSError))
    with pytest.raises(ff.InputError, match="cannot be written"):
        RESULT.save(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@posix_only("FIFOs")
def test_a_fifo_is_written_through(tmp_path):
    os.mkfifo(path := tmp_path / "a.txt")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        RESULT.save(path)
        assert (reader.read().decode(), path.is_fifo()) == (RESULT.render(), True)


@posix_only("/dev/fd")
def test_a_log_behind_a_descriptor_is_appended_to(write, tmp_path):
    log = write("before\n", "log")
    with log.open("a") as stream:
        (tmp_path / "a.txt").symlink_to(f"/dev/fd/{stream.fileno()}")
        RESULT.save(tmp_path / "a.txt")
    assert log.read_text() == "before\n" + RESULT.render()


@posix_only("~user, and no ELOOP")
def test_links_and_odd_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("link.txt").symlink_to("new.txt")
    Path("loop.txt").symlink_to("loop.txt")
    for name, written in [("link.txt", "new.txt"), ("~nobody.txt", "~nobody.txt")]:
        RESULT.save(name)
        assert Path(written).read_text() == RESULT.render()
    for name in ("loop.txt", "loop.txt/a.txt", "~no-such-user/a.txt"):
        with pytest.raises(ff.InputError, match="cannot be written"):
            RESULT.save(name)
