"""The commands: one for each question, the app, and the one that opens a stored report."""

from collections.abc import Mapping
from typing import Any, ClassVar

from fourfold.core.settings import Option
from fourfold.errors import option
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.questions import QUESTIONS
from fourfold.questions.question import Question


class AppCommand:
    """The command that starts the app."""

    summary = N_("Do all of this in a browser, with no flags to type.")
    examples = ("", "--host 0.0.0.0 --port 8080 --no-browser")
    options: ClassVar[Mapping[str, Option[Any]]] = {each.name: each for each in opt.SERVER}
    reads_files = False


class ShowCommand:
    """The command that opens a stored report."""

    summary = N_("Open a stored JSON report.")
    examples = ("report.json", "report.json -o report.docx --brief --lang fr")
    options: ClassVar[Mapping[str, Option[Any]]] = {
        each.name: each
        for each in (opt.FORMAT, opt.OUTPUT, opt.BRIEF, opt.LANG, opt.VOCABULARY, opt.TITLE)
    }
    reads_files = True


Command = Question | AppCommand | ShowCommand
NAMES = ("app", *QUESTIONS, "show")


def command_named(name: str) -> Command:
    if name == "show":
        return ShowCommand()
    return AppCommand() if name == "app" else QUESTIONS[name]


def every_command() -> dict[str, Command]:
    """By name. This loads them all, and with them the options that only one of them has."""
    return {name: command_named(name) for name in NAMES}


def spell_flags(each: Option[Any]) -> list[str]:
    return [*map(option, (each.name, *each.aliases)), *["-o"] * (each.name == "output")]
