"""The output formats: each module of `writers` declares one, as `WRITER`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.findings import Findings
from fourfold.options.parsers import choice
from fourfold.report import writers
from fourfold.text import printable


@dataclass(frozen=True)
class Job:
    findings: Findings
    color: bool = False
    # For a notebook: only a part of a page.
    embedded: bool = False


@dataclass(frozen=True)
class Writer:
    name: str
    extensions: tuple[str, ...]
    write: Callable[[Job], bytes]
    # Whether it needs every metric of every group.
    complete: bool = False


@cache
def all_writers() -> list[Writer]:
    """All are loaded, so each imports its own library only when it writes."""
    modules = pkgutil.iter_modules(writers.__path__, f"{writers.__name__}.")
    return [import_module(module.name).WRITER for module in modules]


def writer_named(name: str) -> Writer:
    by_name = {writer.name: writer for writer in all_writers()}
    return by_name[choice("format", name, tuple(by_name))]


def writer_for(path: Path) -> Writer:
    by_extension = {each: writer for writer in all_writers() for each in writer.extensions}
    if path.suffix.lower() not in by_extension:
        raise InputError(
            _('The extension of "{path}" must name a format: {extensions}.'),
            "bad_value",
            "output",
            path=printable(path, 300),
            extensions=", ".join(by_extension),
        )
    return by_extension[path.suffix.lower()]
