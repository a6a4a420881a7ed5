"""The blocks of a report as Word's own headings, paragraphs, tables and pictures."""

import io
import math
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from fourfold.i18n import current_language
from fourfold.report import paper
from fourfold.report.blocks import Block, Chart, Code, Item, Sentence, Table
from fourfold.report.charts.drawing import as_file
from fourfold.report.writers import palette
from fourfold.report.writers.pages import Pages
from fourfold.text import without_controls
from fourfold.version import __version__

_DPI, _MOST_ROWS_TOGETHER, _LONGEST_PROPERTY = 220, 12, 255
_AS_SET = 0.95
_LOCALES = {"en": "en-GB", "fr": "fr-FR"}
# Each style's size, colour, weight, and the space above and below it, in points.
_STYLES = {
    "Normal": (10.5, palette.INK, False, 0, 5),
    "Title": (20, palette.INK, True, 0, 10),
    "Heading 1": (13, palette.BLUE, True, 14, 5),
    "Heading 2": (11, palette.INK, True, 10, 3),
    "Caption": (9, palette.MUTED, False, 2, 8),
    "Footer": (8, palette.MUTED, False, 0, 0),
    "Answer": (12, palette.INK, False, 0, 4),
    "Detail": (9, palette.MUTED, False, 0, 6),
    "Command": (9, palette.INK, False, 0, 6),
    "Table Text": (9.5, palette.INK, False, 2, 2),
    **{f"Outcome {tone}": (10.5, palette.INK, True, 4, 3) for tone in palette.TONES},
}
_OF_A_TONE = {"lead": "Answer", "detail": "Detail"} | {t: f"Outcome {t}" for t in palette.TONES}


def word_document(pages: Pages) -> bytes:
    document, title = _blank(pages.scale), pages.title
    document.core_properties.title = title[:_LONGEST_PROPERTY]
    document.add_heading(title, 0)
    for section in pages.with_the_roc_first(_AS_SET):
        if section.title:
            document.add_heading(without_controls(section.title), 1)
        for at, block in enumerate(section.blocks):
            if at and isinstance(block, Table) and isinstance(section.blocks[at - 1], Table):
                document.add_paragraph(style="Detail")  # else Word joins the two
            elif at and isinstance(block, Table) and section.title:
                document.paragraphs[-1].paragraph_format.keep_with_next = True
            after_a_table = at > 0 and type(section.blocks[at - 1]) is Table
            _add(document, block, after_a_table, pages.scale)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _shading(color: str) -> Any:
    return _element("shd", val="clear", color="auto", fill=color)


def _points(size: float, scale: float) -> Pt:
    """Word's type comes in half points."""
    return Pt(math.floor(2 * size * scale + 0.2) / 2)


def _blank(scale: float) -> Document:
    document = docx.Document()
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = map(Cm, paper.PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(paper.MARGIN)
    page.footer.paragraphs[0].text = f"fourfold {__version__}"
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    about.language = _LOCALES[current_language()]
    for element in document.styles.element.iter(qn("w:lang")):
        element.set(qn("w:val"), about.language)
    # Without this, Word opens the library's template in its compatibility mode.
    for element in document.settings.element.iter(qn("w:compatSetting")):
        if element.get(qn("w:name")) == "compatibilityMode":
            element.set(qn("w:val"), "15")
    for name, (size, color, bold, above, below) in _STYLES.items():
        if name not in document.styles:
            added = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            added.base_style = document.styles["Normal"]
        style = document.styles[name]
        if fill := (palette.TONES | {"Command": palette.WASH}).get(name.split()[-1]):
            style.element.get_or_add_pPr().append(_shading(fill))
        for themed in style.element.findall(f".//{qn('w:rFonts')}"):
            themed.attrib.clear()
        style.font.name = "Consolas" if name == "Command" else palette.FONT
        style.font.size, style.font.bold = _points(size, scale), bold
        style.font.color.rgb = RGBColor.from_string(color)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(above * scale), Pt(below * scale)
        spacing.line_spacing = 1.05
    return document


def _add(document: Document, block: Block, after_a_table: bool, scale: float) -> None:
    if isinstance(block, Table):
        _add_table(document, block, scale)
    elif isinstance(block, Chart):
        _add_chart(document, block, scale)
    elif isinstance(block, Sentence | Item | Code):
        style = "List Bullet" if isinstance(block, Item) else "Command"
        if isinstance(block, Sentence):
            style = _OF_A_TONE.get(block.tone, "Normal")
        paragraph = document.add_paragraph(without_controls(block.text), style)
        if after_a_table:
            paragraph.paragraph_format.space_before = Pt(6)


def _add_chart(document: Document, chart: Chart, scale: float) -> None:
    document.add_heading(without_controls(chart.title), 2)
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = io.BytesIO(as_file(chart, "png", _DPI))
    shape = paragraph.add_run().add_picture(
        picture, height=Cm(chart.height * paper.CHART_SCALE * scale)
    )
    shape._inline.docPr.set("descr", without_controls(f"{chart.title}. {chart.caption}"))
    document.add_paragraph(without_controls(chart.caption), "Caption")


def _add_table(document: Document, block: Table, scale: float) -> None:
    rows = [[*map(without_controls, row)] for row in (block.header, *block.texts)]
    table = document.add_table(len(rows), len(block.header))
    widths, own_scale = paper.column_widths(rows, scale)
    table.autofit = False
    borders = _element("tblBorders")
    for edge, color in (("top", palette.INK), ("bottom", palette.INK), ("insideH", palette.RULE)):
        borders.append(_element(edge, val="single", sz="6", color=color))
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    # Looked up once, as the library searches every style each time that it is given one.
    style = document.styles["Table Text"].style_id
    for down, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", *["tblHeader"] * (not down)]))
        for across, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.width, paragraph = Cm(widths[across]), cell.paragraphs[0]
            paragraph._p.style = style
            keeps = down < min(len(rows) - 1, _MOST_ROWS_TOGETHER)
            paragraph.paragraph_format.keep_with_next = keeps
            if block.kind == "matrix" and across:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            elif block.align[across] == "r":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            fill = palette.CELLS.get((down, across)) if block.kind == "matrix" else None
            if fill:
                cell._tc.get_or_add_tcPr().append(_shading(fill))
            first, line_break, note = text.partition("\n")
            run = paragraph.add_run(first)
            run.bold = bool(fill) or not (down and across) or None
            if own_scale < scale:
                run.font.size = _points(_STYLES["Table Text"][0], own_scale)
            if note:
                font = paragraph.add_run(line_break + note).font
                font.size = _points(8.5, own_scale)
                font.color.rgb = RGBColor.from_string(palette.MUTED)
