"""What every result can do: become a document, a report or a file."""

import copy
import json
import os
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from fourfold.analysis.document import SCHEMA_VERSION
from fourfold.analysis.material import material
from fourfold.analysis.measures import Measures
from fourfold.analysis.rules import Outcome, worst
from fourfold.analysis.saving import FORMATS, format_of, write_whole
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import choice
from fourfold.errors import InputError
from fourfold.i18n import LANGUAGES, _, language
from fourfold.report.material import Material
from fourfold.report.outline import outline
from fourfold.report.sections.advice import cautions
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.subgroups import GROUP_METRICS
from fourfold.report.writers.markdown import write_markdown
from fourfold.report.writers.plain import write_text
from fourfold.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    _kind: ClassVar[str]
    _settings: Settings

    def _content(self, in_groups: tuple[str, ...]) -> dict[str, Any]:
        """`in_groups` names the metrics to give for each group; if empty, all of them."""
        raise NotImplementedError

    @cached_property
    def _contents(self) -> dict[tuple[str, ...], dict[str, Any]]:
        """Each `_content` so far, which is the same for every language, format and chart."""
        return {}

    def _document(self, whole: bool = False) -> dict[str, Any]:
        """A report shows only a few metrics of each group, so only JSON waits for the rest."""
        in_groups = () if whole else GROUP_METRICS
        if in_groups not in self._contents:
            self._contents[in_groups] = self._content(in_groups)
        document = {
            "schema": SCHEMA_VERSION,
            "kind": self._kind,
            "version": __version__,
            "level": self._settings.confidence.level,
            "settings": self._settings.to_dict(),
            **self._contents[in_groups],
            **({"requirements": self._requirements} if self._requirements else {}),
        }
        return document | {"cautions": cautions(document)}

    def _language(self, lang: str | None) -> str | None:
        return choice("lang", lang, LANGUAGES) or self._settings.lang

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The JSON document as plain data. Its messages are in English unless `lang` is set."""
        with language(self._language(lang) or "en"):
            return copy.deepcopy(self._document(whole=True))

    def render(self, format: str = "text", *, lang: str | None = None, color: bool = False) -> str:
        """The report as text, markdown, json or html. `color` adds terminal colours to text."""
        with language(self._language(lang)):
            format = str(choice("format", format, FORMATS))
            if format == "json":
                return json.dumps(self._document(whole=True), indent=2, allow_nan=False) + "\n"
            if format == "html":
                from fourfold.report.writers.html import write_html

                return write_html(self._material())
            sections = outline(self._document())
            return write_markdown(sections) if format == "markdown" else write_text(sections, color)

    def save(self, path: str | os.PathLike[str], *, lang: str | None = None) -> None:
        """Write the report, whole or not at all, in the format that the extension names."""
        with language(self._language(lang)):
            target = Path(path).expanduser()
            write_whole(target, self.render(format_of(target), lang=lang), self._inputs())

    def plot(self, kind: str, ax: "Axes | None" = None, *, lang: str | None = None) -> "Axes":
        """Draw one of the report's charts on `ax`, or on a new figure that pyplot does not manage.

        `kind` is matrix, icons, measures, differences, groups, prevalence, roc, precision_recall,
        threshold, reliability or net_benefit, or a metric to follow along the thresholds.
        """
        from fourfold.analysis.plotting import plot

        with language(self._language(lang)):
            return plot(self._material(), kind, ax)

    def _sides(self) -> dict[str, Measures]:
        return {}

    def _material(self) -> Material:
        return material(self._document(), self._sides())

    def _repr_html_(self) -> str:
        from fourfold.report.writers.html import write_html

        with language(self._settings.lang):
            return write_html(self._material(), whole_page=False)

    def _judge(self) -> list[dict[str, Any]]:
        return []

    @cached_property
    def _requirements(self) -> list[dict[str, Any]]:
        return self._judge()

    @property
    def outcome(self) -> Outcome:
        """The worst outcome among the requirements; "pass" if there is none."""
        return worst(requirement["outcome"] for requirement in self._requirements)

    @property
    def passed(self) -> bool:
        """Whether the requirements hold, or are merely unproven under `allow_unproven`."""
        return self.outcome == "pass" or (
            self.outcome == "unproven" and self._settings.allow_unproven
        )

    def check(self) -> None:
        """Raise an AssertionError that lists the requirements, unless they hold."""
        __tracebackhide__ = True  # pytest then points at the caller
        with language(self._settings.lang):
            if not self._requirements:
                raise InputError(_("There is nothing to check. Give a rule with --require."))
            if not self.passed:
                raise AssertionError(write_text([requirements_section(self._document())]).rstrip())

    def _inputs(self) -> tuple[Path, ...]:
        return ()

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
