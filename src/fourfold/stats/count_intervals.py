"""The intervals that a formula gives from the four counts, without draws."""

import numpy as np

from fourfold.core.confusion import Limits, Table, Values
from fourfold.core.estimate import Confidence
from fourfold.core.metric import CountMetric, Method, declared_in
from fourfold.stats.count_metrics import CountMetrics


def has_formula(metric: CountMetric, prevalence: float | None) -> bool:
    """Whether its interval can be had without draws."""
    if prevalence is not None and metric.depends_on_prevalence:
        return metric.follows is not None
    return metric.default is not None


def _by(method: Method, table: Table, confidence: Confidence) -> tuple[Values, Limits]:
    limits = method.limits(table, confidence)
    if method.unless is None or not np.any(instead := method.unless[0](table)):
        return method.name, limits
    name, others = _by(method.unless[1], table, confidence)
    low, high = np.where(instead, others, limits)
    return np.where(instead, name, method.name).tolist(), (low, high)


def formula_interval(
    metric: CountMetric, table: Table, confidence: Confidence, prevalence: float | None
) -> tuple[Values, Limits]:
    """The method's name and its limits. An array of tables may have a list of names."""
    if prevalence is None or metric.follows is None:
        method = metric.method(confidence)
        assert method is not None
        return _by(method, table, confidence)
    ratio = declared_in(CountMetrics)[metric.follows]
    name, limits = formula_interval(ratio, table, confidence, None)
    low, high = (limit * prevalence / (1 - prevalence) for limit in limits)
    if ratio.better == "higher":
        return f"{name}_bayes", (1 / (1 + 1 / low), 1 / (1 + 1 / high))
    return f"{name}_bayes", (1 / (1 + high), 1 / (1 + low))
