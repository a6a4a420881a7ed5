"""The best threshold along a sweep, among those that satisfy the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fourfold.analysis.rules import Rule
from fourfold.analysis.settings import Settings
from fourfold.model.confusion import Array
from fourfold.model.metric import CountMetric
from fourfold.stats.count_estimator import formula_interval
from fourfold.stats.counts.cluster_sums import Clusters
from fourfold.stats.registry import COUNT_METRICS
from fourfold.stats.scores.sweep import Sweep

# Values this close are equal in exact arithmetic. Sums of fractions carry more rounding.
_TIE, _TIE_WITH_FRACTIONS = 1e-15, 1e-12
_FAR = 1e300

Judged = Literal["value", "worse limit", "better limit"]


@dataclass(frozen=True, eq=False)
class Search:
    objective: CountMetric
    settings: Settings
    whole_numbers: bool
    # With clusters: for the metric of each rule, its inflation at every entry of the sweep.
    inflation: Mapping[str, Array] = field(default_factory=dict)

    def within(self, clusters: Clusters) -> "Search":
        parameters, confidence = self.settings.parameters, self.settings.confidence
        metrics = [COUNT_METRICS[rule.metric] for rule in self.settings.rules]
        inflation = {
            metric.id: clusters.inflation_of(metric, parameters, self._at(metric), confidence)
            for metric in metrics
        }
        return replace(self, inflation=inflation)

    def at(self, entries: Array) -> "Search":
        """For these entries of the sweep."""
        return replace(self, inflation={name: f[entries] for name, f in self.inflation.items()})

    def _at(self, metric: CountMetric) -> float | None:
        return self.prevalence if metric.depends_on_prevalence else None

    @property
    def prevalence(self) -> float | None:
        return next(iter(self.settings.prevalences), None)

    def values(self, sweep: Sweep, metric: CountMetric | None = None) -> Array:
        return sweep.values(metric or self.objective, self.settings.parameters, self.prevalence)

    def best(self, sweep: Sweep) -> int | None:
        """The first entry, so the fewest alerts, among the best. None if none has a value."""
        values = self.values(sweep)
        eligible = ~np.isnan(values)
        if not eligible.any():
            return None
        eligible = self.nearest(sweep, eligible)
        gains = np.where(eligible, values if self.objective.better == "higher" else -values, np.nan)
        top = np.nanmax(gains)
        # Metrics that subtract are only as precise as their terms, which are near 1.
        scale = 0 if np.isinf(top) else max(abs(top), self.objective.bounds[0] < 0)
        tie = _TIE if self.whole_numbers else _TIE_WITH_FRACTIONS
        return int(np.argmax(gains >= top - tie * scale))

    def nearest(self, sweep: Sweep, eligible: Array) -> Array:
        """The entries that satisfy every rule, or else those that come nearest."""
        if not self.settings.rules:
            return eligible
        shortfall = self._shortfall(sweep, "value")
        if (eligible & (shortfall == 0)).any():
            eligible = eligible & (shortfall == 0)
            # A limit can satisfy a rule only where the value does.
            shortfall[eligible] = self.at(eligible)._shortfall(sweep.at(eligible), "worse limit")
        elif (plausible := self._failing_no_rule(sweep, eligible)).any():
            eligible = plausible  # the sample is only too small
        return np.asarray(eligible & (shortfall == shortfall[eligible].min()))

    def _failing_no_rule(self, sweep: Sweep, eligible: Array) -> Array:
        left = eligible.copy()
        # The limits of a ratio are slow to find, so those rules see only what the others leave.
        for rule in sorted(self.settings.rules, key=lambda r: COUNT_METRICS[r.metric].bounds[1]):
            with np.errstate(all="ignore"):
                limits = self.at(left)._judged(sweep.at(left), rule, "better limit")
                left[left] = rule.shortfall(limits) <= 0
            if not left.any():
                break
        return left

    def _shortfall(self, sweep: Sweep, judged: Judged) -> Array:
        """The sum over the rules of the distance to the bound, relative to it if it is above 1."""
        total = np.zeros(len(sweep.thresholds))
        for rule in self.settings.rules:
            with np.errstate(all="ignore"):
                gap = rule.shortfall(self._judged(sweep, rule, judged)) / max(abs(rule.bound), 1)
            total += np.clip(np.where(np.isnan(gap), _FAR, gap), 0, _FAR)
        return total

    def _judged(self, sweep: Sweep, rule: Rule, judged: Judged) -> Array:
        metric = COUNT_METRICS[rule.metric]
        values = self.values(sweep, metric)
        if rule.on_value or judged == "value":
            return values
        table = sweep.table.scaled(1 / self.inflation.get(metric.id, 1))
        _method, (low, high) = formula_interval(
            metric, table, self.settings.confidence, self._at(metric)
        )
        lower = rule.at_least == (judged == "worse limit")
        return np.asarray(np.minimum(low, values) if lower else np.maximum(high, values))
