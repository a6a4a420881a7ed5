"""What each column of a file holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from fourfold.data.cells.labels import Meaning, interpret
from fourfold.data.cells.numbers import split_sign
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.dispatch import refuse_unread_format
from fourfold.data.file import File
from fourfold.data.preview.cell_tables import CellTable, cell_table
from fourfold.data.request import LabelRules, Reading
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import numeral

_FIRST_ROWS, _MOST_SPELLINGS, _CELLS_AT_ONCE, _NUMBERS_TRIED = 6, 60, 100_000, 500
_EARLY_ROWS = 1000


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


@dataclass(frozen=True)
class Preview:
    columns: Mapping[str, Column]
    rows: int
    sheets: Sequence[str]
    sheet: str | None
    # The first cells of a first column that has no name.
    row_names: Sequence[str] = ()


def preview(file: File, reading: Reading, most_cells: int, most_columns: int) -> Preview:
    try:
        with cell_table(file, reading) as table:
            return _summary(table, file, most_cells, most_columns)
    except InputError:
        refuse_unread_format(file)
        raise
    except MemoryError:
        raise file.out_of_memory() from None


def _summary(table: CellTable, file: File, most_cells: int, most_columns: int) -> Preview:
    def check(rows: int) -> None:
        if rows * width > most_cells or width > most_columns:
            message = _("{file} has too many rows or columns. Keep only those that you need.")
            raise InputError(message, "over_limit", file=file.name)

    width, rows, size = len(table.names), iter(table.rows), 0
    check(table.size)
    tallies: list[Counter[str | None]] = [Counter() for _name in table.names]
    first: list[tuple[str | None, ...]] = []
    while batch := list(islice(rows, max(_CELLS_AT_ONCE // (width or 1), _FIRST_ROWS))):
        check(size := size + len(batch))
        columns = list(zip_longest(*batch))
        first = first or [cells[:_EARLY_ROWS] for cells in columns]
        for tally, cells in zip(tallies, columns, strict=False):
            if len(tally) <= _MOST_SPELLINGS:
                tally.update(cells)
    first += [()] * width
    found = (
        _column(*each) for each in zip(table.names, first, tallies, strict=False) if each[0].strip()
    )
    has_row_names = width and not table.names[0].strip()
    row_names = [cell or "" for cell in first[0][:_FIRST_ROWS]] if has_row_names else []
    return Preview({each.name: each for each in found}, size, table.sheets, table.sheet, row_names)


def _column(name: str, first: Sequence[str | None], tally: Counter[str | None]) -> Column:
    labels: dict[str, Label] = {}
    for text, rows in tally.most_common(_NUMBERS_TRIED):
        key = label_key(text or "")
        known = labels.get(key, Label(key, (text or "").strip(), 0))
        labels[key] = Label(key, known.spelling, known.rows + rows)
    read = [numeral(split_sign(key)[1].strip()) for key in labels.keys() - MISSING]
    numbers = [each.value for each in read if each]
    commonest = sorted(labels.values(), key=lambda label: -label.rows)
    return Column(
        # A form would not give back a line break as it was, and names match whatever their spaces.
        " ".join(name.split()),
        [cell or "" for cell in first],
        commonest if len(tally) <= _MOST_SPELLINGS else None,
        numbers if 10 * len(numbers) >= 9 * len(read) else [],
    )


def meanings(columns: Mapping[str, Column], rules: LabelRules) -> dict[str, dict[str, Meaning]]:
    """By role, what each spelling will be taken for. Those that would stop a run are absent."""
    spellings = {role: [each.spelling for each in c.labels or ()] for role, c in columns.items()}
    names = {role: column.name for role, column in columns.items()}
    for roles in (spellings, spellings.keys() & {"truth"}):
        try:
            return interpret(
                {"truth": [], **{r: spellings[r] for r in roles}}, {"truth": ""} | names, rules
            )
        except InputError:
            continue
    return {}
