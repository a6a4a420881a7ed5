"""What a type of findings gives to every format. Each module of `kinds` declares one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Generic, NamedTuple, TypeVar

from fourfold.core.estimate import Estimate
from fourfold.core.findings import ResultData
from fourfold.core.sample import Slice
from fourfold.i18n import _
from fourfold.options.parsers import LONGEST_LINE
from fourfold.options.table import NAME, TITLE
from fourfold.report import shapes
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.text import printable

F = TypeVar("F", bound=ResultData)


class Row(NamedTuple):
    """An estimate, as the long table has it."""

    classifier: str | None
    # What tells it from the same metric in other rows of its slice, such as "difference".
    side: str | None
    slice: Slice
    prevalence: float | None
    metric: str
    estimate: Estimate


@dataclass(frozen=True)
class Outline(Generic[F]):
    title: Callable[[F], str]
    body: Callable[[F], shapes.Body]
    # For a terminal or a pull request; and for a page, which may have sliders.
    brief: Callable[[F], Iterable[Section]]
    full: Callable[[F, bool], Iterable[Section]]
    charts: Callable[[F], list[Chart]]
    # Both take the prevalence of `at_prevalence`, at which every figure then is.
    rows: Callable[[F, float | None], Iterable[Row]]
    flat: Callable[[F, float | None], dict[str, float]]


def outline_of(found: ResultData) -> Outline[Any]:
    outline: Outline[Any] = import_module(f"fourfold.report.kinds.{found.outline}").OUTLINE
    return outline


def title_of(found: ResultData) -> str:
    return printable(found.settings[TITLE] or outline_of(found).title(found), 3 * LONGEST_LINE)


def brief(found: ResultData) -> list[Section]:
    is_named = TITLE in found.settings or NAME in found.settings
    title = [Section("title", "", [Sentence(title_of(found), "title")])] if is_named else []
    return title + [section for section in outline_of(found).brief(found) if section.blocks]


def full(found: ResultData, interactive: bool) -> list[Section]:
    """With whole matrices, what every measure means, charts and methods."""
    return [section for section in outline_of(found).full(found, interactive) if section.blocks]


def pictures(charts: Iterable[Chart]) -> Section:
    return Section("charts", _("In pictures"), [chart for chart in charts if chart.in_report])
