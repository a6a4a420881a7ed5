"""What an undermining caution does to a figure, to a rule on it, and to a choice made by it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.estimate import CautionCode, Difference, Estimate
from fourfold.model.finding import Caution, Finding, Judgement, Severity
from fourfold.model.sample import Slice


def undermining(
    found: Finding, doubts: Iterable[Caution], severity: Severity, where: Slice | None = None
) -> Caution | None:
    """The severest caution about this figure, if it is at least that severe."""
    sides = [each for each in (found.classifier, found.against) if each]
    about = (
        doubt
        for doubt in doubts
        if doubt.reaches(severity, found.metric, where or found.slice, found.prevalence)
        and any(map(doubt.concerns, sides))
    )
    return max(about, key=lambda doubt: doubt.severity, default=None)


def withheld(found: Finding, doubts: Iterable[Caution], where: Slice | None = None) -> Finding:
    """The finding, with null for what a caution makes wrong. `where` is another slice it uses."""
    doubt = undermining(found, doubts, Severity.NO_LIMITS, where)
    return replace(found, estimate=nulled(found.estimate, doubt)) if doubt else found


def nulled(estimate: Estimate, doubt: Caution) -> Estimate:
    """Without its limits, or its value too. The caution's code is then its `reason`."""
    kind, code = (
        Difference if isinstance(estimate, Difference) else Estimate,
        CautionCode(doubt.code),
    )
    if doubt.severity == Severity.NO_FIGURE:
        return kind(math.nan, reason=code)
    if math.isnan(estimate.value) or estimate.method == "exact":
        return estimate
    no_p: dict[str, Any] = {"p": math.nan} if kind is Difference else {}
    return replace(estimate, low=math.nan, high=math.nan, reason=code, **no_p)


def unless_undermined(judged: Judgement, doubts: Iterable[Caution]) -> Judgement:
    """Unproven if a caution undermines its figure, unless that figure stands and refutes it."""
    estimate, code = judged.finding.estimate, None
    if estimate.is_withheld and judged.outcome != "fail":
        code = str(estimate.reason)
    elif judged.outcome in ("pass", "met", "unproven"):
        severity = Severity.NO_WINNER if judged.rule.on_difference else Severity.NO_CONCLUSION
        doubt = undermining(judged.finding, doubts, severity)
        code = doubt.code if doubt else None
    return unproven_for(code, judged) if code else judged


def unproven_for(code: str, judged: Judgement) -> Judgement:
    return replace(judged, outcome="unproven", undermined_by=code, more_needed=None)


class WithheldError(InputError):
    """A choice or a curve would rest on a withheld figure. The interface says why."""

    def __init__(self, doubt: Caution) -> None:
        message = _("The answer would rest on figures that these data cannot give.")
        super().__init__(message, "undermined")
        self.doubt = doubt
