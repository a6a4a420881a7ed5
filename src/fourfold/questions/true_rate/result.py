"""The result of `true_rate`."""

from dataclasses import dataclass

from fourfold.core.estimate import Estimate
from fourfold.questions.true_rate.analysis import EstimateRate
from fourfold.questions.true_rate.estimator import Rates
from fourfold.result import SampleResult


@dataclass(frozen=True, eq=False, repr=False)
class TrueRate(SampleResult[EstimateRate], Rates):
    """The share of cases that were flagged (`apparent`), and that are truly positive (`rate`)."""

    def _attribute(self, name: str) -> Estimate:
        return self._analysis.sides[0].rows(None)[name].estimate

    def __repr__(self) -> str:
        return f"<TrueRate: apparent={self.apparent:.4g}, rate={self.rate:.4g}>"
