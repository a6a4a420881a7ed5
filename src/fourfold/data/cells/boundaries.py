"""Where the cells of a large file start and end, checked on its bytes with NumPy.

DuckDB lets pass rows that the line reader refuses: it drops empty cells past the last column, and
takes whatever lies between two quotes for a cell. It does refuse a row that is too short.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fourfold.core.confusion import Array

# Small enough that its arrays stay in the processor's cache, and are not mapped afresh each time.
WINDOW = 120_000
# DuckDB would drop a last line that outgrows its buffer, and say nothing.
_LONGEST_ROW = 1 << 20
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

    def take(self, text: bytes) -> int:
        """Check the whole rows that the text starts with, and give their length."""
        size = (text.rfind(b"\n") + 1) or (text.rfind(b"\r") + 1)
        if not size:
            return 0
        data = np.frombuffer(text, np.uint8, size)
        ends, separators = data == _LF, data == self.separator
        if b"\r" in text:
            ends |= data == _CR
        if b'"' in text and (outside := _outside_quotes(data, ends, separators)) is not None:
            ends, separators = ends & outside, separators & outside
            size = ends.tobytes().rfind(1) + 1
        if self.separator == _SPACE and _is_padded(text):
            raise _Irregular
        if not size:
            return 0
        self._check_widths(ends[1:size] > ends[: size - 1], separators[1:size], separators[0])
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
    found, wanted = Survey(ord(delimiter), width), WINDOW
    with path.open("rb", buffering=0) as stream:
        while wanted <= _LONGEST_ROW:
            stream.seek(start)
            text = stream.read(wanted)
            if is_last := len(text) < wanted:
                text = text.rstrip(b"\r\n") + b"\n"
            try:
                size = found.take(text)
                if not text.isascii():
                    text[:size].decode()
            except (_Irregular, UnicodeError):
                break
            if is_suspect(text):
                break
            if is_last:
                return found if size == len(text) else None
            start, wanted = start + size, WINDOW if size else 4 * wanted
    return None


def _is_padded(text: bytes) -> bool:
    return text.startswith(b" ") or any(run in text for run in (b"  ", b"\n ", b"\r "))


def _outside_quotes(data: Array, ends: Array, separators: Array) -> Array | None:
    """None if no quote can open a cell, as with inch marks."""
    quotes, edges = _bits(data == _QUOTE), _bits(ends | separators)
    loose = edges | _bits(data == _SPACE)
    if not (quotes & _after(loose, first=1)).any():
        return None
    inside = _odd_so_far(quotes)
    opening, closing = quotes & inside & ~_after(quotes), quotes & ~inside & ~_before(quotes)
    if (opening & ~_after(edges, first=1) | closing & ~_before(edges)).any():
        raise _Irregular
    # Two ditto marks look like one cell of several lines that starts and ends with a separator.
    if (starts := opening & _before(loose)).any() and (_bits(ends) & inside).any():
        first, last = (np.flatnonzero(_mask(bits, len(data))) for bits in (opening, closing))
        first, breaks = first[: len(last)], np.flatnonzero(ends)
        dittos = _mask(starts, len(data))[first] & _mask(loose, len(data))[last - 1]
        if (dittos & (breaks.searchsorted(first) != breaks.searchsorted(last))).any():
            raise _Irregular
    return _mask(~inside, len(data))


def _bits(mask: Array) -> Array:
    """A bit for each byte of the text, so that one operation takes 64 of them."""
    words = np.zeros(len(mask) // 64 + 1, "<u8")
    words.view(np.uint8)[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return words


def _mask(bits: Array, size: int) -> Array:
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little").view(bool)


def _after(bits: Array, first: int = 0) -> Array:
    moved = bits << 1
    moved[1:] |= bits[:-1] >> 63
    moved[:1] |= first
    return moved


def _before(bits: Array) -> Array:
    moved = bits >> 1
    moved[:-1] |= bits[1:] << 63
    return moved


def _odd_so_far(bits: Array) -> Array:
    for step in (1, 2, 4, 8, 16, 32):
        bits = bits ^ (bits << step)
    bits[1:] ^= -np.bitwise_xor.accumulate(bits[:-1] >> 63)
    return bits
