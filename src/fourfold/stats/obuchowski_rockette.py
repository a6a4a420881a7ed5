"""The uncertainty of a mean over readers, when the readers and the cases are both samples.

The variance is Obuchowski and Rockette's (1995), with covariances from each case's influence, which
for an AUC are DeLong's. The degrees of freedom are Hillis's (2007). Two readers covary only through
the cases that they share, so the same formula serves when they read different ones.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence
from fourfold.stats.variance import unbiased

# Hillis squares a ratio of variances. Two or three readers often agree by luck, and his intervals
# then hold as little as 87% or 92% of the time, so their ratio has a lower power.
DAMPED = {2: 1 / 3, 3: 1.0}


class ReaderMean(NamedTuple):
    """A mean over readers, and what each source of chance adds to it."""

    value: float
    # The number of readers that it rests on.
    readers: int
    # By reader: their distance from the mean, over that number.
    of_readers: Array
    # By row: its influence, apart from that of its reader.
    of_reads: Array
    # The influence of one more positive case and of one more negative, if not in `of_reads`.
    of_classes: Array

    def logarithm(self) -> "ReaderMean":
        influences = (
            each / self.value for each in (self.of_readers, self.of_reads, self.of_classes)
        )
        return ReaderMean(float(np.log(self.value)), self.readers, *influences)

    def less(self, other: "ReaderMean") -> "ReaderMean":
        """The difference of two on the same rows."""
        return ReaderMean(
            self.value - other.value,
            min(self.readers, other.readers),
            self.of_readers - other.of_readers,
            self.of_reads - other.of_reads,
            self.of_classes - other.of_classes,
        )


class Spread(NamedTuple):
    variance: float
    freedom: float

    def reach(self, confidence: Confidence) -> float:
        """Half the width of Student's interval."""
        from scipy.special import stdtrit

        return float(-stdtrit(self.freedom, confidence.tail) * math.sqrt(self.variance))

    def p(self, value: float) -> float:
        from scipy.special import stdtr

        return float(2 * stdtr(self.freedom, -abs(value) / math.sqrt(self.variance)))

    def limits(
        self, value: float, bounds: tuple[float, float], confidence: Confidence
    ) -> tuple[str, Limits]:
        """A method's name and its limits, on the scale on which the metric has no bound."""
        (least, most), reach = bounds, self.reach(confidence)
        if confidence.classic or least == -math.inf or not least < value < most:
            return "obuchowski_rockette", (value - reach, value + reach)
        above, below = value - least, most - value
        factors = np.exp(np.array([-1, 1]) * min(reach / above + reach / below, 700))
        if most == math.inf:
            low, high = least + above * factors
            return "obuchowski_rockette_log", (low, high)
        low, high = least + (most - least) / (1 + below / above / factors)
        return "obuchowski_rockette_logit", (low, high)


@dataclass(frozen=True, eq=False)
class Reads:
    """Who read which case. Each row of `cases` is a read, and its cluster is the case."""

    cases: Cases

    @cached_property
    def reader(self) -> Array:
        return np.asarray(self.cases.reader, np.int64)

    @cached_property
    def case(self) -> Array:
        return np.asarray(self.cases.cluster, np.int64)

    @cached_property
    def pair(self) -> Array:
        """A code for each reader and case, which have several rows if groups share the case."""
        key = self.case * (self.reader.max(initial=0) + 1) + self.reader
        return np.unique(key, return_inverse=True)[1]

    @cached_property
    def side(self) -> Array:
        """0 for a positive and 1 for a negative."""
        return (~self.cases.truth).astype(np.int64)

    @cached_property
    def class_sizes(self) -> Array:
        """The numbers of positive and of negative cases."""
        cases = (np.bincount(self.case[self.side == each]) for each in (0, 1))
        return np.array([*map(np.count_nonzero, cases)])

    @cached_property
    def counts(self) -> Array:
        """A row for each reader: their reads of positives and of negatives."""
        return self.sums(self.side, 2, self.cases.count)

    @cached_property
    def same_mix(self) -> bool:
        """Whether each reader's share of positives is that of all the cases."""
        return bool(np.array_equal(*(self.counts * self.class_sizes[::-1]).T))

    @cached_property
    def _masses(self) -> Array:
        return self.sums(self.side, 2, self.cases.mass)

    @cached_property
    def _place(self) -> Array:
        """Of each row, in `counts`."""
        return np.asarray(2 * self.reader + self.side)

    def sums(self, kind: Array, kinds: int, amounts: Array | None) -> Array:
        """A row for each reader, with the sum of an amount over their rows of each kind."""
        size = kinds * (self.reader.max(initial=0) + 1)
        return np.bincount(kinds * self.reader + kind, amounts, size).reshape(-1, kinds)

    def weights(self) -> Array:
        """Those with which each reader counts alike, and each class adds up to its cases."""
        readers = np.count_nonzero(self.counts, axis=0)[self.side]
        return np.asarray(
            self.class_sizes[self.side] / readers / self.counts[self.reader, self.side]
        )

    def mean(self, values: Array, influence: Array) -> ReaderMean:
        """Of each reader's own value, NaN if they have none, with each row's influence on it."""
        known = ~np.isnan(values)
        readers = int(np.count_nonzero(known))
        value = float(np.mean(values[known])) if readers else math.nan
        of_reads = np.where(known[self.reader], influence, 0) / max(readers, 1)
        of_readers = np.where(known, values - value, 0) / max(readers, 1)
        return ReaderMean(value, readers, of_readers, of_reads, np.zeros(2))

    def linearised(self, value: float, influence: Array) -> ReaderMean:
        """Of a value of all the reads together, under `weights`, with each row's influence."""
        mass, masses = np.asarray(self.cases.mass), self._masses
        sums = np.bincount(self._place, influence, masses.size).reshape(-1, 2)
        own = np.divide(sums, masses, out=np.zeros(sums.shape), where=masses > 0)
        of_classes = sums.sum(axis=0) / np.maximum(self.class_sizes, 1)
        # A recall rests only on the readers of positives.
        matter = (np.bincount(self.side, influence != 0, 2) > 0) | (not influence.any())
        readers = np.count_nonzero(self.counts, axis=0)[matter & (self.class_sizes > 0)]
        return ReaderMean(
            value,
            int(readers.min()),
            (sums - masses * of_classes).sum(axis=1),
            influence - mass * own.take(self._place),
            of_classes - sums.sum() / mass.sum(),
        )

    def by_case(self, mean: ReaderMean, size: int = 0) -> Array:
        """Each case's influence, scaled so that the sum of squares is an unbiased variance."""
        return np.bincount(self.case, mean.of_reads * self._unbiased, size)

    @cached_property
    def _unbiased(self) -> Array:
        return np.asarray(np.sqrt(unbiased(self.class_sizes))[self.side])

    def spread(self, mean: ReaderMean, confidence: Confidence) -> Spread:
        """For two readers or more."""
        cases, pairs = self.by_case(mean), np.bincount(self.pair, mean.of_reads * self._unbiased)
        unbiased = mean.readers / (mean.readers - 1)
        # The mean square between readers over their number, and the mean covariance of two.
        between = unbiased * float(mean.of_readers @ mean.of_readers)
        covariance = unbiased * float(cases @ cases - pairs @ pairs)
        variance = between + max(covariance, 0) + float(self.class_sizes @ mean.of_classes**2)
        ratio = variance / between if between > 1e-9 * variance else 1e9
        power = 2 if confidence.classic else DAMPED.get(mean.readers, 2)
        return Spread(variance, (mean.readers - 1) * ratio**power)
