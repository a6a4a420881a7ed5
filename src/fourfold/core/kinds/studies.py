"""What is found of several studies, beyond the figures of each."""

from dataclasses import dataclass
from typing import Annotated

from fourfold.core.estimate import Estimate
from fourfold.core.findings import SampleData


@dataclass(frozen=True)
class Variation:
    """How one rate varies from study to study."""

    tau: Annotated[Estimate, "The standard deviation of the studies' log odds."]
    new_study: Annotated[Estimate, "The true rate in a new study, with its prediction interval."]


@dataclass(frozen=True)
class BetweenStudies:
    """The spread between the studies, and what to expect in a new one."""

    recall: Variation
    specificity: Variation
    correlation: Annotated[float | None, "Of the two log odds. Only with classic intervals."] = None

    @property
    def by_metric(self) -> dict[str, Variation]:
        return {"recall": self.recall, "specificity": self.specificity}


@dataclass(frozen=True, eq=False, kw_only=True)
class MetaAnalysisData(SampleData):
    """`overall` is the typical study, and `groups` has each one."""

    outline = "studies_report"
    between: BetweenStudies
