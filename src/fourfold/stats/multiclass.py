"""The averages over classes, declared once, and their intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.core.classes import FALSE_ALARM, FOUND, MISSED, ClassSample
from fourfold.core.confusion import Array, Limits, Table, Values
from fourfold.core.estimate import Confidence, Difference
from fourfold.core.metric import CountMetric, Declared, Metric, declared_in
from fourfold.i18n import N_
from fourfold.stats.canonical_order import canonical_order
from fourfold.stats.draws import central_limits
from fourfold.stats.paired import p_from_limits
from fourfold.stats.registry import COUNT_METRICS
from fourfold.stats.variance import Variance

if TYPE_CHECKING:
    from fourfold.stats.weighted_kappa import KappaInterval

# The metrics of all the classes together, declared once.
# Each is a function of a few sums over the classes, so the effect of one case on it takes only the
# classes that the case involves.

Terms = Callable[[Table], tuple[Values, ...]]


@dataclass(frozen=True, kw_only=True, eq=False)
class OfAllClasses(Metric):
    # For a macro average, the metric of a class that it is the mean of.
    mean_of: str | None = None
    # Whether it has a meaning only where each case has one class.
    needs_one_label: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Average(OfAllClasses):
    # What each class adds to the sums. Its true negatives play no part.
    terms: Terms
    of_sums: Callable[..., Values]

    def of_classes(self, cells: Array) -> Array:
        """`cells` starts with an axis for tp, fp and fn; the result, with one for the terms."""
        return np.array(self.terms(Table(cells[0], cells[1], cells[2], 0.0)))

    def value(self, sums: Array) -> Values:
        with np.errstate(all="ignore"):
            return np.clip(self.of_sums(*sums), *self.bounds)


def _where_defined(metric: CountMetric, table: Table) -> tuple[Values, Values]:
    assert metric.fraction
    part, whole = metric.fraction(table)
    return part / np.where(whole > 0, whole, 1), 1.0 * (whole > 0)


def _macro(of: str, **facts: Any) -> Declared:
    metric = COUNT_METRICS[of]
    return Declared(
        Average(
            terms=lambda table: _where_defined(metric, table),
            of_sums=np.divide,
            mean_of=of,
            definition=f"mean of {of} over the classes in which it is defined",
            **facts,
        )
    )


def _agreement(of: str, of_sums: Callable[..., Values], **facts: Any) -> Declared:
    def terms(t: Table) -> tuple[Values, ...]:
        true, said = t.positives, t.predicted_positives
        return true, t.fn, true * said, true * true, said * said

    shared = ("name", "short_name", "meaning", "aliases", "bounds", "percent")
    facts |= {name: getattr(COUNT_METRICS[of], name) for name in shared}
    return Declared(Average(terms=terms, of_sums=of_sums, needs_one_label=True, **facts))


def _kappa(total: Values, errors: Values, both: Values, *_squares: Values) -> Values:
    return 1 - errors * total / (total * total - both)


def _mcc(total: Values, errors: Values, both: Values, true: Values, said: Values) -> Values:
    """Gorodkin's (2004), for any number of classes."""
    pairs = total * total
    return (pairs - both - errors * total) / np.sqrt((pairs - true) * (pairs - said))


class Averages:
    accuracy = Declared(COUNT_METRICS["accuracy"])
    macro_recall = _macro(
        "recall",
        name=N_("Macro recall"),
        meaning=N_("mean of the classes' recalls"),
        aliases=(
            *("balanced accuracy", "recall macro", "macro sensitivity"),
            *("rappel macro", "exactitude équilibrée"),
        ),
    )
    macro_precision = _macro(
        "precision",
        name=N_("Macro precision"),
        meaning=N_("mean of the classes' precisions"),
        aliases=("precision macro",),
    )
    macro_f1 = _macro(
        "f1", name=N_("Macro F1"), meaning=N_("mean of the classes' F1"), aliases=("F1 macro",)
    )
    weighted_f1 = Declared(
        Average(
            name=N_("Weighted F1"),
            meaning=N_("the same, weighted by their sizes"),
            definition="mean of f1 over the classes, weighted by their true cases",
            aliases=("F1 weighted", "F1 pondéré"),
            terms=lambda t: (t.positives * _where_defined(COUNT_METRICS["f1"], t)[0], t.positives),
            of_sums=np.divide,
        )
    )
    kappa = _agreement("kappa", _kappa, definition=COUNT_METRICS["kappa"].definition)
    mcc = _agreement("mcc", _mcc, definition="correlation of the true and predicted classes")


AVERAGES: dict[str, Metric] = declared_in(Averages)


class MicroAverages:
    """With one class to a case, these would only repeat the accuracy."""

    micro_f1 = Declared(
        Average(
            name=N_("Micro F1"),
            meaning=N_("F1 of all the labels' counts added up"),
            definition="f1 of the counts summed over the labels; needs several labels to a case",
            aliases=("F1 micro",),
            terms=lambda t: (2 * t.tp, 2 * t.tp + t.fp + t.fn),
            of_sums=np.divide,
        )
    )


MICRO_AVERAGES: dict[str, Metric] = declared_in(MicroAverages)


# Intervals for averages over classes, from joint draws of the cells that have cases. A prior on
# every cell, or even on every class, would pull a mean of many classes far from the data. So one
# unseen case is allowed for in all: for each limit, the case that would move it most (after Fay and
# Feuer, 1997). And a mean of many small classes has little variance but all of their bias, so the
# limits allow for that too.

_DRAWS, _DRAWS_IN_A_TAIL = 4_000, 100
# Cells times draws. Past this, a beta distribution stands in for the draws.
_MOST_DRAWN = 400_000
# Half a case, as in Jeffreys's interval, covers too little where errors are rare.
_UNSEEN = 0.75
# For each side of a difference.
_UNSEEN_IN_A_PAIR = 0.5
# Among very many cases, the loss of a single one would be lost in rounding.
LEAST_STEP = 1e-7


@dataclass(frozen=True, eq=False)
class AverageInterval:
    """One average on one sample, whose equal rows have been merged."""

    metric: Average
    sample: ClassSample

    @cached_property
    def _cells(self) -> Array:
        return self.sample.sums(self.sample.cases.mass)

    @cached_property
    def _terms(self) -> Array:
        return self.metric.of_classes(self._cells)

    @cached_property
    def _sums(self) -> Array:
        return np.asarray(self._terms.sum(axis=1, keepdims=True))

    @cached_property
    def value(self) -> float:
        return float(self.metric.value(self._sums)[0])

    @cached_property
    def _weight(self) -> Array:
        weight = self.sample.cases.weight
        return np.ones(len(self.sample.cases)) if weight is None else weight

    @property
    def share_never_predicted(self) -> float:
        """Among the classes that are true or predicted."""
        found, false_alarms, missed = self._cells[[FOUND, FALSE_ALARM, MISSED]] > 0
        return 1 - float((found | false_alarms).sum() / (found | false_alarms | missed).sum())

    def _moved(self, change: Array) -> Array:
        """What each column of changes to the sums does to the value."""
        moved = self.metric.value(self._sums + change) - self.value
        return np.where(np.isnan(moved), 0, moved)

    @cached_property
    def influence(self) -> Array:
        """Of each row, for a unit of weight: what leaving out one of its cases does."""
        row, of, outcome = self.sample.involvements
        step = np.maximum(self._weight, LEAST_STEP * self.sample.cases.weighted(1.0))
        left, entries = self._cells[:, of], np.arange(len(row))
        rest = left[outcome, entries] - step[row]
        left[outcome, entries] = np.where(rest > 1e-9 * step[row], rest, 0)
        changes = self.metric.of_classes(left) - self._terms[:, of]
        return np.asarray(
            -self._moved(np.array([np.bincount(row, each, len(step)) for each in changes])) / step
        )

    @cached_property
    def _variance(self) -> float:
        """The jackknife's. That of the draws is too small by about 2 in the size of a class."""
        return self.sample.cases.total(self.influence**2 * self._weight)

    def _biases(self) -> Array:
        """To the second order: if the classes' sizes are random, and if they were fixed."""
        cells = self._cells
        squares = self.sample.sums(self.sample.cases.weighted(self._weight))
        found, _false, missed = cells
        size = np.maximum(found + missed, np.finfo(float).tiny)
        shared = (missed / size) ** 2 * squares[FOUND] + (found / size) ** 2 * squares[MISSED]

        def along(direction: Array, room: Array, variance: Array) -> Array:
            step = np.outer(direction, room / 100)
            both = self.metric.of_classes(cells + step) + self.metric.of_classes(cells - step)
            scale = np.divide(variance, (room / 100) ** 2, np.zeros(len(room)), where=room > 0)
            return np.asarray((both / 2 - self._terms) @ scale)

        own = [along(*each) for each in zip(np.eye(3), cells, squares, strict=True)]
        traded = along(np.array([1, 0, -1]), np.minimum(found, missed), shared)
        return self._moved(np.column_stack([sum(own), traded + own[FALSE_ALARM]]))

    @cached_property
    def _heaviest(self) -> Array:
        """The weight that an unseen case of each class may have."""
        (row, of, outcome), size = self.sample.involvements, len(self.sample.labels)
        true, own = outcome != FALSE_ALARM, np.zeros(size)
        own[of[true]] = self._weight[row[true]]
        by_class = (own[of[true]] == self._weight[row[true]]).all()
        return np.where(by_class & (own > 0), own, self._weight.max())

    def unseen_effects(self) -> Array:
        """Of the error that lowers the value most, and the right answer that raises it most."""
        weight, error = self._heaviest, self._cells.copy()

        def effect(outcome: int, amount: Array | float) -> Array:
            more = self._cells.copy()
            more[outcome] += amount
            return self._moved(self.metric.of_classes(more) - self._terms)

        def ascending(effects: Array) -> Array:
            """Ties go by the classes' counts, and not by their names."""
            return np.lexsort([*self._cells, weight, effects.round(13)])

        true, said = (self._cells[FOUND] + self._cells[each] > 0 for each in (MISSED, FALSE_ALARM))
        # For a unit of weight. A case cannot be mistaken for its own class.
        alarms = np.where(said, effect(FALSE_ALARM, weight.max()) / weight.max(), 0)
        first, second = ascending(np.where(said, alarms, np.inf))[[0, int(said.sum() > 1)]]
        taken_for = np.where(np.arange(len(weight)) == first, second, first)
        harm = effect(MISSED, weight) + alarms[taken_for] * weight
        missed = ascending(np.where(true, harm, np.inf))[0]
        error[[MISSED, FALSE_ALARM], [missed, taken_for[missed]]] += weight[missed]
        change = (self.metric.of_classes(error) - self._terms).sum(axis=1, keepdims=True)
        # A class that a mean leaves out must not enter it through the unseen case.
        counted = {"precision": said, "f1": true | said}.get(self.metric.mean_of or "", true)
        return np.array([self._moved(change)[0], effect(FOUND, weight)[counted].max()])

    def limits(
        self, confidence: Confidence, inflation: float, draws: Array | None
    ) -> tuple[str, Limits]:
        """`inflation` is the number of cases that are worth an independent one."""
        unseen, effects = 1.0 if confidence.exact else _UNSEEN, inflation * self.unseen_effects()
        variance = inflation * self._variance
        if draws is None:
            method = "jackknife_beta"
            # The mean and the variance that the draws would have.
            moments = self.value + unseen * effects, variance + unseen * effects**2
            low, high = beta_limits(*moments, self.metric.bounds, confidence)
        else:
            method = "joint_draws"
            low, high = self._quantiles(draws, variance, effects, unseen, confidence)
        biases = inflation * self._biases()
        return method, (low - max(*biases, 0), high - min(*biases, 0))

    def _quantiles(
        self, draws: Array, variance: float, effects: Array, unseen: float, confidence: Confidence
    ) -> Limits:
        values = self.metric.value(self.metric.of_classes(draws).sum(axis=1))
        values = values[~np.isnan(values)]
        wider = math.sqrt(max(variance / spread, 1)) if (spread := values.var()) > 1e-30 else 1
        values = self.value + wider * (values - values.mean())
        amounts = np.random.default_rng([confidence.seed, 1]).standard_gamma(unseen, len(values))
        low, high = (central_limits(values + effect * amounts, confidence) for effect in effects)
        return low[0], high[1]


def beta_limits(
    means: Array, variances: Array, bounds: tuple[float, float], confidence: Confidence
) -> Limits:
    """Each limit from its own beta distribution on `bounds`, with that mean and that variance."""
    from scipy.special import betainccinv, betaincinv

    (floor, ceiling), limits = bounds, []
    for mean, variance, quantile in zip(means, variances, (betaincinv, betainccinv), strict=True):
        share, spread = (mean - floor) / (ceiling - floor), variance / (ceiling - floor) ** 2
        if spread and 0 < share < 1:
            size = max(share * (1 - share) / spread - 1, 1)
            share = quantile(share * size, (1 - share) * size, confidence.tail)
        limits.append(floor + (ceiling - floor) * share)
    return limits[0], limits[1]


def drawn_cells(sample: ClassSample, confidence: Confidence, inflation: float) -> Array | None:
    """Seeded draws of each class's tp, fp and fn. None if that would take too long.

    An error is drawn once, as a miss in one class and a false alarm in another.
    """
    cases, classes = sample.cases, len(sample.labels)
    size = max(_DRAWS, round(_DRAWS_IN_A_TAIL / confidence.tail))
    if size * max(len(cases), 3 * classes) > _MOST_DRAWN:
        return None
    # The seed's numbers go to the rows in an order that no name of a class or cluster decides.
    sample = replace(
        sample, cases=replace(cases, cluster=None, fold=None, repeat=None, period=None)
    ).merged()
    sample = sample.take(canonical_order(sample))
    cases = sample.cases
    shapes = np.asarray(cases.count)[:, None] / inflation
    draws = np.random.default_rng([confidence.seed, 0]).standard_gamma(shapes, (len(cases), size))
    row, of, outcome = sample.involvements
    weights = np.zeros((3, classes, len(cases)))
    weights[outcome, of, row] = inflation * (1 if cases.weight is None else cases.weight[row])
    return np.asarray(weights @ draws)


def difference_of_averages(
    first: "AverageInterval | KappaInterval",
    second: "AverageInterval | KappaInterval",
    variance: Variance,
    confidence: Confidence,
) -> Difference:
    """The first average less the second, on the same rows, with the jackknife's `variance`.

    As in the adjusted Wald interval of paired proportions (Bonett and Price, 2012), each side is
    allowed a case that it alone gets wrong. So two that never disagree here may still differ.
    """
    value = first.value - second.value
    if math.isnan(variance.variance):
        return Difference(value, reason="too_few_clusters")
    losses = [variance.inflation * min(side.unseen_effects()[0], 0) for side in (first, second)]
    unseen = 1.0 if confidence.exact else _UNSEEN_IN_A_PAIR
    centre = value + unseen * (losses[0] - losses[1])
    reach = confidence.z * math.sqrt(variance.variance + unseen * sum(e**2 for e in losses))
    low, high = centre - reach, centre + reach
    if first.metric.mean_of == "precision":
        assert isinstance(first, AverageInterval)
        assert isinstance(second, AverageInterval)
        # The precision of a class that one side never predicts could be anything.
        unknown = [side.share_never_predicted for side in (first, second)]
        low -= unknown[0] * first.value + unknown[1] * (1 - second.value)
        high += unknown[0] * (1 - first.value) + unknown[1] * second.value
    found = Difference.within(value, low, high, "paired_jackknife", first.metric.difference_bounds)
    return found.with_p(p_from_limits(value, (found.low, found.high), confidence))
