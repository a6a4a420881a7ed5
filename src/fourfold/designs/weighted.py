"""Cases that were checked at different rates, each with the number of cases that it stands for."""

from collections.abc import Sequence

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array, Values
from fourfold.core.results import Note
from fourfold.core.table import SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import EqualWeights
from fourfold.i18n import N_
from fourfold.stats.discrimination import share_below
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import Linearised
from fourfold.stats.segments import Segments
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.variance import Variance


class SamplingWeights(EqualWeights):
    has_formulas = False
    draws = "gamma"

    def amount(self, cases: float) -> float:
        return float(cases)

    def cells(self, cases: Cases, cell: Array, size: int) -> Cells:
        if not len(cases):
            return super().cells(cases, cell, size)
        return self.cells_by_group(cases, cell, size, 1).of_table(0)

    def cells_by_group(self, cases: Cases, place: Array, cells: int, groups: int) -> Cells:
        weight = np.asarray(cases.weight)
        totals, squares = (
            np.bincount(place, each, cells * groups)
            for each in (cases.mass, cases.weighted(weight))
        )
        unseen = _unseen_weights(weight, place // 2, (groups, cells // 2))
        return Cells(totals, squares, unseen.repeat(2)).in_tables(cells)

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

    def unseen_in_auc_differences(self, first: Segments, second: Segments) -> Values:
        weight, variance = np.asarray(first.cases.weight), 0.0
        heaviest, heaviness = first.largest(weight), np.asarray(first.cases.weighted(weight))
        for own, (members, mass) in enumerate(zip(first.classes, first.masses, strict=True)):
            gained = first.ranked.share_below(1 - own) - second.ranked.share_below(1 - own)
            gained -= first.each(first.sums(gained * members) / mass)
            mean_square = first.sums(gained**2 * heaviness) / first.sums(heaviness)
            variance += (heaviest / (heaviest + mass)) ** 2 * mean_square
        return variance

    def describe(self, size: SampleSize) -> list[Note]:
        checked = N_(
            "Counts are sums of weights. Cases checked: {positives} positive, {negatives} negative."
        )
        return [
            Note(checked, {"positives": size.positives, "negatives": size.negatives}, True),
            Note(N_("The figures and their intervals allow for the weights.")),
        ]


def _unseen_weights(weight: Array, place: Array, shape: tuple[int, int]) -> Array:
    """By group, and by answer or pair of answers: the weight of a case that the sample lacks."""
    seen, lightest = np.zeros(shape), np.full(shape, np.inf)
    np.maximum.at(seen.reshape(-1), place, weight)
    largest = np.where(seen > 0, seen, seen.max(axis=1, keepdims=True))
    if shape[1] > 2:
        # Two tests seldom disagree, so the rows where they do may all be light by luck.
        largest[:, 1:3] = largest[:, :3].max(axis=1, keepdims=True)
        np.minimum.at(lightest.reshape(-1), place, weight)
        for alone in (1, 2):
            # Not by luck, if its alerts are all lighter than all its other rows.
            own, others = seen[:, [0, alone]].max(axis=1), lightest[:, [3 - alone, 3]].min(axis=1)
            largest[:, alone] = np.where((own > 0) & (own < others), own, largest[:, alone])
    return largest
