"""Checks of where a client is asked to write, made before the work."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fourfold.core.paths import expanded
from fourfold.data.workspace import refusing_a_full_disk
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.questions.question import without_warnings
from fourfold.report.formats import WRITERS, picture_format, text_writer, writer_for
from fourfold.report.saving import (
    all_or_none,
    descriptor_behind,
    refuse_overwriting,
    refuse_sharing,
)
from fourfold.text import quoted

__all__ = [
    "WRITERS",
    "all_or_none",
    "check_outputs",
    "is_a_document",
    "is_for_programs",
    "refusing_a_full_disk",
    "without_warnings",
]


def is_a_document(format: str) -> bool:
    """Whether it is the content of a file, and not text for a terminal."""
    return text_writer(format).name != "text"


def is_for_programs(format: str) -> bool:
    """Whether it has only data, so that nobody would read a caution in it."""
    return text_writer(format).name in ("csv", "json")


def check_outputs(
    printed: str,
    reports: Sequence[str],
    charts: Sequence[tuple[str, str]],
    mistakes: str | None,
    config: Path | None,
) -> None:
    """Before the work, so that a slip in a name does not waste it."""
    text_writer(printed)
    outputs = [("output", expanded(path)) for path in reports]
    for _keyword, path in outputs:
        writer_for(path)
    for _kind, file in charts:
        picture_format(expanded(file))
        outputs.append(("chart", expanded(file)))
    if mistakes is not None:
        outputs.append(("mistakes", expanded(mistakes)))
    for keyword, path in outputs:
        if _is_standard_output(path):
            message = _("Standard output already goes to {path}. Give each output its own file.")
            raise InputError(message, "conflicting_options", keyword, path=quoted(path, 300))
        refuse_overwriting(path, [config] if config else [], keyword)
    refuse_sharing(outputs)


def _is_standard_output(path: Path) -> bool:
    """Whether replacing it would lose what is printed. A link to /dev/stdout is written through."""
    with suppress(OSError, ValueError, AttributeError):
        printed = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(printed.st_mode) and os.path.samestat(printed, path.stat()):
            return descriptor_behind(path) is None
    return False
