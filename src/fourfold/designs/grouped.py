"""The estimates of many groups, computed for all at once.

A metric or a group that is out of the ordinary is left to the estimator of that group.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.sample import Sample
from fourfold.designs.cross_validation import Folds
from fourfold.designs.design import Design
from fourfold.stats import lattice
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.draws import Cells, cell_of, central_limits, number_of_draws
from fourfold.stats.segment_metrics import RECIPES, FoldSegments, InSegments
from fourfold.stats.segments import RankedSegments, Segments
from fourfold.stats.threads import in_parallel
from fourfold.stats.variance import ClusterSums, Variance

# About so many rows are worked on at a time. A larger group is as quick by itself.
_ROWS = 1 << 15
# Past this ratio between the weights of a group, sums across groups would lose the light ones.
_MOST_UNEVEN = 1e5
# Such a variance may be nothing but rounding, which must not decide how much clusters matter.
_NO_VARIANCE = 1e-18


class Groups:
    """The rows of a sample, group by group."""

    def __init__(self, sample: Sample, design: Design, confidence: Confidence) -> None:
        self.sample, self.design, self.confidence = sample, design, confidence
        self.cases, self.size = design.weighed(sample.cases), len(sample.slices)
        self.in_folds = isinstance(design.aggregation, Folds)

    @property
    def group(self) -> Array:
        return np.asarray(self.sample.slice_of, np.intp)

    def totals(self, cell: Array, cells: int) -> Array:
        """The cases in each cell, with a row for each group."""
        found = np.bincount(self.group * cells + cell, self.cases.count, self.size * cells)
        return found.reshape(self.size, cells).astype(np.float64)

    @cached_property
    def sizes(self) -> Array:
        """The positives and the negatives."""
        return self.totals(~self.cases.truth, 2)

    @cached_property
    def are_usual(self) -> Array:
        """Not a group that lacks a repeat, since its counts are means over fewer."""
        if (repeat := self.cases.repeat) is None:
            return np.ones(self.size, bool)
        present = self.totals(repeat, int(repeat.max(initial=0)) + 1) > 0
        return np.asarray((present == present.any(axis=0)).all(axis=1))

    @cached_property
    def _runs(self) -> tuple[Array, list[tuple[Array, Array]]]:
        """The groups whose scores are taken together; and run by run, their rows and lengths."""
        order, edges = self.sample.by_slice()
        lengths = np.diff(edges)
        taken = (self.sizes > 0).all(axis=1) & (lengths <= _ROWS) & self.are_usual
        if (weight := self.cases.weight) is not None:
            least, most = np.full(self.size, np.inf), np.zeros(self.size)
            np.minimum.at(least, self.group, weight)
            np.maximum.at(most, self.group, weight)
            taken &= most <= _MOST_UNEVEN * least
        rows, lengths = order[taken.repeat(lengths)], lengths[taken]
        starts = lengths.cumsum() - lengths
        cuts = np.flatnonzero(np.diff(starts // _ROWS)) + 1
        runs = zip(np.split(rows, starts[cuts]), np.split(lengths, cuts), strict=True)
        return np.flatnonzero(taken), list(runs) if len(rows) else []

    def of_scores(
        self, classifiers: Sequence[Classifier], work: Callable[..., list[Array]]
    ) -> tuple[Array, list[Array]]:
        """Those groups, and what the work gives for them from each classifier's segments."""

        def of_a_run(run: tuple[Array, Array]) -> list[Array]:
            rows, lengths = run
            cases = replace(self.cases, pred=None, score=None, cost=None).take(rows)
            scores = (
                each.as_risks(each.oriented(np.asarray(each.score)[rows])) for each in classifiers
            )
            sides = (Segments(replace(cases, score=np.asarray(s, float)), lengths) for s in scores)
            with np.errstate(all="ignore"):
                return work(*(side.with_unit_weights() for side in sides))

        taken, runs = self._runs
        # Each row is passed over dozens of times.
        found = in_parallel(of_a_run, runs, 8 * len(self.cases))
        return taken, [np.concatenate(parts, axis=1) for parts in zip(*found, strict=True)]

    def takes_counts(self, ref: MetricRef) -> bool:
        own_costs = ref.metric.needs == "costs" and self.cases.cost is not None
        is_counted = ref.metric.is_amount and self.cases.weight is None
        return isinstance(ref.metric, CountMetric) and not (own_costs or is_counted)

    def takes_scores(self, ref: MetricRef, prevalence: float | None) -> bool:
        floored = any(each.step for each in self.sample.classifiers)
        if self.in_folds and ref.metric.needs == "scores" and self.cases.weight is not None:
            return False
        return ref.id in RECIPES and prevalence is None and not (floored or self.confidence.classic)


class GroupedEstimator:
    """`listed` gives the classifier's metrics at a prevalence."""

    def __init__(
        self,
        groups: Groups,
        classifier: Classifier,
        listed: Callable[[float | None], Mapping[str, MetricRef]],
    ) -> None:
        self.groups, self.classifier, self._listed = groups, classifier, listed
        self.design, self.confidence = groups.design, groups.confidence
        self._known: dict[tuple[MetricRef, float | None], list[Estimate | None]] = {}
        self._by_group: dict[tuple[Any, ...], list[tuple[Estimate | None, ...]]] = {}

    def estimates(self, ref: MetricRef, prevalence: float | None) -> list[Estimate | None]:
        """By group. The prevalence is one that changes the metric, or None."""
        if (found := self._known.get((ref, prevalence))) is None:
            # Drawing the cells costs more than all the metrics that can then share them.
            is_drawn = self.groups.takes_counts(ref) and not self.design.has_formulas
            others = filter(self.groups.takes_counts, self._listed(prevalence).values())
            self.prepare({ref: None, **dict.fromkeys(others)} if is_drawn else [ref], prevalence)
        return found or self._known[ref, prevalence]

    def of_a_group(
        self, refs: Mapping[str, MetricRef], prevalence: float | None, position: int
    ) -> Sequence[Estimate | None]:
        """By metric."""
        if (found := self._by_group.get(key := (prevalence, *refs))) is None:
            columns = (self.estimates(ref, ref.metric.applied(prevalence)) for ref in refs.values())
            found = self._by_group[key] = [*zip(*columns, strict=True)]
        return found[position] if refs else ()

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        """Metrics that are asked for together share their draws and their sorting."""
        groups, new = self.groups, [ref for ref in refs if (ref, prevalence) not in self._known]
        found: dict[MetricRef, list[Estimate | None]] = {r: [None] * groups.size for r in new}
        with np.errstate(all="ignore"):
            for ref, at, method, columns in (
                *self._from_counts([*filter(groups.takes_counts, new)], prevalence),
                *self._from_scores([r for r in new if groups.takes_scores(r, prevalence)]),
            ):
                _fill(found[ref], at, ref, self._marked(method), columns)
        self._known |= {(ref, prevalence): each for ref, each in found.items()}

    def _marked(self, method: str | list[str]) -> Values:
        @cache
        def marked(name: str) -> str | None:
            estimate = self.design.dependence.marked(Estimate(0, method=name))
            return self.design.aggregation.marked(estimate).method

        return np.array(marked(method) if isinstance(method, str) else [*map(marked, method)])

    @cached_property
    def _counted(self) -> tuple[Cells, ClusterSums | None]:
        cases, group = self.groups.cases, self.groups.group
        cell = cell_of(cases.truth, self.classifier.answers())
        cells = self.design.weighting.cells_by_group(cases, cell, group, self.groups.size)
        return cells, self.design.dependence.sums_by_group(cases, cell, group, cells)

    def _from_counts(self, refs: list[MetricRef], prevalence: float | None) -> Iterator["_Found"]:
        """As `CountEstimator`."""
        if not (refs and len(self.groups.cases)):
            return
        (cells, sums), design, confidence = self._counted, self.design, self.confidence
        table, drawn = Table(*cells.totals), dict[MetricRef, Array]()
        intervals: dict[MetricRef, tuple[Any, Limits]] = {}
        for ref in refs:
            shown = 1.0 if sums is None else sums.inflation_of(ref, prevalence, confidence)
            inflation = np.where(self.groups.are_usual, shown * design.inflation, np.nan)
            if design.has_formulas and has_formula(ref.of_counts, prevalence):
                scaled = table.scaled(1 / inflation)
                intervals[ref] = formula_interval(ref.of_counts, scaled, confidence, prevalence)
            else:
                drawn[ref] = inflation
        # Without clusters, the metrics have one inflation and so share their draws.
        for alike in [[ref] for ref in drawn] if sums else [[*drawn]] * bool(drawn):
            found = self._drawn(alike, drawn[alike[0]], prevalence)
            intervals |= {
                r: (design.weighting.draws, tuple(f.T)) for r, f in zip(alike, found, strict=True)
            }
        for ref, (method, limits) in intervals.items():
            values = ref.of_counts.value(table, ref.parameters, prevalence)
            yield ref, np.arange(self.groups.size), method, [values, *limits]

    def _drawn(self, refs: list[MetricRef], inflation: Array, prevalence: float | None) -> Array:
        """By metric, then by group: the two limits."""
        cells, confidence = self._counted[0], self.confidence
        totals, found = (
            (cells.totals / inflation).T,
            np.full((len(refs), len(inflation), 2), np.nan),
        )
        on_lattice = ~(totals % 1).any(axis=1)
        on_lattice &= self.design.has_formulas and lattice.serves(confidence, totals[on_lattice])
        if on_lattice.any():
            limits = lattice.metric_limits(totals[on_lattice], refs, prevalence, confidence)
            found[:, on_lattice] = limits

        def draw(at: int) -> None:
            table = Table(*cells.of_table(at).draws(confidence, inflation[at]))
            with np.errstate(all="ignore"):
                table = table.at_prevalence(prevalence)
                draws = (ref.of_counts.formula(table, ref.parameters) for ref in refs)
                found[:, at] = [central_limits(each, confidence) for each in draws]

        others = np.flatnonzero(~on_lattice & np.isfinite(inflation)).tolist()
        in_parallel(
            draw, [] if confidence.exact else others, len(others) * number_of_draws(confidence)
        )
        return found

    def _from_scores(self, refs: list[MetricRef]) -> Iterator["_Found"]:
        """As `ScoreEstimator`."""
        # The other methods have their own allowance for a case that the sample lacks.
        is_weighted = self.groups.cases.weight is not None
        widened = [ref for ref in refs if is_weighted and RECIPES[ref.id].method != "gamma"]

        def work(as_read: Segments) -> list[Array]:
            segments = as_read.in_order()
            found = self._linearised(segments, refs)
            if widened:
                others, in_doubt = segments.with_unseen_positive()
                found += (np.where(in_doubt, np.nan, f) for f in self._linearised(others, widened))
            return found

        taken, columns = self.groups.of_scores([self.classifier], work) if refs else (None, [])
        found: dict[MetricRef, list[Array]] = {}
        for ref, (values, variance, inflation, *terms) in zip(
            refs + widened, columns, strict=False
        ):
            spread = Variance(variance * self.design.inflation, inflation * self.design.inflation)
            low, high = RECIPES[ref.id].limits(values, spread, self.confidence, *terms)
            if own := found.get(ref):
                values, low, high = (
                    own[0] + 0 * values,
                    np.minimum(low, own[1]),
                    np.maximum(high, own[2]),
                )
            found[ref] = [values, low, high]
        for ref, each in found.items():
            yield ref, np.asarray(taken), RECIPES[ref.id].method, each

    def _linearised(self, segments: RankedSegments, refs: list[MetricRef]) -> list[Array]:
        """For each metric, by group: its value, its variance and inflation, and its other terms."""
        of_folds = [ref for ref in refs if self.groups.in_folds and ref.metric.needs == "scores"]
        folds, found = FoldSegments(segments) if of_folds else None, []
        for ref in refs:
            if folds is None or ref not in of_folds:
                found.append(self._with_spread(segments, RECIPES[ref.id].find(segments)))
                continue
            found.append(np.full((5, len(segments.lengths)), np.nan))
            if len(folds.present):
                found[-1][:, folds.present] = self._with_spread(folds.groups, folds.mean(ref.id))
        return found

    def _with_spread(self, segments: Segments, found: InSegments) -> Array:
        variance, inflation = segments.spread(found.influence, self.confidence)
        is_sound = np.asarray(variance > _NO_VARIANCE * inflation) | self.design.is_plain
        return np.array(
            [np.where(is_sound, found.values, np.nan), variance, inflation, *found.terms]
        )


# A metric, some groups, their method, and their values and limits.
_Found = tuple[MetricRef, Array, Any, list[Array]]


def _fill(
    found: list[Estimate | None], at: Array, ref: MetricRef, method: Values, columns: list[Array]
) -> None:
    """As `Estimate.within`, where there is a value and an interval of some width."""
    values, low, high = columns
    low, high = np.clip([np.minimum(low, values), np.maximum(high, values)], *ref.metric.bounds)
    usual = low < high
    fields = (
        np.broadcast_to(each, len(at))[usual].tolist() for each in (at, values, low, high, method)
    )
    for position, *estimate in zip(*fields, strict=True):
        found[position] = Estimate(*estimate)
