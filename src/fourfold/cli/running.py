"""Running a command, and turning its outcome or its refusal into an exit code."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fourfold.cli.asking import ask, command_line, may_ask, with_a_command
from fourfold.cli.commands import AppCommand, ShowCommand
from fourfold.cli.config import language_of, parse_config, read_config
from fourfold.cli.parser import Parsed, parse, restore_aliases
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
    write_error,
)
from fourfold.cli.wildcards import with_wildcards_expanded
from fourfold.client.first_try import Inquiry
from fourfold.client.outputs import (
    all_or_none,
    check_outputs,
    is_a_document,
    is_for_programs,
    without_warnings,
)
from fourfold.client.stored import File, is_a_report, opened
from fourfold.core.paths import expanded
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _, language
from fourfold.interrupts import interruptible
from fourfold.options.settings import settings_of
from fourfold.options.table import CHART
from fourfold.progress import working
from fourfold.result import Result
from fourfold.text import shell_command, without_controls


def run(arguments: list[str], lang: str | None) -> int:
    """The exit code. `lang` is the language that a flag chose, before or after the command."""
    try:
        if isinstance(parsed := parse(arguments), str):
            _print(parsed)
            return DONE if arguments else BAD_INPUT
        return _run_with_config(parsed._replace(flags=with_wildcards_expanded(parsed.flags)), lang)
    except InputError as error:
        print_error(restore_aliases(error.command_line, arguments))
        return BAD_INPUT


def _run_with_config(parsed: Parsed, lang: str | None) -> int:
    flags = dict(parsed.flags)
    typed = parsed._replace(flags=flags | ({"lang": lang} if lang else {}))
    if "config" not in flags:
        return _run_command(typed, flags)
    path = expanded(flags.pop("config"))
    config = read_config(path)
    with language(lang or language_of(config)):
        options = parse_config(config, path, parsed.command)
        if lang and "lang" in options:
            options["lang"] = lang
        return _run_command(typed, options | flags, path)


def _run_command(typed: Parsed, options: dict[str, Any], config: Path | None = None) -> int:
    if isinstance(typed.command, AppCommand):
        from fourfold.app.server import serve  # loads Flask

        serve(settings_of(options), lambda line: _print(line + "\n"), print_error)
        return DONE
    if isinstance(typed.command, ShowCommand) or _is_about_a_report(typed, options):
        return _show(options, config)
    asks = may_ask(options)
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    charts = CHART.parse("chart", options.pop("chart", ()))
    check_outputs(output_format, paths, charts, options.get("mistakes"), config)
    inquiry = Inquiry(typed.command.name, options, typed.is_open)

    def work() -> tuple[Result[Any], str]:
        with all_or_none(), working():
            result = inquiry.answer()
            report = result.render(output_format, color=wants_color())
            for kind, path in charts:
                result.save(path, chart=kind)
            for path in paths:
                result.save(path)
        return result, report

    with interruptible(), without_warnings(), ExitStack() as stack:
        inquiry.keep_pipes(stack)
        result, report = _until_settled(work, inquiry, typed.flags, asks)
        return _conclude(result, report, output_format)


def _is_about_a_report(typed: Parsed, options: dict[str, Any]) -> bool:
    """Whether a stored report was given with no command. As the data of one, it is refused."""
    reports = [file for file in map(File, options.get("data", ())) if is_a_report(file)]
    if reports and not (typed.is_open and options.keys() <= {"data", *ShowCommand.options}):
        message = _("{file} is a stored report, and has no cases. To open it, run: {command}")
        command = shell_command(["fourfold", "show", reports[0].given])
        raise InputError(message, "unreadable_file", file=reports[0].name, command=command)
    return bool(reports)


def _show(options: dict[str, Any], config: Path | None) -> int:
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    if len(files := options.pop("data", ())) != 1:
        raise InputError(_("Give one stored report to open."), "missing_option", "data")
    check_outputs(output_format, paths, (), None, config)
    with interruptible():
        with all_or_none(), working():
            result = opened(File(files[0]), options)
            report = result.render(output_format, color=wants_color())
            for path in paths:
                result.save(path)
        return _conclude(result, report, output_format)


def _conclude(result: Result[Any], report: str, output_format: str) -> int:
    """The exit code, once the report is printed."""
    cautions = result.cautions if is_for_programs(output_format) else ()
    if is_a_document(output_format):
        redirect_as_saved()
    _print(report)
    for message in dict.fromkeys(each.message for each in cautions if each.undermines):
        print_error(without_controls(message))
    return DONE if result.passed else FAILED if result.outcome == "fail" else UNSETTLED


def _until_settled(
    work: Callable[[], tuple[Result[Any], str]], inquiry: Inquiry, typed: dict[str, Any], asks: bool
) -> tuple[Result[Any], str]:
    """What `work` gives, once the user has answered for each refusal that options would settle."""
    has_asked = False
    while True:
        try:
            done = work()
        except InputError as error:
            remedy = inquiry.remedy_for(error) if asks else None
            if not (remedy := remedy and ask(error, remedy)):
                raise with_a_command(error, inquiry, typed) from None
            inquiry.take(remedy)
            has_asked = True
        else:
            if has_asked:
                said = _("This is the command that was run:").replace("\u00a0", " ")
                write_error(f"{said}\n  {command_line(inquiry, typed)}\n\n")
            return done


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
