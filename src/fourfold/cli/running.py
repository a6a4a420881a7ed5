"""Running a command, and turning its outcome or its refusal into an exit code."""

import sys
from pathlib import Path
from typing import Any

from fourfold.cli.config import language_of, parse_config, read_config
from fourfold.cli.parser import AppCommand, Command, parse, restore_aliases
from fourfold.cli.terminal import (
    BAD_INPUT,
    DONE,
    FAILED,
    UNSETTLED,
    discard,
    is_unread,
    print_error,
    redirect_as_saved,
    wants_color,
)
from fourfold.cli.wildcards import with_wildcards_expanded
from fourfold.client.outputs import (
    all_or_none,
    check_outputs,
    is_a_document,
    is_for_programs,
    without_warnings,
)
from fourfold.core.paths import expanded
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _, language
from fourfold.interrupts import interruptible
from fourfold.options.settings import settings_of
from fourfold.options.table import CHART
from fourfold.progress import working


def run(arguments: list[str], lang: str | None) -> int:
    """The exit code. `lang` is the language that a flag chose, before or after the command."""
    try:
        if isinstance(parsed := parse(arguments), str):
            _print(parsed)
            return DONE if arguments else BAD_INPUT
        command, flags = parsed
        return _run_with_config(command, with_wildcards_expanded(flags), lang)
    except InputError as error:
        print_error(restore_aliases(error.command_line, arguments))
        return BAD_INPUT


def _run_with_config(command: Command, flags: dict[str, Any], lang: str | None) -> int:
    if "config" not in flags:
        return _run_command(command, flags)
    path = expanded(flags.pop("config"))
    config = read_config(path)
    with language(lang or language_of(config)):
        options = parse_config(config, path, command)
        if lang and "lang" in options:
            options["lang"] = lang
        return _run_command(command, options | flags, path)


def _run_command(command: Command, options: dict[str, Any], config: Path | None = None) -> int:
    if isinstance(command, AppCommand):
        from fourfold.app.server import serve  # loads Flask

        serve(settings_of(options), lambda line: _print(line + "\n"), print_error)
        return DONE
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    charts = CHART.parse("chart", options.pop("chart", ()))
    check_outputs(output_format, paths, charts, options.get("mistakes"), config)
    with interruptible():
        with all_or_none(), working():
            with without_warnings():
                result = command.ask(options)
            report = result.render(output_format, color=wants_color())
            cautions = result.cautions if is_for_programs(output_format) else ()
            for kind, path in charts:
                result.save(path, chart=kind)
            for path in paths:
                result.save(path)
        if is_a_document(output_format):
            redirect_as_saved()
        _print(report)
        for message in dict.fromkeys(each.message for each in cautions if each.undermines):
            print_error(message)
    return DONE if result.passed else FAILED if result.outcome == "fail" else UNSETTLED


def _print(text: str) -> None:
    """Write to a standard output that may be closed, full or no longer read."""
    if sys.stdout is None:
        raise _unprintable(_("standard output is closed"))
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        # A reader that stops early, as `head` does, must not change the exit code.
        if not is_unread(error):
            raise _unprintable(cause_of(error)) from None


def _unprintable(cause: str) -> InputError:
    return InputError(_("The report cannot be printed: {cause}."), "unwritable_output", cause=cause)
