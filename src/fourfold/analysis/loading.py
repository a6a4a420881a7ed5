"""From a call's data and options to a tally."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fourfold.analysis.settings import Options, given
from fourfold.analysis.values import (
    above_zero,
    as_number,
    choice,
    needs,
    refusal,
    refuse_together,
    several,
    whole,
)
from fourfold.errors import InputError, RowsLeftOutWarning
from fourfold.i18n import _
from fourfold.report.sections.provenance import left_out_sentence
from fourfold.sources.cells.spelling import spell
from fourfold.sources.read import read
from fourfold.sources.request import AMOUNTS, LabelRules, Reading, Request, group_role
from fourfold.sources.score_grid import ScoreGrid
from fourfold.sources.tally import Tally, tally

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
_LABEL_LISTS = ("positive", "negative", "pred_positive", "pred_negative", "indeterminate")


def load(
    data: Any, columns: Mapping[str, Any], options: Options, answers: tuple[str, ...]
) -> Tally:
    """`answers` are the roles that a conventionally named column may fill."""
    options = given(options)
    roles = {role: column for role, column in columns.items() if column is not None}
    roles |= {role: options[role] for role in AMOUNTS if role in options}
    roles |= {"cluster": options["cluster"]} if "cluster" in options else {}
    groups, names = _groups(options.get("by"), data)
    request = Request(
        roles | groups,
        answers,
        _label_rules(options),
        _reading(options),
        _grid(options),
        _thresholds(options),
    )
    policy = str(options.get("indeterminate_as", "exclude")).strip().lower()
    missing = choice("missing", options.get("missing"), ("drop", "error"))
    rows = read(data, request)
    rows.names |= names
    loaded = tally(rows, request.labels, policy == "exclude", on_a_grid=request.grid is not None)
    for_predictions = {"pred_positive", "pred_negative", "indeterminate_as"}
    if not loaded.ledger.get("labels", {}).get("truth", {}).get("missing"):
        for_predictions.add("indeterminate")
    for keyword in sorted(options.keys() & for_predictions):
        if loaded.cases.pred is None and loaded.cases.baseline is None:
            raise needs(keyword, "pred")
    if request.grid and loaded.cases.score is None:
        raise needs("resolution", "score")
    if options.keys() & {"require", "require_each"}:
        _refuse_abstaining(loaded.ledger["left_out"], options)
    _account_for_gaps(loaded.ledger, missing)
    used = given({**asdict(request.labels), **asdict(request.reading), "missing": missing})
    used = {name: list(value) if name in _LABEL_LISTS else value for name, value in used.items()}
    return replace(loaded, ledger=loaded.ledger | ({"options": used} if used else {}))


def answer_roles(pred: Any, options: Options) -> tuple[str, ...]:
    """A threshold is for a score, so beside one no column is taken for predictions."""
    refuse_together({**options, "pred": pred}, "pred", "threshold")
    return ("pred", "score") if options.get("threshold") is None else ("score",)


def _groups(by: Any, data: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns by role, and the names of those that were passed in a dict."""
    if by is None:
        return {}, {}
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


def _refuse_abstaining(left_out: dict[str, int], options: Options) -> None:
    if left_out["missing_prediction"] and "missing" not in options:
        raise InputError(
            _(
                "Rows with no prediction or score: {n}. A model must not meet a requirement by "
                "abstaining; to leave them out all the same, give --missing drop."
            ),
            n=left_out["missing_prediction"],
        )
    if left_out["indeterminate"] and "indeterminate_as" not in options:
        raise InputError(
            _(
                "Rows with an indeterminate result: {n}. A model must not meet a requirement by "
                "abstaining; say how they count with --indeterminate-as."
            ),
            n=left_out["indeterminate"],
        )


def _label_rules(options: Options) -> LabelRules:
    labels: dict[str, Any] = {n: tuple(map(spell, several(options.get(n)))) for n in _LABEL_LISTS}
    return LabelRules(**labels, one_vs_rest=bool(options.get("one_vs_rest")))


def _thresholds(options: Options) -> dict[str, float]:
    keywords = {"score": "threshold", "baseline_score": "baseline_threshold"}
    numbers = {role: as_number(options.get(keyword)) for role, keyword in keywords.items()}
    return {role: number for role, number in numbers.items() if not math.isnan(number)}


def _grid(options: Options) -> ScoreGrid | None:
    if "resolution" not in options:
        return None
    return ScoreGrid(
        above_zero("resolution", options["resolution"]),
        -1 if options.get("lower_is_positive") else 1,
        _thresholds(options).get("score"),
    )


def _reading(options: Options) -> Reading:
    delimiter = options.get("delimiter")
    if delimiter is not None:
        delimiter = _DELIMITER_NAMES.get(str(delimiter).lower(), str(delimiter))
        if len(delimiter) != 1 or delimiter in '"\r\n\0':
            raise refusal("delimiter", delimiter, _('one character, or "tab"'))
    return Reading(
        encoding=options.get("encoding"),
        delimiter=delimiter,
        decimal=choice("decimal", options.get("decimal"), (".", ",")),
        skip=whole("skip", options["skip"]) if "skip" in options else None,
        no_header=bool(options.get("no_header")),
        sheet=str(options["sheet"]) if "sheet" in options else None,
    )


def _account_for_gaps(ledger: dict[str, Any], missing: str | None) -> None:
    left_out = ledger["left_out"]
    if missing == "error" and left_out["missing_truth"] + left_out["missing_prediction"]:
        raise InputError(
            _(
                "Values are missing (truth: {truth}; answer: {answer}). Fill them in, or leave "
                "those rows out with --missing drop."
            ),
            truth=left_out["missing_truth"],
            answer=left_out["missing_prediction"],
        )
    if ledger["used"] < ledger["rows"]:
        # The user's call is above `load`, the public function and its wrapper.
        warnings.warn(left_out_sentence(ledger), RowsLeftOutWarning, stacklevel=5)
