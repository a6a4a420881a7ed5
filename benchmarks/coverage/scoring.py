"""Counting the intervals that hold the truth."""

import math


def coverage(estimates, truth, aim=93):
    """In percent, among the samples that give an interval; in bold below the aim."""
    held = [e.low <= truth <= e.high for e in estimates if not math.isnan(e.low)]
    return shown(100 * sum(held) / len(held), aim)


def with_width(estimates, truth, aim=93, unit=1):
    """The same, then the mean width of the intervals that are finite."""
    estimates = list(estimates)
    widths = [(e.high - e.low) / unit for e in estimates if math.isfinite(e.high - e.low)]
    mean = sum(widths) / len(widths) if widths else math.inf
    return f"{coverage(estimates, truth, aim)} ({float(f'{mean:.2g}'):,g})"


def shown(percent, aim):
    return f"{percent:.1f}" if round(percent, 1) >= aim else f"**{percent:.1f}**"
