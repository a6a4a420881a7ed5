"""A pointwise confidence band for a ROC curve."""

import numpy as np

from fourfold.core.confusion import Array

_RATES, _ANGLES = np.linspace(0, 1, 401), np.linspace(0, np.pi / 2, 13)


def roc_band(false_alarms: Array, recall: Array) -> dict[str, Array]:
    """The limits of the recall at each false positive rate.

    Each argument has three rows, the value and its two limits, along falling thresholds. A
    threshold's two intervals are the axes of an ellipse, and the band is the envelope of those
    ellipses. So it allows for the errors of both rates, added in quadrature along the curve.
    """
    (x, left, right), (y, below, above) = false_alarms, recall

    def edges(across: Array, up: Array) -> list[Array]:
        return [
            np.interp(
                _RATES,
                np.maximum.accumulate(x + (across - x) * np.cos(angle)),
                y + (up - y) * np.sin(angle),
            )
            for angle in _ANGLES
        ]

    low, high = np.min(edges(right, below), axis=0), np.max(edges(left, above), axis=0)
    # The true curve never falls.
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return {"false_positive_rate": _RATES.copy(), "low": low, "high": high}
