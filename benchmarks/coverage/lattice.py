"""The limits from 2,039 points of a lattice, against those from a million random draws."""

import numpy as np

from benchmarks.pages import table
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef, Parameters
from fourfold.stats import lattice
from fourfold.stats.registry import COUNT_METRICS

DRAWS, SEEDS, COST_FN = 1_000_000, 20, 10
# tp, fp, fn and tn.
TABLES = [
    (1, 1, 1, 1),
    (3, 0, 1, 6),
    (7, 2, 3, 8),
    (2, 4, 0, 94),
    (14, 1, 1, 14),
    (5, 5, 5, 985),
    (45, 5, 5, 45),
    (48, 48, 2, 902),
    (190, 210, 10, 3590),
    (700, 100, 300, 900),
    (80, 2000, 20, 97_900),
    (400_000, 50_000, 100_000, 450_000),
]
FORMULAS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "mcc": lambda tp, fp, fn, tn: (
        (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    ),
    "lr_positive": lambda tp, fp, fn, tn: tp / (tp + fn) * (fp + tn) / fp,
    "cost": lambda tp, fp, fn, tn: (COST_FN * fn + fp) / (tp + fp + fn + tn),
}


def row(counts):
    """For each metric: the mean error of a limit, and the largest, over the interval's width."""
    cells = np.random.default_rng(0).dirichlet(np.add(counts, 0.5), DRAWS).T
    exact = np.array([np.quantile(of(*cells), [0.025, 0.975]) for of in FORMULAS.values()])
    refs = [MetricRef(COUNT_METRICS[name], Parameters(cost_fn=COST_FN)) for name in FORMULAS]
    totals = np.array([counts], float)
    found = [lattice.metric_limits(totals, refs, None, Confidence(seed=s)) for s in range(SEEDS)]
    errors = 100 * abs(np.array(found)[:, :, 0] - exact) / np.diff(exact)
    summary = zip(errors.mean(axis=(0, 2)), errors.max(axis=(0, 2)), strict=True)
    return [" / ".join(f"{n:,}" for n in counts), *(f"{a:.2f} ({b:.2f})" for a, b in summary)]


def study():
    return table(["TP / FP / FN / TN", *(f"`{name}`" for name in FORMULAS)], map(row, TABLES))
