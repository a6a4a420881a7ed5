"""Reading the arguments with Click, from the table of options; the help and the usage errors."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import click

from fourfold.client.outputs import WRITERS
from fourfold.core.settings import Option
from fourfold.errors import InputError, did_you_mean, option
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.panel import ALIASES, OPTIONS
from fourfold.options.synonyms import option_meant
from fourfold.questions import QUESTIONS
from fourfold.questions.question import Question
from fourfold.text import printable, quoted
from fourfold.version import __version__

# By heading, each term with its explanation.
_Sections = dict[str, list[tuple[str, str]]]


class AppCommand:
    """The one command that asks no question."""

    summary = N_("Do all of this in a browser, with no flags to type.")
    examples = ("", "--host 0.0.0.0 --port 8080 --no-browser")
    options: ClassVar[Mapping[str, Option[Any]]] = {each.name: each for each in opt.SERVER}
    reads_files = False


Command = Question | AppCommand
COMMANDS: dict[str, Command] = {"app": AppCommand(), **QUESTIONS}


def parse(arguments: Sequence[str]) -> tuple[Command, dict[str, Any]] | str:
    """The command with the options given to it, or else the help or version to print.

    Values stay text, for the library to read.
    """
    # `main` has already acted on the language, which it needs before anything is parsed.
    leading = [click.Option(["--version"], is_flag=True), _to_click(opt.LANG)]
    given, words = _parse_flags(arguments, leading, None)
    if "help" in given or not arguments:
        return _format_main_help()
    if "version" in given:
        return f"fourfold {__version__}\n"
    if not words or words[0] not in COMMANDS:
        raise _usage_error(_("Start with a command: {names}.").format(names=", ".join(COMMANDS)))
    name, command = words[0], COMMANDS[words[0]]
    options = command.options
    given, files = _parse_flags(words[1:], map(_to_click, options.values()), command)
    if "help" in given:
        return _format_command_help(name, command)
    if files and not command.reads_files:
        message = _("This command reads no file, and {stray} is not an option.")
        raise _usage_error(message.format(stray=quoted(files[0])))
    values = {keyword: _collapse(options[keyword], value) for keyword, value in given.items()}
    return command, ({"data": files} if files else {}) | values


def _spell_flags(each: Option[Any]) -> list[str]:
    return [*map(option, (each.name, *each.aliases)), *["-o"] * (each.name == "output")]


def _to_click(each: Option[Any]) -> click.Option:
    """An option that collects every value, since Click would keep only the last of a repeat."""
    names = [each.name, *_spell_flags(each)]
    return click.Option(names, multiple=True) if each.value else click.Option(names, is_flag=True)


def _parse_flags(
    arguments: Sequence[str], flags: Iterable[click.Option], command: Command | None
) -> tuple[dict[str, Any], list[str]]:
    """The values of the flags that were given, and the other words."""
    known = [*flags, click.Option(["--help", "-h"], is_flag=True)]
    try:
        context = click.Command(None, params=[*known], add_help_option=False).make_context(
            "fourfold", [*arguments], allow_extra_args=True, allow_interspersed_args=bool(command)
        )
    except click.NoSuchOption as error:
        flag = printable(error.option_name)
        offered = [str(each.name) for each in known]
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
    for known in OPTIONS.values():
        if flag in _spell_flags(known):
            return message + why_not_here(known, command)
    meant = option_meant(flag.lstrip("-"), offered)
    return message + did_you_mean(meant and option(meant))


def why_not_here(each: Option[Any], command: Command | None) -> str:
    """Sentences to append to a message, with their leading space."""
    why = f" {command.refusal(each.name).command_line}" if isinstance(command, Question) else ""
    names = (name for name, other in COMMANDS.items() if each.name in other.options)
    return f"{why} " + _("It is an option of: {commands}.").format(commands=", ".join(names))


def restore_aliases(message: str, arguments: Sequence[str]) -> str:
    """The message with flags as they were typed: --sensitivity rather than --recall."""
    typed = {argument.partition("=")[0] for argument in arguments}
    for alias, name in ALIASES.items():
        if option(alias) in typed and option(name) not in typed:
            message = re.sub(rf"(?<!\S){option(name)}(?![\w-])", option(alias), message)
    return message


def _format_main_help() -> str:
    return _format_help(
        _("COMMAND [OPTIONS]"),
        [_("Evaluate yes/no classifiers and diagnostic tests.")],
        {
            _("Commands"): [(name, _(command.summary)) for name, command in COMMANDS.items()],
            _("Options"): [("--version", _("Show the version.")), _help_row()],
        },
        [f"{name} {command.examples[0]}" for name, command in COMMANDS.items()],
        _(
            "Exit codes: 0 done, 1 a requirement failed, 2 bad usage or input, 3 a requirement "
            "is unproven or has no data, 70 an internal error."
        ),
    )


def _format_command_help(name: str, command: Command) -> str:
    options = command.options
    offered = {
        "formats": ", ".join(writer.name for writer in WRITERS if writer.is_text),
        "extensions": ", ".join(writer.extensions[0] for writer in WRITERS),
    }
    sections: _Sections = {_("Options"): [_help_row()]}
    for panel in opt.PANELS:
        for each in (options[o.name] for o in panel.options if o.name in options):
            term = ", ".join(_spell_flags(each)) + (f" {_(each.value)}" if each.value else "")
            sections.setdefault(_(panel.title), []).append((term, _(each.help).format(**offered)))
    files = _(
        "FILE is CSV, Parquet, JSON, JSON Lines, a workbook, Feather, .npz, SPSS, Stata or SAS; "
        "- is CSV on standard input."
    )
    return _format_help(
        f"{name} [OPTIONS]" + f" [{_('FILE')}]..." * command.reads_files,
        [_(command.summary), *[files] * command.reads_files],
        sections,
        [f"{name} {example}" for example in command.examples],
    )


def _help_row() -> tuple[str, str]:
    return "--help, -h", _("Show this help.")


def _format_help(
    usage: str, paragraphs: list[str], sections: _Sections, examples: list[str], closing: str = ""
) -> str:
    page = click.HelpFormatter()
    page.write_usage("fourfold", usage, prefix=_("Usage:") + " ")
    for paragraph in paragraphs:
        page.write_paragraph()
        page.write_text(paragraph)
    for title, rows in sections.items():
        page.write(f"\n{title}\n")
        with page.indentation():
            # Non-breaking hyphens keep a flag on one line while the text is wrapped.
            page.write_dl([(term, text.replace("-", "\u2011")) for term, text in rows], col_max=24)
    # Never wrapped, so that each can be pasted.
    page.write("\n  fourfold ".join(["\n" + _("Examples:"), *map(str.strip, examples)]) + "\n")
    if closing:
        page.write_paragraph()
        page.write_text(closing)
    return page.getvalue().replace("\u2011", "-").replace("\u00a0", " ")
