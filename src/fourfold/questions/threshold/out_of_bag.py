"""What a chosen threshold will do on new data: repeat the choice on resamples, test on the rest."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Array, Counts, Table
from fourfold.core.estimate import Estimate
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.core.row import EstimateRow
from fourfold.core.rule import Rule
from fourfold.core.sample import Sample
from fourfold.core.table import Figures, Performance
from fourfold.designs.design import Design
from fourfold.designs.estimators import CountEstimator, Estimator
from fourfold.engine.measures import NEED_NO_TRUTH, Measures
from fourfold.engine.withholding import withheld
from fourfold.questions.threshold.search import Search
from fourfold.stats.bootstrap import Optimism, coarse_steps
from fourfold.stats.draws import Cells, central_limits
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import Sweep, with_own_costs
from fourfold.stats.two_phase import Strata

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
        found = replace(measures, estimator=of_table, everyone=None).rows_named(names, prevalence)
        for name, each in found.items():
            counted = wider.at(np.array([position])) if wider and name in NEED_NO_TRUTH else entry
            if not (plain and counted is entry) and not each.estimate.is_withheld:
                value = float(counted.values(each.ref, prevalence)[0])
                found[name] = replace(each, estimate=Estimate(value))
        there = classifier if step == chosen else classifier.at_entry(sweep.thresholds, step)
        entries.append(Performance(there, found, counts))
    return entries if classifier.lower_is_positive else entries[::-1]


METHOD = "out_of_bag"


def is_corrected(metric: Metric) -> bool:
    """Whether it is a rate or a ratio that depends on the threshold."""
    return isinstance(metric, CountMetric) and not metric.is_amount and metric.id != "prevalence"


@dataclass(frozen=True, eq=False)
class OnNewData:
    measures: Measures
    optimism: Optimism
    _known: dict[object, Estimate] = field(default_factory=dict)

    def row(self, apparent: EstimateRow) -> EstimateRow:
        """What is undefined or withheld on these cases is so on new data too."""
        if not is_corrected(apparent.metric) or math.isnan(apparent.value):
            return apparent
        ref, prevalence = key = apparent.ref, apparent.metric.applied(apparent.prevalence)
        if key not in self._known:
            self._known[key] = self._estimate(ref, prevalence, apparent.estimate)
        return withheld(replace(apparent, estimate=self._known[key]), self.measures.cautions)

    def figures(self, apparent: Figures, expected: Callable[[EstimateRow], EstimateRow]) -> Figures:
        """With shares in place of counts, and each finding as `expected` gives it."""
        side = apparent.first
        corrected = replace(
            side,
            metrics={name: expected(each) for name, each in side.metrics.items()},
            counts=None,
            total_cost=None,
            shares=self.table if side.counts and self.optimism.is_known else None,
        )
        stated = tuple(self.figures(each, expected) for each in apparent.at_prevalence)
        return replace(apparent, performances=(corrected,), at_prevalence=stated)

    @property
    def counted(self) -> CountEstimator:
        return self.measures.estimator.from_counts

    @property
    def table(self) -> Table:
        return self._corrected[0].table

    @property
    def more_alerts(self) -> float:
        """Than on these cases, among as many new ones."""
        if not self.optimism.is_known:
            return 0.0
        more = self.table.predicted_positives - self.counted.table.predicted_positives
        # In a partly labelled sample the table is an estimate, and the alerts are not.
        every = self.measures.estimator_of(METRICS["alerts"], None).from_counts.table
        return float(np.clip(more, -every.predicted_positives, every.predicted_negatives))

    def _estimate(self, ref: MetricRef, prevalence: float | None, apparent: Estimate) -> Estimate:
        """The value of the corrected table, with the design's own interval.

        Its better limit comes from a table that is corrected less, since the correction is itself
        uncertain.
        """
        if not self.optimism.is_known:
            return Estimate.undefined("too_few_cases")
        counting = self.measures.estimator_of(ref.metric, prevalence)
        if counting is not self.measures.estimator:
            more = self.more_alerts / counting.from_counts.table.total
            return shifted(apparent, float(np.clip(apparent.value + more, 0, 1)), ref)
        if self.counted.has_own_costs(ref):
            return shifted(apparent, self._own_costs(ref, prevalence), ref)
        most, least = (each.estimate(ref, prevalence) for each in self._corrected)
        if math.isnan(most.low):
            return replace(most, method=most.method and METHOD)
        low, high = np.fmin(most.low, least.low), np.fmax(most.high, least.high)
        return Estimate.within(most.value, low, high, METHOD, ref.metric.bounds)

    @cached_property
    def _corrected(self) -> list[CountEstimator]:
        both = self.optimism, self.optimism.least(self.counted.table)
        return [_with_more_errors(self.counted, each) for each in both]

    def _own_costs(self, ref: MetricRef, prevalence: float | None) -> float:
        cases = self.counted.cases
        costs = np.bincount(self.counted.cell, cases.weighted(cases.cost), 4)
        _tp, fp, fn, _tn = self.optimism.corrected(costs)
        priced = with_own_costs(ref.parameters, self.table, (fn, fp))
        return float(ref.of_counts.value(self.table, priced, prevalence))


def shifted(apparent: Estimate, value: float, ref: MetricRef) -> Estimate:
    """That value, in the ordinary interval with one limit moved as far as the value was."""
    if math.isnan(apparent.low):
        return replace(apparent, value=value, method=METHOD)
    move = value - apparent.value if math.isfinite(apparent.value) else 0.0
    low, high = apparent.low + min(move, 0), apparent.high + max(move, 0)
    return Estimate.within(value, low, high, METHOD, ref.metric.bounds)


def _with_more_errors(counted: CountEstimator, optimism: Optimism) -> CountEstimator:
    """Its cells are corrected. What its clusters show stays that of the cases as they are."""
    if optimism == Optimism():
        return counted
    moved, cells = copy(counted), counted.cells
    moved.inflation = counted.inflation  # type: ignore[method-assign]
    if isinstance(cells, Strata):
        seen = optimism.corrected(cells.seen)
        moved.cells = replace(cells, seen=seen, possible=cells.possible | (seen > 0))
    else:
        assert isinstance(cells, Cells)
        totals, squares = optimism.corrected(np.array([cells.totals, cells.squares]))
        moved.cells = replace(cells, totals=totals, squares=squares)
    moved.table = Table.of(*moved.cells.totals)
    return moved
