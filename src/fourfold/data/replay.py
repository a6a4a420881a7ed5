"""Standard input and pipes, kept so that they can be read more than once."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourfold.data.file import File
from fourfold.data.one_source import files_of


@dataclass(frozen=True)
class _Replayed(File):
    """Its copy as text lasts until `stack` closes."""

    stack: ExitStack = field(default_factory=ExitStack, compare=False)
    copies: list[Path] = field(default_factory=list, compare=False)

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
    return [_Replayed(f.given, f.stored, stack) if _is_a_stream(f) else f for f in files] or source


def _is_a_stream(file: File) -> bool:
    return file.given == "-" or not os.path.isfile(file.path)  # noqa: PTH113 (it never raises)
