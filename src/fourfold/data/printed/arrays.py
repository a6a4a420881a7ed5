"""Square arrays in brackets, with what the text around them says of their classes."""

import re
from collections.abc import Sequence

from fourfold.data.printed.grids import NUMBERED, Grid

_ARRAY = re.compile(r"\[\s*((?:\[[\d\s.,eE+-]+\][\s,]*){2,})\]")
_LABELS = re.compile(r"(?:labels|classes|names|categories)_?[\"']?\s*[:=]?\s*\[([^][]*)\]", re.I)
_ITEM = re.compile(r"\"([^\"]*)\"|'([^']*)'|([^\s,]+)")
# The order of the cells, as in [[TP FN] [FP TN]].
_LEGEND = re.compile(r"\b([TV][PN])\W{1,4}(F[PN])\W{1,12}F[PN]\W{1,4}[TV][PN]\b", re.I)
# A class's line in scikit-learn's classification_report: three measures and its support.
_REPORTED = re.compile(r"^ *(\S.{0,80}?)(?: +[01]\.\d+){3} +(\d+) *$", re.M)
_LONGEST_CAPTION = 300


def arrays(text: str) -> Grid:
    """Each array under its caption and labels. Failing any, its classes are 0, 1 and so on."""
    grid: list[list[str]] = []
    lists = {tuple(map("".join, _ITEM.findall(each))) for each in _LABELS.findall(text)}
    reported, end = _REPORTED.findall(text), 0
    for array in _ARRAY.finditer(text):
        inside = re.findall(r"\[(.*?)\]", array[1], re.S)
        rows = [re.split(r"[\s,]+", row.strip()) for row in inside]
        caption, end = text[end : array.start()][-_LONGEST_CAPTION:], array.end()
        if any(len(row) != len(rows) for row in rows):
            continue
        named = [own for own in lists if len(own) == len(rows)]
        title, labels = (
            _by_legend(caption, len(rows))
            or _by_support(reported, rows)
            or (
                ("array", named[0])
                if len(named) == 1
                else (NUMBERED, [*map(str, range(len(rows)))])
            )
        )
        grid += [[caption], ["", title], ["", *labels]]
        grid += [[label, *row] for label, row in zip(labels, rows, strict=True)]
    return [*grid, [text[end:][:_LONGEST_CAPTION]]] if grid else []


def _by_legend(caption: str, size: int) -> tuple[str, Sequence[str]] | None:
    """The title of the columns, and the labels."""
    if size != 2 or not (legend := _LEGEND.search(caption)):
        return None
    first, second = (cell[1].upper() for cell in legend.groups())
    # TP and FN are both truly positive, so they lie along a row of the truth.
    return "Predicted" if first != second else "Actual", "10" if first == "P" else "01"


def _by_support(
    reported: Sequence[tuple[str, str]], rows: Grid
) -> tuple[str, Sequence[str]] | None:
    """The same, from a report whose classes have as many cases as the rows, in their order."""
    if not all(cell.isdigit() for row in rows for cell in row):
        return None
    sums, turned = (
        [sum(map(int, row)) for row in each] for each in (rows, zip(*rows, strict=True))
    )
    for at in range(len(reported)):
        names, supports = zip(*reported[at : at + len(rows)], strict=True)
        if [*map(int, supports)] == sums:
            return "Predicted" if sums != turned else "array", names
    return None
