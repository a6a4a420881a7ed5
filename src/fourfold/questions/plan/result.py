"""The result of `plan`."""

from dataclasses import dataclass

from fourfold.questions.plan.analysis import PlanStudy
from fourfold.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result[PlanStudy]):
    """The numbers of `positives` and `negatives` that a study needs, and its `total` size."""

    @property
    def positives(self) -> int:
        """The number of positive cases to collect."""
        return self._computation.data.positives

    @property
    def negatives(self) -> int:
        """The number of negative cases to collect."""
        return self._computation.data.negatives

    @property
    def total(self) -> int:
        """Their sum or, with `prevalence`, the number of cases to examine to find them."""
        return self._computation.data.total

    def __repr__(self) -> str:
        return f"<Plan: positives={self.positives}, negatives={self.negatives}, total={self.total}>"
