"""Curves for probabilities. The others are metrics along a `Sweep`."""

import numpy as np

from fourfold.model.confusion import Array, Values
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.scores.sweep import Sweep

_MOST_BINS, _FEWEST_IN_A_BIN = 10, 10
# Of the positives: the share in the highest bin from which it is split, and down to which.
_MOST_HIDDEN = 0.25, 0.1
RISKS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])


def benefit(tp: Values, fp: Values, risk: Values) -> Values:
    return tp - fp * (risk / (1 - risk))


def shifted(risks: Values, log_odds: float) -> Values:
    factor = np.exp(log_odds)
    return risks * factor / (1 - risks + risks * factor)


def prevalence_shift(ranking: Ranking, prevalence: float) -> float:
    """The log odds that move probabilities from the sample's prevalence to another.

    None are needed if they fit that one better, as a model of the population does in a
    case-control study.
    """

    def log_odds(share: float) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(share) - np.log1p(-share))

    def misfit(sample: Ranking) -> float:
        mass = sum(side.total for side in sample.sides)
        mean = sum(side.cases.total(side.scores) for side in sample.sides) / mass
        return abs(log_odds(min(mean, 1)) - log_odds(sample.positives.total / mass))

    if misfit(ranking.at_prevalence(prevalence)) < misfit(ranking):
        return 0.0
    return log_odds(prevalence) - float(np.log(ranking.positives.total / ranking.negatives.total))


def net_benefit(
    ranking: Ranking, prevalence: float | None, risks: Array = RISKS, shift: float = 0.0
) -> dict[str, Array]:
    """Vickers and Elkin's (2006) decision curve: true alerts less false ones at given odds.

    A case is an alert when its probability, moved by `shift`, is at least the risk.
    """
    cuts = shifted(risks, -shift) if shift else risks
    table = Sweep.of(ranking, cuts).table.at_prevalence(prevalence)
    tp, fp, fn, tn = (cell[:0:-1] / table.total[0] for cell in table)
    return {
        "threshold": risks.copy(),
        "net_benefit": benefit(tp, fp, risks),
        "always": benefit(tp + fn, fp + tn, risks),
    }


def reliability_edges(ranking: Ranking, finer: bool = False) -> Array:
    """The lowest score of each bin. Bins hold about equal numbers of cases, and split no tie.

    If `finer`, the highest bin is halved for as long as it hides a large share of the positives.
    """
    sweep = Sweep.of(ranking)
    size = sum(side.cases.size for side in ranking.sides)
    bins = min(max(size // _FEWEST_IN_A_BIN, 1), _MOST_BINS)
    alerts = sweep.table.predicted_positives
    shares, found = [*np.arange(bins, 0, -1) / bins], sweep.table.tp
    while finer and shares[-1] * size >= 2 * _FEWEST_IN_A_BIN and len(shares) < 2 * _MOST_BINS:
        top = min(int(np.searchsorted(alerts, shares[-1] * alerts[-1])), len(alerts) - 1)
        if found[top] <= _MOST_HIDDEN[len(shares) > bins] * found[-1]:
            break
        shares.append(shares[-1] / 2)
    steps = np.searchsorted(alerts, np.array(shares) * alerts[-1])
    return np.unique(sweep.thresholds[np.clip(steps, 1, len(alerts) - 1)])
