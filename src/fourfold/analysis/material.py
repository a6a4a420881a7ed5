"""Computing what the charts and sliders of a report show."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from fourfold.analysis.curves import curve
from fourfold.analysis.document import estimate_dict
from fourfold.analysis.measures import Measures
from fourfold.analysis.scoring import threshold_json
from fourfold.model.cases import Cases
from fourfold.model.confusion import Counts
from fourfold.model.estimate import Estimate
from fourfold.report.material import Material, SideMaterial
from fourfold.stats.registry import COUNT_METRICS
from fourfold.stats.scores.sweep import Sweep

_STOPS_FOR_A_CLASS = 80


def material(document: dict[str, Any], sides: Mapping[str, Measures]) -> Material:
    return Material(
        document,
        {
            name: SideMaterial(partial(curve, side), partial(_at, side))
            for name, side in sides.items()
        },
    )


def _at(measures: Measures, prevalence: float | None, names: tuple[str, ...]) -> dict[str, Any]:
    metrics = filter(measures.applies, map(COUNT_METRICS.__getitem__, names))
    return {metric.id: estimate_dict(measures.estimate(metric, prevalence)) for metric in metrics}


def along_thresholds(
    measures: Measures, sweep: Sweep, chosen: int, names: tuple[str, ...]
) -> list[dict[str, Any]]:
    """By rising threshold: the chosen one, both ends, and even steps through each class."""
    steps = np.arange(len(sweep.thresholds))
    if len(steps) > 2 * _STOPS_FOR_A_CLASS:
        shares = np.linspace(0, 1, _STOPS_FOR_A_CLASS)
        stops = [np.searchsorted(alerts, shares * alerts[-1]) for alerts in sweep.table[:2]]
        steps = np.unique([0, chosen, steps[-1], *np.concatenate(stops)])
    sweep, scoring, settings = sweep.at(steps), measures.scoring, measures.settings
    prevalence, entries = next(iter(settings.prevalences), None), []
    # The four counts alone give the intervals only for independent cases with fixed costs.
    plain = measures.cases.columns().keys().isdisjoint({"weight", "cluster", "cost"})
    for position in range(len(steps)):
        entry = sweep.at(np.array([position]))
        counts = {name: float(cell[0]) for name, cell in entry.table._asdict().items()}
        metrics = _at(measures.with_cases(Cases.of_counts(Counts(**counts))), prevalence, names)
        for name in () if plain else metrics:
            value = entry.values(COUNT_METRICS[name], settings.parameters, prevalence)[0]
            metrics[name] = estimate_dict(Estimate(float(value)))
        threshold = threshold_json(scoring.threshold_at(sweep, position))
        entries.append({"threshold": threshold, "counts": counts, "metrics": metrics})
    return entries if scoring.lower_is_positive else entries[::-1]
