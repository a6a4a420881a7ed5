"""The curves of a score, as columns of numbers."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.metric import MetricRef
from fourfold.core.results import Curve, CurveData
from fourfold.designs.estimators import Estimator
from fourfold.engine.cutoffs import at_cutoff
from fourfold.engine.measures import Measures, require, require_labels
from fourfold.engine.rules import ref_of
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.stats.calibration import (
    RISKS,
    benefit,
    net_benefit,
    prevalence_shift,
    reliability_edges,
    shifted,
)
from fourfold.stats.count_intervals import formula_interval
from fourfold.stats.lowess import Lowess
from fourfold.stats.registry import COUNT_METRICS, METRICS, find_metric
from fourfold.stats.risks import band
from fourfold.stats.roc_band import roc_band
from fourfold.stats.sorted_scores import Sweep
from fourfold.stats.variance import Variance
from fourfold.text import normalize, quoted

_PAIRS = {"roc": ("false_positive_rate", "recall"), "precision_recall": ("recall", "precision")}
_OF_RISKS = ("reliability", "smoothed_calibration", "net_benefit")
_KINDS = (*_PAIRS, "roc_band", *_OF_RISKS)
# The prevalence that the usual grid of risks suits.
_USUAL = 0.1
# The thresholds whose intervals make a ROC curve's band. In a small sample, more would trace its
# every step, and widen the band. The most depends on whether a formula gives them all at once.
_FEWEST_STOPS, _MOST_STOPS = 25, {True: 100, False: 50}
_ALIASES = {
    "confusion": "matrix",
    "confusion_matrix": "matrix",
    "icon_array": "icons",
    "nomogram": "fagan",
    "pr": "precision_recall",
    "calibration": "reliability",
    "decision": "net_benefit",
    "decision_curve": "net_benefit",
}


def curve_data(measures: Measures) -> CurveData:
    return CurveData(
        partial(curve, measures),
        partial(_has_a_band, measures),
        lambda prevalence, names: measures.rows_named(names, prevalence),
        partial(_reliability, measures.estimator, finer=True),
        partial(_smoothed, measures.estimator),
        partial(_histogram, measures.estimator),
        partial(_decisions, measures),
    )


def kind_of(name: str) -> str:
    """The kind of curve or chart that has this name or alias."""
    kind = normalize(str(name)).replace("-", "_").replace(" ", "_")
    return _ALIASES.get(kind, kind)


def curve(measures: Measures, name: str, prevalence: float | None) -> Curve:
    kind, estimator = kind_of(name), measures.estimator
    if not estimator.design.adds_up:
        message = _("With --study, curves are not pooled. Each study has its own, in groups.")
        raise InputError(message, "unknown_chart", "study")
    if kind not in _KINDS:
        kind = _count_metric(name)
    needed = METRICS["brier" if kind in _OF_RISKS else "roc_auc"]
    for metric in (needed, METRICS.get(kind, needed)):
        # Any threshold will do to ask what else a metric needs.
        require(replace(measures.classifier, threshold=0), metric, measures.settings, kind)
    require_labels(estimator)
    measures.refuse_if_withheld(MetricRef(needed), prevalence)
    if kind == "net_benefit":
        found = net_benefit(estimator.risks, prevalence)
        return found | {"threshold": np.round(found["threshold"] * measures.classifier.scale, 12)}
    if kind == "smoothed_calibration":
        found = _smoothed(estimator, prevalence)
        return found | {"score": found["score"] * measures.classifier.scale}
    if kind == "reliability":
        return _reliability(estimator, prevalence)
    if kind == "roc_band":
        return _roc_band(measures)
    if kind in _PAIRS and (averaged := estimator.averaged_curve(kind, prevalence)):
        return averaged
    sweep = Sweep.of(estimator.ranking)
    columns = {"threshold": measures.classifier.oriented(sweep.thresholds)}
    for each in _PAIRS.get(kind, (kind,)):
        columns[each] = sweep.values(ref_of(METRICS[each], measures.settings), prevalence)
    # Never alerting has no precision.
    return {name: column[kind == "precision_recall" :] for name, column in columns.items()}


def _has_a_band(measures: Measures) -> bool:
    """Not where the ROC curve is a mean of several, nor where its area has no limits."""
    auc, estimator = METRICS["roc_auc"], measures.estimator
    has_limits = measures.applies(auc) and not math.isnan(measures.row(auc).estimate.low)
    return has_limits and estimator.design.adds_up and not estimator.averaged_curve("roc", None)


def _roc_band(measures: Measures) -> Curve:
    """Its columns are empty where it has none."""
    estimator, refs = measures.estimator, [MetricRef(METRICS[name]) for name in _PAIRS["roc"]]
    none = {name: np.zeros(0) for name in ("false_positive_rate", "low", "high")}
    if not _has_a_band(measures):
        return none
    sweep, is_plain = Sweep.of(estimator.ranking), estimator.design.is_plain
    along = np.add(*(sweep.values(ref, None) for ref in refs))
    smaller = min(side.cases.size for side in estimator.ranking.sides)
    stops = np.linspace(0, 2, np.clip(smaller // 2, _FEWEST_STOPS, _MOST_STOPS[is_plain]))
    entries = np.unique(np.searchsorted(along, stops).clip(max=len(along) - 1))
    if is_plain:
        there, confidence = sweep.at(entries), estimator.confidence
        limits = (formula_interval(r.of_counts, there.table, confidence, None)[1] for r in refs)
        rates = np.array(
            [(there.values(r, None), *ends) for r, ends in zip(refs, limits, strict=True)]
        )
    else:
        cutoffs = [
            measures.classifier.never,
            *measures.classifier.oriented(sweep.thresholds[entries[1:]]),
        ]
        cut = (at_cutoff(measures, each).estimator for each in cutoffs)
        found = [[(e.value, e.low, e.high) for e in map(each.estimate, refs)] for each in cut]
        rates = np.transpose(found, (1, 2, 0))
    return none if np.isnan(rates).any() else roc_band(*rates)


def _count_metric(name: str) -> str:
    try:
        return COUNT_METRICS[find_metric(name).id].id
    except (InputError, KeyError):
        raise InputError(
            _("There is no curve {name}.{hint} Choose {kinds}, or a metric from counts."),
            "unknown_chart",
            name=quoted(name),
            hint=suggestion(str(name), (*_KINDS, *COUNT_METRICS)),
            kinds=", ".join(_KINDS),
        ) from None


def _decisions(measures: Measures, prevalence: float | None) -> tuple[Curve, float, float]:
    """At a stated prevalence the probabilities move with it, unless they are a risk model's."""
    ranking, risks, shift = measures.estimator.risks, RISKS, 0.0
    cut = float(measures.classifier.as_risks(measures.classifier.cut))
    if prevalence is not None:
        shift = 0.0 if measures.classifier.is_risk_model else prevalence_shift(ranking, prevalence)
        risks = np.union1d(RISKS, shifted(RISKS, min(np.log(prevalence / _USUAL), 0)))
    risk = height = math.nan
    if 0 <= cut < 1:
        table = measures.estimator.from_counts.table.at_prevalence(prevalence)
        risk = float(shifted(cut, shift)) if shift else cut
        height = float(benefit(table.tp, table.fp, risk) / table.total)
    return net_benefit(ranking, prevalence, risks, shift), risk, height


def _smoothed(estimator: Estimator, prevalence: float | None) -> Curve:
    """The curve is a weighted sum of the outcomes, so the design gives its variance at any risk."""
    ranking, design = estimator.risks.at_prevalence(prevalence), estimator.design
    smooth, confidence = Lowess.of(ranking), estimator.confidence
    classes = [side.cases for side in ranking.sides]
    if are_binned := design.is_plain:  # the cases of a bin are then alike
        sizes = Lowess.of(estimator.risks).masses if prevalence else smooth.masses
        classes = [
            Cases(np.full(len(size), truth), count=size, weight=mass / np.maximum(size, 1))
            for truth, size, mass in zip((True, False), sizes, smooth.masses, strict=True)
        ]
    spreads = []
    for weights in smooth.weights:
        moved = weights * smooth.residuals
        parts = zip(classes, moved if are_binned else smooth.of_rows(moved), strict=True)
        spreads.append(design.spread([*parts], confidence, prevalence is not None))
    variance, inflation = np.array(spreads).T
    low, high = band(smooth, ranking, Variance(variance, inflation), confidence)
    return {"score": smooth.nodes, "observed": smooth.at_nodes, "low": low, "high": high}


def _histogram(estimator: Estimator, edges: Array, prevalence: float | None) -> Array:
    """The positives and the negatives between rising risks. The last bar has all the highest."""
    sides = estimator.risks.at_prevalence(prevalence).sides
    passed = [
        side.below(np.r_[side.scores.searchsorted(edges[:-1]), len(side.cases)]) for side in sides
    ]
    return np.diff(passed)


def _reliability(estimator: Estimator, prevalence: float | None, finer: bool = False) -> Curve:
    """A bin's share of positives is the precision of alerting on that bin alone."""
    edges, cases = reliability_edges(estimator.ranking, finer), estimator.scored()
    assert cases.score is not None
    bins = np.searchsorted(edges, cases.score, "right").astype(np.int8) - 1
    rows, shares = [], np.ones(len(cases))
    if prevalence is not None:
        sizes = np.array([cases.total(~cases.truth), cases.total(cases.truth)], np.float64)
        with np.errstate(all="ignore"):
            shares = ((1 - prevalence, prevalence) / sizes)[cases.truth.astype(np.int8)]
    for position in range(len(edges)):
        inside = bins == position
        alerting = estimator.answering(inside.view(np.int8))
        observed = alerting.estimate(MetricRef(METRICS["precision"]), prevalence)
        own = np.flatnonzero(inside)
        members, share = cases.take(own), shares[own]
        mean = members.total(cases.score[own] * share) / members.total(share)
        rows.append((mean, observed.value, observed.low, observed.high, members.size))
    return dict(zip(("score", "observed", "low", "high", "cases"), np.array(rows).T, strict=True))
