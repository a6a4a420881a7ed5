"""What every result can do: become a document, a table, a report or a file."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, cast

from fourfold.audience import handing_on
from fourfold.core.estimate import Difference, Estimate
from fourfold.core.paths import expanded
from fourfold.core.results import ResultData, SampleData
from fourfold.core.row import ByMetric
from fourfold.core.rule import Outcome, worst
from fourfold.core.sample import Key
from fourfold.core.table import Performance
from fourfold.engine.analysis import Analysis
from fourfold.engine.computation import Computation, SampleComputation
from fourfold.engine.curves import kind_of
from fourfold.engine.rules import ref_of
from fourfold.engine.withholding import WithheldError
from fourfold.errors import InputError, add_advice, suggestion
from fourfold.groups import Groups
from fourfold.i18n import _, language, vocabulary
from fourfold.interrupts import interruptible
from fourfold.mistakes import frame_of_mistakes, write_mistakes
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.options.support import conflict
from fourfold.progress import working
from fourfold.report.blocks import Chart
from fourfold.report.document import document
from fourfold.report.formats import Writer, picture_format, text_writer, writer_for
from fourfold.report.long_table import data_frame, flat_dict, long_table
from fourfold.report.names import naming
from fourfold.report.notebook import Fragment, cell_html, cell_text
from fourfold.report.outline import Rendering, outline_of
from fourfold.report.saving import refuse_sharing, write_whole
from fourfold.report.sections.cautions import undermining_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.wordings.catalogue import message_of
from fourfold.report.writers.plain import write_text
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.stats.sorted_scores import sharing_sweeps
from fourfold.text import quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


C = TypeVar("C", bound=Computation, covariant=True)
S = TypeVar("S", bound=SampleComputation, covariant=True)


@dataclass(frozen=True)
class CautionMessage:
    """Something that could mislead a reader. `code` is stable; `message` may be reworded."""

    code: str
    message: str
    # Whether it puts the answer itself in doubt.
    undermines: bool


@dataclass(frozen=True)
class Requirement:
    """How a rule fared: overall or in a `group`, in the sample or at a `prevalence`."""

    rule: str
    outcome: Outcome
    metric: str
    bound: float
    estimate: Estimate
    group: Key | None
    prevalence: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[C]):
    """The answer to a question, which can be rendered, saved, plotted and checked."""

    _computation: C
    # The prevalence of `at_prevalence`, at which its attributes and tables are.
    _prevalence: float | None = None

    @contextmanager
    def _worded(self, lang: str | None = None, default: str | None = None) -> Iterator[None]:
        settings = self._computation.settings
        code = settings[opt.LANG] if lang is None else opt.LANG.parse("lang", lang)
        with language(code or default), vocabulary(settings[opt.VOCABULARY]), working():
            yield

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The JSON document as plain data. Its messages are in English unless `lang` is set."""
        with self._worded(lang, "en"), handing_on():
            return document(self._computation.data)

    def to_frame(self, backend: Literal["pandas", "polars", "arrow"] | None = None) -> Any:
        """Every estimate as a row: classifier, groups, prevalence, metric, value, limits, method.

        If a caution withholds a figure, a last column has the `reason` for each that is null.
        It is a pandas frame if pandas is installed, and else a Polars frame or an Arrow table.
        """
        with self._worded():
            table = long_table(list(self._computation.data.table.rows(self._prevalence)))
            return data_frame(table, backend)

    def to_flat_dict(self) -> dict[str, float]:
        """Every finite figure under a plain name, as `mlflow.log_metrics` takes them.

        If there are rules, `passed` is 1.0 or 0.0.
        """
        return self._flat() | ({"passed": float(self.passed)} if self.requirements else {})

    def _flat(self) -> dict[str, float]:
        return flat_dict(self._computation.data.table, self._prevalence)

    def _written(
        self, writer: Writer, brief: bool | None = None, color: bool = False, embedded: bool = False
    ) -> bytes:
        settings = self._computation.settings
        is_brief = settings[opt.BRIEF] if brief is None else opt.BRIEF.parse("brief", brief)
        is_a_document = is_brief or (writer.is_handed_on and not embedded)
        with naming(found := self._computation.data), handing_on(is_a_document), sharing_sweeps():
            return writer.write(Rendering(found, color, embedded, self._prevalence, is_brief))

    def render(
        self,
        format: str = "text",
        *,
        lang: str | None = None,
        color: bool = False,
        brief: bool | None = None,
    ) -> str:
        """The report as text, markdown, json, html or csv. `color` adds colours to text.

        With `brief`, it is one page to hand on. JSON and CSV are always whole.
        """
        with self._worded(lang):
            return self._written(text_writer(format), brief, color).decode()

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        lang: str | None = None,
        chart: str | None = None,
        brief: bool | None = None,
    ) -> None:
        """Write the report, whole or not at all, in the format that the extension names.

        With `brief`, it is one page to hand on. JSON and CSV are always whole.
        With `chart`, a kind of `plot`, only that chart is written, as .png, .svg or .pdf.
        """
        with interruptible(), self._worded(lang):
            target, computation = expanded(path), self._computation
            if isinstance(computation, SampleComputation) and computation.mistakes:
                refuse_sharing(
                    [("mistakes", expanded(computation.mistakes.path)), ("output", target)]
                )
            if chart is None:
                write_whole(
                    target, self._written(writer_for(target), brief), self._computation.paths
                )
            else:
                picture = self._picture(chart, picture_format(target))
                write_whole(target, picture, self._computation.paths, "chart")

    def _picture(self, kind: str, format: str) -> bytes:
        from fourfold.report.charts.drawing import as_file  # loads Matplotlib

        with naming(found := self._computation.data), handing_on():
            return as_file(_chart(found, kind), format)

    def plot(self, kind: str, ax: "Axes | None" = None, *, lang: str | None = None) -> "Axes":
        """Draw one of the report's charts on `ax`, or on a new figure that pyplot does not manage.

        `kind` is matrix, flow, icons, measures, differences, groups, prevalence, fagan, roc,
        precision_recall, threshold, reliability, net_benefit, forest, rate, classes, leaderboard,
        time, reference or slices, or a metric to follow along the thresholds.
        """
        from fourfold.report.charts.drawing import drawn  # loads Matplotlib

        with self._worded(lang), naming(found := self._computation.data), handing_on():
            return drawn(_chart(found, kind), ax)

    @property
    def cautions(self) -> tuple[CautionMessage, ...]:
        """What could mislead a reader of these figures, each with its `code` and `message`."""
        with self._worded():
            return tuple(
                CautionMessage(c.code, message_of(c), c.undermines)
                for c in self._computation.data.cautions
            )

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        """Each rule's `outcome`, with the `estimate` that it was judged on."""
        return tuple(
            Requirement(
                judged.rule.text,
                judged.outcome,
                judged.rule.ref.id,
                judged.rule.bound,
                judged.row.estimate,
                judged.row.slice.key or None,
                judged.row.prevalence,
            )
            for judged in self._computation.requirements
        )

    @property
    def outcome(self) -> Outcome:
        """The worst outcome among the requirements; "pass" if there is none."""
        return worst(judged.outcome for judged in self._computation.requirements)

    @property
    def passed(self) -> bool:
        """Whether the requirements hold, or under `allow_unproven` only lack cases."""
        allowed = self._computation.settings[opt.ALLOW_UNPROVEN]
        allowed &= not any(judged.undermined_by for judged in self._computation.requirements)
        return self.outcome == "pass" or (self.outcome == "unproven" and allowed)

    def __bool__(self) -> bool:
        """`passed`, so that `assert result` cannot let a broken rule through."""
        return self.passed

    def check(self) -> None:
        """Raise an AssertionError that lists the requirements, unless they hold."""
        __tracebackhide__ = True  # pytest then points at the caller
        with self._worded():
            if not self.requirements:
                message = _("There is nothing to check. Give a rule with --require.")
                raise InputError(message, "missing_option", "require")
            if not self.passed:
                raise AssertionError(self._unmet().rstrip())

    def _unmet(self) -> str:
        found = self._computation.data
        sections = undermining_section(found), requirements_section(found)
        return write_text([each for each in sections if each.blocks])

    def full_report(self, *, lang: str | None = None) -> Fragment:
        """For a notebook to draw: the whole report, with its charts."""
        with self._worded(lang):
            return Fragment(self._written(text_writer("html"), False, embedded=True).decode())

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        with self._worded(), naming(found := self._computation.data):
            return cell_html(found)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        with self._worded(), naming(found := self._computation.data):
            printer.text(cell_text(found).rstrip("\n"))


class SampleResult(Result[S]):
    """A result about cases. Each of its groups is a result too."""

    @property
    def _analysis(self) -> Analysis:
        return self._computation.analysis

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._analysis.slice.key or None

    @property
    def groups(self) -> Groups[Self]:
        """With `by`, `time` or `study`: the result of each group, by position or by name."""
        return Groups(type(self)(each, self._prevalence) for each in self._computation.groups())

    @property
    def ratios(self) -> dict[str, Estimate]:
        """For a group, with `reference`: each metric over that of the reference group, by id."""
        return _estimates(self._first.ratios)

    @property
    def gaps(self) -> dict[str, Estimate]:
        """For a group, with `reference`: each metric less that of the reference group, by id."""
        return _estimates(self._first.gaps)

    @property
    def _first(self) -> Performance:
        stated = () if self._prevalence is None else (self._prevalence,)
        return self._computation.figures(stated).as_used.first


class LabelledResult(SampleResult[S]):
    """A result about cases that have a truth."""

    @property
    def of_all(self) -> dict[str, Estimate] | None:
        """With the caution `abstains`: the metrics by id, if every unanswered case is an error."""
        if not (analysis := self._analysis.of_all):
            return None
        side = analysis.sides[0]
        names = analysis.of_all_metrics if analysis.headline else side.refs(None)
        return _estimates(side.rows_named(names, self._prevalence))

    def mistakes(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        backend: Literal["pandas", "polars", "arrow"] | None = None,
    ) -> Any:
        """The source's rows that were missed or falsely flagged, the most confident first.

        With a baseline, the rows on which the two differ; in a ranking, those of the first.

        They come as a frame, as in `to_frame`;
        or they are written to `path` (.csv, .tsv, .parquet or .xlsx), and their number is returned.
        """
        with self._worded():
            if path is None:
                return frame_of_mistakes(self._computation.judged, backend)
            if backend is not None:
                raise conflict("path", "backend")
            return write_mistakes(self._computation.judged, path).rows


def _estimates(rows: ByMetric) -> dict[str, Estimate]:
    return {name: row.estimate for name, row in rows.items()}


class NoSuchDifference(InputError, KeyError):
    """A `KeyError`, as a mapping must raise, that still names the cause."""

    __str__ = ValueError.__str__


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Mapping[str, Difference]):
    """Candidate minus baseline, by metric id or alias."""

    _analysis: Analysis
    _prevalence: float | None

    def __getitem__(self, name: str) -> Difference:
        try:
            metric = self._analysis.find_metric(name)
            return cast(
                Difference, self._analysis.difference.row(metric, self._prevalence).estimate
            )
        except InputError as error:
            absent = NoSuchDifference("{message}", message=error)
            vars(absent).update(vars(error))
            raise absent from None

    def __contains__(self, name: object) -> bool:
        try:
            return self._analysis.difference.applies(self._analysis.find_metric(str(name)))
        except InputError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._analysis.difference.refs(None))

    def __len__(self) -> int:
        return len(self._analysis.difference.refs(None))

    def __repr__(self) -> str:
        return repr(dict(self))


def _chart(found: ResultData, name: str) -> Chart:
    charts = {chart.kind: chart for chart in outline_of(found).charts(found)}
    chart = charts.get(kind_of(name))
    if chart is None and "threshold" in charts and isinstance(found, SampleData):
        from fourfold.report.charts.gallery import metric_chart  # loads Matplotlib

        with suppress(InputError, KeyError):
            chart = metric_chart(found, ref_of(COUNT_METRICS[find_metric(name).id], found.settings))
    if chart is None:
        raise InputError(
            _("This result has no chart {name}.{hint} It has: {kinds}."),
            "unknown_chart",
            name=quoted(name),
            hint=suggestion(str(name), charts),
            kinds=", ".join(charts) or "-",
        )
    return chart


@contextmanager
def explaining() -> Iterator[None]:
    """A block in which a refusal that a caution causes gains that caution's words."""
    try:
        yield
    except WithheldError as refusal:
        error = InputError(refusal.command_line, "undermined")
        caution = refusal.caution
        is_the_only_one = caution.classifier and caution.classifier.slot == SLOTS[0].name
        caution = replace(caution, classifier=None) if is_the_only_one else caution
        add_advice(error, lambda: message_of(caution))
        raise error from None
