"""The best threshold along a sweep, among those that satisfy the rules."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Table
from fourfold.core.estimate import Confidence
from fourfold.core.metric import MetricRef
from fourfold.core.rule import Rule
from fourfold.designs.estimators import Estimator
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.sorted_scores import Sweep, run_starts

# How far a rule's interval reaches at every threshold, where no formula gives it.
# It is drawn at a few thresholds, then at more wherever those leave the rule's verdict in doubt.

_FIRST_SHARES = np.array([0, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999, 1])
_ROUNDS, _IN_A_ROUND = 16, 8
# Between two thresholds, a reach is taken to stay within this share of the range of theirs.
_MOST_SLACK = 0.25


def half_widths(rule: Rule, prevalence: float | None, estimator: Estimator, sweep: Sweep) -> Array:
    """From the value to the worse limit, and to the better one: two rows along the sweep."""
    values, sign = sweep.values(rule.ref, prevalence), 1 if rule.at_least else -1
    found, drawn = np.full((2, len(values)), np.nan), np.zeros(len(values), bool)
    room = -rule.shortfall(values)
    firsts = (np.searchsorted(alerts, _FIRST_SHARES * alerts[-1]) for alerts in sweep.table[:2])
    wanted = np.r_[*firsts, len(values) - 1, np.argmax(np.nan_to_num(room, nan=-np.inf))]
    in_doubt = np.flatnonzero(room >= 0)
    for _ in range(_ROUNDS):
        for entry in np.unique(wanted).tolist():
            there = estimator.at_entry(sweep.thresholds, entry).estimate(rule.ref, prevalence)
            limits = np.array([there.low, there.high])[::sign]
            with np.errstate(invalid="ignore"):
                found[:, entry], drawn[entry] = np.abs(limits - values[entry]), True
        in_doubt = in_doubt[~drawn[in_doubt]]
        least, most = _between(found[0], np.flatnonzero(drawn), in_doubt, sweep)
        in_doubt = in_doubt[~((room[in_doubt] < least) | (room[in_doubt] >= most))]
        if not len(in_doubt):
            break
        wanted = in_doubt[np.linspace(0, len(in_doubt) - 1, _IN_A_ROUND).astype(int)]
    for row in found:
        if len(known := np.flatnonzero(np.isfinite(row))):
            row[~drawn] = np.interp(np.flatnonzero(~drawn), known, row[known])
    # What stays in doubt is not taken to pass.
    found[0, in_doubt] = _between(found[0], np.flatnonzero(drawn), in_doubt, sweep)[1]
    return found


def _between(half_width: Array, drawn: Array, entries: Array, sweep: Sweep) -> tuple[Array, Array]:
    """The least and the most that it can be at these entries, from the drawn one on each side."""
    cells = np.array(sweep.at(drawn).table)
    smaller, larger = np.sort([cells[:, :-1], cells[:, 1:]], axis=0)
    change = (larger - smaller) / np.where(larger > 0, larger, 1)
    slack = np.minimum(change.max(axis=0), _MOST_SLACK)
    ends, gap = (half_width[drawn[:-1]], half_width[drawn[1:]]), np.searchsorted(drawn, entries) - 1
    return (np.minimum(*ends) * (1 - slack))[gap], (np.maximum(*ends) * (1 + slack))[gap]


# Values this close are equal in exact arithmetic. Sums of fractions carry more rounding.
_TIE, _TIE_WITH_FRACTIONS = 1e-15, 1e-12
_FAR = 1e300
_MANY = 64

Judged = Literal["value", "worse limit", "better limit"]
_LIMITS: tuple[Judged, ...] = ("worse limit", "better limit")


@dataclass(frozen=True, eq=False)
class Search:
    objective: MetricRef
    rules: Sequence[Rule]
    prevalence: float | None
    confidence: Confidence
    whole_numbers: bool
    classifier: Classifier
    # With clusters or folds: the inflation of each rule's metric, at every entry of the sweep.
    inflation: Mapping[MetricRef, Array]
    # For each rule whose interval has no formula, its two half-widths along the sweep.
    half_widths: Mapping[Rule, Array]
    # How far the groups are from the rules for each of them, at every entry of the sweep.
    in_groups: Mapping[Judged, Array] = field(default_factory=dict)
    # For the metrics that also count cases with no truth: their value at every entry of the sweep.
    of_everyone: Mapping[MetricRef, Array] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        objective: MetricRef,
        rules: Sequence[Rule],
        prevalence: float | None,
        estimator: Estimator,
        sweep: Sweep,
    ) -> "Search":
        confidence, inflation = estimator.confidence, {}
        on_limits, drawn = [], {}
        for rule in (each for each in rules if not each.on_value):
            if rule.ref.metric.is_amount and estimator.exact_alerts() is not None:
                continue
            if estimator.design.has_formulas and has_formula(rule.ref.of_counts, prevalence):
                on_limits.append(rule.ref)
            else:
                drawn[rule] = half_widths(rule, prevalence, estimator, sweep)
        design = estimator.design
        if on_limits and (sums := design.dependence.sums_along(estimator.scored(), sweep)):
            inflation = {
                ref: design.inflation
                * sums.inflation_of(ref, ref.metric.applied(prevalence), confidence)
                for ref in on_limits
            }
        elif design.inflation != 1:
            inflation = dict.fromkeys(on_limits, np.full(len(sweep.thresholds), design.inflation))
        whole_numbers = estimator.cases.columns().keys().isdisjoint({"weight", "cost", "repeat"})
        scored = estimator.classifier
        return cls(
            objective, rules, prevalence, confidence, whole_numbers, scored, inflation, drawn
        )

    def joined(self, other: "Search", sweep: Sweep) -> "Search":
        """With the rules of a search along other cases, whose sweep has the same thresholds."""
        values = {rule.ref: other.values(sweep, rule.ref) for rule in other.rules}
        half_widths = dict(self.half_widths)
        for rule in other.rules:
            with np.errstate(all="ignore"):
                limits = [other._judged(sweep, rule, end) for end in _LIMITS]
            half_widths[rule] = np.abs(limits - values[rule.ref])
        return replace(
            self, rules=[*self.rules, *other.rules], half_widths=half_widths, of_everyone=values
        )

    def at(self, entries: Array) -> "Search":
        """For these entries of the sweep."""
        return replace(
            self,
            inflation={ref: factors[entries] for ref, factors in self.inflation.items()},
            half_widths={
                rule: half_width[:, entries] for rule, half_width in self.half_widths.items()
            },
            in_groups={judged: gaps[entries] for judged, gaps in self.in_groups.items()},
            of_everyone={ref: values[entries] for ref, values in self.of_everyone.items()},
        )

    @property
    def is_constrained(self) -> bool:
        return bool(self.rules or self.in_groups)

    @property
    def maximises(self) -> bool:
        return self.objective.metric.better == "higher"

    def values(self, sweep: Sweep, ref: MetricRef | None = None) -> Array:
        if ref is not None and ref in self.of_everyone:
            return self.of_everyone[ref]
        return sweep.values(ref or self.objective, self.prevalence)

    def best(self, sweep: Sweep) -> int | None:
        """The first entry, so the fewest alerts, among the best. None if none has a value."""
        return next(iter(self.best_of_each(sweep, len(sweep.thresholds)).tolist()), None)

    def best_of_each(self, sweeps: Sweep, length: int) -> Array:
        """For sweeps of one length, end to end. Those without a value are left out."""
        values = self.values(sweeps).reshape(-1, length)
        eligible = ~np.isnan(values)
        if self.classifier.censored:
            alerts_on_all = np.arange(length) == length - 1
            eligible &= self.classifier.can_cut(sweeps.thresholds[:length]) | alerts_on_all
        eligible = self.nearest(sweeps, eligible)
        gains = np.where(eligible, values if self.maximises else -values, np.nan)
        top = np.fmax.reduce(gains, axis=1, keepdims=True)
        # Metrics that subtract are only as precise as their terms, which are near 1.
        scale = np.maximum(abs(top), self.objective.metric.bounds[0] < 0)
        tie = _TIE if self.whole_numbers else _TIE_WITH_FRACTIONS
        firsts = np.argmax(gains >= top - tie * np.where(np.isinf(top), 0, scale), axis=1)
        return np.asarray(firsts + length * np.arange(len(firsts)))[eligible.any(axis=1)]

    def nearest(self, sweeps: Sweep, eligible: Array) -> Array:
        """The entries that satisfy every rule, or else come nearest. Each sweep has a row."""
        if not self.is_constrained:
            return eligible
        shortfall = self.shortfall(sweeps, "value").reshape(eligible.shape)
        kept = eligible & (shortfall == 0)
        if len(met := np.flatnonzero(kept)):
            # A limit can satisfy a rule only where the value does.
            shortfall[kept] = self.at(met).shortfall(sweeps.at(met), "worse limit")
        if (unmet := eligible & ~kept.any(axis=1, keepdims=True)).any():
            # Where some fail no rule, the sample is only too small.
            plausible = self._failing_no_rule(sweeps, unmet)
            kept |= np.where(plausible.any(axis=1, keepdims=True), plausible, unmet)
        least = shortfall.min(axis=1, keepdims=True, where=kept, initial=np.inf)
        return np.asarray(kept & (shortfall == least))

    def unmet_at(self, sweep: Sweep, entry: int) -> list[Rule]:
        entries = np.array([entry])
        search, there = self.at(entries), sweep.at(entries)
        with np.errstate(all="ignore"):
            judged = [(rule, search._judged(there, rule, "worse limit")[0]) for rule in self.rules]
        return [rule for rule, value in judged if not rule.shortfall(value) <= 0]

    def _failing_no_rule(self, sweeps: Sweep, eligible: Array) -> Array:
        left = eligible.ravel() & (self.in_groups.get("value", 0) == 0)
        for rule in self.rules:
            doubtful = np.flatnonzero(left & ~(rule.shortfall(self.values(sweeps, rule.ref)) <= 0))
            left[doubtful] = False
            with np.errstate(all="ignore"):
                doubtful = self._within_reach(sweeps, rule, doubtful, eligible.shape[1])
                if not len(doubtful):
                    continue
                limits = self.at(doubtful)._judged(sweeps.at(doubtful), rule, "better limit")
                left[doubtful] = rule.shortfall(limits) <= 0
        return np.asarray(left).reshape(eligible.shape)

    def _within_reach(self, sweeps: Sweep, rule: Rule, entries: Array, length: int) -> Array:
        """Limits are slow to find, so a run of entries goes if its extreme tables all fail."""
        is_wilsons = rule.ref.of_counts.fraction and not self.confidence.classic
        is_quick = is_wilsons and rule.ref.metric.applied(self.prevalence) is None
        if (
            min(len(entries), length) < _MANY
            or is_quick
            or rule.on_value
            or rule in self.half_widths
        ):
            return entries
        # Each sweep as one run first, which settles a rule that is far out of reach.
        for run in (length, math.isqrt(length) + _MANY // 2):
            if len(entries):
                starts = run_starts(entries - entries % length % run)
                entries = self._in_runs_that_may_pass(sweeps, rule, entries, starts)
        return entries

    def _in_runs_that_may_pass(
        self, sweep: Sweep, rule: Rule, entries: Array, starts: Array
    ) -> Array:
        ends = np.r_[starts[1:], len(entries)]
        first, last = entries[starts], entries[ends - 1]
        positives = sweep.at(np.r_[first, first, last, last])
        negatives = sweep.at(np.r_[first, last, first, last]).table
        corners = Table(positives.table.tp, negatives.fp, positives.table.fn, negatives.tn)
        inflation = {
            ref: np.tile(np.maximum.reduceat(factors[entries], starts), 4)
            for ref, factors in self.inflation.items()
        }
        widest = replace(self, inflation=inflation)
        limits = widest._judged(replace(positives, table=corners), rule, "better limit")
        failing = (rule.shortfall(limits) > 0).reshape(4, -1).all(axis=0)
        return np.asarray(entries[~failing.repeat(ends - starts)])

    def shortfall(self, sweep: Sweep, judged: Judged) -> Array:
        """The sum over the rules of the distance to the bound, relative to it if it is above 1."""
        total = np.zeros(len(sweep.thresholds)) + self.in_groups.get(judged, 0)
        for rule in self.rules:
            with np.errstate(all="ignore"):
                gap = rule.shortfall(self._judged(sweep, rule, judged)) / max(abs(rule.bound), 1)
            total += np.clip(np.where(np.isnan(gap), _FAR, gap), 0, _FAR)
        return total

    def _judged(self, sweep: Sweep, rule: Rule, judged: Judged) -> Array:
        metric, values = rule.ref.of_counts, self.values(sweep, rule.ref)
        if (
            rule.on_value
            or judged == "value"
            or (metric.is_amount and rule not in self.half_widths)
        ):
            return values
        lower = rule.at_least == (judged == "worse limit")
        if rule in self.half_widths:
            half_width = self.half_widths[rule][int(judged == "better limit")]
            return np.asarray(values - half_width if lower else values + half_width)
        table = sweep.table.scaled(1 / self.inflation.get(rule.ref, 1))
        _method, (low, high) = formula_interval(
            metric, table, self.confidence, metric.applied(self.prevalence)
        )
        return np.asarray(np.minimum(low, values) if lower else np.maximum(high, values))
