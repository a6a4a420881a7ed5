"""--config: a TOML file, read into what the same flags would have given."""

import re
import tomllib
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from fourfold.cli.commands import Command, every_command
from fourfold.cli.parser import why_not_here
from fourfold.core.paths import expanded
from fourfold.core.settings import Option
from fourfold.errors import InputError, cause_of, did_you_mean
from fourfold.i18n import LANGUAGES, _
from fourfold.options import table as opt
from fourfold.options.panel import ALIASES, OPTIONS
from fourfold.options.parsers import named_file
from fourfold.options.synonyms import option_meant
from fourfold.text import quoted


def read_config(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except OSError as error:
        message = _("{file} cannot be read: {cause}.")
        raise InputError(
            message, "unreadable_file", "config", file=_quote(path), cause=cause_of(error)
        ) from None
    try:
        return tomllib.loads(content.decode("utf-8-sig"), parse_float=Decimal)
    except UnicodeDecodeError:
        message = _("{file} is not UTF-8 text, as TOML must be. Save it as UTF-8.")
        raise InputError(message, "wrong_encoding", "config", file=_quote(path)) from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        raise InputError(
            _(
                "{file}, line {line}: this is not valid TOML. Give each key once, and put text "
                'in quotes: require = ["recall>=0.9"].'
            ),
            "damaged_file",
            "config",
            file=_quote(path),
            line=place[1] if place else content.rstrip().count(b"\n") + 1,
        ) from None


def language_of(config: dict[str, Any]) -> str | None:
    """The file's language, read ahead so that its own faults are worded in it."""
    code = str(config.get("lang")).strip().lower()
    return code if code in LANGUAGES else None


def parse_config(config: dict[str, Any], path: Path, command: Command) -> dict[str, Any]:
    options = {}
    for key, value in config.items():
        flag = _find_option(key, value, path, command)
        if flag.name in options:
            message = _("In {file}, {key} is given twice. Give it once.")
            raise InputError(message, "bad_value", "config", file=_quote(path), key=quoted(key))
        options[flag.name] = _parse_value(flag, key, value, path)
    return {name: value for name, value in options.items() if value not in (False, [])}


def _quote(path: Path) -> str:
    return quoted(path, 300)


def _find_option(key: str, value: Any, path: Path, command: Command) -> Option[Any]:
    name, hint = key.replace("-", "_"), ""
    if ALIASES.get(name, name) not in command.options:
        every_command()  # it may be another command's
    flag = OPTIONS.get(ALIASES.get(name, name))
    if isinstance(value, dict) and flag not in (
        opt.THRESHOLD_FOR,
        opt.NAME,
        opt.CHART,
        opt.CLASSIFIER_FILE,
    ):
        message = _("In {file}, {key} is a table. Write each option at the top, as key = value.")
    elif flag is opt.CONFIG:
        message = _("In {file}, {key} names another file of options. Put them all in one.")
    elif flag and (taken := command.options.get(flag.name)):
        return taken
    else:
        message = _("In {file}, {key} is not an option of this command.{hint}")
        hint = _suggest(key, flag, command)
    raise InputError(message, "bad_value", "config", file=_quote(path), key=quoted(key), hint=hint)


def _suggest(key: str, flag: Option[Any] | None, command: Command) -> str:
    if flag:
        return why_not_here(flag, command)
    here = command.options.keys() - {opt.CONFIG.name}
    meant = option_meant(key.lstrip("-"), here)
    return did_you_mean(meant and meant.replace("_", "-"))


def _parse_value(flag: Option[Any], key: str, value: Any, path: Path) -> bool | str | list[str]:
    """The value as the parser gives it: a switch, a text, or the texts of a flag that repeats."""
    is_label = flag.parse is opt.POSITIVE.parse
    if (value is False and not is_label) or (value is True and not flag.value):
        return bool(value)
    if isinstance(value, dict) and flag is opt.THRESHOLD_FOR:
        return [_parse_threshold(name, each, key, path) for name, each in value.items()]
    if isinstance(value, dict):
        value = [
            f"{name}={each}" if isinstance(each, str) else None for name, each in value.items()
        ]
    kinds = (str,) if flag.path else (str, int, Decimal, *[bool] * is_label)
    if flag is opt.AS_OF and type(value) in (date, datetime):
        return str(value.isoformat())
    values = value if flag.repeats and isinstance(value, list) else [value]
    if not flag.value or any(type(each) not in kinds or "\0" in str(each) for each in values):
        message = _("In {file}, {key} must be {expected}.")
        details = {"file": _quote(path), "key": quoted(key), "expected": _describe_type(flag)}
        raise InputError(message, "bad_value", flag.name, **details)
    texts = [str(each).lower() if isinstance(each, bool) else str(each) for each in values]
    if flag is opt.CHART:
        return [f"{kind}={path.parent / expanded(file)}" for kind, file in flag.parse(key, texts)]
    if flag.name == opt.CLASSIFIER_FILE.name:
        pairs = (named_file(flag.name, text, path.parent) for text in texts)
        return [f"{name}={path.parent / expanded(file)}" for name, file in pairs]
    if flag.path:
        texts = [text if text == "-" else str(path.parent / expanded(text)) for text in texts]
    return texts if flag.repeats else texts[0]


def _describe_type(flag: Option[Any]) -> str:
    if not flag.value:
        return _("true or false, without quotes")
    one = _("a file's name in quotes") if flag.path else _("a text in quotes or a number")
    return _("{one}, or a list of those").format(one=one) if flag.repeats else one


def _parse_threshold(name: str, value: Any, key: str, path: Path) -> str:
    """NAME=VALUE, checked here because TOML puts any later key under [threshold-for]."""
    try:
        opt.THRESHOLD.parse(key, str(value))
    except InputError:
        raise InputError(
            _("In {file}, {name} in the table {key} is no threshold. Put other options above it."),
            "bad_value",
            "threshold_for",
            file=_quote(path),
            name=quoted(name),
            key=quoted(key),
        ) from None
    return f"{name}={value}"
