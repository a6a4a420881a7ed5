"""A form's fields and messages, from the table of options; and what was typed, as keywords."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from babel.numbers import format_decimal

from fourfold.app.captions import (
    ENCODINGS,
    HEADINGS,
    HINTS,
    VOCABULARY_NAMES,
    WORDS,
)
from fourfold.audience import NAMES
from fourfold.core.settings import Option
from fourfold.errors import InputError, as_shown
from fourfold.i18n import _, current_language
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.questions import QUESTIONS
from fourfold.questions.question import FUNCTIONS

# By field, its values as a form sends them.
Typed = dict[str, list[str]]
# By value, its text.
Choices = Mapping[str, str]

_LONGEST_VALUE, _MOST_VALUES = 2000, 200
_OF_ENCODINGS = (opt.ENCODING, opt.TRUTH_ENCODING)
# The questions that can be asked of a file.
FILE_FORMS = {name: each.form for name, each in QUESTIONS.items() if each.form}


@dataclass(frozen=True)
class Problem:
    """An input error, worded for a form."""

    message: str
    # The option that would settle it.
    option: str | None = None

    @classmethod
    def of(cls, error: InputError) -> "Problem":
        message = as_shown(error).removesuffix(_("A shell needs the quotes."))
        return cls(message.strip(), error.option)


@dataclass(frozen=True)
class Field:
    name: str
    # text, lines, switch, select or checks.
    kind: str
    label: str
    hint: str
    values: Sequence[str]
    choices: Choices
    error: str
    # What may be amiss with its value, which is accepted all the same.
    warning: str = ""

    @property
    def text(self) -> str:
        return ("\n" if self.kind == "lines" else "; ").join(self.values)


@dataclass(frozen=True)
class Fieldset:
    """A group of fields, folded away until one of them is filled in."""

    id: str
    title: str
    fields: list[Field] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return any(each.error or any(each.values) for each in self.fields)


def form_options(function: str) -> dict[str, Option[Any]]:
    """A form's options: no path, nor those that the page's switches and downloads stand for."""
    options = FUNCTIONS[function].options.items()
    elsewhere = opt.LANG, opt.VOCABULARY, opt.BRIEF
    return {n: o for n, o in options if not o.path and o not in elsewhere}


def build_field(
    option: Option[Any], typed: Typed, problem: Problem | None, choices: Choices | None = None
) -> Field:
    name = option.name
    if name in WORDS:
        words = {word: _(text) for word, text in WORDS[name].items()}
        # A column that is really named none takes the word's place.
        choices = words | dict(choices or {}) if option.column else words
    elif option in _OF_ENCODINGS:
        choices = ENCODINGS
    kind = "lines" if option.repeats and option is not opt.PREVALENCE else "text"
    if choices is not None:
        kind = "checks" if option.repeats else "select"
    hint = HINTS.get(name, option.help)
    hint = replace_flags(_(hint)).removesuffix(_("Repeats.")).strip() if hint else ""
    error = problem.message if problem and problem.option == name else ""
    values = typed.get(name, [])
    label = label_of(name) if name in OPTIONS else _(option.label)
    return Field(
        name, kind if option.value else "switch", label, hint, values, choices or {}, error
    )


def group_fields(fields: Iterable[Field]) -> list[Fieldset]:
    headings = {name: title for title, names in HEADINGS.items() for name in names}
    panels = {o.name: panel.title for panel in opt.PANELS for o in panel.options}
    titles = dict.fromkeys([*HEADINGS, *panels.values()])
    sets = {title: Fieldset(f"more-{at}", _(title)) for at, title in enumerate(titles)}
    for each in fields:
        sets[headings.get(each.name) or panels[each.name]].fields.append(each)
    return [each for each in sets.values() if each.fields]


def parse_form(options: Mapping[str, Option[Any]], typed: Typed) -> dict[str, Any]:
    """The keywords for these options only, as text for the library to read as it reads a flag."""
    keywords: dict[str, Any] = {}
    for name, option in options.items():
        values = typed.get(name, [])
        if option.repeats and not option.column:
            breaks = "[\r\n;]" if option is opt.PREVALENCE else "[\r\n]"
            values = [line for value in values for line in re.split(breaks, value)]
        if not (values := [value.strip() for value in values if value.strip()]):
            continue
        is_unknown = option in _OF_ENCODINGS and values[0] not in ENCODINGS
        if is_unknown or len(values) > _MOST_VALUES or max(map(len, values)) > _LONGEST_VALUE:
            raise InputError(_("This value cannot be used."), "bad_value", name)
        one = len(values) == 1 and not option.column
        keywords[name] = (
            values if option.repeats and not one else values[0] if option.value else True
        )
    return keywords


def build_url(path: str, typed: Typed) -> str:
    query = urlencode([(name, v) for name, values in typed.items() for v in values if v.strip()])
    return f"{path}?{query}" if query else path


def number(value: float) -> str:
    return format_decimal(value, locale=current_language())


def label_of(name: str) -> str:
    return _(OPTIONS[name].label) if OPTIONS[name].label else name.replace("_", " ").capitalize()


def replace_flags(text: str, mark: Callable[[str, str], str] = lambda _name, label: label) -> str:
    """The message with a form's labels in place of flags and commands.

    `mark` has the last word on each label, and is told its keyword or command.
    """

    def labelled(found: re.Match[str]) -> str:
        name, word = (found["flag"] or "")[2:].replace("-", "_"), found["word"] or ""
        if form := FILE_FORMS.get(found["command"]):
            return mark(found[0], _("“{label}”").format(label=_(form.title)))
        if name not in OPTIONS:
            return found[0]
        label = label_of(name)
        words = VOCABULARY_NAMES if name == "vocabulary" else WORDS.get(name, {})
        if chosen := words.get(word.strip()):
            label, word = _("{rule}: {outcome}").format(rule=label, outcome=_(chosen)), ""
        return mark(name, _("“{label}”").format(label=label)) + word

    return NAMES.sub(labelled, text)
