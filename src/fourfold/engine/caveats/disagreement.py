"""Whether the rows of a table of counts are too unlike to be added up."""

from collections.abc import Iterator

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.sample import Sample
from fourfold.stats.contingency import one_rate_p

# For each of the two rates, so that rows which agree are doubted in 1 table in 100.
_BEYOND_CHANCE = 0.005


def disagreeing_rows(sample: Sample) -> Iterator[Caution]:
    """Only rows that a group adds up are compared; --study takes each study as it is given."""
    if sample.tables is None or sample.cases.study is not None:
        return
    positives, negatives, group, tp, tn = sample.tables.T
    rates = {"recall": (tp, positives), "specificity": (tn, negatives)}
    unlike = [
        name
        for name, (hits, trials) in rates.items()
        if one_rate_p(hits, trials, group.astype(np.int64)) < _BEYOND_CHANCE
    ]
    if unlike:
        values = {"metrics": unlike, "grouped": bool(sample.slices)}
        yield Caution("rows_disagree", values, severity=Severity.NO_LIMITS)
