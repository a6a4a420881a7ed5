"""The Typer application, built from the tables of commands and flags in the current language."""

import inspect
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Annotated, Any

import typer

import fourfold as ff
from fourfold.api.client import all_writers
from fourfold.cli.exit_codes import BAD_INPUT, DONE, INTERRUPTED
from fourfold.cli.flags import flags_of, options_from, spellings, typed_in
from fourfold.cli.printing import show
from fourfold.cli.terminal import complain
from fourfold.core.settings import Option
from fourfold.errors import did_you_mean, option
from fourfold.i18n import _, current_language, language
from fourfold.options.commands import COMMANDS, Command
from fourfold.options.synonyms import option_meant
from fourfold.options.table import OPTIONS
from fourfold.text import printable

Runner = Callable[[Command, dict[str, Any]], int]

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
# The flags that may come before a command.
_BEFORE_ONE = ["version", "lang"]


def parse_and_run(arguments: list[str], run: Callable[..., int], lang: str | None) -> int:
    """`run` takes the language that a flag chose, the command and its options."""
    try:
        app = _app(current_language(), run, lang, typed_in(arguments))
        code = app(arguments or ["--help"], prog_name="fourfold", standalone_mode=False)
        return int(code or DONE) if arguments else BAD_INPUT
    except typer.TyperException as error:
        complain(_usage(error))
        return BAD_INPUT
    except typer.Abort:
        return INTERRUPTED


@lru_cache(maxsize=256)
def _app(
    code: str, run: Callable[..., int], lang: str | None, typed: frozenset[str]
) -> Callable[..., Any]:
    """Typer's own call would build the parser anew each time, and replace `sys.excepthook`."""
    with language(code):
        return typer.main.get_command(build_app(partial(run, lang), typed))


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
        flags = flags_of(command, typed) if name in typed else {}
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


def _entry(command: Command, flags: dict[Option[Any], str], run: Runner) -> Callable[..., int]:
    def entry(**parsed: Any) -> int:
        return run(command, options_from(parsed, flags))

    parameters = list(_parameters(command, flags))
    entry.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    entry.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return entry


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
            *spellings(flag),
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
