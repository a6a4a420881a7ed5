"""What a document holds: the full report, or the brief."""

from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.report.blocks import Section, Sentence
from fourfold.report.brief import brief
from fourfold.report.outline import Rendering, full, short, title_of
from fourfold.report.paper import scale_to_fit


@dataclass(frozen=True)
class Pages:
    title: str
    sections: Sequence[Section]
    is_brief: bool = False
    # Of the type, which is smaller in a brief.
    scale: float = 1.0


def pages_of(job: Rendering, interactive: bool = False) -> Pages:
    title = title_of(job.data)
    if not job.is_brief:
        return Pages(title, full(job.data, interactive))
    sections = brief(job.data, with_a_chart=True)
    return Pages(title, sections, True, scale_to_fit(title, sections))


def text_of(job: Rendering) -> list[Section]:
    """For the formats that have no charts."""
    if not job.is_brief:
        return short(job.data)
    return [Section("title", "", [Sentence(title_of(job.data), "title")]), *brief(job.data)]
