"""The A4 page that Word and PDF share, and how much of it some sections take. In centimetres."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len

from fourfold.report.blocks import Block, Chart, Item, Section, Sentence, Table

PAGE, MARGIN = (21.0, 29.7), 2.0
TEXT_WIDTH, TEXT_HEIGHT = (side - 2 * MARGIN for side in PAGE)
# The size of a brief's type, as a share of a full report's. It goes below the first only for what
# cannot be left out.
_LEGIBLE_SCALE, _SMALLEST_SCALE = 0.82, 0.2
_MOST_SQUEEZED = 0.68
_POINT = 2.54 / 72
# A chart's centimetres on the page, for each inch that it is drawn at.
CHART_SCALE = 1.95
# In ems. They are those of a wide font, since the reader's program may lack the one that is named.
_CHARACTER, _LINE = 0.53, 1.3
# In points: the size of the type, and the space around a paragraph.
_TITLE, _HEADING, _CELL = (20, 16), (13, 19), (9.5, 4)
_TONES = {"lead": (12, 4), "detail": (9, 6), "plain": (10.5, 5)}
_BOLD, _CELL_PADDING = (11.8, 7), 0.4


def column_widths(rows: Sequence[Sequence[str]], scale: float = 1) -> tuple[list[float], float]:
    """The width of each column, and the scale of the type at which none must break a word."""
    columns = ["\n".join(cells) for cells in zip(*rows, strict=True)]
    longest = [min(max(map(cell_len, c.replace("\n", " ").split(" "))), 24) for c in columns]
    lines = [min(max(map(cell_len, c.split("\n"))), 60) for c in columns]
    # A heading is bold.
    letter, room = 0.2, TEXT_WIDTH - _CELL_PADDING * len(columns)
    scale = max(min(scale, room / (letter * sum(longest) or 1)), _SMALLEST_SCALE)
    least, whole = ([_CELL_PADDING + letter * scale * n for n in ns] for ns in (longest, lines))
    if sum(least) < TEXT_WIDTH < sum(whole):
        share = (TEXT_WIDTH - sum(least)) / (sum(whole) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, whole, strict=True)], scale
    widths = whole if sum(whole) <= TEXT_WIDTH else least
    return [width * TEXT_WIDTH / sum(widths) for width in widths], scale


def fits(title: str, sections: Sequence[Section], scale: float = _LEGIBLE_SCALE) -> bool:
    """Whether they take one page at most."""
    return _height(title, sections, scale) <= TEXT_HEIGHT


def _height(title: str, sections: Sequence[Section], scale: float) -> float:
    """A generous estimate, since Word's pages are only laid out when the file is opened."""
    headings = sum(_text(each.title, _HEADING, scale) for each in sections if each.title)
    blocks = sum(_block(block, scale) for each in sections for block in each.blocks)
    return _text(title, (_TITLE[0] * 1.15, _TITLE[1]), scale) + headings + blocks


def squeezed(
    chart: Chart, title: str, others: Sequence[Section], scale: float = _LEGIBLE_SCALE
) -> Chart | None:
    """The chart, drawn less tall if that keeps it on the page of the others. None if it cannot."""
    excess = _height(title, [*others, Section("", "", [chart])], scale) - TEXT_HEIGHT
    height = chart.height - max(excess + 0.01, 0) / (CHART_SCALE * scale)
    # A wide chart has rows of text, which would run into each other.
    least = chart.height * (0.9 if chart.is_wide else _MOST_SQUEEZED)
    return replace(chart, height=height) if height >= least else None


def scale_to_fit(title: str, sections: Sequence[Section]) -> float:
    """The largest scale of the type at which they take one page."""
    scales = (hundredths / 100 for hundredths in range(100, 20, -3))
    return next((each for each in scales if fits(title, sections, each)), _SMALLEST_SCALE)


def _block(block: Block, scale: float) -> float:
    if isinstance(block, Table):
        rows = [block.header, *block.texts]
        widths, scale = column_widths(rows, scale)
        return 6 * _POINT + sum(
            _POINT
            + max(_text(c, _CELL, scale, w - _CELL_PADDING) for c, w in zip(r, widths, strict=True))
            for r in rows
        )
    if isinstance(block, Chart):
        words = _text(block.title, (11, 13), scale) + _text(block.caption, (9, 15), scale)
        return words + block.height * CHART_SCALE * scale
    if isinstance(block, Sentence):
        return _text(block.text, _TONES.get(block.tone, _BOLD), scale)
    if isinstance(block, Item):
        return _text(block.text, _TONES["plain"], scale, TEXT_WIDTH - 1)
    return 0


def _text(text: str, style: tuple[float, float], scale: float, width: float = TEXT_WIDTH) -> float:
    size, space = (each * scale * _POINT for each in style)
    across, lines = max(width / (size * _CHARACTER), 1), 0
    for line in text.split("\n"):
        used = math.inf
        for length in map(cell_len, line.split(" ")):
            used += 1 + length
            if used > across:
                whole = max(math.ceil(length / across), 1)
                lines, used = lines + whole, length - (whole - 1) * across
    return lines * size * _LINE + space
