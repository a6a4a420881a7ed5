"""Rows that come from a Markdown page or a chat: between fences, or as a table of bars."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fourfold.data.readers.csv_layout import DELIMITERS

_START = 1 << 13
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*[\w+-]*\s*")
# A fence with the header on its own line.
_JOINED_FENCE = re.compile(rf"\s*`{{3,}}(?=[^`]*[{DELIMITERS}][^`]*$)")
_CLOSING = re.compile(r"([^`]*?)(?:`{3,}|~{3,})\s*")
# Without outer bars, "-|-" is a case with two negatives.
_RULE = re.compile(r"\s*(\|( *:?-+:? *\|)+|\|? *[:-]-+[:-] *(\| *[:-]-+[:-] *)+\|?)\s*")
_BAR = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(\*\*|`)(.+)\1")


class PlainText(NamedTuple):
    """The rows without their markup, each on the line that it had."""

    text: str
    # How many filled lines under the table were left out.
    note_lines: int


def without_markup(path: Path) -> PlainText | None:
    """None for a file that is no Markdown, of which only the start is read."""
    with path.open(encoding="utf-8-sig") as stream:
        start = stream.read(_START)
        if not any(mark in start for mark in ("```", "~~~", "|")):
            return None
        top = start.split("\n")
        if _opening(top) is None and _rule(top) is None:
            return None
        lines = (start + stream.read()).removesuffix("\n").split("\n")
    lines, notes = _unfenced(lines)
    lines, more = _unruled(lines)
    return PlainText("".join(f"{line}\n" for line in lines), notes + more)


def inside_a_fence(path: Path) -> str | None:
    """The text between the fences that a file starts and ends with, if it does."""
    with path.open(encoding="utf-8") as stream:
        start = stream.read(_START)
        if not _FENCE.fullmatch(start.lstrip().partition("\n")[0]):
            return None
        text = (start + stream.read()).rstrip()
    opening = text.find("\n", len(text) - len(text.lstrip()))
    return "\n" * text.count("\n", 0, opening) + text[opening:].rstrip("`~")


def _outside_quotes(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines, but for those in a quoted cell, which may hold Markdown of its own."""
    quotes = 0
    for at, line in enumerate(lines):
        if not quotes % 2:
            yield at, line
        quotes += line.count('"')


def _opening(lines: list[str]) -> int | None:
    if _JOINED_FENCE.match(lines[0]):
        return 0
    return next((at for at, line in _outside_quotes(lines) if _FENCE.fullmatch(line)), None)


def _rule(lines: list[str]) -> int | None:
    """The line of dashes under the first line that has a bar."""
    with_bars = [at for at, line in _outside_quotes(lines) if "|" in line][:2]
    is_one = len(with_bars) == 2 and with_bars[1] == with_bars[0] + 1
    return with_bars[1] if is_one and _RULE.fullmatch(lines[with_bars[1]]) else None


def _unfenced(lines: list[str]) -> tuple[list[str], int]:
    if (start := _opening(lines)) is None:
        return lines, 0
    first = "" if _FENCE.fullmatch(lines[start]) else _JOINED_FENCE.sub("", lines[start])
    lines = [*lines[:start], first, *lines[start + 1 :]]
    for at, line in _outside_quotes(lines):
        if at > start and (closing := _CLOSING.fullmatch(line)):
            kept = lines[:at] + [closing[1]] * bool(closing[1].strip())
            rest = [each for each in lines[at + 1 :] if each.strip()]
            last = next((each for each in reversed(kept) if each.strip()), "")
            # What may be more rows stays, and the fence with it, so that the reading stops.
            if any(_FENCE.fullmatch(each) or _is_like(each, last) for each in rest):
                break
            return kept, len(rest)
    return lines, 0


def _is_like(line: str, row: str) -> bool:
    if marks := [mark for mark in DELIMITERS if mark in row]:
        return line.count(marks[0]) == row.count(marks[0])
    return len(line.split()) == len(row.split())


def _unruled(lines: list[str]) -> tuple[list[str], int]:
    if (rule := _rule(lines)) is None:
        return lines, 0
    end = 1 + max(at for at, line in enumerate(lines) if "|" in line)
    rows = [lines[rule - 1], *lines[rule + 1 : end]]
    # The header takes the rule's line, so that the rows keep their numbers.
    return [*[""] * rule, *map(_delimited, rows)], sum(bool(each.strip()) for each in lines[end:])


def _delimited(row: str) -> str:
    cells = [cell.strip().replace("\\|", "|") for cell in _BAR.split(row.strip().removeprefix("|"))]
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    bare = (found[2] if (found := _EMPHASIS.fullmatch(cell)) else cell for cell in cells)
    csv.writer(text := io.StringIO(), delimiter="|", lineterminator="").writerow(bare)
    return text.getvalue()
