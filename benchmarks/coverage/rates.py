"""The interval of a true rate, and how often `validation_conflicts` fires on sound data.

`tools_study` needs: pip install ppi-python==0.2.3 judgy==0.1.0
"""

import math
from functools import cache
from itertools import product

import numpy as np
from scipy import special

import fourfold as ff
from benchmarks.coverage.scoring import coverage, mean_width, shown
from benchmarks.pages import table
from fourfold.core.estimate import Confidence
from fourfold.stats import prevalence
from fourfold.stats.proportions import difference_limits, jeffreys

SAMPLES, RATES = 1000, (0, 0.01, 0.05, 0.2, 0.5)
# Recall and specificity; then the validation's positives and negatives, and the cases.
CLASSIFIERS = ((0.9, 0.95), (0.75, 0.85))
SIZES = ((10, 50, 1000), (100, 100, 1_000_000), (20, 1000, 10_000), (200, 200, 200))


@cache
def corrected(alerts, total, tp, fp, fn, tn, intervals="default"):
    counts = ff.Counts(tp=tp, fp=fp, fn=fn, tn=tn)
    return ff.true_rate(alerts=alerts, total=total, validation=counts, intervals=intervals)


def conflicts(results):
    codes = ([each.code for each in result.cautions] for result in results)
    return 100 * sum("validation_conflicts" in found for found in codes) / len(results)


def draws(random, recall, specificity, rate, positives, negatives, cases, samples):
    """The arguments of `corrected`, for each sample."""
    tp = random.binomial(positives, recall, samples)
    fp = random.binomial(negatives, 1 - specificity, samples)
    alerts = random.binomial(cases, rate * recall + (1 - rate) * (1 - specificity), samples)
    return np.column_stack(
        [alerts, 0 * tp + cases, tp, fp, positives - tp, negatives - fp]
    ).tolist()


def measured(samples, rate):
    """The coverage and the conflicts, by the formulas of `true_rate` on all the samples at once."""
    alerts, total, tp, fp, fn, tn = np.array(samples, float).T
    fractions = (alerts, total), (tp, tp + fn), (fp, fp + tn)

    def shares(confidence):
        return [prevalence.Bounded(x / n, *jeffreys(x, n, confidence)) for x, n in fractions]

    q, s, f = shares(Confidence())
    with np.errstate(all="ignore"):
        low, high = prevalence.corrected_limits(q, s, f)
    held = (low <= rate) & (rate <= high) | ~prevalence.beats_chance(s, f)
    width = np.where(prevalence.beats_chance(s, f), high.clip(0, 1) - low.clip(0, 1), 1)
    q, s, f = shares(Confidence(0.98, exact=True))
    fired = (difference_limits(q, f)[1] < 0) | (difference_limits(q, s)[0] > 0)
    given = s.value > f.value
    return f"{shown(100 * held[given].mean(), 93)} ({mean_width(width[given])})", 100 * fired.mean()


def row(classifier, sizes):
    random = np.random.default_rng(0)
    found = (measured(draws(random, *classifier, r, *sizes, 4 * SAMPLES), r) for r in RATES)
    cells, fired = zip(*found, strict=True)
    names = [", ".join(map(str, classifier)), f"{sizes[0]:,} + {sizes[1]:,}", f"{sizes[2]:,}"]
    return [*names, *cells, f"{fired[0]:.1f}", f"{max(fired[1:]):.1f}"]


def study():
    header = ["Recall, specificity", "Validation", "Cases", *(f"{rate:.0%}" for rate in RATES)]
    header += ["Conflicts at 0%", "Conflicts, worst other"]
    return table(header, [row(*setting) for setting in product(CLASSIFIERS, SIZES)])


def flagged(random, truth, shared=0.0):
    """With a recall of 0.9 and a specificity of 0.9. `shared` is half the noise's variance."""
    noise = random.normal(size=len(truth))
    noise = (noise + shared) / math.sqrt(2) if np.ndim(shared) else noise
    return noise + special.ndtri(0.9) * np.where(truth, 1, -1) > 0


def clustered(random, rate):
    def sample(clusters, share):
        cluster = np.arange(clusters).repeat(5)
        truth = random.random(len(cluster)) < share
        return truth, flagged(random, truth, random.normal(size=clusters)[cluster]), cluster

    truth, pred, cluster = sample(60, 0.4)
    validation = ff.evaluate(truth, pred, cluster=cluster)
    _truth, pred, cluster = sample(400, rate)
    return ff.true_rate(pred, cluster=cluster, validation=validation)


def by_verdict(random, rate, weighted):
    truth = random.random(1500) < 0.15
    pred = flagged(random, truth)
    checked = random.random(1500) < np.where(pred, 0.5, 0.1)
    if weighted:
        weight = np.where(pred, 2, 10)[checked]
        validation = ff.evaluate(truth[checked], pred[checked], weight=weight)
    else:
        validation = ff.evaluate(np.where(checked, truth, np.nan), pred, partly_labelled=True)
    alerts = random.binomial(5000, 0.1 + 0.8 * rate)
    return ff.true_rate(alerts=alerts, total=5000, validation=validation)


def in_groups(random, rate):
    pred = flagged(random, random.random(2000) < rate)
    tp, fp = random.binomial([100, 500], [0.9, 0.1]).tolist()
    counts = ff.Counts(tp=tp, fp=fp, fn=100 - tp, tn=500 - fp)
    return ff.true_rate(pred, by=np.arange(2000) % 10, validation=counts)


def design_study():
    designs = {
        "Both in clusters of 5": clustered,
        "Labels by verdict, `--weight`": lambda *draw: by_verdict(*draw, weighted=True),
        "Labels by verdict, `--partly-labelled`": lambda *draw: by_verdict(*draw, weighted=False),
        "One of 10 groups": in_groups,
    }
    rows, rates = [], (0, 0.05, 0.4)
    for name, design in designs.items():
        random, cells, fired = np.random.default_rng(0), [], []
        for rate in rates:
            results = [design(random, rate) for _ in range(SAMPLES // 2)]
            cells.append(coverage([(each.groups or [each])[0].rate for each in results], rate))
            fired.append(conflicts(results))
        rows.append([name, *cells, f"{max(fired):.1f}"])
    return table(["True rate", *(f"{rate:.0%}" for rate in rates), "Conflicts, worst"], rows)


def gap_row(classifier, sizes):
    """The coverage of `gaps.rate`, by the formulas of `true_rate` on all the samples at once."""
    (positives, negatives, cases), (recall, specificity) = sizes, classifier
    cells, clipped = [], []
    for rates in ((0.2, 0.2), (0.4, 0.2), (0.03, 0), (1, 0.9)):
        random = np.random.default_rng(0)
        first, second = (
            np.array(draws(random, recall, specificity, rate, *sizes, 4 * SAMPLES), float).T
            for rate in rates
        )
        fractions = (
            (first[0], cases),
            (second[0], cases),
            (first[2], positives),
            (first[3], negatives),
        )
        a, b, s, f = (
            prevalence.Bounded(x / n, *jeffreys(x, n, Confidence())) for x, n in fractions
        )
        with np.errstate(all="ignore"):
            low, high = prevalence.gap_limits(a, b, s, f, 0, 0)
        beats, given = prevalence.beats_chance(s, f), s.value > f.value
        low, high = np.where(beats, low, -1)[given], np.where(beats, high, 1)[given]
        gap = rates[0] - rates[1]
        held = shown(100 * np.mean((low <= gap) & (gap <= high)), 93)
        cells.append(f"{held} ({mean_width(high - low)})")
        clipped.append(np.mean((b.value <= f.value) | (a.value >= s.value)))
    names = [", ".join(map(str, classifier)), f"{positives:,} + {negatives:,}", f"{cases:,}"]
    return [*names, *cells, f"{max(clipped):.0%}"]


def gap_study():
    header = ["Recall, specificity", "Validation", "Cases in a group"]
    header += ["20% and 20%", "40% and 20%", "3% and 0%", "100% and 90%", "Clipped, most"]
    sizes = (50, 150, 20_000), (50, 50, 200), (300, 300, 2000)
    judges = (0.9, 0.94), (0.75, 0.85), (0.7, 0.65)
    return table(header, [gap_row(*setting) for setting in product(judges, sizes)])


def other_tools(alerts, total, tp, fp, fn, tn, shifted):
    """The limits of ppi_py, then of judgy; NaN where one refuses the sample."""
    import judgy
    import ppi_py

    truth, pred = (np.repeat(pattern, [tp, fp, fn, tn]) for pattern in ([1, 0, 1, 0], [1, 1, 0, 0]))
    cases = np.repeat([1, 0], [alerts, total - alerts])
    if shifted:
        try:
            yield ppi_py.ppi_distribution_label_shift_ci(
                truth, pred, cases, 2, np.array([0, 1]), alpha=0.05, return_counts=False
            )
        except ValueError:
            yield math.nan, math.nan
    else:
        yield np.ravel(ppi_py.ppi_mean_ci(truth * 1.0, pred * 1.0, cases * 1.0, alpha=0.05))
    try:
        yield judgy.estimate_success_rate(truth, pred, cases, bootstrap_iterations=200)[1:]
    except ValueError:
        yield math.nan, math.nan


def scored(limits, rate):
    low, high = np.clip(np.array(limits, float), 0, 1).T
    given = ~np.isnan(low)
    held = shown(100 * np.mean((low <= rate)[given] & (rate <= high)[given]), 93)
    return f"{held} ({100 * np.median((high - low)[given]):.1f})"


def tools_row(rate, labels, cases, shifted):
    random, samples, found = np.random.default_rng(0), 200, []
    np.random.seed(0)  # noqa: NPY002 - judgy draws from the global generator
    positives = np.full(samples, labels // 2) if shifted else random.binomial(labels, rate, samples)
    for each in draws(random, 0.9, 0.95, rate, positives, labels - positives, cases, samples):
        # Every tool is then judged on the same samples: those that have a rate to give.
        ours = [corrected(*each, intervals).rate for intervals in ("default", "classic")]
        if not math.isnan(ours[0].value):
            found.append([*((one.low, one.high) for one in ours), *other_tools(*each, shifted)])
    validation = f"{labels}, half positive" if shifted else f"{labels}, at random"
    cells = (scored(limits, rate) for limits in zip(*found, strict=True))
    return [f"{rate:.0%}", validation, f"{cases:,}", len(found), *cells]


def tools_study():
    settings = [(0.02, 50, 5000, False), (0.2, 200, 5000, False), (0.2, 500, 200, False)]
    rows = [tools_row(*each) for each in (*settings, (0.2, 200, 5000, True))]
    header = [
        "True rate",
        "Validation",
        "Cases",
        "Samples",
        "fourfold",
        "`classic`",
        "ppi_py",
        "judgy",
    ]
    return table(header, rows)
