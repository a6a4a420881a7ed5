"""A rate at the threshold where another meets a condition, a threshold that is itself uncertain.

Any threshold could be the true one, if chance moved the condition's rate far enough there. What
that leaves of the z standard errors moves the metric's own rate, and the limits are the furthest
that any threshold reaches. Nothing assumes a smooth curve, so it holds with tied scores.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fourfold.model.confusion import Array, Limits
from fourfold.model.estimate import Confidence
from fourfold.stats.points.cuts import ALERT_RATE, PRECISION, RECALL, SPECIFICITY, Cuts, Rate
from fourfold.stats.scores.calibration import Unfit
from fourfold.stats.scores.linearised import Linearised, Point
from fourfold.stats.scores.ranking import Ranking, Side
from fourfold.stats.scores.sweep import Sweep
from fourfold.stats.spread import Spread

# A rate that meets its bound on paper may miss it by this much, after sums of weights.
_SLACK = 1e-12
# The thresholds tried: every one near the chosen one, then ever fewer, 4% further each time.
_STEPS = np.unique(np.geomspace(1, 1e10, 600).astype(np.int64))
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
    goal: Rate, condition: Rate, bound: float, ranking: Ranking, confidence: Confidence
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


def among_the_top(goal: Rate, top: int, ranking: Ranking, confidence: Confidence) -> Linearised:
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
        self, value: float, point: Point, threshold: float, ranking: Ranking, confidence: Confidence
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

    def _limits(self, confidence: Confidence, spread: Spread) -> Limits:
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

    def _influence(self, ranking: Ranking, threshold: float) -> list[Array]:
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
