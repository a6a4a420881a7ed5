"""The commands: one for each question, and the app."""

from collections.abc import Mapping
from typing import Any, ClassVar

from fourfold.core.settings import Option
from fourfold.errors import option
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.questions import QUESTIONS
from fourfold.questions.question import Question


class AppCommand:
    """The one command that asks no question."""

    summary = N_("Do all of this in a browser, with no flags to type.")
    examples = ("", "--host 0.0.0.0 --port 8080 --no-browser")
    options: ClassVar[Mapping[str, Option[Any]]] = {each.name: each for each in opt.SERVER}
    reads_files = False


Command = Question | AppCommand
NAMES = ("app", *QUESTIONS)


def command_named(name: str) -> Command:
    return AppCommand() if name == "app" else QUESTIONS[name]


def every_command() -> dict[str, Command]:
    """By name. This loads them all, and with them the options that only one of them has."""
    return {name: command_named(name) for name in NAMES}


def spell_flags(each: Option[Any]) -> list[str]:
    return [*map(option, (each.name, *each.aliases)), *["-o"] * (each.name == "output")]
