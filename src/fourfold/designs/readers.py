"""A multi-reader multi-case study: the readers are a sample too, and figures are their means."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Table
from fourfold.core.estimate import Confidence, Difference, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import Curve, Note
from fourfold.core.table import SampleSize
from fourfold.designs.clustered import Clusters
from fourfold.designs.estimators import CountEstimator, Estimator, ScoreEstimator
from fourfold.designs.independent import EqualWeights, NoAggregation
from fourfold.designs.paired import PairedEstimator
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.stats.calibration import Unfit
from fourfold.stats.cross_validation import mean_curve, rankings_of
from fourfold.stats.discrimination import tied_share
from fourfold.stats.linearised import Linearised, ScoreMetric
from fourfold.stats.obuchowski_rockette import ReaderMean, Reads
from fourfold.stats.paired import linearised_difference, p_from_limits
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.variance import Part, Variance, centred

if TYPE_CHECKING:
    from fourfold.designs.design import Design

# A step along the imaginary axis gives a derivative with no rounding error.
_STEP = 1e-30
# A variance this small is only rounding.
_NONE = 1e-15
# Two groups' figures are never taken to be more correlated than this.
_MOST_ALIKE = 0.9


def _variance(mean: ReaderMean, reads: Reads, confidence: Confidence) -> float:
    """0 where none shows."""
    if mean.readers < 2 or not math.isfinite(mean.value):
        return 0.0
    variance = reads.spread(mean, confidence).variance
    return variance if variance > _NONE else 0.0


def _estimate(
    mean: ReaderMean,
    reads: Reads,
    bounds: tuple[float, float],
    confidence: Confidence,
    own: Callable[[], Iterable[Estimate]],
    is_a_difference: bool = False,
) -> Estimate:
    """The mean with its interval. `own` gives each reader's, for when no variance shows."""
    kind, value = Difference if is_a_difference else Estimate, mean.value
    if mean.readers < 2:
        return kind(value, reason="too_few_readers")
    spread = reads.spread(mean, confidence)
    if math.isfinite(value) and spread.variance > _NONE:
        scale = (-math.inf, math.inf) if is_a_difference else bounds
        (method, limits), p = spread.limits(value, scale, confidence), spread.p(value)
    else:
        # Readers who all make no error, say, owe that to few cases and not to certainty.
        ends = [(each.low, each.high) for each in own() if not math.isnan(each.low)]
        if len(ends) < 2:
            return kind(value, reason="too_few_readers")
        method, limits = "outer_of_readers", (float(np.min(ends)), float(np.max(ends)))
        p = p_from_limits(value, limits, confidence)
    found = kind.within(value, *limits, method, bounds)
    return found.with_p(p) if isinstance(found, Difference) else found


def _place(rows: Array, found: Linearised, ranking: SortedScores, prevalence: float | None) -> None:
    """Put the influence of each row of a ranking in its place among all the rows."""
    classes = (side.cases for side in ranking.at_prevalence(prevalence).sides)
    parts = list(zip(classes, found.influence(), strict=True))
    parts = parts if prevalence is None else centred(parts)
    for side, (members, influence) in zip(ranking.sides, parts, strict=True):
        rows[side.rows] = members.weighted(influence)


def _with_slopes(tables: Array, ref: MetricRef, prevalence: float | None) -> tuple[Array, Array]:
    """For each column of four cells: the metric, and what one more case in each cell adds to it."""
    metric, nudged = ref.of_counts, Table(*(tables[..., None] + _STEP * 1j * np.eye(4)[:, None]))
    with np.errstate(all="ignore"):
        slopes = np.imag(metric.formula(nudged.at_prevalence(prevalence), ref.parameters)) / _STEP
    return metric.value(Table(*tables), ref.parameters, prevalence), slopes


def _each_reader(design: "Design", cases: Cases) -> Iterator[tuple["Design", Array, Cases]]:
    """For each reader alone: their design, rows and cases."""
    alone = design.of_a_reader(cases)
    for reader in np.unique(np.asarray(cases.reader)):
        rows = np.flatnonzero(cases.reader == reader)
        yield alone, rows, replace(cases.take(rows), weight=None)


class ReaderCounts(CountEstimator):
    """Its table is that of the mean recall and specificity, on all the cases."""

    # Those of its estimator, which has sorted them out once.
    reads: Reads

    def _is_of_each(self, ref: MetricRef, prevalence: float | None) -> bool:
        """Whether readers' own values are averaged, where the mean table would give another.

        A ratio is not, since one reader with no false alarm would make the mean infinite. Nor is a
        figure at a stated prevalence, which follows from such ratios. Nor is any where the readers'
        cases differ in prevalence, since their mean would not be at the prevalence of the study.
        """
        metric = ref.metric
        is_curved = metric.depends_on_prevalence and metric.pooled_by != "truth"
        return is_curved and metric.bounds[1] == 1 and prevalence is None and self.reads.same_mix

    def mean(self, ref: MetricRef, prevalence: float | None) -> ReaderMean:
        reads = self.reads
        if not self._is_of_each(ref, prevalence):
            (value,), (slopes,) = _with_slopes(np.array(self.table)[:, None], ref, prevalence)
            return reads.linearised(float(value), self.cases.weighted(slopes[self.cell]))
        values, slopes = _with_slopes(reads.sums(self.cell, 4, self.cases.count).T, ref, None)
        influence = slopes[reads.reader, self.cell]
        count = 1 if self.cases.count is None else self.cases.count
        return reads.mean(np.where(reads.counts.any(axis=1), values, math.nan), influence * count)

    def value(self, ref: MetricRef, prevalence: float | None) -> float:
        if self._is_of_each(ref, prevalence) and len(self.cases):
            return self.mean(ref, prevalence).value
        return super().value(ref, prevalence)

    def estimate(self, ref: MetricRef, prevalence: float | None) -> Estimate:
        if math.isnan(super().value(ref, prevalence)):
            return Estimate.undefined(ref.of_counts.why_undefined(self.table, prevalence))

        def own() -> Iterator[Estimate]:
            return (each.estimate(ref, prevalence) for each in self._of_each)

        with np.errstate(all="ignore"):
            mean = self.mean(ref, prevalence)
            return _estimate(mean, self.reads, ref.metric.bounds, self.confidence, own)

    @cached_property
    def _of_each(self) -> list[CountEstimator]:
        each = _each_reader(self.design, self.cases)
        return [CountEstimator(design, cases, self.confidence) for design, _rows, cases in each]


class ReaderEstimator(Estimator):
    def __init__(
        self, design: "Design", cases: Cases, classifier: Classifier, confidence: Confidence
    ) -> None:
        super().__init__(design, design.weighed(cases), classifier, confidence)
        self.reads = Reads(self.cases)
        self._means: dict[tuple[MetricRef, float | None], ReaderMean] = {}

    @cached_property
    def from_counts(self) -> ReaderCounts:
        return self.answering(self.classifier.answers())

    def answering(self, answers: Array) -> ReaderCounts:
        counted = ReaderCounts(self.design, replace(self.cases, pred=answers), self.confidence)
        counted.reads = self.reads
        return counted

    @cached_property
    def of_each(self) -> list[Estimator]:
        return [
            design.estimator(cases, self.classifier.take(rows), self.confidence)
            for design, rows, cases in _each_reader(self.design, self.cases)
        ]

    @cached_property
    def ranking(self) -> SortedScores:
        return self._ranking_of_rows

    @cached_property
    def rankings(self) -> list[SortedScores]:
        """Of each reader who has both classes. Like a fold's model, each has their own scale."""
        return rankings_of(replace(self.scored(), weight=None, fold=self.cases.reader))

    @property
    def tied_share(self) -> float:
        return float(np.mean([*map(tied_share, self.rankings)] or math.nan))

    def averaged_curve(self, kind: str, prevalence: float | None) -> Curve:
        if not self.rankings:
            message = _("No reader read both classes, so there is no such curve.")
            raise InputError(message, "unavailable_metric", "reader")
        return mean_curve(self.rankings, kind, prevalence)

    def mean(self, ref: MetricRef, prevalence: float | None = None) -> ReaderMean:
        """Raises `Unfit` where a metric of scores is undefined."""
        if (key := (ref, prevalence)) not in self._means:
            with np.errstate(all="ignore"):
                self._means[key] = self._mean(ref, prevalence)
        return self._means[key]

    def _mean(self, ref: MetricRef, prevalence: float | None) -> ReaderMean:
        if not isinstance(ref.metric, ScoreMetric):
            return self.from_counts.mean(ref, prevalence)
        if ref.metric.needs == "scores":
            return self._of_ranks(ref.metric, prevalence)
        # A probability means the same for every reader, so its metrics take all the reads at once.
        together = ScoreEstimator(self.design, self.risks, self.confidence)
        found, influence = together.linearised(ref.metric, prevalence), np.empty(len(self.cases))
        _place(influence, found, self.ranking, prevalence)
        return self.reads.linearised(found.value, influence)

    def _of_ranks(self, metric: ScoreMetric, prevalence: float | None) -> ReaderMean:
        if not self.rankings:
            lacking = ("no_positives", "no_negatives", "no_reader_with_both_classes")
            raise Unfit(lacking[[*self.reads.class_sizes, 0].index(0)])
        values, influence = np.full(len(self.reads.counts), math.nan), np.zeros(len(self.cases))
        for ranking in self.rankings:
            found = metric.linearise(ranking.at_prevalence(prevalence), self.confidence)
            _place(influence, found, ranking, prevalence)
            values[np.asarray(ranking.positives.cases.reader)[0]] = found.value
        return self.reads.mean(values, influence)

    def estimate(self, ref: MetricRef, prevalence: float | None = None) -> Estimate:
        key = ref, ref.metric.applied(prevalence)
        if isinstance(ref.metric, ScoreMetric) and key not in self._known:

            def own() -> Iterator[Estimate]:
                return (each.estimate(*key) for each in self.of_each)

            try:
                mean, bounds = self.mean(*key), ref.metric.bounds
                with np.errstate(all="ignore"):
                    found = _estimate(mean, self.reads, bounds, self.confidence, own)
                is_one_sided = ref.metric.upper_limit_only and found.low > 0
                self._known[key] = replace(found, low=0.0) if is_one_sided else found
            except Unfit as unfit:
                self._known[key] = Estimate.undefined(unfit.args[0])
        return super().estimate(ref, prevalence)


class ReaderPair(PairedEstimator):
    sides: tuple[ReaderEstimator, ReaderEstimator]

    def _difference(self, ref: MetricRef, prevalence: float | None) -> Difference:
        first, second = self.sides
        if not all(math.isfinite(side.value(ref, prevalence)) for side in self.sides):
            ours, theirs = (side.estimate(ref, prevalence) for side in self.sides)
            value, undefined = ours - theirs, [e for e in (ours, theirs) if math.isnan(e.value)]
            reason = "both_infinite" if math.isnan(value) else "no_interval"
            return Difference(value, reason=undefined[0].reason if undefined else reason)

        if ref.metric.upper_limit_only:
            each = [side.estimate(ref, prevalence) for side in self.sides]
            return linearised_difference(
                ref.metric, each, (0, 0, 0), self.confidence, smaller_class=0, symmetric=False
            )

        def own() -> Iterator[Estimate]:
            pairs = zip(first.of_each, second.of_each, strict=True)
            return (a.design.paired(a, b).difference(ref, prevalence) for a, b in pairs)

        mean = first.mean(ref, prevalence).less(second.mean(ref, prevalence))
        mean = mean._replace(value=0.0) if abs(mean.value) < _NONE else mean
        bounds = ref.metric.difference_bounds
        with np.errstate(all="ignore"):
            return cast(
                Difference, _estimate(mean, first.reads, bounds, self.confidence, own, True)
            )


class ReaderWeights(EqualWeights):
    has_formulas = False

    def amount(self, cases: float) -> float:
        whole = round(float(cases))
        return whole if math.isclose(cases, whole, rel_tol=1e-10) else float(cases)


class ReadCases(Clusters):
    """The clusters are the cases, which several readers may have read."""

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        """For what is made from all the reads together, such as a calibration curve."""
        reads = Reads(Cases.joined([cases for cases, _u in parts]))
        mean = reads.linearised(0.0, np.concatenate([cases.weighted(u) for cases, u in parts]))
        if mean.readers < 2:
            return Variance(math.nan, math.nan)
        variance = (reads.spread(mean, confidence).reach(confidence) / confidence.z) ** 2
        of_cases = super().spread(parts, confidence)
        factor = max(variance / of_cases.variance, 1) if of_cases.variance > 0 else 1
        return Variance(of_cases.variance * factor, of_cases.inflation * factor)

    def correlation(self, first: Estimator, second: Estimator, ref: MetricRef) -> float:
        """Through the cases that they share. Shared readers would add to it, so this is safe."""
        sides = cast("list[ReaderEstimator]", [first, second])
        size = 1 + max(int(side.reads.case.max()) for side in sides)
        ours, theirs = (side.reads.by_case(side.mean(ref), size) for side in sides)
        scale = math.prod(_variance(side.mean(ref), side.reads, side.confidence) for side in sides)
        return min(float(ours @ theirs) / math.sqrt(scale), _MOST_ALIKE) if scale else 0.0

    def contrast(
        self, first: Estimator, second: Estimator, ref: MetricRef, at: float | None, relation: str
    ) -> Estimate | None:
        """Where two groups have the same readers, as two modalities do."""
        sides = cast("list[ReaderEstimator]", [first, second])
        are_alike = np.array_equal(sides[0].reads.counts > 0, sides[1].reads.counts > 0)
        if not are_alike or ref.metric.upper_limit_only:
            return None
        confidence, means = first.confidence, [side.mean(ref, at) for side in sides]
        if not all(_variance(m, s.reads, confidence) for m, s in zip(means, sides, strict=True)):
            return None
        if relation == "ratio":
            means = [mean.logarithm() for mean in means]
        # The influences on the rows of both, one group after the other.
        ours = means[0]._replace(of_reads=np.r_[means[0].of_reads, 0 * means[1].of_reads])
        theirs = means[1]._replace(of_reads=np.r_[0 * means[0].of_reads, means[1].of_reads])
        apart, both = ours.less(theirs), Reads(Cases.joined([first.cases, second.cases]))
        if not _variance(apart, both, confidence):
            return None
        if relation == "gap":
            return _estimate(apart, both, ref.metric.difference_bounds, confidence, list, True)
        reach = both.spread(apart, confidence).reach(confidence)
        value, low, high = np.exp(apart.value + np.array([0, -reach, reach]))
        return Estimate.within(value, low, high, "obuchowski_rockette_log", (0, math.inf))

    def size(self, cases: Cases) -> SampleSize:
        return SampleSize(*map(int, Reads(cases).class_sizes))

    def describe(self, size: SampleSize) -> list[Note]:
        return []


class Readers(NoAggregation):
    """The readers are a sample of readers, and the figures are means over them."""

    estimator, paired = ReaderEstimator, ReaderPair

    def weighed(self, cases: Cases) -> Cases:
        return replace(cases, weight=Reads(cases).weights())

    def size(self, size: SampleSize, cases: Cases) -> SampleSize:
        readers = int(np.count_nonzero(Reads(cases).counts.any(axis=1)))
        return replace(size, readers=readers, reads=cases.size)

    def describe(self, size: SampleSize) -> list[Note]:
        counts = {"readers": size.readers or 0, "cases": size.total, "reads": size.reads or 0}
        about = N_(
            "The figures are means over the readers (readers: {readers}; cases: {cases}). The "
            "intervals allow for both being samples, so any conclusion is about readers like "
            "these, on cases like these."
        )
        notes = [Note(about, counts, beside_the_answer=True)]
        if counts["reads"] < counts["readers"] * counts["cases"]:
            uneven = N_(
                "Not every reader read every case (reads: {reads}). Each has the same weight in "
                "the means, and the cases are taken to have been shared out at random."
            )
            notes.append(Note(uneven, counts))
        return notes
