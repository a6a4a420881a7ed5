"""The form for a file: the fields of each question, and the call that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fourfold.app.calls import Call
from fourfold.app.fields import (
    FILE_FORMS,
    Choices,
    Field,
    Problem,
    build_field,
    form_options,
    parse_form,
)
from fourfold.app.form_files import ANSWERS, AS_BASELINE, AS_CASES, TRUTH_FIRST, TRUTH_ID, FormFiles
from fourfold.app.markers import spare_fields
from fourfold.app.pickers import Pickers
from fourfold.client.previews import (
    COUNT_METRICS,
    Column,
    TablePreview,
    possible_scores,
    with_the_truth,
)
from fourfold.core.settings import Option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions import QUESTIONS
from fourfold.questions.question import FUNCTIONS
from fourfold.questions.threshold.options import OPTIMIZE
from fourfold.text import listed, printable

_LABELS_IN_A_CHOICE = 4
_CELLS = ("tp", "fp", "fn", "tn")
# They are about rows of cases, although they name no column.
_OF_CASES = {
    *(each.name for each in opt.OF_SCORES.options),
    "tags",
    *("partly_labelled", "missing", "missing_value", "spellings", "keep_label", "no_header"),
}
_OF_LABELS = {
    *("positive", "negative", "pred_positive", "pred_negative", "one_vs_rest", "truth_in"),
    *("indeterminate", "pred_indeterminate", "unknown_truth"),
}
# These change every figure, and may have been proposed.
_DESIGN_COLUMNS = ("count", "cluster", "reader", "study")


@dataclass(frozen=True)
class Questionnaire(FormFiles):
    question: str
    problem: Problem | None = None
    # If the file prints a table of counts, and so has no columns to choose.
    table: TablePreview | None = None

    @property
    def truth_is_in_doubt(self) -> bool:
        """Whether either of two files could have it, since both have labels."""
        if not self.is_a_join or len(self.previews) < 2 or any(self.typed.get("score", [])):
            return False
        if self.has_the_baseline:
            return False
        return with_the_truth([file.given for file in self.files], self.previews) is None

    @property
    def function(self) -> str:
        return QUESTIONS[self.question].functions[0].name

    @property
    def questions(self) -> list[str]:
        """Those that can be asked of these files."""
        if not self.table:
            return list(FILE_FORMS)
        return ["evaluate", "classes"] if self.table.sides else ["evaluate"]

    @cached_property
    def options(self) -> dict[str, Option[Any]]:
        options = form_options(self.function)
        idle = {"alerts", "total", *self.idle_options, *spare_fields(self.question)}
        if self.question == "rate":
            idle |= {*_CELLS} if self.files[1:] else {"truth", "partly_labelled"}
        if self.table:
            idle |= _OF_CASES | {name for name, each in options.items() if each.column}
            idle |= set() if self.table.sides else _OF_LABELS
            left = options.keys() - idle
            idle |= {name for name, o in options.items() if o.needs and left.isdisjoint(o.needs)}
        elif any(self.typed.get(AS_CASES.name, [])):
            idle.add("truth_in")
        return {name: each for name, each in options.items() if name not in idle}

    @property
    def in_view(self) -> tuple[str, ...]:
        """The fields that are not folded away."""
        if self.table:
            asked = ("truth_in",) * self.table.is_in_doubt + ("prevalence",)
        else:
            design = (name for name in _DESIGN_COLUMNS if any(self.typed.get(name, [])))
            asked = (*FILE_FORMS[self.question].in_view, *design)
        return tuple(name for name in asked if name in self.options)

    def _chosen(self, *keywords: str) -> list[Column]:
        chosen = {
            id(columns[name]): columns[name]  # two runs may have a column of one name
            for keyword in keywords
            if keyword in self.options and (columns := self.columns_for(keyword))
            for name in self.typed.get(keyword, [])
            if name in columns
        }
        return list(chosen.values())

    @cached_property
    def pickers(self) -> Pickers:
        if self.question == "classes":
            return Pickers(self.typed, {})
        if self.table:
            sides = zip(("truth", "pred"), self.table.sides or (), strict=False)
            return Pickers(self.typed, {role: [side] for role, side in sides}, of_a_table=True)
        chosen = {"truth": self._chosen("truth"), "pred": self._chosen("pred", "baseline")}
        return Pickers(self.typed, chosen, self._chosen("score", "baseline_score"))

    @property
    def _in_fields(self) -> dict[str, Option[Any]]:
        return {name: o for name, o in self.options.items() if name not in self.pickers.roles}

    @property
    def _proposed(self) -> dict[str, list[str]]:
        """What was typed, with the side of the truth that the page shows."""
        is_open = self.table and not any(self.typed.get("truth_in", []))
        # Left unsaid, the side might follow a label that was picked.
        if self.table and is_open and (self.table.is_in_doubt or self.pickers.are_in_doubt):
            return self.typed | {"truth_in": [self.table.truth_in]}
        return self.typed

    def call(self) -> Call:
        keywords = self.pickers.with_the_picks(parse_form(self._in_fields, self._proposed))
        return Call.with_page_wording(self.function, self.with_the_files(keywords))

    def fields(self) -> dict[str, Field]:
        options = list(self._in_fields.values())
        if self.is_a_join and opt.ID.name in self.options:
            at = [each.name for each in options].index(opt.ID.name)
            boxes = [AS_BASELINE] * (opt.BASELINE_FILE.name in FUNCTIONS[self.function].options)
            boxes += [TRUTH_FIRST] * (not self.has_the_baseline)
            options[at : at + 1] = *boxes, options[at], TRUTH_ID
        found = (build_field(o, self._proposed, self.problem, self._choices(o)) for o in options)
        return {each.name: replace(each, warning=self.warning(each.name)) for each in found}

    def warning(self, name: str) -> str:
        """What may be amiss with the columns that this field has, or the empty text."""
        if name not in ("score", "baseline_score") or self.question == "classes":
            return ""
        chosen = self._chosen(name)
        for column in (each for each in chosen if each.holds_codes):
            return _(
                "{name} holds {labels}, which look like codes. As a score, they would be ranked by "
                "their size. Choose it as the result instead, and say what each code means."
            ).format(name=listed([column.name]), labels=listed(_spellings(column), 12))
        if self.question != "rank" or not self.previews:
            return ""
        used = self._chosen(*(name for name, each in self.options.items() if each.column))
        others = [n for n in possible_scores(self.by_role[0]) if n not in [c.name for c in used]]
        message = _(
            "These columns of numbers are not in the ranking: {names}. A score can be ranked even "
            "if it is not a probability."
        )
        return message.format(names=listed(others)) if others else ""

    def _choices(self, option: Option[Any]) -> Choices | None:
        if option.column:
            columns = self.columns_for(option.name)
            is_main = option.name in ("truth", *ANSWERS) and not option.repeats
            return {n: _describe(c) if is_main else printable(n) for n, c in columns.items()}
        if option is OPTIMIZE:
            return {name: _(each.name) for name, each in COUNT_METRICS.items() if each.better}
        of_the_second = [name for each in self.previews[1:] for name in each.sheets]
        names: Mapping[Option[Any], list[str]] = {
            **dict.fromkeys((opt.SHEET, opt.TABLE), self.sheets),
            **dict.fromkeys((opt.TRUTH_SHEET, opt.TRUTH_TABLE), of_the_second),
            opt.LOWER_IS_POSITIVE_FOR: [c.name for c in self._chosen("score", "baseline_score")],
            opt.REFERENCE: [each.spelling for c in self._chosen("by") for each in c.classes],
        }
        if option is opt.REFERENCE and not names[option]:
            return None
        return {name: printable(name) for name in names[option]} if option in names else None


def _spellings(column: Column) -> list[str]:
    """Numbers in their order, and words from the commonest."""
    spellings = [each.spelling for each in column.classes]
    return sorted(spellings, key=lambda text: (len(text), text)) if column.numbers else spellings


def _describe(column: Column) -> str:
    name = printable(column.name, 40)
    if 0 < len(column.classes) <= _LABELS_IN_A_CHOICE:
        return f"{name} ({', '.join(printable(each, 16) for each in _spellings(column))})"
    return f"{name} (" + _("numbers") + ")" if column.numbers else name
