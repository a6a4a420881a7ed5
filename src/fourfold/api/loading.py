"""From a call's data and options to a sample."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from fourfold.errors import InputError, RowsLeftOutWarning
from fourfold.i18n import _
from fourfold.model.classifier import Never
from fourfold.model.ledger import Ledger, LeftOut
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import idle_without, recorded
from fourfold.options.slots import SLOTS
from fourfold.report.sections.provenance import left_out_sentence
from fourfold.sources.read import read
from fourfold.sources.reduction import reduced
from fourfold.sources.request import LabelRules, Reading, Request, group_role
from fourfold.sources.score_grid import ScoreGrid

T = TypeVar("T", LabelRules, Reading)

_warns = ContextVar("warns", default=True)


@contextmanager
def without_warnings() -> Iterator[None]:
    """For a client that shows the report, which says the same. The filters are every thread's."""
    token = _warns.set(False)
    try:
        yield
    finally:
        _warns.reset(token)


def load(
    data: Any, keywords: Mapping[str, Any], settings: Settings, scores_only: bool = False
) -> Sample:
    groups, names = _groups(keywords["by"], data) if opt.BY in settings else ({}, {})
    columns = {
        name: keywords[name]
        for name, option in opt.OPTIONS.items()
        if option.column and option is not opt.BY and _is_given(name, keywords, settings)
    }
    thresholds = _thresholds(settings)
    request = Request(
        columns | groups,
        # A threshold is for a score, so beside one no column is taken for predictions.
        ("score",) if scores_only or opt.THRESHOLD in settings else ("pred", "score"),
        _gathered(LabelRules, settings),
        _gathered(Reading, settings),
        _grid(settings, thresholds.get("score")),
        thresholds,
    )
    rows = read(data, request)
    rows.names |= names
    excluding = settings[opt.INDETERMINATE_AS] in (None, "exclude")
    sample = reduced(rows, request.labels, excluding, on_a_grid=request.grid is not None)
    assert sample.ledger
    _refuse_idle_options(sample, sample.ledger, settings)
    _refuse_gaps(sample.ledger.left_out, settings)
    if sample.ledger.lost and _warns.get():
        # The user's call is above the public function and its wrapper.
        warnings.warn(left_out_sentence(sample.ledger), RowsLeftOutWarning, stacklevel=4)
    return replace(sample, ledger=replace(sample.ledger, options=recorded(settings, "input")))


def _is_given(name: str, keywords: Mapping[str, Any], settings: Settings) -> bool:
    """An empty list of answers is a column with no rows; of any other option, no option."""
    answers = ("truth", *(role for slot in SLOTS for role in (slot.pred, slot.score)))
    return keywords.get(name) is not None if name in answers else name in settings.given


def _gathered(kind: type[T], settings: Settings) -> T:
    return kind(**{field.name: settings[opt.OPTIONS[field.name]] for field in fields(kind)})


def _groups(by: Any, data: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns by role, and the names of those that were passed in a dict."""
    names = []
    if hasattr(by, "columns") and hasattr(by, "__getitem__"):
        by = {name: by[name] for name in getattr(by, "column_names", by.columns)}
    if isinstance(by, Mapping):
        names, by = list(map(str, by)), list(by.values())
    elif not isinstance(by, list | tuple) or (data is None and np.ndim(by[0]) == 0):
        by = [by]
    return (
        {group_role(position): column for position, column in enumerate(by)},
        {group_role(position): name for position, name in enumerate(names)},
    )


def _thresholds(settings: Settings) -> dict[str, float]:
    given = {slot.score: settings[opt.OPTIONS[slot.threshold]] for slot in SLOTS}
    return {role: at for role, at in given.items() if not (at is None or isinstance(at, Never))}


def _grid(settings: Settings, threshold: float | None) -> ScoreGrid | None:
    step = settings[opt.RESOLUTION]
    return (
        ScoreGrid(step, -1 if settings[opt.LOWER_IS_POSITIVE] else 1, threshold) if step else None
    )


def _refuse_idle_options(sample: Sample, ledger: Ledger, settings: Settings) -> None:
    for_predictions = {"pred_positive", "pred_negative", "indeterminate_as"}
    if "truth" not in ledger.labels or not ledger.labels["truth"].missing:
        for_predictions.add("indeterminate")
    if all(each.pred is None for each in sample.classifiers):
        for keyword in sorted(settings.given & for_predictions):
            raise idle_without(keyword, "pred")
    if opt.RESOLUTION in settings and sample.classifiers[0].score is None:
        raise idle_without("resolution", "score")


def _refuse_gaps(left_out: LeftOut, settings: Settings) -> None:
    has_rules = opt.REQUIRE in settings or opt.REQUIRE_EACH in settings
    if has_rules and left_out.missing_prediction and opt.MISSING not in settings:
        raise InputError(
            _(
                "Rows with no prediction or score: {n}. A model must not meet a requirement by "
                "abstaining; to leave them out all the same, give --missing drop."
            ),
            "abstention",
            "missing",
            n=left_out.missing_prediction,
        )
    if has_rules and left_out.indeterminate and opt.INDETERMINATE_AS not in settings:
        raise InputError(
            _(
                "Rows with an indeterminate result: {n}. A model must not meet a requirement by "
                "abstaining; say how they count with --indeterminate-as."
            ),
            "abstention",
            "indeterminate_as",
            n=left_out.indeterminate,
        )
    if settings[opt.MISSING] == "error" and left_out.missing_truth + left_out.missing_prediction:
        raise InputError(
            _(
                "Values are missing (truth: {truth}; answer: {answer}). Fill them in, or leave "
                "those rows out with --missing drop."
            ),
            "missing_values",
            "missing",
            truth=left_out.missing_truth,
            answer=left_out.missing_prediction,
        )
