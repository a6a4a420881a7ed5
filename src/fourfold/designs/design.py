"""A design: whole estimates and differences, resamples, and its own description."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.core.results import Note
from fourfold.core.settings import Settings
from fourfold.core.table import SampleSize
from fourfold.designs.clustered import Clusters
from fourfold.designs.cross_validation import Folds, MeanCounts
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import (
    EqualWeights,
    FullVerification,
    IndependentCases,
    NoAggregation,
)
from fourfold.designs.paired import PairedEstimator
from fourfold.designs.partly_labelled import (
    PartialVerification,
    StratumWeights,
    TwoPhases,
    TwoPhasesInClusters,
)
from fourfold.designs.random_effects import RandomEffects
from fourfold.designs.readers import ReadCases, Readers, ReaderWeights
from fourfold.designs.weighted import SamplingWeights
from fourfold.options import table as opt
from fourfold.progress import advancing
from fourfold.stats.bootstrap import sweeps_of
from fourfold.stats.obuchowski_rockette import Reads
from fourfold.stats.sorted_scores import SortedScores, Sweep
from fourfold.stats.variance import Part, Variance, centred

# Entries or bins, over all the rounds that are worked out together.
_IN_A_BATCH = 1 << 14


@dataclass(frozen=True)
class Design:
    """How the cases were sampled, in four parts that combine."""

    weighting: EqualWeights = field(default_factory=EqualWeights)
    dependence: IndependentCases = field(default_factory=IndependentCases)
    verification: FullVerification = field(default_factory=FullVerification)
    aggregation: NoAggregation = field(default_factory=NoAggregation)

    @staticmethod
    def of(settings: Settings) -> "Design":
        """The design that these options call for. `supports` says which of them combine."""
        design = Design()
        if opt.FOLD in settings or opt.REPEAT in settings:
            design = replace(design, weighting=MeanCounts(), aggregation=Folds())
        if opt.STUDY in settings:
            design = replace(design, aggregation=RandomEffects())
        if opt.WEIGHT in settings:
            design = replace(design, weighting=SamplingWeights())
        if opt.CLUSTER in settings:
            design = replace(design, dependence=Clusters())
        if opt.READER in settings:
            design = Design(ReaderWeights(), ReadCases(), aggregation=Readers())
        if opt.PARTLY_LABELLED in settings:
            phases = TwoPhasesInClusters() if opt.CLUSTER in settings else TwoPhases()
            design = Design(StratumWeights(opt.WEIGHT in settings), phases, PartialVerification())
        return design

    @property
    def adds_up(self) -> bool:
        """Whether the whole is its groups' cases put together."""
        return self.aggregation.adds_up

    @property
    def inflation(self) -> float:
        return self.aggregation.inflation

    @property
    def has_formulas(self) -> bool:
        """Whether the usual intervals hold, if only at a smaller effective size."""
        return self.weighting.has_formulas and self.adds_up

    @cached_property
    def is_plain(self) -> bool:
        """Whether the four counts say all that there is to know."""
        return self == Design()

    @property
    def of_a_study(self) -> "Design":
        """The same without random effects."""
        return self if self.adds_up else replace(self, aggregation=NoAggregation())

    @staticmethod
    def of_a_first_phase(cases: Cases) -> "Design":
        """That of all the cases of a partly labelled sample, for what needs no label."""
        return Design(
            EqualWeights() if cases.weight is None else SamplingWeights(),
            IndependentCases() if cases.cluster is None else Clusters(),
        )

    @staticmethod
    def of_a_reader(cases: Cases) -> "Design":
        """That of each reader's own figures, which are clustered if they read a case again."""
        reads_again = cases.size > Reads(cases).pair.max(initial=-1) + 1
        return Design(dependence=Clusters()) if reads_again else Design()

    def weighed(self, cases: Cases) -> Cases:
        """The same rows, each with the weight that it has in a total."""
        return self.aggregation.weighed(self.verification.weighed(cases))

    def estimator(self, cases: Cases, classifier: Classifier, confidence: Confidence) -> Estimator:
        kind = self.aggregation.estimator or self.verification.estimator or Estimator
        return kind(self, cases, classifier, confidence)

    def paired(self, first: Estimator, second: Estimator) -> PairedEstimator:
        kind = self.aggregation.paired or self.verification.paired or PairedEstimator
        return kind(self, first, second)

    def spread(self, parts: Sequence[Part], confidence: Confidence, by_class: bool) -> Variance:
        """With `by_class`, each part's share of the population is fixed."""
        found = self.dependence.spread(centred(parts) if by_class else parts, confidence)
        return Variance(found.variance * self.inflation, found.inflation * self.inflation)

    def resamples(
        self, ranking: SortedScores, thresholds: Array, rounds: int, seed: int
    ) -> Iterator[tuple[Sweep, Sweep]]:
        """The sweeps of a bootstrap's bags and those of the rest, several rounds end to end."""
        random = np.random.default_rng(seed)
        repeats = self.aggregation.each_repeat(ranking)
        for repeat, own in zip(repeats, np.array_split(range(rounds), len(repeats)), strict=True):
            bins, draw = self.dependence.bootstrap(repeat, thresholds)
            at_once = max(_IN_A_BATCH // max(len(thresholds), *(len(b.size) for b in bins)), 1)
            for done in advancing(range(0, len(own), at_once)):
                bag, rest = zip(*draw(random, min(at_once, len(own) - done)), strict=True)
                yield sweeps_of(bins, bag, thresholds), sweeps_of(bins, rest, thresholds)

    def size(self, cases: Cases) -> SampleSize:
        return self.aggregation.size(self.dependence.size(cases), cases)

    def describe(self, size: SampleSize) -> tuple[Note, ...]:
        parts = self.weighting, self.dependence, self.aggregation
        return tuple(note for part in parts for note in part.describe(size))
