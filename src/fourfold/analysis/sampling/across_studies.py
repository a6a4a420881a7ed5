"""What several studies need before they are pooled, and what their findings add."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, cast

from fourfold.analysis.rules import parse_rules
from fourfold.analysis.study import Study
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.finding import Finding
from fourfold.model.findings import SampleFindings
from fourfold.model.kinds.studies import BetweenStudies, StudiesFindings
from fourfold.model.metric import CountMetric
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.text import quoted

if TYPE_CHECKING:
    from fourfold.designs.pooled import TypicalCounts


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


def _counted(study: Study) -> "TypicalCounts":
    return cast("TypicalCounts", study.sides[0].estimator.from_counts)


def between_studies(study: Study) -> BetweenStudies:
    return _counted(study).between_studies()


def in_a_new_study(found: Finding, study: Study) -> Finding:
    """With its prediction interval."""
    estimate = _counted(study).in_a_new_study(found.ref, found.prevalence)
    return replace(found, estimate=estimate)


def across_studies(found: SampleFindings, study: Study) -> StudiesFindings:
    counted = _counted(study)
    shares = counted.typical.table.at_prevalence(counted.prevalence.value)
    typical = replace(found.overall.first, shares=shares)
    found = replace(found, overall=replace(found.overall, performances=(typical,)))
    kept = {field.name: getattr(found, field.name) for field in fields(found)}
    return StudiesFindings(**kept, between=between_studies(study))
