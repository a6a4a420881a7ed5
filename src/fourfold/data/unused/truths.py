"""A truth that was guessed from its name, and may be another column or the model's own answer."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_LABELS
from fourfold.core.sample import Sample
from fourfold.data.cells.spelling import KNOWN, is_fraction, label_key
from fourfold.data.names import is_also_an_answer, rivals_the_truth, usual
from fourfold.data.unused.profiler import ColumnProfiler, is_filled
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize, quoted

# A rival may have a few labels more than the truth, such as "unsure".
_SPARE_LABELS = 2
# Fewer cases often agree with their scores by luck, and prove nothing anyway.
_FEWEST_CASES = 10
# Scores at the cut may have been rounded to it, and show nothing.
_MOST_TIED = 0.25
# At any other cut, so many scores on each side must reach this much farther than the gap is wide.
_NEAREST, _NARROW = 20, 4
_TRIED_FIRST = 1000


def refuse_rival_truths(table: ColumnProfiler, used: Mapping[str, str]) -> None:
    if rivals := rivals_of(table, used["truth"], used.values()):
        names = [used["truth"], *rivals]
        error = InputError(
            _(
                "Several columns could be the truth, and they differ: {names}. Name one with "
                "--truth."
            ),
            "ambiguous_column",
            "truth",
            names=listed(names),
        )
        plain = [name for name in table.names if not is_also_an_answer(name)]
        likely = usual("truth", plain) or [name for name in rivals if normalize(name) != "correct"]
        raise with_remedy(error, Remedy({"truth": likely[0] if len(likely) == 1 else None}, names))


def rivals_of(table: ColumnProfiler, truth: str, used: Collection[str] = ()) -> list[str]:
    """The unused columns that are named like a truth, hold labels, and say something else."""
    names = (name for name in table.names if name != truth and name not in used)
    return [n for n in names if rivals_the_truth(n, truth) and _is_a_rival(table, n, truth)]


def _is_a_rival(table: ColumnProfiler, name: str, truth: str) -> bool:
    if not _may_be_labels(table.first(name), MOST_LABELS):
        return False
    ours, theirs = ({*map(label_key, table.values(each))} for each in (truth, name))
    if {*map(_meaning, ours)} & {*map(_meaning, theirs)}:
        fits = _may_be_labels(theirs, 2 * len(ours) + _SPARE_LABELS)
    else:
        fits = len(theirs) > 1 and _may_be_labels(theirs, max(len(ours), 2) + 1)
    return fits and not _say_the_same(table, name, truth)


def _may_be_labels(cells: Iterable[str], most: int) -> bool:
    distinct = set(cells)
    return len(distinct) <= most and not any(
        is_fraction(label_key(cell)) or cell.startswith(("[", "{")) for cell in distinct
    )


def _say_the_same(table: ColumnProfiler, name: str, truth: str) -> bool:
    """Whether it has the truth's labels on the same rows, or other words that imply them."""
    spelt = {pair for pair in table.first_records(truth, name) if is_filled(pair[1])}
    if not table.is_short(name) and table.tally(name, [truth, name]).distinct > len(spelt):
        spelt = set(table.records([truth, name]))
    pairs = {(_meaning(ours), _meaning(theirs)) for ours, theirs in spelt if is_filled(theirs)}
    ours, theirs = ({pair[side] for pair in pairs} for side in (0, 1))
    if len(pairs) > len(theirs) or "" in ours:
        return False
    return all(first == second for first, second in pairs) or not ours & theirs


def _meaning(cell: str) -> str | bool:
    return KNOWN.get(label_key(cell), label_key(cell)) if is_filled(cell) else ""


def refuse_own_answer(sample: Sample, name: str, thresholds: Collection[float]) -> None:
    """Refuse a guessed truth that follows from the scores, and so may be the model's answer."""
    if not is_also_an_answer(name):
        return
    cases = sample.cases
    for score in (each.score for each in sample.classifiers if each.score is not None):
        if isinstance(sample, ClassSample):
            is_own = cases.truth.ndim == 1 and _is_the_highest(cases.truth, score, cases.count)
        else:
            known = slice(None) if cases.labelled is None else cases.labelled
            count = None if cases.count is None else cases.count[known]
            is_own = _is_a_cut(cases.truth[known], score[known], count, thresholds)
        if is_own:
            raise InputError(
                _(
                    "Column {name} follows from the scores on every row, so it looks like the "
                    "model's own answer. Name the truth with --truth, even if it is that column."
                ),
                "ambiguous_column",
                "truth",
                name=quoted(name),
            )


def are_apart(truth: Array, score: Array) -> bool:
    """Whether some cut has each class on a side of its own, but for ties."""
    if truth.all() or not truth.any():
        return True
    positives, negatives = score[truth], score[~truth]
    return bool(positives.min() >= negatives.max() or negatives.min() >= positives.max())


def _is_a_cut(truth: Array, score: Array, count: Array | None, cuts: Collection[float]) -> bool:
    some = slice(None, None, len(truth) // _TRIED_FIRST + 1)
    if not (are_apart(truth[some], score[some]) and are_apart(truth, score)):
        return False
    if truth.all() or not truth.any():
        return False
    low, high = sorted((score[truth], score[~truth]), key=lambda each: (each.min(), each.max()))
    are_probabilities = low.min() >= 0 and high.max() <= 1
    usual = [0.5] if are_probabilities else [0.0] if low.min() < 0 else [50.0]
    count = np.ones(len(score)) if count is None else count
    for cut in (cut for cut in (*usual, *cuts) if low.max() <= cut <= high.min()):
        if count[score == cut].sum() <= _MOST_TIED * count.sum() and count.sum() >= _FEWEST_CASES:
            return True
    below, above = np.unique(low)[-_NEAREST:], np.unique(high)[:_NEAREST]
    if min(len(below), len(above)) < _NEAREST or not np.isfinite([below[0], above[-1]]).all():
        return False
    return bool(_NARROW * (above[0] - below[-1]) <= min(np.ptp(below), np.ptp(above)))


def _is_the_highest(truth: Array, scores: Array, count: Array | None) -> bool:
    for some in (slice(None, None, len(truth) // _TRIED_FIRST + 1), slice(None)):
        highest = scores[some].max(axis=1)
        if (np.take_along_axis(scores[some], truth[some, None], 1)[:, 0] < highest).any():
            return False
    cases = len(truth) if count is None else count.sum()
    return bool(truth.min() < truth.max() and cases >= _FEWEST_CASES)
