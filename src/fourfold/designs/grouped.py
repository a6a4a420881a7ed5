"""The estimates and differences of many groups of independent cases, computed for all at once.

A metric or a group that is out of the ordinary is left to the estimator of that group.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Table, Values
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.sample import Sample
from fourfold.stats import lattice, paired
from fourfold.stats.count_intervals import formula_interval, has_formula
from fourfold.stats.draws import cell_of
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.paired import linearised_difference
from fourfold.stats.segments import RECIPES, Segments
from fourfold.stats.threads import in_parallel
from fourfold.stats.variance import Variance

# One classifier's estimates in many groups of independent cases, computed for all at once.
# Whatever is out of the ordinary, in a metric or in a group, is left to that group's own estimator.

R = TypeVar("R")
# About so many rows are worked on at a time. A larger group is as quick by itself.
_ROWS = 1 << 15


class Groups:
    """The rows of a sample, group by group."""

    def __init__(self, sample: Sample, confidence: Confidence) -> None:
        self.sample, self.cases, self.confidence = sample, sample.cases, confidence
        self.size = len(sample.slices)

    def totals(self, cell: Array, cells: int) -> Array:
        """A row for each group."""
        place = np.asarray(self.sample.slice_of, np.intp) * cells + cell
        found = np.bincount(place, self.cases.count, self.size * cells)
        return found.reshape(self.size, cells).astype(np.float64)

    @cached_property
    def sizes(self) -> Array:
        """The positives and the negatives."""
        return self.totals(~self.cases.truth, 2)

    @cached_property
    def _runs(self) -> tuple[Array, list[tuple[Array, Array]]]:
        """The groups whose scores are taken together; and run by run, their rows and lengths."""
        order, edges = self.sample.by_slice()
        lengths = np.diff(edges)
        taken = (self.sizes > 0).all(axis=1) & (lengths <= _ROWS)
        rows, lengths = order[taken.repeat(lengths)], lengths[taken]
        starts = lengths.cumsum() - lengths
        cuts = np.flatnonzero(np.diff(starts // _ROWS)) + 1
        runs = zip(np.split(rows, starts[cuts]), np.split(lengths, cuts), strict=True)
        return np.flatnonzero(taken), list(runs) if len(rows) else []

    def of_scores(
        self,
        classifiers: Sequence[Classifier],
        work: Callable[..., list[Array]],
    ) -> tuple[Array, list[Array]]:
        """Those groups, and what the work gives for them from each classifier's segments."""

        def of_a_run(run: tuple[Array, Array]) -> list[Array]:
            rows, lengths = run
            truth, count = self.cases.truth[rows], self.cases.count
            count = np.ones(len(rows)) if count is None else count[rows].astype(np.float64)
            scores = (
                each.as_risks(each.oriented(np.asarray(each.score)[rows])) for each in classifiers
            )
            with np.errstate(all="ignore"):
                return work(
                    *(Segments(truth, np.asarray(s, float), count, lengths) for s in scores)
                )

        taken, runs = self._runs
        found = in_parallel(of_a_run, runs, len(self.cases))
        return taken, [np.concatenate(parts, axis=1) for parts in zip(*found, strict=True)]

    def takes_counts(self, ref: MetricRef) -> bool:
        own_costs = ref.metric.needs == "costs" and self.cases.cost is not None
        return isinstance(ref.metric, CountMetric) and not (own_costs or ref.metric.is_amount)

    def takes_scores(self, ref: MetricRef, prevalence: float | None) -> bool:
        floored = any(each.step for each in self.sample.classifiers)
        return ref.id in RECIPES and prevalence is None and not (floored or self.confidence.classic)


class GroupedEstimator:
    def __init__(self, groups: Groups, classifier: Classifier) -> None:
        self.groups, self.classifier, self.confidence = groups, classifier, groups.confidence
        self._known: dict[tuple[MetricRef, float | None], list[Estimate | None]] = {}

    def estimates(self, ref: MetricRef, prevalence: float | None) -> list[Estimate | None]:
        """By group. The prevalence is one that changes the metric, or None."""
        if (found := self._known.get((ref, prevalence))) is None:
            self.prepare([ref], prevalence)
        return found or self._known[ref, prevalence]

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        """Metrics that are asked for together share their draws and their sorting."""
        new = [ref for ref in refs if (ref, prevalence) not in self._known]
        found: dict[MetricRef, list[Estimate | None]] = {r: [None] * self.groups.size for r in new}
        with np.errstate(all="ignore"):
            self._from_counts(found, [*filter(self.groups.takes_counts, new)], prevalence)
            self._from_scores(found, [r for r in new if self.groups.takes_scores(r, prevalence)])
        self._known |= {(ref, prevalence): each for ref, each in found.items()}

    @cached_property
    def totals(self) -> Array:
        return self.groups.totals(cell_of(self.groups.cases.truth, self.classifier.answers()), 4)

    def _from_counts(
        self,
        found: dict[MetricRef, list[Estimate | None]],
        refs: list[MetricRef],
        prevalence: float | None,
    ) -> None:
        drawn = [ref for ref in refs if not has_formula(ref.of_counts, prevalence)]
        intervals = {
            ref: formula_interval(ref.of_counts, Table(*self.totals.T), self.confidence, prevalence)
            for ref in refs
            if ref not in drawn
        }
        if drawn and lattice.serves(self.confidence, self.totals):
            drawn_limits = lattice.metric_limits(self.totals, drawn, prevalence, self.confidence)
            for ref, each in zip(drawn, drawn_limits, strict=True):
                intervals[ref] = "dirichlet", (each[:, 0], each[:, 1])
        for ref, (method, limits) in intervals.items():
            values = ref.of_counts.value(Table(*self.totals.T), ref.parameters, prevalence)
            _fill(found[ref], np.arange(self.groups.size), ref, method, [values, *limits])

    def _from_scores(
        self, found: dict[MetricRef, list[Estimate | None]], refs: list[MetricRef]
    ) -> None:
        def work(as_read: Segments) -> list[Array]:
            segments = as_read.in_order()
            each = (RECIPES[ref.id].find(segments) for ref in refs)
            return [np.array([f.values, segments.variance(f.influence), *f.terms]) for f in each]

        taken, columns = self.groups.of_scores([self.classifier], work) if refs else (None, [])
        for ref, (values, variances, *terms) in zip(refs, columns, strict=False):
            recipe = RECIPES[ref.id]
            limits = recipe.limits(values, Variance(variances), self.confidence, *terms)
            _fill(found[ref], np.asarray(taken), ref, recipe.method, [values, *limits])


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


# For each group: a method, two limits and a p-value or the draws on each side of 0; or variances.
Rows = dict[int, list[Any]]
# A variance this small beside another may be nothing but the rounding of sums across groups.
_FAINT = 1e-12


class GroupedDifferences:
    def __init__(self, first: GroupedEstimator, second: GroupedEstimator) -> None:
        self.sides, self.groups, self.confidence = (first, second), first.groups, first.confidence
        self._known: dict[tuple[MetricRef, float | None], Rows] = {}

    def difference(
        self, ref: MetricRef, prevalence: float | None, position: int, value: float
    ) -> Difference | None:
        """None where the group must find its own."""
        if (rows := self._known.get((ref, prevalence))) is None:
            self.prepare([ref], prevalence)
            rows = self._known[ref, prevalence]
        if (row := rows.get(position)) is None:
            return None
        if isinstance(ref.metric, ScoreMetric):
            first, second = (side.estimates(ref, None)[position] for side in self.sides)
            if first is None or second is None:
                return None
            return linearised_difference(
                ref.metric,
                (first, second),
                row,
                self.confidence,
                smaller_class=self._smaller_class[position],
                symmetric=ref.metric.symmetric,
            )
        method, low, high, *p = row
        if len(p) > 1:
            p = [lattice.paired_p(value, row[1:], self.confidence)]
        return Difference.within(value, low, high, method, ref.metric.difference_bounds).with_p(
            p[0]
        )

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        new = [ref for ref in refs if (ref, prevalence) not in self._known]
        with np.errstate(all="ignore"):
            found = dict(self._from_counts([*filter(self.groups.takes_counts, new)], prevalence))
        found |= self._from_scores([r for r in new if self.groups.takes_scores(r, prevalence)])
        self._known |= {(ref, prevalence): found.get(ref, {}) for ref in new}

    @cached_property
    def totals(self) -> Array:
        first, second = (side.classifier.answers() for side in self.sides)
        return self.groups.totals(paired.joint_cell(self.groups.cases.truth, first, second), 8)

    @cached_property
    def _smaller_class(self) -> list[int]:
        return list(map(int, self.groups.sizes.min(axis=1)))

    def _from_counts(
        self, refs: list[MetricRef], prevalence: float | None
    ) -> Iterator[tuple[MetricRef, Rows]]:
        drawn = {}
        for ref in refs:
            fraction = ref.of_counts.fraction if prevalence is None else None
            terms = paired.terms_of(fraction) if fraction else None
            if terms and paired.share_a_denominator(terms):
                limits, p = paired.tango_of_cells(terms, self.totals, self.confidence)
                yield ref, _rows("tango", *limits, p)
            elif lattice.serves(self.confidence, self.totals):
                drawn[ref] = terms if ref.of_counts.follows else None
        if not drawn:  # scores with no threshold have no totals
            return
        summaries = lattice.paired_limits(self.totals, [*drawn], prevalence, self.confidence)
        for (ref, terms), summary in zip(drawn.items(), summaries, strict=True):
            low, high, *signs = summary.T
            tested = [paired.score_test(terms, self.totals)] if terms else signs
            yield ref, _rows("dirichlet", low, high, *tested)

    def _from_scores(self, refs: list[MetricRef]) -> dict[MetricRef, Rows]:
        def work(first: Segments, second: Segments) -> list[Array]:
            found = []
            for ref in refs:
                ours, theirs = (RECIPES[ref.id].find(side).influence for side in (first, second))
                found.append(np.array([*map(first.variance, (ours, theirs, ours - theirs))]))
            return found

        if not refs:
            return {}
        taken, columns = self.groups.of_scores([side.classifier for side in self.sides], work)
        return {
            ref: {
                at: row
                for at, row in zip(taken.tolist(), variances.T.tolist(), strict=True)
                if min(row) > _FAINT * max(*row, _FAINT)
            }
            for ref, variances in zip(refs, columns, strict=False)
        }


def _rows(method: str, *columns: Array) -> Rows:
    return {at: [method, *row] for at, row in enumerate(np.column_stack(columns).tolist())}
