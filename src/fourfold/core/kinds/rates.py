"""What is found of the true share of positives among unlabelled cases."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts
from fourfold.core.estimate import Estimate
from fourfold.core.figures import SampleSize
from fourfold.core.finding import EstimateRow
from fourfold.core.findings import Note, ResultData
from fourfold.core.ledger import Ledger
from fourfold.core.metric import Declared, Metric, declared_in
from fourfold.core.sample import Slice
from fourfold.i18n import N_

# The three samples that a true rate rests on: the cases, and each class of the validation.
Source = Literal["cases", "positives", "negatives"]


class Rates:
    """Apart from the registry, since an evaluation has neither."""

    apparent = Declared(
        Metric(
            name=N_("Flagged"),
            meaning=N_("cases that raise an alert"),
            definition="alerts / cases",
            aliases=("apparent rate", "alert rate", "taux apparent", "taux d'alerte"),
            better=None,
            pooled_by="truth",
        )
    )
    rate = Declared(
        Metric(
            name=N_("True rate"),
            meaning=N_("cases that are positive"),
            definition="(apparent - false positive rate) / (recall - false positive rate)",
            aliases=("true rate", "prevalence", "taux", "taux réel"),
            better=None,
            pooled_by="truth",
        )
    )


RATES: dict[str, Metric] = declared_in(Rates)


@dataclass(frozen=True, eq=False)
class RateFigures:
    # Numbers of cases, whatever their weights.
    cases: int
    alerts: int
    apparent: EstimateRow
    rate: EstimateRow

    @property
    def slice(self) -> Slice:
        return self.rate.slice


@dataclass(frozen=True, eq=False)
class Validated:
    """What the classifier did on cases whose truth is known."""

    classifier: Classifier
    counts: Counts
    size: SampleSize
    recall: Estimate
    specificity: Estimate
    beats_chance: bool
    ledger: Ledger | None
    design: tuple[Note, ...]


@dataclass(frozen=True)
class Narrowed:
    """The rate's limits if one sample were larger, and its share of alerts the same."""

    sample: Annotated[Source, "The cases, or a class of the validation."]
    now: int
    then: int
    low: float
    high: float


@dataclass(frozen=True, eq=False, kw_only=True)
class RateData(ResultData):
    outline = "rate_report"
    overall: RateFigures
    groups: tuple[RateFigures, ...]
    validation: Validated
    ledger: Ledger | None
    design: tuple[Note, ...]
    # How indeterminate results count.
    policy: str | None
    # The narrowest first; and the samples whose growth would make a difference.
    narrowing: tuple[Narrowed, ...]
    helpful: tuple[Source, ...]
