"""The one conclusion of a comparison. Any other difference may be the luck of many tests."""

from dataclasses import replace

from fourfold.core.metric import Metric
from fourfold.core.results import Primary
from fourfold.core.row import EstimateRow
from fourfold.engine.analysis import Analysis
from fourfold.engine.contrasts import Contrast


def primary_differences(
    analysis: Analysis, prevalences: tuple[float, ...]
) -> tuple[EstimateRow, ...]:
    """The primary metrics at each prevalence, each with its conclusion under Holm's correction."""
    analysis = analysis.deciding
    metrics = analysis.primary_metrics()
    if len(metrics) > 1:
        return _with_holm(analysis, metrics)
    stated = prevalences if metrics[0].depends_on_prevalence else ()
    return tuple(analysis.difference.row(metrics[0], at) for at in stated or (None,))


def primary(differences: tuple[EstimateRow, ...]) -> Primary:
    """With several prevalences, a winner must win at every one."""
    metrics = tuple(dict.fromkeys(each.ref.id for each in differences))
    found = {each.conclusion for each in differences}
    if {"better", "worse"} <= found:
        return Primary(metrics, "trade_off")
    if len(metrics) == 1 and "not_shown" in found:
        return Primary(metrics, "not_shown")
    return Primary(
        metrics, "better" if "better" in found else "worse" if "worse" in found else "not_shown"
    )


def _with_holm(analysis: Analysis, metrics: list[Metric]) -> tuple[EstimateRow, ...]:
    """One difference must be shown at half the risk; the other then needs only the usual."""
    found = tuple(analysis.difference.row(metric) for metric in metrics)
    shown = [each for each in found if each.conclusion != "not_shown"]
    tested = [each for each in found if each.estimate.low <= each.estimate.high]
    if not shown or len(tested) < len(found) or _any_is_shown(_at_half_the_risk(analysis), shown):
        return found
    return tuple(replace(each, conclusion="not_shown") for each in found)


def _at_half_the_risk(analysis: Analysis) -> Contrast:
    level = 1 - (1 - analysis.confidence.level) / 2
    return analysis.with_confidence(level=level).difference


def _any_is_shown(contrast: Contrast, differences: list[EstimateRow]) -> bool:
    return any(contrast.row(each.ref).conclusion != "not_shown" for each in differences)
