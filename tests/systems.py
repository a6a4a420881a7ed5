"""What differs between Windows and the other systems: shells, and what only one of them has."""

import ctypes.util
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"


def posix_only(reason):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {reason}")


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            (link := Path(folder, "link")).symlink_to(os.devnull)
        except OSError:
            return False
        return link.is_symlink()


needs_links = pytest.mark.skipif(
    not _can_link(), reason="symbolic links need a privilege on Windows, and Wine 8 makes none"
)
needs_icu = pytest.mark.skipif(
    WINDOWS and not ctypes.util.find_library("icu"),
    reason="Arrow takes its time zones from Windows's icu.dll, which Wine 8 lacks",
)


def words_in_cmd(line):
    """The arguments that a program gets, by the rules of cmd and then of Microsoft's C runtime.

    Every plain name is taken for a variable that is set.
    """
    assert not re.search(r"%[A-Za-z_]\w*[%:]", line), "cmd would expand a variable"
    assert not re.search(r"[<>|&^]", "".join(line.split('"')[::2])), "cmd would act on a sign"
    words, quoted, at = [None], False, 0
    while at < len(line):
        if found := re.match(r'(\\*)"', line[at:]):
            pairs, escaped = divmod(len(found[1]), 2)
            at += found.end()
            doubled = quoted and not escaped and line[at : at + 1] == '"'
            text, at = "\\" * pairs + '"' * (escaped or doubled), at + doubled
            quoted ^= not (escaped or doubled)
        else:
            text, at = line[at], at + 1
            if text == " " and not quoted:
                words.append(None)
                continue
        words[-1] = (words[-1] or "") + text
    return [word for word in words if word is not None]


# The arguments that a shown command gives, once it is pasted in this system's shell.
pasted = words_in_cmd if WINDOWS else shlex.split
