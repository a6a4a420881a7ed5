"""From the probability of the condition before the test to that after it."""

import math
from collections.abc import Iterator

from fourfold.i18n import _
from fourfold.model.estimate import Estimate
from fourfold.model.figures import ByMetric
from fourfold.model.findings import SampleFindings
from fourfold.report.blocks import Section, Sentence
from fourfold.report.emphasis import is_clinical
from fourfold.report.names import about
from fourfold.report.notation import interval, percent, stated
from fourfold.report.sections.advice import (
    at_face_value,
    at_the_default,
    is_doubted,
    of_answered_sentence,
)
from fourfold.stats.registry import METRICS

_SHARE = METRICS["precision"]


def after_the_test(metrics: ByMetric) -> dict[str, Estimate]:
    """The probability of the condition after a positive result, and after a negative one."""
    npv = metrics["npv"].estimate
    return {
        "positive": metrics["precision"].estimate,
        "negative": Estimate(1 - npv.value, 1 - npv.high, 1 - npv.low),
    }


def post_test_section(found: SampleFindings) -> Section:
    said = list(_sentences(found)) if is_clinical() and found.overall.size.has_both_classes else []
    return Section("post-test", _("From pre-test to post-test probability"), [*map(Sentence, said)])


def _sentences(found: SampleFindings) -> Iterator[str]:
    for figures in found.overall.populations:
        for side in figures.having("precision"):
            after = after_the_test(side.metrics)
            if any(math.isnan(each.value) for each in after.values()):
                continue
            before = figures.prevalence
            if not before and side.metrics["prevalence"].is_withheld:
                continue
            sentence = _(
                "A pre-test probability of {before} becomes {positive} after a positive result, "
                "and {negative} after a negative one."
            ).format(
                before=stated(before) if before else percent(side.metrics["prevalence"].value),
                **{result: _told(each) for result, each in after.items()},
            )
            if is_doubted(side.metrics["precision"], found):
                sentence = at_face_value(sentence)
            elif side.classifier.assumed_threshold:
                sentence = at_the_default(sentence)
            elif found.of_all:
                sentence = of_answered_sentence(sentence)
            yield about(side.classifier, sentence) if found.overall.compared else sentence


def _told(share: Estimate) -> str:
    limits = "" if math.isnan(share.low) else f" ({interval(_SHARE, share)})"
    return percent(share.value) + limits
