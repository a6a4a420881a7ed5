"""Writing a report to a file."""

import os
from collections.abc import Iterable
from pathlib import Path

from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.text import printable

_BY_EXTENSION = {
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
}
FORMATS = tuple(dict.fromkeys(_BY_EXTENSION.values()))


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _BY_EXTENSION:
        raise InputError(
            _('The extension of "{path}" must name a format: {extensions}.'),
            path=printable(path, 300),
            extensions=", ".join(_BY_EXTENSION),
        )
    return _BY_EXTENSION[path.suffix.lower()]


def write_whole(path: Path, text: str, inputs: Iterable[Path]) -> None:
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        if target.exists() and any(file.exists() and target.samefile(file) for file in inputs):
            raise InputError(
                _('"{path}" is an input and will not be overwritten. Choose another name.'),
                path=printable(path, 300),
            )
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            _('"{path}" cannot be written: {cause}. Check the folder.'),
            path=printable(path, 300),
            cause=cause_of(error),
        ) from None
