"""How far a rule's interval reaches at every threshold, where no formula gives it.

It is drawn at a few thresholds, then at more wherever those leave the rule's verdict in doubt.
"""

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.rule import Rule
from fourfold.designs.estimators import Estimator
from fourfold.stats.sorted_scores import Sweep

_FIRST_SHARES = np.array([0, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999, 1])
_ROUNDS, _IN_A_ROUND = 16, 8
# Between two thresholds, a reach is taken to stay within this share of the range of theirs.
_MOST_SLACK = 0.25


def half_widths(rule: Rule, prevalence: float | None, estimator: Estimator, sweep: Sweep) -> Array:
    """From the value to the worse limit, and to the better one: two rows along the sweep."""
    values, sign = sweep.values(rule.ref, prevalence), 1 if rule.at_least else -1
    found, drawn = np.full((2, len(values)), np.nan), np.zeros(len(values), bool)
    room = -rule.shortfall(values)
    firsts = (np.searchsorted(alerts, _FIRST_SHARES * alerts[-1]) for alerts in sweep.table[:2])
    wanted = np.r_[*firsts, len(values) - 1, np.argmax(np.nan_to_num(room, nan=-np.inf))]
    in_doubt = np.flatnonzero(room >= 0)
    for _ in range(_ROUNDS):
        for entry in np.unique(wanted).tolist():
            there = estimator.at_entry(sweep.thresholds, entry).estimate(rule.ref, prevalence)
            limits = np.array([there.low, there.high])[::sign]
            with np.errstate(invalid="ignore"):
                found[:, entry], drawn[entry] = np.abs(limits - values[entry]), True
        in_doubt = in_doubt[~drawn[in_doubt]]
        least, most = _between(found[0], np.flatnonzero(drawn), in_doubt, sweep)
        in_doubt = in_doubt[~((room[in_doubt] < least) | (room[in_doubt] >= most))]
        if not len(in_doubt):
            break
        wanted = in_doubt[np.linspace(0, len(in_doubt) - 1, _IN_A_ROUND).astype(int)]
    for row in found:
        if len(known := np.flatnonzero(np.isfinite(row))):
            row[~drawn] = np.interp(np.flatnonzero(~drawn), known, row[known])
    # What stays in doubt is not taken to pass.
    found[0, in_doubt] = _between(found[0], np.flatnonzero(drawn), in_doubt, sweep)[1]
    return found


def _between(half_width: Array, drawn: Array, entries: Array, sweep: Sweep) -> tuple[Array, Array]:
    """The least and the most that it can be at these entries, from the drawn one on each side."""
    cells = np.array(sweep.at(drawn).table)
    smaller, larger = np.sort([cells[:, :-1], cells[:, 1:]], axis=0)
    change = (larger - smaller) / np.where(larger > 0, larger, 1)
    slack = np.minimum(change.max(axis=0), _MOST_SLACK)
    ends, gap = (half_width[drawn[:-1]], half_width[drawn[1:]]), np.searchsorted(drawn, entries) - 1
    return (np.minimum(*ends) * (1 - slack))[gap], (np.maximum(*ends) * (1 + slack))[gap]
