"""The output formats: each module of `writers` declares one, as `WRITER`."""

import pkgutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from fourfold.core.findings import ResultData
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.parsers import choice
from fourfold.report import writers
from fourfold.text import printable

PICTURES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Job:
    findings: ResultData
    color: bool = False
    # For a notebook: only a part of a page.
    embedded: bool = False
    # That of `at_prevalence`, at which the long table then is.
    prevalence: float | None = None


@dataclass(frozen=True)
class Writer:
    name: str
    extensions: tuple[str, ...]
    write: Callable[[Job], bytes]
    # Whether it needs every metric of every group.
    complete: bool = False
    is_text: bool = True


@cache
def all_writers() -> list[Writer]:
    """All are loaded, so each imports its own library only when it writes."""
    modules = pkgutil.iter_modules(writers.__path__, f"{writers.__name__}.")
    return [import_module(module.name).WRITER for module in modules]


def text_writer(name: str) -> Writer:
    for each in all_writers():
        if not each.is_text and str(name).strip().lower() in (each.name, each.extensions[0][1:]):
            message = _("That format cannot be printed. Save it, as a file such as {example}.")
            raise InputError(message, "bad_value", "output", example=f"report{each.extensions[0]}")
    by_name = {writer.name: writer for writer in all_writers() if writer.is_text}
    return by_name[choice("format", name, tuple(by_name))]


def writer_for(path: Path) -> Writer:
    by_extension = {each: writer for writer in all_writers() for each in writer.extensions}
    return by_extension[_extension(path, by_extension, "output")]


def picture_format(path: Path) -> str:
    return _extension(path, PICTURES, "chart")[1:]


def _extension(path: Path, known: Collection[str], keyword: str) -> str:
    if path.suffix.lower() not in known:
        raise InputError(
            _('The extension of "{path}" must name a format: {extensions}.'),
            "bad_value",
            keyword,
            path=printable(path, 300),
            extensions=", ".join(known),
        )
    return path.suffix.lower()
