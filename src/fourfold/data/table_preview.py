"""The table of counts that a file prints, for a client that shows it back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.data.cells.label_remedies import for_the_truth
from fourfold.data.cells.spelling import label_key
from fourfold.data.file import File
from fourfold.data.preview import Column, Label, Preview
from fourfold.data.printed.grids import count_in
from fourfold.data.request import Match, Reading, Request
from fourfold.data.rows import Rows
from fourfold.data.sources.formats import open_file
from fourfold.errors import InputError
from fourfold.i18n import _

# The refusals of a file in which no table was found.
_OF_NO_TABLE = ("missing_column", "no_header", "ambiguous_column", "no_cases")


@dataclass(frozen=True)
class TablePreview:
    """It stands as it was printed."""

    # Their labels. Four counts that each have their name have none.
    rows: Sequence[str]
    columns: Sequence[str]
    counts: Sequence[Sequence[int]]
    # Either rows or columns.
    truth_in: str = "columns"
    # Whether its labels leave that side in doubt, so that it was proposed or given.
    is_in_doubt: bool = False
    # The truth and the predictions, as if each were a column of cases.
    sides: tuple[Column, Column] | None = None

    @property
    def question(self) -> str:
        """The command that suits its labels."""
        if not self.sides:
            return "evaluate"
        remedy = for_the_truth(*({c.key: c.spelling for c in s.classes} for s in self.sides))
        return (remedy and remedy.command) or "evaluate"


def preview_table(file: File, reading: Reading) -> TablePreview | None:
    """The one table that a short file holds, if it does. Raises if that table cannot be used."""
    try:
        rows, is_in_doubt = _read(file, replace(reading, truth_in=None)), False
    except InputError as error:
        if error.option != "truth_in" or not error.remedy:
            raise
        rows, is_in_doubt = None, True
        reading = replace(reading, truth_in=reading.truth_in or error.remedy.options["truth_in"])
    if reading.truth_in:
        rows, is_in_doubt = _read(file, reading), rows is None
    if rows is None:
        return None
    if not rows.truth_in:
        return TablePreview((), (), rows.numbers["count"].reshape(2, 2).astype(int).tolist())
    truth, pred = rows.printed["truth"], rows.printed["pred"]
    counts = rows.numbers["count"].reshape(len(truth), len(pred)).astype(int)
    sides = _side(rows, "truth"), _side(rows, "pred")
    if rows.truth_in == "columns":
        truth, pred, counts = pred, truth, counts.T
    return TablePreview(truth, pred, counts.tolist(), rows.truth_in, is_in_doubt, sides)


def refuse_four_bare_counts(found: Preview) -> None:
    """Their order is never guessed, and they are no cases under two headings either."""
    cells = [cell.strip() for each in found.in_order for cell in (each.name, *each.first_cells)]
    is_square = (found.rows, len(cells), found.row_names) == (1, 4, [])
    if is_square and all(map(count_in, cells)) and not set(cells) <= {"0", "1"}:
        message = _(
            "These four counts have no labels, so nothing tells which is which. Send them with the "
            "headings of their rows and columns."
        )
        raise InputError(message, "no_header", "tp")


def _read(file: File, reading: Reading) -> Rows | None:
    headers: list[Match] = []
    # Which class is positive is for the form to ask.
    request = Request({}, reading=reading, of_classes=True, matches=headers)
    try:
        with open_file(file, request) as source:
            rows = source.aggregate()
    except InputError as error:
        if error.option != "truth_in" and (headers or error.code in _OF_NO_TABLE):
            return None
        raise
    return rows if rows.truth_in or len(rows.table or ()) == 1 else None


def _side(rows: Rows, role: str) -> Column:
    codes, spellings = rows.text[role]
    totals = np.bincount(codes, rows.numbers["count"])
    labels = [Label(label_key(s), s, int(n)) for s, n in zip(spellings, totals, strict=True)]
    return Column(rows.names[role], (), labels, ())
