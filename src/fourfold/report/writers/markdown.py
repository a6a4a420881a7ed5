"""Reports as Markdown, ready for a pull request."""

import re
from collections.abc import Sequence

from fourfold.report.blocks import Block, Item, Section, Sentence, Table
from fourfold.report.outline import Rendering
from fourfold.report.writers.pages import text_of

# Only what would act as markup, so that `false_positive_rate<=0.1` stays readable as source.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[+-](?= )|(?<=^\d)[.)](?= )")
_ENTITIES = re.compile(r"&|<(?!=)|:(?=//)|(?<=www)\.")
# A mention or a reference to an issue would notify someone.
_NOTIFIES = re.compile(r"(@(?=\w)|#(?=\d))")


def _markdown(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        if section.title:
            parts.append(f"### {_escaped(section.title)}\n\n")
        parts += [_block(block) for block in section.blocks]
        if isinstance(section.blocks[-1], Item):
            parts.append("\n")
    return "".join(parts).rstrip("\n") + "\n"


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", _NOTIFIES.sub("\\1\u200b", text.replace("\n", " ")))
    named = {"&": "&amp;", "<": "&lt;"}
    return _ENTITIES.sub(lambda found: named.get(found[0], f"&#{ord(found[0])};"), text)


def _block(block: Block) -> str:
    if isinstance(block, Item):
        return f"- {_escaped(block.text)}\n"
    if isinstance(block, Sentence) and block.tone == "title":
        return f"## {_escaped(block.text).replace(' #', ' &#35;')}\n\n"
    if isinstance(block, Sentence):
        strong = "" if block.tone in ("plain", "detail") else "**"
        return f"{strong}{_escaped(block.text)}{strong}\n\n"
    if isinstance(block, Table):
        header, *rows = ([_escaped(cell) for cell in row] for row in [block.header, *block.texts])
        rule = [":--" if side == "l" else "--:" for side in block.align]
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows]) + "\n"
    return ""


def write_markdown(job: Rendering) -> bytes:
    return _markdown(text_of(job)).encode()
