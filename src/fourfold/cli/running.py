"""Running a command, and turning its outcome or its refusal into an exit code."""

from pathlib import Path
from typing import Any

import fourfold as ff
from fourfold.api.client import (
    all_or_none,
    check_outputs,
    expanded,
    is_for_programs,
    without_warnings,
)
from fourfold.cli.calling import call
from fourfold.cli.exit_codes import BAD_INPUT, DONE, FAILED, UNSETTLED
from fourfold.cli.flags import as_typed, plainly_read
from fourfold.cli.printing import show
from fourfold.cli.terminal import complain, wants_color
from fourfold.i18n import language
from fourfold.interrupts import interruptible
from fourfold.options.commands import Command
from fourfold.options.settings import settings_of
from fourfold.options.table import CHART
from fourfold.progress import working


def run(arguments: list[str], lang: str | None) -> int:
    """`lang` is the language that a flag chose, before or after the command."""
    try:
        if read := plainly_read(arguments):
            return _configured(lang, *read)
        from fourfold.cli.parser import parse_and_run

        return parse_and_run(arguments, _configured, lang)
    except ff.InputError as error:
        complain(as_typed(error.command_line, arguments))
        return BAD_INPUT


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
        return _run(command, options | flags, path)


def _run(command: Command, options: dict[str, Any], config: Path | None = None) -> int:
    if not command.reports:
        from fourfold.app.server import serve

        serve(settings_of(options), lambda line: show(lambda: line + "\n"), complain)
        return DONE
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    charts = CHART.parse("chart", options.pop("chart", ()))
    check_outputs(output_format, paths, charts, options.get("mistakes"), config)
    with interruptible():
        with all_or_none(), working():
            with without_warnings():
                result = call(command, options)
            report = result.render(output_format, color=wants_color())
            cautions = result.cautions if is_for_programs(output_format) else ()
            for kind, path in charts:
                result.save(path, chart=kind)
            for path in paths:
                result.save(path)
        show(lambda: report)
        for message in dict.fromkeys(each.message for each in cautions if each.undermines):
            complain(message)
    return DONE if result.passed else FAILED if result.outcome == "fail" else UNSETTLED
