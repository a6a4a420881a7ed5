"""Counting the intervals that hold the truth."""

import math


def coverage(estimates, truth, aim=93):
    """In percent, among the samples that give an interval; in bold below the aim."""
    held = [e.low <= truth <= e.high for e in estimates if not math.isnan(e.low)]
    return shown(100 * sum(held) / len(held), aim)


def shown(percent, aim):
    return f"{percent:.1f}" if round(percent, 1) >= aim else f"**{percent:.1f}**"
