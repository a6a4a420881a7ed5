"""Marks of 0 and 1, with a column for each label: a case may have several, or none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.classes import ClassSample
from fourfold.core.classifier import ByCost, NoAlertThreshold
from fourfold.core.confusion import Array
from fourfold.core.settings import Settings
from fourfold.data.classes.labels import check_class_count
from fourfold.data.classes.reduction import ClassTally, with_score_columns
from fourfold.data.tallying.joined_spellings import check_groups
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.text import listed, quoted, spell

# The role of a column of row numbers. Being a score, it keeps the rows from being grouped.
ROW_NUMBERS = SLOTS[1].score


class Marks(NamedTuple):
    """A row for each entry, and a column for each label."""

    ones: Array
    gaps: Array


def is_matrix(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return (
            bool(values)
            and isinstance(values[0], list | tuple | np.ndarray)
            and len(values[0]) != 1
        )
    shape: tuple[int, ...] = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


@dataclass(frozen=True, eq=False)
class Matrix:
    columns: list[Any]
    # None if they are only numbered.
    names: list[str] | None

    @classmethod
    def of(cls, keyword: str, values: Any) -> "Matrix":
        if hasattr(values, "columns"):
            names = list(getattr(values, "column_names", values.columns))
            if len(set(names)) < len(names):
                raise _not_a_matrix(keyword)
            check_class_count(len(names))
            numbered = names == list(range(len(names)))
            return cls([values[name] for name in names], None if numbered else [*map(spell, names)])
        check_class_count(len(values[0]) if isinstance(values, list | tuple) else values.shape[1])
        values = values.toarray() if hasattr(values, "toarray") else values
        try:
            values = np.asarray(values.detach() if hasattr(values, "detach") else values)
        except ValueError:
            raise _not_a_matrix(keyword) from None
        if values.ndim != 2 or not values.shape[1]:
            raise _not_a_matrix(keyword)
        return cls(list(np.ascontiguousarray(values.T)), None)

    def like(self, truth: "Matrix", keyword: str) -> "Matrix":
        """With its columns in the truth's order: by name if both have names."""
        if self.names and truth.names and set(self.names) == set(truth.names):
            by_name = dict(zip(self.names, self.columns, strict=True))
            return Matrix([by_name[name] for name in truth.names], truth.names)
        if (self.names and truth.names) or len(self.columns) != len(truth.columns):
            raise InputError(
                _("{option} must have the same columns as the truth, one for each label."),
                "misaligned_columns",
                keyword,
                option=option(keyword),
            )
        return self

    def marks(self, keyword: str, rows: Array) -> Marks:
        try:
            columns = [np.asarray(column) for column in self.columns]
            gaps = np.array([_gaps(column) for column in columns]).T
            cells = np.array([np.where(g, 0, c) for c, g in zip(columns, gaps.T, strict=True)]).T
        except (TypeError, ValueError):
            raise _not_a_matrix(keyword) from None
        ones = cells == 1
        if not (ones | (cells == 0)).all():
            raise _not_a_matrix(keyword)
        return Marks(ones[rows], gaps[rows])


def _gaps(column: Array) -> Array:
    if column.dtype == object:
        return np.array([spell(cell) == "" for cell in column], bool)
    return np.asarray(column != column)


def _not_a_matrix(keyword: str) -> InputError:
    if keyword == "score":
        message = _("{option} must have a row for each case, and one column for each class.")
    else:
        message = _(
            "For several labels to a case, {option} must be a matrix of 0 and 1, with a row for "
            "each case and one column for each label. Scores go in --score."
        )
    return InputError(message, "bad_column", keyword, option=option(keyword))


def thresholds_of_labels(
    labels: Sequence[str], settings: Settings, key_of: Callable[[str], str]
) -> tuple[float, ...]:
    """For each label, its own from --threshold-for, or else that of --threshold."""
    found: dict[str, float] = {}
    for name, threshold in settings[opt.THRESHOLD_FOR]:
        if key_of(name) not in map(key_of, labels):
            message = _("{option} names {name}, which is not a label here. They are: {labels}.")
            values = {"option": option("threshold_for"), "name": quoted(name)}
            raise InputError(message, "bad_value", "threshold_for", labels=listed(labels), **values)
        if found.setdefault(key_of(name), threshold) != threshold:
            message = _("{name} is given two thresholds. Give it one.")
            raise InputError(message, "bad_value", "threshold_for", name=quoted(name))
    own = {label: found.get(key_of(label), settings[opt.THRESHOLD]) for label in labels}
    if lacking := [label for label, at in own.items() if at is None or isinstance(at, ByCost)]:
        raise InputError(
            _(
                "A case may have several labels, so each score needs a threshold, and these have "
                "none: {labels}. Give a number for all with --threshold, or for one label with "
                "--threshold-for."
            ),
            "missing_option",
            "threshold",
            labels=listed(lacking),
        )
    return tuple(at for at in own.values() if at is not None)


def _reaching(tally: ClassTally, role: str, threshold: float) -> Array:
    scores = tally.rows.numbers[role]
    if isinstance(threshold, NoAlertThreshold):
        return np.zeros(len(scores), bool)
    known = scores[~np.isnan(scores)]
    if not 0 <= threshold <= 1 and ((known >= 0) & (known <= 1)).all():
        raise InputError(
            _(
                "All the scores of {name} are from 0 to 1. Give its threshold on that scale; a "
                "percentage needs its sign, as in 50%."
            ),
            "bad_value",
            "threshold",
            name=quoted(tally.rows.names[role]),
        )
    # As a 32-bit score, 0.7 is just under 0.7.
    stored = tally.rows.narrow.get(role, float)
    return np.asarray(scores >= min(threshold, float(stored(threshold))))


def reduced_to_label_sets(
    tally: ClassTally,
    labels: list[str],
    truth: Marks,
    pred: Marks | tuple[float, ...],
    score_roles: Sequence[str],
    missing: Mapping[str, Sequence[str]],
    **facts: Any,
) -> ClassSample:
    """The sample of the entries' marks. In place of the predicted ones, each label's threshold.

    `missing` has the spellings of a missing value, by role.
    """
    rows, (true, no_truth) = tally.rows, truth
    if isinstance(pred, Marks):
        said, no_answer = pred
    else:
        said = np.array([_reaching(tally, *each) for each in zip(score_roles, pred, strict=True)]).T
        no_answer, facts["thresholds"] = np.zeros_like(said), pred
    if score_roles:
        no_answer |= np.isnan(tally.scores(score_roles, slice(None)))
    tally.leave_out(*(np.asarray(gaps.all(axis=1)) for gaps in (no_truth, no_truth | no_answer)))
    if tally.late is not None:
        no_truth[tally.late] = True
    unknown = np.concatenate([no_truth, no_answer])
    tally.unlabelled = tally.real & (no_truth & ~no_answer).any(axis=1)
    tally.unanswered = tally.real & (no_answer & ~no_truth).any(axis=1)
    marks = np.concatenate([true & ~no_truth, said & ~no_answer])
    sets, codes = _distinct(np.hstack([marks, unknown]) if unknown.any() else marks)
    sample = tally.of_classes(
        codes[: len(true)],
        {"pred": codes[len(true) :]},
        score_roles,
        {role: dict.fromkeys(texts, "missing") for role, texts in missing.items()},
        labels=tuple(labels),
        label_sets=sets[:, : len(labels)],
        unknown=sets[:, len(labels) :] if unknown.any() else None,
        **facts,
    )
    cells = (np.where(no_truth, 2, true), np.where(no_answer, 2, said)) if sample.slices else ()
    check_groups(rows, tally.real, tally.count, partial(_outcomes, *cells))
    return with_score_columns(sample, labels, [rows.names[role] for role in score_roles])


def _distinct(marks: Array) -> tuple[Array, Array]:
    """The distinct rows of booleans, and each row's position among them."""
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    sets, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    bits = np.unpackbits(sets.view(np.uint8).reshape(len(sets), -1), 1, marks.shape[1])
    return bits.view(bool), codes


def _outcomes(true: Array, said: Array, entries: Array) -> Iterator[Array]:
    """What groups may differ in: whether all the labels are right, and each one's table."""
    yield (true[entries] == said[entries]).all(axis=1)
    yield from (3 * true[entries] + said[entries]).T


def with_every_gap_left_out(sample: ClassSample) -> ClassSample:
    """With a ledger that also counts as left out the rows that lack only some labels."""
    if sample.unknown is None or not sample.ledger:
        return sample
    has_a_gap, lost = np.asarray(sample.unknown.any(axis=1)), sample.ledger.left_out
    lost = replace(
        lost,
        missing_truth=lost.missing_truth + int(has_a_gap[sample.cases.truth].sum()),
        missing_prediction=len(sample.unanswered.cases) if sample.unanswered else 0,
    )
    return replace(sample, ledger=replace(sample.ledger, left_out=lost))
