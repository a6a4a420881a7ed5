"""The Typer application, built from the tables of commands and flags in the current language."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

import fourfold as ff
from fourfold.api.client import all_writers
from fourfold.cli.printing import show
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.settings import Option
from fourfold.options.commands import COMMANDS, Command, as_taken_by
from fourfold.options.table import PANELS

Runner = Callable[[Command, dict[str, Any]], int]

_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def typed_in(arguments: Sequence[str]) -> frozenset[str]:
    """The words that may be commands or flags."""
    words = (argument.partition("=")[0] for argument in arguments)
    return frozenset(word for word in words if word in COMMANDS or re.match(r"-\D", word))


def build_app(run: Runner, typed: frozenset[str]) -> typer.Typer:
    """Typer is slow to declare a flag, so it gets only those that were typed."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        add_help_option=False,
        help=_("Evaluate yes/no classifiers and diagnostic tests."),
        epilog=_examples([f"{name} {command.examples[0]}" for name, command in COMMANDS.items()])
        + "\n\n"
        + _(
            "Exit codes: 0 done, 1 a requirement failed, 2 bad usage or input, 3 a requirement "
            "is unproven or has no data, 70 an internal error."
        ),
    )

    def start(version: bool = False, help: bool = False, lang: str | None = None) -> None:
        """`main` has already acted on the language, which it needs before anything is parsed."""

    start.__annotations__ = {
        "version": _at_once(_version, _("Show the version."), "--version"),
        "help": _help_option(),
        "lang": Annotated[str | None, typer.Option("--lang", hidden=True)],
    }
    app.callback()(start)
    for name, command in COMMANDS.items():
        epilog = _examples([f"{name} {example}" for example in command.examples])
        flags = _flags(command, typed) if name in typed else {}
        app.command(
            name,
            help=_description(command),
            epilog=epilog,
            add_help_option=False,
            rich_help_panel=_("Commands"),
        )(_entry(command, flags, run))
    return app


def _description(command: Command) -> str:
    files = _(
        "FILE is CSV, Parquet, JSON, JSON Lines, a workbook, Feather, .npz, SPSS, Stata or SAS; "
        "- is CSV on standard input."
    )
    return _(command.summary) + (f"\n\n{files}" if command.reads_files else "")


def _at_once(action: Callable[..., None], help: str, *names: str) -> Any:
    """A switch that acts before the other options are looked at."""
    return Annotated[
        bool, typer.Option(*names, callback=action, is_eager=True, help=help, metavar=" ")
    ]


def _help_option() -> Any:
    """Typer's own is in English only."""
    return _at_once(_help, _("Show this help."), "--help", "-h")


def _help(context: typer.Context, asked: bool) -> None:
    if asked:
        show(lambda: context.get_help() + "\n")
        raise typer.Exit


def _version(asked: bool) -> None:
    if asked:
        show(lambda: f"fourfold {ff.__version__}\n")
        raise typer.Exit


def _examples(lines: list[str]) -> str:
    return "\n\n".join([_("Examples:"), *(f"fourfold {line}".strip() for line in lines)])


def _flags(command: Command, typed: frozenset[str]) -> dict[Option[Any], str]:
    """Each with its heading. The help shows them all, and short flags may be run together."""
    wants_all = "--help" in typed or any(
        not word.startswith("--") for word in typed - {*COMMANDS, "-o"}
    )
    typed |= {"--output"} if "-o" in typed else set()
    return {
        as_taken_by(command.functions[0], flag): panel.title
        for panel in PANELS
        for flag in panel.options
        if command.takes(flag) and (wants_all or not typed.isdisjoint(_spellings(flag)))
    }


def _spellings(flag: Option[Any]) -> list[str]:
    return [str(option(name)) for name in (flag.name, *flag.aliases)]


def _entry(command: Command, flags: dict[Option[Any], str], run: Runner) -> Callable[..., int]:
    def entry(**parsed: Any) -> int:
        options = {name: value for name, value in parsed.items() if value}
        for flag in flags:
            if flag.value and not flag.repeats and flag.name in options:
                options[flag.name] = _only(flag, options[flag.name])
        return run(command, options)

    parameters = list(_parameters(command, flags))
    entry.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    entry.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return entry


def _only(flag: Option[Any], values: list[str]) -> str:
    if len(set(values)) > 1:
        message = _("{option} takes one value. Give it once.")
        raise InputError(message, "bad_value", flag.name, option=option(flag.name))
    return values[0]


def _parameters(command: Command, flags: dict[Option[Any], str]) -> Iterator[inspect.Parameter]:
    if command.reads_files:
        files = typer.Argument(metavar=_("FILE"), hidden=True)
        yield inspect.Parameter(
            "data", _KEYWORD, default=None, annotation=Annotated[list[str] | None, files]
        )
    yield inspect.Parameter("help", _KEYWORD, default=False, annotation=_help_option())
    offered = {
        "formats": ", ".join(writer.name for writer in all_writers() if writer.is_text),
        "extensions": ", ".join(writer.extensions[0] for writer in all_writers()),
    }
    for flag, group in flags.items():
        declaration = typer.Option(
            *_spellings(flag),
            *(["-o"] if flag.name == "output" else []),
            metavar=_(flag.value) if flag.value else " ",
            help=_(flag.help).format(**offered),
            rich_help_panel=_(group),
            show_default=False,
        )
        # Values stay text, for the library to read; as lists, so that a repeat is not lost.
        kind: Any = list[str] | None if flag.value else bool
        default = None if flag.value else False
        yield inspect.Parameter(
            flag.name, _KEYWORD, default=default, annotation=Annotated[kind, declaration]
        )
