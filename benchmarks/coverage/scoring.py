"""Counting the intervals that hold the truth, and measuring their width."""

import math


def coverage(estimates, truth, aim=93, unit=1):
    """In percent, among the samples that give an interval; then the mean width."""
    return coverage_of_each(((each, truth) for each in estimates), aim, unit)


def coverage_of_each(pairs, aim=93, unit=1):
    """The same for pairs of an estimate and its own truth."""
    given = [(each, truth) for each, truth in pairs if not math.isnan(each.low)]
    held = sum(each.low <= truth <= each.high for each, truth in given)
    widths = [(each.high - each.low) / unit for each, _truth in given]
    return f"{shown(100 * held / len(given), aim)} ({mean_width(widths)})"


def mean_width(widths):
    finite = [width for width in widths if math.isfinite(width)]
    mean = sum(finite) / len(finite) if finite else math.inf
    return f"{float(f'{mean:.2g}'):,g}"


def shown(percent, aim):
    """In bold below the aim."""
    return f"{percent:.1f}" if round(percent, 1) >= aim else f"**{percent:.1f}**"


def percent(happened):
    return f"{sum(happened) / len(happened):.1%}"
