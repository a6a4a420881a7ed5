"""The pages of help: one screen for -h, and every option for --help."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from fourfold.cli.commands import Command, ShowCommand, command_named, every_command, spell_flags
from fourfold.client.outputs import WRITERS
from fourfold.core.settings import Option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.question import Question

# By heading, each term with its explanation.
_Sections = Mapping[str, list[tuple[str, str]]]
_SHARED = ("positive", "by", "require", "output")


def main_help() -> str:
    return _page(
        _("FILE [OPTIONS]") + " | " + _("COMMAND [OPTIONS]"),
        [_("Evaluate classifiers and diagnostic tests. A file alone is often enough.")],
        {
            _("Commands, each with -h"): [
                (name, _(_in_a_line(each))) for name, each in every_command().items()
            ]
        },
        ["predictions.csv", f"evaluate {command_named('evaluate').examples[0]}"],
    )


def _in_a_line(command: Command) -> str:
    """The question as the app asks it, so that every command fits on one screen."""
    form = command.form if isinstance(command, Question) else None
    return form.title if form else command.summary


def full_main_help() -> str:
    return _page(
        _("FILE [OPTIONS]") + " | " + _("COMMAND [OPTIONS]"),
        [
            _("Evaluate classifiers and diagnostic tests. A file alone is often enough."),
            _("Without a command, the options are those of evaluate."),
        ],
        {
            _("Commands"): [
                (name, _(command.summary)) for name, command in every_command().items()
            ],
            _("Options"): [("--version", _("Show the version.")), *_help_rows()],
        },
        [
            "predictions.csv",
            *(f"{name} {each.examples[0]}" for name, each in every_command().items()),
        ],
        _(
            "Exit codes: 0 done, 1 a requirement failed, 2 bad usage or input, 3 a requirement "
            "is unproven or has no data, 70 an internal error."
        ),
    )


def short_help(name: str, command: Command) -> str:
    """The common options, each with its short label."""
    names: Iterable[str] = command.options
    if isinstance(command, Question):
        own = command.common or (command.form.in_view if command.form else ())
        names = (each for each in dict.fromkeys((*own, *_SHARED)) if each in command.options)
    rows = [
        (_term(each), _first_sentence(each)) for each in map(command.options.__getitem__, names)
    ]
    return _page(
        _usage(name, command),
        [_(command.summary)],
        {_("Common options"): [*rows, _help_rows()[1]]},
        [f"{name} {example}" for example in command.examples[:2]],
    )


def full_help(name: str, command: Command) -> str:
    options = command.options
    sections = {_("Options"): _help_rows()}
    for panel in opt.PANELS:
        for each in (options[o.name] for o in panel.options if o.name in options):
            sections.setdefault(_(panel.title), []).append((_term(each), _meaning(each)))
    files = _(
        "FILE is CSV, Parquet, JSON, JSON Lines, a workbook, Feather, .npz, SQLite, DuckDB, "
        "SPSS, Stata or SAS; - is CSV on standard input."
    )
    return _page(
        _usage(name, command),
        [_(command.summary), *[files] * (isinstance(command, Question) and command.reads_files)],
        sections,
        [f"{name} {example}" for example in command.examples],
    )


def _usage(name: str, command: Command) -> str:
    if isinstance(command, ShowCommand):
        return f"{name} [OPTIONS] {_('FILE')}"
    return f"{name} [OPTIONS]" + f" [{_('FILE')}]..." * command.reads_files


def _term(each: Option[Any]) -> str:
    return ", ".join(spell_flags(each)) + (f" {_(each.value)}" if each.value else "")


def _meaning(each: Option[Any]) -> str:
    return _(each.help).format(
        formats=", ".join(writer.name for writer in WRITERS if writer.is_text),
        extensions=", ".join(writer.extensions[0] for writer in WRITERS),
    )


def _first_sentence(each: Option[Any]) -> str:
    """Up to its first stop or semicolon, and without the list of extensions."""
    meaning = _meaning(each).replace("\u00a0", " ")
    stops = (". ", "; ", *[": "] * (each is opt.OUTPUT))
    end = min((at for stop in stops if (at := meaning.find(stop)) > 0), default=None)
    return meaning[:end].rstrip(" .") + "."


def _help_rows() -> list[tuple[str, str]]:
    return [("-h", _("Show the common options.")), ("--help", _("Show every option."))]


def _page(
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
