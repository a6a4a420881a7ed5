"""The metrics with a parameter, such as recall@fpr=1%, and how their names are read."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options.parsers import as_count, as_share
from fourfold.stats import risks
from fourfold.stats.calibration import Unfit
from fourfold.stats.discrimination import logit_limits, partial_roc_auc
from fourfold.stats.linearised import Linearised, Point, ScoreMetric
from fourfold.stats.proportions import wilson
from fourfold.stats.sorted_scores import Side, SortedScores, Sweep
from fourfold.stats.variance import Variance, effective_size
from fourfold.text import normalize, quoted

# Rows of the cells, which are tp, fp, fn and tn.
_CLASSES = ([0, 2], [1, 3])


class Rate(NamedTuple):
    """The share of some cells, among those and the rest."""

    part: list[int]
    rest: list[int]

    def of(self, cells: Array | tuple[Values, ...]) -> Array:
        part, rest = (sum(cells[row] for row in rows) for rows in self)
        with np.errstate(all="ignore"):
            return np.asarray(np.divide(part, part + rest))


RECALL, SPECIFICITY, PRECISION = Rate([0], [2]), Rate([3], [1]), Rate([0], [1])
ALERT_RATE = Rate([0, 1], [2, 3])


@dataclass(frozen=True, eq=False)
class Cuts:
    """A row for each cell, and a column for each threshold."""

    cells: Array
    # What one independent case adds to each cell.
    units: Array
    # Whether the classes' shares are stated, and so owe nothing to chance.
    by_class: bool

    @classmethod
    def of(cls, ranking: SortedScores, sweep: Sweep) -> "Cuts":
        cells, sampled = np.array(sweep.table, np.float64), ranking.sampled or ranking
        scale = np.tile(
            [a.total / b.total for a, b in zip(ranking.sides, sampled.sides, strict=True)], 2
        )
        units = np.ones(cells.shape)
        if sampled.positives.cases.weight is not None:
            units = _units(sampled, sweep.thresholds)
        return cls(cells, units * scale[:, None], ranking.sampled is not None)

    def between(self, alerts: Array) -> "Cuts":
        """At these amounts of alerts, a tie being cut in proportion."""
        known = self.cells[:2].sum(axis=0)
        cells, units = (
            np.array([np.interp(alerts, known, row) for row in rows])
            for rows in (self.cells, self.units)
        )
        return replace(self, cells=cells, units=units)

    def inflated(self, factor: float) -> "Cuts":
        return replace(self, units=self.units * factor)

    @cached_property
    def _smoothed(self) -> Array:
        """An empty cell is not known to be empty."""
        return np.asarray(self.cells + self.units)

    def gradient(self, rate: Rate, by_class: bool) -> Array:
        """The change in a rate for one more unit of weight in each cell."""
        cells = self._smoothed
        share, moves = rate.of(cells), np.zeros(cells.shape)
        moves[rate.part], moves[rate.rest] = 1 - share, -share
        moves /= cells[rate.part + rate.rest].sum(axis=0)
        for rows in _CLASSES if by_class else ():
            moves[rows] -= (moves[rows] * cells[rows]).sum(axis=0) / cells[rows].sum(axis=0)
        return moves

    def _covariance(self, first: Array, second: Array) -> Array:
        return np.asarray(np.einsum("ij,ij,ij,ij->j", first, second, self._smoothed, self.units))

    def correlation(self, first: Rate, second: Rate) -> Array:
        a, b = (self.gradient(rate, self.by_class) for rate in (first, second))
        scale = np.sqrt(self._covariance(a, a) * self._covariance(b, b))
        return np.asarray(np.clip(self._covariance(a, b) / scale, -1, 1))

    def _as_counts(self, rate: Rate) -> tuple[Array, Array, Array]:
        """The successes and trials that would tell as much, and the rate's odds over theirs."""
        cells, gain = self._smoothed, np.ones(1)
        squares = cells * self.units
        part, rest = (squares[rows].sum(axis=0) / cells[rows].sum(axis=0) for rows in rate)
        if self.by_class:
            free, fixed = self.gradient(rate, False), self.gradient(rate, True)
            gain = self._covariance(free, free) / self._covariance(fixed, fixed)
        hits = gain * self.cells[rate.part].sum(axis=0) / part
        return hits, hits + gain * self.cells[rate.rest].sum(axis=0) / rest, part / rest

    def excess(self, rate: Rate, bound: float) -> Limits:
        """By how many standard errors a rate is above a bound, less and plus half a case."""
        hits, trials, odds = self._as_counts(rate)
        share = bound / (bound + (1 - bound) * odds)
        above, error = hits - trials * share, np.sqrt(trials * share * (1 - share))
        with np.errstate(all="ignore"):
            return (above - 0.5) / error, (above + 0.5) / error

    def moved(self, rate: Rate, z: Array, corrected: bool) -> Array:
        """Wilson's limit, `z` standard errors up or down; `corrected` for continuity or not."""
        hits, trials, odds = self._as_counts(rate)
        hits = np.clip(hits + corrected * np.sign(z) / 2, 0, trials)
        with np.errstate(all="ignore"):
            reach = z * np.sqrt(hits * (1 - hits / trials) + z**2 / 4)
            share = np.clip((hits + z**2 / 2 + reach) / (trials + z**2), 0, 1)
        share = np.where((hits == 0) & (z <= 0), 0, share)  # exactly, whatever the rounding
        return np.asarray(share * odds / (share * odds + 1 - share))


def _units(ranking: SortedScores, thresholds: Array) -> Array:
    """Kish's weight of each cell, with an unseen case as heavy as any on its side of the cut."""
    above, below = np.maximum(*(_heaviest(side, thresholds) for side in ranking.sides))
    largest, units = max(above.max(), below.max()), np.empty((4, len(thresholds)))
    for side, rows in zip(ranking.sides, _CLASSES, strict=True):
        rank = np.searchsorted(side.scores, thresholds)
        for row, total, heaviest in zip(
            rows, (side.from_, side.below), (above, below), strict=True
        ):
            unseen = np.where(heaviest > 0, heaviest, largest)
            units[row] = (total(rank, side.cases.weight) + unseen**2) / (total(rank) + unseen)
    return units


def _heaviest(side: Side, thresholds: Array) -> Array:
    """The largest weight from each threshold up, and below it."""
    weight, rank = np.asarray(side.cases.weight), np.searchsorted(side.scores, thresholds)
    above = np.maximum.accumulate(np.r_[0, weight[::-1]])[::-1]
    return np.array([above[rank], np.maximum.accumulate(np.r_[0, weight])[rank]])


# A rate at the threshold where another meets a condition, a threshold that is itself uncertain.
# Any threshold could be the true one, if chance moved the condition's rate far enough there. What
# that leaves of the z standard errors moves the metric's own rate, and the limits are the furthest
# that any threshold reaches. Nothing assumes a smooth curve, so it holds with tied scores.

# A rate that meets its bound on paper may miss it by this much, after sums of weights.
_SLACK = 1e-12
# The thresholds tried: every one near the chosen one, then ever fewer, 4% further each time.
# `np.unique` would load `numpy.ma` at every start.
_STEPS = np.array(sorted({*np.geomspace(1, 1e10, 600).astype(np.int64).tolist()}))
_FACTORS = np.geomspace(1e-6, 30, 200)
# The curve's slope is taken over this many standard errors on each side.
_SPAN = 1.5
# From one threshold to the next, a step of this many standard errors is a jump.
_JUMP = 0.5


def require_a_case(side: Side, share: float, reason: str) -> None:
    """A condition that allows less than one error cannot be told from one that allows none."""
    if side.cases.size * share < 1 - 1e-9:
        raise Unfit(reason)


def best_where(
    goal: Rate, condition: Rate, bound: float, ranking: SortedScores, confidence: Confidence
) -> Linearised:
    """The highest `goal` among the thresholds whose `condition` is at least `bound`."""
    if condition is SPECIFICITY:
        require_a_case(ranking.negatives, 1 - bound, "too_few_negatives")
    else:
        require_a_case(ranking.positives, 1 - bound, "too_few_positives")
    sweep = Sweep.of(ranking)
    meets = condition.of(sweep.table) >= bound - _SLACK
    if not meets.any():
        raise Unfit("condition_not_met")
    values = np.where(meets, goal.of(sweep.table), -1)
    best = int(values.argmax())
    # In the order in which the condition ends by failing, and around the last that meets it.
    order = -1 if condition is RECALL else 1
    edge = np.flatnonzero(meets)[::order][-1]
    tried = np.r_[best, edge, edge - _STEPS, edge + _STEPS]
    tried = np.unique(tried.clip(int(condition is RECALL), len(meets) - 1))[::order]
    cuts = Cuts.of(ranking, sweep.at(tried))
    profile = _Profile(cuts, goal, condition, bound, int(np.flatnonzero(tried == edge)[0]), False)
    point = _point(sweep.thresholds[best], np.array(sweep.at(np.array([best])).table)[:, 0])
    return profile.linearised(values[best], point, sweep.thresholds[edge], ranking, confidence)


def among_the_top(
    goal: Rate, top: int, ranking: SortedScores, confidence: Confidence
) -> Linearised:
    """At a stated prevalence, they are the top of as many cases as the sample stands for."""
    share = top / sum(side.total for side in (ranking.sampled or ranking).sides)
    if share >= 1 - _SLACK:
        raise Unfit("too_few_for_top")
    sweep = Sweep.of(ranking)
    alerts = np.asarray(sweep.table.predicted_positives)
    wanted = share * alerts[-1]
    amounts = np.minimum(wanted * np.exp(np.r_[-_FACTORS[::-1], 0, _FACTORS]), alerts[-1])
    after = np.searchsorted(alerts, amounts)
    cuts = Cuts.of(ranking, sweep.at(np.union1d(after - 1, after))).between(amounts)
    middle, threshold = len(_FACTORS), sweep.thresholds[(alerts < wanted * (1 - _SLACK)).sum()]
    cells = cuts.cells[:, middle]
    return _Profile(cuts, goal, ALERT_RATE, share, middle, True).linearised(
        float(goal.of(cells)), _point(threshold, cells), threshold, ranking, confidence
    )


def _point(threshold: float, cells: Array) -> Point:
    false_alarms = Rate(*SPECIFICITY[::-1])
    return Point(float(threshold), *(float(r.of(cells)) for r in (RECALL, false_alarms, PRECISION)))


@dataclass(frozen=True, eq=False)
class _Profile:
    cuts: Cuts
    goal: Rate
    condition: Rate
    bound: float
    # The cut at which the data meet the condition.
    at: int
    # Whether the condition's rate is to equal the bound, and not only to reach it.
    exactly: bool

    def linearised(
        self,
        value: float,
        point: Point,
        threshold: float,
        ranking: SortedScores,
        confidence: Confidence,
    ) -> Linearised:
        influence = partial(self._influence, ranking, threshold)
        limits = partial(self._limits, confidence)
        # The limits take only the design's inflation, so plain cases need no variance.
        return Linearised(
            float(value),
            influence,
            "profile_score",
            limits,
            lambda: np.nan,
            point=point,
            jumps=self._jumps,
        )

    def _limits(self, confidence: Confidence, spread: Variance) -> Limits:
        cuts, z = self.cuts.inflated(spread.inflation), confidence.z
        correlation = cuts.correlation(self.goal, self.condition)
        # For a cut to meet the condition, chance added at most `most` to its rate.
        least, most = cuts.excess(self.condition, self.bound)

        def furthest(sign: int, floor: Array | float) -> Array:
            luck = np.maximum(np.minimum(-sign * correlation * z, most), floor)
            left = np.sqrt((1 - correlation**2) * np.maximum(z**2 - luck**2, 0))
            limits = cuts.moved(self.goal, sign * left - correlation * luck, confidence.exact)
            return np.asarray(limits[np.abs(luck) <= z])

        if self.exactly:
            lows, highs = furthest(-1, least), furthest(1, least)
        else:
            # For it to be the last that does, chance alone makes the later ones seem to.
            later = np.r_[np.maximum.accumulate(least[:0:-1])[::-1], -np.inf]
            lows, highs = furthest(-1, later), furthest(1, -np.inf)
        own = float(self.goal.of(cuts.cells[:, self.at]))
        return np.nanmin(np.r_[lows, own]), np.nanmax(np.r_[highs, own])

    def _distance(self, rate: Rate, bound: float) -> Array:
        return np.asarray(np.add(*self.cuts.excess(rate, bound)) / 2)

    def _span(self) -> list[int]:
        distance = np.abs(self._distance(self.condition, self.bound))
        far, at = np.flatnonzero(distance >= _SPAN), self.at
        return [far[far < at].max(initial=0), far[far > at].min(initial=len(distance) - 1)]

    def _jumps(self) -> bool:
        if self.exactly:
            return False
        own = float(np.clip(self.goal.of(self.cuts.cells[:, self.at]), _SLACK, 1 - _SLACK))
        both = np.array(
            [self._distance(self.condition, self.bound), self._distance(self.goal, own)]
        )
        first, last = self._span()
        return not (np.abs(np.diff(both[:, first : last + 1])) < _JUMP).all()

    def _influence(self, ranking: SortedScores, threshold: float) -> list[Array]:
        """A case moves the metric's rate, and the threshold by moving the condition's."""
        cuts, at, ends = self.cuts, self.at, self._span()
        rise, run = (np.diff(r.of(cuts.cells[:, ends]))[0] for r in (self.goal, self.condition))
        slope = rise / run if run and np.isfinite(rise + run) else 0.0
        ours, theirs = (cuts.gradient(r, cuts.by_class)[:, at] for r in (self.goal, self.condition))
        moves = (ours - slope * theirs).reshape(2, 2).T
        return [
            np.where(side.scores >= threshold, alerted, cleared)
            for side, (alerted, cleared) in zip(ranking.sides, moves, strict=True)
        ]


def partial_area(most: float, ranking: SortedScores, confidence: Confidence) -> Linearised:
    """The limits are found for the mean recall up to that false positive rate, then scaled."""
    positives, negatives = ranking.sides
    require_a_case(negatives, most, "too_few_negatives")
    table = Sweep.of(ranking).table
    value, slope = partial_roc_auc(table, most), 1 / (2 - most)
    mean = min(max(1 - (1 - value) / slope, 0.0), 1.0)
    last = float(np.interp(most * negatives.total, table.fp, table.tp)) / positives.total

    def influence() -> list[Array]:
        moves = _room(most, negatives, positives.scores), -_room(last, positives, negatives.scores)
        return [
            (move - side.cases.total(move) / side.total) * slope / most / side.total
            for side, move in zip(ranking.sides, moves, strict=True)
        ]

    def limits(spread: Variance) -> Limits:
        m, n = (effective_size(side.cases) / spread.inflation for side in ranking.sides)
        lows, highs = zip(
            wilson(mean * m, m, confidence),
            logit_limits(mean, spread.variance / slope**2, confidence),
            strict=True,
        )
        # The sample may lack the negative that outscores every positive, or have one by bad luck.
        unseen = confidence.z * last / (n * most)
        low = max(mean - math.hypot(mean - min(lows), unseen), 0)
        high = min(mean + math.hypot(max(highs) - mean, unseen * (1 - mean)), 1)
        return 1 - (1 - low) * slope, 1 - (1 - high) * slope

    return Linearised(value, influence, "logit_wilson", limits)


def _room(most: float, side: Side, scores: Array) -> Values:
    """By how much the share of that class above each score is under `most`; in a tie, the mean."""
    above, from_it = (
        side.from_(rank) / side.total
        for rank in (side.scores.searchsorted(scores, "right"), side.scores.searchsorted(scores))
    )
    first, last, tied = np.maximum(most - above, 0), np.maximum(most - from_it, 0), from_it - above
    inside = np.divide(first - last, tied, out=np.ones(len(scores)), where=tied > 0)
    return inside * (first + last) / 2


_COUNT = re.compile(r"\d+([ ,]\d{3})*")
_TOP = ("top", "k", "premiers")
_RISK = ("threshold", "risk", "seuil", "risque")


class Family(NamedTuple):
    name: str
    definition: str
    example: str
    # From the parameter, the ranking and the confidence.
    linearise: Callable[..., Linearised]
    # Those on the precision-recall curve depend on prevalence; the others are on the ROC curve.
    depends_on_prevalence: bool
    # Where it differs from a rate along the ranking.
    facts: Mapping[str, Any] = {}


_AT_A_RISK = {"needs": "probabilities", "percent": False, "undefined_without": ()}

FAMILIES = {
    "recall@fpr": Family(
        N_("Recall at {at} FPR"),
        "the highest recall among the thresholds whose false positive rate is at most that",
        "1%",
        lambda most, *rest: best_where(RECALL, SPECIFICITY, 1 - most, *rest),
        False,
    ),
    "specificity@recall": Family(
        N_("Specificity at {at} recall"),
        "the highest specificity among the thresholds whose recall is at least that",
        "95%",
        partial(best_where, SPECIFICITY, RECALL),
        False,
    ),
    "precision@recall": Family(
        N_("Precision at {at} recall"),
        "the highest precision among the thresholds whose recall is at least that",
        "80%",
        partial(best_where, PRECISION, RECALL),
        True,
    ),
    "recall@precision": Family(
        N_("Recall at {at} precision"),
        "the highest recall among the thresholds whose precision is at least that",
        "90%",
        partial(best_where, RECALL, PRECISION),
        True,
    ),
    "precision@top": Family(
        N_("Precision in the top {at}"),
        "the share of positives among that many of the highest scores",
        "100",
        partial(among_the_top, PRECISION),
        True,
    ),
    "recall@top": Family(
        N_("Recall in the top {at}"),
        "the share of the positives that are among that many of the highest scores",
        "100",
        partial(among_the_top, RECALL),
        True,
    ),
    "roc_auc@fpr": Family(
        N_("ROC AUC up to {at} FPR"),
        "McClish's partial area, up to that false positive rate: 0.5 is a coin toss, 1 is perfect",
        "10%",
        partial_area,
        False,
        {"percent": False},
    ),
    "net_benefit@threshold": Family(
        N_("Net benefit at {at} risk"),
        "(TP - FP × t / (1 - t)) / N, when cases are treated from a risk of t; treating none has 0",
        "10%",
        risks.net_benefit,
        True,
        _AT_A_RISK | {"bounds": (-math.inf, 1.0), "pooled_by": "truth"},
    ),
    "net_benefit_all@threshold": Family(
        N_("Net benefit of treating all at {at} risk"),
        "the same when every case is treated, whatever its risk",
        "10%",
        risks.net_benefit_of_all,
        True,
        _AT_A_RISK | {"bounds": (-math.inf, 1.0), "better": None},
    ),
    "net_benefit_gain@threshold": Family(
        N_("Gain over treating all at {at} risk"),
        "the net benefit, less that of treating all",
        "10%",
        risks.net_benefit_gain,
        True,
        _AT_A_RISK | {"bounds": (-1.0, math.inf), "pooled_by": "truth"},
    ),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class PointMetric(ScoreMetric):
    def __reduce__(self) -> tuple[Any, ...]:
        return _bound, (self.id.partition("=")[0], self.at)

    def in_a_part(self, share: float) -> Callable[[SortedScores, Confidence], Linearised]:
        """Its `linearise` for that share of the cases, which gets as much of a number of alerts."""
        if not isinstance(self.at, int):
            return self.linearise
        return partial(FAMILIES[self.id.partition("=")[0]].linearise, self.at * share)


def point_metric(name: str, keyword: str | None, id_of: Callable[[str], str]) -> PointMetric:
    """From a name such as sensitivity@fpr=0.01. `id_of` knows the aliases of each side."""
    goal, _at, rest = name.partition("@")
    condition, _equals, text = (part.strip() for part in rest.partition("="))
    if normalize(condition) in _RISK:
        goal, condition = re.sub("[ -]", "_", normalize(goal)), "threshold"
        goal = goal.replace("benefice_net", "net_benefit")
    else:
        goal, condition = id_of(goal), "top" if normalize(condition) in _TOP else id_of(condition)
    short = "fpr" if condition in ("false_positive_rate", "specificity") else condition
    family = f"{goal}@{short}"
    if family not in FAMILIES or not text:
        raise InputError(
            _("There is no metric {name}. Those with a parameter are written like: {names}."),
            "unknown_metric",
            keyword,
            name=quoted(name),
            names=", ".join(f"{known}={each.example}" for known, each in FAMILIES.items()),
        )
    number = as_count(text) if condition == "top" else as_share(keyword or "metric", text)
    if condition == "top":
        if number >= 1 and number.is_integer() and _COUNT.fullmatch(normalize(text)):
            return _bound(family, int(number))
        message = _("In {name}, top must be a whole number of cases, such as top=1000.")
    else:
        if 0 < round(number, 12) < 1:
            return _bound(family, round(1 - number if condition == "specificity" else number, 12))
        message = _(
            "In {name}, the share must be strictly between 0 and 1. A percentage needs its sign, "
            "as in 5%."
        )
    raise InputError(message, "bad_value", keyword, name=quoted(name))


def net_benefits_at(risk: float) -> list[PointMetric]:
    """Of the model, of treating all, and the first less the second. None is read alone."""
    return [_bound(family, risk) for family in FAMILIES if family.endswith("@threshold")]


@cache
def _bound(family: str, at: float) -> PointMetric:
    """Metrics compare by identity, so there is one for all the spellings of a name."""
    declared = FAMILIES[family]
    written = at if isinstance(at, int) else f"{Decimal(repr(at)).scaleb(2):f}%"
    facts: dict[str, Any] = {"needs": "scores", "undefined_without": ("positives", "negatives")}
    return PointMetric(
        id=f"{family}={written}",
        name=declared.name,
        meaning=declared.definition,
        definition=declared.definition,
        at=at,
        depends_on_prevalence=declared.depends_on_prevalence,
        linearise=partial(declared.linearise, at),
        **{**facts, **declared.facts},
    )
