"""The one conclusion of a comparison. Any other difference may be the luck of many tests."""

from dataclasses import replace

from fourfold.core.finding import EstimateRow, Primary
from fourfold.core.metric import Metric
from fourfold.core.sample import UNLABELLED
from fourfold.engine.contrast import Contrast
from fourfold.engine.named import named_metrics
from fourfold.engine.study import Analysis
from fourfold.stats.registry import METRICS


def primary_differences(
    analysis: Analysis, prevalences: tuple[float, ...]
) -> tuple[EstimateRow, ...]:
    """The primary metrics at each prevalence, each with its conclusion under Holm's correction."""
    analysis = analysis.of_all or analysis
    metrics = _primary_metrics(analysis)
    if len(metrics) > 1:
        return _with_holm(analysis, metrics)
    stated = prevalences if metrics[0].depends_on_prevalence else ()
    return tuple(analysis.contrast.finding(metrics[0], at) for at in stated or (None,))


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


def _primary_metrics(analysis: Analysis) -> list[Metric]:
    contrast, classifiers = analysis.contrast, [side.classifier for side in analysis.sides]
    if named := [metric for metric in named_metrics(analysis.settings) if metric.better]:
        return named[:1]
    if not analysis.has_answers or all(each.assumed_threshold for each in classifiers):
        return [METRICS["roc_auc"]]
    if contrast.applies(METRICS["cost"]):
        return [METRICS["cost"]]
    # Labels on the disagreements alone tell the difference in accuracy, and little else.
    if analysis.sample.strata and contrast.finding(METRICS["recall"]).estimate.reason == UNLABELLED:
        return [METRICS["accuracy"]]
    return [METRICS["recall"], METRICS["specificity"]]


def _with_holm(analysis: Analysis, metrics: list[Metric]) -> tuple[EstimateRow, ...]:
    """One difference must be shown at half the risk; the other then needs only the usual."""
    found = tuple(analysis.contrast.finding(metric) for metric in metrics)
    shown = [each for each in found if each.conclusion != "not_shown"]
    tested = [each for each in found if each.estimate.low <= each.estimate.high]
    if not shown or len(tested) < len(found) or _any_is_shown(_at_half_the_risk(analysis), shown):
        return found
    return tuple(replace(each, conclusion="not_shown") for each in found)


def _at_half_the_risk(analysis: Analysis) -> Contrast:
    level = 1 - (1 - analysis.confidence.level) / 2
    return replace(analysis, confidence=replace(analysis.confidence, level=level)).contrast


def _any_is_shown(contrast: Contrast, differences: list[EstimateRow]) -> bool:
    return any(contrast.finding(each.ref).conclusion != "not_shown" for each in differences)
