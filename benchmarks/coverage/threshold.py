"""Whether the cost that `choose_threshold` expects is the cost that its threshold really has."""

import numpy as np
from scipy.special import ndtr

import fourfold as ff
from benchmarks.coverage import binormal
from benchmarks.coverage.scoring import shown
from benchmarks.pages import table

SAMPLES, PREVALENCE, COST_FN = 500, 0.05, 20


def row(size, auc):
    random, found = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        choice = ff.choose_threshold(
            *binormal.sample(random, size, PREVALENCE, auc), cost_fn=COST_FN
        )
        missed = ndtr(choice.threshold - binormal.separation(auc))
        true = COST_FN * PREVALENCE * missed + (1 - PREVALENCE) * ndtr(-choice.threshold)
        expected = choice.objective.expected
        held = expected.low <= true <= expected.high
        found.append(
            (
                true,
                choice.objective.apparent,
                expected.value,
                held,
                (expected.high - expected.low) / true,
            )
        )
    true, apparent, expected, held, width = np.mean(found, axis=0)
    biases = (f"{estimate / true - 1:+.1%}" for estimate in (apparent, expected))
    return [f"{size:,} rows, AUC {auc:.2f}", *biases, f"{shown(100 * held, 93)} ({width:.2f})"]


def study():
    header = ["Sample", "Bias of the apparent cost", "Bias of the expected cost", "Its coverage"]
    return table(
        header,
        [row(2000, 0.8), row(2000, float(ndtr(np.sqrt(2)))), row(400, 0.92), row(20_000, 0.92)],
    )
