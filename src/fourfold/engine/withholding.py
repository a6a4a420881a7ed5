"""What an undermining caution does to a figure, to a rule on it, and to a choice made by it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fourfold.core.caution import Caution, Severity
from fourfold.core.estimate import CautionCode, Difference, Estimate
from fourfold.core.row import EstimateRow
from fourfold.core.rule import RuleResult
from fourfold.core.sample import Slice
from fourfold.errors import InputError
from fourfold.i18n import _


def undermining(
    found: EstimateRow, cautions: Iterable[Caution], severity: Severity, where: Slice | None = None
) -> Caution | None:
    """The severest caution about this figure, if it is at least that severe."""
    sides = [each for each in (found.classifier, found.against) if each]
    about = (
        caution
        for caution in cautions
        if caution.undermines_figure(severity, found.metric, where or found.slice, found.prevalence)
        and any(map(caution.concerns, sides))
    )
    return max(about, key=lambda caution: caution.severity, default=None)


def withheld(
    found: EstimateRow, cautions: Iterable[Caution], where: Slice | None = None
) -> EstimateRow:
    """The finding, with null for what a caution makes wrong. `where` is another slice it uses."""
    caution = undermining(found, cautions, Severity.NO_LIMITS, where)
    return replace(found, estimate=nulled(found.estimate, caution)) if caution else found


def nulled(estimate: Estimate, caution: Caution) -> Estimate:
    """Without its limits, or its value too. The caution's code is then its `reason`."""
    kind, code = (
        Difference if isinstance(estimate, Difference) else Estimate,
        CautionCode(caution.code),
    )
    if caution.severity == Severity.NO_FIGURE:
        return kind(math.nan, reason=code)
    if math.isnan(estimate.value) or estimate.method == "exact":
        return estimate
    no_p: dict[str, Any] = {"p": math.nan} if kind is Difference else {}
    return replace(estimate, low=math.nan, high=math.nan, reason=code, **no_p)


def unless_undermined(judged: RuleResult, cautions: Iterable[Caution]) -> RuleResult:
    """Unproven if a caution undermines its figure, unless that figure stands and refutes it."""
    estimate, code = judged.row.estimate, None
    if estimate.is_withheld and judged.outcome != "fail":
        code = str(estimate.reason)
    elif judged.outcome in ("pass", "met", "unproven"):
        severity = Severity.NO_WINNER if judged.rule.on_difference else Severity.NO_CONCLUSION
        caution = undermining(judged.row, cautions, severity)
        code = caution.code if caution else None
    return unproven_for(code, judged) if code else judged


def unproven_for(code: str, judged: RuleResult) -> RuleResult:
    return replace(judged, outcome="unproven", undermined_by=code, more_needed=None)


class WithheldError(InputError):
    """A choice or a curve would rest on a withheld figure. The interface says why."""

    def __init__(self, caution: Caution) -> None:
        message = _("The answer would rest on figures that these data cannot give.")
        super().__init__(message, "undermined")
        self.caution = caution
