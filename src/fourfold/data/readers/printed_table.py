"""A 2x2 table as a textbook prints it: counts under their labels, with or without totals."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Literal, TypeVar

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.numbers import BadCell, NumberReader
from fourfold.data.cells.spelling import KNOWN, VOCABULARIES, label_key
from fourfold.data.request import LabelRules, Request
from fourfold.data.rows import Coded, Rows
from fourfold.data.totals import hints_at_total, says_total
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.text import listed, normalize, quoted

Side = Literal["truth", "pred"]

_NAMING: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(
        r"\b(reference|truth|gold|actual(ly)?|y (true|test)|test (y|labels?)|true(?= \S)|truly"
        r"|real(ite)?|reel(le)?s?|reellement|vraiment|verite)\b"
    ),
    "pred": re.compile(r"\b(pred(icted|ictions?|ite?s?|s)?|index test|classified)\b"),
}
# A reference is a test too, and a disease may be predicted; so these count only face to face.
_HINTING: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(r"\b(disease|diseased|condition|maladie|malades?)\b"),
    "pred": re.compile(r"\btest\b"),
}
# A longer text is a caption, which may speak of either side.
_LONGEST_TITLE = 4
_SIGNS = {"+": True, "-": False}


@dataclass(frozen=True)
class Axis:
    """The two labels along one side of a table."""

    labels: Sequence[str]
    # The text that stands beside or above them.
    titles: Sequence[str]

    @property
    def side(self) -> Side | None:
        return self._said(_NAMING)

    @property
    def hinted_side(self) -> Side | None:
        return self._said(_HINTING)

    def _said(self, words: dict[Side, re.Pattern[str]]) -> Side | None:
        """The side that both labels name, or else the text around them. None if it names both."""
        in_labels = set.intersection(*(_sides_in(label, words) for label in self.labels))
        titles = (_sides_in(t, words) for t in self.titles if len(t.split()) <= _LONGEST_TITLE)
        sides = in_labels or set.union(set(), *(each for each in titles if len(each) == 1))
        return sides.pop() if len(sides) == 1 else None

    @property
    def bare(self) -> Sequence[str]:
        """The labels without what both start or end with: "yes" for "Actual yes"."""
        words = [re.findall(r"[^\W_]+|(?<!\w)-(?=\d)|[+−–-](?!\w)", each) for each in self.labels]
        for _end in ("start", "end"):
            pairs = zip(*words, strict=False)
            shared = len(
                list(takewhile(lambda pair: normalize(pair[0]) == normalize(pair[1]), pairs))
            )
            if shared < min(map(len, words)):
                words = [each[shared:] for each in words]
            words = [each[::-1] for each in words]
        bare = [" ".join(each).replace("–", "-") for each in words]
        was_known = all(class_of(each) is not None or each == "-1" for each in self.labels)
        named = set.intersection(*(_sides_in(label, _NAMING) for label in self.labels))
        return bare if all(bare) and not was_known and (named or _known(bare)) else self.labels

    @property
    def is_known(self) -> bool:
        return _known(self.bare)

    def holds(self, named: Iterable[str], as_printed: bool = False) -> bool:
        keys = set(map(label_key, (*self.labels, *(() if as_printed else self.bare))))
        return any(label_key(label) in keys for label in named)


def class_of(label: str) -> bool | None:
    key = label_key(label)
    return next((words[key] for words in (KNOWN, _SIGNS, *VOCABULARIES) if key in words), None)


def _known(labels: Sequence[str]) -> bool:
    return all(class_of(label) is not None for label in labels)


def _sides_in(text: str, words: dict[Side, re.Pattern[str]]) -> set[Side]:
    plain = re.sub(r"[_.]", " ", normalize(text))
    return {side for side, pattern in words.items() if pattern.search(plain)}


T = TypeVar("T")
Grid = Sequence[Sequence[str]]
# What the ledger says of a file's sheet or separator, and its first lines as cells.
CandidateGrid = tuple[dict[str, Any], Grid]

_COUNT = re.compile(r"(\d[\d\s.,']*(?:%|[eE]\+?\d+)?)\s*(\(.*\))?")
_RULE = re.compile(r"\s*|[\s:+]*[-=]{3}[-=\s:+]*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
MOST_LINES, WIDEST = 30, 12


@dataclass(frozen=True)
class _PrintedTable:
    rows: Axis
    columns: Axis
    # Two or three rows of two or three cells; a third is for totals.
    cells: Grid
    has_corner: bool
    # A title stands over both columns, as a merged cell does.
    is_spanned: bool
    says_percent: bool


def find_layout_or_table(
    find_layout: Callable[[], T], readings: Iterable[CandidateGrid], request: Request, source: str
) -> T | Rows:
    """Where a file's cases are, or else the rows of the table that it plainly is."""
    if request.of_classes:
        return find_layout()
    try:
        layout = find_layout()
    except InputError as error:
        may_be_one = error.code in ("missing_column", "no_header", "ambiguous_column")
        kept = list(readings) if may_be_one else []
        if rows := _read(kept, request, source, has_header=False):
            return rows
        if _is_sought(request) and _has_a_few_counts(kept):
            advice = _("For a 2x2 table in another layout, give --tp, --fp, --fn and --tn.")
            add_advice(error, advice)
        raise
    return _read(readings, request, source, has_header=True) or layout


def holds_a_table(grid: Grid, request: Request) -> bool:
    return _is_sought(request) and next(_tables(grid), None) is not None


def _is_sought(request: Request) -> bool:
    return not (request.columns or request.reading.no_header) and "pred" in request.answers


def _has_a_few_counts(readings: Iterable[CandidateGrid]) -> bool:
    for _details, grid in readings:
        counts = (re.findall(r"(?<![\w.])\d+(?![\w.])", " ".join(line)) for line in grid)
        if 2 <= sum(len(found) > 1 and max(map(len, found)) > 1 for found in counts) <= 6:
            return True
    return False


def _read(
    readings: Iterable[CandidateGrid], request: Request, source: str, has_header: bool
) -> Rows | None:
    if not _is_sought(request):
        return None
    found = [
        (details, table)
        for details, grid in readings
        if (table := next(_tables(grid), None)) and _is_plain(table, request)
        # Its titles, such as Actual and Predicted, may pass for a header.
        if not has_header or (table.is_spanned and not table.has_corner)
    ]
    if len(sheets := [details["sheet"] for details, _table in found if "sheet" in details]) > 1:
        raise InputError(
            _("Several sheets of {file} hold a table: {names}. Choose one with --sheet."),
            "ambiguous_sheet",
            "sheet",
            file=source,
            names=listed(sheets),
        )
    return replace(_rows(found[0][1], request, source), files=[found[0][0]]) if found else None


def _tables(grid: Grid) -> Iterator[_PrintedTable]:
    lines = [[cell.strip() for cell in line] for line in grid if not _RULE.fullmatch("".join(line))]
    if len(lines) > MOST_LINES or any(any(line[WIDEST:]) for line in lines):
        return
    lines = [[*line, *[""] * WIDEST][:WIDEST] for line in lines]
    for top, header in enumerate(lines):
        for left in range(WIDEST - 4):
            if table := _table_at(lines[:top], header, lines[top + 1 :], left):
                yield table
        if sum(bool(_count(cell)) for cell in header) > 1:
            return  # a title has no counts


def _table_at(above: Grid, header: Sequence[str], below: Grid, left: int) -> _PrintedTable | None:
    """The table under this header whose rows' labels are in column `left`, if there is one."""
    labels, total = header[left + 1 : left + 3], header[left + 3]
    over = above[-1] if above else [""] * WIDEST
    if not all(labels) or any(header[left + 4 :]) or (total and not _is_total(total)):
        return None
    of_rows, of_columns = list(header[: left + 1]), list(over[left + 1 :])
    if "\\" in header[left]:
        of_rows[-1], _slash, right = header[left].partition("\\")
        of_columns.append(right)
    elif below and not any(below[0][left + 1 :]):
        # As pandas prints it: the corner names the columns, and the next line the rows.
        of_rows, of_columns, below = list(below[0]), [*of_columns, *of_rows], below[1:]
    elif "→" in header[left]:
        of_columns.append(of_rows.pop())
    has_totals = bool(total) or _is_total(over[left + 3])
    body = [line for line in below if any(line[left + 1 :])]
    cells = [[_count(c) or c for c in line[left + 1 : left + 3 + has_totals]] for line in body]
    if len(body) not in (2, 3) or any(any(line[left + 3 + has_totals :]) for line in body):
        return None
    if len(body) == 3 and not any(map(_is_total, body[2][: left + 1])):
        return None
    names = [line[left] for line in body[:2]]
    if not all(names) or any(map(_is_total, (*names, *labels))):
        return None
    # One faulty cell is refused later, by name.
    if sum(not _count(cell) for row in cells[:2] for cell in row[:2]) > 1:
        return None
    if _are_counts(labels, names, over[left + 1 : left + 3]):
        return None
    of_rows += [cell for line in body[:2] for cell in line[:left]]
    if any(over[left + 1 :]):
        of_rows += over[: left + 1]
    axes = Axis(names, of_rows), Axis(labels, of_columns)
    spanned = bool(over[left + 1]) and not over[left + 2]
    around = normalize(" ".join(cell for line in (*above, header, names) for cell in line))
    percent = re.search("%|percent|pourcent", around) and "(" not in body[0][left + 1]
    return _PrintedTable(*axes, cells, bool(header[left]), spanned, bool(percent))


def _are_counts(labels: Sequence[str], of_rows: Sequence[str], over: Sequence[str]) -> bool:
    """Whether the would-be labels are the first row of a table of three."""
    if not all(map(_count, labels)) or set(labels) == set(of_rows):
        return False
    return not set(labels) <= {"0", "1", "2"} or (all(over) and len(set(over)) > 1)


def _is_total(cell: str) -> bool:
    return says_total(cell) or (len(cell.split()) == 1 and hints_at_total(cell))


def _count(cell: str) -> str:
    """The cell's number without a share or note in brackets; empty if it has none."""
    found = _COUNT.fullmatch(cell) if len(cell) < 100 else None
    return found[1].strip() if found else ""


def _is_plain(table: _PrintedTable, request: Request) -> bool:
    """Whether something shows that it is a table, and not two cases under three names."""
    axes, rules = (table.rows, table.columns), request.labels
    if any(len(set(map(label_key, axis.labels))) < 2 for axis in axes):
        return False
    return (
        not table.has_corner
        or request.reading.truth_in is not None
        or len(table.cells) + len(table.cells[0]) > 4
        or table.columns.holds((*rules.positive, *rules.pred_positive, *table.rows.labels))
        or table.columns.is_known
    )


def _rows(table: _PrintedTable, request: Request, source: str) -> Rows:
    counts = _checked_counts(table, request, source)
    truth_in = _truth_in(table, request, source)
    truth, pred = table.rows, table.columns
    if truth_in == "columns":
        truth, pred, counts = pred, truth, counts.T
    truths, preds = _spellings(truth, pred, request.labels)
    text = {
        "truth": Coded(np.array([0, 0, 1, 1]), truths),
        "pred": Coded(np.array([0, 1, 0, 1]), preds),
    }
    names = {"truth": " / ".join(truth.labels), "pred": " / ".join(pred.labels), "count": "count"}
    return Rows(names, text, {"count": counts.ravel()}, truth_in=truth_in)


def _spellings(truth: Axis, pred: Axis, rules: LabelRules) -> tuple[list[str], list[str]]:
    """The truth's labels and the predictions': bare, unless an option names them as printed."""
    of_truth, of_pred = (
        (*rules.positive, *rules.negative),
        (*rules.pred_positive, *rules.pred_negative),
    )
    preds = list(pred.labels if pred.holds(of_pred, as_printed=True) else pred.bare)
    if not truth.holds(of_truth, as_printed=True):
        return list(truth.bare), preds
    printed = dict(zip(map(label_key, truth.bare), truth.labels, strict=True))
    as_usual = all(
        class_of(bare) == (label_key(label) in map(label_key, rules.positive))
        for bare, label in printed.items()
    )
    # "Predicted 0" follows "Actual 0", as it would follow "0".
    if not (of_pred or as_usual) and printed.keys() == set(map(label_key, preds)):
        preds = [printed[label_key(label)] for label in preds]
    return list(truth.labels), preds


def _truth_in(table: _PrintedTable, request: Request, source: str) -> str:
    axes, rules = {"rows": table.rows, "columns": table.columns}, request.labels
    other = {"rows": "columns", "columns": "rows"}
    named = [
        name if axis.side == "truth" else other[name] for name, axis in axes.items() if axis.side
    ]
    if (given := request.reading.truth_in) and named == [other[given]] * 2:
        raise InputError(
            _("The labels of {file} put the truth on the other side. Leave out --truth-in."),
            "conflicting_options",
            "truth_in",
            file=source,
        )
    holding = [
        name for name, axis in axes.items() if axis.holds((*rules.positive, *rules.negative))
    ]
    hints = {axis.hinted_side: name for name, axis in axes.items()}
    hinted = [hints["truth"]] if hints.keys() == {"truth", "pred"} and not named else []
    for sides in ([given] if given else [], named, holding, hinted):
        if len(set(sides)) == 1:
            return sides[0]
    raise InputError(
        _(
            "{file} is a two by two table, with {rows} in its rows and {columns} in its columns. "
            "Say which are the truth, with --truth-in rows or --truth-in columns."
        ),
        "missing_option",
        "truth_in",
        file=source,
        rows=listed(table.rows.labels),
        columns=listed(table.columns.labels),
    )


def _checked_counts(table: _PrintedTable, request: Request, source: str) -> Array:
    cells = [cell for row in table.cells for cell in row]
    if not request.reading.decimal and any(cell.isdigit() for cell in cells):
        # Beside whole numbers, 3,590 has no decimals.
        cells = [re.sub("[.,]", "", c) if _THOUSANDS.fullmatch(c) else c for c in cells]
    reader = NumberReader("count", table.columns.labels[0], request.reading.decimal)
    try:
        numbers = reader.read(cells)
        reader.finish(numbers)
    except BadCell as bad:
        column = cells.index(str(bad.value)) % len(table.cells[0]) if bad.value in cells else 0
        raise bad.located(source, [*table.columns.labels, "Total"][column]) from None
    printed = numbers.reshape(len(table.cells), -1)
    counts = printed[:2, :2]
    for row, column in np.argwhere(np.isnan(counts)):
        raise InputError(
            _("In {file}, the count for {row} and {column} is missing. If there is none, write 0."),
            "missing_values",
            file=source,
            row=quoted(table.rows.labels[row]),
            column=quoted(table.columns.labels[column]),
        )
    sums = np.block(
        [[counts, counts.sum(axis=1, keepdims=True)], [counts.sum(axis=0), counts.sum()]]
    )
    wholes = (sums[2, :2], sums[:2, 2], sums[2, 2:])
    if table.says_percent and any(np.all(abs(each - 100) <= 1) for each in wholes):
        raise InputError(
            _(
                "The cells of {file} seem to be percentages, which do not say how many cases "
                "there are. Give the counts, in the file or with --tp, --fp, --fn and --tn."
            ),
            "bad_number",
            file=source,
        )
    for (row, column), total in np.ndenumerate(printed):
        if total != sums[row, column] and not np.isnan(total):
            raise InputError(
                _(
                    "In {file}, a total is {printed} but its cells add up to {found}. Correct the "
                    "one that was mistyped."
                ),
                "bad_row",
                file=source,
                printed=quoted(table.cells[row][column]),
                found=f"{sums[row, column]:.0f}",
            )
    return counts
