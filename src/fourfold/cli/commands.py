"""What each command calls, and how its help introduces it."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import fourfold as ff
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _
from fourfold.text import quoted

_COUNTS = ("tp", "fp", "fn", "tn")


class Command(NamedTuple):
    call: Callable[..., Any]
    keywords: frozenset[str]
    summary: str
    examples: tuple[str, ...]


def _keywords(*functions: Callable[..., Any]) -> frozenset[str]:
    return frozenset(name for f in functions for name in inspect.signature(f).parameters)


def _evaluate(**options: Any) -> ff.Evaluation:
    if not options.keys() & _COUNTS:
        return ff.evaluate(**options)
    if "data" in options:
        raise InputError(
            _(
                "Give either a file or the four counts, not both. {stray} was taken for a file; "
                "a value with a space in it needs quotes."
            ),
            stray=quoted(options["data"][0]),
        )
    if absent := [name for name in _COUNTS if name not in options]:
        raise InputError(_("Give all four counts. Missing: {options}."), options=option(*absent))
    if idle := sorted(options.keys() - _keywords(ff.from_counts)):
        raise InputError(
            _("With four counts there are no rows for {options}. Leave that out, or give a file."),
            options=option(*idle),
        )
    return ff.from_counts(**options)


COMMANDS = {
    "evaluate": Command(
        _evaluate,
        _keywords(ff.evaluate, ff.from_counts),
        N_("Say how good a classifier or test is, how sure that is, and what it is fit for."),
        (
            "--tp 190 --fp 210 --fn 10 --tn 3590 --prevalence 0.5%",
            "results.csv --truth biopsy --pred smear --positive cancer",
            "results.xlsx --cost-fn 10 --lang fr -o report.html",
            "preds.parquet --truth y --score p --threshold 0.3 --by region",
        ),
    ),
    "threshold": Command(
        ff.choose_threshold,
        _keywords(ff.choose_threshold),
        N_("Choose the threshold for a score, and say what to expect of it on new data."),
        (
            "alarms.csv --truth fire --score p --cost-fn 200 --cost-fp 1",
            'preds.csv --optimize specificity --require "recall>=0.95"',
            "payments.csv --truth fraud --cost-fn-column amount --cost-fp 5",
        ),
    ),
    "compare": Command(
        ff.compare,
        _keywords(ff.compare),
        N_("Say whether a candidate is better than a baseline on the same cases."),
        (
            'preds.csv --truth y --pred new --baseline old --require "recall.diff>=-0.02"',
            "preds.csv --truth y --score p --baseline-score p_old --by region",
        ),
    ),
    "plan": Command(
        ff.plan,
        _keywords(ff.plan),
        N_("Say how many cases a study needs."),
        (
            "--recall 0.95 --margin 0.03 --prevalence 5%",
            '--recall 0.95 --require "recall>=0.9" --power 90%',
        ),
    ),
}
