"""The rows of many groups, and what their estimates and differences are both made with.

A metric or a group that is out of the ordinary is left to the estimator of that group.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.row import Record
from fourfold.core.sample import Sample
from fourfold.designs.cross_validation import Folds
from fourfold.designs.design import Design
from fourfold.designs.independent import IndependentCases
from fourfold.stats import lattice
from fourfold.stats.draws import Cells, number_of_draws
from fourfold.stats.paired import cell_under
from fourfold.stats.segment_metrics import RECIPES
from fourfold.stats.segments import Segments
from fourfold.stats.threads import in_parallel
from fourfold.stats.variance import ClusterSums

# About so many rows are worked on at a time. A larger group is as quick by itself.
_ROWS = 1 << 15
# Past this ratio between the weights of a group, sums across groups would lose the light ones.
_MOST_UNEVEN = 1e5


class Groups:
    """The rows of a sample that is `in_order_of_slices`, group by group."""

    def __init__(self, sample: Sample, design: Design, confidence: Confidence) -> None:
        self.sample, self.design, self.confidence = sample, design, confidence
        self.cases, self.size = design.weighed(sample.cases), len(sample.slices)
        if design.dependence == IndependentCases():  # a reader's own cases still have their codes
            self.cases = replace(self.cases, cluster=None)

    @cached_property
    def group(self) -> Array:
        return np.asarray(self.sample.slice_of, np.intp)

    @cached_property
    def _edges(self) -> Array:
        return self.sample.edges()

    def totals(self, cell: Array, cells: int) -> Array:
        """The cases in each cell, with a row for each group."""
        found = np.bincount(self.group * cells + cell, self.cases.count, self.size * cells)
        return found.reshape(self.size, cells).astype(np.float64)

    def tables(self, *classifiers: Classifier) -> tuple[Cells, ClusterSums | None]:
        """The cells under the design, with a column for each group, and their clusters' sums."""
        cell, cells = cell_under(self.cases.truth, classifiers), 2 ** (len(classifiers) + 1)
        design, place = self.design, self.group * cells + cell
        weighting = design.weighting.answered_in_groups(self.cases, classifiers, self._edges)
        found = weighting.cells_by_group(self.cases, place, cells, self.size)
        return found, design.dependence.sums_by_group(self.cases, cell, self.group, found)

    def inflation(self, by_clusters: Values) -> Array:
        """How many cases are worth one independent case. NaN for a group that is not usual."""
        return np.where(self.are_usual, by_clusters * self.design.inflation, np.nan)

    def by_draws(
        self,
        cells: Cells,
        inflation: Array,
        shape: tuple[int, int],
        on_lattice: Callable[[Array, Array], Array],
        one_by_one: Callable[[int, int], Values],
    ) -> Array:
        """By metric, then by group: some figures from draws. `shape` counts the metrics and those.

        `on_lattice` gets some groups and their totals; `one_by_one`, a group and how many it is of.
        """
        totals, confidence = (cells.totals / inflation).T, self.confidence
        found = np.full((shape[0], self.size, shape[1]), np.nan)
        whole = ~(totals % 1).any(axis=1) & np.isfinite(inflation)
        whole &= self.design.has_formulas and lattice.serves(confidence, totals[whole])
        if whole.any():
            found[:, whole] = on_lattice(whole, totals[whole])
        others = np.flatnonzero(~whole & np.isfinite(inflation) & (not confidence.exact)).tolist()

        def draw(at: int) -> None:
            with np.errstate(all="ignore"):
                found[:, at] = one_by_one(at, len(others))

        # The first prepares what the others share.
        for some in (others[:1], others[1:]):
            in_parallel(draw, some, len(some) * number_of_draws(confidence))
        return found

    def marked(self, method: Values) -> Values:
        """A method's name, or one for each group, as the design spells it."""

        @cache
        def marked(name: str) -> str | None:
            estimate = self.design.dependence.marked(Estimate(0, method=name))
            return name if name == "exact" else self.design.aggregation.marked(estimate).method

        return np.array(marked(method) if isinstance(method, str) else [*map(marked, method)])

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
        lengths = np.diff(self._edges)
        taken = (self.sizes > 0).all(axis=1) & (lengths <= _ROWS) & self.are_usual
        if (weight := self.cases.weight) is not None:
            least, most = np.full(self.size, np.inf), np.zeros(self.size)
            np.minimum.at(least, self.group, weight)
            np.maximum.at(most, self.group, weight)
            taken &= most <= _MOST_UNEVEN * least
            lacking = self.design.weighting.lacks_heavy_rows(most, self.sizes.sum(axis=1))
            taken &= np.logical_not(lacking)
        rows, lengths = np.flatnonzero(taken.repeat(lengths)), lengths[taken]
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
        return isinstance(ref.metric, CountMetric) and not own_costs

    def is_counted(self, ref: MetricRef) -> bool:
        """Whether it is known exactly."""
        return ref.metric.is_amount and self.cases.weight is None

    def takes_scores(self, ref: MetricRef, prevalence: float | None) -> bool:
        floored = any(each.step for each in self.sample.classifiers)
        is_weighted = self.cases.weight is not None or prevalence is not None
        return ref.id in RECIPES and not (floored or (self.is_by_folds(ref) and is_weighted))

    def is_by_folds(self, ref: MetricRef) -> bool:
        """Whether it is a mean over the folds."""
        return isinstance(self.design.aggregation, Folds) and ref.metric.needs == "scores"


# A metric, some groups, their method, and their values, limits and, for a difference, p-values.
Found = tuple[MetricRef, Array, Any, list[Array]]


class GroupedRecords:
    """A column of records for each metric, with None where a group must find its own.

    `listed` gives the metrics at a prevalence.
    """

    def __init__(
        self, groups: Groups, listed: Callable[[float | None], Mapping[str, MetricRef]]
    ) -> None:
        self.groups, self.listed = groups, cache(listed)
        self.design, self.confidence = groups.design, groups.confidence
        self._known: dict[tuple[MetricRef, float | None], list[Record | None]] = {}
        self._infinite: dict[tuple[MetricRef, float | None], list[int]] = {}
        self._by_group: dict[tuple[Any, ...], list[tuple[Record | None, ...]]] = {}

    def records(self, ref: MetricRef, prevalence: float | None) -> list[Record | None]:
        """By group. The prevalence is one that changes the metric, or None."""
        if (found := self._known.get((ref, prevalence))) is None:
            # Drawing the cells costs more than all the metrics that can then share them.
            is_drawn = self.groups.takes_counts(ref) and not self.design.has_formulas
            others = filter(self.groups.takes_counts, self.listed(prevalence).values())
            self.prepare({ref: None, **dict.fromkeys(others)} if is_drawn else [ref], prevalence)
        return found or self._known[ref, prevalence]

    def of_a_group(
        self, refs: Mapping[str, MetricRef], prevalence: float | None, position: int
    ) -> Sequence[Record | None]:
        """By metric: the records that are finite."""
        if (found := self._by_group.get(key := (prevalence, *refs))) is None:
            columns = (self._finite(ref, ref.metric.applied(prevalence)) for ref in refs.values())
            found = self._by_group[key] = [*zip(*columns, strict=True)]
        return found[position] if refs else ()

    def _finite(self, ref: MetricRef, prevalence: float | None) -> list[Record | None]:
        records = self.records(ref, prevalence).copy()
        for place in self._infinite.get((ref, prevalence), ()):
            records[place] = None
        return records

    def prepare(self, refs: Iterable[MetricRef], prevalence: float | None) -> None:
        """Metrics that are asked for together share their draws and their sorting."""
        groups, new = self.groups, [ref for ref in refs if (ref, prevalence) not in self._known]
        of_counts = [ref for ref in new if groups.takes_counts(ref) and len(groups.cases)]
        of_scores = [ref for ref in new if groups.takes_scores(ref, prevalence)]
        found: dict[MetricRef, list[Record | None]] = {r: [None] * groups.size for r in new}
        with np.errstate(all="ignore"):
            for ref, at, method, columns in (
                *(self._from_counts(of_counts, prevalence) if of_counts else ()),
                *(self._from_scores(of_scores, prevalence) if of_scores else ()),
            ):
                self._fill(found[ref], at, ref, groups.marked(method), columns)
                self._infinite[ref, prevalence] = at[~np.isfinite(sum(columns))].tolist()
        self._known |= {(ref, prevalence): each for ref, each in found.items()}

    def _fill(
        self,
        found: list[Record | None],
        at: Array,
        ref: MetricRef,
        method: Array,
        columns: list[Array],
    ) -> None:
        """As `Estimate.within`, where there is a value and an interval."""
        values, low, high, *p = columns
        bounds = ref.metric.difference_bounds if p else ref.metric.bounds
        low, high = np.clip([np.minimum(low, values), np.maximum(high, values)], *bounds)
        if p:
            usual = np.isfinite(values) & (low <= high)
        else:
            usual = low <= high if self.groups.is_counted(ref) else low < high
        # Adding 0 turns a negative zero into a plain one.
        fields = at, values + 0.0, low + 0.0, high + 0.0, method, *p
        places, *kept = (np.broadcast_to(each, len(at))[usual].tolist() for each in fields)
        for place, record in zip(places, zip(*kept, strict=True), strict=True):
            found[place] = record

    @cached_property
    def _counted(self) -> tuple[Cells, ClusterSums | None]:
        return self._tables()

    def totals(self, position: int) -> Array | None:
        """A group's cells, if it is a usual one."""
        return self._counted[0].totals[:, position] if self.groups.are_usual[position] else None

    def _sharing_draws(self, refs: list[MetricRef]) -> list[list[MetricRef]]:
        """Without clusters, the metrics have one inflation and so share their draws."""
        has_clusters = self._counted[1] is not None
        return [[ref] for ref in refs] if has_clusters or not refs else [refs]

    def _tables(self) -> tuple[Cells, ClusterSums | None]:
        raise NotImplementedError

    def _from_counts(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        raise NotImplementedError

    def _from_scores(self, refs: list[MetricRef], prevalence: float | None) -> Iterator[Found]:
        raise NotImplementedError
