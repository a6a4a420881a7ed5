"""The one conclusion of a comparison. Any other difference may be the luck of many tests."""

from dataclasses import replace

from fourfold.analysis.contrast import Contrast
from fourfold.analysis.named import named_metrics
from fourfold.analysis.study import Study
from fourfold.model.finding import Finding, Primary
from fourfold.model.labelling import UNLABELLED
from fourfold.model.metric import Metric
from fourfold.stats.registry import METRICS


def primary_differences(study: Study, prevalences: tuple[float, ...]) -> tuple[Finding, ...]:
    """The primary metrics at each prevalence, each with its conclusion under Holm's correction."""
    study = study.of_all or study
    metrics = _primary_metrics(study)
    if len(metrics) > 1:
        return _with_holm(study, metrics)
    stated = prevalences if metrics[0].depends_on_prevalence else ()
    return tuple(study.contrast.finding(metrics[0], at) for at in stated or (None,))


def primary(differences: tuple[Finding, ...]) -> Primary:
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


def _primary_metrics(study: Study) -> list[Metric]:
    contrast, classifiers = study.contrast, [side.classifier for side in study.sides]
    if named := [metric for metric in named_metrics(study.settings) if metric.better]:
        return named[:1]
    if not study.has_answers or all(each.assumed_threshold for each in classifiers):
        return [METRICS["roc_auc"]]
    if contrast.applies(METRICS["cost"]):
        return [METRICS["cost"]]
    # Labels on the disagreements alone tell the difference in accuracy, and little else.
    if study.sample.strata and contrast.finding(METRICS["recall"]).estimate.reason == UNLABELLED:
        return [METRICS["accuracy"]]
    return [METRICS["recall"], METRICS["specificity"]]


def _with_holm(study: Study, metrics: list[Metric]) -> tuple[Finding, ...]:
    """One difference must be shown at half the risk; the other then needs only the usual."""
    found = tuple(study.contrast.finding(metric) for metric in metrics)
    shown = [each for each in found if each.conclusion != "not_shown"]
    tested = [each for each in found if each.estimate.low <= each.estimate.high]
    if not shown or len(tested) < len(found) or _any_is_shown(_at_half_the_risk(study), shown):
        return found
    return tuple(replace(each, conclusion="not_shown") for each in found)


def _at_half_the_risk(study: Study) -> Contrast:
    level = 1 - (1 - study.confidence.level) / 2
    return replace(study, confidence=replace(study.confidence, level=level)).contrast


def _any_is_shown(contrast: Contrast, differences: list[Finding]) -> bool:
    return any(contrast.finding(each.ref).conclusion != "not_shown" for each in differences)
