"""An unused column that may say how many cases each row stands for."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from fourfold.data import names as named
from fourfold.data.request import LABELS, keyword_of
from fourfold.data.unused.people import holds_people
from fourfold.data.unused.profiler import FIRST_ROWS, ColumnProfiler, is_filled
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize, numeral, quoted

# A table has at least this share of the cells that its levels could make. Cases that a score or a
# name tells apart have a half at most.
_FULL = 2 / 3
# A column is an id even if a few rows share one.
_DISTINCT_IDS = 0.9
# n counts that span r values are all different by chance about once in exp(n² / 2r).
_NO_CHANCE = 20
_FEWEST_SHUFFLED, _FEWEST_COUNTED_ON = 8, 5
_CELLS, _MOST_KEYS = 4, 20


def count_column(
    table: ColumnProfiler, used: Mapping[str, str], size: int, pairs_differ: bool = False
) -> str | None:
    """The column of counts, if the rows are plainly the cells of a table. Raises if they may be.

    `used` has the columns of the `size` rows that were read, by role. If no pair of a truth and an
    answer comes twice, `pairs_differ`, a lone unused column may hold counts under any name.
    """
    if "id" in map(keyword_of, used):
        return None
    unused = [name for name in table.names if name not in used.values()]
    likely = [name for name in unused if named.names_a_count(name)]
    possible = [name for name in unused if size <= FIRST_ROWS and named.may_name_a_count(name)]
    if pairs_differ and size >= _CELLS:
        others = [name for name in unused if not named.names_an_index(name)]
        possible += others if len(others) == 1 and not named.names_an_id(others[0]) else []
    counts = [name for name in dict.fromkeys(likely + possible) if _may_hold_counts(table, name)]
    ids = [name for name in table.names if name not in counts and named.names_an_id(name)]
    if not counts:
        return None
    labels = [used[role] for role in LABELS.among(used) if used[role] in table.names]
    if row_ids := [name for name in ids if _identifies_rows(table, name)]:
        _refuse_numbered_cells(table, [n for n in counts if n in likely], labels, row_ids, size)
        return None
    likely = [name for name in counts if name in likely and _are_counts(table.values(name))]
    first = (likely or counts)[0]
    others = [name for name in table.names if name not in (*labels, *counts)]
    keys = [n for n in others[:_MOST_KEYS] if n in used.values() or _may_be_a_key(table, n)]
    cells_differ = bool(labels) and _cells_differ(table, first, [*labels, *keys])
    is_a_table = cells_differ and len(others) <= _MOST_KEYS and _is_full(table, first, labels, keys)
    # An id that repeats may be that of a case with several rows, or a level of the table.
    has_people = any(holds_people(table, name) for name in ids)
    has_cases = not cells_differ and not all(map(named.names_a_group, ids))
    if not is_a_table and (has_people or has_cases or not likely):
        return None
    if not likely and not _are_counts(table.values(first)):
        return None
    # The rows of several models would count each case several times.
    repeats = any(name in unused and named.names_a_classifier(name) for name in keys)
    if is_a_table and len(likely) == 1 and not (has_people or repeats):
        return first
    raise _unsettled_error(likely or [first])


def _refuse_numbered_cells(
    table: ColumnProfiler, counts: list[str], labels: list[str], ids: list[str], size: int
) -> None:
    """Refuse a count beside an id if each row is another cell of a whole table."""
    keys = [name for name in table.names if name not in (*labels, *counts, *ids)]
    if not (counts and len(labels) > 1 and _CELLS <= size <= FIRST_ROWS and len(keys) <= 1):
        return
    if not all(_may_be_a_key(table, name) for name in keys):
        return
    levels = (table.tally(counts[0], [name]).distinct for name in (*labels, *keys))
    if size == math.prod(levels) and _cells_differ(table, counts[0], [*labels, *keys]):
        raise _unsettled_error(counts)


def _unsettled_error(names: Sequence[str]) -> InputError:
    message = _(
        "Column {name} may say how many cases each row stands for. If it does, name it with "
        "--count. If each row is one case, give --count none."
    )
    if names[1:]:
        message = _(
            "Several columns may say how many cases each row stands for: {name}. Name one with "
            "--count. If each row is one case, give --count none."
        )
    shown = listed(names) if names[1:] else quoted(names[0])
    error = InputError(message, "ambiguous_column", "count", name=shown)
    return with_remedy(error, Remedy({"count": None}, [*names, "none"]))


def number_in(cell: str) -> float | None:
    """The cell's number as a count would be read: 1,200 and 1.200 may be twelve hundred."""
    if cell.isascii() and cell.isdigit():
        return float(cell)
    found = [each.value for mark in ".," if (each := numeral(normalize(cell), mark))]
    return next((each for each in found if each.is_integer()), found[0] if found else None)


def _are_counts(cells: Collection[str]) -> bool:
    """Whether the cells are mostly whole numbers, and not all ones. A few may be like <5."""
    numbers = []
    for number in map(number_in, cells):
        if number is not None:
            if number < 0 or not number.is_integer():
                return False
            numbers.append(number)
    return 2 * len(numbers) >= len(cells) and any(number != 1 for number in numbers)


def _may_hold_counts(table: ColumnProfiler, name: str) -> bool:
    """Whether a column's first cells could be counts."""
    cells = set(table.first(name))
    if not table.is_short(name) and all(number_in(cell) == 1 for cell in cells):
        return True
    return _are_counts(cells) and not _numbers_the_rows(table, name)


def _numbers_the_rows(table: ColumnProfiler, name: str) -> bool:
    """Whether in each file the numbers are in order, or too varied to be counts."""
    parts = [
        [number for cell in cells if is_filled(cell) and (number := number_in(cell)) is not None]
        for cells in table.first_by_file(name)
    ]
    return all(_are_row_numbers(numbers) for numbers in parts if numbers)


def _are_row_numbers(numbers: list[float]) -> bool:
    size, span = len(numbers), max(numbers) - min(numbers) + 1
    if len(set(numbers)) < size:
        return False
    if all(after == before + 1 for before, after in pairwise(numbers)):
        return numbers[0] <= 1 or size >= _FEWEST_COUNTED_ON
    is_shuffled = span == size >= _FEWEST_SHUFFLED
    return is_shuffled or size**2 >= _NO_CHANCE * span or size > FIRST_ROWS


def _identifies_rows(table: ColumnProfiler, name: str) -> bool:
    for count in (table.first_tally, table.tally):
        rows, distinct = count(name, [name])
        if not distinct or distinct < _DISTINCT_IDS * rows:
            return False
    return True


def _may_be_a_key(table: ColumnProfiler, name: str) -> bool:
    """Whether a column may split a table: not row numbers, lists, or shares of the counts."""
    if named.names_an_index(name) or named.names_a_count(name):
        return False
    cells = set(table.first(name))
    if named.names_a_classifier(name):
        return len(cells) > 1
    numbers = (number_in(cell.removesuffix("%").strip()) for cell in cells)
    if any(cell.startswith(("[", "{")) or cell.endswith("%") for cell in cells):
        return False
    return bool(cells) and all(number is None or number.is_integer() for number in numbers)


def _cells_differ(table: ColumnProfiler, count: str, keys: list[str]) -> bool:
    """Whether each row is another combination of levels."""
    tallies = (tally(count, keys) for tally in (table.first_tally, table.tally))
    return all(distinct == rows for rows, distinct in tallies)


def _is_full(table: ColumnProfiler, count: str, labels: list[str], keys: list[str]) -> bool:
    """Whether rows that all differ hold most of the combinations that they could."""
    rows = table.tally(count, [*labels, *keys]).rows
    pairs = table.tally(count, labels).distinct
    groups = table.tally(count, keys).distinct if keys else 1
    if groups == 1:
        return True
    if pairs == rows:
        # The other columns then only describe the cells, as a name such as "true positive" does.
        levels = [table.tally(count, [name]).distinct for name in labels]
        return rows > 2 and 2 * rows > levels[0] * levels[-1]
    return pairs > 1 and rows >= _FULL * pairs * groups
