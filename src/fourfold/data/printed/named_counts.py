"""Four counts that each have their name: down a column, or along a line."""

import re
from collections import defaultdict
from collections.abc import Sequence

from fourfold.data.header import CELLS
from fourfold.data.names import COUNT_NAMES, count_role
from fourfold.data.printed.grids import Grid
from fourfold.text import normalize

_NAME = "(?P<name>" + "|".join(f"(?:{COUNT_NAMES[cell]})" for cell in CELLS) + r")(?!\w)"
_COUNT = r"(?P<count>(?>\d+(?:[ ']\d{3}(?!\d)|[.,]\d+)*(?: ?%)?))(?!\w)"
# A name, maybe a note in brackets, and its number. `more` is a second number after that.
_NAME_FIRST = re.compile(
    rf"(?<!\w){_NAME}(?: ?\([^()]*\))?[\"']?\s*[\s:=]\s*{_COUNT}"
    r"(?P<more>(?:\t|, ?)\d+(?![\d.,]* ?%))?"
)
_COUNT_FIRST = re.compile(rf"(?<![\w.,]){_COUNT}\s{_NAME}(?!\s*[:=])")

Counts = dict[str, list[str]]


def named_counts(grid: Grid) -> Counts | None:
    """For tp, fp, fn and tn, the different numbers beside that name. None if one has none."""
    lines = ["\t".join(normalize(c[:200]).replace("_", " ") for c in line if c) for line in grid]
    after, before = (_found(pattern, lines) for pattern in (_NAME_FIRST, _COUNT_FIRST))
    # Down a column, a number before each name is its row's. Along a line, it may be its count.
    is_along_a_line = any(len(re.findall(rf"(?<!\w){_NAME}", line)) > 1 for line in lines)
    return None if after and before and is_along_a_line else after or before


def _found(pattern: re.Pattern[str], lines: Sequence[str]) -> Counts | None:
    found = defaultdict[str, dict[str, None]](dict)
    for each in (each.groupdict() for line in lines for each in pattern.finditer(line)):
        numbers = filter(None, (each["count"], each.get("more")))
        found[str(count_role(each["name"]))] |= dict.fromkeys(numbers)
    return {cell: [*found[cell]] for cell in CELLS} if found.keys() == set(CELLS) else None
