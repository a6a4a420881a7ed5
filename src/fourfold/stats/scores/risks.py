"""Curves for probabilities. The others are metrics along a `Sweep`."""

import numpy as np

from fourfold.model.confusion import Array, Values
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.scores.sweep import Sweep

_MOST_BINS, _FEWEST_IN_A_BIN = 10, 10
_RISKS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])


def benefit(tp: Values, fp: Values, risk: Values) -> Values:
    return tp - fp * (risk / (1 - risk))


def net_benefit(ranking: Ranking, prevalence: float | None) -> dict[str, Array]:
    """Vickers and Elkin's (2006) decision curve: true alerts less false ones at given odds."""
    table = Sweep.of(ranking, _RISKS).table.at_prevalence(prevalence)
    tp, fp, fn, tn = (cell[:0:-1] / table.total[0] for cell in table)
    return {
        "threshold": _RISKS.copy(),
        "net_benefit": benefit(tp, fp, _RISKS),
        "always": benefit(tp + fn, fp + tn, _RISKS),
    }


def reliability_edges(ranking: Ranking) -> Array:
    """The lowest score of each bin. Bins hold about equal numbers of cases, and split no tie."""
    sweep = Sweep.of(ranking)
    size = sum(side.cases.size for side in ranking.sides)
    bins = min(max(size // _FEWEST_IN_A_BIN, 1), _MOST_BINS)
    alerts = sweep.table.predicted_positives
    steps = np.searchsorted(alerts, np.arange(1, bins + 1) / bins * alerts[-1])
    return np.unique(sweep.thresholds[np.clip(steps, 1, len(alerts) - 1)])
