"""Whether several rows of counts can share one rate."""

import numpy as np

from fourfold.model.confusion import Array

# In standard deviations. Below this, a table of counts is spared the import of SciPy.
_USUAL = 2.5


def one_rate_p(hits: Array, trials: Array, group: Array) -> float:
    """The p-value of Pearson's statistic for one rate in each group, or 1 if it is far from small.

    Small expected counts give it a longer tail than chi-square's. So it is set against the
    chi-square that has its own first three cumulants.
    """
    found, total = (np.bincount(group, column)[group] for column in (hits, trials))
    telling = (trials > 0) & (trials < total) & (found > 0) & (found < total)
    if not telling.any():
        return 1.0
    n, rate, group = trials[telling], found[telling] / total[telling], group[telling]
    free, rarity = 1 - 1 / np.bincount(group)[group], 1 / (rate * (1 - rate))
    gaps, weights = abs(hits[telling] - n * rate), rarity / n * (1 - 1 / total[telling])
    # Yates's half case, for the farthest row alone: one miss in a tiny row must not decide.
    farthest = np.argmax(gaps**2 * weights)
    gaps[farthest] = max(gaps[farthest] - 0.5, 0)
    statistic = gaps**2 @ weights
    variance = free @ (2 + np.maximum(rarity - 6, 0) / n)
    skew = (22 * rarity - 112) / n + (rarity**2 - 30 * rarity + 120) / n**2
    degrees = 8 * variance**3 / (free @ (8 + np.maximum(skew, 0))) ** 2
    excess = (statistic - free.sum()) / np.sqrt(variance)
    if excess < _USUAL:
        return 1.0
    from scipy.special import chdtrc

    return float(chdtrc(degrees, degrees + excess * np.sqrt(2 * degrees)))
