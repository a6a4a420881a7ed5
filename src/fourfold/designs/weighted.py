"""Cases that were checked at different rates, each with the number of cases that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array, Values
from fourfold.core.results import Note
from fourfold.core.sample import Sample
from fourfold.core.table import SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.designs.independent import EqualWeights
from fourfold.i18n import N_
from fourfold.stats.discrimination import share_below
from fourfold.stats.draws import Cells
from fourfold.stats.linearised import Linearised
from fourfold.stats.paired import cell_under
from fourfold.stats.segments import Segments
from fourfold.stats.sorted_scores import SortedScores
from fourfold.stats.unseen import Unseen, answers_of, follows_groups, typical_weights, unseen_cases
from fourfold.stats.variance import Variance

# A row is light if it weighs less than this share of the typical weight.
_LIGHT = 1 / 3
# A group that is less likely than this to have only light rows was sampled in its own way.
_BY_LUCK = 1e-5


class _Whole:
    """What a sample tells its groups of the cases that they may lack."""

    def __init__(self, sample: Sample) -> None:
        self._sample, cases = sample, sample.cases
        self._light = _LIGHT * typical_weights(cases, np.zeros(len(cases), np.int8), 1)[0]
        light = cases.take(np.flatnonzero(np.asarray(cases.weight) < self._light))
        self._share_light = light.size / cases.size
        self._known: dict[tuple[Any, ...], tuple[Unseen, bool]] = {}

    def _follows_groups(self, cell: Array) -> bool:
        return follows_groups(self._sample.cases, cell, np.asarray(self._sample.slice_of, np.intp))

    @cached_property
    def _is_sampled_by_group(self) -> bool:
        return self._follows_groups(self._sample.cases.truth.astype(np.int8))

    def _is_apart(self, heaviest: Values, size: Values) -> Values:
        return (heaviest < self._light) & (self._share_light**size < _BY_LUCK)

    def is_missed_by(self, heaviest: Values, size: Values) -> Values:
        """Whether it is by luck that groups of these sizes have no heavy row."""
        is_lacking = (heaviest < self._light) ^ self._is_apart(heaviest, size)
        return is_lacking & (np.any(is_lacking) and not self._is_sampled_by_group)

    def unseen(self, cases: Cases, classifiers: Sequence[Classifier]) -> tuple[Unseen | None, bool]:
        """Those cases, unless the answers are not its own; and whether this group is like it."""
        key = tuple((c.slot, c.threshold, c.band, c.pred is None) for c in classifiers)
        if key not in self._known:
            sample, slots = self._sample, {each.slot: each for each in self._sample.classifiers}
            for each in classifiers:
                columns = slots[each.slot].columns() if each.slot in slots else {}
                if each.band != (None, None) or not each.columns().keys() <= columns.keys():
                    return None, False
            ours = replace(sample, classifiers=tuple(classifiers)).as_answered_in(sample)
            is_by_group = self._follows_groups(cell_under(sample.cases.truth, ours))
            self._known[key] = unseen_cases(sample.cases, ours), is_by_group
        found, is_by_group = self._known[key]
        heaviest = np.asarray(cases.weight).max()
        return found, not (is_by_group or self._is_apart(heaviest, cases.size))


@dataclass(frozen=True)
class SamplingWeights(EqualWeights):
    has_formulas = False
    draws = "gamma"

    whole: _Whole | None = field(default=None, compare=False, kw_only=True)
    # Once it knows the answers: by cell, or by group and cell, the least weight of an unseen case.
    least: Values = field(default=0.0, compare=False, kw_only=True)

    def among(self, whole: Sample) -> Self:
        return replace(self, whole=_Whole(whole)) if len(whole.cases) else self

    def answered_by(self, cases: Cases, classifiers: Sequence[Classifier]) -> Self:
        if not len(cases):
            return self
        told, is_alike = self.whole.unseen(cases, classifiers) if self.whole else (None, False)
        if told and is_alike and told.follows_answers:
            return replace(self, least=told.weights.ravel())
        seen = np.zeros((2 ** len(classifiers), 1))
        np.maximum.at(seen[:, 0], answers_of(classifiers), np.asarray(cases.weight))
        least = np.zeros((len(seen), 2))
        # If each answer has a row of the largest weight, that already allows for any other.
        if seen.min() < seen.max():
            least = unseen_cases(cases, classifiers).weights
        if told and is_alike:
            # A group that is not far lighter keeps the limits that it would have alone.
            is_light = np.maximum(least, seen) < _LIGHT * told.weights
            least = np.where(is_light, told.weights, least)
        elif told and told.follows_answers:
            least = np.where(seen == 0, told.weights, least)
        return replace(self, least=least.ravel())

    def answered_in_groups(
        self, cases: Cases, classifiers: Sequence[Classifier], edges: Array
    ) -> Self:
        least = np.zeros((len(edges) - 1, 2 ** (len(classifiers) + 1)))
        for own, rows in zip(least, starmap(slice, pairwise(edges.tolist())), strict=True):
            own[:] = self.answered_by(cases.take(rows), [c.take(rows) for c in classifiers]).least
        return replace(self, least=least)

    def lacks_heavy_rows(self, heaviest: Values, size: Values) -> Values:
        return self.whole.is_missed_by(heaviest, size) if self.whole else False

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
        unseen = np.maximum(unseen.repeat(2, axis=1), self.least)
        return Cells(totals, squares, unseen.ravel()).in_tables(cells)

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
