"""Whether what `choose_threshold` expects on new data is what its threshold really does."""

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


CHOICES = {
    "Youden": {"optimize": "youden"},
    "F1": {"optimize": "f1"},
    "A miss costs 5": {"cost_fn": 5},
    "Specificity, with `recall.value>=0.9`": {
        "optimize": "specificity",
        "require": "recall.value>=0.9",
    },
    "Specificity, with `recall>=0.8`": {"optimize": "specificity", "require": "recall>=0.8"},
    "Recall, with `specificity.value>=0.9`": {
        "optimize": "recall",
        "require": "specificity.value>=0.9",
    },
}
# Positives, negatives and AUC.
SIZES = (30, 30, 0.7), (30, 300, 0.85), (30, 1000, 0.95)
RATES_HEADER = [
    "Error of the apparent recall",
    "Error of the expected recall",
    "Its coverage",
    "Error of the expected specificity",
    "Its coverage",
]


def independent(random, positives, negatives, auc):
    truth = np.arange(positives + negatives) < positives
    return truth, random.normal(size=len(truth)) + binormal.separation(auc) * truth, {}


def clustered(random, positives, negatives, auc):
    """Three cases to a cluster, with a correlation of 0.5."""
    truth = np.arange(positives + negatives) < positives
    cluster = np.arange(len(truth)) // 3
    noise = binormal.correlated(random, random.normal(size=len(truth))[cluster], np.sqrt(0.5))
    return truth, noise + binormal.separation(auc) * truth, {"cluster": cluster}


def _checked(random, positives, negatives, auc):
    """All the cases with a high score, and a third of the others."""
    truth, score, _ = independent(random, positives, negatives, auc)
    return truth, score, score > 1, (score > 1) | (random.random(len(truth)) < 1 / 3)


def weighted(random, *size):
    truth, score, high, checked = _checked(random, *size)
    return truth[checked], score[checked], {"weight": np.where(high, 1, 3)[checked]}


def partly_labelled(random, *size):
    truth, score, high, checked = _checked(random, *size)
    return np.where(checked, truth, np.nan), score, {"pred": high, "partly_labelled": True}


def in_groups(random, *size):
    truth, score, _ = independent(random, *size)
    return truth, score, {"by": np.arange(len(truth)) % 3}


def rates(positives, negatives, auc, options, sample=independent):
    """Errors are in points, against the true rates at the chosen threshold."""
    random, found = np.random.default_rng([positives, negatives, 7]), []
    for _ in range(SAMPLES):
        truth, score, design = sample(random, positives, negatives, auc)
        try:
            choice = ff.choose_threshold(truth, score, **options, **design)
        except ff.InputError as refusal:
            # By chance, the labels of a few samples look uneven.
            if refusal.code != "undermined":
                raise
            continue
        true = ndtr([binormal.separation(auc) - choice.threshold, choice.threshold])
        found.append([choice.recall.value - true[0]])
        for name, rate in zip(("recall", "specificity"), true, strict=True):
            each = choice.on_new_data[name]
            found[-1] += [each.value - rate, each.low <= rate <= each.high, each.high - each.low]
    apparent, *means = np.mean(found, axis=0)
    cells = [f"{100 * apparent:+.1f}"]
    for error, held, width in np.reshape(means, (2, 3)):
        cells += [f"{100 * error:+.1f}", f"{shown(100 * held, 93)} ({width:.2f})"]
    return cells


def _sample(positives, negatives, auc):
    return f"{positives} and {negatives:,}, AUC {auc:.2f}"


def rates_study():
    rows = [(name, size) for name in CHOICES for size in SIZES]
    rows += [(name, (n, 300, 0.85)) for name in list(CHOICES)[::3] for n in (15, 100)]
    return table(
        ["Best for", "Positives and negatives", *RATES_HEADER],
        [[name, _sample(*size), *rates(*size, CHOICES[name])] for name, size in rows],
    )


def design_study():
    youden = CHOICES["Youden"]
    in_each = {"optimize": "specificity", "require_each": "recall.value>=0.8"}
    rows = {
        "Youden, clusters of 3": (90, youden, clustered),
        "Youden, weights": (40, youden, weighted),
        "Youden, partly labelled": (40, youden, partly_labelled),
        "Specificity, with `recall.value>=0.8` in 3 groups": (30, in_each, in_groups),
    }
    return table(
        ["Best for", "Positives and negatives", *RATES_HEADER],
        [[name, _sample(n, 300, 0.85), *rates(n, 300, 0.85, *s)] for name, (n, *s) in rows.items()],
    )
