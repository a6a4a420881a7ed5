"""The plain design: cases drawn one by one, with equal chances. Others override its parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.figures import SampleSize
from fourfold.model.findings import Note
from fourfold.model.metric import MetricRef
from fourfold.stats.counts.cluster_sums import ClusterSums
from fourfold.stats.counts.draws import Cells
from fourfold.stats.scores.calibration import at_least_the_models
from fourfold.stats.scores.linearised import Linearised
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.scores.resampling import Bins, drawn_one_by_one
from fourfold.stats.scores.sweep import Sweep
from fourfold.stats.spread import Part, Spread, independent_variance

if TYPE_CHECKING:
    from fourfold.designs.estimator import Estimator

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

    def cells(self, cases: Cases, cell: Array, size: int) -> Cells:
        return Cells.of(cases, cell, size)

    def with_model(self, spread: Spread, fit: Linearised) -> Spread:
        return at_least_the_models(spread, fit.model_variance, fit.surprise)

    def also_plausible(self, ranking: Ranking) -> list[Ranking]:
        """Other samples whose intervals this one's must hold too."""
        return []

    def unseen_in_auc_difference(self, sides: Sequence["Estimator"]) -> float:
        """The variance that cases which the sample may lack would add to it."""
        return 0.0

    def describe(self, size: SampleSize) -> list[Note]:
        return []


@dataclass(frozen=True)
class IndependentCases:
    def sums(self, cases: Cases, cell: Array, cells: Cells) -> ClusterSums | None:
        """What tells how many cases are worth one independent case. None if each is."""
        return None

    def sums_along(self, cases: Cases, sweep: Sweep) -> ClusterSums | None:
        return None

    def spread(self, parts: Sequence[Part], confidence: Confidence) -> Spread:
        return Spread(independent_variance(parts))

    def correlation(self, first: "Estimator", second: "Estimator", ref: MetricRef) -> float:
        """Of a metric on two sets of cases that have no row in common."""
        return 0.0

    def marked(self, estimate: E) -> E:
        """The estimate, saying so if this shaped its interval or left it without one."""
        return estimate

    def bootstrap(self, ranking: Ranking, thresholds: Array) -> tuple[list[Bins], Draw]:
        bins = [Bins.of(side, thresholds, _amounts(side.cases)) for side in ranking.sides]
        return bins, partial(drawn_one_by_one, bins)

    def size(self, cases: Cases) -> SampleSize:
        truth, count = cases.truth, cases.count
        positives = int(np.count_nonzero(truth) if count is None else count[truth].sum())
        return SampleSize(positives, cases.size - positives)

    def describe(self, size: SampleSize) -> list[Note]:
        return []


def _amounts(cases: Cases) -> list[Array]:
    """Cases in a bin are resampled as if alike, so their amounts must be about equal."""
    amounts = [column for column in (cases.weight, cases.cost) if column is not None]
    return [np.frexp(a)[1] for a in amounts] if len(cases) > _ROWS_KEPT_APART else amounts
