"""Where the cells of a large file start and end, checked on its bytes with NumPy.

DuckDB lets pass rows that the line reader refuses: it drops empty cells past the last column, and
takes whatever lies between two quotes for a cell. It does refuse a row that is too short.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fourfold.model.confusion import Array

# Small enough for the processor's cache. DuckDB would drop a last line that outgrows its buffer.
WINDOW = 1 << 18
_LF, _CR, _QUOTE, _SPACE = b'\n\r" '


class _Irregular(Exception):
    pass


@dataclass
class Survey:
    separator: int
    width: int
    # The separators that end every row, past its last column.
    spare: int | None = None
    rows: int = 0
    lines: int = 0
    # The end of the text, without blank rows.
    tail: bytes = b""

    def take(self, text: bytes) -> int:
        """Check the whole rows that the text starts with, and give their length."""
        size = (text.rfind(b"\n") + 1) or (text.rfind(b"\r") + 1)
        data = np.frombuffer(text, np.uint8, size)
        ends, separators = data == _LF, data == self.separator
        breaks = ends
        if b"\r" in text:
            returns = data == _CR
            ends = ends | returns
            breaks = ends.copy()
            breaks[1:] &= ~(returns[:-1] & ~returns[1:])
        if b'"' in text and (outside := _outside_quotes(data, ends, separators)) is not None:
            ends, separators = ends & outside, separators & outside
            size = size - int(ends[::-1].argmax()) if ends.any() else 0
        if not size or (self.separator == _SPACE and _is_padded(text)):
            raise _Irregular
        self._check_widths(ends[1:size] > ends[: size - 1], separators[1:size], separators[0])
        self.lines += int(np.count_nonzero(breaks[:size]))
        return size

    def _check_widths(self, ends: Array, separators: Array, starts_empty: bool) -> None:
        rows = int(np.count_nonzero(ends))
        if not rows:
            return
        each, rest = divmod(int(np.count_nonzero(separators)) + int(starts_empty), rows)
        spare = each - (self.width - 1)
        if rest or spare < 0 or self.spare not in (None, spare):
            raise _Irregular
        if spare:
            places = np.r_[np.full(int(starts_empty), -1), np.flatnonzero(separators)]
            if (places.reshape(rows, each)[:, -spare] != np.flatnonzero(ends) - spare).any():
                raise _Irregular
        self.spare, self.rows = spare, self.rows + rows


def survey(
    path: Path, start: int, delimiter: str, width: int, is_suspect: Callable[[bytes], bool]
) -> Survey | None:
    """Of the rows from the byte `start`. None unless both readers would split them alike."""
    if not delimiter.isascii():
        return None
    found, blank = Survey(ord(delimiter), width), b' \t\r\n"' + delimiter.encode()
    with path.open("rb", buffering=0) as stream:
        while stream.seek(start) >= 0 and (text := stream.read(WINDOW)):
            is_last = len(text) < WINDOW
            text = text.rstrip(b"\r\n") + b"\n" if is_last else text
            try:
                size = found.take(text)
                if not text.isascii():
                    text[:size].decode()
            except (_Irregular, UnicodeError):
                return None
            if is_suspect(text) or (is_last and size < len(text)):
                return None
            if filled := text[:size].rstrip(blank):
                found.tail = found.tail[-4096:] + b"\n" + filled if is_last else filled
            if is_last:
                break
            start += size
    return found


def _is_padded(text: bytes) -> bool:
    return text.startswith(b" ") or any(run in text for run in (b"  ", b"\n ", b"\r "))


def _outside_quotes(data: Array, ends: Array, separators: Array) -> Array | None:
    """None if no quote can open a cell, as with inch marks."""
    quotes = np.flatnonzero(data == _QUOTE)
    # The text ends with a line end, which so stands before its first byte too.
    edges = ends | separators
    loose = edges | (data == _SPACE)
    if not loose[quotes - 1].any():
        return None
    opening, closing = quotes[::2], quotes[1::2]
    opening, closing = opening[data[opening - 1] != _QUOTE], closing[data[closing + 1] != _QUOTE]
    if not (edges[opening - 1].all() and edges[closing + 1].all()):
        raise _Irregular
    lengths = np.diff(quotes, prepend=0, append=len(data))
    outside = np.repeat(np.arange(len(lengths)) & 1 == 0, lengths)
    # Two ditto marks look like one cell of several lines that starts and ends with a separator.
    opening = opening[: len(closing)]
    if (dittos := loose[opening + 1] & loose[closing - 1]).any():
        breaks = np.flatnonzero(ends)
        if (breaks.searchsorted(opening[dittos]) != breaks.searchsorted(closing[dittos])).any():
            raise _Irregular
    return outside
