"""The plain design: cases drawn one by one, with equal chances. Others override its parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Values
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import Note
from fourfold.core.sample import Sample
from fourfold.core.table import SampleSize
from fourfold.stats.bootstrap import Bins, drawn_one_by_one
from fourfold.stats.calibration import at_least_the_models
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import Linearised
from fourfold.stats.segments import Segments
from fourfold.stats.sorted_scores import SortedScores, Sweep
from fourfold.stats.variance import ClusterSums, Part, Variance, independent_variance

if TYPE_CHECKING:
    from fourfold.designs.estimators import Estimator
    from fourfold.designs.paired import PairedEstimator

E = TypeVar("E", bound=Estimate)
# For each class, how much of each bin is in the bag and how much is left out, in so many rounds.
Draw = Callable[["np.random.Generator", int], list[tuple[Array, Array]]]

_ROWS_KEPT_APART = 5000


@dataclass(frozen=True)
class EqualWeights:
    has_formulas = True
    # The name of the method when cells are drawn.
    draws = "dirichlet"

    def amount(self, cases: float) -> float:
        return int(cases)

    def among(self, whole: Sample) -> Self:
        """That of each group of this sample."""
        return self

    def answered_by(self, cases: Cases, classifiers: Sequence[Classifier]) -> Self:
        """That of the cells of these classifiers' answers."""
        return self

    def answered_in_groups(
        self, cases: Cases, classifiers: Sequence[Classifier], edges: Array
    ) -> Self:
        """The same for each group, whose rows are between two edges."""
        return self

    def lacks_heavy_rows(self, heaviest: Values, size: Values) -> Values:
        """Whether groups with so many cases miss those that most of the population is made of."""
        return False

    def cells(self, cases: Cases, cell: Array, size: int) -> Cells:
        return Cells.of(cases, cell, size)

    def cells_by_group(self, cases: Cases, place: Array, cells: int, groups: int) -> Cells:
        """With a column for each group. A row's `place` counts the cells of the groups before."""
        return self.cells(cases, place, cells * groups).in_tables(cells)

    def with_model(self, spread: Variance, fit: Linearised) -> Variance:
        return at_least_the_models(spread, fit.model_variance, fit.surprise)

    def also_plausible(self, ranking: SortedScores) -> list[SortedScores]:
        """Other samples whose intervals this one's must hold too."""
        return []

    def unseen_in_auc_difference(self, sides: Sequence["Estimator"]) -> float:
        """The variance that cases which the sample may lack would add to it."""
        return 0.0

    def unseen_in_auc_differences(self, first: Segments, second: Segments) -> Values:
        """The same for each group."""
        return 0.0

    def describe(self, size: SampleSize) -> list[Note]:
        return []


@dataclass(frozen=True)
class IndependentCases:
    def sums(self, cases: Cases, cell: Array, cells: Cells) -> ClusterSums | None:
        """What tells how many cases are worth one independent case. None if each is."""
        return None

    def sums_by_group(
        self, cases: Cases, cell: Array, group: Array, cells: Cells
    ) -> ClusterSums | None:
        return None

    def sums_along(self, cases: Cases, sweep: Sweep) -> ClusterSums | None:
        return None

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Variance:
        return Variance(independent_variance(parts))

    def correlation(self, first: "Estimator", second: "Estimator", ref: MetricRef) -> float:
        """Of a metric on two sets of cases that have no row in common."""
        return 0.0

    def contrast(
        self,
        first: "Estimator",
        second: "Estimator",
        ref: MetricRef,
        at: float | None,
        relation: str,
    ) -> Estimate | None:
        """Their gap or ratio, if the design has a better way to it than from their own limits."""
        return None

    def marked(self, estimate: E) -> E:
        """The estimate, saying so if this shaped its interval or left it without one."""
        return estimate

    def bootstrap(self, ranking: SortedScores, thresholds: Array) -> tuple[list[Bins], Draw]:
        bins = [Bins.of(side, thresholds, _amounts(side.cases)) for side in ranking.sides]
        return bins, partial(drawn_one_by_one, bins)

    def size(self, cases: Cases) -> SampleSize:
        truth, count = cases.truth, cases.count
        positives = int(np.count_nonzero(truth) if count is None else count[truth].sum())
        return SampleSize(positives, cases.size - positives)

    def describe(self, size: SampleSize) -> list[Note]:
        return []


@dataclass(frozen=True)
class FullVerification:
    """Every case has its truth."""

    # What estimates and differences come from, where the usual classes do not serve.
    estimator: ClassVar["type[Estimator] | None"] = None
    paired: ClassVar["type[PairedEstimator] | None"] = None

    def weighed(self, cases: Cases) -> Cases:
        return cases


@dataclass(frozen=True)
class NoAggregation:
    """The cases are one sample, and are simply added up."""

    estimator: ClassVar["type[Estimator] | None"] = None
    paired: ClassVar["type[PairedEstimator] | None"] = None
    # Whether the whole is its groups' cases put together.
    adds_up = True
    # What every variance is multiplied by, for a dependence that the cases cannot show.
    inflation = 1.0

    def weighed(self, cases: Cases) -> Cases:
        return cases

    def each_repeat(self, ranking: SortedScores) -> list[SortedScores]:
        """The sets of rows that a bootstrap takes in turn, since each has every case once."""
        return [ranking]

    def marked(self, estimate: E) -> E:
        return estimate

    def size(self, size: SampleSize, cases: Cases) -> SampleSize:
        return size

    def describe(self, size: SampleSize) -> list[Note]:
        return []


def _amounts(cases: Cases) -> list[Array]:
    """Cases in a bin are resampled as if alike, so their amounts must be about equal."""
    amounts = [column for column in (cases.weight, cases.cost) if column is not None]
    return [np.frexp(a)[1] for a in amounts] if len(cases) > _ROWS_KEPT_APART else amounts
