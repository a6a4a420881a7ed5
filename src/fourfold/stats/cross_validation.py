"""Means over the folds of a cross-validation, whose models each have their own scale of scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Limits, Table
from fourfold.core.estimate import Confidence
from fourfold.stats.calibration import Unfit
from fourfold.stats.discrimination import average_precision_limits, roc_auc_limits
from fourfold.stats.linearised import Linearised, ScoreMetric
from fourfold.stats.operating_points import PointMetric
from fourfold.stats.sorted_scores import Side, SortedScores, Sweep
from fourfold.stats.variance import Part, Variance, centred, effective_size

_STEPS = np.arange(1001) / 1000
_ROUNDING = 1e-9


def rankings_of(cases: Cases) -> list[SortedScores]:
    """Of each fold that has both classes. Their `rows` are among all the cases."""
    fold, found = fold_of(cases), []
    usable = np.flatnonzero(np.isin(fold, with_both_classes(fold, cases.truth)))
    order = usable[np.argsort(fold[usable], kind="stable")]
    for rows in np.split(order, np.flatnonzero(np.diff(fold[order])) + 1) if len(order) else ():
        sides = SortedScores.of(cases.take(rows), keep_rows=True).sides
        found.append(SortedScores(*(replace(side, rows=rows[side.rows]) for side in sides)))
    return found


def fold_of(cases: Cases) -> Array:
    """A code for each fold of each repeat, whether their names start again or run on."""
    fold = np.zeros(len(cases), np.int64) if cases.fold is None else cases.fold.astype(np.int64)
    return fold if cases.repeat is None else fold + cases.repeat * (fold.max(initial=0) + 1)


def with_both_classes(fold: Array, truth: Array) -> Array:
    return np.intersect1d(np.unique(fold[truth]), np.unique(fold[~truth]), assume_unique=True)


def recounted(ranking: SortedScores, factor: float) -> SortedScores:
    """As if each row stood for that many times as many cases."""
    classes = (side.cases for side in ranking.sides)
    return SortedScores(*(Side(replace(c, count=np.asarray(c.count) * factor)) for c in classes))


@dataclass(frozen=True, eq=False)
class FoldMean:
    """A metric of ranks. Each fold has the same share in it, as in `cross_val_score`."""

    metric: ScoreMetric
    rankings: Sequence[SortedScores]
    prevalence: float | None
    confidence: Confidence

    @cached_property
    def _in_each(self) -> list[tuple[SortedScores, Linearised]]:
        there = (ranking.at_prevalence(self.prevalence) for ranking in self.rankings)
        return [(ranking, self.metric.linearise(ranking, self.confidence)) for ranking in there]

    @cached_property
    def value(self) -> float:
        return float(np.mean([found.value for _ranking, found in self._in_each]))

    @property
    def method(self) -> str:
        return self._in_each[0][1].method

    @cached_property
    def parts(self) -> list[Part]:
        """The positives and the negatives, fold after fold, weighted by their share in the mean."""
        parts = []
        influences = zip(*(self._influence(*each) for each in self._in_each), strict=True)
        for at, influence in enumerate(influences):
            members = [ranking.sides[at].cases for ranking in self.rankings]
            cases, totals = Cases.joined(members), [each.total_mass for each in members]
            share = 1 / len(members) / np.repeat(totals, [*map(len, members)])
            weight = share if cases.weight is None else share * cases.weight
            parts.append((replace(cases, weight=weight), np.concatenate(influence)))
        return parts

    def _influence(self, ranking: SortedScores, found: Linearised) -> list[Array]:
        parts = [(side.cases, u) for side, u in zip(ranking.sides, found.influence(), strict=True)]
        parts = parts if self.prevalence is None else centred(parts)
        # Within a fold, influences miss the fold's own luck, and a lone positive has none at all.
        # The smaller class carries most of that luck.
        sizes = [np.asarray(cases.count).sum() for cases, _u in parts]
        luck = ((found.value - self.value) * math.sqrt(1 - size / sum(sizes)) for size in sizes)
        return [u * cases.total_mass + own for (cases, u), own in zip(parts, luck, strict=True)]

    def limits(self, spread: Variance) -> Limits:
        value, confidence = self.value, self.confidence
        sizes = [effective_size(cases) for cases, _u in self.parts]
        if self.metric.id == "average_precision":
            low, high = average_precision_limits(sizes[0], value, spread, confidence)
            fair = np.mean([_precision_of_the_others(ranking) for ranking, _f in self._in_each])
            return low - max(value - fair, 0), high
        assert self.metric.id == "roc_auc"
        if not confidence.classic:
            return roc_auc_limits(sizes, value, spread, confidence)
        enough = min(cases.size for cases, _u in self.parts) > 1
        reach = confidence.z * np.sqrt(spread.variance) if enough else np.nan
        return value - reach, value + reach

    def hidden_by_ties(self) -> Limits:
        assert self.metric.hidden_by_ties
        each = [self.metric.hidden_by_ties(ranking, f.value) for ranking, f in self._in_each]
        down, up = np.mean(each, axis=0)
        return down, up


def aligned(rankings: Sequence[SortedScores]) -> SortedScores:
    """All the folds on one scale: each score is replaced by its quantile within its fold.

    For that, the classes have their overall shares in every fold.
    """
    totals = np.sum([[side.total for side in ranking.sides] for ranking in rankings], axis=0)
    parts, rows = [], []
    for ranking in rankings:
        for side in ranking.sides:
            under = [_midrank(other, side.scores) / other.total for other in ranking.sides]
            parts.append(replace(side.cases, score=np.round(totals @ under / totals.sum(), 12)))
            rows.append(np.asarray(side.rows))
    sides, among_all = (
        SortedScores.of(Cases.joined(parts), keep_rows=True).sides,
        np.concatenate(rows),
    )
    return SortedScores(*(replace(side, rows=among_all[side.rows]) for side in sides))


def _midrank(side: Side, scores: Array) -> Array:
    lower, no_higher = side.scores.searchsorted(scores), side.scores.searchsorted(scores, "right")
    return np.asarray((side.below(lower) + side.below(no_higher)) / 2)


def mean_on_a_curve(
    metric: PointMetric,
    rankings: Sequence[SortedScores],
    repeats: int,
    prevalence: float | None,
    confidence: Confidence,
) -> float:
    """Each fold has its own threshold, and its share of a number of top scores. Raises `Unfit`."""
    sizes = [sum(side.total for side in ranking.sides) for ranking in rankings]
    values = []
    for ranking, size in zip(rankings, sizes, strict=True):
        linearise = metric.in_a_part(size * repeats / sum(sizes))
        try:
            values.append(linearise(ranking.at_prevalence(prevalence), confidence).value)
        except Unfit as unfit:
            if unfit.args[0] in ("too_few_positives", "too_few_negatives"):
                raise Unfit("too_small_folds") from None
            if unfit.args[0] != "condition_not_met":
                raise
            values.append(0.0)  # it finds nothing at that precision
    return float(np.mean(values))


def _precision_of_the_others(ranking: SortedScores) -> float:
    """Average precision, without each positive counting among the alerts at its own score.

    That flatters a small fold, and the bias stays in a mean however many folds there are.
    """
    positives, negatives = ranking.sides
    cases = positives.cases
    own = 1 if cases.weight is None else cases.weight
    own = own if cases.averaged_over is None else own / cases.averaged_over
    tp = positives.from_(np.searchsorted(positives.scores, positives.scores)) - own
    alerts = tp + negatives.from_(ranking.crossing[0])
    # Above the very first case there is no other, so the second stands in.
    second = len(cases) > 1 and positives.scores[-2] > negatives.scores[-1]
    precision = np.where(alerts > _ROUNDING * own, tp / alerts, second)
    return cases.total(precision) / positives.total


def mean_curve(
    rankings: Sequence[SortedScores], kind: str, prevalence: float | None
) -> dict[str, Array]:
    """The folds' mean height at even steps, so that its area is their mean area."""
    tables = (Sweep.of(ranking).table for ranking in rankings)
    if kind == "roc":
        heights = sum(np.interp(_STEPS, t.fp / t.fp[-1], t.tp / t.tp[-1]) for t in tables)
        across, up = np.r_[0, _STEPS], np.r_[0, heights] / len(rankings)
        columns = {"false_positive_rate": across, "recall": up}
    else:
        heights = sum(_precision_at_steps(table.at_prevalence(prevalence)) for table in tables)
        columns = {"recall": np.r_[_STEPS[1:], 1], "precision": np.divide(heights, len(rankings))}
    # Each fold reaches a point by a threshold of its own.
    return {"threshold": np.full(len(columns["recall"]), np.nan), **columns}


def _precision_at_steps(table: Table) -> Array:
    """Where each recall is first reached, and then for always alerting."""
    first = np.r_[np.searchsorted(table.tp / table.tp[-1], _STEPS[1:] - _ROUNDING), -1]
    return np.asarray(table.tp[first] / table.predicted_positives[first])
