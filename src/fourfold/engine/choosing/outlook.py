"""What a chosen threshold will do on new data: repeat the choice on resamples, test on the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.core.confusion import Array, Counts, Table
from fourfold.core.estimate import Estimate
from fourfold.core.figures import Performance
from fourfold.core.rule import Rule
from fourfold.core.sample import Sample
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.engine.choosing.search import Search
from fourfold.engine.measures import NEED_NO_TRUTH, Measures
from fourfold.stats.bootstrap import Optimism, coarse_steps
from fourfold.stats.draws import central_limits
from fourfold.stats.sorted_scores import Sweep

ROUNDS = 400
_STOPS_FOR_A_CLASS = 80


@dataclass(frozen=True)
class OutOfBagSummary:
    optimism: Optimism
    # The objective on all the cases that the rounds left out, each at its round's pick.
    pooled: float
    # The entries of the sweep between which the resamples chose.
    steps: tuple[int, int]
    # For each rule of the search, the share of the rounds whose left-out cases satisfied it.
    rates: tuple[float, ...]


def out_of_bag_summary(
    estimator: Estimator, sweep: Sweep, search: Search, chosen: int, of_each: Sequence[Rule]
) -> OutOfBagSummary:
    confidence, ranking, design = search.confidence, estimator.ranking, estimator.design
    steps = coarse_steps(ranking, sweep, chosen)
    repeated, place = _as_a_whole(search, of_each, sweep, chosen), steps.searchsorted(chosen)
    picks, tests, controls = [], [], []
    for bags, rests in design.resamples(ranking, sweep.thresholds[steps], ROUNDS, confidence.seed):
        entries = np.resize(steps, len(bags.thresholds))
        if len(best := repeated.at(entries).best_of_each(bags, len(steps))):
            picks += entries[best].tolist()
            tests.append(rests.at(best))
            controls.append(rests.at(best - best % len(steps) + place))
    if not tests:
        unknown = Optimism(math.nan, math.nan) if chosen else Optimism()
        return OutOfBagSummary(unknown, math.nan, (chosen, chosen), (math.nan,) * len(search.rules))
    tested, picked, optimism = Sweep.joined(tests), np.array(picks), Optimism()
    # What never alerts does just the same on new data.
    if chosen:
        there = Table(*(cell[chosen] for cell in sweep.table))
        control = Sweep.joined(controls).table
        optimism = Optimism.of(there, sweep.at(picked).table, control, tested.table)
    rates = []
    for rule in search.rules:
        values = tested.values(rule.ref, search.prevalence)
        values = values[~np.isnan(values)]
        rates.append(float(np.mean(rule.shortfall(values) <= 0)) if len(values) else math.nan)
    apparent = estimator.estimate(search.objective, search.prevalence)
    similar = _about_as_good(sweep, search, chosen, picked, apparent)
    # Pooling the rounds' counts gives a mean even where single rounds are undefined or infinite.
    return OutOfBagSummary(
        optimism, float(search.values(tested.pooled())[0]), similar, tuple(rates)
    )


def _as_a_whole(search: Search, of_each: Sequence[Rule], sweep: Sweep, chosen: int) -> Search:
    """With each rule on the groups replaced by the bound that it puts on all the cases here.

    The groups are not resampled. Held as they are, they would give every round the same pick, and
    hide that it stops just short of a case that breaks the rule.
    """
    if not search.in_groups:
        return search
    allowed = np.r_[np.flatnonzero(search.in_groups["worse limit"] == 0), chosen]
    rules = list(search.rules)
    for rule in of_each:
        values = search.at(allowed).values(sweep.at(allowed), rule.ref)
        if math.isfinite(bound := (np.fmin if rule.at_least else np.fmax).reduce(values)):
            rules.append(replace(rule, bound=float(bound), on_value=True))
    return replace(search, rules=rules, in_groups={})


def _about_as_good(
    sweep: Sweep, search: Search, chosen: int, picks: Array, apparent: Estimate
) -> tuple[int, int]:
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
    # Cases with no truth count in the alert rate, but are in no table.
    everyone = measures.everyone if prevalence is None else None
    wider = everyone and Sweep.of(everyone.ranking, sweep.thresholds[steps[:0:-1]])
    for position, step in enumerate(steps.tolist()):
        entry = sweep.at(np.array([step]))
        counts = Counts(**{name: float(cell[0]) for name, cell in entry.table._asdict().items()})
        table = Sample.of_counts(counts, classifier.slot)
        of_table = Design().estimator(table.cases, table.classifiers[0], estimator.confidence)
        found = replace(measures, estimator=of_table, everyone=None).findings(names, prevalence)
        for name, each in found.items():
            counted = wider.at(np.array([position])) if wider and name in NEED_NO_TRUTH else entry
            if not (plain and counted is entry) and not each.estimate.is_withheld:
                value = float(counted.values(each.ref, prevalence)[0])
                found[name] = replace(each, estimate=Estimate(value))
        there = classifier if step == chosen else classifier.at_entry(sweep.thresholds, step)
        entries.append(Performance(there, found, counts))
    return entries if classifier.lower_is_positive else entries[::-1]
