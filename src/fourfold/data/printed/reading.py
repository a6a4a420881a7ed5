"""From the lines of a file to the rows of the one table that it prints."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fourfold.core.limits import HEADER_SEARCH_LINES
from fourfold.data.cells.polarity import class_of
from fourfold.data.cells.spelling import label_key
from fourfold.data.count_tables import read_count_table
from fourfold.data.header import CELLS, Header
from fourfold.data.printed.axes import Axis, side_of_the_truth
from fourfold.data.printed.blocks import PrintedTable, find_tables, plainness
from fourfold.data.printed.counts import checked_counts, first_share, read_counts
from fourfold.data.printed.grids import CandidateGrid, Grid, arrays, without_rules
from fourfold.data.printed.named_counts import named_counts
from fourfold.data.request import LabelRules, Request
from fourfold.data.rows import Coded, Rows
from fourfold.errors import InputError, Remedy, add_advice, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize

T = TypeVar("T")
# The ways to read a file as a grid, if it has no more than so many lines.
Grids = Callable[[int], Iterable[CandidateGrid]]

# A table's titles may pass for a header. That is looked into only in a file as short as this.
_SHORT = 60
_MEASURES = {"precision", "recall", "rappel", "f1-score", "f1", "sensitivity", "specificity"}


def find_layout_or_table(
    find_layout: Callable[[], T], grids: Grids, request: Request, source: str
) -> T | Rows:
    """Where a file's cases are, or else the rows of the table that it plainly is."""
    if not _is_sought(request):
        return find_layout()
    try:
        layout = find_layout()
    except InputError as error:
        if error.code not in ("missing_column", "no_header", "ambiguous_column"):
            raise
        found = [(details, without_rules(grid)) for details, grid in grids(HEADER_SEARCH_LINES - 1)]
        if rows := _read_table(found, request, source) or _read_named(found, request, source):
            return rows
        if any(_holds_measures(lines) for _details, lines in found):
            raise _measures_error(source) from None
        if _has_a_few_counts(found):
            add_advice(
                error, _("For a 2x2 table in another layout, give --tp, --fp, --fn and --tn.")
            )
        raise
    found = [(details, without_rules(grid)) for details, grid in grids(_SHORT)]
    return _read_table(found, request, source, has_header=True) or layout


def read_array(text: str, request: Request, source: str) -> Rows | None:
    """The rows of the one matrix in brackets that a text such as JSON holds, if it has one."""
    lines = without_rules(arrays(text)) if _is_sought(request) else []
    return _read_table([({}, lines)], request, source)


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
    for _details, grid in grids:
        counts = (re.findall(r"(?<![\w.])\d+(?![\w.])", " ".join(line)) for line in grid)
        if 2 <= sum(len(found) > 1 and max(map(len, found)) > 1 for found in counts) <= 6:
            return True
    return False


def _read_table(
    grids: Sequence[CandidateGrid], request: Request, source: str, has_header: bool = False
) -> Rows | None:
    found = []
    for details, lines in grids:
        tables = find_tables(lines, request)
        # Under a header, only titles such as Actual and Predicted show a table.
        kept = [t for t in tables if not has_header or (t.is_spanned and not t.has_corner)]
        found += [(details, table) for table in _likeliest(kept)]
    if not found:
        return None
    # Of the ways to split one text, the best; but every sheet that has as good a table.
    details, table = max(found, key=lambda each: (_kind(each[1]), plainness(each[1])))
    rivals = [
        (d, t) for d, t in found if _kind(t) == _kind(table) and (d is details or "sheet" in d)
    ]
    _refuse_several_sheets([each for each, _table in rivals], source)
    if any(other.cells != table.cells for _details, other in rivals):
        raise _several_tables_error(source)
    return replace(rows_of(table, request, source), files=[details])


def _kind(table: PrintedTable) -> tuple[bool, bool]:
    """Whether it holds counts, and whether its labels are those of a confusion matrix."""
    are_counts = not first_share([cell for row in table.cells for cell in row])
    has_classes = table.has_one_set_of_labels or table.rows.has_a_pair or table.columns.has_a_pair
    return are_counts, has_classes


def _likeliest(tables: list[PrintedTable]) -> list[PrintedTable]:
    best = max(map(_kind, tables), default=None)
    return [table for table in tables if _kind(table) == best]


def _refuse_several_sheets(details: Iterable[dict[str, Any]], source: str) -> None:
    sheets = [*dict.fromkeys(each["sheet"] for each in details if "sheet" in each)]
    if sheets[1:]:
        message = _("Several sheets of {file} hold a table: {names}. Choose one with --sheet.")
        error = InputError(message, "ambiguous_sheet", "sheet", file=source, names=listed(sheets))
        raise with_remedy(error, Remedy({"sheet": sheets[0]}, sheets))


def _several_tables_error(source: str) -> InputError:
    return InputError(
        _(
            "{file} holds several tables, with different counts. Keep only one of them, or give "
            "each a row under the columns tp, fp, fn and tn."
        ),
        "invalid_input",
        file=source,
    )


def _read_named(grids: Sequence[CandidateGrid], request: Request, source: str) -> Rows | None:
    found = [(details, counts) for details, lines in grids if (counts := named_counts(lines))]
    if not found:
        return None
    _refuse_several_sheets([details for details, _counts in found], source)
    details, counts = min(found, key=lambda each: sum(map(len, each[1].values())))
    if any(numbers[1:] for numbers in counts.values()):
        raise _several_tables_error(source)
    (numbers,) = read_counts([counts[cell][0] for cell in CELLS], CELLS, request, source)
    header = Header(CELLS, {cell: at for at, cell in enumerate(CELLS)})
    rows = read_count_table([(source, numbers.tolist())], header, request, source)
    return replace(rows, files=[details])


def rows_of(table: PrintedTable, request: Request, source: str) -> Rows:
    """An entry for each cell, with its truth, its prediction and its count."""
    counts = checked_counts(table, request, source)
    truth_in = side_of_the_truth(table.rows, table.columns, request, source)
    truth, pred = table.rows, table.columns
    if truth_in == "columns":
        truth, pred, counts = pred, truth, counts.T
    truths, preds = _spellings(truth, pred, request.labels)
    row, column = np.indices(counts.shape).reshape(2, -1)
    text = {"truth": Coded(row, truths), "pred": Coded(column, preds)}
    names = {"truth": _name(truth), "pred": _name(pred), "count": "count"}
    numbers = {"count": counts.ravel()}
    rows = Rows(names, text, numbers, truth_in=truth_in, is_numbered=table.is_numbered)
    return replace(rows, printed={"truth": truth.labels, "pred": pred.labels})


def _name(axis: Axis) -> str:
    return " / ".join([*axis.labels[:3], *["..."] * (len(axis.labels) > 3)])


def _spellings(truth: Axis, pred: Axis, rules: LabelRules) -> tuple[list[str], list[str]]:
    """The truth's labels and the predictions': bare, unless an option names them as printed."""
    of_truth = (*rules.positive, *rules.negative)
    of_pred = (*rules.pred_positive, *rules.pred_negative)
    aside = set(map(label_key, rules.set_aside))

    def bare(axis: Axis) -> list[str]:
        pairs = zip(axis.labels, axis.bare, strict=True)
        return [label if label_key(label) in aside else short for label, short in pairs]

    preds = list(pred.labels) if pred.holds(of_pred, as_printed=True) else bare(pred)
    if not truth.holds(of_truth, as_printed=True):
        return bare(truth), preds
    printed = dict(zip(map(label_key, truth.bare), truth.labels, strict=True))
    as_usual = all(
        class_of(short) == (label_key(label) in map(label_key, rules.positive))
        for short, label in printed.items()
    )
    # "Predicted 0" follows "Actual 0", as it would follow "0".
    if not (of_pred or as_usual) and printed.keys() == set(map(label_key, preds)):
        preds = [printed[label_key(label)] for label in preds]
    return list(truth.labels), preds
