"""Finding a block of counts with its labels, amid other lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from fourfold.data.cells.spelling import label_key
from fourfold.data.printed.axes import Axis
from fourfold.data.printed.grids import NUMBERED, Grid, count_in
from fourfold.data.request import Request
from fourfold.data.totals import hints_at_total, says_total
from fourfold.text import normalize

# The rows and columns that programs add beside a matrix, which hold no cases.
_DERIVED = re.compile(
    r"(class |overall |\w+ s )?(error|err|rate|error rate|recall|precision|accuracy|sensitivity"
    r"|specificity|ppv|npv|f1|f1 score|kappa|rappel|sensibilite|specificite|vpp|vpn|exactitude"
    r"|erreur|taux|percent(age)?|pourcentage|prevalence|correct|percent(age)? correct)|%.*"
)
# A title over the rows may stand between the edge of a table and their labels.
_MOST_BEFORE_THE_LABELS = 3
_CAPTION = 3


@dataclass(frozen=True)
class PrintedTable:
    rows: Axis
    columns: Axis
    # A row for each label of `rows`. There may be a last row or column more, of totals.
    cells: Grid
    has_corner: bool = False
    # A title stands over all the columns, as a merged cell does.
    is_spanned: bool = False
    says_percent: bool = False
    # The lines just above and below it, and its corner.
    caption: str = ""
    # Whether one side, or both, had no labels of its own.
    is_one_sided: bool = False
    # Whether its classes have numbers only because none were printed.
    is_numbered: bool = False
    # The line of its grid at which its counts end.
    end: int = 0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows.labels), len(self.columns.labels)

    @property
    def has_totals(self) -> bool:
        return (len(self.cells), len(self.cells[0])) != self.shape

    @property
    def has_one_set_of_labels(self) -> bool:
        """Whether one side has the other's labels, or a few more that were never predicted."""
        few, many = sorted((self.rows.keys, self.columns.keys), key=len)
        return few <= many and 2 * len(few) > len(many)


def find_tables(lines: Sequence[Sequence[str]], request: Request) -> Iterator[PrintedTable]:
    """Each block that is plainly a table, from the top. `lines` all end with an empty cell."""
    counts = [sum(1 for cell in line if count_in(cell)) for line in lines] + [0, 0]
    end = 0
    for top in range(len(lines)):
        # A header may hold numbers, but none stands in the middle of rows of them.
        is_amid_counts = top > end and counts[top - 1] > 1 and counts[top] > 1
        if top < end or is_amid_counts or not any(counts[top + 1 : top + 3]):
            continue
        found = (table for table in _readings(lines, top) if _is_plain(table, request))
        if table := max(found, key=plainness, default=None):
            end = table.end
            around = (*lines[max(top - _CAPTION, 0) : top], *lines[end : end + _CAPTION])
            caption = "\n".join(" ".join(filter(None, line)) for line in around)
            table = replace(table, caption=f"{table.caption}\n{caption}")
            # Its order would then be that of four bare numbers.
            if not (
                (inner := without_margins(table)).shape == (2, 2)
                and table.is_one_sided
                and table.is_numbered
            ):
                yield inner


def without_margins(table: PrintedTable) -> PrintedTable:
    """With its last row and column as totals, if they are the sums of the others."""
    if table.has_totals or min(table.shape) < 3:
        return table
    if not all(re.fullmatch(r"\d+(\.0*)?", cell) for row in table.cells for cell in row):
        return table
    rows = [[float(cell) for cell in row] for row in table.cells]
    if any(sum(line[:-1]) != line[-1] for line in (*rows, *zip(*rows, strict=True))):
        return table
    rows_left, columns_left = (Axis(a.labels[:-1], a.titles) for a in (table.rows, table.columns))
    return replace(table, rows=rows_left, columns=columns_left)


def plainness(table: PrintedTable) -> tuple[bool, int, int]:
    """A key by which the likelier of two readings of one block is the greater."""
    pairs = table.rows.has_a_pair + table.columns.has_a_pair
    return table.has_one_set_of_labels, table.shape[0] * table.shape[1], pairs


def _readings(lines: Grid, top: int) -> Iterator[PrintedTable]:
    header = lines[top]
    for start in (at for at, cell in enumerate(header) if cell and not (at and header[at - 1])):
        for left in range(max(start - 1, 0), start + _MOST_BEFORE_THE_LABELS):
            if table := _table_at(lines, top, left):
                yield table
        yield from _with_labels_on_one_side(lines, top, start)


def _table_at(lines: Grid, top: int, left: int) -> PrintedTable | None:
    """The table under that header whose rows' labels are in column `left`, if there is one."""
    header = lines[top]
    over = lines[top - 1] if top else [""] * len(header)
    beside = [*takewhile(bool, header[left + 1 :])]
    labels = [*takewhile(_is_a_label, beside)]
    right = left + 1 + len(labels)
    if len(labels) < 2 or any(map(_is_a_label, beside[len(labels) :])):
        return None
    width = len(labels) + (is_total(header[right]) or (not header[right] and is_total(over[right])))
    of_rows, of_columns, first = list(header[: left + 1]), list(over[left + 1 : right]), top + 1
    if "\\" in header[left]:
        of_rows[-1], _slash, after = header[left].partition("\\")
        of_columns.append(after)
    elif first < len(lines) and not any(lines[first][left + 1 :]):
        # As pandas prints it: the corner names the columns, and the next line the rows.
        of_rows, of_columns, first = list(lines[first]), [*of_columns, *of_rows], first + 1
    elif "→" in (corner := " ".join(of_rows)) or corner.endswith(("->", "=>")):
        # Each arrow follows the name of its side.
        of_rows = re.findall(r"([^↓→/]+)↓", corner)
        of_columns += re.findall(r"([^↓→/]+)(?:→|[-=]>)", corner)
    body, total, end = _body(lines, first, left, len(labels))
    names, edge = [line[left] for line in body], left + 1 + max(width, len(beside))
    if len(body) < 2 or any(line[edge] for line in body):
        return None
    cells = [[count_in(c) or c for c in line[left + 1 :][:width]] for line in (*body, *total)]
    # One faulty cell is refused later, by name.
    faulty = sum(not count_in(cell) for row in cells[: len(body)] for cell in row[: len(labels)])
    if faulty > 1 or _are_counts(labels, names, over[left + 1 : right]):
        return None
    of_rows += [cell for line in body for cell in line[:left]]
    if any(over[left + 1 :]):
        of_rows += over[: left + 1]
    around = normalize(" ".join([*over, *header[:right], *names, *lines[max(top - 2, 0)]]))
    table = PrintedTable(
        Axis(names, of_rows),
        Axis(labels, of_columns),
        cells,
        has_corner=bool(header[left]),
        is_spanned=sum(map(bool, over[left + 1 :])) == 1,
        caption=" ".join(header[: left + 1]).strip(),
        says_percent=bool(re.search("%|percent|pourcent", around)) and "(" not in body[0][left + 1],
        is_numbered=NUMBERED in over,
        end=end,
    )
    return _with_names_for_positions(table)


def _body(lines: Grid, first: int, left: int, width: int) -> tuple[Grid, Grid, int]:
    """The rows of counts from that line, the row of totals if any, and where they end."""
    body: list[Sequence[str]] = []
    for at in range(first, len(lines)):
        label, cells = lines[at][left], lines[at][left + 1 :][:width]
        filled = [cell for cell in cells if cell]
        if any(map(is_total, lines[at][: left + 1])) and len(body) > 1:
            return body, [lines[at]] if all(map(count_in, filled)) else [], at + 1
        # A crosstab may follow each row of counts with its shares.
        if body and filled and all(c.endswith("%") for c in filled) and label[:1] in ("", "%"):
            continue
        is_whole = any(count_in(cell) and not re.search(r"%|^0[.,]", cell) for cell in cells)
        is_a_row = all(map(count_in, cells)) or (is_whole and _may_be_mistyped(cells, body))
        if not (label and _is_a_label(label) and is_a_row):
            return body, [], at
        body.append(lines[at])
    return body, [], len(lines)


def _may_be_mistyped(cells: Sequence[str], above: Grid) -> bool:
    """Whether a line with a cell that is no number is a row all the same, and not a remark."""
    return len(above) < len(cells) or all(not c or re.search(r"\d", c) for c in cells)


def _with_labels_on_one_side(lines: Grid, top: int, start: int) -> Iterator[PrintedTable]:
    """A square of counts whose other side, or both, follow the same order with no labels."""

    def square(first: int, left: int) -> list[list[str]]:
        filled = ([*takewhile(bool, line[left:])] for line in lines[first:])
        rows = [*takewhile(lambda row: len(row) > 1 and all(map(count_in, row)), filled)]
        is_square = rows and all(len(row) == len(rows) for row in rows)
        return [[*map(count_in, row)] for row in rows] if is_square else []

    def table(rows: Axis, columns: Axis, cells: Grid, first: int) -> PrintedTable:
        return PrintedTable(rows, columns, cells, is_one_sided=True, end=first + len(cells))

    header = [*takewhile(bool, lines[top][start:])]
    cells = square(top + 1, start)
    is_alone = not any(any(line[:start]) for line in lines[top : top + 1 + len(cells)])
    if (
        cells
        and len(cells) == len(header)
        and is_alone
        and _is_large(cells)
        and all(map(_is_a_label, header))
    ):
        columns = Axis(header, lines[top - 1][start:] if top else ())
        if not _are_counts(header, (), ()):
            yield table(Axis(columns.bare), columns, cells, top + 1)
    if top and sum(map(bool, lines[top - 1][start:])) >= max(len(header) - 1, 2):
        return  # those are its labels
    # The order of four bare numbers is never guessed.
    if len(cells := square(top, start)) > 2 and _is_large(cells):
        numbers = Axis([*map(str, range(len(cells)))])
        yield replace(table(numbers, numbers, cells, top), is_numbered=True)
    elif len(cells := square(top, start + 1)) > 2 and _is_large(cells):
        rows = Axis([line[start] for line in lines[top : top + len(cells)]])
        if all(map(_is_a_label, rows.labels)):
            yield table(rows, Axis(rows.bare), cells, top)


def _is_large(cells: Grid) -> bool:
    """Whether its numbers are too large for it to be a few cases."""
    return any(len(cell) > 1 for row in cells for cell in row[1:])


def _with_names_for_positions(table: PrintedTable) -> PrintedTable:
    """With the same labels on both sides, where R or pandas numbered one of them or both."""
    rows, columns, size = table.rows, table.columns, table.shape[0]
    if table.shape != (size, size):
        return table
    by_r = [[form.format(at + 1) for at in range(size)] for form in ("[{},]", "[,{}]")]
    positions = [*by_r, *([[*map(str, range(size))]] if size > 2 else [])]
    if [rows.labels, columns.labels] == by_r:
        numbers = [str(at + 1) for at in range(size)]
        return replace(
            table, rows=Axis(numbers, rows.titles), columns=Axis(numbers, columns.titles)
        )
    if rows.labels in positions and not any(map(count_in, columns.bare)) and not table.has_corner:
        return replace(table, rows=Axis(columns.bare, rows.titles))
    if columns.labels in positions and not any(map(count_in, rows.bare)):
        return replace(table, columns=Axis(rows.bare, columns.titles))
    return table


def _are_counts(labels: Sequence[str], of_rows: Sequence[str], over: Sequence[str]) -> bool:
    """Whether the would-be labels are themselves a row of counts."""
    if not all(map(count_in, labels)) or set(labels) <= set(of_rows):
        return False
    small = {str(number) for number in range(len(labels) + 1)}
    return not set(map(label_key, labels)) <= small or (all(over) and len(set(over)) > 1)


def is_total(cell: str) -> bool:
    is_a_sum = cell in ("Σ", "∑") or normalize(cell) in ("support", "row total", "column total")
    return is_a_sum or says_total(cell) or (len(cell.split()) == 1 and hints_at_total(cell))


def _is_a_label(cell: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+|%", normalize(cell[:100])))
    return not (is_total(cell) or (_DERIVED.fullmatch(words) and words != "correct"))


def _is_plain(table: PrintedTable, request: Request) -> bool:
    """Whether something shows that it is a table, and not a few cases under their names."""
    axes, rules = (table.rows, table.columns), request.labels
    if any(len(set(map(label_key, axis.labels))) < len(axis.labels) for axis in axes):
        return False
    if table.has_one_set_of_labels:
        return True
    named = (*rules.positive, *rules.negative, *rules.pred_positive, *rules.pred_negative)
    are_pairs = [axis.has_a_pair or axis.holds(named) for axis in axes]
    is_expected = not table.has_corner or request.reading.truth_in is not None
    if table.shape == (2, 2):
        shares_a_label = table.columns.holds(table.rows.labels)
        return is_expected or table.has_totals or are_pairs[1] or shares_a_label
    # Beside a yes and a no, the other side may have doubtful results, or grades.
    is_against_a_pair = any(
        pair and len(a.labels) == 2 for pair, a in zip(are_pairs, axes, strict=True)
    )
    return all(are_pairs) or (is_against_a_pair and (is_expected or any(a.side for a in axes)))
