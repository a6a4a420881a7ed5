"""Many classifiers on the same cases, in order."""

from dataclasses import dataclass

from fourfold.core.classifier import Classifier
from fourfold.core.estimate import Difference
from fourfold.core.figures import ByMetric, Figures, SampleSize
from fourfold.core.finding import RuleResult
from fourfold.core.findings import CurveData, ReadData
from fourfold.core.metric import MetricRef
from fourfold.core.sample import Slice


@dataclass(frozen=True, eq=False)
class Entry:
    figures: Figures
    could_be_best: bool
    # Positive whichever way the metric goes.
    behind_best: Difference
    # Of its intervals: the first one's is higher, since being chosen flatters it.
    level: float
    requirements: tuple[RuleResult, ...]
    probe: CurveData

    @property
    def classifier(self) -> Classifier:
        return self.figures.first.classifier

    @property
    def metrics(self) -> ByMetric:
        return self.figures.in_use


@dataclass(frozen=True, eq=False)
class Board:
    slice: Slice
    size: SampleSize
    entries: tuple[Entry, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class RankData(ReadData):
    outline = "rank_report"
    # The first orders the classifiers, and a report shows the others beside it.
    refs: tuple[MetricRef, ...]
    # The stated prevalence at which they are ordered.
    prevalence: float | None
    overall: Board
    groups: tuple[Board, ...] = ()
    # The groups in which the overall leader is beaten, allowing for their number.
    upsets: tuple[Slice, ...] = ()
    # With the caution `abstains`, the boards count each unanswered case as an error. These do not.
    of_those_answered: Figures | None = None

    @property
    def level_of_rules(self) -> float:
        return self.overall.entries[0].level
