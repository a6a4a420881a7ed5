"""Intervals for out-of-fold predictions."""

from functools import cache
from unittest.mock import patch

import numpy as np

import fourfold as ff
from benchmarks.coverage.fitting import MODELS, Problem, cross_validated
from benchmarks.coverage.scoring import mean_width, shown
from benchmarks.pages import metric_table
from fourfold.core.confusion import Table
from fourfold.core.metric import Parameters
from fourfold.designs.cross_validation import Folds
from fourfold.stats.registry import COUNT_METRICS

WEAK = Problem(100, 0.5, 0.5, folds=10, repeats=1, stratified=True, samples=300)
FAIR = Problem(100, 0.3, 1.2, folds=5, repeats=3, stratified=True, samples=150)
STRONG = Problem(500, 0.1, 1.8, folds=5, repeats=1, stratified=False, samples=150)
# A problem, and how many of its repeats are used.
SETTINGS = {
    "Weak": (WEAK, 1),
    "Fair": (FAIR, 1),
    "Fair, 3 repeats": (FAIR, 3),
    "Strong": (STRONG, 1),
}
# Each model is a candidate, and the next is its baseline.
PAIRS = [*zip(MODELS, np.roll([*MODELS], -1), strict=True)]
OF_SCORES = ("roc_auc", "average_precision", "brier")
NAMES = ("recall", "specificity", "precision", "accuracy", "f1", *OF_SCORES)
FOR_THE_FACTOR = ("recall", "accuracy", "roc_auc")

fitted = cache(cross_validated)


@cache
def limits_of(problem, repeats, factor, names):
    """By sample, pair and metric: the limits of the candidate, and those of the difference."""
    limits = np.empty((problem.samples, len(PAIRS), len(names), 2, 2))
    with patch.object(Folds, "inflation", factor):
        for sample, of_the_sample in zip(fitted(problem)[0], limits, strict=True):
            data = {name: column[: repeats * problem.cases] for name, column in sample.items()}
            for (ours, theirs), of_the_pair in zip(PAIRS, of_the_sample, strict=True):
                result = ff.compare(
                    data["truth"],
                    score=data[ours],
                    baseline_score=data[theirs],
                    score_type="probability",
                    fold=data["fold"],
                    repeat=data["fold"] // problem.folds,
                )
                found = ((result.candidate[name], result.differences[name]) for name in names)
                of_the_pair[:] = [[(e.low, e.high) for e in both] for both in found]
    return limits


def true_value(name, worth):
    if name in OF_SCORES:
        return worth[..., 4 + OF_SCORES.index(name)]
    return COUNT_METRICS[name].value(Table.of(*np.moveaxis(worth, -1, 0)[:4]), Parameters())


def coverages(setting, factor=Folds.inflation, names=NAMES, of_the_method=False):
    """For each metric and then each difference: each pair's coverage in percent, and the widths.

    The truth is the mean worth of that sample's models, or else of all samples' models.
    """
    problem, repeats = setting
    worth = fitted(problem)[1][:, : repeats * problem.folds].mean(axis=1)
    worth = worth.mean(axis=0, keepdims=True) if of_the_method else worth
    values = np.stack([true_value(name, worth) for name in names], axis=-1)
    truth = np.stack([values, values - np.roll(values, -1, axis=1)], axis=-1)
    low, high = np.moveaxis(limits_of(problem, repeats, factor, names), -1, 0)
    held = ((low <= truth) & (truth <= high)).sum(axis=0) / (~np.isnan(low + truth)).sum(axis=0)
    percents, widths = (each.T.reshape(2 * len(names), -1) for each in (100 * held, high - low))
    return dict(zip(with_differences(names), zip(percents, widths, strict=True), strict=True))


def with_differences(names):
    return [*names, *(f"{name}.diff" for name in names)]


def column(found, names):
    return [
        f"{shown(percents.min(), 93)} to {percents.max():.1f} ({mean_width(widths)})"
        for percents, widths in map(found.get, names)
    ]


def study():
    names = with_differences(NAMES)
    columns = [column(coverages(setting), names) for setting in SETTINGS.values()]
    return metric_table(["Signal", *SETTINGS], names, columns)


def factor_study():
    """Where the signal is weak, since the models then depend most on their training data."""
    names = with_differences(FOR_THE_FACTOR)
    tried = {1.0: FOR_THE_FACTOR, 1.5: FOR_THE_FACTOR, Folds.inflation: NAMES}
    columns = {
        f"{whose}, {factor:g}": column(coverages(SETTINGS["Weak"], factor, of, averaged), names)
        for whose, averaged in (("Models", False), ("Method", True))
        for factor, of in tried.items()
    }
    return metric_table(["Truth, factor", *columns], names, columns.values())
