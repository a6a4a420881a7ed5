"""From a file to the document that it stores, or to a refusal that names the cause."""

import json
import math
import re
from contextlib import suppress
from typing import Any, get_args

from fourfold.core.rule import Outcome
from fourfold.data.file import File
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _

Node = dict[str, Any]

_SCHEMA = 1
# How every release starts a report.
_OPENING = re.compile(r'\s*\{\s*"schema":\s*\d+,\s*"kind":\s*"\w+",\s*"version":')


def _starts_as_a_report(content: bytes) -> bool:
    start = content[:1024]
    return bool(_OPENING.match(start.decode(json.detect_encoding(start), "replace")))


def is_a_report(file: File) -> bool:
    """Whether it starts as a stored report does. A pipe is not looked at."""
    with suppress(OSError):
        if file.is_on_disk and file.extension != ".jsonl":
            with file.open() as stream:
                return _starts_as_a_report(stream.read(1024))
    return False


def read_document(file: File) -> Node:
    content = _content(file)
    try:
        # Bytes may be UTF-16, as PowerShell redirects them.
        document = json.loads(
            content, parse_float=_finite, parse_int=_whole, parse_constant=_finite
        )
    except (ValueError, RecursionError):
        raise (damaged(file) if _starts_as_a_report(content) else _no_report(file)) from None
    if not isinstance(document, dict) or type(schema := document.get("schema")) is not int:
        raise _no_report(file)
    if schema > _SCHEMA:
        raise InputError(
            _(
                "{file} has schema {schema}, from a later release. This one reads schema {known}: "
                "upgrade fourfold to open it."
            ),
            "unreadable_file",
            file=file.name,
            schema=schema,
            known=_SCHEMA,
        )
    if schema < _SCHEMA or not all(type(document.get(k)) is str for k in ("kind", "version")):
        raise _no_report(file)
    if not _is_sound(document):
        raise damaged(file)
    return document


def _content(file: File) -> bytes:
    try:
        file.check()
        if file.is_on_disk and not file.is_gzipped:
            return file.path.read_bytes()
        with file.as_utf8(None, limit_lines=False) as copy:
            return copy.read_bytes()
    except OSError as error:
        message = _("{file} cannot be read: {cause}.")
        raise InputError(
            message, "unreadable_file", file=file.name, cause=cause_of(error)
        ) from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _is_sound(document: Node) -> bool:
    """Whether it has what decides the outcome, so that a damaged report can never pass."""
    cautions, rules = document.get("cautions"), document.get("requirements", [])
    return (
        type(document.get("level")) is float
        and type(document.get("settings")) is dict
        and type(cautions) is type(rules) is list
        and all(type(each) is dict for each in (*cautions, *rules))
        and all(type(each.get(key)) is str for each in cautions for key in ("code", "message"))
        and all(each.get("outcome") in get_args(Outcome) for each in rules)
    )


def _no_report(file: File) -> InputError:
    message = _("{file} is not a report of fourfold's. Give one that was saved as .json.")
    return InputError(message, "unreadable_file", file=file.name)


def damaged(file: File) -> InputError:
    message = _("{file} is a report that is cut short or damaged. Save it again.")
    return InputError(message, "damaged_file", file=file.name)
