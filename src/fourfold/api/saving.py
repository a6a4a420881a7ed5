"""Writing a report to a file."""

import io
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.text import printable


def expanded(path: str | os.PathLike[str]) -> Path:
    """As in a shell, a ~ before what is no user's name is part of the file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def refuse_overwriting(path: Path, inputs: Iterable[Path], keyword: str = "output") -> None:
    for file in inputs:
        # A terminal may be both read and written.
        with suppress(OSError):
            if path.samefile(file) and not path.is_char_device():
                raise InputError(
                    _('"{path}" is an input and will not be overwritten. Choose another name.'),
                    "unwritable_output",
                    keyword,
                    path=printable(path, 300),
                )


def write_whole(
    path: Path, content: bytes | IO[bytes], inputs: Iterable[Path], keyword: str = "output"
) -> None:
    """A regular file is replaced in one step. A pipe or a device is written through."""
    refuse_overwriting(path, inputs, keyword)
    content = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        old = None
        with suppress(FileNotFoundError):
            old = path.stat()
        if old and (descriptor := _descriptor_behind(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                shutil.copyfileobj(content, stream)
        elif old and not stat.S_ISREG(old.st_mode):
            with path.open("wb") as stream:
                shutil.copyfileobj(content, stream)
        else:
            _replace(path.resolve(), content, old)
    except OSError as error:
        raise unwritable(path, error, keyword) from None


def unwritable(path: Path, error: OSError, keyword: str) -> InputError:
    return InputError(
        _('"{path}" cannot be written: {cause}. Check the folder.'),
        "unwritable_output",
        keyword,
        path=printable(path, 300),
        cause=cause_of(error),
    )


def _descriptor_behind(path: Path) -> int | None:
    """/dev/stdout may lead to a regular file, such as a log that the shell appends to."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _replace(target: Path, content: IO[bytes], old: os.stat_result | None) -> None:
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    mode = old.st_mode & stat.S_IRWXU if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            shutil.copyfileobj(content, stream)
        if old:
            _copy_rights(old, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_rights(old: os.stat_result, draft: Path) -> None:
    mode, new = old.st_mode & 0o777, draft.stat()
    if new.st_gid != old.st_gid:
        try:
            os.chown(draft, -1, old.st_gid)
        except OSError:
            # Another group gets no more than everyone had.
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    # Some file systems have no modes, and only root may give a file away.
    with suppress(OSError):
        draft.chmod(mode)
        if new.st_uid != old.st_uid:
            os.chown(draft, old.st_uid, -1)
