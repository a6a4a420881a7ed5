"""The true share of positives behind an alert rate, given recall and the false positive rate."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.proportions import boundary, difference_limits


class Bounded(NamedTuple):
    """A share with its limits."""

    value: Values
    low: Values
    high: Values


def rogan_gladen(alerts: Values, recall: Values, false_alarms: Values) -> Values:
    """Rogan and Gladen's (1978) estimate, kept within [0, 1]."""
    return np.clip((alerts - false_alarms) / (recall - false_alarms), 0, 1)


def beats_chance(recall: Bounded, false_alarms: Bounded) -> Values:
    return difference_limits(recall, false_alarms)[0] > 0


def corrected_limits(
    alerts: Bounded, recall: Bounded, false_alarms: Bounded, correlation: float = 0.0
) -> Limits:
    """The rates t at which the MOVER interval of q - t s - (1 - t) f holds 0, as Fieller would.

    `correlation` is that of s and f. An alert rate that they cannot produce counts as the nearest
    that they can: otherwise the interval would shrink to nothing as the data contradict each other.
    """
    s, f = recall.value, false_alarms.value
    q = np.clip(alerts.value, f, s)
    estimate = rogan_gladen(q, s, f)

    def limit(end: float, by_q: Values, by_s: Values, by_f: Values) -> Values:
        def accepts(t: Values) -> Values:
            a, b = t * by_s, (1 - t) * by_f
            return (q - f - t * (s - f)) ** 2 <= by_q**2 + a * a + b * b + 2 * correlation * a * b

        return np.where(accepts(end), end, boundary(accepts, estimate, end))

    return (
        limit(0.0, alerts.value - alerts.low, recall.high - s, false_alarms.high - f),
        limit(1.0, alerts.high - alerts.value, s - recall.low, f - false_alarms.low),
    )


def lang_reiczigel(
    alerts: tuple[Values, Values],
    found: tuple[Values, Values],
    false_alarms: tuple[Values, Values],
    confidence: Confidence,
) -> Limits:
    """Lang and Reiczigel's (2014) adjusted Wald interval. Each pair is hits and trials."""
    z = confidence.z

    def padded(hits: Values, trials: Values, added: float) -> tuple[Values, Values]:
        share = (hits + added / 2) / (trials + added)
        return share, share * (1 - share) / (trials + added)

    (q, of_q), (s, of_s), (f, of_f) = (
        padded(*alerts, z * z),
        padded(*found, 2),
        padded(*false_alarms, 2),
    )
    t = (q - f) / (s - f)
    centre = t + 2 * z * z * (t * of_s - (1 - t) * of_f)
    reach = z * np.sqrt(of_q + t * t * of_s + (1 - t) ** 2 * of_f) / np.abs(s - f)
    return np.clip(centre - reach, 0, 1), np.clip(centre + reach, 0, 1)


def gap_limits(
    first: Bounded,
    second: Bounded,
    recall: Bounded,
    false_alarms: Bounded,
    of_groups: float,
    of_classes: float,
) -> Limits:
    """Of the gap between two true rates: the gap between their alert rates over Youden's index.

    The last two are the correlations of the two alert rates, and of the validation's two rates.
    """
    gap, youden = first.value - second.value, recall.value - false_alarms.value
    low, high = difference_limits(first, second, of_groups)
    least, most = difference_limits(recall, false_alarms, of_classes)

    def limit(end: float, by_gap: Values) -> Values:
        def accepts(t: Values) -> Values:
            by_youden = np.where(t * end > 0, youden - least, most - youden)
            return (gap - t * youden) ** 2 <= by_gap**2 + (t * by_youden) ** 2

        return np.where(accepts(end), end, boundary(accepts, np.clip(gap / youden, -1, 1), end))

    return limit(-1.0, gap - low), limit(1.0, high - gap)


def rate_ratio_limits(
    first: Bounded, second: Bounded, false_alarms: Bounded, correlation: float
) -> Limits:
    """Of the ratio of two true rates, in which recall cancels: (q1 - f) / (q2 - f).

    They are the ratios r at which the MOVER interval of q1 - r q2 - (1 - r) f holds 0. An alert
    rate under f counts as f, as in `corrected_limits`.
    """
    ours, theirs = (max(each.value - false_alarms.value, 0) for each in (first, second))

    def limit(end: float) -> float:
        """As a share w = r / (1 + r), which keeps an infinite ratio in reach."""
        rising, falling = (2, 1) if end else (1, 2)
        by_first, by_second = abs(first[rising] - first.value), abs(second[falling] - second.value)

        def accepts(w: Values) -> Values:
            a, b = (1 - w) * by_first, w * by_second
            f = np.where(w > 0.5, false_alarms[rising], false_alarms[falling]) - false_alarms.value
            room = a * a + b * b - 2 * correlation * a * b + ((2 * w - 1) * f) ** 2
            return ((1 - w) * ours - w * theirs) ** 2 <= room

        share = end if accepts(end) else float(boundary(accepts, ours / (ours + theirs), end))
        return share / (1 - share) if share < 1 else math.inf

    return limit(0.0), limit(1.0)
