"""What each column of a file holds, for a client that offers them to choose from."""

import gzip
import math
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from fourfold.data import names as named
from fourfold.data.cells.numbers import split_sign
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.file import File
from fourfold.data.request import Reading, Request
from fourfold.data.sources.columns import DictSource
from fourfold.data.sources.formats import format_of, open_file
from fourfold.data.sources.impostors import refuse_impostor
from fourfold.data.sources.source import Source
from fourfold.data.unused.counts import count_column
from fourfold.data.unused.profiler import ColumnProfiler, is_filled
from fourfold.data.unused.truths import are_apart
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize, numeral

_FIRST_ROWS, _MOST_SPELLINGS, _CELLS_AT_ONCE, _NUMBERS_TRIED = 6, 60, 100_000, 500
_EARLY_ROWS, _ROWS_OF_A_SMALL_FILE, _WIDEST = 1000, 100_000, 2000
_MOST_CODES, _NO_RESULT = 12, (8, 9, 88, 98, 99, 999, 9999)


@dataclass(frozen=True)
class Label:
    key: str
    spelling: str
    rows: int


@dataclass(frozen=True)
class Column:
    name: str
    early_cells: Sequence[str] = field(repr=False)
    # The commonest first. None if they are too many to be labels.
    labels: Sequence[Label] | None
    # Some of its numbers; none if it holds words.
    numbers: Sequence[float]

    @property
    def first_cells(self) -> Sequence[str]:
        return self.early_cells[:_FIRST_ROWS]

    @property
    def classes(self) -> list[Label]:
        return [label for label in self.labels or () if label.key not in MISSING]

    @property
    def holds_codes(self) -> bool:
        """Whether it has a few whole numbers, and one stands apart as 9 does in 1, 2, 3, 9."""
        if not (self.labels and 2 < len(self.numbers) <= _MOST_CODES):
            return False
        scale = sorted(number for number in self.numbers if number not in _NO_RESULT)
        apart = [number for number in self.numbers if number in _NO_RESULT]
        is_a_scale = scale and scale[0] in (0, 1) and scale[-1] - scale[0] <= len(scale)
        are_whole = all(number.is_integer() for number in scale)
        return bool(is_a_scale and are_whole and apart) and min(apart) > scale[-1] + 1


@dataclass(frozen=True)
class Preview:
    columns: Mapping[str, Column]
    rows: int
    sheets: Sequence[str]
    sheet: str | None
    # The first cells of a first column that has no name.
    row_names: Sequence[str] = ()
    # Whether it has seen every row.
    is_whole: bool = True
    # All the columns in their order, even those with the name of an earlier one.
    in_order: Sequence[Column] = ()

    @property
    def repeated_names(self) -> list[str]:
        times = Counter(each.name for each in self.in_order)
        return [name for name in times if times[name] > 1]


def preview(file: File, reading: Reading, most_cells: int, most_columns: int) -> Preview:
    """What each column holds. A file with more cells or columns than these is refused."""
    refuse_impostor(file)
    with open_file(file, _request_nothing(reading)) as source:
        return _summarize(source.for_preview(), file, most_cells, most_columns)


def preview_of_the_top(file: File, reading: Reading, is_large: bool) -> Preview:
    """The same of its first rows, which are few if it `is_large`."""
    refuse_impostor(file)
    most_rows = _EARLY_ROWS if is_large else _ROWS_OF_A_SMALL_FILE
    with open_file(file, _request_nothing(reading)) as source:
        return _summarize(source.for_preview(), file, math.inf, _WIDEST, most_rows)


def _request_nothing(reading: Reading) -> Request:
    # With `skip`, a header that looks like a case is left for the real reading to refuse.
    reading = replace(reading, skip=reading.skip or 0)
    return Request({}, answers=(), has_truth=False, reading=reading)


def _summarize(
    source: Source, file: File, most_cells: float, most_columns: int, most_rows: int | None = None
) -> Preview:
    def check(rows: int) -> None:
        if rows * width > most_cells or width > most_columns:
            message = _("{file} has too many rows or columns. Keep only those that you need.")
            raise InputError(message, "over_limit", file=file.name)

    names = source.columns
    width, size = len(names), 0
    check(0 if most_rows else source.count_rows() or 0)
    rows = iter(source.head(range(width), most_rows))
    tallies: list[Counter[str]] = [Counter() for _name in names]
    first: list[tuple[str, ...]] = []
    while batch := list(islice(rows, max(_CELLS_AT_ONCE // (width or 1), _FIRST_ROWS))):
        check(size := size + len(batch))
        columns = list(zip(*batch, strict=True))
        first = first or [cells[:_EARLY_ROWS] for cells in columns]
        for tally, cells in zip(tallies, columns, strict=False):
            if len(tally) <= _MOST_SPELLINGS:
                tally.update(cells)
    first += [()] * width
    found = [_column(*each) for each in zip(names, first, tallies, strict=False) if each[0].strip()]
    has_row_names = width and not names[0].strip()
    row_names = list(first[0][:_FIRST_ROWS]) if has_row_names else []
    by_name = {each.name: each for each in found}
    return Preview(by_name, size, source.sheets, source.sheet, row_names, size != most_rows, found)


def _column(name: str, first: Sequence[str], tally: Counter[str]) -> Column:
    labels: dict[str, Label] = {}
    for text, rows in tally.most_common(_NUMBERS_TRIED):
        key = label_key(text)
        known = labels.get(key, Label(key, (text).strip(), 0))
        labels[key] = Label(key, known.spelling, known.rows + rows)
    read = [numeral(split_sign(key)[1].strip()) for key in labels.keys() - MISSING]
    numbers = [each.value for each in read if each]
    commonest = sorted(labels.values(), key=lambda label: -label.rows)
    return Column(
        # A form would not give back a line break as it was, and names match whatever their spaces.
        " ".join(name.split()),
        list(first),
        commonest if len(tally) <= _MOST_SPELLINGS else None,
        numbers if 10 * len(numbers) >= 9 * len(read) else [],
    )


def plain_count(preview: Preview, used: Mapping[str, str]) -> str | None:
    """The column that a reading of the `used` ones would take for the count."""
    columns = {name: list(each.early_cells) for name, each in preview.columns.items()}
    if any(len(cells) < preview.rows for cells in columns.values()):
        return None
    source = DictSource(columns, _request_nothing(Reading()), Workspace(""))
    try:
        return count_column(ColumnProfiler(columns, lambda: [source]), used, preview.rows)
    except InputError:
        return None


def is_doubtful_truth(truth: Column, labels: Iterable[Column], scores: Sequence[Column]) -> bool:
    """Whether one of the other `labels` could be the truth too, or it may be the model's answer."""
    for name in (each.name for each in labels if each is not truth):
        if named.rivals_the_truth(name, truth.name):
            return True
        if named.usual("truth", [name]) and named.rivals_the_truth(truth.name, name):
            return True
    return named.is_also_an_answer(truth.name) and bool(scores) and _follows(truth, scores)


def _follows(truth: Column, scores: Sequence[Column]) -> bool:
    keys = np.array([label_key(cell) for cell in truth.early_cells])
    known = np.array([*map(is_filled, keys)], bool)
    columns = np.array([[*map(_number, each.early_cells)] for each in scores])
    if len(truth.classes) == 2:
        is_first = keys == truth.classes[0].key
        rows = (known & ~np.isnan(score) for score in columns)
        return any(are_apart(is_first[at], s[at]) for at, s in zip(rows, columns, strict=True))
    risks = np.nan_to_num(columns[~((columns < 0) | (columns > 1)).any(axis=1)])[:, known]
    highest = risks.argmax(axis=0) if len(risks) > 1 else []
    return len(risks) > 1 and len({*zip(highest, keys[known], strict=True)}) == len({*highest})


def _number(cell: str) -> float:
    return found.value if (found := numeral(normalize(cell))) else np.nan


_CHUNK = 1 << 20


def unpacked_size(file: File, limit: int) -> int:
    """The size of a file once unpacked; past `limit`, any larger number.

    A damaged file is left for its reader to refuse.
    """
    size = 0
    with suppress(OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile):
        if of_format := format_of(file).unpacked_size:
            size = of_format(file)
        elif file.is_gzipped:
            with gzip.open(file.path) as stream:
                while size <= limit and (chunk := stream.read(_CHUNK)):
                    size += len(chunk)
        else:
            with zipfile.ZipFile(file.path) as archive:
                size = sum(member.file_size for member in archive.infolist())
    return max(size, file.path.stat().st_size)
