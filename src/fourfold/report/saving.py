"""Writing a report to a file."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, NamedTuple

from fourfold.errors import InputError, cause_of, option
from fourfold.i18n import _
from fourfold.interrupts import stop_if_interrupted, uninterrupted
from fourfold.text import printable, quoted

# Windows gives either for a file that is open.
_ACCESS_DENIED, _SHARING_VIOLATION = 5, 32


class _Draft(NamedTuple):
    """A temporary file that will replace an output."""

    file: Path
    # What it will replace; and that as the user named it, with the option.
    target: Path
    path: Path
    keyword: str


_drafts: ContextVar[list[_Draft] | None] = ContextVar("drafts", default=None)


def refuse_overwriting(path: Path, inputs: Iterable[Path], keyword: str = "output") -> None:
    """Raise `InputError` if the path is one of the inputs, is read-only or is in use."""
    for file in inputs:
        if _identity(path) == _identity(file) and os.path.exists(file):  # noqa: PTH110
            raise InputError(
                _('"{path}" is an input and will not be overwritten. Choose another name.'),
                "unwritable_output",
                keyword,
                path=printable(path, 300),
            )
    if _is_read_only(path):
        message = _("{path} is read-only and will not be replaced. Choose another name.")
        raise InputError(message, "unwritable_output", keyword, path=quoted(path, 300))
    if _is_in_use(path):
        raise _in_use(path, keyword)


def _is_in_use(path: Path) -> bool:
    """Whether Windows would refuse to replace the file, because a program has it open."""
    try:
        if path.is_file():
            # This changes nothing, and needs the same access as replacing it.
            (file := path.resolve()).rename(file)
    except OSError as error:
        return getattr(error, "winerror", None) == _SHARING_VIOLATION
    return False


def _in_use(path: Path, keyword: str) -> InputError:
    message = _(
        "{path} cannot be replaced. If it is open in Word, Excel or another program, close it. "
        "Otherwise, choose another name."
    )
    return InputError(message, "unwritable_output", keyword, path=quoted(path, 300))


def _is_read_only(path: Path) -> bool:
    """Whether the file is marked read-only, which would stop neither a rename nor root."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG(mode := path.stat().st_mode) and descriptor_behind(path) is None:
            return not (mode & 0o222 and os.access(path, os.W_OK))
    return False


def refuse_sharing(outputs: Iterable[tuple[str, Path]]) -> None:
    """Raise `InputError` if two outputs, each with its option, are one file under any name."""
    seen: dict[Hashable, str] = {}
    for keyword, path in outputs:
        if (file := _identity(path)) not in seen:
            seen[file] = keyword
        elif seen[file] == keyword == "chart":
            message = _("Two charts would be saved as {path}. Give each its own file.")
            raise InputError(message, "bad_value", "chart", path=quoted(path, 300))
        else:
            raise InputError(
                _("Two outputs ({options}) would be saved as {path}. Give each its own file."),
                "conflicting_options",
                keyword,
                options=option(*dict.fromkeys((seen[file], keyword))),
                path=quoted(path, 300),
            )


def _identity(path: Path) -> Hashable:
    """A key that all the names of a file share, even before it exists."""
    with suppress(OSError, ValueError):
        found = path.stat()
        # A terminal may be both read and written, and /dev/null takes anything.
        if stat.S_ISCHR(found.st_mode):
            return object()
        # Some network drives give every file the number 0.
        if found.st_ino:
            return found.st_dev, found.st_ino
    with suppress(OSError, ValueError):
        path = Path(os.path.realpath(path))
    return str(path).casefold() if sys.platform in ("win32", "darwin") else str(path)


@contextmanager
def all_or_none() -> Iterator[list[_Draft]]:
    """A block whose files replace the old ones at its end, and only if it gets there."""
    if (drafts := _drafts.get()) is not None:
        yield drafts
        return
    token = _drafts.set(drafts := [])
    try:
        yield drafts
        with uninterrupted():
            stop_if_interrupted()
            for draft in drafts:
                try:
                    draft.file.replace(draft.target)
                except OSError as error:
                    if getattr(error, "winerror", None) in (_ACCESS_DENIED, _SHARING_VIOLATION):
                        raise _in_use(draft.path, draft.keyword) from None
                    raise unwritable(draft.path, error, draft.keyword) from None
    finally:
        with uninterrupted():
            _drafts.reset(token)
            for draft in drafts:
                with suppress(OSError):
                    draft.file.unlink()


def write_whole(
    path: Path, content: bytes | IO[bytes], inputs: Iterable[Path], keyword: str = "output"
) -> None:
    """Replace a regular file in one step, or write through to a pipe or a device."""
    refuse_overwriting(path, inputs, keyword)
    stop_if_interrupted()
    content = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        old = None
        with suppress(FileNotFoundError):
            old = path.stat()
        if old and (descriptor := descriptor_behind(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                shutil.copyfileobj(content, stream)
        elif old and not stat.S_ISREG(old.st_mode):
            with path.open("wb") as stream:
                shutil.copyfileobj(content, stream)
        else:
            target = path.resolve()
            file = target.with_name(f".{os.urandom(8).hex()}.part")
            with all_or_none() as drafts:
                drafts.append(_Draft(file, target, path, keyword))
                _write_draft(file, content, old)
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


def descriptor_behind(path: Path) -> int | None:
    """The open descriptor that the path leads to through /dev/fd, as /dev/stdout does, or None.

    Its file may be a log that the shell appends to, and must not be replaced.
    """
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _write_draft(draft: Path, content: IO[bytes], old: os.stat_result | None) -> None:
    """Create the draft, which is at no time more readable than the file that it will replace."""
    mode = old.st_mode & stat.S_IRWXU if old else 0o666
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        shutil.copyfileobj(content, stream)
    if old:
        _copy_rights(old, draft)


def _copy_rights(old: os.stat_result, draft: Path) -> None:
    """Give the draft the old file's group, mode and owner, so that the same people can read it."""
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
