"""`fourfold classes` with a baseline, folds, a reference group and periods."""

from typing import NamedTuple

import numpy as np
import sklearn
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff
from benchmarks.coverage.classes import Setting, population, true_values
from benchmarks.coverage.fitting import FEATURES, NEW_CASES
from benchmarks.coverage.following import DAY, START
from benchmarks.coverage.scoring import coverage, coverage_of_each, percent
from benchmarks.pages import table

SAMPLES, FOLD_SAMPLES, PERIOD_SAMPLES = 600, 300, 400
WITH_A_RATIO = ("accuracy", "macro_recall", "macro_precision", "macro_f1", "weighted_f1")
NAMES = (*WITH_A_RATIO, "kappa", "mcc")
HEADER = [f"`{name}`" for name in NAMES]


class Model:
    """A synthetic classifier of `classes.population`, with its true averages."""

    def __init__(self, classes, imbalance, recall):
        self.shares, given = population(Setting(classes, imbalance, recall))
        self.values, self._running = true_values(self.shares[:, None] * given), given.cumsum()

    def cases(self, random, size, in_a_cluster=1):
        """Their true classes. A cluster is of one class."""
        drawn = random.choice(len(self.shares), size // in_a_cluster, p=self.shares)
        return drawn.repeat(in_a_cluster)

    def answers(self, truth, luck):
        return np.searchsorted(self._running, truth + luck) - truth * len(self.shares)


def luck(random, size, in_a_cluster=1):
    """Uniform numbers, of which 7 in 10 are their cluster's own."""
    shared = random.random(size // in_a_cluster).repeat(in_a_cluster)
    return np.where(random.random(size) < 0.7, shared, random.random(size))


def clusters(size, in_a_cluster):
    return {"cluster": np.arange(size) // in_a_cluster} if in_a_cluster > 1 else {}


class Pair(NamedTuple):
    classes: int
    imbalance: int
    cases: int
    recalls: tuple[float, float]
    # The share of cases on which the two have the same luck.
    alike: float
    in_a_cluster: int = 1

    def __str__(self):
        recalls = " and ".join(f"{recall:.0%}" for recall in self.recalls)
        name = f"{self.classes}, {self.imbalance}:1, {self.cases:,}, {recalls}, {self.alike:.0%}"
        return name + (f", clusters of {self.in_a_cluster}" if self.in_a_cluster > 1 else "")


PAIRS = [
    Pair(3, 1, 60, (0.8, 0.8), 0.5),
    Pair(3, 1, 60, (0.95, 0.75), 0.5),
    Pair(5, 10, 500, (0.8, 0.8), 0.5),
    Pair(5, 10, 500, (0.85, 0.8), 0.9),
    Pair(30, 1, 300, (0.9, 0.6), 0.5),
    Pair(100, 1, 1000, (0.9, 0.6), 0.5),
    Pair(3, 1, 120, (0.8, 0.8), 0.5, 4),
    Pair(5, 3, 800, (0.8, 0.8), 0.5, 4),
    Pair(5, 3, 800, (0.9, 0.7), 0.5, 4),
    # So few cases tell these apart that the allowance for an unseen error decides the coverage.
    Pair(3, 1, 60, (0.97, 0.93), 1.0),
    Pair(3, 1, 60, (0.99, 0.9), 0.5),
    Pair(5, 10, 300, (0.95, 0.92), 1.0),
    Pair(3, 1, 120, (0.97, 0.9), 1.0, 4),
    Pair(4, 3, 400, (0.95, 0.9), 0.9, 8),
]


def compared(pair):
    random, found, claims = np.random.default_rng(0), [], []
    ours, theirs = (Model(pair.classes, pair.imbalance, recall) for recall in pair.recalls)
    size = pair.cases, pair.in_a_cluster
    for seed in range(SAMPLES):
        truth, first = ours.cases(random, *size), luck(random, *size)
        second = np.where(random.random(pair.cases) < pair.alike, first, luck(random, *size))
        pred, baseline = ours.answers(truth, first), theirs.answers(truth, second)
        result = ff.evaluate_classes(truth, pred, baseline=baseline, seed=seed, **clusters(*size))
        found.append(dict(result.differences))
        if pair.recalls[0] == pair.recalls[1]:
            claims.append(result.primary.conclusion != "not_shown")
    truths = {name: ours.values[name] - theirs.values[name] for name in NAMES}
    return [pair, *_covered(found, truths), percent(claims) if claims else ""]


def _covered(found, truths):
    return [coverage([each[name] for each in found], truth) for name, truth in truths.items()]


def baseline_study():
    header = ["Classes, imbalance, cases, recalls, same luck", *HEADER, "Called different"]
    return table(header, map(compared, PAIRS))


MODELS = {
    "discriminant": LinearDiscriminantAnalysis(solver="lsqr"),
    "tree": DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
}
# Each class's share, the cases, the distance between any two classes, the folds and the repeats.
PROBLEMS = {
    "Weak": ((1 / 3, 1 / 3, 1 / 3), 90, 0.7, 10, 1),
    "Fair, 2 repeats": ((0.5, 0.3, 0.2), 150, 1.5, 5, 2),
    "Strong": ((0.4, 0.3, 0.2, 0.1), 500, 3.0, 5, 1),
}


def _features(random, shares, size, distance):
    """Each class is shifted along a feature of its own, and the other features are noise."""
    truth = random.choice(len(shares), size, p=shares)
    return random.normal(size=(size, FEATURES)) + np.eye(FEATURES)[truth] * distance / 2**0.5, truth


@sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
def cross_validated(random, shares, cases, distance, folds, repeats):
    """The out-of-fold columns, and each model's true averages: those of its folds on new cases."""
    (features, truth), parts = _features(random, shares, cases, distance), []
    matrices = {name: np.zeros((len(shares), len(shares))) for name in MODELS}
    seed = int(random.integers(2**31))
    splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    for fold, (train, test) in enumerate(splits.split(features, truth)):
        new, new_truth = _features(random, shares, NEW_CASES * len(test), distance)
        part = {"truth": truth[test], "fold": np.full(len(test), fold)}
        for name, model in MODELS.items():
            said = model.fit(features[train], truth[train]).predict(np.r_[features[test], new])
            part[name] = said[: len(test)]
            np.add.at(matrices[name], (new_truth, said[len(test) :]), 1)
        parts.append(part)
    data = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    data["repeat"] = data["fold"] // folds
    return data, [true_values(matrix / matrix.sum()) for matrix in matrices.values()]


def fold_rows(name, problem):
    random, found = np.random.default_rng(0), {each: [] for each in (*MODELS, "their difference")}
    for _ in range(FOLD_SAMPLES):
        data, (ours, theirs) = cross_validated(random, *problem)
        result = ff.evaluate_classes(
            "truth", "discriminant", baseline="tree", data=data, fold="fold", repeat="repeat"
        )
        sides = result.candidate, result.baseline, result.differences
        truths = ours, theirs, {metric: ours[metric] - theirs[metric] for metric in NAMES}
        for pairs, side, truth in zip(found.values(), sides, truths, strict=True):
            pairs.append([(side[metric], truth[metric]) for metric in NAMES])
    for whose, pairs in found.items():
        yield [f"{name}: {whose}", *map(coverage_of_each, zip(*pairs, strict=True))]


def fold_study():
    rows = [row for each in PROBLEMS.items() for row in fold_rows(*each)]
    return table(["Signal and model", *HEADER], rows)


def reference_rows(classes, imbalance, size):
    """Two groups of that size, with recalls of 70% and, in the reference, 85%."""
    random, gaps, ratios = np.random.default_rng(0), [], []
    ours, theirs = models = [Model(classes, imbalance, recall) for recall in (0.7, 0.85)]
    for seed in range(SAMPLES):
        truth = ours.cases(random, 2 * size).reshape(2, -1)
        pred = [m.answers(t, luck(random, size)) for m, t in zip(models, truth, strict=True)]
        options = {"by": np.repeat(["a", "b"], size), "reference": "b", "seed": seed}
        group = ff.evaluate_classes(truth.ravel(), np.ravel(pred), **options).groups[0]
        gaps.append(group.gaps)
        ratios.append(group.ratios)
    name = f"{classes}, {imbalance}:1, {size}"
    yield [f"{name}: gap", *_covered(gaps, {n: ours.values[n] - theirs.values[n] for n in NAMES})]
    truths = {n: ours.values[n] / theirs.values[n] for n in WITH_A_RATIO}
    yield [f"{name}: ratio", *_covered(ratios, truths), "", ""]


def reference_study():
    rows = [row for each in ((3, 1, 45), (5, 5, 400)) for row in reference_rows(*each)]
    return table(["Classes, imbalance, cases in a group", *HEADER], rows)


# The classes and their imbalance, the cases of a day, each day's recall, and the clusters' size.
OVER_TIME = {
    "3, 1:1, 8 days of 45, steady": (3, 1, 45, [0.8] * 8, 1),
    "5, 5:1, 8 days of 400, steady": (5, 5, 400, [0.8] * 8, 1),
    "3, 1:1, 8 days of 200, steady, clusters of 4": (3, 1, 200, [0.8] * 8, 4),
    "3, 1:1, 8 days of 200, from 85% to 70%": (3, 1, 200, np.linspace(0.85, 0.7, 8), 1),
}


def time_row(classes, imbalance, size, recalls, in_a_cluster):
    """The coverage is that of one day in each sample, and of each day in turn."""
    random, pairs, codes = np.random.default_rng(0), [], []
    models = [Model(classes, imbalance, recall) for recall in recalls]
    options = {"time": (START + DAY * np.arange(len(models))).repeat(size), "period": "day"}
    options |= clusters(size * len(models), in_a_cluster)
    for seed in range(PERIOD_SAMPLES):
        truth = [model.cases(random, size, in_a_cluster) for model in models]
        days = zip(models, truth, strict=True)
        pred = [model.answers(each, luck(random, size, in_a_cluster)) for model, each in days]
        result = ff.evaluate_classes(np.ravel(truth), np.ravel(pred), seed=seed, **options)
        day, model = result.groups[seed % len(models)], models[seed % len(models)]
        pairs.append([(day[name], model.values[name]) for name in NAMES])
        codes.append({caution.code for caution in result.cautions})
    fired = (
        percent([code in each for each in codes]) for code in ("trend", "latest_period_differs")
    )
    return [*map(coverage_of_each, zip(*pairs, strict=True)), *fired]


def time_study():
    header = ["Classes, imbalance, periods, recall", *HEADER, "`trend`", "`latest_period_differs`"]
    return table(header, [[name, *time_row(*each)] for name, each in OVER_TIME.items()])
