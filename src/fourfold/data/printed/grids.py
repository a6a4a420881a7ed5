"""Text as a grid of cells, in each way that it can be split."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from fourfold.data.readers.csv_layout import DELIMITERS, split

Grid = Sequence[Sequence[str]]


class CandidateGrid(NamedTuple):
    # What the ledger says of the file's sheet or separator.
    details: dict[str, Any]
    lines: Grid
    # Grids of one style are rival readings of the same tables. Those of another show other tables.
    style: str = "cells"


# The title of a table whose labels were not printed.
NUMBERED = "\0numbered"

# A count may have a share in brackets after it, and the name of its cell before it.
_COUNT = re.compile(
    r"(?:(?:[a-dA-D]|[TFV][PN])\s*[=:]\s*)?(\d[\d\s.,']*(?:%|[eE][+-]?\d+)?)\s*(\(.*\))?"
)
_RULE = re.compile(r"\s*|[\s:+|]*[-=_]{3}[-=_\s:+|]*|[\s\u2500-\u257f]+")
# The borders of a drawn table, and the prefixes that a notebook or a log gives its output.
_BORDERS = re.compile(
    r"[|\u2500-\u257f]|(?<!\S)&|\\\\|\\(hline|\w+rule)|^\s*(#+>?|//)(?=\s|$)|(?<!\S)-{3,}(?!\S)"
)
# Cells that are two spaces apart; or numbers that are one apart too; any words; or "no cancer" too.
_CELLS = (
    re.compile(r"\S+(?: \S+)*"),
    re.compile(r"\S+(?: (?!\d)\S+)*"),
    re.compile(r"\S+(?: \([^()]*\))?"),
    re.compile(r"(?:(?:pas de|no|non|not|sans) (?!\d))?\S+(?: \([^()]*\))?", re.IGNORECASE),
)
# A row that ends with its key, as Weka's "54 24 | a = yes" does; and the header of such rows.
_KEYED_ROW = re.compile(r"\s*((?:\d+\s+)+)\|?\s*\(?([a-z]{1,2})\)?\s*[=:]\s*(?:class )?(\S.*)")
_KEYS = re.compile(r"\s*((?:\(?[a-z]{1,2}\)?\s+)+)<-+\s*(\S.*)")


def count_in(cell: str) -> str:
    """The cell's number without a note; empty if it has none. It may prove to be a share."""
    found = _COUNT.fullmatch(cell) if len(cell) < 100 else None
    return found[1].strip() if found else ""


def without_rules(grid: Grid) -> list[list[str]]:
    """The lines that hold something, padded to one width."""
    lines = [[cell.strip() for cell in line] for line in grid if not _RULE.fullmatch("".join(line))]
    width = max(map(len, lines), default=0) + 1
    return [[*line, *[""] * (width - len(line))] for line in lines]


def split_grids(lines: Sequence[str], delimiter: str | None) -> Iterator[CandidateGrid]:
    """The lines under each separator in turn, and then under each way of reading spaces."""
    for each in delimiter or DELIMITERS:
        with suppress(csv.Error):
            if each != " " and any(each in line for line in lines):
                yield CandidateGrid({"delimiter": each}, _with_a_corner(list(split(lines, each))))
    if delimiter in (None, " "):
        plain = [_BORDERS.sub(lambda it: " " * len(it[0]), line.expandtabs()) for line in lines]
        plain = [re.sub(r"\s", " ", line) for line in plain]
        for cell in _CELLS:
            yield CandidateGrid({"delimiter": " "}, _aligned(_unwrapped(plain), cell))


def is_a_rule(line: str) -> bool:
    """Whether it is empty, or only draws a line."""
    return bool(_RULE.fullmatch(line))


def _unwrapped(lines: Sequence[str]) -> list[str]:
    """With the parts of a wide table, which pandas ends with a backslash, side by side again."""
    lines = [line.rstrip() for line in lines]
    while (
        top := next((at for at, line in enumerate(lines) if line.endswith(" \\")), None)
    ) is not None:
        labels = [re.split(r"\s{2,}", line)[0] for line in lines[top + 1 :]]
        size = labels.index(labels[0], 1) if labels and labels[0] in labels[1:] else 0
        first, second = lines[top : top + size], lines[top + size : top + 2 * size]
        if len(second) < size or size < 2:
            break
        cuts = (len(label) for label in ("", *labels))
        joined = (
            f"{a.removesuffix(chr(92))}  {b[next(cuts) :]}"
            for a, b in zip(first, second, strict=True)
        )
        lines[top : top + 2 * size] = joined
    return lines


def _with_a_corner(grid: list[list[str]]) -> Grid:
    """With the empty first cell that a header loses when it is pasted, or written by R."""
    for line, below in pairwise(grid):
        has_counts = len(below) > 2 and all(map(count_in, below[1:]))
        if has_counts and len(line) == len(below) - 1 and all(map(str.strip, line)):
            line.insert(0, "")
    return grid


def _aligned(lines: Sequence[str], cell: re.Pattern[str]) -> Grid:
    """Lines of spaced cells, which end in the same column, as a table's do.

    A lone title goes over the counts or over the labels, as it stands.
    """
    words = [[*cell.finditer(line)] for line in lines if line.strip()]
    width = max(map(len, words), default=0) + 1
    grid = []
    for at, own in enumerate(words):
        texts = [each[0] for each in own]
        row = next((line for line in words[at + 1 : at + 4] if _ends_with_counts(line)), None)
        start = width - len(own)
        if row and len(own) == 1:
            below = words[at + 1][0]
            is_over_the_counts = own[0].start() >= (
                below.end() if below is row[0] else below.start() + 1
            )
            is_over_the_counts |= own[0].start() >= row[0].end()
            start = width - 2 if is_over_the_counts else width - len(row)
        grid.append([*[""] * start, *texts])
    return grid


def _ends_with_counts(words: Sequence[re.Match[str]]) -> bool:
    return len(words) > 2 and all(count_in(each[0]) for each in words[-2:])


def keyed(lines: Sequence[str]) -> Grid:
    """Tables whose rows end with a key of letters, with the labels put in their place."""
    grid: list[list[str]] = []
    for at, header in enumerate(map(_KEYS.fullmatch, lines)):
        if not header:
            continue
        letters = re.findall("[a-z]+", header[1])
        rows = [_KEYED_ROW.fullmatch(line.strip()) for line in lines[at + 1 :][: len(letters)]]
        if [row and row[2] for row in rows] == letters:
            body = [[row[3], *row[1].split()] for row in rows if row]
            grid += [["", header[2]], ["", *(line[0] for line in body)], *body]
    return grid
