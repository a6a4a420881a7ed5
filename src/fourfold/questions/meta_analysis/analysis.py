"""The typical study, the spread between the studies, and the same in each group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

from fourfold.core.caution import Severity
from fourfold.core.metric import CountMetric, MetricRef
from fourfold.core.results import SampleData
from fourfold.core.sample import Sample, Slice
from fourfold.core.settings import Settings
from fourfold.core.table import BetweenStudies, EstimateTable, Figures, Variation
from fourfold.designs.random_effects import SummaryCounts, SummaryRoc
from fourfold.engine.rules import parse_rules
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.withholding import WithheldError, nulled
from fourfold.engine.yes_no import analyse
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.evaluate.analysis import Evaluate
from fourfold.stats.registry import METRICS
from fourfold.text import quoted


@dataclass(frozen=True, eq=False, kw_only=True)
class MetaAnalysisData(SampleData):
    """`overall` is the typical study. `groups` has each study or, with --by, each group."""

    # With --by: the meta-analysis of each group that has a case.
    parts: tuple["MetaAnalysisData", ...]
    # Only a chart needs it.
    summary_roc: Callable[[], SummaryRoc]

    @property
    def between(self) -> BetweenStudies:
        assert self.overall.between
        return self.overall.between


class MetaAnalysis(Evaluate):
    data_type = MetaAnalysisData

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> Self:
        _check_poolable(with_thresholds(sample, settings), settings)
        analysis = analyse(sample, settings)
        # Every pooled figure, even the alert rate, derives from the two rates of the labelled rows.
        for caution in analysis.cautions:
            if caution.code == "labels_depend_on_prediction":
                raise WithheldError(caution)
        return cls(settings, analysis)

    def groups(self) -> Sequence[Any]:
        whole = self.whole or self
        return [
            (Evaluate if group.design.adds_up else MetaAnalysis)(self.settings, group, whole)
            for group in self.analysis.groups
        ]

    @property
    def _summary(self) -> SummaryCounts:
        return cast(SummaryCounts, self.analysis.sides[0].estimator.from_counts)

    @property
    def between_studies(self) -> BetweenStudies | None:
        """None where the studies' rows are not to be added up over the groups."""
        apart = (c for c in self.analysis.cautions if c.code == "studies_in_several_groups")
        if any(each.is_about(self.analysis.slice) for each in apart):
            return None
        between, side = self._summary.between_studies(), self.analysis.sides[0]
        for name, each in between.by_metric.items():
            if caution := side.caution_about(MetricRef(METRICS[name]), None, Severity.NO_LIMITS):
                spread = Variation(nulled(each.tau, caution), nulled(each.new_study, caution))
                between = BetweenStudies(**cast(Any, between.by_metric | {name: spread}))
        return between

    @cached_property
    def _parts(self) -> dict[Slice, MetaAnalysisData]:
        pooled = (each for each in self.groups() if isinstance(each, MetaAnalysis))
        return {each.analysis.slice: cast(MetaAnalysisData, each.data) for each in pooled}

    def table(self) -> EstimateTable:
        table = super().table()
        overall = cast(Figures, table.overall)
        if between := self.between_studies:
            shares = self._summary.point.table.at_prevalence(self._summary.prevalence.value)
            typical = replace(overall.first, shares=shares)
            overall = replace(overall, performances=(typical,), between=between)
        groups = (
            replace(part.overall, studies=part.groups) if (part := self._parts.get(g.slice)) else g
            for g in table.groups
        )
        return replace(table, overall=overall, groups=tuple(groups))

    def fields(self) -> dict[str, Any]:
        parts = tuple(self._parts.values())
        return super().fields() | {"parts": parts, "summary_roc": self._summary.summary_roc}


def _check_poolable(sample: Sample, settings: Settings) -> None:
    if not sample.classifiers[0].has_answers:
        raise InputError(
            _("--study pools recall and specificity, so these scores need a --threshold."),
            "missing_option",
            "threshold",
        )
    for rule in parse_rules(settings[opt.REQUIRE], settings):
        if not isinstance(rule.ref.metric, CountMetric) and not rule.ref.metric.is_on_a_curve:
            raise InputError(
                _(
                    "With --study, measures of scores are not pooled, so {rule} cannot be judged. "
                    "To judge it in each study, give it to --require-each."
                ),
                "unavailable_metric",
                "require",
                rule=quoted(rule.text),
            )
