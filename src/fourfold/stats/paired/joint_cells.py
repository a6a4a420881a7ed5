"""The eight cells of two classifiers' answers to the same cases.

They are the positives and the negatives on which both alert, only the first does, only the second
does, and neither does.
"""

import numpy as np

from fourfold.model.confusion import Array, Limits, Table, Values
from fourfold.model.estimate import Confidence
from fourfold.model.metric import Fraction
from fourfold.stats.counts.draws import cell_of
from fourfold.stats.paired import discordance

# How each joint cell enters the numerator and the denominator of a proportion, on each side.
Terms = list[tuple[Array, Array]]


def joint_cell(truth: Array, first: Array, second: Array) -> Array:
    cell: Array = 4 * (first == 0).astype(np.int8) + cell_of(truth, second)
    return cell


def tables(cells: Array) -> tuple[Table, Table]:
    both, first, second, neither = cells[0:2], cells[2:4], cells[4:6], cells[6:8]
    return Table(*(both + first), *(second + neither)), Table(*(both + second), *(first + neither))


def terms_of(fraction: Fraction) -> Terms:
    return [fraction(table) for table in tables(np.eye(8))]


def share_a_denominator(terms: Terms) -> bool:
    return bool((terms[0][1] == terms[1][1]).all())


def tango(terms: Terms, totals: Values, confidence: Confidence) -> tuple[Limits, Values]:
    """The limits and the p-value, where they share a denominator. For one row of totals or many."""
    (first, denominator), (second, _same) = terms
    gained, lost = totals @ (first > second), totals @ (first < second)
    test = discordance.exact_mcnemar if confidence.classic else discordance.mcnemar
    p = np.frompyfunc(test, 2, 1)(gained, lost)
    return discordance.tango(gained, lost, totals @ denominator, confidence), p


def score_test(terms: Terms, totals: Array) -> Values:
    shared = terms[0][0] * terms[1][0], terms[0][1] * terms[1][1]
    sums = ((totals @ a, totals @ b) for a, b in (*terms, shared))
    return discordance.weighted_score_test(*sums)


def p_from_draws(at_most_0: int, at_least_0: int, draws: int, value: float) -> float:
    """Twice the share of draws on the other side of zero, so that it agrees with their interval."""
    beyond = at_most_0 if value > 0 else at_least_0
    return min(2 * (beyond + 1) / (draws + 1), 1.0) if value else 1.0
