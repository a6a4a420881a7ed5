"""Cohen's (1968) weighted kappa, for classes that have an order, and its interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Array, Limits
from fourfold.core.estimate import Confidence
from fourfold.core.metric import Declared, Metric, declared_in
from fourfold.i18n import N_
from fourfold.stats.multiclass import LEAST_STEP, OfAllClasses, beta_limits

# As in Jeffreys's interval.
_UNSEEN = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class WeightedKappa(OfAllClasses):
    # A disagreement weighs its number of steps to this power.
    power: int
    bounds: tuple[float, float] = (-1.0, 1.0)
    percent: bool = False


class WeightedKappas:
    linear_kappa = Declared(
        WeightedKappa(
            name=N_("Linear kappa"),
            meaning=N_("kappa weighted by the steps apart"),
            definition="1 - mean distance of the two classes / that by chance; needs `order`",
            aliases=("linear weighted kappa", "kappa linéaire"),
            power=1,
        )
    )
    quadratic_kappa = Declared(
        WeightedKappa(
            name=N_("Quadratic kappa"),
            meaning=N_("the same, by their square"),
            definition="the same as linear_kappa, with squared distances; needs `order`",
            aliases=("quadratic weighted kappa", "QWK", "kappa quadratique"),
            power=2,
        )
    )


WEIGHTED_KAPPAS: dict[str, Metric] = declared_in(WeightedKappas)


@dataclass(frozen=True, eq=False)
class KappaInterval:
    """One weighted kappa on one sample, whose equal rows have been merged."""

    metric: WeightedKappa
    sample: ClassSample

    @cached_property
    def _distances(self) -> Array:
        """A class that stands in for no answer is as far from every other as two can be."""
        grades, size = np.array(self.sample.grades, float), len(self.sample.labels)
        steps = np.full((size, size), np.ptp(grades))
        steps[: len(grades), : len(grades)] = np.abs(np.subtract.outer(grades, grades))
        return np.asarray(steps**self.metric.power)

    @cached_property
    def _shares(self) -> Array:
        cases = self.sample.cases
        return self.sample.matrix(cases.mass) / cases.total_mass

    def _with_more(self, truth: Array, pred: Array, amount: Array | float) -> Array:
        """The value with so much more weight in one cell, for each of those cells in turn."""
        distances, shares = self._distances, self._shares
        true, said = shares.sum(axis=1), shares.sum(axis=0)
        more, apart = amount / self.sample.cases.total_mass, distances[truth, pred]
        observed = (shares * distances).sum() + more * apart
        against_all = (distances @ said)[truth] + (true @ distances)[pred]
        by_chance = true @ distances @ said + more * against_all + more**2 * apart
        # Rounding may leave a little of a denominator that is zero.
        is_zero = by_chance <= 1e-9 * (true @ distances @ said)
        return np.asarray(1 - (1 + more) * observed / np.where(is_zero, np.nan, by_chance))

    @cached_property
    def value(self) -> float:
        first = np.zeros((), np.intp)
        return float(np.clip(self._with_more(first, first, 0.0), *self.metric.bounds))

    @cached_property
    def _weight(self) -> Array:
        weight = self.sample.cases.weight
        return np.ones(len(self.sample.cases)) if weight is None else weight

    @cached_property
    def influence(self) -> Array:
        """Of each row, for a unit of weight: what leaving out one of its cases does."""
        cases = self.sample.cases
        step = np.maximum(self._weight, LEAST_STEP * cases.weighted(1.0))
        without = self._with_more(cases.truth, self.sample.pred, -step)
        return np.asarray(np.nan_to_num(self.value - without) / step)

    @cached_property
    def _effects(self) -> Array:
        """Of one more case, of the largest weight, in each cell."""
        classes = np.arange(len(self._shares))
        return self._with_more(classes[:, None], classes, self._weight.max()) - self.value

    def unseen_effects(self) -> Array:
        """Of the error that lowers the value most, and the right answer that raises it most."""
        true = self._shares.any(axis=1)
        return np.array([self._effects[true].min(), self._effects.diagonal()[true].max()])

    def limits(self, confidence: Confidence, inflation: float) -> Limits:
        """From the jackknife's variance. `inflation` cases are worth an independent one.

        The lower allows for an unseen case that is answered at random, and the upper for a right
        one. The worst error, from one end of the scale to the other, would swamp the data.
        """
        true, said = self._shares.sum(axis=1), self._shares.sum(axis=0)
        effects, squares = (
            np.array([true @ each @ said, true @ each.diagonal()])
            for each in (self._effects, self._effects**2)
        )
        unseen = 1.0 if confidence.exact else _UNSEEN
        variance = inflation * self.sample.cases.total(self.influence**2 * self._weight)
        return beta_limits(
            self.value + unseen * inflation * effects,
            variance + unseen * inflation**2 * squares,
            self.metric.bounds,
            confidence,
        )
