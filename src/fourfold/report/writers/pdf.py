"""Reports as PDF. Typst sets them from `report.typ`, which gets every text as data."""

import importlib
import json
from functools import cache
from importlib.resources import as_file, files
from typing import Any

from fourfold.errors import InputError
from fourfold.i18n import _, current_language
from fourfold.report import paper
from fourfold.report.blocks import Block, Chart, Code, Item, Sentence, Table
from fourfold.report.writers import palette
from fourfold.report.writers.pages import Pages
from fourfold.text import without_controls
from fourfold.version import __version__

# Charts are laid out for the first, and the others are narrower. Typst itself holds the last.
_CHART_FONTS = "DejaVu Sans, Arial, Liberation Sans, Helvetica, Libertinus Serif"
# A brief's scale allows for Word, whose pages hold less.
_ROOMIER, _AS_SET = 1.15, 0.9
_COLORS = ("INK", "MUTED", "BLUE", "RULE", "WASH", "TONES")


def typesetter() -> Any:
    """Typst's package. Raises `InputError` if it is not installed."""
    try:
        return importlib.import_module("typst")
    except ImportError:
        message = _('A PDF report needs typst. In fourfold\'s folder, run: pip install ".[pdf]"')
        raise InputError(message, "missing_library", "output") from None


@cache
def _fonts() -> Any:
    """Typst's own fonts and the system's, which take a while to list."""
    return typesetter().Fonts()


def pdf_document(pages: Pages) -> bytes:
    scale = min(pages.scale * _ROOMIER, 1)
    report = {
        "title": without_controls(pages.title),
        "lang": current_language(),
        "footer": f"fourfold {__version__}",
        "margin": paper.MARGIN,
        "scale": scale,
        "is_brief": pages.is_brief,
        "colors": {name.lower(): v for name, v in vars(palette).items() if name in _COLORS},
        "sections": [
            {
                "id": section.id,
                "title": without_controls(section.title),
                "blocks": [shown for b in section.blocks if (shown := _block(b, scale))],
            }
            for section in pages.with_the_roc_first(_AS_SET)
        ],
    }
    # Typst can read no file outside the template's folder, and the template reads none.
    with as_file(files("fourfold.report") / "typst" / "report.typ") as template:
        made: bytes = typesetter().compile(
            template.read_bytes(),
            root=template.parent,
            font_paths=_fonts(),
            sys_inputs={"report": json.dumps(report)},
        )
    return made


def _block(block: Block, scale: float) -> dict[str, Any] | None:
    if isinstance(block, Table):
        rows = [[*map(without_controls, row)] for row in (block.header, *block.texts)]
        widths, scale = paper.column_widths(rows, scale)
        is_a_matrix = block.kind == "matrix"
        return {
            "kind": "table",
            "rows": rows,
            "widths": widths,
            "scale": scale,
            "align": "l" + "c" * (len(widths) - 1) if is_a_matrix else block.align,
            "fills": {f"{y},{x}": fill for (y, x), fill in palette.CELLS.items() if is_a_matrix},
        }
    if isinstance(block, Chart):
        from fourfold.report.charts.drawing import as_image  # loads Matplotlib

        return {
            "kind": "chart",
            "title": without_controls(block.title),
            "caption": without_controls(block.caption),
            "is_wide": block.is_wide,
            "svg": as_image(block, _CHART_FONTS),
        }
    if isinstance(block, Sentence | Item | Code):
        kind = block.tone if isinstance(block, Sentence) else type(block).__name__.lower()
        return {"kind": kind, "text": without_controls(block.text)}
    return None
