"""Running a command, and turning whatever happens into an exit code."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from typing import Any

import typer

import fourfold as ff
from fourfold.api.client import without_warnings
from fourfold.cli.calling import call
from fourfold.cli.parser import build_app
from fourfold.cli.terminal import complain, tolerate_any_encoding, wants_color
from fourfold.errors import cause_of, did_you_mean, option
from fourfold.i18n import LANGUAGES, _, current_language, language
from fourfold.options.commands import COMMANDS, Command
from fourfold.options.synonyms import option_meant
from fourfold.options.table import OPTIONS
from fourfold.text import printable

DONE, FAILED, BAD_INPUT, UNSETTLED, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 70, 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    tolerate_any_encoding()
    with language(_language_in(arguments)), _tidy_on_termination():
        try:
            app = _app(current_language())
            code = app(arguments or ["--help"], prog_name="fourfold", standalone_mode=False)
            return int(code or DONE) if arguments else BAD_INPUT
        except ff.InputError as error:
            complain(error.command_line)
            return BAD_INPUT
        except typer.TyperException as error:
            complain(_usage(error))
            return BAD_INPUT
        except (KeyboardInterrupt, typer.Abort):
            return INTERRUPTED
        except Exception:
            traceback.print_exc()
            complain(_("This is a fault in fourfold, not in your model. Please report it."))
            return INTERNAL_ERROR


@cache
def _app(code: str) -> Callable[..., Any]:
    """Typer's own call would build the parser anew each time, and replace `sys.excepthook`."""
    with language(code):
        return typer.main.get_command(build_app(_run))


@contextmanager
def _tidy_on_termination() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM, which would leave the temporary files behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _language_in(arguments: list[str]) -> str | None:
    """Read ahead of the parser, so that its help and errors are translated too."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    chosen = [value.lower() for flag, value in pairwise(words) if flag == "--lang"]
    return chosen[-1] if chosen and chosen[-1] in LANGUAGES else None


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
        if flag == option(known.name):
            names = ", ".join(name for name, command in COMMANDS.items() if command.takes(known))
            return " " + _("It is an option of: {commands}.").format(commands=names)
    here = [name for each in context.command.params for name in each.opts] if context else []
    meant = option_meant(flag.lstrip("-"), [name[2:] for name in here if name.startswith("--")])
    return did_you_mean(meant and option(meant))


def _run(command: Command, options: dict[str, Any]) -> int:
    output_format, paths = options.pop("format", "text"), options.pop("output", ())
    with without_warnings():
        result = call(command, options)
    report = result.render(output_format, color=wants_color())
    for path in paths:
        result.save(path)
    _print(report)
    return DONE if result.passed else FAILED if result.outcome == "fail" else UNSETTLED


def _print(report: str) -> None:
    try:
        sys.stdout.write(report)
        sys.stdout.flush()
    except OSError as error:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader that stops early, as `head` does, must not change the exit code.
        if not isinstance(error, BrokenPipeError):
            message = _("The report cannot be printed: {cause}.")
            raise ff.InputError(message, "unwritable_output", cause=cause_of(error)) from None
