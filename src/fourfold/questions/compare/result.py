"""The result of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from fourfold.audience import in_python
from fourfold.core.confusion import Counts
from fourfold.core.estimate import Difference, Estimate
from fourfold.core.results import Primary
from fourfold.engine.primary import primary
from fourfold.i18n import _
from fourfold.options.parsers import proportion
from fourfold.questions.compare.analysis import Compare
from fourfold.questions.compare.combinations import CombinedAnalysis
from fourfold.questions.evaluate.result import Evaluation, YesNoResult
from fourfold.result import Differences


@dataclass(frozen=True)
class Combination:
    """Two tests used together. Its `metrics` are by id, and its `counts` are the sample's."""

    counts: Counts
    metrics: Mapping[str, Estimate]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(YesNoResult[Compare]):
    """Whether a candidate is better than a baseline on the same cases, measure by measure.

    Its `threshold`, `verdicts`, `ratios` and `gaps` are the candidate's.
    """

    @property
    def candidate(self) -> Evaluation:
        """The evaluation of the candidate alone, on the cases that both answered."""
        return Evaluation(self._computation.side(0), self._prevalence)

    @property
    def baseline(self) -> Evaluation:
        """The evaluation of the baseline alone, on the cases that both answered."""
        return Evaluation(self._computation.side(1), self._prevalence)

    @property
    def differences(self) -> Mapping[str, Difference]:
        """Candidate minus baseline, by metric id or alias."""
        return Differences(self._analysis, self._prevalence)

    @property
    def combinations(self) -> dict[str, Combination]:
        """With `combine`: under `both`, the two in series; under `either`, in parallel."""
        if not isinstance(self._analysis, CombinedAnalysis):
            with self._worded():
                raise AttributeError(in_python(_("The two were not combined. Give --combine.")))
        return {
            name: Combination(
                side.counts,
                {n: side.row(ref, self._prevalence).estimate for n, ref in side.refs(None).items()},
            )
            for name, side in self._analysis.combinations.items()
        }

    @property
    def primary(self) -> Primary:
        """Its one `conclusion` (better, worse, trade_off or not_shown), and on which `metrics`."""
        return primary(self._computation.primary_differences)

    def at_prevalence(self, prevalence: float | str) -> "Comparison":
        """The same recalls and specificities, in a population with this share of positives."""
        share = proportion("prevalence", prevalence)
        return Comparison(cast(Compare, self._computation.at_prevalence(share)), share)
