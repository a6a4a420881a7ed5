"""The tally that batches are added to, and that workers add up."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_GROUPS, MOST_LABELS
from fourfold.data.batches.columns import Column, columns_of
from fourfold.data.readers.arrays import array_name, coded, not_a_column
from fourfold.data.request import SCORES, role_of
from fourfold.data.rows import Coded, check_distinct
from fourfold.data.score_grid import ScoreGrid
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.text import quoted, spell

# Batches wait until they have this many rows, since grouping has a fixed cost. Each counts for
# some more, as its arrays have one too.
_WAITING, _OVERHEAD = 32_768, 64
_SMALL, _STRIDE = 512, 32


class Block(NamedTuple):
    """Rows whose arrays nobody changes. Each stands for `repeats` cases, or else for one."""

    columns: Sequence[Array]
    repeats: Array | None = None

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        columns = [*map(_joined, zip(*(each.columns for each in blocks), strict=True))]
        if all(each.repeats is None for each in blocks):
            return cls(columns)
        ones = (np.ones(len(b.columns[0])) if b.repeats is None else b.repeats for b in blocks)
        return cls(columns, np.concatenate([*ones]))


def _joined(arrays: Sequence[Array]) -> Array:
    """As NumPy joins them, unless it would spell numbers as text or round them."""
    kinds = {each.dtype.kind for each in arrays}
    whole = (each for each in arrays if each.dtype.kind in "iu")
    if len(kinds) == 1 or (kinds <= set("biuf") and all(abs(a).max() < 2**53 for a in whole)):
        return np.concatenate(arrays)
    return np.concatenate([np.fromiter(each, object, len(each)) for each in arrays])


class Tally:
    """Cases that are counted batch by batch, to pass as the `data` of a question.

    Equal rows are kept once, so labels take no more memory as they come. Scores are all kept,
    unless `resolution` floors them to steps of that size. Tallies add up with `+` and `sum`, and
    can be pickled. Give each thread or worker its own.

    >>> import fourfold as ff
    >>> tally = ff.Tally()
    >>> tally.update([1, 1, 0], [1, 0, 0])
    >>> tally.update([1, 1], [1, 1])
    >>> ff.evaluate(data=tally).recall.value
    0.75
    """

    def __init__(self, *, resolution: float | None = None) -> None:
        step = None if resolution is None else opt.RESOLUTION.parse("resolution", resolution)
        self._step: float | None = step
        # Those of the first batch, with the name that each had. Every block is in this order.
        self._names: dict[Column, str] = {}
        # The distinct values that were met in each column of labels or groups.
        self._seen: dict[Column, frozenset[Any]] = {}
        # By the types of their columns, which are only mixed when they are read.
        self._blocks: dict[tuple[Any, ...], list[Block]] = {}
        self._cases = self._kept = self._waiting = 0

    @property
    def resolution(self) -> float | None:
        """The step to which its scores are floored, if they are."""
        return self._step

    def update(
        self,
        truth: Any,
        pred: Any = None,
        *,
        score: Any = None,
        by: Any = None,
        baseline: Any = None,
        baseline_score: Any = None,
    ) -> None:
        """Add a batch of lists, arrays, Series or tensors, which are copied.

        Every batch has the same keywords. `by` may be a dict of columns. `score` may have a column
        for each class, as an array or a dict. For `rank`, `pred` or `score` is a dict by
        classifier. For `true_rate`, `truth` may be None. A batch that is refused
        leaves the tally as it was.
        """
        given = {"truth": truth, "pred": pred, "score": score, "by": by}
        columns = columns_of(given | {"baseline": baseline, "baseline_score": baseline_score})
        if not (size := len(next(iter(columns.values())))):
            return
        names = self._names or self._first_names(columns, by)
        _check_alike(names, columns)
        seen = {each: self._with(each, columns[each]) for each in names if _has_labels(each)}
        arrays = [columns[each] for each in names]
        # Nothing from here on can refuse it.
        self._names, self._seen = names, seen
        self._blocks.setdefault(_types(arrays), []).append(Block(arrays))
        self._cases += size
        self._waiting += size + _OVERHEAD
        if self._waiting > max(_WAITING, self._kept):
            self._compact()

    def _first_names(self, columns: Mapping[Column, Array], by: Any) -> dict[Column, str]:
        scores = [each for each in columns if not _has_labels(each)]
        if self._step and scores not in ([], [Column("score")]):
            message = _(
                "With --resolution, a batch has one column of scores: that of the positive class."
            )
            raise InputError(message, "conflicting_options", "resolution")
        names = {each: each.part if isinstance(each.part, str) else str(each) for each in columns}
        for each in (c for c in columns if c.keyword == "by" and not isinstance(c.part, str)):
            at = each.part or 0
            names[each] = array_name(role_of("by", int(at)), by if each.part is None else by[at])
        if len({names[c] for c in names if c.keyword == "by"}) < sum(c[0] == "by" for c in names):
            message = _("{option} names the same column twice. Name it once.")
            raise InputError(message, "bad_value", "by", option=option("by"))
        return names

    def _with(self, column: Column, array: Array) -> frozenset[Any]:
        """The column's distinct values, with those of this array. Raises for what is no label."""
        known, kind = self._seen.get(column, frozenset()), array.dtype.kind
        # Small whole numbers are too few to need a look, and so is a short batch of usual words.
        if kind == "b" or (kind in "iu" and 0 <= np.bitwise_or.reduce(array) < _SMALL):
            return known
        if kind == "U" and len(array) <= _SMALL and known.issuperset(array[::_STRIDE].tolist()):
            return known
        try:
            new = set((array[array == array] if kind == "f" else array).tolist()) - known
        except TypeError:
            raise not_a_column(column.keyword) from None
        # No NaN equals another, so they would pile up.
        return _checked(column, known, [each for each in new if spell(each)]) if new else known

    def _compact(self) -> None:
        blocks = {types: [self._grouped(Block.joined(own))] for types, own in self._blocks.items()}
        self._kept = sum(len(own[0].columns[0]) for own in blocks.values())
        self._blocks, self._waiting = blocks, 0

    def _grouped(self, block: Block) -> Block:
        """With each distinct row once, unless its scores are exact and so hardly ever equal."""
        if not (self._step or all(map(_has_labels, self._names))):
            return block
        columns, key, size = [], np.zeros(len(block.columns[0]), np.int64), 1
        for column, array in zip(self._names, block.columns, strict=True):
            if _has_labels(column):
                codes, levels = _codes(array)
            else:
                array = ScoreGrid(self._step or 1).stand_ins(array)
                codes, levels = _positions(array)
            columns.append(array)
            key, size = key * levels + codes, size * levels
            if size > 8 * len(key):
                key, size = _positions(key)
        repeats, row = np.bincount(key, block.repeats, size), np.zeros(size, np.intp)
        row[key] = np.arange(len(key))
        found = np.flatnonzero(repeats)
        return Block([each[row[found]] for each in columns], repeats[found].astype(np.float64))

    def _read(self) -> tuple[dict[Column, str], Block]:
        """Its columns' names, and all its rows in new arrays."""
        self._compact()
        return self._names, Block.joined([own[0] for own in self._blocks.values()])

    def __add__(self, other: "Tally") -> "Tally":
        if not isinstance(other, Tally):
            return NotImplemented
        parts = [each for each in (self, other) if each._cases]
        if len(steps := {each._step for each in parts}) > 1:
            message = _("These tallies differ in --resolution. Make them all with the same one.")
            raise InputError(message, "conflicting_options", "resolution")
        total = Tally(resolution=steps.pop() if parts else self._step or other._step)
        for part in parts:
            total._names = total._names or part._names
            _check_alike(total._names, part._names)
            for column, values in part._seen.items():
                known = total._seen.get(column, frozenset())
                total._seen[column] = _checked(column, known, values - known)
            order = [[*part._names].index(each) for each in total._names]
            for block in (block for own in part._blocks.values() for block in own):
                arrays = [block.columns[at] for at in order]
                total._blocks.setdefault(_types(arrays), []).append(Block(arrays, block.repeats))
            total._cases += part._cases
            total._kept = max(total._kept, part._kept)
        total._waiting = sum(part._kept + part._waiting for part in parts) - total._kept
        if total._waiting > max(_WAITING, total._kept):
            total._compact()
        return total

    def __radd__(self, other: int) -> "Tally":
        """`sum` starts from 0."""
        return self + Tally() if isinstance(other, int) and other == 0 else NotImplemented

    def __len__(self) -> int:
        """The number of rows that it was given."""
        return self._cases

    def __getstate__(self) -> dict[str, Any]:
        self._compact()
        return vars(self) | {"_blocks": {types: [*own] for types, own in self._blocks.items()}}

    def __repr__(self) -> str:
        return f"<Tally: {self._cases:,} rows{' of ' * bool(self._names)}{_listed(self._names)}>"


def _has_labels(column: Column) -> bool:
    return column.keyword not in _SCORES


_SCORES = frozenset(SCORES)


def _codes(labels: Array) -> tuple[Array, int]:
    """A code for each label, and a bound on them. Every kind of null has the same."""
    if labels.dtype.kind in "biu" and 0 <= (bits := int(np.bitwise_or.reduce(labels))) < _SMALL:
        return labels.astype(np.intp, copy=False), bits + 1
    codes, spellings = Coded.joined([coded("", "", labels)])
    return codes, len(spellings)


def _positions(numbers: Array) -> tuple[Array, int]:
    distinct, positions = np.unique(numbers, return_inverse=True)
    return positions, len(distinct)


def _types(arrays: Iterable[Array]) -> tuple[Any, ...]:
    """Texts of any length are of one type."""
    return tuple([kind if (kind := each.dtype.kind) in "US" else each.dtype for each in arrays])


def _listed(columns: Iterable[Column]) -> str:
    return ", ".join(map(str, columns))


def _check_alike(ours: Mapping[Column, Any], theirs: Mapping[Column, Any]) -> None:
    if ours.keys() != theirs.keys():
        raise InputError(
            _("The tally has {ours}, but these rows have {theirs}. Give all of them the same."),
            "misaligned_columns",
            ours=_listed(ours),
            theirs=_listed(theirs),
        )


def _checked(column: Column, known: frozenset[Any], new: Iterable[Any]) -> frozenset[Any]:
    """Both sets of values, unless they are scores or too many to be labels."""
    values, is_a_group = known.union(new), column.keyword == "by"
    for each in () if is_a_group else values - known:
        if isinstance(each, float | np.floating) and not each.is_integer():
            raise InputError(
                _("{option} holds {value}, which is no label. Pass scores with --score."),
                "bad_column",
                column.keyword,
                option=option(column.keyword),
                value=quoted(each),
            )
    if len(values) > (MOST_GROUPS if is_a_group else MOST_LABELS):
        check_distinct(column.keyword, str(column), map(spell, values), set())
    return values
