"""A design: whole estimates and differences, resamples, and its own description."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.core.figures import SampleSize
from fourfold.core.findings import Note
from fourfold.core.settings import Settings
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import EqualWeights, IndependentCases
from fourfold.designs.paired import PairedEstimator
from fourfold.options.table import OPTIONS
from fourfold.progress import advancing
from fourfold.stats.bootstrap import sweeps_of
from fourfold.stats.sorted_scores import SortedScores, Sweep
from fourfold.stats.variance import Part, Variance, centred

# Entries or bins, over all the rounds that are worked out together.
_IN_A_BATCH = 1 << 14


@dataclass(frozen=True)
class Design:
    """What a case stands for and what it shares with others are apart, so that the two compose.

    A design that changes the estimates themselves is a subclass, with its own `estimator`.
    """

    weighting: EqualWeights = field(default_factory=EqualWeights)
    dependence: IndependentCases = field(default_factory=IndependentCases)
    # Whether the whole is its groups' cases put together.
    adds_up = True
    # What every variance is multiplied by, for a dependence that the cases cannot show.
    inflation = 1.0

    @staticmethod
    def of(settings: Settings) -> "Design":
        design = Design()
        for option in OPTIONS.values():
            if option.design and option in settings:
                design = import_module(f"fourfold.designs.{option.design}").applied_to(design)
        return design

    @property
    def has_formulas(self) -> bool:
        """Whether the usual intervals hold, if only at a smaller effective size."""
        return self.weighting.has_formulas

    @property
    def is_plain(self) -> bool:
        """Whether the four counts say all that there is to know."""
        return self == Design()

    def weighed(self, cases: Cases) -> Cases:
        """The same rows, each with the weight that it has in a total."""
        return cases

    @property
    def of_a_group(self) -> "Design":
        return self

    def estimator(self, cases: Cases, classifier: Classifier, confidence: Confidence) -> Estimator:
        return Estimator(self, cases, classifier, confidence)

    def paired(self, first: Estimator, second: Estimator) -> PairedEstimator:
        return PairedEstimator(self, first, second)

    def spread(self, parts: Sequence[Part], confidence: Confidence, by_class: bool) -> Variance:
        """With `by_class`, each part's share of the population is fixed."""
        found = self.dependence.spread(centred(parts) if by_class else parts, confidence)
        return Variance(found.variance * self.inflation, found.inflation * self.inflation)

    def resamples(
        self, ranking: SortedScores, thresholds: Array, rounds: int, seed: int
    ) -> Iterator[tuple[Sweep, Sweep]]:
        """The sweeps of a bootstrap's bags and those of the rest, several rounds end to end."""
        random = np.random.default_rng(seed)
        bins, draw = self.dependence.bootstrap(ranking, thresholds)
        at_once = max(_IN_A_BATCH // max(len(thresholds), *(len(each.size) for each in bins)), 1)
        for done in advancing(range(0, rounds, at_once)):
            bag, rest = zip(*draw(random, min(at_once, rounds - done)), strict=True)
            yield sweeps_of(bins, bag, thresholds), sweeps_of(bins, rest, thresholds)

    def size(self, cases: Cases) -> SampleSize:
        return self.dependence.size(cases)

    def describe(self, size: SampleSize) -> tuple[Note, ...]:
        return *self.weighting.describe(size), *self.dependence.describe(size)
