"""fourfold's messages, with a form's labels where they have flags."""

import re
from dataclasses import dataclass

from babel.numbers import format_decimal

from fourfold.app.captions import LABELS, VOCABULARY_NAMES, WORDS
from fourfold.errors import InputError
from fourfold.i18n import N_, _, current_language
from fourfold.options.table import OPTIONS

QUESTIONS = {
    "evaluate": N_("How good is it?"),
    "compare": N_("Which of two is better?"),
    "threshold": N_("Which threshold?"),
    "rate": N_("What is the true rate?"),
    "classes": N_("How good is it, with several classes?"),
    "rank": N_("Which of many is best?"),
}
# What is in quotation marks is the user's own text, and stays as it is.
_TO_REWORD = re.compile(
    r'"[^"]*"|«[^»]*»|(?<![\w-])--(?P<flag>[a-z][a-z-]*[a-z])(?P<word> [a-z]+(?:-[a-z]+)?\b)?'
    rf"|\bfourfold (?P<command>{'|'.join(QUESTIONS)})\b"
)


def number(value: float) -> str:
    return format_decimal(value, locale=current_language())


def label_of(name: str) -> str:
    return _(LABELS[name]) if name in LABELS else name.replace("_", " ").capitalize()


def without_flags(text: str) -> str:
    return _TO_REWORD.sub(_reworded, text)


def _reworded(found: re.Match[str]) -> str:
    name, word = (found["flag"] or "").replace("-", "_"), found["word"] or ""
    if found["command"]:
        return _("“{label}”").format(label=_(QUESTIONS[found["command"]]))
    if name not in OPTIONS:
        return found[0]
    label, words = label_of(name), VOCABULARY_NAMES if name == "vocabulary" else WORDS.get(name, {})
    if chosen := words.get(word.strip()):
        label, word = _("{rule}: {outcome}").format(rule=label, outcome=_(chosen)), ""
    return _("“{label}”").format(label=label) + word


@dataclass(frozen=True)
class Problem:
    message: str
    # The option that would settle it.
    option: str | None = None

    @classmethod
    def of(cls, error: InputError) -> "Problem":
        message = error.command_line.removesuffix(_("A shell needs the quotes."))
        return cls(without_flags(message).strip(), error.option)
