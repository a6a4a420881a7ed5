"""Which rows are mistakes under an analysis's thresholds and policy, and which come first."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import cast

import numpy as np

from fourfold.core.cases import INDETERMINATE, MISSING, POSITIVE, Cases
from fourfold.core.classes import ABSENT, ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.results import AddedColumns, Mistaken
from fourfold.core.sample import Sample
from fourfold.engine.analysis import Analysis
from fourfold.engine.thresholds import cut_by_own_costs, of_a_positive
from fourfold.engine.unanswered import lacks_an_answer, under_policy
from fourfold.options import table as opt
from fourfold.stats.counting import count_codes

# The bits of a yes/no mistake's kind.
_MISS, _CANDIDATE_RIGHT, _UNANSWERED = 1, 2, 4
_NO_ANSWER = "no_answer"
_WORDS = {
    "mistake": ("false_alarm", "miss") * 2 + (_NO_ANSWER,) * 4,
    "right": ("baseline", "baseline", "candidate", "candidate") * 2,
}


@dataclass(eq=False)
class ClassMistakes:
    """The rows whose answer is another class than the truth, or than the baseline's answer."""

    analysis: Analysis

    def __call__(self, read: Sample) -> Mistaken:
        """The mistakes among rows that were read again, each with its position as its cluster."""
        truth, first, *others = columns = self._columns(read)
        wrong = np.flatnonzero(first != (others[0] if others else truth))
        kinds, score = self._kinds(columns), read.classifiers[0].score
        scores = np.zeros(0) if score is None else score[wrong]
        rows = np.asarray(read.cases.cluster)[wrong]
        answered, count = np.not_equal(columns, ABSENT).all(axis=0), read.cases.count
        tally = _counted(kinds[answered], None if count is None else count[answered])
        return Mistaken(tally, rows, kinds[wrong], scores)

    def agrees(self, found: Mistaken) -> bool:
        """Whether the rows that were read again are as many, in every cell, as those counted."""
        sample = self.analysis.sample
        return found.tally == _counted(self._kinds(self._columns(sample)), sample.cases.count)

    def arranged(self, found: Mistaken) -> tuple[Mistaken, AddedColumns]:
        """The highest scores first. A mistake is named by the true class and the wrong one."""
        order = np.argsort(-found.scores, kind="stable") if len(found.scores) else slice(None)
        distinct, kinds = np.unique(found.kinds[order], return_inverse=True)
        shape = (len(self._labels) + 1,) * (2 + self.analysis.compared)
        truth, first, *others = np.unravel_index(distinct if len(distinct) else [0], shape)
        wrong = np.where(first == truth, others[0], first) if others else first
        pairs = zip(truth.tolist(), wrong.tolist(), strict=True)
        names = (*self._labels, _NO_ANSWER)
        added = {"mistake": [f"{names[t]} -> {names[w]}" for t, w in pairs]}
        if others:
            right = [first == truth, others[0] == truth]
            added["right"] = np.select(right, ["candidate", "baseline"], "neither").tolist()
        return found._replace(rows=found.rows[order], kinds=kinds.astype(np.uint32)), added

    @property
    def _labels(self) -> tuple[str, ...]:
        return cast(ClassSample, self.analysis.sample).labels

    def _columns(self, sample: Sample) -> list[Array]:
        """What one side answers where the other does not may be no class, and so no answer."""
        answers = (np.asarray(side.pred) for side in _sides(self.analysis, sample))
        return [sample.cases.truth, *(np.where(a < len(self._labels), a, ABSENT) for a in answers)]

    def _kinds(self, columns: list[Array]) -> Array:
        """A code for each row's classes. No answer takes one more code than they do."""
        shape = (len(self._labels) + 1,) * len(columns)
        return np.asarray(np.ravel_multi_index(columns, shape, "wrap"))


def _counted(kinds: Array, count: Array | None) -> Counter[int]:
    distinct, kind = np.unique(kinds, return_inverse=True)
    return +Counter(dict(zip(distinct.tolist(), np.bincount(kind, count).tolist(), strict=True)))


def _rising(first: Array, second: Array) -> Array:
    """The stable order by two keys. The quick sort is not stable, so ties are sorted again."""
    order = np.argsort(first)
    ordered = first[order]
    is_apart = np.r_[True, ordered[1:] > ordered[:-1], True]
    tied = np.flatnonzero(~(is_apart[1:] & is_apart[:-1])[: len(order)])
    rows = np.sort(order[tied])
    order[tied] = rows[np.lexsort((second[rows], first[rows]))]
    return order


def _unclear_as_missing(classifier: Classifier) -> Classifier:
    if (pred := classifier.pred) is None:
        return classifier
    return replace(classifier, pred=np.where(pred == INDETERMINATE, MISSING, pred).astype(np.int8))


def _sides(analysis: Analysis, sample: Sample) -> tuple[Classifier, ...]:
    return sample.classifiers if analysis.alone is None else (sample.classifiers[analysis.alone],)


@dataclass(eq=False)
class YesNoMistakes:
    """The misses and false alarms, or the rows on which a candidate and a baseline differ."""

    analysis: Analysis

    def __call__(self, read: Sample) -> Mistaken:
        """The mistakes among rows that were read again, each with its position as its cluster.

        If the scores are floored to a grid, the cases have the exact ones.
        """
        pairs = zip(read.classifiers, self.analysis.sample.classifiers, strict=True)
        settled = (self._settled(ours, known, read.cases) for ours, known in pairs)
        read = replace(read, classifiers=tuple(settled))
        sample = counted = under_policy(read, self.analysis.policy)
        if self.analysis.of_all:
            gaps = np.any([lacks_an_answer(each) for each in counted.classifiers], axis=0)
            counted = counted.take(np.flatnonzero(~gaps))
            if self.analysis.of_all.policy != self.analysis.policy:
                sample = replace(
                    read, classifiers=tuple(map(_unclear_as_missing, read.classifiers))
                )
        truth, sides = sample.cases.truth, _sides(self.analysis, sample)
        answers = [side.answers() == POSITIVE for side in sides]
        lacking = [lacks_an_answer(side) for side in sides] if self.analysis.of_all else []
        for answer, gaps in zip(answers, lacking, strict=False):
            answer[gaps] = ~truth[gaps]
        wrong = np.flatnonzero(answers[0] != (answers[1] if self.analysis.compared else truth))
        kinds = _MISS * truth[wrong] + _CANDIDATE_RIGHT * (answers[0] == truth)[wrong]
        if lacking:
            kinds += _UNANSWERED * np.any(lacking, axis=0)[wrong]
        scores = sample.cases.score
        if scores is None and self._scored is not None:
            scores = sides[self._scored].score
        scores = np.zeros(0) if scores is None else scores[wrong]
        rows = np.asarray(sample.cases.cluster)[wrong]
        return Mistaken(self._tally(counted), rows, kinds.astype(np.uint8), scores)

    def agrees(self, found: Mistaken) -> bool:
        """Whether the rows that were read again are as many, in every cell, as those counted."""
        return found.tally == self._tally(under_policy(self.analysis.sample, self.analysis.policy))

    def arranged(self, found: Mistaken) -> tuple[Mistaken, AddedColumns]:
        """The furthest from the threshold first, on the side of the answer that was given."""
        added = dict(islice(_WORDS.items(), 1 + self.analysis.compared))
        if self._scored is None:
            return found, added
        classifier = _sides(self.analysis, self.analysis.sample)[self._scored]
        was_right = (found.kinds & _CANDIDATE_RIGHT > 0) == (self._scored == 0)
        alerted = (found.kinds & _MISS > 0) == was_right
        sign = np.where(alerted == classifier.lower_is_positive, np.int8(1), np.int8(-1))
        # The scores themselves tell 1e-20 from 1e-30, which are as far from 0.5.
        order = _rising(sign * (found.scores - self._middle(classifier)), sign * found.scores)
        return found._replace(rows=found.rows[order], kinds=found.kinds[order]), added

    def _middle(self, classifier: Classifier) -> float:
        """The threshold or, beside predictions that have none, the mean of the scores."""
        if math.isfinite(classifier.cut):
            return classifier.cut
        if classifier.has_own_thresholds:
            return classifier.scale * float(
                np.median(np.minimum(np.asarray(self.analysis.sample.cases.break_even), 1))
            )
        if classifier.probabilities:
            return classifier.scale / 2
        scores, count = np.asarray(classifier.score), self.analysis.sample.cases.count
        if not (finite := np.isfinite(scores)).any():
            return 0.0
        return float(np.average(scores[finite], weights=None if count is None else count[finite]))

    @cached_property
    def _scored(self) -> int | None:
        """The side whose scores give the order. Those of two sides may be on different scales."""
        sides = enumerate(_sides(self.analysis, self.analysis.sample))
        return next((at for at, side in sides if side.score is not None), None)

    def _settled(self, read: Classifier, known: Classifier, cases: Cases) -> Classifier:
        score = read.score
        if self.analysis.settings[opt.SCORE_TYPE] == "confidence" and len(read.columns()) == 2:
            score = of_a_positive(read)
        if known.has_own_thresholds:
            return cut_by_own_costs(replace(known, score=score), cases)
        return replace(known, pred=None if known.pred is None else read.pred, score=score)

    def _tally(self, sample: Sample) -> Counter[int]:
        cases = sample.cases
        cell = cases.truth.astype(np.uint8)
        for bit, side in enumerate(_sides(self.analysis, sample), 1):
            cell |= (side.answers() == POSITIVE).view(np.uint8) << bit
        if cases.labelled is not None:
            cell[~cases.labelled] = 8
        found = count_codes(cell, 9) if cases.count is None else np.bincount(cell, cases.count, 9)
        return +Counter(dict(enumerate(found[:8].tolist())))
