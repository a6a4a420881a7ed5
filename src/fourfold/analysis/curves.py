"""The curves of a score, as columns of numbers."""

from dataclasses import replace

import numpy as np

from fourfold.analysis.measures import Measures
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.model.cases import POSITIVE
from fourfold.model.confusion import Array
from fourfold.stats.count_estimator import CountEstimator
from fourfold.stats.registry import COUNT_METRICS, METRICS, find_metric
from fourfold.stats.scores.risks import net_benefit, reliability_edges
from fourfold.stats.scores.sweep import Sweep
from fourfold.text import fold, quoted

_PAIRS = {"roc": ("false_positive_rate", "recall"), "precision_recall": ("recall", "precision")}
_KINDS = (*_PAIRS, "reliability", "net_benefit")
_ALIASES = {
    "pr": "precision_recall",
    "calibration": "reliability",
    "decision": "net_benefit",
    "decision_curve": "net_benefit",
}


def kind_of(name: str) -> str:
    kind = fold(str(name)).replace("-", "_").replace(" ", "_")
    return _ALIASES.get(kind, kind)


def curve(measures: Measures, name: str, prevalence: float | None) -> dict[str, Array]:
    kind = kind_of(name)
    if kind not in _KINDS:
        kind = _count_metric(name)
    needed = METRICS["brier" if kind in ("reliability", "net_benefit") else "roc_auc"]
    # Any threshold will do to ask what else a metric needs.
    with_counts = Measures(
        measures.cases, measures.settings, replace(measures.scoring, threshold=0)
    )
    if message := with_counts.lacks(needed) or with_counts.lacks(METRICS.get(kind, needed)):
        raise InputError(message, metric=kind)
    if kind == "net_benefit":
        return net_benefit(measures.ranking, prevalence)
    if kind == "reliability":
        return _reliability(measures, prevalence)
    sweep = Sweep.of(measures.ranking)
    columns = {"threshold": measures.scoring.turned(sweep.thresholds)}
    for metric in _PAIRS.get(kind, (kind,)):
        columns[metric] = sweep.values(
            COUNT_METRICS[metric], measures.settings.parameters, prevalence
        )
    # Never alerting has no precision.
    return {name: column[kind == "precision_recall" :] for name, column in columns.items()}


def _count_metric(name: str) -> str:
    try:
        return COUNT_METRICS[find_metric(name).id].id
    except (InputError, KeyError):
        raise InputError(
            _("There is no curve {name}.{hint} Choose {kinds}, or a metric from counts."),
            name=quoted(name),
            hint=suggestion(str(name), (*_KINDS, *COUNT_METRICS)),
            kinds=", ".join(_KINDS),
        ) from None


def _reliability(measures: Measures, prevalence: float | None) -> dict[str, Array]:
    """A bin's share of positives is the precision of alerting on that bin alone."""
    edges, cases, settings = reliability_edges(measures.ranking), measures.cases, measures.settings
    assert cases.score is not None
    bins = np.searchsorted(edges, cases.score, "right").astype(np.int8) - 1
    rows, shares = [], np.ones(len(cases))
    if prevalence is not None:
        sizes = np.array([cases.total(~cases.truth), cases.total(cases.truth)], np.float64)
        with np.errstate(all="ignore"):
            shares = ((1 - prevalence, prevalence) / sizes)[cases.truth.astype(np.int8)]
    for position in range(len(edges)):
        inside = bins == position
        alerting = replace(cases, pred=inside.view(np.int8) * np.int8(POSITIVE))
        estimator = CountEstimator(alerting, settings.parameters, settings.confidence)
        observed = estimator.estimate(COUNT_METRICS["precision"], prevalence)
        members, share = cases.take(np.flatnonzero(inside)), shares[inside]
        mean = members.total(members.score * share) / members.total(share)
        rows.append((mean, observed.value, observed.low, observed.high, members.size))
    return dict(zip(("score", "observed", "low", "high", "cases"), np.array(rows).T, strict=True))
