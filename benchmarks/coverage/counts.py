"""Every default interval for a metric from counts, on multinomial samples."""

from functools import cache
from itertools import product

import numpy as np

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table
from fourfold.core.confusion import Table
from fourfold.core.metric import Parameters
from fourfold.stats.registry import COUNT_METRICS

SAMPLES = 4000
PARAMETERS = Parameters(beta=2, cost_fn=10, cost_fp=1)
SETTINGS = list(product((0.5, 0.05), (30, 100, 1000)))
ROWS = [(name, None) for name, metric in COUNT_METRICS.items() if not metric.is_amount]
ROWS += [(name, 0.01) for name, metric in COUNT_METRICS.items() if metric.depends_on_prevalence]


@cache
def estimates(tp, fp, fn, tn):
    result = ff.from_counts(tp=tp, fp=fp, fn=fn, tn=tn, **PARAMETERS._asdict())
    return [(result.at_prevalence(at) if at else result)[name] for name, at in ROWS]


def column(recall, specificity, prevalence, size):
    population = Table.of(recall, 1 - specificity, 1 - recall, specificity).at_prevalence(
        prevalence
    )
    samples = np.random.default_rng(0).multinomial(size, population, SAMPLES)
    by_metric = zip(*(estimates(*sample) for sample in samples.tolist()), strict=True)
    return [
        coverage(found, COUNT_METRICS[name].value(population, PARAMETERS, at))
        for (name, at), found in zip(ROWS, by_metric, strict=True)
    ]


def study():
    names = [f"`{name}`" + (f" at {at:.0%}" if at else "") for name, at in ROWS]
    header = ["Prevalence, n", *(f"{prevalence:.0%}, {size:,}" for prevalence, size in SETTINGS)]
    parts = []
    for recall, specificity in ((0.95, 0.95), (0.7, 0.9)):
        columns = [column(recall, specificity, *setting) for setting in SETTINGS]
        parts += [
            f"Recall {recall}, specificity {specificity}:",
            table(header, zip(names, *columns, strict=True)),
        ]
    return "\n\n".join(parts)
