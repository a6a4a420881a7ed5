"""The form for a file: the fields of each question, its drafts, and the call that it makes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from fourfold.app.calls import Call
from fourfold.app.fields import (
    Choices,
    Field,
    Problem,
    Typed,
    build_field,
    form_options,
    parse_form,
)
from fourfold.app.uploads import Upload
from fourfold.client.previews import (
    COUNT_METRICS,
    Column,
    File,
    Label,
    Preview,
    format_of,
    meanings,
    propose_columns,
    reading_options,
)
from fourfold.core.settings import Option
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.questions import QUESTIONS
from fourfold.questions.threshold.options import OPTIMIZE
from fourfold.text import numeral, printable, quoted

ANSWERS = ("pred", "score", "baseline", "baseline_score")
READING = frozenset(reading_options())
MEANINGS = {
    "positive": N_("Positive"),
    "negative": N_("Negative"),
    "indeterminate": N_("Inconclusive"),
    "missing": N_("Missing"),
}
# By role and meaning, the option that says so.
_NAMING = {
    role: dict(
        zip(
            MEANINGS,
            (f"{own}positive", f"{own}negative", "indeterminate", "missing_value"),
            strict=True,
        )
    )
    for role, own in (("truth", ""), ("pred", "pred_"))
}
_OF_A_ROLE = {"truth": ("truth",), "pred": ("pred", "baseline")}
_LABELS_IN_A_CHOICE = 3
_OF_THE_TRUTH = {"truth_sheet": "sheet", "truth_encoding": "encoding"}
# A field of the form alone. It gives the second half of --id A=B.
_TRUTH_ID = opt.ID.but(name="truth_id", label=N_("Identifier in the second file"))
OF_THE_SECOND_FILE = ("id", _TRUTH_ID.name, *_OF_THE_TRUTH)


class Pick(NamedTuple):
    """What one label means: as the user chose, or else as fourfold would take it."""

    name: str
    label: Label
    chosen: str
    taken_for: str


class Picker(NamedTuple):
    role: str
    columns: list[str]
    picks: list[Pick]
    error: str


def reading_keywords(typed: Typed, file: File) -> dict[str, Any]:
    """The file of the truth has a sheet of its own, and may have an encoding."""
    names = format_of(file).options - {"truth_in"}
    keywords = parse_form({name: OPTIONS[name] for name in sorted(names)}, typed)
    if not file.has_the_truth:
        return keywords
    keywords.pop("sheet", None)
    own = parse_form(
        {n: OPTIONS[n] for n, shared in _OF_THE_TRUTH.items() if shared in names}, typed
    )
    return keywords | {_OF_THE_TRUTH[name]: value for name, value in own.items()}


@dataclass(frozen=True)
class Questionnaire:
    question: str
    typed: Typed
    files: tuple[File, ...]
    # Of each file that could be read.
    previews: tuple[Preview, ...]
    problem: Problem | None = None

    @property
    def function(self) -> str:
        return QUESTIONS[self.question].functions[0].name

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: c for each in self.previews for name, c in each.columns.items()}

    @property
    def is_a_join(self) -> bool:
        return self.files[-1].has_the_truth

    @cached_property
    def options(self) -> dict[str, Option[Any]]:
        readable = set().union(*(format_of(file).options for file in self.files))
        of_truths = format_of(self.files[-1]).options if self.is_a_join else frozenset()
        idle = {"alerts", "total", *(READING - readable)}
        idle |= {name for name, shared in _OF_THE_TRUTH.items() if shared not in of_truths}
        # Most JSON files have one list of records.
        if self.previews and not any(each.sheets for each in self._beside_the_answers):
            idle.add("sheet")
        if self.previews[1:] and not self.previews[1].sheets:
            idle.add("truth_sheet")
        if self.question == "rate":
            idle |= {"tp", "fp", "fn", "tn"} if self.files[1:] else {"truth", "partly_labelled"}
        return {
            name: each for name, each in form_options(self.function).items() if name not in idle
        }

    @property
    def _beside_the_answers(self) -> tuple[Preview, ...]:
        """The previews that are read with the first file's options."""
        return self.previews[:1] if self.is_a_join else self.previews

    def _columns_for(self, keyword: str) -> Mapping[str, Column]:
        """Both files may have a column of one name, such as Result."""
        if keyword in ANSWERS or (keyword == "id" and self.is_a_join):
            return self.previews[0].columns if self.previews else {}
        if keyword == _TRUTH_ID.name:
            return self.previews[1].columns if self.previews[1:] else {}
        return self.columns

    def _chosen(self, *keywords: str) -> list[Column]:
        chosen = {
            name: columns[name]
            for keyword in keywords
            if keyword in self.options and (columns := self._columns_for(keyword))
            for name in self.typed.get(keyword, [])
            if name in columns
        }
        return list(chosen.values())

    @cached_property
    def _labelled(self) -> dict[str, Column]:
        """The columns whose labels can be picked from; all the answers count as one."""
        if self.question == "classes":
            return {}
        found = {}
        for role, keywords in _OF_A_ROLE.items():
            if (columns := self._chosen(*keywords)) and all(each.labels for each in columns):
                labels: dict[str, Label] = {}
                for label in (label for each in columns for label in each.labels or ()):
                    rows = label.rows + (labels[label.key].rows if label.key in labels else 0)
                    labels[label.key] = replace(label, rows=rows)
                found[role] = replace(columns[0], labels=list(labels.values()))
        return found

    def _field_of(self, role: str, label: Label) -> str:
        """A label's field name. It includes the columns, as others may be coded in reverse."""
        columns = ",".join(each.name for each in self._chosen(*_OF_A_ROLE[role]))
        return f"{role}:{columns}:{label.key}"

    def _picked(self) -> dict[str, list[str]]:
        picked: dict[str, list[str]] = {}
        for role, column in self._labelled.items():
            for label in column.labels or ():
                for meaning in self.typed.get(self._field_of(role, label), [])[:1]:
                    if (role, meaning) == ("truth", "missing") and self._scores_like(label.key):
                        meaning = "indeterminate"  # which leaves out that truth, and no score
                    if keyword := _NAMING[role].get(meaning):
                        picked.setdefault(keyword, []).append(label.spelling)
        return {keyword: list(dict.fromkeys(labels)) for keyword, labels in picked.items()}

    def _scores_like(self, label: str) -> list[Column]:
        scores = (each for each in self._chosen("score", "baseline_score") if each.numbers)
        number = numeral(label)
        return [c for c in scores if number and min(c.numbers) <= number.value <= max(c.numbers)]

    @property
    def _in_pickers(self) -> set[str]:
        return {_NAMING[role][side] for role in self._labelled for side in ("positive", "negative")}

    def _keywords(self) -> dict[str, Any]:
        typed_in = {name: o for name, o in self.options.items() if name not in self._in_pickers}
        keywords = parse_form(typed_in, self.typed)
        for label in self._picked().get("missing_value", []):
            if (like := self._scores_like(label)) and label not in self.typed.get(
                "missing_value", []
            ):
                message = _(
                    "{name} may have the value {label} too. To leave out those rows as well, type "
                    "it here. Otherwise, recode it in the file."
                )
                values = {"name": quoted(like[0].name), "label": quoted(label)}
                raise InputError(message, "ambiguous_labels", "missing_value", **values)
        for keyword, labels in self._picked().items():
            own = keywords.get(keyword, [])
            keywords[keyword] = [*labels, *([own] if isinstance(own, str) else own)]
        return keywords

    def call(self) -> Call:
        keywords = {"data": self.files[0], **self._keywords()}
        for second in self.files[1:]:
            keywords["validation" if self.question == "rate" else "truth_file"] = second
        # The sheet that the page shows must be the one that is read.
        workbooks = [each for each in self._beside_the_answers if each.sheets]
        if len(workbooks) == 1 and workbooks[0].sheets[1:]:
            keywords.setdefault("sheet", workbooks[0].sheet)
        for truths in self.previews[1:] if self.is_a_join else ():
            if truths.sheets[1:] or (truths.sheets and "sheet" in keywords):
                keywords["truth_sheet"] = truths.sheet
            if theirs := parse_form({_TRUTH_ID.name: _TRUTH_ID}, self.typed):
                keywords["id"] = _paired(keywords.get("id", []), theirs[_TRUTH_ID.name], truths)
        return Call.with_page_wording(self.function, keywords)

    def pickers(self) -> Iterator[Picker]:
        rules = {**self._picked(), "one_vs_rest": any(self.typed.get("one_vs_rest", []))}
        for name in ("indeterminate", "missing_value"):
            typed = [
                line.strip() for text in self.typed.get(name, []) for line in text.splitlines()
            ]
            rules[name] = [*self._picked().get(name, []), *filter(None, typed)]
        taken = meanings(self._labelled, rules)
        for role, column in self._labelled.items():
            picks = []
            for label in column.labels or ():
                name, meaning = (
                    self._field_of(role, label),
                    taken.get(role, {}).get(label.spelling, ""),
                )
                picks.append(Pick(name, label, "".join(self.typed.get(name, [])[:1]), meaning))
            asked = self.problem and self.problem.option in list(_NAMING[role].values())[:2]
            columns = self._chosen(*_OF_A_ROLE[role])
            error = self.problem.message if self.problem and asked else ""
            yield Picker(role, [each.name for each in columns], picks, error)

    def fields(self) -> dict[str, Field]:
        options = [each for name, each in self.options.items() if name not in self._in_pickers]
        if self.is_a_join:
            options.insert([each.name for each in options].index("id") + 1, _TRUTH_ID)
        return {o.name: build_field(o, self.typed, self.problem, self._choices(o)) for o in options}

    def _choices(self, option: Option[Any]) -> Choices | None:
        if option.column:
            columns = self._columns_for(option.name)
            is_main = option.name in ("truth", *ANSWERS) and not option.repeats
            return {n: _describe(c) if is_main else printable(n) for n, c in columns.items()}
        if option is OPTIMIZE:
            return {name: _(each.name) for name, each in COUNT_METRICS.items() if each.better}
        names: Mapping[Option[Any], list[str]] = {
            opt.SHEET: [name for each in self._beside_the_answers for name in each.sheets],
            opt.TRUTH_SHEET: [name for each in self.previews[1:] for name in each.sheets],
            opt.LOWER_IS_POSITIVE_FOR: [c.name for c in self._chosen("score", "baseline_score")],
            opt.REFERENCE: [each.spelling for c in self._chosen("by") for each in c.classes],
        }
        if option is opt.REFERENCE and not names[option]:
            return None
        return {name: printable(name) for name in names[option]} if option in names else None


def _paired(ours: list[str], theirs: list[str], truths: Preview) -> list[str]:
    """The values of --id. Columns of one name go together, and the others in their order."""
    others = [name for name in theirs if name not in ours]
    alone = [name for name in ours if name not in theirs]
    if len(alone) > len(others):
        alone = [name for name in alone if name not in truths.columns]
    if len(alone) != len(others):
        message = _("Choose as many identifiers in the second file as in the first.")
        raise InputError(message, "bad_value", _TRUTH_ID.name)
    pairs = dict(zip(alone, others, strict=True))
    return [f"{name}={pairs[name]}" if name in pairs else name for name in ours]


def _describe(column: Column) -> str:
    classes, name = column.classes, printable(column.name, 40)
    if column.numbers and not 0 < len(classes) <= _LABELS_IN_A_CHOICE:
        return f"{name} (" + _("numbers") + ")"
    if not 0 < len(classes) <= _LABELS_IN_A_CHOICE:
        return name
    return f"{name} ({', '.join(printable(each.spelling, 16) for each in classes)})"


# These hold only for the score that they were typed beside.
_OF_A_SCORE = ("threshold", "lower_is_positive", "score_type")
# These mean something else for another question.
_OF_ONE_QUESTION = (
    *(*ANSWERS, *_OF_A_SCORE, "baseline_threshold", "lower_is_positive_for"),
    *("metric", "require", "require_each"),
)
# In a draft: the columns among which some were proposed, and the score that it came with.
_PROPOSED_AMONG, _CAME_WITH = "\0columns", "\0score"
_MOST_REMEMBERED = 20


def save_draft(upload: Upload, shown: str, question: str, typed: Typed) -> Typed:
    """What was typed for the question `shown`, now saved and shared with the next `question`."""
    before = upload.drafts.get(shown, {})
    # While a file cannot be read, the form has only the fields about reading it.
    kept = before if typed.pop("partial", None) else _select(before, [_PROPOSED_AMONG])
    typed = upload.drafts[shown] = {n: v for n, v in kept.items() if n not in READING} | typed
    if question != shown:
        # A box that is not ticked sends nothing.
        options = form_options(QUESTIONS[shown].functions[0].name).items()
        boxes = [n for n, o in options if not o.value or (o.repeats and o.column) or n in READING]
        shared = {name: list[str]() for name in (*boxes, _TRUTH_ID.name)} | typed
        shared = {n: v for n, v in shared.items() if n not in (*_OF_ONE_QUESTION, _PROPOSED_AMONG)}
        first = {
            **_select(typed, _OF_A_SCORE),
            _CAME_WITH: list(filter(None, typed.get("score", []))),
        }
        upload.drafts[question] = upload.drafts.get(question, first) | shared
    upload.question = question
    return typed


def add_proposals(upload: Upload, asked: Questionnaire) -> Typed:
    """What was typed, with likely columns in the empty fields; once for each set of columns."""
    typed, columns = dict(asked.typed), list(asked.columns)
    if asked.problem or typed.get(_PROPOSED_AMONG) == columns:
        return typed
    # A wrong way of reading the file, once undone, must not have cost the columns that were chosen.
    chosen = _select(typed, (n for n in typed if ":" in n or (n in OPTIONS and OPTIONS[n].column)))
    if len(upload.chosen_among) < _MOST_REMEMBERED:
        upload.chosen_among[asked.question, *typed.get(_PROPOSED_AMONG, [])] = chosen
    typed |= {n: [c for c in v if c in asked.columns] for n, v in chosen.items() if n in OPTIONS}
    typed |= upload.chosen_among.pop((asked.question, *columns), {})
    came_with = typed.pop(_CAME_WITH, None)
    if came_with and len(came_with) == 1 and asked.question == "threshold":
        typed["score"] = came_with
    has_answers = any(typed.get(name) for name in ANSWERS)
    main, second, *_none = *asked.previews, None
    assert main
    for name, values in propose_columns(asked.question, main, second).items():
        if not (typed.get(name) or (has_answers and name in ANSWERS)):
            typed[name] = values
    if came_with is not None and came_with != typed.get("score"):
        typed = _select(typed, typed.keys() - _OF_A_SCORE)
    return typed | {_PROPOSED_AMONG: columns}


def _select(typed: Typed, names: Iterable[str]) -> Typed:
    return {name: typed[name] for name in names if name in typed}
