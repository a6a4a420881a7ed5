"""What several studies need before they are pooled, and what their findings add."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, cast

from fourfold.core.finding import EstimateRow
from fourfold.core.findings import SampleData
from fourfold.core.kinds.studies import BetweenStudies, MetaAnalysisData
from fourfold.core.metric import CountMetric
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.rules import parse_rules
from fourfold.engine.study import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.text import quoted

if TYPE_CHECKING:
    from fourfold.designs.pooled import SummaryCounts


def check_poolable(sample: Sample, settings: Settings) -> None:
    if not sample.classifiers[0].has_answers:
        raise InputError(
            _("--study pools recall and specificity, so these scores need a --threshold."),
            "missing_option",
            "threshold",
        )
    for rule in parse_rules(settings[opt.REQUIRE], settings):
        if not isinstance(rule.ref.metric, CountMetric) and rule.ref.metric.at is None:
            raise InputError(
                _(
                    "With --study, measures of scores are not pooled, so {rule} cannot be judged. "
                    "To judge it in each study, give it to --require-each."
                ),
                "unavailable_metric",
                "require",
                rule=quoted(rule.text),
            )


def _counted(analysis: Analysis) -> "SummaryCounts":
    return cast("SummaryCounts", analysis.sides[0].estimator.from_counts)


def between_studies(analysis: Analysis) -> BetweenStudies:
    return _counted(analysis).between_studies()


def in_a_new_study(found: EstimateRow, analysis: Analysis) -> EstimateRow:
    """With its prediction interval."""
    estimate = _counted(analysis).in_a_new_study(found.ref, found.prevalence)
    return replace(found, estimate=estimate)


def across_studies(found: SampleData, analysis: Analysis) -> MetaAnalysisData:
    counted = _counted(analysis)
    shares = counted.typical.table.at_prevalence(counted.prevalence.value)
    typical = replace(found.overall.first, shares=shares)
    found = replace(found, overall=replace(found.overall, performances=(typical,)))
    kept = {field.name: getattr(found, field.name) for field in fields(found)}
    return MetaAnalysisData(**kept, between=between_studies(analysis))
