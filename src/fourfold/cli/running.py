"""Running a command, and turning its outcome or its refusal into an exit code."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import typer

import fourfold as ff
from fourfold.api.client import check_outputs, without_warnings
from fourfold.api.saving import expanded, refuse_overwriting
from fourfold.cli.calling import call
from fourfold.cli.exit_codes import BAD_INPUT, DONE, FAILED, INTERRUPTED, UNSETTLED
from fourfold.cli.parser import build_app, typed_in
from fourfold.cli.printing import show
from fourfold.cli.terminal import complain, wants_color
from fourfold.errors import did_you_mean, option
from fourfold.i18n import _, current_language, language
from fourfold.options.checking import settings_of
from fourfold.options.commands import COMMANDS, Command
from fourfold.options.synonyms import option_meant
from fourfold.options.table import CHART, OPTIONS
from fourfold.text import printable

# The flags that may come before a command.
_BEFORE_ONE = ["version", "lang"]


def run(arguments: list[str], lang: str | None) -> int:
    """`lang` is the language that a flag chose, before or after the command."""
    try:
        app = _app(current_language(), lang, typed_in(arguments))
        code = app(arguments or ["--help"], prog_name="fourfold", standalone_mode=False)
        return int(code or DONE) if arguments else BAD_INPUT
    except ff.InputError as error:
        complain(error.command_line)
        return BAD_INPUT
    except typer.TyperException as error:
        complain(_usage(error))
        return BAD_INPUT
    except typer.Abort:
        return INTERRUPTED


@lru_cache(maxsize=256)
def _app(code: str, lang: str | None, typed: frozenset[str]) -> Callable[..., Any]:
    """Typer's own call would build the parser anew each time, and replace `sys.excepthook`."""
    with language(code):
        return typer.main.get_command(build_app(partial(_configured, lang), typed))


def _usage(error: typer.TyperException) -> str:
    name = printable(getattr(error, "option_name", ""))
    if hasattr(error, "possibilities"):
        message = _("There is no option {option} here.").format(option=name)
        message += _instead_of(name, getattr(error, "ctx", None))
    elif name and "requires" in error.message:
        message = _("{option} needs a value.").format(option=name)
    elif name:
        message = _("{option} takes no value.").format(option=name)
    elif "command" in error.message:
        message = _("Start with a command: {names}.").format(names=", ".join(COMMANDS))
    else:
        message = printable(error.format_message(), 300)
    return message + " " + _("See --help.")


def _instead_of(flag: str, context: typer.Context | None) -> str:
    """Where an unknown flag belongs, or else the flag of this command that means the same."""
    for known in OPTIONS.values():
        if flag in [option(name) for name in (known.name, *known.aliases)]:
            names = ", ".join(name for name, command in COMMANDS.items() if command.takes(known))
            return " " + _("It is an option of: {commands}.").format(commands=names)
    command = COMMANDS.get(context.info_name or "") if context else None
    here = [n for n, each in OPTIONS.items() if command.takes(each)] if command else _BEFORE_ONE
    meant = option_meant(flag.lstrip("-"), [*here, "help"])
    return did_you_mean(meant and option(meant))


def _configured(lang: str | None, command: Command, flags: dict[str, Any]) -> int:
    if "config" not in flags:
        return _run(command, flags)
    from fourfold.cli.config import language_of, options_in, read_config

    path = expanded(flags.pop("config"))
    config = read_config(path)
    with language(lang or language_of(config)):
        options = options_in(config, path, command)
        if lang and "lang" in options:
            options["lang"] = lang
        options |= flags
        charts = CHART.parse("chart", options.get("chart"))
        for output in (*options.get("output", ()), *(file for _kind, file in charts)):
            refuse_overwriting(expanded(output), [path])
        return _run(command, options)


def _run(command: Command, options: dict[str, Any]) -> int:
    if not command.reports:
        from fourfold.app.server import serve

        serve(settings_of(options), lambda line: show(lambda: line + "\n"), complain)
        return DONE
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    charts = CHART.parse("chart", options.pop("chart", ()))
    check_outputs(output_format, paths, charts)
    with without_warnings():
        result = call(command, options)
    report = result.render(output_format, color=wants_color())
    for kind, path in charts:
        result.save(path, chart=kind)
    for path in paths:
        result.save(path)
    show(lambda: report)
    return DONE if result.passed else FAILED if result.outcome == "fail" else UNSETTLED
