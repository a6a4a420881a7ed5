"""What pooled studies lead one to expect of the next."""

import math
from collections.abc import Iterator, Mapping

from fourfold.core.estimate import Estimate
from fourfold.i18n import _
from fourfold.report.notation import interval
from fourfold.stats.registry import METRICS


def in_a_new_study(predicted: Mapping[str, Estimate]) -> Iterator[str]:
    """From the prediction interval of each rate."""
    ranges = {
        name: interval(METRICS[name], each)
        for name, each in predicted.items()
        if not math.isnan(each.low)
    }
    if len(ranges) == 2:
        yield _(
            "In a new study, expect it to find {recall} of the positives and to clear "
            "{specificity} of the negatives."
        ).format(**ranges)
    elif "recall" in ranges:
        yield _("In a new study, expect it to find {recall} of the positives.").format(**ranges)
    elif ranges:
        yield _("In a new study, expect it to clear {specificity} of the negatives.").format(
            **ranges
        )
