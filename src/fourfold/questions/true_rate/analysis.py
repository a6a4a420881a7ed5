"""The true share of positives among unlabelled cases, and what would narrow its interval."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self, cast, get_args

from fourfold.core.cases import POSITIVE
from fourfold.core.caution import Caution
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Counts
from fourfold.core.estimate import Estimate
from fourfold.core.ledger import Ledger
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.results import Note, SampleData
from fourfold.core.row import EstimateRow, Relation
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.core.table import Figures, SampleSize
from fourfold.designs.between_groups import between_groups
from fourfold.designs.design import Design
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.cautions import run_checks
from fourfold.engine.checks.abstention import abstention_with_no_truth
from fourfold.engine.computation import SampleComputation
from fourfold.engine.measures import Measures
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments, confidence_of
from fourfold.options.support import NOT_CLASSIC, Refusal
from fourfold.questions.true_rate.estimator import RATES, RateEstimator, Source, Validation
from fourfold.questions.true_rate.inputs import has_rows
from fourfold.questions.true_rate.transportability import (
    of_the_validation,
    transport_checks,
    transport_remarks,
)
from fourfold.stats.prevalence import beats_chance
from fourfold.stats.registry import METRICS, metric_key
from fourfold.text import quoted

# A larger sample helps if it takes this much off the interval.
_WORTH_IT = 0.1


_BY_NAME = {metric_key(name): each for each in RATES.values() for name in (each.id, *each.aliases)}
# Enough to halve an interval that rests on one sample alone.
_TIMES = 4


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
class RateData(SampleData):
    validation: Validated
    # How indeterminate results count.
    policy: str | None
    # The narrowest first; and the samples whose growth would make a difference.
    narrowing: tuple[Narrowed, ...]
    helpful: tuple[Source, ...]


@dataclass(eq=False, repr=False, kw_only=True)
class RateAnalysis(Analysis):
    validation: Validation
    # Whether the validation shows that, at the level that was asked for.
    beats_chance: bool
    # A column that has a truth for some of the cases, which is not used.
    truth_column: str | None

    metrics = RATES
    headline = ("rate", "apparent")
    clips = True

    @staticmethod
    def find_metric(name: str, keyword: str | None = None) -> Metric:
        if metric := _BY_NAME.get(metric_key(name)):
            return metric
        message = _('Here a rule is on rate or apparent, as in "rate<=10%", and not on {name}.')
        raise InputError(message, "unknown_metric", keyword, name=quoted(name))

    def estimator(self, sample: Sample, position: int = 0) -> Estimator:
        return RateEstimator(
            super().estimator(sample, position), self.validation, self.beats_chance
        )

    @property
    def own(self) -> RateEstimator:
        return cast(RateEstimator, self.sides[0].estimator)

    @staticmethod
    def between_groups(
        first: Estimator, second: Estimator, ref: MetricRef, at: float | None, relation: Relation
    ) -> Estimate:
        if ref.id == "rate":
            return cast(RateEstimator, first).against(cast(RateEstimator, second), relation)
        return between_groups(first, second, MetricRef(METRICS["alert_rate"]), None, relation)

    def figures(
        self, prevalences: tuple[float, ...] = (), only: Collection[str] | None = None
    ) -> Figures:
        counted = self.own.from_counts
        flagged = replace(counted.cases, weight=None).total(counted.answers == POSITIVE)
        amounts = {"cases": counted.cases.size, "alerts": int(flagged)}
        return replace(super().figures((), only), amounts=amounts, has_truth=False)

    def own_checks(self, found: Sequence[Caution]) -> Iterable[Caution]:
        skipping = tuple(abstention_with_no_truth(self))
        return *skipping, *transport_checks(self, skipping)

    def remarks(self, found: SampleData) -> Iterable[Caution]:
        return transport_remarks(self)

    def followed(self, side: Measures) -> list[Metric]:
        """The true rate or, where it is unknown, the share flagged."""
        is_known = self.beats_chance and not math.isnan(side.row(RATES["rate"]).estimate.low)
        return [RATES["rate" if is_known else "apparent"]]

    def compared_between_groups(self) -> list[Metric]:
        """With a validation that does not beat chance, any difference is possible."""
        return [RATES["rate"]] * self.beats_chance

    def tested_as(self, ref: MetricRef) -> MetricRef:
        """The periods share one validation, so the true rate moves just as the alert rate does."""
        return MetricRef(METRICS["alert_rate"])


@dataclass(eq=False, repr=False, kw_only=True)
class EstimateRate(SampleComputation):
    kind, command, data_type = "rate", "rate", RateData

    # Whether this call read the validation. An evaluation has already warned of its own rows.
    read_the_validation: bool

    @classmethod
    def of(cls, arguments: Arguments, cases: Sample, own: Settings, validated: Analysis) -> Self:
        """`own` are the settings under which the cases were read."""
        confidence = confidence_of(own)
        if confidence.classic and not (Design.of(own).is_plain and validated.design.is_plain):
            designs = (opt.WEIGHT, opt.CLUSTER, opt.PARTLY_LABELLED)
            design = next(
                each.name for each in designs if each in own or each in validated.settings
            )
            raise Refusal(design, "intervals classic", "meaningless", NOT_CLASSIC).error()
        truth_column = None
        if (ledger := cases.ledger) and "truth" in ledger.columns:
            columns = dict(ledger.columns)
            truth_column = str(columns.pop("truth"))
            cases = replace(cases, ledger=replace(ledger, columns=columns))
        validation, usual = Validation(validated), replace(confidence, classic=False)
        shares = (each.bounded(usual) for each in (validation.recall, validation.false_alarms))
        facts = {"beats_chance": bool(beats_chance(*shares)), "truth_column": truth_column}
        analysis = run_checks(RateAnalysis.of(cases, own, validation=validation, **facts))
        was_read = has_rows(arguments.keywords.get("validation"))
        return cls(arguments.settings, analysis, read_the_validation=was_read)

    @property
    def _rates(self) -> RateAnalysis:
        return cast(RateAnalysis, self.analysis)

    @property
    def samples(self) -> tuple[Sample, ...]:
        return self.analysis.sample, self._rates.validation.analysis.sample

    @property
    def ledgers(self) -> list[Ledger]:
        return [each.ledger for each in self.samples[: 1 + self.read_the_validation] if each.ledger]

    def fields(self) -> dict[str, Any]:
        fields, validated, narrowing = super().fields(), self._validated(), self._narrowing()
        rate = self.analysis.sides[0].row(RATES["rate"])
        rows = (
            EstimateRow(validated.classifier, rate.slice, None, MetricRef(METRICS[name]), share)
            for name, share in (
                ("recall", validated.recall),
                ("specificity", validated.specificity),
            )
        )
        more = tuple(replace(row, qualifier="validation_{}") for row in rows)
        worth_it = (1 - _WORTH_IT) * _width(rate.estimate)
        return fields | {
            "table": replace(fields["table"], more=more),
            "validation": validated,
            "policy": self.analysis.policy,
            "narrowing": tuple(narrowing),
            "helpful": tuple(each.sample for each in narrowing if _width(each) < worth_it),
        }

    def _validated(self) -> Validated:
        validation, confidence = self._rates.validation, self.analysis.confidence
        own, cautions = validation.analysis, self.analysis.cautions
        return Validated(
            validation.estimator.classifier,
            own.sides[0].counts,
            own.size,
            of_the_validation(validation.recall.estimate(confidence), cautions),
            of_the_validation(validation.specificity(confidence), cautions),
            self._rates.beats_chance,
            own.sample.ledger,
            own.design.describe(own.size),
        )

    def _narrowing(self) -> list[Narrowed]:
        """What each sample would give if it were larger, the narrowest first.

        Both classes of the validation get the same number of new labels, since those are the cost.
        """
        analysis, rate = self._rates, self.analysis.sides[0].row(RATES["rate"]).estimate
        if math.isnan(rate.low) or not analysis.beats_chance:
            return []

        def with_more(name: Source, size: int, more: int) -> Narrowed:
            limits = analysis.own.limits(name, 1 + more / size)
            then = Estimate.within(rate.value, *limits, "", (0, 1))
            return Narrowed(name, size, size + more, then.low, then.high)

        validated = analysis.validation.analysis.size
        sizes = zip(
            get_args(Source),
            (analysis.size.total, validated.positives, validated.negatives),
            strict=True,
        )
        cases, *classes = (with_more(name, size, (_TIMES - 1) * size) for name, size in sizes)
        best, other = sorted(classes, key=_width)
        other = with_more(other.sample, other.now, best.then - best.now)
        return sorted([cases, best, other], key=_width)


def _width(limits: Narrowed | Estimate) -> float:
    return limits.high - limits.low
