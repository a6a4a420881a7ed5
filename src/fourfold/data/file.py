"""A file given by the user, and its text as plain UTF-8 on disk."""

import errno
import gzip
import importlib
import io
import os
import re
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from fourfold.core.limits import LONGEST_LINE
from fourfold.core.paths import expanded
from fourfold.errors import Code, InputError, option
from fourfold.i18n import _
from fourfold.progress import progress
from fourfold.text import printable, quoted

_CHUNK = 1 << 20


@dataclass(frozen=True)
class File:
    """A file that the user named or uploaded; `-` is standard input."""

    given: str
    # Where an upload is kept. `given` is then only what its sender called it.
    stored: Path | None = None
    # Whether it is that of --truth-file, which has options of its own.
    has_the_truth: bool = field(default=False, compare=False, kw_only=True)
    # The same for --baseline-file.
    is_the_baseline: bool = field(default=False, compare=False, kw_only=True)

    @property
    def path(self) -> Path:
        if self.stored:
            return self.stored
        return expanded(self.given).absolute()

    @property
    def origin(self) -> Path:
        """The path that no output may overwrite. Standard input may be a file too."""
        return Path("/dev/stdin") if self.given == "-" else self.path

    @property
    def name(self) -> str:
        """The name that messages show."""
        return _("standard input") if self.given == "-" else quoted(self.given, 300)

    @property
    def extension(self) -> str:
        return Path(self.given.lower().removesuffix(".gz")).suffix

    @property
    def is_gzipped(self) -> bool:
        return self.given.lower().endswith(".gz")

    @property
    def is_on_disk(self) -> bool:
        """False for standard input and pipes, which cannot be read twice."""
        return self.given != "-" and os.path.isfile(self.path)  # noqa: PTH113 (it never raises)

    @property
    def copy(self) -> Path | None:
        """Where the text of a pipe is kept, once it has been read."""
        return None

    def option_error(self, message: str, code: Code, keyword: str, **values: object) -> InputError:
        """An error that --sheet or --encoding would settle, or else the file's own option."""
        own = "truth_" * self.has_the_truth + "baseline_" * self.is_the_baseline + keyword
        message = message.replace(option(keyword), option(own))
        return InputError(message, code, own, **{"file": self.name, **values})

    def check(self) -> None:
        if problem := self._problem():
            raise InputError(problem, "unreadable_file", file=self.name)

    def _problem(self) -> str | None:
        if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", self.given):
            return _("{file} is a URL, and fourfold never uses the network. Download it first.")
        if self.given == "-":
            if sys.stdin is None or sys.stdin.closed:
                return _("Standard input is closed. Pipe the data in, or name a file.")
            return None
        absent = _("There is no file {file}. Check its name and folder.")
        try:
            if stat.S_ISDIR(self.path.stat().st_mode):
                return _("{file} is a directory. Name the files in it instead.")
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return absent
        except OSError as error:
            # On Windows, a name that no file can have, such as *.csv.
            if error.errno == errno.EINVAL:
                return absent
            if error.errno != errno.ELOOP:
                raise
            return _("{file} leads to a loop of symbolic links. Name the real file.")
        return None

    def library(self, name: str, extra: str) -> Any:
        """The optional library that reads this file's format."""
        try:
            return importlib.import_module(name)
        except ImportError:
            raise InputError(
                _(
                    "Reading {file} needs {library}. In fourfold's folder, run: "
                    'pip install ".[{extra}]"'
                ),
                "missing_library",
                file=self.name,
                library=name,
                extra=extra,
            ) from None

    def out_of_memory(self) -> InputError:
        return InputError(
            _(
                "There is not enough memory to read {file}. Free some, or if it has scores, floor "
                "them to a grid with --resolution."
            ),
            "over_limit",
            file=self.name,
        )

    def damaged(self, kind: str) -> InputError:
        return InputError(
            _(
                "{file} is damaged, cut short or not in the {kind} format. Export it again, "
                "or give it the extension of its real format."
            ),
            "damaged_file",
            file=self.name,
            kind=kind,
        )

    def undecodable(self, encoding: str | None) -> InputError:
        return self.option_error(
            _(
                "{file} is not {encoding} text. Name its encoding with --encoding, for example "
                "cp1252 for a CSV file from Excel on Windows, or utf-16. If it is not text, "
                "unpack it or give it its format's extension."
            ),
            "wrong_encoding",
            "encoding",
            encoding=printable(encoding or "UTF-8"),
        )

    def line_too_long(self) -> InputError:
        return InputError(
            _("{file} has a line of more than 16 MB, which is the limit. Check its line ends."),
            "over_limit",
            file=self.name,
        )

    def row(self, rank: int) -> str:
        return _("{file}, row {row}").format(file=self.name, row=rank)

    def place(self, line: int) -> str:
        return _("{file}, line {line}").format(file=self.name, line=line)

    @contextmanager
    def path_for_duckdb(self) -> Iterator[Path]:
        """The path, or that of a copy if it is not valid UTF-8, which DuckDB requires."""
        self.open().close()  # the system says why it cannot be opened; DuckDB would not
        if not re.search("[\ud800-\udfff]", str(self.path)):
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            yield shutil.copyfile(self.path, Path(folder) / "copy")

    @contextmanager
    def as_utf8(self, encoding: str | None, limit_lines: bool = True) -> Iterator[Path]:
        """The file itself if it is plain UTF-8, else a copy that lasts as long as the block."""
        gzipped = self.is_gzipped
        try:
            with ExitStack() as stack:
                if self.is_on_disk and not (gzipped or encoding):
                    yield stack.enter_context(self.path_for_duckdb())
                    return
                raw = sys.stdin.buffer if self.given == "-" else stack.enter_context(self.open())
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "text"
                with progress(self.name, lambda: self.share_read(raw)):
                    self._copy(gzip.open(raw) if gzipped else raw, encoding, copy, limit_lines)  # noqa: SIM115
                yield copy
        except UnicodeError:
            raise self.undecodable(encoding) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise self.damaged("gzip") from None

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def share_read(self, stream: IO[Any]) -> float | None:
        return stream.tell() / self.path.stat().st_size if self.path.is_file() else None

    def _copy(self, stream: Any, encoding: str | None, copy: Path, limit_lines: bool) -> None:
        try:
            text = io.TextIOWrapper(stream, encoding or "utf-8")
        except LookupError:
            raise self.option_error(
                _("--encoding {name} is unknown. Try cp1252, latin-1, utf-16 or utf-8."),
                "bad_value",
                "encoding",
                name=quoted(encoding),
            ) from None
        line = 0
        try:
            with copy.open("w", encoding="utf-8", newline="") as target:
                while chunk := text.read(_CHUNK):
                    first, last = chunk.find("\n"), chunk.rfind("\n")
                    if limit_lines and line + (len(chunk) if first < 0 else first) > LONGEST_LINE:
                        raise self.line_too_long()
                    line = line + len(chunk) if last < 0 else len(chunk) - last - 1
                    target.write(chunk)
        finally:
            text.detach()  # standard input is not ours to close


def files_of(data: Any) -> list[File]:
    """The files that `data` names, or none for data in memory."""
    paths = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(path, str | os.PathLike | File) for path in paths):
        return [path if isinstance(path, File) else File(os.fsdecode(path)) for path in paths]
    return []


@dataclass(frozen=True)
class _Replayed(File):
    """Standard input or a pipe, copied once so that it can be read again until `stack` closes."""

    stack: ExitStack = field(default_factory=ExitStack, compare=False)
    copies: list[Path] = field(default_factory=list, compare=False)

    @property
    def copy(self) -> Path | None:
        return next(iter(self.copies), None)

    @contextmanager
    def as_utf8(self, encoding: str | None, limit_lines: bool = True) -> Iterator[Path]:
        if not self.copies:
            self.copies.append(self.stack.enter_context(super().as_utf8(encoding, limit_lines)))
        try:
            yield self.copies[0]
        except UnicodeError:
            raise self.undecodable(encoding) from None


def replayable(source: Any, stack: ExitStack) -> Any:
    """The same source, which can be read again until `stack` closes."""
    files = files_of(source)
    return [
        f if f.is_on_disk or isinstance(f, _Replayed) else _Replayed(f.given, f.stored, stack)
        for f in files
    ] or source


def holding_the_truth(source: Any) -> Any:
    """The same source, whose errors name the options of --truth-file."""
    return [replace(file, has_the_truth=True) for file in files_of(source)] or source
