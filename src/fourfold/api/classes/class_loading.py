"""From the data and options of `evaluate_classes` to a sample."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.api.loading import checked, named_columns, request_of
from fourfold.core.classes import ClassSample
from fourfold.core.settings import Settings
from fourfold.data.cells.spelling import is_number, label_key
from fourfold.data.readers.arrays import as_array
from fourfold.data.request import Request, role_of
from fourfold.data.rows import Rows
from fourfold.data.sampling import sampled
from fourfold.data.tallying.classes.class_reduction import reduced_to_classes
from fourfold.data.tallying.classes.score_columns import classes_of
from fourfold.data.tallying.classes.several_labels import (
    ROW_NUMBERS,
    Matrix,
    is_matrix,
    reduced_to_label_sets,
    with_every_gap_left_out,
)
from fourfold.data.tallying.classes.vocabulary import check_class_count
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.text import spell

# A class may itself be called <=50K.
_EQUALS = re.compile(r"(?<![<>!=])=(?!=)")


class Scores(NamedTuple):
    # Each is a column's name, or its values.
    columns: list[Any]
    # The class of each, where it was stated.
    classes: list[str | None]
    # The names of columns that came as values. Without those or classes, their order must tell.
    names: list[str] | None = None


def load_classes(
    data: Any, keywords: Mapping[str, Any], settings: Settings
) -> tuple[ClassSample, Settings]:
    scores = _scores(keywords["score"]) if opt.SCORE in settings else Scores([], [])
    check_class_count(len(scores.columns))
    if is_matrix(keywords["truth"]):
        sample = _several_labels(data, keywords, settings, scores)
    elif is_matrix(keywords["pred"]):
        message = _("--pred is a matrix. If it has a score for each class, pass it as --score.")
        raise InputError(message, "bad_column", "score")
    else:
        stated = [label for label in (*scores.classes, *(scores.names or ())) if label is not None]
        codes = settings[opt.MISSING_VALUE]

        def reduce(rows: Rows) -> ClassSample:
            of_scores = partial(_classes_of, scores, keywords["truth"], data, rows.names["truth"])
            return reduced_to_classes(rows, codes, (*settings[opt.KEEP_LABEL], *stated), of_scores)

        sample = _sampled(data, keywords, settings, scores, {}, reduce)
    return checked(sample, settings)


def _scores(score: Any) -> Scores:
    if isinstance(score, Mapping):
        return Scores(list(score.values()), [*map(spell, score)])
    if is_matrix(score):
        matrix = Matrix.of("score", score)
        return Scores(matrix.columns, [None] * len(matrix.columns), matrix.names)
    if not isinstance(score, list | tuple) or not all(isinstance(each, str) for each in score):
        score = []
    if len(score) < 2:
        raise InputError(
            _(
                "Give --score a column for each class. For one class against the rest, use "
                "fourfold evaluate."
            ),
            "bad_value",
            "score",
        )
    parts = [_EQUALS.split(each, 1) for each in score]
    return Scores([each[-1] for each in parts], [each[0] if each[1:] else None for each in parts])


def _sampled(
    data: Any,
    keywords: Mapping[str, Any],
    settings: Settings,
    scores: Scores,
    own: dict[str, Any],
    reduce: Callable[[Rows], ClassSample],
) -> ClassSample:
    columns, names = named_columns(data, keywords, settings, without=["score"])
    columns |= {role_of("score", at): column for at, column in enumerate(scores.columns)}
    request = request_of(columns | own, settings, of_classes=True)
    for at, column in enumerate(scores.columns):
        if not isinstance(column, str | int):
            names[role_of("score", at)] = (
                scores.names[at] if scores.names else f"score[{scores.classes[at] or at}]"
            )

    def to_sample(rows: Rows, _request: Request) -> ClassSample:
        rows.names |= names
        return reduce(rows)

    return sampled(data, request, settings[opt.TRUTH_FILE], to_sample)


def _classes_of(
    scores: Scores,
    truth: Any,
    data: Any,
    name: str,
    names: list[str],
    true: dict[str, list[str]],
    key_of: Callable[[str], str],
) -> list[str]:
    if not names:
        return []
    first = scores.columns[0]
    if isinstance(first, str | int) or scores.names or scores.classes[0] is not None:
        return classes_of(names, scores.classes, true, key_of)
    if len(names) != len(true) or any(texts[1:] for texts in true.values()):
        raise InputError(
            _(
                "--score has {columns} columns and the truth has {classes} classes, so they cannot "
                "be paired by their order. Pass dict(zip(model.classes_, scores.T))."
            ),
            "misaligned_columns",
            "score",
            columns=len(names),
            classes=len(true),
        )
    # As scikit-learn orders them: numbers by value, and text by its characters, so "10" < "2".
    labels = [texts[0] for texts in true.values()]
    if all(map(is_number, true)):
        values = as_array("truth", data[name] if truth is None or isinstance(truth, str) else truth)
        if not any(isinstance(value, str | bytes) for value in values[:1000].tolist()):
            return sorted(labels, key=lambda label: float(label_key(label)))
    return sorted(labels)


def _several_labels(
    data: Any, keywords: Mapping[str, Any], settings: Settings, scores: Scores
) -> ClassSample:
    for idle in (each for each in (opt.MISSING_VALUE, opt.KEEP_LABEL) if each in settings):
        message = _("{option} does not apply to this kind of input. Leave it out.")
        raise InputError(message, "idle_option", idle.name, option=option(idle.name))
    if not is_matrix(keywords["pred"]):
        raise InputError(
            _(
                "The truth is a matrix, so --pred must be a matrix of 0 and 1 too, such as scores "
                ">= 0.5. If each case has one class, pass truth.argmax(axis=1) instead."
            ),
            "bad_column",
            "pred",
        )
    truth = Matrix.of("truth", keywords["truth"])
    pred = Matrix.of("pred", keywords["pred"]).like(truth, "pred")
    names = truth.names or pred.names
    labels = names or [*map(str, range(len(truth.columns)))]
    if scores.columns:
        stated = [label for label in scores.classes if label is not None] or scores.names
        named = replace(truth, names=labels if scores.classes[0] else names)
        ordered = Matrix(scores.columns, stated).like(named, "score")
        scores = Scores(ordered.columns, [None] * len(ordered.columns), ordered.names)
    # The first columns stand for the matrices, whose lengths and indexes are thus checked.
    own = {"truth": truth.columns[0], "pred": pred.columns[0]}
    own[ROW_NUMBERS] = np.arange(len(own["truth"]))
    marks = truth.marks("truth"), pred.marks("pred")

    def reduce(rows: Rows) -> ClassSample:
        return reduced_to_label_sets(rows, labels, *marks)

    sample = _sampled(data, keywords, settings, scores, own, reduce)
    # A row that lacks only some labels is used, but is as much a gap for --missing and for rules.
    checked(with_every_gap_left_out(sample), settings)
    return sample
