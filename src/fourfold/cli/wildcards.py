"""Expanding * and ? in the names of inputs, which cmd and PowerShell leave to the program."""

import glob
import os
from pathlib import Path
from typing import Any

from fourfold.core.paths import expanded
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import listed, quoted

_ONE_INPUT = ("config", "truth_file", "baseline_file", "validation")


def with_wildcards_expanded(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags with the files that their inputs match. Any other value, such as ?, stays."""
    found: dict[str, Any] = {
        name: _only_match(name, flags[name]) for name in _ONE_INPUT if name in flags
    }
    for name in flags.keys() & {"data", "classifier_file"}:
        found[name] = [file for pattern in flags[name] for file in _matches(pattern)]
    return flags | found


def _matches(pattern: str) -> list[str]:
    """The files in order of name; or the pattern itself, if it names a file or matches none."""
    path = str(expanded(pattern))
    if not {"*", "?"} & set(path) or "\0" in path or os.path.lexists(path):
        return [pattern]
    # Brackets are common in names, and are no wildcard on Windows.
    files = glob.glob(path.replace("[", "[[]"))  # noqa: PTH207
    # Excel keeps a hidden ~$book.xlsx beside a workbook that is open.
    return sorted(file for file in files if not Path(file).name.startswith("~$")) or [pattern]


def _only_match(keyword: str, pattern: str) -> str:
    if len(files := _matches(pattern)) > 1:
        raise InputError(
            _("{option} takes one file, and {pattern} matches several: {files}. Name one."),
            "bad_value",
            keyword,
            option=option(keyword),
            pattern=quoted(pattern, 300),
            files=listed(files),
        )
    return files[0]
