"""The keywords of the public functions, for editors and type checkers."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

# Text is read as people type it: "0.5%", "0,5 %".
Number = float | str
# A column's name when there is `data`, or else the values themselves.
Column = Any
# One label, or a list of them.
Labels = Any


class WordingOptions(TypedDict, total=False):
    lang: str | None
    vocabulary: Literal["ml", "clinical", "agreement"] | None
    title: str | None


class NamingOptions(WordingOptions, total=False):
    name: Mapping[str, str] | str | Iterable[str] | None


class IntervalOptions(WordingOptions, total=False):
    level: Number | None
    intervals: Literal["default", "classic"] | None


class PurposeOptions(NamingOptions, total=False):
    prevalence: Number | Iterable[Number] | None
    cost_fn: Number | None
    cost_fp: Number | None
    cost_unit: str | None
    beta: Number | None
    require: str | Iterable[str] | None
    allow_unproven: bool
    no_verdicts: bool


class UseOptions(IntervalOptions, PurposeOptions, total=False):
    seed: int | str | None


class TargetOptions(PurposeOptions, total=False):
    target_npv: Number | None
    target_precision: Number | None


class VerdictOptions(UseOptions, TargetOptions, total=False):
    pass


class RowOptions(TypedDict, total=False):
    positive: Labels
    negative: Labels
    pred_positive: Labels
    pred_negative: Labels
    indeterminate: Labels
    one_vs_rest: bool
    missing: Literal["drop", "error"] | None
    missing_value: Labels
    spellings: Literal["join", "exact"] | None
    count: Column
    weight: Column
    cluster: Column
    time: Column
    period: Literal["hour", "day", "week", "month", "quarter", "year"] | None
    date_format: str | None
    timezone: str | None
    lower_is_positive: bool
    score_type: Literal["probability", "measurement", "confidence"] | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    skip: int | str | None
    no_header: bool
    sheet: str | int | None


class SourceOptions(RowOptions, total=False):
    truth_file: Any
    id: str | int | Iterable[str | int] | None
    cost_fn_column: Column
    cost_fp_column: Column
    lower_is_positive_for: str | Iterable[str] | None


class LabellingOptions(TypedDict, total=False):
    partly_labelled: bool
    labelled_by: Column


class MistakesOptions(TypedDict, total=False):
    mistakes: str | PathLike[str] | None


class RateOptions(IntervalOptions, NamingOptions, RowOptions, total=False):
    partly_labelled: bool
    alerts: Number | None
    total: Number | None
    tp: Number | None
    fp: Number | None
    fn: Number | None
    tn: Number | None
    truth: Column
    truth_in: Literal["rows", "columns"] | None
    by: Column
    threshold: Number | None
    resolution: Number | None
    indeterminate_as: Literal["exclude", "positive", "negative"] | None
    require: str | Iterable[str] | None
    require_each: str | Iterable[str] | None
    allow_unproven: bool
    seed: int | str | None


class PredictionOptions(SourceOptions, total=False):
    threshold: Number | None
    threshold_for: Mapping[str, Number] | str | Iterable[str] | None
    indeterminate_as: Literal["exclude", "positive", "negative", "wrong"] | None
    by: Column
    fold: Column
    repeat: Column
    metric: str | Iterable[str] | None
    require_each: str | Iterable[str] | None


class ThresholdOptions(
    VerdictOptions, SourceOptions, LabellingOptions, MistakesOptions, total=False
):
    pred: Column
    optimize: str | None
    by: Column
    require_each: str | Iterable[str] | None
    resolution: Number | None


class CompareOptions(UseOptions, PredictionOptions, LabellingOptions, MistakesOptions, total=False):
    baseline_threshold: Number | None


class RankOptions(UseOptions, PredictionOptions, total=False):
    classifier: Column


class EvaluateOptions(
    VerdictOptions, PredictionOptions, LabellingOptions, MistakesOptions, total=False
):
    study: Column
    reference: Any
    truth_in: Literal["rows", "columns"] | None
    resolution: Number | None
