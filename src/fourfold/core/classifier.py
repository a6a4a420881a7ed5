"""A classifier: its answers or scores, and how its scores become answers."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array, Values
from fourfold.core.metric import CountMetric, Metric

_FEWEST_DIGITS, _MOST_DIGITS = 3, 17
_LEAST_ROUNDED = 1e-6


class NoAlertThreshold(float):
    """The threshold that never alerts. It compares as infinity, but even that score stays out."""

    def __repr__(self) -> str:
        return "never"


class Percentage(float):
    """A threshold that was typed with its sign. It is a share, unless the scores are in percent."""


class ByCost(float):
    """The threshold that the costs of the two errors imply for probabilities."""

    def __repr__(self) -> str:
        return "by-cost"


class Censored(NamedTuple):
    """A result that is only known to be past a limit, such as <0.05."""

    text: str
    limit: float
    below: bool
    # Whether it may be the limit itself, as with <=0.05.
    inclusive: bool = False

    @property
    def score(self) -> float:
        """It ranks just past the limit."""
        return math.nextafter(self.limit, -math.inf if self.below else math.inf)


@dataclass(frozen=True, eq=False)
class Classifier:
    # Its place in the question, such as "baseline", and what the data call it.
    slot: str
    name: str
    pred: Array | None = None
    score: Array | None = None
    threshold: float | None = None
    # Whether that is 0.5 only because the scores were taken for probabilities.
    assumed_threshold: bool = False
    cut_by_cost: bool = False
    lower_is_positive: bool = False
    probabilities: bool = False
    # Whether the user said that they are, which makes it a risk model.
    is_risk_model: bool = False
    # The score that stands for certainty: 100 for risks in percent.
    scale: float = 1.0
    # The size of the steps, if its scores were floored to a grid.
    step: float | None = None
    # Whether its threshold was chosen on these very cases.
    tuned: bool = False
    censored: tuple[Censored, ...] = ()
    # For a threshold that was searched for: the same with fewer digits, and the same answers.
    short_threshold: float | None = None
    # The scores that divide it into bands, rising; and if searched for, their short forms.
    cutoffs: tuple[float, ...] = ()
    short_cutoffs: tuple[float, ...] = ()
    # If it alerts on one of those bands alone: its bounds.
    band: tuple[float | None, float | None] = (None, None)

    @property
    def key(self) -> str:
        """What the JSON calls it: its slot or, as one of many, its name."""
        return self.name if self.slot.startswith("#") else self.slot

    @property
    def has_answers(self) -> bool:
        return self.pred is not None or self.threshold is not None

    @property
    def has_own_thresholds(self) -> bool:
        """Whether its answers are its scores, each cut where that case's own costs imply."""
        return self.cut_by_cost and self.threshold is None

    @property
    def is_cut(self) -> bool:
        """Whether its answers come from its scores."""
        return self.threshold is not None or self.cut_by_cost

    def rests_on_a_default(self, metric: Metric) -> bool:
        """Whether that figure comes from a threshold that nobody chose."""
        return self.assumed_threshold and isinstance(metric, CountMetric)

    @property
    def never(self) -> NoAlertThreshold:
        return NoAlertThreshold(self.oriented(math.inf))

    @property
    def cut(self) -> float:
        """The threshold as a place among the scores; NaN if there is none, or it never alerts."""
        has_none = self.threshold is None or isinstance(self.threshold, NoAlertThreshold)
        return math.nan if has_none else float(self.threshold or 0)

    def oriented(self, scores: Values) -> Values:
        """From the user's scale to the one on which higher is positive, or back."""
        return 0.0 - scores if self.lower_is_positive else scores

    def as_risks(self, scores: Values) -> Values:
        """From the user's scale to that from 0 to 1."""
        if self.scale == 1:
            return scores
        risks = np.asarray(scores, np.float64) / self.scale
        # Rounded, so that a score of 7.3 is at a risk of 0.073.
        return np.where(risks > _LEAST_ROUNDED, np.round(risks, 15), risks)

    def at_entry(self, thresholds: Array, entry: int) -> "Classifier":
        """With the threshold of that entry of a sweep."""
        oriented = thresholds[entry]
        if entry == len(thresholds) - 1 and not self.can_cut(oriented):
            oriented = -math.inf  # the same answers, by a threshold that can be told
        threshold = float(self.oriented(oriented)) if entry else self.never
        below = thresholds[entry + 1] if entry + 1 < len(thresholds) else -math.inf
        short = self.shortened(threshold, below)
        return replace(self, threshold=threshold, assumed_threshold=False, short_threshold=short)

    def at_cutoff(self, cutoff: float) -> "Classifier":
        """With that threshold, in place of its own answers."""
        short = dict(zip(self.cutoffs, self.short_cutoffs, strict=False)).get(cutoff)
        return replace(
            self, pred=None, threshold=cutoff, assumed_threshold=False, short_threshold=short
        )

    @property
    def shown_threshold(self) -> float | None:
        return self.threshold if self.short_threshold is None else self.short_threshold

    def shortened(self, threshold: float, below: float | None = None) -> float:
        """With three digits, or as many more as keep out `below`, the next turned score."""
        # On a grid, the scores that a lower threshold would let in are no longer known.
        if self.step or not math.isfinite(threshold) or self.score is None:
            return threshold
        oriented = float(self.oriented(threshold))
        if below is None:
            scores = self.oriented(self.score)
            below = np.max(scores, where=scores < oriented, initial=-math.inf)
        digits = Decimal(repr(oriented))
        for kept in range(max(_FEWEST_DIGITS, digits.adjusted() + 1), _MOST_DIGITS):
            short = float(Context(kept, ROUND_FLOOR).plus(digits))
            with np.errstate(over="ignore"):
                # Typed back, it would be read at the precision of 32-bit scores.
                is_apart = below < short and float(np.float32(short)) != below
            if is_apart and short <= oriented and self.can_cut(short):
                return float(self.oriented(short))
        return threshold

    def can_cut(self, oriented: Values) -> Values:
        """Whether every result past a limit is surely on one side of these turned thresholds."""
        can = np.full(np.shape(oriented), True)
        for result in self.censored:
            limit = self.oriented(result.limit)
            if result.below != self.lower_is_positive:
                can &= oriented > limit if result.inclusive else oriented >= limit
            else:
                can &= oriented <= (limit if result.inclusive else self.oriented(result.score))
        return can | np.isinf(oriented)

    def answers(self) -> Array:
        if self.pred is not None:
            return self.pred
        assert self.score is not None
        assert self.threshold is not None
        if isinstance(self.threshold, NoAlertThreshold):
            return np.zeros(len(self.score), np.int8)
        compare = np.less_equal if self.lower_is_positive else np.greater_equal
        return np.asarray(compare(self.score, self.threshold)).view(np.int8)

    def columns(self) -> dict[str, Array]:
        both = {"pred": self.pred, "score": self.score}
        return {name: column for name, column in both.items() if column is not None}

    def take(self, rows: Array | slice) -> "Classifier":
        return replace(
            self,
            pred=None if self.pred is None else self.pred[rows],
            score=None if self.score is None else self.score[rows],
        )
