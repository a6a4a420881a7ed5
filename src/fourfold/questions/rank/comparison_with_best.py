"""Which of many classifiers could be the best: those that no rival is shown to beat."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import cast

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.confusion import Array
from fourfold.core.estimate import Difference
from fourfold.core.metric import MetricRef
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis


@dataclass(frozen=True, eq=False)
class ComparisonWithBest:
    """Positions are those of `analyses`, each of one classifier."""

    analyses: Sequence[Analysis]
    ref: MetricRef
    prevalence: float | None

    def _estimator(self, position: int) -> Estimator:
        return self.analyses[position].sides[0].estimator

    @cached_property
    def merits(self) -> Array:
        """The metric, turned so that higher is better."""
        values = [
            math.nan
            if self._caution(at, Severity.NO_FIGURE)
            else self._estimator(at).value(self.ref, self.prevalence)
            for at in range(len(self.analyses))
        ]
        return np.asarray(values) if self.ref.metric.better == "higher" else -np.asarray(values)

    @cached_property
    def order(self) -> list[int]:
        """Best first, and an undefined value last. Equals go by name, whatever the order given."""
        names = [analysis.sample.classifiers[0].name for analysis in self.analyses]
        return [int(at) for at in np.lexsort([np.array(names), -self.merits])]

    def lead(self, ahead: int, behind: int) -> Difference:
        """How far one is ahead of the other, whichever way the metric goes."""
        if ahead == behind:
            return Difference(0.0, 0.0, 0.0)
        pair = [self.analyses[at].sides[0] for at in (ahead, behind)]
        first, second = pair if self.ref.metric.better == "higher" else pair[::-1]
        contrast = self.analyses[ahead].lead(first, second)
        return cast(Difference, contrast.row(self.ref, self.prevalence).estimate)

    @cached_property
    def behind_best(self) -> list[Difference]:
        leads = (self.lead(self.order[0], at) for at in range(len(self.analyses)))
        return [self._allowing_for_selection(lead) for lead in leads]

    @property
    def _chance_for_each_rival(self) -> float:
        return (1 - self.analyses[0].confidence.level) / (len(self.analyses) - 1)

    def _allowing_for_selection(self, lead: Difference) -> Difference:
        """With its lower limit at the level of `_beats`, since luck can only swell a lead."""
        confidence = self.analyses[0].confidence
        if self._chance_for_each_rival >= confidence.tail or not math.isfinite(lead.value):
            return lead
        stretch = -NormalDist().inv_cdf(self._chance_for_each_rival) / confidence.z
        low = lead.value - stretch * (lead.value - lead.low)
        least, most = self.ref.metric.bounds
        return replace(lead, low=max(low, least - most))

    @cached_property
    def could_be_best(self) -> frozenset[int]:
        """A classifier whose figure is in doubt beats none, and is beaten by none."""
        ranked = [at for at in self.order if self.merits[at] > -math.inf]
        sound = [at for at in ranked if not self._caution(at, Severity.NO_WINNER)]
        beaten = {at for at in sound[1:] if self._beats(sound[0], at)}
        # The leader has the largest lead, but a rival that errs on the same cases has a surer one.
        if left := [rank for rank, at in enumerate(sound) if rank > 1 and at not in beaten]:
            surest = self._surest_rivals(sound[: left[-1] + 1])
            rivals = ((sound[surest[rank]], sound[rank]) for rank in left)
            beaten |= {at for rival, at in rivals if self._beats(rival, at)}
        unknown = {at for at in self.order if ranked and self._caution(at, Severity.NO_FIGURE)}
        return frozenset(ranked) - beaten | unknown | self._nearly_meeting(ranked)

    def _nearly_meeting(self, ranked: list[int]) -> set[int]:
        """Those that meet a metric's condition nowhere, unless the first is shown to meet it."""
        if not self.ref.metric.is_on_a_curve or not ranked:
            return set()
        own = {at: self._estimator(at).estimate(self.ref, self.prevalence) for at in self.order}
        unmet = {at for at, estimate in own.items() if estimate.reason == "condition_not_met"}
        return set() if own[ranked[0]].low > 0 else unmet

    def _caution(self, position: int, severity: Severity) -> Caution | None:
        analysis = self.analyses[position]
        return analysis.sides[0].caution_about(self.ref, self.prevalence, severity)

    def _beats(self, rival: int, position: int) -> bool:
        is_first = rival == self.order[0]
        lead = self.behind_best[position] if is_first else self.lead(rival, position)
        return lead.value > 0 and lead.p / 2 < self._chance_for_each_rival

    def _surest_rivals(self, positions: list[int]) -> Array:
        """For each, the rank of the rival, other than the first, whose lead has the largest z.

        Cases are taken as independent, and one product of matrices thus spares testing every pair.
        """
        cases = self._estimator(positions[0]).cases
        classes = cases.by_class(self.prevalence)
        ones = (np.ones(len(each)) if each.weight is None else each.weight for each in classes)
        scale = np.sqrt(np.concatenate([c.weighted(w) for c, w in zip(classes, ones, strict=True)]))
        moves = np.empty((len(positions), len(cases)))
        with np.errstate(all="ignore"):
            for row, at in enumerate(positions):
                influence = self._estimator(at).influence(self.ref, self.prevalence)
                moves[row] = np.concatenate(influence) * scale
            shared = moves @ moves.T
            variance = np.add.outer(shared.diagonal(), shared.diagonal()) - 2 * shared
            merits = self.merits[positions]
            z = np.subtract.outer(merits, merits) / np.sqrt(np.maximum(variance, 0))
        return np.asarray(1 + np.nan_to_num(z[1:]).argmax(axis=0))

    @cached_property
    def as_reported(self) -> list[Analysis]:
        """With the first one's intervals widened for selection bias (winner's curse)."""
        analyses, first = list(self.analyses), self.analyses[self.order[0]]
        level = 1 - (1 - first.confidence.level) / len(analyses)
        analyses[self.order[0]] = first.with_confidence(level=level)
        return analyses
