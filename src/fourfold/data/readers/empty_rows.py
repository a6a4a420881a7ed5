"""Whether a row with nothing in it is a case, such as two unticked boxes, or a sheet's padding.

It can be a case only where an empty cell is a label, or in a lone column. It is padding if another
column is filled on every other row.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fourfold.data.cells.spelling import KNOWN, MISSING, label_key
from fourfold.data.header import Header
from fourfold.data.request import LABELS, LabelRules, Request, keyword_of
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _

# A line's number, from 1, and its cells.
Line = tuple[int, list[str]]

# So many distinct cells of a column are enough to tell that it holds more than ticks.
ENOUGH_CELLS = 20
_TICKS = frozenset({*"x✓✔☑", *(word for word, positive in KNOWN.items() if positive)})


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def empty_is_a_label(request: Request) -> bool:
    """Whether an option names the empty cell. Beside --id, a row with no id is still no case."""
    rules = request.labels
    named = (*_positives(rules), *_negatives(rules), *rules.set_aside, *request.kept_labels)
    is_named = request.reading.tags is not None or "" in map(label_key, named)
    return is_named and "id" not in map(keyword_of, request.columns)


def _positives(rules: LabelRules) -> tuple[str, ...]:
    return *rules.positive, *rules.pred_positive


def _negatives(rules: LabelRules) -> tuple[str, ...]:
    return *rules.negative, *rules.pred_negative


def shows_padding(full: Mapping[int, Collection[str]], header: Header, request: Request) -> bool:
    """Whether one of the columns that are filled on every row but the empty ones marks the cases.

    `full` has their distinct cells, by position. A column of ticks marks nothing: with no false
    alarm, every row that has a tick has one for the truth.
    """
    rules = request.labels
    sides = {label_key(label): "+" for label in _positives(rules)}
    sides |= {label_key(label): "-" for label in _negatives(rules)}
    no_class = MISSING.union(map(label_key, (*rules.set_aside, *rules.missing_value)))
    labels = {header.positions[role] for role in LABELS.among(header.positions)}

    def holds_ticks(at: int) -> bool:
        keys = set(map(label_key, full[at]))
        if at in labels:
            return request.of_classes or len({sides.get(key, key) for key in keys - no_class}) < 2
        return (
            len(keys) == 1 and keys <= _TICKS.union(sides) and at not in header.positions.values()
        )

    own = header.positions.values() if is_lone(header) else ()
    return not all(at in own or holds_ticks(at) for at in full)


def _full_columns(lines: Iterable[Line], width: int) -> dict[int, set[str]]:
    full: dict[int, set[str]] = {at: set() for at in range(width)}
    for _number, cells in lines:
        if is_blank(cells):
            continue
        for at, seen in list(full.items()):
            if at >= len(cells) or not cells[at].strip():
                del full[at]
            elif len(seen) < ENOUGH_CELLS:
                seen.add(cells[at])
        if not full:
            break
    return full


def is_lone(header: Header) -> bool:
    """Whether there is one column, leaving aside those that have no name."""
    return sum(1 for name in header.names if name.strip()) == 1


def empty_cases(lines: Iterable[Line], header: Header, request: Request) -> "EmptyCases | None":
    """What finds the empty rows that are cases, or None if they are padding."""
    if header.is_count_table or not (is_lone(header) or empty_is_a_label(request)):
        return None
    width = len(header.names)
    is_padded = width > 1 and shows_padding(_full_columns(lines, width), header, request)
    return None if is_padded else EmptyCases(header)


@dataclass
class EmptyCases:
    """The empty rows of a file in which they are cases."""

    header: Header
    # What `among` met: how many it kept, those below the last filled row, and the first line with
    # not even a separator.
    kept: int = 0
    trailing: int = 0
    first_trailing: Line = (0, [])
    first_bare: int = 0

    def among(self, lines: Iterable[Line]) -> Iterator[Line]:
        """The filled lines, and the empty rows above the last of them, at the header's width."""
        width, waiting, bare = len(self.header.names), list[int](), 0
        for line in lines:
            if not is_blank(line[1]):
                if waiting:
                    yield from ((number, [""] * width) for number in waiting)
                    self.kept += len(waiting)
                    waiting.clear()
                self.first_bare = self.first_bare or bare
                yield line
            elif len(line[1]) < 2 <= width:
                bare = bare or line[0]
            else:
                self.first_trailing = self.first_trailing if waiting else line
                waiting.append(line[0])
        self.trailing = len(waiting)

    def refuse_unknown_count(
        self, request: Request, source: str, place: Callable[[int], str], is_sheet: bool
    ) -> None:
        """Once `among` has gone through the file, stop if its number of cases is in doubt."""
        is_label = empty_is_a_label(request)
        number, cells = self.first_trailing
        # Editors leave one blank line at the end of a file.
        is_spare_line = self.trailing == 1 and not cells and not is_label
        if is_sheet and (is_label or self.kept):
            message = _(
                "In {place}, a row with nothing in it is a case, but a sheet does not show how "
                "many of those are at its end. Add a column that every case fills, such as an id."
            )
            where = source
        elif self.trailing and not (is_sheet or is_spare_line):
            message = _(
                "{place}: the file ends with empty rows, which may be cases or padding. Add a "
                "column that every case fills, such as an id, or remove them if they are padding."
            )
            where = place(number)
        elif is_label and self.first_bare and not self.kept:
            message = _(
                "{place}: the line is blank, and may be a case whose cells are all empty. If it "
                "is, write its separators. Otherwise remove the blank lines."
            )
            where = place(self.first_bare)
        else:
            return
        if is_label:
            raise InputError(message, "bad_row", place=where)
        if not request.drops_missing:
            error = InputError(message, "missing_values", "missing", place=where)
            add_advice(error, _("To leave out the cases with no answer, give --missing drop."))
            raise error
