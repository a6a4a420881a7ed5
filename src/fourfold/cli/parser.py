"""Reading the arguments with Click, from the table of options; and the usage errors."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import click

from fourfold.cli import help as pages
from fourfold.cli.commands import NAMES, Command, command_named, every_command, spell_flags
from fourfold.core.settings import Option
from fourfold.errors import InputError, did_you_mean, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.panel import ALIASES
from fourfold.options.synonyms import option_meant
from fourfold.questions.question import Question
from fourfold.text import closest, printable, quoted
from fourfold.version import __version__


class Parsed(NamedTuple):
    command: Command
    # By keyword, with the files under `data`. Values stay text, for the library to read.
    flags: dict[str, Any]
    # Whether no command was named, so that the file's shape may choose another.
    is_open: bool


def parse(arguments: Sequence[str]) -> Parsed | str:
    """The command with the options given to it, or else the help or version to print."""
    # `main` has already acted on the language, which it needs before anything is parsed.
    leading = [click.Option(["--version"], is_flag=True), _to_click(opt.LANG)]
    given, words = _parse_flags(arguments, leading, None)
    if "version" in given:
        return f"fourfold {__version__}\n"
    if "help" in given or "short_help" in given or not arguments:
        return pages.full_main_help() if "help" in given else pages.main_help()
    is_open = not words or words[0] not in NAMES
    name, words = ("evaluate", words) if is_open else (words[0], words[1:])
    command = command_named(name)
    if is_open:
        _refuse_unknown_command(words)
    options = command.options
    given, files = _parse_flags(words, map(_to_click, options.values()), command)
    if "help" in given or "short_help" in given:
        return (pages.full_help if "help" in given else pages.short_help)(name, command)
    if files and not command.reads_files:
        message = _("This command reads no file, and {stray} is not an option.")
        raise _usage_error(message.format(stray=quoted(files[0])))
    values = {keyword: _collapse(options[keyword], value) for keyword, value in given.items()}
    return Parsed(command, ({"data": files} if files else {}) | values, is_open)


def _refuse_unknown_command(words: Sequence[str]) -> None:
    """Refuse a first word that is no file, no flag and no command."""
    first = words[0] if words else ""
    if words and not (re.fullmatch(r"[^\W\d_][\w-]*", first) and not os.path.lexists(first)):
        return
    message = _("Start with a file, or with a command: {names}.").format(names=", ".join(NAMES))
    raise _usage_error(message + did_you_mean(closest(first, NAMES, abbreviations=True)))


def _to_click(each: Option[Any]) -> click.Option:
    """An option that collects every value, since Click would keep only the last of a repeat."""
    names = [each.name, *spell_flags(each)]
    return click.Option(names, multiple=True) if each.value else click.Option(names, is_flag=True)


def _parse_flags(
    arguments: Sequence[str], flags: Iterable[click.Option], command: Command | None
) -> tuple[dict[str, Any], list[str]]:
    """The values of the flags that were given, and the other words."""
    helps = (["--help"], ["short_help", "-h"])
    known = [*flags, *(click.Option(names, is_flag=True) for names in helps)]
    try:
        context = click.Command(None, params=[*known], add_help_option=False).make_context(
            "fourfold",
            [*arguments],
            allow_extra_args=True,
            allow_interspersed_args=bool(command),
            # Before any command, they may be those of a file that comes without one.
            ignore_unknown_options=not command,
        )
    except click.NoSuchOption as error:
        flag = printable(error.option_name)
        offered = [str(each.name) for each in known if each.name != "short_help"] + ["version"]
        raise _usage_error(_unknown_flag(flag, offered, command)) from None
    except click.BadOptionUsage as error:
        is_switch = any(each.is_flag and error.option_name in each.opts for each in known)
        message = _("{option} takes no value.") if is_switch else _("{option} needs a value.")
        raise _usage_error(message.format(option=error.option_name)) from None
    return {name: value for name, value in context.params.items() if value}, context.args


def _collapse(each: Option[Any], given: Any) -> Any:
    """True for a switch, a list for an option that repeats, and else its one value."""
    if not each.value:
        return True
    if each.repeats:
        return list(given)
    if len(set(given)) > 1:
        message = _("{option} takes one value. Give it once.")
        raise InputError(message, "bad_value", each.name, option=option(each.name))
    return given[0]


def _usage_error(message: str) -> InputError:
    return InputError(message + " " + _("See --help."), "invalid_input")


def _unknown_flag(flag: str, offered: list[str], command: Command | None) -> str:
    """Why that flag is refused and where it belongs; or else the offered one that it may mean."""
    message = _("There is no option {option} here.").format(option=flag)
    for known in (each for other in every_command().values() for each in other.options.values()):
        if flag in spell_flags(known):
            return message + why_not_here(known, command)
    meant = option_meant(flag.lstrip("-"), offered) if flag != "--version" else None
    return message + did_you_mean(meant and option(meant))


def why_not_here(each: Option[Any], command: Command | None) -> str:
    """Sentences to append to a message, with their leading space."""
    why = f" {command.refusal(each.name).command_line}" if isinstance(command, Question) else ""
    names = (name for name, other in every_command().items() if each.name in other.options)
    return f"{why} " + _("It is an option of: {commands}.").format(commands=", ".join(names))


def restore_aliases(message: str, arguments: Sequence[str]) -> str:
    """The message with flags as they were typed: --sensitivity rather than --recall."""
    typed = {argument.partition("=")[0] for argument in arguments}
    for alias, name in ALIASES.items():
        if option(alias) in typed and option(name) not in typed:
            message = re.sub(rf"(?<!\S){option(name)}(?![\w-])", option(alias), message)
    return message
