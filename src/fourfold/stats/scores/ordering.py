"""Sorting and searching long arrays of scores, which are only compared and never altered."""

import numpy as np

from fourfold.model.confusion import Array
from fourfold.stats.threads import BLOCK, LONG, by_blocks, cores, in_parallel

_SEARCHED_TOGETHER = 2048


def sorted_by_class(truth: Array, scores: Array) -> tuple[Array, Array]:
    """The scores of the positives and those of the negatives, each in rising order."""
    before = np.cumsum([0, *by_blocks(lambda block: np.count_nonzero(truth[block]), len(truth))])
    positives = np.empty(before[-1], scores.dtype)
    negatives = np.empty(len(scores) - before[-1], scores.dtype)

    def deal(block: slice) -> None:
        first = before[block.start // BLOCK]
        for members, target in (
            (truth[block], positives[first:]),
            (~truth[block], negatives[block.start - first :]),
        ):
            # Unlike a boolean index, this has no branch to mispredict.
            rows = np.flatnonzero(members)
            scores[block].take(rows, out=target[: len(rows)], mode="clip")

    by_blocks(deal, len(scores))
    share = max(len(scores) // cores(), LONG)
    pieces = sorted([*_pieces(positives, share), *_pieces(negatives, share)], key=len, reverse=True)
    in_parallel(np.ndarray.sort, pieces, len(scores))
    return positives, negatives


def _pieces(scores: Array, share: int) -> list[Array]:
    """Views of about one core's share, such that sorting each sorts the whole."""
    if len(scores) < 1.3 * share:
        return [scores]
    middle = len(scores) // 2
    scores.partition(middle)
    return _pieces(scores[:middle], share) + _pieces(scores[middle:], share)


def ranks(ordered: Array, scores: Array) -> Array:
    """For each of the rising `scores`, how many of `ordered` are lower."""
    if len(scores) <= _SEARCHED_TOGETHER:
        return np.searchsorted(ordered, scores)
    lower = np.empty(len(scores), np.intp)

    def search(block: slice) -> None:
        # Neighbouring scores land near each other, so each run searches a short stretch only.
        starts = range(block.start, block.stop, _SEARCHED_TOGETHER)
        edges = np.searchsorted(ordered, scores[[*starts, block.stop - 1]]).tolist()
        for start, low, high in zip(starts, edges, edges[1:], strict=False):
            run = slice(start, start + _SEARCHED_TOGETHER)
            np.add(ordered[low:high].searchsorted(scores[run]), low, out=lower[run])

    by_blocks(search, len(scores))
    return lower


def ranks_past_ties(ordered: Array, scores: Array, lower: Array) -> Array:
    """How many are no higher, given `ranks`. With no tie, that is the same array."""

    def tied(block: slice) -> Array:
        equal = ordered.take(lower[block], mode="clip") == scores[block]
        return np.flatnonzero(equal) + int(block.start)

    rows = np.concatenate(by_blocks(tied, len(scores))) if len(ordered) else ()
    if not len(rows):
        return lower
    if len(rows) < len(scores) // 8:
        no_higher = lower.copy()
        no_higher[rows] = np.searchsorted(ordered, scores[rows], "right")
        return no_higher
    # Many ties: search once for each distinct score.
    starts = run_starts(scores)
    past: Array = np.searchsorted(ordered, scores[starts], "right")
    return past.repeat(np.diff(starts, append=len(scores)))


def run_starts(ordered: Array) -> Array:
    """Where each distinct value first appears."""
    differs = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=differs[1:])
    return np.flatnonzero(differs)
