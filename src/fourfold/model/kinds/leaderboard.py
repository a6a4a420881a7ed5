"""Many classifiers on the same cases, in order."""

from dataclasses import dataclass

from fourfold.model.classifier import Classifier
from fourfold.model.estimate import Difference
from fourfold.model.figures import ByMetric, Figures, SampleSize
from fourfold.model.finding import Judgement
from fourfold.model.findings import Probe, ReadFindings
from fourfold.model.metric import MetricRef
from fourfold.model.sample import Slice


@dataclass(frozen=True, eq=False)
class Entry:
    figures: Figures
    could_be_best: bool
    # Positive whichever way the metric goes.
    behind_best: Difference
    # Of its intervals: the first one's is higher, since being chosen flatters it.
    level: float
    requirements: tuple[Judgement, ...]
    probe: Probe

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
class RankFindings(ReadFindings):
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
