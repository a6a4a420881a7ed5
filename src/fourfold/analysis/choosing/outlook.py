"""What a chosen threshold will do on new data: repeat the choice on resamples, test on the rest."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analysis.choosing.search import Search
from fourfold.analysis.measures import Measures
from fourfold.designs.design import Design
from fourfold.designs.estimator import Estimator
from fourfold.model.confusion import Array, Counts
from fourfold.model.estimate import Estimate
from fourfold.model.figures import Performance
from fourfold.model.finding import OutOfBag
from fourfold.model.sample import Sample
from fourfold.stats.counts.draws import central_limits
from fourfold.stats.scores.resampling import coarse_steps
from fourfold.stats.scores.sweep import Sweep

ROUNDS = 400
_STOPS_FOR_A_CLASS = 80


@dataclass(frozen=True)
class Outlook:
    expected: Estimate
    # The entries of the sweep between which the resamples chose.
    steps: tuple[int, int]
    rules: tuple[OutOfBag, ...]


def outlook(
    estimator: Estimator, sweep: Sweep, search: Search, chosen: int, apparent: Estimate
) -> Outlook:
    confidence, ranking, design = search.confidence, estimator.ranking, estimator.design
    steps = coarse_steps(ranking, sweep, chosen)
    picks, tests = [], []
    for bags, rests in design.resamples(ranking, sweep.thresholds[steps], ROUNDS, confidence.seed):
        entries = np.resize(steps, len(bags.thresholds))
        if len(best := search.at(entries).best_of_each(bags, len(steps))):
            picks += entries[best].tolist()
            tests.append(rests.at(best))
    # Pooling the rounds' counts gives a mean even where single rounds are undefined or infinite.
    tested = Sweep.joined(tests or [sweep.at(np.array([chosen]))])
    value = float(search.values(tested.pooled())[0])
    expected = Estimate.undefined("too_few_cases")
    if tests and not math.isnan(value):
        # Choosing can only flatter: doing better on new data is an accident of the resamples.
        value = (min if search.maximises else max)(value, apparent.value)
        # The ordinary interval, with its worse limit moved by as much as the choice flattered.
        flattery = value - apparent.value if math.isfinite(apparent.value) else 0.0
        low, high = apparent.low + min(flattery, 0), apparent.high + max(flattery, 0)
        expected = Estimate.within(value, low, high, "out_of_bag", search.objective.metric.bounds)
    held = []
    for rule in search.rules:
        values = search.values(tested, rule.ref)
        values = values[~np.isnan(values)]
        rate = float(np.mean(rule.shortfall(values) <= 0)) if len(values) else math.nan
        held.append(OutOfBag(float(search.values(tested.pooled(), rule.ref)[0]), rate))
    similar = _about_as_good(sweep, search, chosen, np.array(picks), apparent)
    return Outlook(expected, similar, tuple(held))


def _about_as_good(
    sweep: Sweep, search: Search, chosen: int, picks: Array, apparent: Estimate
) -> tuple[int, int]:
    if not len(picks):
        return chosen, chosen
    first, last = central_limits(picks, search.confidence)
    steps = np.arange(min(first, chosen), max(last, chosen) + 1)
    between = sweep.at(steps)
    values = search.values(between)
    worse = values < apparent.low if search.maximises else values > apparent.high
    (nearest,) = search.at(steps).nearest(between, np.atleast_2d(~np.isnan(values) & ~worse))
    steps = steps[nearest]
    return int(steps[0]), int(steps[-1])


def along_thresholds(
    measures: Measures, sweep: Sweep, chosen: int, prevalence: float | None, names: tuple[str, ...]
) -> list[Performance]:
    """By rising threshold: the chosen one, both ends, and even steps through each class."""
    steps = np.arange(len(sweep.thresholds))
    if len(steps) > 2 * _STOPS_FOR_A_CLASS:
        shares = np.linspace(0, 1, _STOPS_FOR_A_CLASS)
        stops = [np.searchsorted(alerts, shares * alerts[-1]) for alerts in sweep.table[:2]]
        steps = np.unique([0, chosen, steps[-1], *np.concatenate(stops)])
    classifier, estimator, entries = measures.classifier, measures.estimator, []
    # The four counts alone give the intervals only for independent cases with fixed costs.
    plain = estimator.design.is_plain and estimator.cases.cost is None
    for step in steps.tolist():
        entry = sweep.at(np.array([step]))
        counts = Counts(**{name: float(cell[0]) for name, cell in entry.table._asdict().items()})
        table = Sample.of_counts(counts, classifier.slot)
        of_table = Design().estimator(table.cases, table.classifiers[0], estimator.confidence)
        found = replace(measures, estimator=of_table).findings(names, prevalence)
        for name, each in () if plain else found.items():
            value = float(entry.values(each.ref, prevalence)[0])
            found[name] = replace(each, estimate=Estimate(value))
        entries.append(Performance(classifier.at_entry(sweep.thresholds, step), found, counts))
    return entries if classifier.lower_is_positive else entries[::-1]
