"""Differences in the count metrics between a candidate and a baseline, on the same cases."""

import math
from functools import cached_property

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Limits, Table, Values
from fourfold.model.estimate import Confidence, Difference
from fourfold.model.metric import CountMetric, Parameters
from fourfold.stats.counts.cluster_sums import Clusters
from fourfold.stats.counts.draws import Cells, cell_of, central_limits
from fourfold.stats.paired import discordance


def _tables(cells: Array) -> tuple[Table, Table]:
    """The candidate's and the baseline's, from the joint cells.

    These are the positives and the negatives on which both alert, only the candidate does, only the
    baseline does, and neither does.
    """
    both, candidate, baseline, neither = cells[0:2], cells[2:4], cells[4:6], cells[6:8]
    return (
        Table(*(both + candidate), *(baseline + neither)),
        Table(*(both + baseline), *(candidate + neither)),
    )


class PairedCounts:
    def __init__(self, cases: Cases, parameters: Parameters, confidence: Confidence) -> None:
        assert cases.pred is not None
        assert cases.baseline is not None
        self.cases, self.parameters, self.confidence = cases, parameters, confidence
        self.cell = 4 * (cases.pred == 0).astype(np.int8) + cell_of(cases.truth, cases.baseline)
        self.cells = Cells.of(cases, self.cell, 8)

    @property
    def changes(self) -> dict[str, dict[str, float]]:
        """The cases that only the candidate gets right, and those that only the baseline does."""
        sizes = self.cells.totals.astype(np.int64 if self.cases.weight is None else float).tolist()
        return {
            "positives": {"gained": sizes[2], "lost": sizes[4]},
            "negatives": {"gained": sizes[5], "lost": sizes[3]},
        }

    def difference(self, metric: CountMetric, value: float, prevalence: float | None) -> Difference:
        """`value` is the candidate's figure less the baseline's."""

        def between(cells: Array) -> Values:
            first, second = (table.at_prevalence(prevalence) for table in _tables(cells))
            return metric.formula(first, self.parameters) - metric.formula(second, self.parameters)

        # How each joint cell enters the numerator and the denominator on each side.
        terms = None
        if metric.fraction and prevalence is None:
            terms = [metric.fraction(table) for table in _tables(np.eye(8))]
        factor = 1.0
        if self.cases.cluster is not None:
            domain = None if terms is None else terms[0][1] + terms[1][1] > 0
            factor = float(self._clusters.inflation(between, domain, self.confidence))
            if math.isnan(factor):
                return Difference(value, reason="too_few_clusters")
        totals, weighted = self.cells.totals / factor, self.cases.weight is not None
        with np.errstate(all="ignore"):
            if terms and not weighted and (terms[0][1] == terms[1][1]).all():
                method, (limits, p) = "tango", self._tango(terms, totals)
            else:
                method = "gamma" if weighted else "dirichlet"
                draws = between(self.cells.draws(self.confidence, factor))
                limits, p = central_limits(draws, self.confidence), _p_from_draws(draws, value)
                if terms and metric.follows and not weighted:
                    p = _score_test(terms, totals)
        method += "" if self.cases.cluster is None else "_clustered"
        return Difference.within(value, *limits, method, metric.difference_bounds).with_p(p)

    def _tango(self, terms: list[tuple[Array, Array]], totals: Values) -> tuple[Limits, float]:
        (first, denominator), (second, _same) = terms
        gained, lost = totals @ (first > second), totals @ (first < second)
        test = discordance.exact_mcnemar if self.confidence.classic else discordance.mcnemar
        return discordance.tango(gained, lost, totals @ denominator, self.confidence), test(
            gained, lost
        )

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters.of(self.cases, self.cell, self.cells.totals, self.cells.squares)


def _p_from_draws(draws: Array, value: float) -> float:
    """Twice the share of draws on the other side of zero, so that it agrees with their interval."""
    beyond = int(np.count_nonzero(draws <= 0 if value > 0 else draws >= 0))
    return min(2 * (beyond + 1) / (len(draws) + 1), 1.0) if value else 1.0


def _score_test(terms: list[tuple[Array, Array]], totals: Array) -> float:
    shared = terms[0][0] * terms[1][0], terms[0][1] * terms[1][1]
    return discordance.weighted_score_test(*((totals @ a, totals @ b) for a, b in (*terms, shared)))
