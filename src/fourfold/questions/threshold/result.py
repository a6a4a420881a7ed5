"""The result of `choose_threshold`."""

from dataclasses import dataclass
from typing import cast

from fourfold.core.estimate import Estimate
from fourfold.questions.evaluate.result import Evaluation
from fourfold.questions.threshold.analysis import ChooseThreshold
from fourfold.questions.threshold.by_cost import OwnThresholds


@dataclass(frozen=True)
class Objective:
    """What was optimised: its value on the data that chose the threshold, and on new data."""

    name: str
    apparent: float
    expected: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdChoice(Evaluation):
    """The chosen `threshold`, its `objective`, and what to expect `on_new_data`.

    Its counts and the metrics that are its attributes are those of the cases that chose it.
    """

    @property
    def objective(self) -> Objective:
        """What was optimised: its `name`, its `apparent` value here, and that `expected` later."""
        choice = cast(ChooseThreshold, self._computation)
        expected = choice.expected(choice.apparent).estimate
        return Objective(choice.apparent.ref.id, choice.apparent.value, expected)

    @property
    def by_cost(self) -> OwnThresholds | None:
        """With a column of costs: the `cost` if each case had its own threshold, and its gain.

        `difference` is that cost less the chosen threshold's on new data. None under rules, or
        unless the scores are probabilities and every case has both its costs.
        """
        return cast(ChooseThreshold, self._computation).by_cost

    def __repr__(self) -> str:
        objective = cast(ChooseThreshold, self._computation).objective
        return f"<ThresholdChoice: threshold={self.threshold!r} for {objective.id}>"
