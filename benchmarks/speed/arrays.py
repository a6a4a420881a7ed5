"""Arrays in memory, beside scikit-learn, rapidstats and the least that the work could take."""

import timeit
import tracemalloc

import numpy as np
import rapidstats
from sklearn import metrics as sklearn

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.ratios import over, ratio
from fourfold import metrics
from fourfold.stats.registry import COUNT_METRICS

SIZE = 10_000_000


def sample(size, prevalence):
    random = np.random.default_rng(0)
    truth = random.random(size) < prevalence
    score = 1 / (1 + np.exp(1 - random.normal(size=size) - 2 * truth))
    return truth, score >= 0.5, score


def seconds(work, repeats, calls=1):
    return min(timeit.repeat(work, number=calls, repeat=repeats)) / calls


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def rows(
    variants, scikit=None, rapid=None, floor=None, aims=(None, None), calls=1, most=(None, None)
):
    """Each piece of work returns its answer. `aims` are for the first variant, `most` for each."""
    works = [work for work in (*variants.values(), scikit, rapid) if work]
    answers = [work() for work in works]
    np.testing.assert_allclose(answers, [answers[0]] * len(works), rtol=1e-9)
    peers = [scikit and seconds(scikit, 2, calls), rapid and seconds(rapid, 5, calls)]
    least = floor and seconds(floor, 5)
    for (name, work), limit in zip(variants.items(), most, strict=False):
        ours = seconds(work, 7, calls)
        against = (ratio(t, ours, aim) if t else "" for t, aim in zip(peers, aims, strict=True))
        yield [
            name,
            f"{ours * 1e3:.3g}",
            *against,
            over(ours, least, limit) if least else "",
            peak_megabytes(work),
        ]
        aims = (None, None)


def confusion(name, truth, pred, aims):
    def cells(counts):
        return [counts.tn, counts.fp, counts.fn, counts.tp]

    return rows(
        {
            f"`confusion_matrix`, {name}": lambda: metrics.confusion_matrix(truth, pred).ravel(),
            "… by `evaluate`": lambda: cells(ff.evaluate(truth, pred).counts),
        },
        lambda: sklearn.confusion_matrix(truth, pred).ravel(),
        lambda: cells(rapidstats.metrics.confusion_matrix(truth, pred)),
        lambda: (truth.view(np.uint8).max(), pred.view(np.uint8).max()),
        aims,
        most=(2 if truth.dtype == bool else 1.5, None),
    )


def long_arrays(prevalence):
    truth, pred, score = sample(SIZE, prevalence)
    labels, share = truth.astype(np.int64), f"{prevalence:.0%} positive"
    yield from confusion(f"int64, {share}", labels, pred.astype(np.int64), (50, 3))
    yield from confusion(f"bool, {share}", truth, pred, (None, 10))
    yield from rows(
        {
            f"`roc_auc_score`, {share}": lambda: metrics.roc_auc_score(labels, score),
            "… by `evaluate`, with its interval": lambda: (
                ff.evaluate(labels, score=score).roc_auc.value
            ),
        },
        lambda: sklearn.roc_auc_score(labels, score),
        lambda: rapidstats.metrics.roc_auc(labels, score),
        lambda: np.sort(score),
        (20, 4),
        most=(None, 1.6),
    )


def ten_classes():
    random = np.random.default_rng(0)
    truth, guess = random.integers(10, size=(2, SIZE))
    pred = np.where(random.random(SIZE) < 0.8, truth, guess)
    return rows(
        {"`confusion_matrix`, int64, 10 classes": lambda: metrics.confusion_matrix(truth, pred)},
        lambda: sklearn.confusion_matrix(truth, pred),
        floor=lambda: (truth.view(np.uint8).max(), pred.view(np.uint8).max()),
        aims=(20, None),
    )


def short_arrays():
    truth, pred, _score = (column.astype(np.int64) for column in sample(100_000, 0.05))

    def every_interval():
        result = ff.evaluate(truth, pred, beta=2, cost_fn=10)
        return next(iter([result[name].value for name in COUNT_METRICS]))

    yield from rows(
        {"Count metrics with intervals, 100,000 rows": every_interval},
        rapid=lambda: rapidstats.Bootstrap(1000, seed=0).confusion_matrix(truth, pred).tpr[1],
        aims=(None, 20),
    )
    few = truth[:100], pred[:100]
    yield from rows(
        {"`f1_score`, 100 rows": lambda: metrics.f1_score(*few)},
        lambda: sklearn.f1_score(*few),
        aims=(20, None),
        calls=200,
    )


def measure():
    header = [
        "Work",
        "ms",
        "scikit-learn (aim)",
        "rapidstats (aim)",
        "Over the floor (aim)",
        "Peak MB",
    ]
    return table(header, [*long_arrays(0.05), *long_arrays(0.5), *ten_classes(), *short_arrays()])
