"""What a document holds: the full report, or the brief."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.brief import brief
from fourfold.report.outline import Rendering, full, short, title_of
from fourfold.report.paper import scale_to_fit, squeezed


@dataclass(frozen=True)
class Pages:
    title: str
    sections: Sequence[Section]
    is_brief: bool = False
    # Of the type, which is smaller in a brief.
    scale: float = 1.0

    def with_the_roc_first(self, as_set: float) -> Iterator[Section]:
        """The sections, with the ROC plot made smaller if that keeps it on the first page.

        `as_set` is the share of `paper`'s generous estimates that this format really takes.
        """
        for at, section in enumerate(self.sections):
            if section.id == "roc" and isinstance(roc := section.blocks[0], Chart):
                fitted = squeezed(roc, self.title, self.sections[:at], as_set)
                section = replace(section, blocks=[fitted or roc])
            yield section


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
