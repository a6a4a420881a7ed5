"""Reports as text, 80 columns wide."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from rich.cells import cell_len

from fourfold.report.blocks import Block, Code, Item, Section, Sentence, Table
from fourfold.text import shell_continues_lines

WIDTH = 80
_GAP = "  "
_NARROWEST = 12
_STYLES = {"lead": "bold", "pass": "bold green", "fail": "bold red", "open": "bold yellow"}
_STYLES |= {"doubt": _STYLES["fail"], "title": "bold underline"}
# A word of `shell_command`, with its quotes. shlex does not know $'...'.
_SHELL_WORD = re.compile(r"""(?:\$'(?:\\.|[^'\\])*'|'[^']*'|"'"|[^\s'])+""")
# They hold a number together while lines are wrapped, but many terminal fonts lack them.
_PLAIN_SPACES = str.maketrans("\u00a0\u202f", "  ")

# Its text, and the name of its style or "".
Line = tuple[str, str]


def write_text(sections: Sequence[Section], color: bool = False) -> str:
    lines: list[Line] = []
    for section in sections:
        if section.needs_title:
            lines += [(line, "bold") for line in _wrapped(section.title, WIDTH)]
        for position, block in enumerate(section.blocks):
            if position and Table in (type(block), type(section.blocks[position - 1])):
                lines.append(("", ""))
            lines += _lines(block)
        lines.append(("", ""))
    shown = (_styled(text.rstrip(), style if color else "") for text, style in lines[:-1])
    return "\n".join(shown).translate(_PLAIN_SPACES) + "\n"


def _styled(text: str, style: str) -> str:
    if not style:
        return text
    from rich.style import Style

    return Style.parse(style).render(text)


def _lines(block: Block) -> list[Line]:
    if isinstance(block, Table) and (at := block.split_at):
        left, right = (
            _columns(block, kept) for kept in (range(at), [0, *range(at, len(block.header))])
        )
        return [*_lines(left), ("", ""), *_lines(right)]
    if isinstance(block, Table):
        rows = block.texts
        if block.kind == "matrix":
            # A count and its name share a line.
            rows = [[cell.replace("\n", " ", 1) for cell in row] for row in rows]
        return list(_lay_out_table(_split_in_halves(replace(block, rows=rows))))
    if isinstance(block, Item):
        first, *rest = _wrapped(block.text, WIDTH - 2)
        return [(f"- {first}", ""), *((f"  {line}", "") for line in rest)]
    if isinstance(block, Sentence):
        indent = "  " * (block.tone == "detail")
        style = _STYLES.get(block.tone, "")
        return [(indent + line, style) for line in _wrapped(block.text, WIDTH - len(indent))]
    if isinstance(block, Code) and block.is_advice:
        return [(line, "") for line in _continued(block.text)]
    return []


def _columns(table: Table, kept: Sequence[int]) -> Table:
    rows = [[row[at] for at in kept] for row in table.rows]
    return Table([table.header[at] for at in kept], rows, "".join(table.align[at] for at in kept))


def _continued(command: str) -> list[str]:
    """On several lines that a shell reads as one, each option beside its value."""
    if not shell_continues_lines():
        return [f"  {command}"]
    lines, words = [" "], _SHELL_WORD.findall(command)
    starts = [0, *(at for at, word in enumerate(words) if word.startswith("--")), len(words)]
    for part in (" ".join(words[start:end]) for start, end in pairwise(starts)):
        if lines[-1].strip() and cell_len(lines[-1] + part) > WIDTH - 3:
            lines[-1:] = [lines[-1] + " \\", "   "]
        lines[-1] += f" {part}"
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    for part in text.split("\n"):
        fits = cell_len(part) <= width
        lines += [part] if fits else textwrap.wrap(part, width, break_on_hyphens=False)
    return lines


def _widths(table: Table) -> list[int]:
    columns = zip(table.header, *table.texts, strict=True)
    return [max(cell_len(line) for cell in cells for line in cell.split("\n")) for cells in columns]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _split_in_halves(table: Table) -> Table:
    """A compact table as two halves side by side, if they fit."""
    if table.kind != "compact":
        return table
    half = (len(table.rows) + 1) // 2
    pairs = zip_longest(table.rows[:half], table.rows[half:], fillvalue=[""] * len(table.header))
    rows = [[*left, *right] for left, right in pairs]
    halves = Table([*table.header, *table.header], rows, table.align * 2)
    return halves if _span(_widths(halves)) <= WIDTH else table


def _fit_widths(table: Table) -> list[int]:
    """Column widths that fit. The widest narrow first, and words break only if they must."""
    widths = _widths(table)
    columns = zip(table.header, *table.texts, strict=True)
    words = [
        max(cell_len(word) for cell in cells for word in cell.replace("\n", " ").split(" "))
        for cells in columns
    ]
    for floors in (words, [_NARROWEST, *words[1:]]):
        while _span(widths) > WIDTH:
            loose = [at for at, width in enumerate(widths) if width > floors[at]]
            if not loose:
                break
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _lay_out_table(table: Table) -> Iterator[Line]:
    widths = _fit_widths(table)
    for position, row in enumerate([table.header, *table.texts]):
        cells = [_wrapped(cell, width) for cell, width in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=""):
            padded = []
            for part, width, side in zip(parts, widths, table.align, strict=True):
                padding = " " * (width - cell_len(part))
                padded.append(part + padding if side == "l" else padding + part)
            yield _GAP.join(padded), "" if position else "bold"
