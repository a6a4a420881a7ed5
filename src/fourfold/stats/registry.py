"""All the metrics by name. The JSON, reports, rules, docs and property tests derive from this."""

import re
from collections.abc import Iterable

from fourfold.core.metric import CountMetric, Metric, declared_in
from fourfold.errors import InputError, did_you_mean
from fourfold.i18n import _
from fourfold.stats.count_metrics import CountMetrics
from fourfold.stats.linearised import ScoreMetric
from fourfold.stats.operating_points import point_metric
from fourfold.stats.score_metrics import ScoreMetrics
from fourfold.text import closest, normalize, quoted


class Metrics(CountMetrics, ScoreMetrics):
    """Every metric as an attribute, for a result to inherit."""


COUNT_METRICS: dict[str, CountMetric] = declared_in(CountMetrics)
SCORE_METRICS: dict[str, ScoreMetric] = declared_in(ScoreMetrics)
METRICS: dict[str, Metric] = {**COUNT_METRICS, **SCORE_METRICS}
MAIN = ("recall", "specificity", "precision", "npv", "f1")


def metric_key(name: str) -> str:
    # A final minus sign is part of the name: LR-.
    return re.sub(r"[ _']|-(?!$)", "", normalize(name))


_BY_NAME = {
    metric_key(name): metric for metric in METRICS.values() for name in (metric.id, *metric.aliases)
}


def _id_of(name: str) -> str:
    return metric.id if (metric := _BY_NAME.get(metric_key(name))) else ""


def find_metric(name: str, keyword: str | None = None) -> Metric:
    """The metric with this id or alias, whatever the case, accents and separators."""
    if metric := _BY_NAME.get(metric_key(str(name))):
        return metric
    if "@" in str(name) or metric_key(str(name)) == "netbenefit":
        return point_metric(str(name), keyword, _id_of)
    names = {known: each.id for each in METRICS.values() for known in (*each.aliases, each.id)}
    raise unknown_metric(name, keyword, names, METRICS)


def unknown_metric(
    name: str, keyword: str | None, known: Iterable[str], offered: Iterable[str]
) -> InputError:
    """It suggests the closest of the `known` names, or else lists those `offered`."""
    return InputError(
        _("There is no metric {name}.{hint}"),
        "unknown_metric",
        keyword,
        name=quoted(name),
        hint=did_you_mean(closest(str(name), known, abbreviations=True))
        or " " + _("Choose from: {names}.").format(names=", ".join(offered)),
    )
