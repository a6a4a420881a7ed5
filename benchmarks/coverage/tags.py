"""The averages of cases that have several labels, whose truths and errors go together."""

import numpy as np
from sklearn.metrics import f1_score

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table

SAMPLES, POPULATION = 600, 300_000
# Labels, cases, the share of the luck that a case's labels have in common, and the noise.
SETTINGS = [(3, 50, 0.0, 0.6), (3, 200, 0.8, 0.6), (8, 200, 0.8, 0.6), (20, 1000, 0.8, 0.3)]


def drawn(random, labels, size, shared, noise):
    def normal():
        own = random.normal(size=(size, labels))
        return np.sqrt(shared) * random.normal(size=(size, 1)) + np.sqrt(1 - shared) * own

    latent = normal() - np.linspace(0.2, 1.4, labels)
    return latent > 0, latent + noise * normal() > 0


def study():
    rows = []
    for seed, (labels, size, *luck) in enumerate(SETTINGS):
        random = np.random.default_rng(seed)
        population = drawn(random, labels, POPULATION, *luck)
        micro, macro = (f1_score(*population, average=each) for each in ("micro", "macro"))
        found = []
        for _ in range(SAMPLES):
            truth, pred = drawn(random, labels, size, *luck)
            result = ff.evaluate_classes(truth, pred)
            found.append(
                (result.micro_f1, result.macro_f1, ff.evaluate(truth.ravel(), pred.ravel()).f1)
            )
        cells = map(coverage, zip(*found, strict=True), (micro, macro, micro))
        rows.append([f"{labels}, {size:,}, {luck[0]:.0%}", *cells])
    header = ["Labels, cases, shared luck", "`micro_f1`", "`macro_f1`", "Labels as separate cases"]
    return table(header, rows)
