"""From the lines of a file to the rows of the one table that it prints."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from fourfold.core.limits import HEADER_SEARCH_LINES
from fourfold.data.cells.polarity import class_of
from fourfold.data.count_tables import read_count_table
from fourfold.data.header import CELLS, Header
from fourfold.data.printed.arrays import arrays
from fourfold.data.printed.axes import Axis
from fourfold.data.printed.blocks import PrintedTable, find_tables, plainness
from fourfold.data.printed.counts import first_share, read_counts
from fourfold.data.printed.grids import (
    CandidateGrid,
    Grid,
    is_a_rule,
    keyed,
    split_grids,
    without_rules,
)
from fourfold.data.printed.named_counts import Counts, named_counts
from fourfold.data.printed.rows import rows_of
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError, Remedy, add_advice, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize, quoted

T = TypeVar("T")
# The ways to read a file as a grid, if it has no more than so many lines.
Grids = Callable[[int], Iterable[CandidateGrid]]

# A table's titles may pass for a header. That is looked into only in a file as short as this.
_SHORT = 60
_POSITIVE_CLASS = re.compile(r"positive'? class ?: ?(\S.*)", re.IGNORECASE)
_MEASURES = {"precision", "recall", "rappel", "f1-score", "f1", "sensitivity", "specificity"}


class SeveralTables(InputError):
    """A file prints different tables. `last_rows` has the numbers that each ends with."""

    def __init__(self, source: str, last_rows: Iterable[Sequence[str]] = ()) -> None:
        message = _(
            "{file} holds several tables, with different counts. Keep only one of them, or pass "
            "over the lines of the first ones with --skip."
        )
        super().__init__(message, "invalid_input", "skip", file=source)
        self.last_rows = list(last_rows)

    def propose_the_last(self, lines: Sequence[str]) -> None:
        """In a log, the last table is that of the last epoch, or of the test."""
        numbers = [f" {' '.join(re.findall(r'[0-9]+', line))} " for line in lines]
        ends = (
            max((at for at, line in enumerate(numbers) if f" {' '.join(row)} " in line), default=0)
            for row in self.last_rows
        )
        if (ends_in_order := sorted(set(ends)))[1:]:
            self.remedy = Remedy({"skip": str(ends_in_order[-2] + 1)})


def grids_of_text(lines: Sequence[str], delimiter: str | None) -> Iterator[CandidateGrid]:
    lines = [line.rstrip("\n") for line in lines if not is_a_rule(line)]
    yield from split_grids(lines, delimiter)
    if delimiter in (None, " "):
        yield CandidateGrid({"delimiter": " "}, arrays("\n".join(lines)), "arrays")
        yield CandidateGrid({"delimiter": " "}, keyed(lines), "keyed")


def find_layout_or_table(
    find_layout: Callable[[], T], grids: Grids, request: Request, source: str
) -> T | Rows:
    """Where a file's cases are, or else the rows of the table that it plainly is."""

    def tidied(most_lines: int) -> list[CandidateGrid]:
        return [each._replace(lines=without_rules(each.lines)) for each in grids(most_lines)]

    if not _is_sought(request):
        return find_layout()
    try:
        layout = find_layout()
    except InputError as error:
        if error.code not in ("missing_column", "no_header", "ambiguous_column"):
            raise
        found = tidied(HEADER_SEARCH_LINES - 1)
        if rows := _read(found, request, source):
            return rows
        if any(_holds_measures(each.lines) for each in found):
            raise _measures_error(source) from None
        if _has_a_few_counts(found):
            add_advice(
                error, _("For a 2x2 table in another layout, give --tp, --fp, --fn and --tn.")
            )
        raise
    return _read(tidied(_SHORT), request, source, has_header=True) or layout


def read_array(text: str, request: Request, source: str) -> Rows | None:
    """The rows of the one matrix in brackets that a text such as JSON holds, if it has one."""
    lines = without_rules(arrays(text)) if _is_sought(request) else []
    return _read([CandidateGrid({}, lines, "arrays")], request, source)


def holds_a_table(grid: Grid, request: Request) -> bool:
    lines = without_rules(grid)
    return _is_sought(request) and (any(find_tables(lines, request)) or bool(named_counts(lines)))


def _is_sought(request: Request) -> bool:
    return not (request.columns or request.reading.no_header) and "pred" in request.answers


def _holds_measures(lines: Grid) -> bool:
    """Whether it is a report of measures, such as scikit-learn's classification_report."""
    return any(len(_MEASURES.intersection(map(normalize, line))) > 1 for line in lines[:_SHORT])


def _measures_error(source: str) -> InputError:
    return InputError(
        _(
            "{file} holds measures, such as recall, and not the cases or counts that they come "
            "from. Give the predictions, or the confusion matrix."
        ),
        "invalid_input",
        file=source,
    )


def _has_a_few_counts(grids: Iterable[CandidateGrid]) -> bool:
    for _details, grid, _style in grids:
        counts = (re.findall(r"(?<![\w.])\d+(?![\w.])", " ".join(line)) for line in grid)
        if 2 <= sum(len(found) > 1 and max(map(len, found)) > 1 for found in counts) <= 6:
            return True
    return False


def _read(
    grids: Sequence[CandidateGrid], request: Request, source: str, has_header: bool = False
) -> Rows | None:
    """The rows of the one table, or of the one set of named counts."""
    found = _tables(grids, request, has_header)
    named = [] if has_header else [(g.details, c) for g in grids if (c := named_counts(g.lines))]
    if named:
        found = [(grid, table) for grid, table in found if all(_kind(table))]
    _refuse_several_sheets([*(g.details for g, _t in found), *(d for d, _c in named)], source)
    details, counts = min(named, key=lambda each: sum(map(len, each[1].values())), default=({}, {}))
    if any(numbers[1:] for numbers in counts.values()):
        raise SeveralTables(source)
    blocks = [[row[: t.shape[1]] for row in t.cells[: t.shape[0]]] for _grid, t in found]
    blocks += [[*counts.values()]] * bool(counts)
    if (
        len({tuple(sorted(re.sub(r"\D", "", c) for row in block for c in row)) for block in blocks})
        > 1
    ):
        raise SeveralTables(source, (block[-1] for block in blocks))
    if not found:
        return replace(_rows_of_named(counts, request, source), files=[details]) if counts else None
    grid, table = max(found, key=lambda each: plainness(each[1]))
    if grid.details.get("delimiter") == " " and table.has_corner and not table.columns.side:
        # Between spaces, pandas prints there the name of the columns, and R that of the rows.
        titles = [each for each in table.rows.titles if Axis(["", ""], [each]).side != "pred"]
        table = table if table.is_spanned else replace(table, rows=Axis(table.rows.labels, titles))
    _refuse_another_positive(table, grids, request, source)
    return replace(rows_of(table, request, source), files=[grid.details])


def _tables(
    grids: Sequence[CandidateGrid], request: Request, has_header: bool
) -> list[tuple[CandidateGrid, PrintedTable]]:
    """The likeliest tables, under the best reading of each style and of each sheet."""
    best: dict[Any, list[tuple[CandidateGrid, PrintedTable]]] = {}
    for grid in grids:
        tables = [t for t in find_tables(grid.lines, request) if not has_header or _is_titled(t)]
        key = grid.style, grid.details.get("sheet")
        readings = best.get(key, []), [(grid, table) for table in tables]
        best[key] = max(
            readings, key=lambda own: max(((_kind(t), plainness(t)) for _g, t in own), default=())
        )
    found = [each for own in best.values() for each in own]
    kind = max((_kind(table) for _grid, table in found), default=None)
    return [(grid, table) for grid, table in found if _kind(table) == kind]


def _is_titled(table: PrintedTable) -> bool:
    """Whether what passed for a header is rather its titles, such as Actual and Predicted."""
    has_labels = table.has_one_set_of_labels and not table.is_one_sided
    return not table.has_corner and (table.is_spanned or has_labels)


def _refuse_another_positive(
    table: PrintedTable, grids: Sequence[CandidateGrid], request: Request, source: str
) -> None:
    """R's caret says which class it took for the positive, and by default that is 0."""
    if request.of_classes or request.labels.positive or request.labels.negative:
        return
    for line in (" ".join(filter(None, line)) for grid in grids for line in grid.lines):
        found = _POSITIVE_CLASS.search(line)
        if found and table.rows.holds([found[1]]) and not class_of(found[1]):
            error = InputError(
                _(
                    "{file} says that its positive is {label}. Name the one that you mean with "
                    "--positive."
                ),
                "ambiguous_labels",
                "positive",
                file=source,
                label=quoted(found[1]),
            )
            raise with_remedy(error, Remedy({"positive": found[1]}, table.rows.labels))


def _kind(table: PrintedTable) -> tuple[bool, bool]:
    """Whether it holds counts, and whether its labels are those of a confusion matrix."""
    are_counts = not first_share([cell for row in table.cells for cell in row])
    has_classes = table.has_one_set_of_labels or table.rows.has_a_pair or table.columns.has_a_pair
    return are_counts, has_classes


def _refuse_several_sheets(details: Iterable[dict[str, Any]], source: str) -> None:
    sheets = [*dict.fromkeys(each["sheet"] for each in details if "sheet" in each)]
    if sheets[1:]:
        message = _("Several sheets of {file} hold a table: {names}. Choose one with --sheet.")
        error = InputError(message, "ambiguous_sheet", "sheet", file=source, names=listed(sheets))
        raise with_remedy(error, Remedy({"sheet": sheets[0]}, sheets))


def _rows_of_named(counts: Counts, request: Request, source: str) -> Rows:
    (numbers,) = read_counts([counts[cell][0] for cell in CELLS], CELLS, request, source)
    header = Header(CELLS, {cell: at for at, cell in enumerate(CELLS)})
    return read_count_table([(source, numbers.tolist())], header, request, source)
