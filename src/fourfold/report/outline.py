"""What a type of result gives to every format. Each question registers its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fourfold.core.results import ResultData
from fourfold.i18n import _
from fourfold.options.parsers import LONGEST_LINE
from fourfold.options.table import NAME, TITLE
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.sections.other_methods import with_all_methods
from fourfold.report.sections.working import with_working
from fourfold.report.unchosen import without_the_default
from fourfold.text import printable

F = TypeVar("F", bound=ResultData)


@dataclass(frozen=True)
class Outline(Generic[F]):
    title: Callable[[F], str]
    # For a terminal or a pull request; and for a page, which may have sliders.
    short: Callable[[F], Iterable[Section]]
    full: Callable[[F, bool], Iterable[Section]]
    charts: Callable[[F], list[Chart]]
    # The keys that it adds to the JSON, which has its table already. It returns a TypedDict.
    keys: Callable[[F], Mapping[str, Any]] | None = None
    # For a report that was read from a file: its whole JSON, which is then not made again.
    stored: Callable[[F], dict[str, Any]] | None = None


OUTLINES: dict[type[ResultData], Outline[Any]] = {}


def register(data_type: type[F], outline: Outline[F]) -> None:
    OUTLINES[data_type] = outline


def outline_of(found: ResultData) -> Outline[Any]:
    return OUTLINES[type(found)]


def title_of(found: ResultData) -> str:
    return printable(found.settings[TITLE] or outline_of(found).title(found), 3 * LONGEST_LINE)


def short(found: ResultData) -> list[Section]:
    found = without_the_default(found)
    is_named = TITLE in found.settings or NAME in found.settings
    title = [Section("title", "", [Sentence(title_of(found), "title")])] if is_named else []
    sections = with_all_methods(lambda: outline_of(found).short(found), found)
    return title + with_working(sections, found)


def full(found: ResultData, interactive: bool) -> list[Section]:
    """With whole matrices, what every measure means, charts and methods."""
    found = without_the_default(found)
    sections = with_all_methods(lambda: outline_of(found).full(found, interactive), found)
    return with_working(sections, found)


def pictures(charts: Iterable[Chart]) -> Section:
    return Section("charts", _("In pictures"), [chart for chart in charts if chart.in_report])


def roc_and_pictures(charts: Sequence[Chart]) -> tuple[Section, Section]:
    """The ROC plot, which goes on the first page, and the other charts."""
    roc = Section("roc", "", [chart for chart in charts if chart.kind == "roc"])
    return roc, pictures(chart for chart in charts if chart.kind != "roc")


@dataclass(frozen=True)
class Rendering:
    data: ResultData
    color: bool = False
    # For a notebook: only a part of a page.
    embedded: bool = False
    # That of `at_prevalence`, at which the long table then is.
    prevalence: float | None = None
    is_brief: bool = False
