"""The intervals that a formula gives from the four counts, without draws."""

from fourfold.model.confusion import Limits, Table
from fourfold.model.estimate import Confidence
from fourfold.model.metric import CountMetric, declared_in
from fourfold.stats.counts.count_metrics import CountMetrics


def has_formula(metric: CountMetric, prevalence: float | None) -> bool:
    """Whether its interval can be had without draws."""
    if prevalence is not None and metric.depends_on_prevalence:
        return metric.follows is not None
    return metric.default is not None


def formula_interval(
    metric: CountMetric, table: Table, confidence: Confidence, prevalence: float | None
) -> tuple[str, Limits]:
    """The method's name and its limits, for one table or an array of them."""
    if prevalence is None or metric.follows is None:
        method = metric.method(confidence)
        assert method is not None
        return method.name, method.limits(table, confidence)
    ratio = declared_in(CountMetrics)[metric.follows]
    name, limits = formula_interval(ratio, table, confidence, None)
    low, high = (limit * prevalence / (1 - prevalence) for limit in limits)
    if ratio.better == "higher":
        return f"{name}_bayes", (1 / (1 + 1 / low), 1 / (1 + 1 / high))
    return f"{name}_bayes", (1 / (1 + high), 1 / (1 + low))
