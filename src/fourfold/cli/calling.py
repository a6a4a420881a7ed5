"""From a command's parsed options to a call of the public interface."""

from typing import Any

import fourfold as ff
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options.commands import Command, options_of
from fourfold.options.settings import conflict
from fourfold.options.table import ALERTS
from fourfold.text import quoted

_COUNTS = ("tp", "fp", "fn", "tn")
_RATES = ("recall", "specificity")


def call(command: Command, options: dict[str, Any]) -> Any:
    if "from_counts" in command.functions and options.keys() & _COUNTS:
        return _from_counts(options)
    if "from_rates" in command.functions and options.keys() & _RATES:
        return _from_rates(options)
    if command.reads_files and "data" not in options and not command.takes(ALERTS):
        raise InputError(
            _("Give a file, or the four counts --tp, --fp, --fn and --tn.")
            if "from_counts" in command.functions
            else _("Give the file to read."),
            "missing_option",
            "data",
        )
    return getattr(ff, command.functions[0])(**options)


def _from_counts(options: dict[str, Any]) -> ff.Evaluation:
    if "data" in options:
        raise InputError(
            _(
                "Give either a file or the four counts, not both. {stray} was taken for a file; "
                "a value with a space in it needs quotes."
            ),
            "conflicting_options",
            "data",
            stray=quoted(options["data"][0]),
        )
    if absent := [name for name in _COUNTS if name not in options]:
        raise InputError(
            _("Give all four counts. Missing: {options}."),
            "missing_option",
            absent[0],
            options=option(*absent),
        )
    for keyword in sorted(options.keys() & _RATES):
        raise conflict("tp", keyword)
    if idle := sorted(options.keys() - options_of("from_counts").keys()):
        raise InputError(
            _("With four counts there are no rows for {options}. Leave that out, or give a file."),
            "idle_option",
            idle[0],
            options=option(*idle),
        )
    return ff.from_counts(**options)


def _from_rates(options: dict[str, Any]) -> ff.Evaluation:
    if "data" in options:
        raise InputError(
            _(
                "Give either a file or published rates, not both. {stray} was taken for a file; "
                "a value with a space in it needs quotes. To demand a rate, use --require."
            ),
            "conflicting_options",
            "data",
            stray=quoted(options["data"][0]),
        )
    if idle := sorted(options.keys() - options_of("from_rates").keys()):
        raise InputError(
            _("Published rates have no cases and no intervals, so leave out {options}."),
            "idle_option",
            idle[0],
            options=option(*idle),
        )
    return ff.from_rates(**options)
