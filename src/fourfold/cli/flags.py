"""The flags that were typed, and their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fourfold.core.settings import Option
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options.commands import COMMANDS, Command, as_taken_by
from fourfold.options.table import ALIASES, PANELS


def typed_in(arguments: Sequence[str]) -> frozenset[str]:
    """The words that may be commands or flags."""
    words = (argument.partition("=")[0] for argument in arguments)
    return frozenset(word for word in words if word in COMMANDS or re.match(r"-\D", word))


def flags_of(command: Command, typed: frozenset[str]) -> dict[Option[Any], str]:
    """Each with its heading. The help shows them all, and short flags may be run together."""
    wants_all = "--help" in typed or any(
        not word.startswith("--") for word in typed - {*COMMANDS, "-o"}
    )
    typed |= {"--output"} if "-o" in typed else set()
    return {
        as_taken_by(command.functions[0], flag): panel.title
        for panel in PANELS
        for flag in panel.options
        if command.takes(flag) and (wants_all or not typed.isdisjoint(spellings(flag)))
    }


def spellings(flag: Option[Any]) -> list[str]:
    return [str(option(name)) for name in (flag.name, *flag.aliases)]


def as_typed(message: str, arguments: Sequence[str]) -> str:
    """Someone who typed --sensitivity is not told about --recall."""
    typed = typed_in(arguments)
    for alias, name in ALIASES.items():
        if option(alias) in typed and option(name) not in typed:
            message = re.sub(rf"(?<!\S){option(name)}(?![\w-])", option(alias), message)
    return message


def plainly_read(arguments: Sequence[str]) -> tuple[Command, dict[str, Any]] | None:
    """A command with long flags and files needs no parser, which is slow to load. Else None."""
    if not (command := COMMANDS.get(arguments[0]) if arguments else None):
        return None
    flags, words = flags_of(command, typed_in(arguments)), iter(arguments[1:])
    known = {spelling: flag for flag in flags for spelling in spellings(flag)}
    parsed: dict[str, Any] = {"data": [], **{flag.name: [] for flag in flags}}
    for word in words:
        name, equals, value = word.partition("=")
        if command.reads_files and not word.startswith("-"):
            parsed["data"].append(word)
        elif (flag := known.get(name)) is None or (equals and not flag.value):
            return None
        elif not flag.value:
            parsed[flag.name] = True
        elif equals or not (value := next(words, "-")).startswith("-"):
            parsed[flag.name].append(value)
        else:
            return None
    return command, options_from(parsed, flags)


def options_from(parsed: Mapping[str, Any], flags: Iterable[Option[Any]]) -> dict[str, Any]:
    options = {name: value for name, value in parsed.items() if value}
    for flag in flags:
        if flag.value and not flag.repeats and flag.name in options:
            options[flag.name] = _only(flag, options[flag.name])
    return options


def _only(flag: Option[Any], values: list[str]) -> str:
    if len(set(values)) > 1:
        message = _("{option} takes one value. Give it once.")
        raise InputError(message, "bad_value", flag.name, option=option(flag.name))
    return values[0]
