"""From the keywords of a call to the command line that makes the same one."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from fourfold.errors import option
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS


def to_argv(command: str, files: Iterable[str], keywords: Mapping[str, Any]) -> list[str]:
    """The words of the command line, unquoted, starting with `fourfold`.

    A list repeats its flag, a tuple is NAME=VALUE, and True is a switch.
    """
    # The parser would take a name that starts with a hyphen for a flag.
    words = ["fourfold", command, *("./" * bool(re.match("-.", file)) + file for file in files)]
    for keyword, values in keywords.items():
        for value in values if isinstance(values, list) else [values]:
            words.append(option(keyword))
            words += [] if value is True else [_format_value(keyword, value)]
    return words


def _format_value(keyword: str, value: Any) -> str:
    text = "=".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if keyword == opt.DELIMITER.name:
        return "tab" if text == "\t" else text
    # Names match whatever their spaces, so a line break in a header can be typed as one.
    return re.sub(r"[\r\n]+", " ", text) if OPTIONS[keyword].column else text
