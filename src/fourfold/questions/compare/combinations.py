"""Two tests used together: in series, where both must be positive, and in parallel."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.classifier import Classifier
from fourfold.core.table import Figures
from fourfold.designs.estimators import Estimator
from fourfold.engine.checks.validity import skewed_costs
from fourfold.engine.measures import NEED_NO_TRUTH, Measures
from fourfold.engine.yes_no import YesNoAnalysis

# By slot: the word that joins the two names, and the answer that one test alone settles.
_RULES = {"both": ("and", NEGATIVE), "either": ("or", POSITIVE)}
_OF_NO_TEST = NEED_NO_TRUTH | {"prevalence"}


class CombinedAnalysis(YesNoAnalysis):
    """A comparison whose figures include those of the two combinations."""

    @cached_property
    def combinations(self) -> dict[str, Measures]:
        return {slot: _combined(slot, *self.sides) for slot in _RULES} if self.compared else {}

    def _figures(self, prevalence: float | None, only: Collection[str] | None) -> Figures:
        own = (each.performance(prevalence, only) for each in self.combinations.values())
        return replace(super()._figures(prevalence, only), combinations=tuple(own))


def _combined(slot: str, first: Measures, second: Measures) -> Measures:
    """What a caution withholds of either test, it withholds of the two together."""
    estimator = _estimator(slot, first.estimator, second.estimator)
    everyone = (
        first.everyone and second.everyone and _estimator(slot, first.everyone, second.everyone)
    )
    # A predictive value that is spared for one test's answers is not for the combination's.
    cautions = [replace(c, classifier=None, spares=c.spares & _OF_NO_TEST) for c in first.cautions]
    cautions += skewed_costs(estimator)
    return replace(first, estimator=estimator, everyone=everyone, cautions=tuple(cautions))


def _estimator(slot: str, first: Estimator, second: Estimator) -> Estimator:
    (cases, ours), (_same, theirs) = first.given, second.given
    word, decisive = _RULES[slot]
    answers = np.array([ours.answers(), theirs.answers()])
    # The code of an indeterminate answer is the highest, so it stays unless the other settles it.
    pred = np.where((answers == decisive).any(axis=0), decisive, answers.max(axis=0))
    classifier = Classifier(slot, f"{ours.name} {word} {theirs.name}", pred.astype(np.int8))
    return first.design.estimator(cases, classifier, first.confidence)
