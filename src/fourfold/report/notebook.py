"""What a notebook shows of a result: its brief, and folded below it what else there is room for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fourfold.core.results import ResultData
from fourfold.i18n import _
from fourfold.report.blocks import Section, Sentence, Table
from fourfold.report.brief import brief
from fourfold.report.outline import short, title_of
from fourfold.report.writers.html import as_html
from fourfold.report.writers.plain import write_text

# In bytes. A notebook keeps both forms, and together they stay under 30 KB.
_MOST_HTML, _MOST_TEXT = 21_000, 6_000


@dataclass(frozen=True, repr=False)
class Fragment:
    """HTML that a notebook draws."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


def cell_html(found: ResultData) -> str:
    title, note = title_of(found), _where_the_rest_is()

    def page(shown: Sequence[Section], folded: Sequence[Section] = ()) -> str:
        return as_html([*shown, note], "report.html", title, folded=folded)

    shown = _cut(brief(found), lambda sections: _fits(page(sections), _MOST_HTML))
    whole = {(each.id, each.title, len(each.blocks)) for each in shown}
    folded: list[Section] = []
    for each in short(found):
        is_new = (each.id, each.title, len(each.blocks)) not in whole
        if each.blocks and is_new and each.id not in ("title", "doubts", "answer", "gate"):
            folded += [each] * (_is_small(each) and _fits(page(shown, [*folded, each]), _MOST_HTML))
    return page(shown, folded)


def cell_text(found: ResultData) -> str:
    """The short report, or the brief if that is too long."""
    sections = short(found)
    if all(map(_is_small, sections)) and _fits(text := write_text(sections), _MOST_TEXT):
        return text
    note = _where_the_rest_is()
    shown = _cut(brief(found), lambda kept: _fits(write_text([*kept, note]), _MOST_TEXT))
    return write_text([*shown, note])


def _where_the_rest_is() -> Section:
    said = _("For the rest, call full_report() or to_frame() on the result, or print it.")
    return Section("rest", "", [Sentence(said, "detail")])


def _fits(text: str, most: int) -> bool:
    return len(text.encode()) <= most


def _is_small(section: Section) -> bool:
    """Otherwise it is not worth laying out."""
    return sum(len(block.rows) for block in section.blocks if isinstance(block, Table)) <= 200


def _cut(sections: list[Section], fits: Callable[[list[Section]], bool]) -> list[Section]:
    """Less its last rows and blocks, so that the cautions and the answer are the last to go."""
    while sections and not fits(sections):
        *sections, last = sections
        *blocks, block = last.blocks
        if isinstance(block, Table) and len(block.rows) > 1:
            blocks.append(replace(block, rows=block.rows[:-1]))
        sections += [replace(last, blocks=blocks)] * bool(blocks)
    return sections
