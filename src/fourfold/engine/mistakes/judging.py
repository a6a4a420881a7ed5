"""Which rows are mistakes under a study's thresholds and policy, and which of them come first."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import POSITIVE
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.kinds.mistaken import CANDIDATE_RIGHT, MISS, Mistaken
from fourfold.core.sample import Sample
from fourfold.engine.indeterminate import under_policy
from fourfold.engine.scoring import of_a_positive
from fourfold.engine.study import Analysis
from fourfold.options import table as opt


@dataclass(eq=False)
class MistakeFinder:
    analysis: Analysis

    def __call__(self, read: Sample) -> Mistaken:
        """Of rows that were read again, each with its position as its cluster.

        If the scores are floored to a grid, the cases have the exact ones.
        """
        settled = map(self._settled, read.classifiers, self.analysis.sample.classifiers)
        sample = under_policy(replace(read, classifiers=tuple(settled)), self.analysis.policy)
        truth, sides = sample.cases.truth, self._sides(sample)
        answers = [side.answers() == POSITIVE for side in sides]
        wrong = np.flatnonzero(answers[0] != (answers[1] if self.analysis.compared else truth))
        kinds = MISS * truth[wrong] + CANDIDATE_RIGHT * (answers[0] == truth)[wrong]
        scores = sample.cases.score
        if scores is None and self._scored is not None:
            scores = sides[self._scored].score
        scores = np.zeros(0) if scores is None else scores[wrong]
        rows = np.asarray(sample.cases.cluster)[wrong]
        return Mistaken(self._tally(sample), rows, kinds.astype(np.uint8), scores)

    def agrees(self, found: Mistaken) -> bool:
        """Whether the rows that were read again are as many, in every cell, as those counted."""
        counted = self._tally(under_policy(self.analysis.sample, self.analysis.policy))
        return bool((found.tally == counted).all())

    def in_order(self, found: Mistaken) -> Mistaken:
        """The furthest from the threshold first, on the side of the answer that was given."""
        if self._scored is None:
            return found
        classifier = self._sides(self.analysis.sample)[self._scored]
        was_right = (found.kinds & CANDIDATE_RIGHT > 0) == (self._scored == 0)
        alerted = (found.kinds & MISS > 0) == was_right
        sign = np.where(alerted == classifier.lower_is_positive, np.int8(1), np.int8(-1))
        # The scores themselves tell 1e-20 from 1e-30, which are as far from 0.5.
        order = np.lexsort((sign * found.scores, sign * (found.scores - self._middle(classifier))))
        return Mistaken(found.tally, found.rows[order], found.kinds[order], found.scores[order])

    def _middle(self, classifier: Classifier) -> float:
        """The threshold or, beside predictions that have none, the mean of the scores."""
        if math.isfinite(classifier.cut):
            return classifier.cut
        if classifier.probabilities:
            return 0.5
        scores, count = np.asarray(classifier.score), self.analysis.sample.cases.count
        if not (finite := np.isfinite(scores)).any():
            return 0.0
        return float(np.average(scores[finite], weights=None if count is None else count[finite]))

    @cached_property
    def _scored(self) -> int | None:
        """The side whose scores give the order. Those of two sides may be on different scales."""
        sides = enumerate(self._sides(self.analysis.sample))
        return next((at for at, side in sides if side.score is not None), None)

    def _sides(self, sample: Sample) -> tuple[Classifier, ...]:
        alone = self.analysis.alone
        return sample.classifiers if alone is None else (sample.classifiers[alone],)

    def _settled(self, read: Classifier, known: Classifier) -> Classifier:
        score = read.score
        if self.analysis.settings[opt.SCORE_TYPE] == "confidence" and len(read.columns()) == 2:
            score = of_a_positive(read)
        return replace(known, pred=None if known.pred is None else read.pred, score=score)

    def _tally(self, sample: Sample) -> Array:
        cases = sample.cases
        cell = cases.truth.astype(np.uint8)
        for bit, side in enumerate(self._sides(sample), 1):
            cell |= (side.answers() == POSITIVE).view(np.uint8) << bit
        if cases.labelled is not None:
            cell[~cases.labelled] = 8
        return np.bincount(cell, cases.count, 8)[:8].astype(np.float64)
