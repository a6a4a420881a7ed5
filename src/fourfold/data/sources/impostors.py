"""Files that have a data file's name and not its data, such as a Git LFS pointer.

They are looked for only once a reading has failed, and before a preview.
"""

import re
from contextlib import suppress
from pathlib import Path

from fourfold.data.file import File
from fourfold.data.readers.sheet_survey import has_password
from fourfold.errors import InputError
from fourfold.i18n import N_, _

_START, _LONGEST_LOCK = 2048, 400
_ANNEX = N_("{file} is a git-annex pointer, and not the data. Fetch them with: git annex get")
_DVC = N_("{file} is kept by DVC, and only its pointer is here. Fetch the data with: dvc pull")
_LOCK = N_(
    "{file} is the lock file that a spreadsheet program keeps beside an open workbook. Name the "
    "workbook itself."
)
_PASSWORD = N_(
    "{file} is a workbook that is encrypted with a password. Open it in a spreadsheet program, and "
    "save a copy with no password."
)
_SHORTCUT = N_(
    "{file} is a shortcut, and not the data. Name the file that it leads to, or download that."
)
# By what the file starts with.
_MESSAGES = {
    rb"version https://(git-lfs|hawser)\.github\.com/spec/": N_(
        "{file} is a Git LFS pointer, and not the data. Fetch them with: git lfs pull"
    ),
    rb"(/|(\.\./)*\.git/)annex/objects/": _ANNEX,
    rb"((md5|frozen|wdir): .*\n)*(outs|deps):\r?\n *- +(md5|hash|path|etag|checksum): ": _DVC,
    rb"(?is)(<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(!doctype html|html|head|body|meta|table)[\s>]": N_(
        "{file} is a web page, and not a file of data. If it was saved in place of a download, "
        "download the raw file. If it shows the table, open it in a spreadsheet program and save "
        "it as a workbook."
    ),
    rb"(<\?xml[^>]*>\s*)?<Error><Code>|40[0-4]: [A-Z][A-Za-z ]+\s*\Z": N_(
        "{file} holds a server's error message, and not the data. Download it again."
    ),
    rb"\0\x05\x16\x07": N_(
        "{file} holds what macOS notes about another file, and no data. Name that file, whose "
        'name lacks the first "._".'
    ),
    rb"L\0\0\0\x01\x14\x02\0|book\0\0\0\0mark|\[InternetShortcut\]": _SHORTCUT,
}


def refuse_impostor(file: File) -> None:
    """Raise an error that says what the file is, if it is one of these."""
    message = None
    with suppress(OSError, ValueError):  # the reading has its own words for these
        message = _kind_of(file) if file.is_on_disk or file.copy else _kind_of_absent(file)
    if message:
        raise InputError(_(message), "unreadable_file", file=file.name) from None


def _kind_of(file: File) -> str | None:
    with (file.copy or file.path).open("rb") as stream:
        start = stream.read(_START)
        if has_password(stream):
            return _PASSWORD
    name = Path(file.given).name
    if name.startswith(".~lock.") or (name.startswith("~$") and _is_an_owner(start)):
        return _LOCK
    text = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((message for form, message in _MESSAGES.items() if re.match(form, text)), None)


def _is_an_owner(content: bytes) -> bool:
    """Whether it may be what Excel keeps in its lock file: a name, after a byte for its length."""
    return len(content) < _LONGEST_LOCK and (not content or content[0] < 0x20 or b"\0" in content)


def _kind_of_absent(file: File) -> str | None:
    path = file.path
    if path.is_symlink() and "annex/objects" in path.readlink().as_posix():
        return _ANNEX
    return _DVC if not path.exists() and Path(f"{path}.dvc").exists() else None
