"""Cases that were checked at different rates, each with the number of cases that it stands for."""

from dataclasses import replace

import numpy as np

from fourfold.designs.design import Design
from fourfold.designs.independent import EqualWeights
from fourfold.i18n import N_
from fourfold.model.cases import Cases
from fourfold.model.confusion import Array
from fourfold.model.figures import SampleSize
from fourfold.model.findings import Note
from fourfold.stats.counts.draws import Cells
from fourfold.stats.scores.ranking import Ranking
from fourfold.stats.spread import Spread


def applied_to(design: Design) -> Design:
    return replace(design, weighting=SamplingWeights())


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
        squares = np.bincount(cell, cases.weighted(weight), size)
        return Cells(cells.totals, squares, largest.repeat(2))

    def with_model(self, spread: Spread, model_variance: float) -> Spread:
        return spread  # only the sandwich has a meaning

    def also_plausible(self, ranking: Ranking) -> list[Ranking]:
        # A sample often lacks the heavy positive that would change everything.
        return [ranking.with_unseen_positive()]

    def describe(self, size: SampleSize) -> list[Note]:
        checked = N_(
            "Counts are sums of weights. Cases checked: {positives} positive, {negatives} negative."
        )
        return [
            Note(checked, {"positives": size.positives, "negatives": size.negatives}, True),
            Note(N_("The figures and their intervals allow for the weights.")),
        ]
