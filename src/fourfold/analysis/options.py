"""The keywords of the public functions. Each is also a flag of the command line."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

from fourfold.analysis.values import choice
from fourfold.errors import suggestion
from fourfold.i18n import LANGUAGES, language

# Text is read as people type it: "0.5%", "0,5 %".
Number = float | str
# A column's name when there is `data`, or else the values themselves.
Column = Any
# One label, or a list of them.
Labels = Any


class IntervalOptions(TypedDict, total=False):
    level: Number | None
    intervals: Literal["default", "classic"] | None
    lang: str | None


class UseOptions(IntervalOptions, total=False):
    prevalence: Number | Iterable[Number] | None
    cost_fn: Number | None
    cost_fp: Number | None
    beta: Number | None
    seed: int | str | None
    require: str | Iterable[str] | None
    allow_unproven: bool


class VerdictOptions(UseOptions, total=False):
    target_npv: Number | None
    target_precision: Number | None


class SourceOptions(TypedDict, total=False):
    positive: Labels
    negative: Labels
    indeterminate: Labels
    one_vs_rest: bool
    missing: Literal["drop", "error"] | None
    count: Column
    weight: Column
    cluster: Column
    cost_fn_column: Column
    cost_fp_column: Column
    lower_is_positive: bool
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    skip: int | str | None
    no_header: bool
    sheet: str | int | None


class PredictionOptions(SourceOptions, total=False):
    pred_positive: Labels
    pred_negative: Labels
    threshold: Number | None
    indeterminate_as: Literal["exclude", "positive", "negative", "wrong"] | None
    by: Column
    require_each: str | Iterable[str] | None


class ThresholdOptions(VerdictOptions, SourceOptions, total=False):
    optimize: str | None
    resolution: Number | None


class CompareOptions(UseOptions, PredictionOptions, total=False):
    baseline_threshold: Number | None


class EvaluateOptions(VerdictOptions, PredictionOptions, total=False):
    resolution: Number | None


P = ParamSpec("P")
R = TypeVar("R")


def accepts(options: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Give a function with `**options` a full signature, and word its errors in `lang`."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        own = inspect.signature(function)
        parameters = [p for p in own.parameters.values() if p.kind is not p.VAR_KEYWORD]
        parameters += [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=False if kind is bool else None
            )
            for name, kind in options.__annotations__.items()
        ]
        signature = own.replace(parameters=parameters)

        @functools.wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            for name in keywords.keys() - signature.parameters.keys():
                hint = suggestion(name, signature.parameters)
                raise TypeError(f"{function.__name__}() has no keyword {name!r}.{hint}")
            with language(choice("lang", keywords.get("lang"), LANGUAGES)):
                return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate
