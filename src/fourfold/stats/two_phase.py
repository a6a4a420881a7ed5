"""Cases sorted into strata, of each of which a random part has a label (Begg and Greenes, 1983)."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fourfold.core.confusion import Array, Limits, Values
from fourfold.core.estimate import Confidence
from fourfold.stats.draws import number_of_draws
from fourfold.stats.proportions import crossing, jeffreys

# A share, and how far its interval goes down and up.
Share = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class Strata:
    """A row for each stratum that has cases, and a column for each cell."""

    sizes: Array
    # The labelled cases.
    seen: Array
    # Whether a case of that stratum can be in that cell.
    possible: Array
    # With weights or clusters, the sizes and labels are effective ones: what a case then weighs.
    unit: float = 1.0
    _draws: dict[object, Array] = field(default_factory=dict, init=False)

    @cached_property
    def labels(self) -> Array:
        return np.asarray(self.seen.sum(axis=1))

    @cached_property
    def totals(self) -> Array:
        """The cells that all the cases are estimated to fill. NaN where that is unknown."""
        with np.errstate(invalid="ignore"):
            cells = self.unit * self.sizes[:, None] * self.seen / self.labels[:, None]
        return np.asarray(np.where(self.possible, cells, 0).sum(axis=0))

    @cached_property
    def _order(self) -> Array:
        """Of the strata, by what they hold and not by their names. Alerts come first."""
        return np.lexsort([*self.seen.T, self.sizes, *~self.possible.T[::-1]])

    @property
    def signature(self) -> Array:
        return np.column_stack([self.seen, self.sizes, self.possible])[self._order].ravel()

    def reordered(self, cells: Array) -> "Strata":
        return replace(self, seen=self.seen[:, cells], possible=self.possible[:, cells])

    def shrunk(self, inflation: float) -> "Strata":
        """With the same totals, from a sample that many times smaller."""
        return Strata(
            self.sizes / inflation, self.seen / inflation, self.possible, self.unit * inflation
        )

    def draws(self, confidence: Confidence, inflation: float = 1.0, added: Values = 0.5) -> Array:
        """As `Cells.draws`. The strata that can fill a cell share its added case."""
        if np.isnan(inflation):
            return np.full((self.seen.shape[1], 1), np.nan)
        if inflation != 1:
            return self.shrunk(inflation).draws(confidence, 1, added)
        key = confidence, np.asarray(added).tobytes()
        if key not in self._draws:
            random, size = np.random.default_rng(confidence.seed), number_of_draws(confidence)
            weight = self.possible * (self.sizes / np.maximum(self.labels, 1))[:, None]
            part = weight / np.maximum(weight.sum(axis=0), 1)
            # With no prior of its own, a stratum varies enough only with two labels fewer.
            kept = 1 - 2 * (1 - part.max(axis=1)) / np.maximum(self.labels, 3)
            known = self.seen * kept[:, None] + added * part
            # Draws are asked only of what does not depend on a stratum that has no label.
            filled = np.where(self.labels[:, None] > 0, known, self.possible)
            cells = np.zeros((self.seen.shape[1], size))
            for cases, shapes in zip(self.sizes[self._order], filled[self._order], strict=True):
                inside = random.standard_gamma(shapes[shapes > 0, None], (sum(shapes > 0), size))
                cells[shapes > 0] += inside * (random.standard_gamma(cases, size) / inside.sum(0))
            self._draws[key] = self.unit * cells
        return self._draws[key]


@dataclass(frozen=True, eq=False)
class Ratio:
    """One weighted sum of the cells over another, such as recall or a difference of two."""

    strata: Strata
    hits: Array
    trials: Array

    @classmethod
    def of(cls, strata: Strata, hits: Array, trials: Array) -> "Ratio | None":
        """None if it depends on the truth in a stratum that has no label."""
        seen, possible = strata.seen.copy(), strata.possible.copy()
        for row in np.flatnonzero(strata.labels == 0):
            first, *others = np.flatnonzero(possible[row])
            if (hits[others] != hits[first]).any() or (trials[others] != trials[first]).any():
                return None
            seen[row, first], possible[row, others] = 1, False
        inside = possible @ trials > 0
        return cls(Strata(strata.sizes[inside], seen[inside], possible[inside]), hits, trials)

    @property
    def value(self) -> float:
        cells = self.strata.totals
        with np.errstate(invalid="ignore"):
            return float(cells @ self.hits / (cells @ self.trials))

    def limits(self, confidence: Confidence, bounds: Limits, inflation: float = 1.0) -> Limits:
        """The ratios r for which the interval of hits - r trials holds zero.

        That is Fieller's form of MOVER (Donner and Zou, 2012), on Jeffreys's limits for each share.
        """
        if np.isnan(inflation):
            return np.nan, np.nan
        strata = self.strata.shrunk(inflation)
        within = _share(strata.seen, strata.labels[:, None], confidence)
        low, high = self._limits(strata.sizes, strata.possible, within, confidence, bounds)
        if len(np.unique(strata.possible, axis=0)) < len(strata.sizes):
            # Many small strata each reach too little towards the middle, so they are also pooled.
            more = self._limits(*_pooled(strata, confidence), confidence, bounds)
            low, high = min(low, more[0]), max(high, more[1])
        return low, high

    def _limits(
        self, sizes: Array, possible: Array, within: Share, confidence: Confidence, bounds: Limits
    ) -> Limits:
        of_all = _share(sizes, sizes.sum(), confidence)
        # At the lower limit the sum is above zero and must come down; at the upper, go up.
        way = np.array([[-1.0], [1.0]])

        def excess(ratio: Values) -> Values:
            terms = way * (self.hits - ratio[:, None] * self.trials)
            means = terms @ within[0].T
            total = means @ of_all[0]
            moves = possible * (terms[:, None, :] - means[:, :, None])
            between = _reach_squared(means - total[:, None], of_all)
            return -total - np.sqrt(_reach_squared(moves, within) @ of_all[0] ** 2 + between)

        low, high = crossing(excess, self.value, np.array(bounds))
        return low, high

    def with_labels(self, labels: Array) -> "Ratio":
        """Were there so many in each stratum, at the same rates."""
        seen = self.strata.seen * (labels / self.strata.labels)[:, None]
        return replace(self, strata=Strata(self.strata.sizes, seen, self.strata.possible))


def _share(hits: Array, trials: Values, confidence: Confidence) -> Share:
    share, (low, high) = hits / trials, jeffreys(hits, trials, confidence)
    return share, share - low, high - share


def _pooled(strata: Strata, confidence: Confidence) -> tuple[Array, Array, Share]:
    """Those that fill the same cells as one, at its effective size (Korn and Graubard, 1998)."""
    possible, pool = np.unique(strata.possible, axis=0, return_inverse=True)
    members = (pool == np.arange(len(possible))[:, None]) * strata.sizes
    sizes, own = members.sum(axis=1), strata.seen / strata.labels[:, None]
    part = members / sizes[:, None]
    share = part @ own
    variance = part**2 @ (own * (1 - own) / np.maximum(strata.labels - 1, 1)[:, None])
    variance += np.maximum(part @ own**2 - share**2, 0) / sizes[:, None]
    by_weights = 1 / (part**2 @ (1 / strata.labels))[:, None]
    measured = (variance > 0) & ((members > 0).sum(axis=1) > 1)[:, None]
    size = np.where(measured, share * (1 - share) / np.where(measured, variance, 1), by_weights)
    return sizes, possible, _share(np.minimum(share, 1) * size, size, confidence)


def _reach_squared(moves: Array, shares: Share) -> Array:
    """How far up a mean can go, given each value's distance from it and the share that has it.

    With two values it is exactly their gap times that of a share from its limit.
    """
    share, down, up = shares
    squares = (moves * np.where(moves > 0, up, down)) ** 2
    return np.asarray((squares / np.where(share < 1, 1 - share, 1)).sum(axis=-1))


def _deviations(proportion: Ratio) -> Array:
    strata = proportion.strata
    rate = (strata.seen @ proportion.hits + 0.5) / (strata.labels + 1)
    return np.asarray(np.sqrt(rate * (1 - rate)))


def best_for_next_label(proportion: Ratio) -> int | None:
    """The stratum in which one more label would take most off the variance."""
    strata = proportion.strata
    gain = _deviations(proportion) * strata.sizes / strata.labels * (strata.labels < strata.sizes)
    return int(gain.argmax()) if gain.any() else None


def labels_to_halve(ratio: Ratio, confidence: Confidence) -> tuple[Array | None, float]:
    """The more labels in each stratum that would halve a proportion's interval, if any would.

    They are shared out as Neyman (1934) does. With them comes the share of its width that would
    be left with every case labelled.
    """
    strata = ratio.strata

    def width(labels: Array) -> float:
        low, high = ratio.with_labels(labels).limits(confidence, (0, 1))
        return float(high - low)

    now = width(strata.labels)
    if (narrowest := width(strata.sizes) / now) > 0.5:
        return None, narrowest
    deviation = _deviations(ratio)

    def labels(effort: float) -> Array:
        wanted = np.ceil(strata.sizes * deviation * np.exp(effort))
        return np.asarray(np.clip(wanted, strata.labels, strata.sizes))

    few, enough = -np.log(strata.sizes.max()), -np.log(deviation.min())
    while enough - few > 0.01:
        middle = (few + enough) / 2
        few, enough = (few, middle) if width(labels(middle)) <= now / 2 else (middle, enough)
    return labels(enough) - strata.labels, narrowest
