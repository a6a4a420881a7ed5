"""Four counts that each have their name: down a column, or along a line."""

import re
from collections import defaultdict

from fourfold.data.header import CELLS
from fourfold.data.names import COUNT_NAMES, count_role
from fourfold.data.printed.grids import Grid
from fourfold.text import normalize

_NAME = "|".join(f"(?:{COUNT_NAMES[cell]})" for cell in CELLS)
# A name, maybe a note in brackets, and a number. The last group shows a second number after it.
_NAMED = re.compile(
    rf"(?<!\w)(?P<name>{_NAME})(?: ?\([^()]*\))?[\"']?[ \t]*[ \t:=][ \t]*"
    r"(?P<count>\d+(?:[ ']\d{3}(?!\d)|[.,]\d+)*(?: ?%)?)(?P<more>(?:\t|, ?)\d+(?![\d.,]* ?%))?"
)


def named_counts(grid: Grid) -> dict[str, list[str]] | None:
    """For tp, fp, fn and tn, the different numbers that follow that name. None if one has none."""
    found = defaultdict[str, dict[str, None]](dict)
    for line in grid:
        text = "\t".join(normalize(cell[:200]).replace("_", " ") for cell in line if cell)
        for each in _NAMED.finditer(text):
            counts = found[str(count_role(each["name"]))]
            counts |= dict.fromkeys(filter(None, (each["count"], each["more"])))
    return {cell: [*found[cell]] for cell in CELLS} if found.keys() == set(CELLS) else None
