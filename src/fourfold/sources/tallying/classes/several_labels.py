"""Two matrices of 0 and 1, with a column for each label: a case may have several, or none."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.kinds.classes import ClassSample
from fourfold.options.slots import SLOTS
from fourfold.sources.rows import Rows
from fourfold.sources.tallying.classes.class_reduction import Tally, with_score_columns
from fourfold.sources.tallying.classes.vocabulary import check_class_count
from fourfold.text import spell

# The role of a column of row numbers. Being a score, it keeps the rows from being grouped.
ROW_NUMBERS = SLOTS[1].score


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

    def marks(self, keyword: str) -> tuple[Array, Array]:
        """Its ones, and the rows that have a gap."""
        try:
            columns = [np.asarray(column) for column in self.columns]
            gaps = np.array([_gaps(column) for column in columns]).T
            cells = np.array([np.where(g, 0, c) for c, g in zip(columns, gaps.T, strict=True)]).T
        except (TypeError, ValueError):
            raise _not_a_matrix(keyword) from None
        ones = cells == 1
        if not (ones | (cells == 0)).all():
            raise _not_a_matrix(keyword)
        return ones, np.asarray(gaps.any(axis=1))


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


def reduced_to_label_sets(
    rows: Rows, labels: list[str], truth: tuple[Array, Array], pred: tuple[Array, Array]
) -> ClassSample:
    """`rows` has the other columns and the row numbers. The last two are from `Matrix.marks`."""
    numbers = rows.numbers.pop(ROW_NUMBERS).astype(np.intp)
    rows.names = {r: name for r, name in rows.names.items() if r != ROW_NUMBERS}
    rows.names |= {"truth": "truth", "pred": "pred"}
    (true, no_truth), (said, no_answer) = truth, pred
    tally = Tally(rows)
    tally.leave_out(no_truth[numbers], no_answer[numbers])
    kept, size = numbers[tally.kept], true.shape[1]
    packed = np.ascontiguousarray(np.packbits(np.concatenate([true[kept], said[kept]]), axis=1))
    sets, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    score = tally.scores(tally.score_roles) if tally.score_roles else None
    sample = tally.sample(
        codes[: len(kept)],
        Classifier(SLOTS[0].name, "pred", codes[len(kept) :], score),
        {"truth": {}, "pred": {}},
        labels=tuple(labels),
        label_sets=np.unpackbits(sets.view(np.uint8).reshape(len(sets), -1), 1, size).view(bool),
    )
    return with_score_columns(sample, labels, [rows.names[role] for role in tally.score_roles])
