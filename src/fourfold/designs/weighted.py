"""Cases that were checked at different rates, each with the number of cases that it stands for."""

from collections.abc import Sequence

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.results import Note
from fourfold.core.table import SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import EqualWeights
from fourfold.i18n import N_
from fourfold.stats.discrimination import share_below
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import Linearised
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.variance import Variance


class SamplingWeights(EqualWeights):
    has_formulas = False
    draws = "gamma"

    def amount(self, cases: float) -> float:
        return float(cases)

    def cells(self, cases: Cases, cell: Array, size: int) -> Cells:
        cells, weight = super().cells(cases, cell, size), np.asarray(cases.weight)
        if not len(cases):
            return cells
        largest = np.zeros(size // 2)
        np.maximum.at(largest, cell // 2, weight)
        largest[largest == 0] = largest.max()
        if size > 4:
            # Two tests seldom disagree, so the rows where they do may all be light by luck.
            largest[1:3] = largest[:3].max()
            for alone, alerts in ((1, cell < 4), (2, cell % 4 < 2)):
                # Not by luck, if its alerts are all lighter than all its other rows.
                if 0 < (own := weight[alerts].max(initial=0)) < weight[~alerts].min(initial=np.inf):
                    largest[alone] = own
        squares = np.bincount(cell, cases.weighted(weight), size)
        return Cells(cells.totals, squares, largest.repeat(2))

    def cells_by_group(self, cases: Cases, cell: Array, group: Array, groups: int) -> Cells:
        place, weight = 4 * group + cell, np.asarray(cases.weight)
        largest = np.zeros((groups, 2))
        np.maximum.at(largest.reshape(-1), place // 2, weight)
        largest = np.where(largest > 0, largest, largest.max(axis=1, keepdims=True))
        sums = (np.bincount(place, s, 4 * groups) for s in (cases.mass, cases.weighted(weight)))
        return Cells(next(sums), next(sums), largest.repeat(2)).in_tables()

    def with_model(self, spread: Variance, fit: Linearised) -> Variance:
        return spread  # only the sandwich has a meaning

    def also_plausible(self, ranking: SortedScores) -> list[SortedScores]:
        # A sample often lacks the heavy positive that would change everything.
        return [ranking.with_unseen_positive()]

    def unseen_in_auc_difference(self, sides: Sequence[Estimator]) -> float:
        """One more case of each class, of the largest weight and scored as heavy rows are."""
        cases, variance = sides[0].cases, 0.0
        weight = np.asarray(cases.weight)
        for own in (0, 1):
            first, second = (
                share_below(side.ranking.sides[1 - own], np.asarray(side.scored().score))
                for side in sides
            )
            members = cases.truth != bool(own)
            mass, gained = np.asarray(cases.mass), first - second
            gained -= np.average(gained[members], weights=mass[members])
            share = weight.max() / (weight.max() + mass[members].sum())
            variance += share**2 * float(np.average(gained**2, weights=mass * weight))
        return variance

    def describe(self, size: SampleSize) -> list[Note]:
        checked = N_(
            "Counts are sums of weights. Cases checked: {positives} positive, {negatives} negative."
        )
        return [
            Note(checked, {"positives": size.positives, "negatives": size.negatives}, True),
            Note(N_("The figures and their intervals allow for the weights.")),
        ]
