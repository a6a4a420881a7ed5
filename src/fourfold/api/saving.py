"""Writing a report to a file."""

import os
from collections.abc import Iterable
from pathlib import Path

from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.text import printable


def write_whole(path: Path, content: bytes, inputs: Iterable[Path]) -> None:
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        if target.exists() and any(file.exists() and target.samefile(file) for file in inputs):
            raise InputError(
                _('"{path}" is an input and will not be overwritten. Choose another name.'),
                "unwritable_output",
                "output",
                path=printable(path, 300),
            )
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            _('"{path}" cannot be written: {cause}. Check the folder.'),
            "unwritable_output",
            "output",
            path=printable(path, 300),
            cause=cause_of(error),
        ) from None
