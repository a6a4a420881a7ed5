"""How many of the last periods have a clearly smaller share of labelled cases than the others."""

import numpy as np

from fourfold.model.calendar import MOST_LATE
from fourfold.model.confusion import Array
from fourfold.stats.contingency import g_statistic, independence_p
from fourfold.stats.overdispersion import effect_of

# Two-sided, for the first periods found, and then for any just before them.
_CHANCE, _CHANCE_OF_MORE = 0.001, 0.01
# Of the labelled shares, and of their odds.
_RATIO, _ODDS_RATIO = 1.1, 2
# The log likelihood ratio from which a period is not thin, though its neighbours are.
_EVIDENCE = 2


def thin_periods(labels: Array, cases: Array) -> int:
    """From the labelled cases and all the cases of each period, in time order."""
    # Labelling may have started late.
    start, stop = int(np.argmax(labels > 0)), len(labels)
    chance = _CHANCE
    while thin := _at_the_end(labels[start:stop], cases[start:stop], chance):
        stop, chance = stop - thin, _CHANCE_OF_MORE
    return len(labels) - stop


def _at_the_end(labels: Array, cases: Array, chance: float) -> int:
    """The likeliest window among those that qualify, short ones being tried first."""
    size = len(labels)
    short = [n for n in range(1, min(MOST_LATE + 1, size)) if _is_thin(labels, cases, n)]
    for n in sorted(short, key=lambda n: -g_statistic(_cells(labels, cases, n))):
        if _p(labels, cases, n) < chance / MOST_LATE:
            return n
    if size < MOST_LATE + 2:
        return 0
    # The step that explains most of the shares' variance.
    excess = (labels - cases * labels.sum() / cases.sum())[::-1].cumsum()[MOST_LATE:-1]
    inside = cases[::-1].cumsum()[MOST_LATE:-1]
    n = MOST_LATE + 1 + int(np.argmin(excess / np.sqrt(inside * (cases.sum() - inside))))
    if not _is_thin(labels, cases, n):
        return 0
    # A slow decline makes no step that stands out from the earlier periods.
    slope = effect_of(labels / cases, cases, np.arange(size))
    slow = max(slope.p, independence_p(_cells(labels, cases, n))) if slope.size < 0 else 1
    return n if min(_p(labels, cases, n), slow) < chance / size else 0


def _cells(labels: Array, cases: Array, n: int) -> Array:
    """The cases with a label and without, before the last n periods and in them."""
    return np.add.reduceat(np.column_stack([labels, cases - labels]), [0, len(labels) - n])


def _is_thin(labels: Array, cases: Array, n: int) -> bool:
    cells = _cells(labels, cases, n)
    usual, share = cells[:, 0] / cells.sum(axis=1)
    if share * _RATIO > usual or _ODDS_RATIO * share * (1 - usual) > usual * (1 - share):
        return False
    # An audit of a fixed size does not thin out when the cases grow in number.
    before = labels[:-n][-MOST_LATE:].mean()
    if usual * _RATIO < 1 and labels[-n:].mean() * _RATIO > before:
        return False
    # A gap that labelled periods follow is no delay.
    last = slice(-min(n, MOST_LATE), None)
    with_label, without = labels[last], cases[last] - labels[last]
    earlier, own = (cells + 0.5) / (cells.sum(axis=1, keepdims=True) + 1)
    like_the_earlier = np.column_stack([with_label, without]) @ np.log(earlier / own) > _EVIDENCE
    return not (like_the_earlier & (with_label * _RATIO > usual * cases[last])).any()


def _p(labels: Array, cases: Array, n: int) -> float:
    """The larger of those against chance, and against the earlier periods' own spread."""
    labelled, sizes = (np.r_[each[:-n], each[-n:].sum()] for each in (labels, cases))
    spread = effect_of(labelled / sizes, sizes, np.r_[np.zeros(len(sizes) - 1), 1])
    return max(spread.p, independence_p(_cells(labels, cases, n)))
