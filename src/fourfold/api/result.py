"""What every result can do: become a document, a table, a report or a file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from fourfold.api.exporting import data_frame
from fourfold.core.estimate import Estimate
from fourfold.core.rule import Outcome, worst
from fourfold.core.sample import Key
from fourfold.engine.questions.plan import PlanStudy
from fourfold.engine.questions.question import Question, SampleQuestion
from fourfold.errors import InputError
from fourfold.i18n import _, language, vocabulary
from fourfold.interrupts import interruptible
from fourfold.options import table as opt
from fourfold.progress import working
from fourfold.report.document import document
from fourfold.report.formats import Job, Writer, picture_format, text_writer, writer_for
from fourfold.report.long_table import flat_dict, long_table
from fourfold.report.names import naming
from fourfold.report.saving import expanded, refuse_sharing, write_whole
from fourfold.report.sections.cautions import message_of, undermining_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.writers.plain import write_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Q = TypeVar("Q", bound=Question, covariant=True)


@dataclass(frozen=True)
class Caution:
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
class Result(Generic[Q]):
    _question: Q
    # The prevalence of `at_prevalence`, at which its attributes and tables are.
    _prevalence: float | None = None

    @contextmanager
    def _worded(self, lang: str | None = None, default: str | None = None) -> Iterator[None]:
        settings = self._question.settings
        code = settings[opt.LANG] if lang is None else opt.LANG.parse("lang", lang)
        with language(code or default), vocabulary(settings[opt.VOCABULARY]), working():
            yield

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The JSON document as plain data. Its messages are in English unless `lang` is set."""
        with self._worded(lang, "en"):
            return document(self._question.findings(complete=True))

    def to_frame(self, backend: Literal["pandas", "polars", "arrow"] | None = None) -> Any:
        """Every estimate as a row: classifier, groups, prevalence, metric, value, limits, method.

        If a caution withholds a figure, a last column has the `reason` for each that is null.
        It is a pandas frame if pandas is installed, and else a Polars frame or an Arrow table.
        """
        with self._worded():
            table = long_table(self._question.findings(complete=True), self._prevalence)
            return data_frame(table, backend)

    def to_flat_dict(self) -> dict[str, float]:
        """Every finite figure under a plain name, as `mlflow.log_metrics` takes them.

        If there are rules, `passed` is 1.0 or 0.0.
        """
        flat = flat_dict(self._question.findings(complete=True), self._prevalence)
        return flat | {"passed": float(self.passed)} if self._question.requirements else flat

    def _written(self, writer: Writer, color: bool = False, embedded: bool = False) -> bytes:
        with naming(found := self._question.findings(writer.complete)):
            return writer.write(Job(found, color, embedded, self._prevalence))

    def render(self, format: str = "text", *, lang: str | None = None, color: bool = False) -> str:
        """The report as text, markdown, json, html or csv. `color` adds colours to text."""
        with self._worded(lang):
            return self._written(text_writer(format), color).decode()

    def save(
        self, path: str | os.PathLike[str], *, lang: str | None = None, chart: str | None = None
    ) -> None:
        """Write the report, whole or not at all, in the format that the extension names.

        With `chart`, a kind of `plot`, only that chart is written, as .png, .svg or .pdf.
        """
        with interruptible(), self._worded(lang):
            target, question = expanded(path), self._question
            if isinstance(question, SampleQuestion) and question.mistakes:
                refuse_sharing([("mistakes", expanded(question.mistakes.path)), ("output", target)])
            if chart is None:
                write_whole(target, self._written(writer_for(target)), self._question.paths)
            else:
                picture = self._picture(chart, picture_format(target))
                write_whole(target, picture, self._question.paths, "chart")

    def _picture(self, kind: str, format: str) -> bytes:
        from fourfold.api.plotting import picture

        with naming(found := self._question.findings()):
            return picture(found, kind, format)

    def plot(self, kind: str, ax: "Axes | None" = None, *, lang: str | None = None) -> "Axes":
        """Draw one of the report's charts on `ax`, or on a new figure that pyplot does not manage.

        `kind` is matrix, icons, measures, differences, groups, prevalence, fagan, roc,
        precision_recall, threshold, reliability, net_benefit, forest, rate, classes, leaderboard,
        time or reference, or a metric to follow along the thresholds.
        """
        from fourfold.api.plotting import plot

        with self._worded(lang), naming(found := self._question.findings()):
            return plot(found, kind, ax)

    @property
    def cautions(self) -> tuple[Caution, ...]:
        """What could mislead a reader of these figures, each with its `code` and `message`."""
        with self._worded():
            return tuple(
                Caution(c.code, message_of(c), c.undermines)
                for c in self._question.findings().cautions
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
                judged.finding.estimate,
                judged.finding.slice.key or None,
                judged.finding.prevalence,
            )
            for judged in self._question.requirements
        )

    @property
    def outcome(self) -> Outcome:
        """The worst outcome among the requirements; "pass" if there is none."""
        return worst(judged.outcome for judged in self._question.requirements)

    @property
    def passed(self) -> bool:
        """Whether the requirements hold, or under `allow_unproven` only lack cases."""
        allowed = self._question.settings[opt.ALLOW_UNPROVEN]
        allowed &= not any(judged.undermined_by for judged in self._question.requirements)
        return self.outcome == "pass" or (self.outcome == "unproven" and allowed)

    def __bool__(self) -> bool:
        """`passed`, so that `assert result` cannot let a broken rule through."""
        return self.passed

    def check(self) -> None:
        """Raise an AssertionError that lists the requirements, unless they hold."""
        __tracebackhide__ = True  # pytest then points at the caller
        with self._worded():
            if not self._question.requirements:
                message = _("There is nothing to check. Give a rule with --require.")
                raise InputError(message, "missing_option", "require")
            if not self.passed:
                found = self._question.findings()
                sections = undermining_section(found), requirements_section(found)
                raise AssertionError(write_text([s for s in sections if s.blocks]).rstrip())

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        with self._worded():
            return self._written(text_writer("html"), embedded=True).decode()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result[PlanStudy]):
    """The numbers of `positives` and `negatives` that a study needs, and its `total` size."""

    @property
    def positives(self) -> int:
        return self._question.found.positives

    @property
    def negatives(self) -> int:
        return self._question.found.negatives

    @property
    def total(self) -> int:
        return self._question.found.total

    def __repr__(self) -> str:
        return f"<Plan: positives={self.positives}, negatives={self.negatives}, total={self.total}>"
