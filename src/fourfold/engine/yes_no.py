"""The analysis of yes/no classifiers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

from fourfold.core.caution import Caution
from fourfold.core.metric import Metric
from fourfold.core.results import SampleData
from fourfold.core.rule import MoreNeeded, Rule
from fourfold.core.sample import UNLABELLED, Sample
from fourfold.core.settings import Settings
from fourfold.core.table import Banding, Figures
from fourfold.engine.analysis import Analysis
from fourfold.engine.cautions import run_checks
from fourfold.engine.checks.remarks import remarks
from fourfold.engine.checks.validity import classifier_checks
from fourfold.engine.checks.verification_bias import uneven_labels
from fourfold.engine.cutoffs import CutScore
from fourfold.engine.measures import Measures
from fourfold.engine.rules import all_rules, named_metrics
from fourfold.engine.strata import stratified
from fourfold.engine.thresholds import with_thresholds
from fourfold.options import table as opt
from fourfold.stats.registry import MAIN, METRICS, find_metric

SIDE_BY_SIDE = (*MAIN, "accuracy", "cost")
_OF_SCORES = ("roc_auc", "average_precision")
_MANY_GROUPS = 100


class YesNoAnalysis(Analysis):
    metrics = METRICS
    of_all_metrics = (*SIDE_BY_SIDE, "lr_positive", "lr_negative", "prevalence", *_OF_SCORES)
    find_metric = staticmethod(find_metric)
    # Where the bands between its cut-offs have names: from the one that looks most negative.
    band_names: ClassVar[tuple[str, ...]] = ()

    def _figures(self, prevalence: float | None, only: Collection[str] | None) -> Figures:
        figures = super()._figures(prevalence, only)
        if not figures.first.classifier.cutoffs:
            return figures
        side = replace(figures.first, banding=partial(self._banding, prevalence))
        return replace(figures, performances=(side, *figures.performances[1:]))

    @cached_property
    def _cut_score(self) -> CutScore:
        return CutScore(self.sides[0], self.band_names)

    def _banding(self, prevalence: float | None) -> Banding:
        return self._cut_score.banding(prevalence)

    @classmethod
    def of(cls, sample: Sample, settings: Settings, **more: Any) -> Self:
        """Unless they are wanted, it spares a second fit, and a curve in each of many groups."""
        slow = {"recalibration_intercept", *["ici"] * (len(sample.slices) > _MANY_GROUPS)}
        if any(each.is_risk_model for each in sample.classifiers):
            slow = set()
        elif any(each.probabilities for each in sample.classifiers):
            ruled = (rule.ref.metric for _keyword, rule in all_rules(settings))
            slow -= {metric.id for metric in (*named_metrics(settings), *ruled)}
        return super().of(sample, settings, unlisted=frozenset(slow), **more)

    def uneven_labels(self) -> Iterable[Caution]:
        return uneven_labels(self)

    def own_checks(self, found: Sequence[Caution]) -> Iterable[Caution]:
        return classifier_checks(self, found)

    def remarks(self, found: SampleData) -> Iterable[Caution]:
        return remarks(found, self)

    def watched(self) -> list[Metric]:
        """Not precision, since it follows each group's prevalence."""
        if not self.groups or (len(self.sides) > 1 and not self.compared):
            return []
        on_answers = all(_has_answers_to_show(side) for side in self.sides)
        if self.compared and any(side.classifier.assumed_threshold for side in self.sides):
            if not self.difference.applies(METRICS["roc_auc"]):
                return []
            on_answers = False
        return [
            METRICS[name] for name in (("recall", "specificity") if on_answers else ("roc_auc",))
        ]

    def followed(self, side: Measures) -> list[Metric]:
        """Under a stated prevalence, the sample's predictive values are not the report's."""
        classifier, stated = side.classifier, opt.PREVALENCE in self.settings
        names = ["recall", "specificity", "precision", "npv"] * _has_answers_to_show(side)
        names += ["roc_auc"] * (not names or classifier.assumed_threshold)
        return [
            m for m in map(METRICS.__getitem__, names) if not (stated and m.depends_on_prevalence)
        ]

    def primary_metrics(self) -> list[Metric]:
        if named := [metric for metric in named_metrics(self.settings) if metric.better]:
            return named[:1]
        if not self.has_answers or all(side.classifier.assumed_threshold for side in self.sides):
            return [METRICS["roc_auc"]]
        if self.difference.applies(METRICS["cost"]):
            return [METRICS["cost"]]
        # Labels on the disagreements alone tell the difference in accuracy, and little else.
        recall = self.sample.strata and self.difference.row(METRICS["recall"])
        if recall and recall.estimate.reason == UNLABELLED:
            return [METRICS["accuracy"]]
        return [METRICS["recall"], METRICS["specificity"]]

    def compared_between_groups(self) -> list[Metric]:
        """Unless it is named, none that follows each group's prevalence, as the cost does."""
        classifier = self.sides[0].classifier
        named = (m for m in named_metrics(self.settings) if m.better and m.has("gap"))
        if chosen := [metric for metric in named if not classifier.rests_on_a_default(metric)]:
            return chosen[:1]
        if classifier.assumed_threshold or not classifier.has_answers:
            return [METRICS["roc_auc"]]
        return [METRICS["recall"], METRICS["specificity"]]

    def more_needed(self, rule: Rule, prevalence: float | None) -> MoreNeeded | None:
        return self.sides[0].more_needed(rule, prevalence)


def _has_answers_to_show(side: Measures) -> bool:
    """A risk model is not followed at a threshold that nobody chose."""
    classifier = side.classifier
    return classifier.has_answers and not (
        classifier.is_risk_model and classifier.assumed_threshold
    )


def analyse(sample: Sample, settings: Settings) -> YesNoAnalysis:
    """The checked analysis of a sample that was just read. Raises for a metric that it lacks."""
    analysis = run_checks(YesNoAnalysis.of(stratified(with_thresholds(sample, settings)), settings))
    require_metrics(analysis, settings)
    return analysis


def require_metrics(analysis: Analysis, settings: Settings) -> None:
    """Raise now for a rule that can never be judged, not when it is first asked about."""
    for _keyword, rule in all_rules(settings):
        (analysis.difference if rule.on_difference else analysis.sides[0]).ref(rule.ref.metric)
    for metric in named_metrics(settings):
        analysis.leading.ref(metric)
