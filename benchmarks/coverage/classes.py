"""The averages of `fourfold classes`, for few classes and many."""

from typing import NamedTuple

import numpy as np

from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table
from fourfold.core.cases import Cases
from fourfold.core.classes import ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Confidence
from fourfold.designs.clustered import Clusters
from fourfold.designs.design import Design
from fourfold.designs.multiclass import AverageEstimator
from fourfold.designs.weighted import SamplingWeights
from fourfold.stats.multiclass import AVERAGES

SAMPLES = 600
FEWEST = 10
IN_A_CLUSTER = 4


class Setting(NamedTuple):
    classes: int
    # The largest class over the smallest.
    imbalance: int
    recall: float
    sampling: str = "fixed sizes"


def population(setting):
    """Each class's share and answers. Half its errors go to one look-alike, half to any class."""
    random, size = np.random.default_rng(1), setting.classes
    shares = np.geomspace(1, setting.imbalance, size)
    odds = setting.recall / (1 - setting.recall) * np.exp(random.normal(0, 0.5, size))
    errors = np.tile(shares, (size, 1)) * (1 - np.eye(size))
    errors = errors / errors.sum(axis=1, keepdims=True) + np.roll(np.eye(size), 1, axis=1)
    given = (np.diag(odds) + errors / 2) / (1 + odds)[:, None]
    return shares / shares.sum(), given


def true_values(matrix):
    true, said, right = matrix.sum(axis=1), matrix.sum(axis=0), matrix.diagonal()
    f1, beyond_chance = 2 * right / (true + said), right.sum() - true @ said
    return {
        "accuracy": right.sum(),
        "macro_recall": np.mean(right / true),
        "macro_precision": np.mean(right / said),
        "macro_f1": f1.mean(),
        "weighted_f1": f1 @ true,
        "kappa": beyond_chance / (1 - true @ said),
        "mcc": beyond_chance / np.sqrt((1 - true @ true) * (1 - said @ said)),
    }


def drawn(random, setting, shares, running):
    """The cases of one sample, and their predictions."""
    classes, sampling = np.arange(setting.classes), setting.sampling
    sizes = np.rint(FEWEST * shares / shares.min()).astype(int)
    if sampling == "fixed sizes":
        truth = classes.repeat(sizes)
    elif sampling == "weights by class":
        truth = classes.repeat(FEWEST)
    else:
        truth = random.choice(
            classes, sizes.sum() * (3 if "prediction" in sampling else 1), p=shares
        )
    luck, weight, cluster = random.random(len(truth)), None, None
    if sampling == "clusters":
        cluster = np.arange(len(truth)).repeat(IN_A_CLUSTER)
        shared = random.random(len(cluster)) < 0.7
        truth, luck = truth[cluster], np.where(shared, luck[cluster], random.random(len(cluster)))
    pred = np.searchsorted(running, truth + luck) - truth * setting.classes
    if sampling == "weights by class":
        weight = shares[truth]
    elif sampling == "weights by prediction":
        weight = np.where(pred % 2, 5.0, 1.0)
        checked = random.random(len(truth)) < 1 / weight
        truth, pred, weight = truth[checked], pred[checked], weight[checked]
    return Cases(truth, weight=weight, cluster=cluster), pred


def row(setting):
    random, (shares, given) = np.random.default_rng(0), population(setting)
    design, found = Design(), []
    if "weights" in setting.sampling:
        design = Design(weighting=SamplingWeights())
    elif setting.sampling == "clusters":
        design = Design(dependence=Clusters())
    labels, running = tuple(map(str, range(setting.classes))), given.cumsum()
    for seed in range(SAMPLES):
        cases, pred = drawn(random, setting, shares, running)
        sample = ClassSample(cases, (Classifier("", "", pred),), labels=labels).merged()
        estimator = AverageEstimator(design, sample, Confidence(seed=seed))
        found.append(estimator.estimates(list(AVERAGES.values())))
    truths = true_values(shares[:, None] * given)
    name = (
        f"{setting.classes:,}, {setting.imbalance}:1, {100 * setting.recall:g}%, {setting.sampling}"
    )
    by_metric = zip(AVERAGES, zip(*found, strict=True), strict=True)
    return [name, *(coverage(estimates, truths[metric]) for metric, estimates in by_metric)]


def _table(settings):
    header = ["Classes, imbalance, recall, sampling", *(f"`{name}`" for name in AVERAGES)]
    return table(header, [row(setting) for setting in settings])


def few_study():
    settings = [Setting(3, ratio, recall) for ratio in (1, 30) for recall in (0.5, 0.99)]
    settings += [Setting(3, 1, 0.9), Setting(3, 5, 0.8, "random sizes"), Setting(10, 1, 0.3)]
    return _table([*settings, Setting(10, 1, 0.97), Setting(10, 30, 0.8, "random sizes")])


def many_study():
    settings = [Setting(100, 1, recall) for recall in (0.1, 0.7, 0.995)]
    settings += [Setting(100, 30, recall, "random sizes") for recall in (0.3, 0.99)]
    return _table([*settings, Setting(1000, 1, 0.7), Setting(1000, 1, 0.7, "random sizes")])


def design_study():
    settings = [Setting(size, 10, 0.8, "weights by class") for size in (3, 100)]
    settings += [Setting(size, 1, 0.8, "weights by prediction") for size in (4, 100)]
    return _table([*settings, *(Setting(size, 1, 0.8, "clusters") for size in (10, 100))])


def _with_strays(size, recall):
    """Three classes. Three errors in ten are one of 20 labels that are never true."""
    random, truth, found = np.random.default_rng(0), np.arange(3).repeat(size), []
    for seed in range(SAMPLES):
        other = (truth + random.integers(1, 3, len(truth))) % 3
        wrong = np.where(random.random(len(truth)) < 0.3, random.integers(3, 23, len(truth)), other)
        answers = np.where(random.random(len(truth)) < recall, truth, wrong)
        labels, codes = np.unique(np.r_[truth, answers], return_inverse=True)
        classifier = Classifier("", "", codes[len(truth) :])
        sample = ClassSample(Cases(truth), (classifier,), labels=tuple(map(str, labels))).merged()
        estimator = AverageEstimator(Design(), sample, Confidence(seed=seed))
        found += estimator.estimates([AVERAGES["macro_recall"]])
    return [str(size), f"{recall:.0%}", coverage(found, recall)]


def stray_study():
    settings = ((10, 0.9), (30, 0.5), (100, 0.35), (100, 0.95))
    rows = [_with_strays(*setting) for setting in settings]
    return table(["Cases in a class", "Recall", "`macro_recall`"], rows)
