"""Formulas that a program wrote without calculating them, so that the file lacks their result."""

from collections.abc import Callable, Collection, Iterable, Iterator

from fourfold.data.cells.spelling import is_number
from fourfold.data.readers.sheet_survey import Formulas, Survey

# The number 0, and what it is in a cell formatted as a date or a duration.
_ZEROS = ("0", "00:00:00", "0:00:00")


def never_calculated(
    survey: Survey, texts: Callable[[], Iterable[list[str]]], rows: range, columns: Collection[int]
) -> Iterator[tuple[int, int]]:
    """The row and column of each such cell in a block. `texts` gives the sheet's rows.

    It has no value; or it holds 0, the file asks to be recalculated, and no formula of the block
    holds another number.
    """
    inside = [
        each
        for each in survey.formulas
        if each.rows.stop > rows.start and any(at in each.columns for at in columns)
    ]

    def cells(formulas: Iterable[Formulas]) -> Iterator[tuple[int, int]]:
        for each in formulas:
            wanted = [at for at in columns if at in each.columns]
            for row in range(max(each.rows.start, rows.start), min(each.rows.stop, rows.stop)):
                yield from ((row, at) for at in wanted)

    yield from cells(each for each in inside if not each.has_value)
    if survey.recalculates and (stored := set(cells(each for each in inside if each.has_value))):
        zeros = []
        for row, line in enumerate(texts()):
            for at in (at for at in columns if at < len(line) and (row, at) in stored):
                if line[at] in _ZEROS:
                    zeros.append((row, at))
                elif is_number(line[at]):
                    return
        yield from zeros
