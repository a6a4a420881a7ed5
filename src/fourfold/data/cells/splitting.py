"""Splitting lines of text into cells."""

import importlib.util
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from fourfold.core.limits import LONGEST_LINE

Span = tuple[int, int]
_WORD = re.compile(r'(?:"[^"]*")+|[^ \n]+')


def _own_parser() -> Any:
    """`csv` has one limit on a cell's size for the whole process; a new instance has its own."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(LONGEST_LINE)
    return parser


_csv = _own_parser()
BadQuote: type[Exception] = _csv.Error


def split(lines: Iterable[str], delimiter: str) -> Any:
    """A `csv` reader. A run of spaces is one separator."""
    # Strict, so that a stray quote cannot swallow rows; spaces after a closing quote are no fault.
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    trimmed = (padding.sub('"', line) if '" ' in line else line for line in lines)
    lines = _unpadded(lines) if delimiter == " " else trimmed
    return _csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _unpadded(lines: Iterable[str]) -> Iterator[str]:
    """Padding at the end must not pass for a last cell, when the empty one may be any other."""
    return (line.rstrip(" \n") + "\n" if "  " in line else line for line in lines)


def spans(line: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(line)]


def out_of_line(line: str, names: Sequence[Span], strictly: bool) -> bool:
    """Whether a space within one cell may make up for another that is empty, as in "Ward 1  0".

    `names` is where the header's are. Unless `strictly`, it is enough that each has text under it.
    """
    if "  " not in line:
        return False
    cells = spans(line)
    if all(after[0] - before[1] > 1 for before, after in pairwise(cells)):
        return False
    if not strictly:
        return any(not line[start:end].strip() for start, end in names)
    pairs = zip(reversed(cells), reversed(names), strict=False)
    return any(cell[1] <= name[0] or name[1] <= cell[0] for cell, name in pairs)
