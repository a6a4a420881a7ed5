"""The question about any number of classes."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack

from fourfold.api.accepting import with_options
from fourfold.api.classes.class_loading import load_classes
from fourfold.api.classes.classification import ClassEvaluation
from fourfold.api.keywords import Column, IntervalOptions, Labels, NamingOptions
from fourfold.api.warning import emit_warnings
from fourfold.engine.classes.class_rules import check_rules
from fourfold.engine.questions.classify import Classify
from fourfold.options.settings import settings_of


class ClassOptions(IntervalOptions, NamingOptions, total=False):
    count: Column
    weight: Column
    cluster: Column
    by: Column
    truth_file: Any
    id: str | int | Iterable[str | int] | None
    missing: Literal["drop", "error"] | None
    missing_value: Labels
    keep_label: Labels
    spellings: Literal["join", "exact"] | None
    require: str | Iterable[str] | None
    require_each: str | Iterable[str] | None
    allow_unproven: bool
    seed: int | str | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    skip: int | str | None
    no_header: bool
    sheet: str | int | None


@with_options
def evaluate_classes(
    truth: Column = None,
    pred: Column = None,
    *,
    score: Any = None,
    data: Any = None,
    **options: Unpack[ClassOptions],
) -> ClassEvaluation:
    """Evaluate predictions among any number of classes, each against the rest and on average.

    `score` is a dict from each class to its column, a frame or a list of columns named after the
    classes, or the matrix of `predict_proba`. Without `pred`, the highest score is the prediction.
    If `truth` and `pred` are matrices of 0 and 1, each column is a label that a case may have.

    >>> result = evaluate_classes(["cat", "cat", "dog", "fox"], ["cat", "dog", "dog", "fox"])
    >>> result.accuracy.value, result.classes["cat"].recall.value
    (0.75, 0.5)
    """
    keywords = {"truth": truth, "pred": pred, "score": score, **options}
    settings = settings_of(keywords, "evaluate_classes")
    check_rules(settings)
    return ClassEvaluation(emit_warnings(Classify.of(*load_classes(data, keywords, settings))))
