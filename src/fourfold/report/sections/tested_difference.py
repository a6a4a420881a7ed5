"""A difference in a sentence, with its interval and its p-value; and McNemar's test."""

import math
from collections.abc import Iterator
from typing import cast

from fourfold.core.estimate import Difference
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.i18n import _
from fourfold.report.blocks import Sentence
from fourfold.report.names import about, interval_title, reason
from fourfold.report.notation import NO_BREAK, interval, p_value, value_of
from fourfold.report.sections.cautions import at_face_value, is_undermined, of_answered_sentence


def with_interval_and_p(each: EstimateRow, found: SampleData, name: str = "p") -> str:
    """Such as +7.0 pt (95% interval: +2.6 to +12.0; p = 0.003)."""
    estimate = cast(Difference, each.estimate)
    limits = reason(estimate) if math.isnan(estimate.low) else interval(each.metric, estimate)
    details = [_("{interval}: {limits}").format(interval=interval_title(found), limits=limits)]
    if p := p_value(estimate.p):
        details.append(NO_BREAK.join((name, "<" if p[0] == "<" else "=", p.removeprefix("<"))))
    return f"{value_of(each.metric, estimate)} ({_('; ').join(details)})"


def mcnemar_rows(found: SampleData) -> list[EstimateRow]:
    """Those that a report quotes: tested, and at a threshold that someone chose."""
    rows = (s.mcnemar for s in found.overall.performances if not s.classifier.assumed_threshold)
    return [row for row in rows if row and not math.isnan(row.estimate.low)]


def mcnemar_sentences(found: SampleData) -> Iterator[Sentence]:
    for row in mcnemar_rows(found):
        sentence = _(
            "Neither the classifier nor the truth is shown to be positive more often: the "
            "difference is {difference}."
        )
        is_shown = cast(Difference, row.estimate).p < 1 - found.level
        if is_shown and row.value > 0:
            sentence = _("The classifier is positive more often than the truth: {difference}.")
        elif is_shown:
            sentence = _("The classifier is positive less often than the truth: {difference}.")
        name = _("McNemar's p") if str(row.estimate.method).startswith("tango") else "p"
        said = sentence.format(difference=with_interval_and_p(row, found, name))
        if is_undermined(row, found):
            said = at_face_value(said)
        elif found.of_all:
            said = of_answered_sentence(said)
        yield Sentence(about(row.classifier, said) if found.overall.compared else said)
