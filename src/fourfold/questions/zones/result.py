"""The result of `choose_zones`."""

from dataclasses import dataclass

from fourfold.core.estimate import Estimate
from fourfold.questions.evaluate.result import BandedResult
from fourfold.questions.zones.analysis import ChooseZones


@dataclass(frozen=True, eq=False, repr=False)
class ZoneChoice(BandedResult[ChooseZones]):
    """The thresholds `rule_out` and `rule_in`, their `bands`, and what to expect `on_new_data`.

    It is true only if each rule is met by some threshold.
    """

    @property
    def rule_out(self) -> float | None:
        """A score that does not reach this is cleared. None if no threshold meets the rule."""
        return self._computation.zones[0].threshold

    @property
    def rule_in(self) -> float | None:
        """A score that reaches this is blocked. None if no threshold meets the rule."""
        return self._computation.zones[1].threshold

    @property
    def crossed(self) -> bool:
        """Whether one threshold meets both rules, so that the grey zone is empty."""
        return self.rule_out == self.rule_in is not None

    @property
    def on_new_data(self) -> dict[str, Estimate]:
        """What to expect of each threshold, by metric id, at the stated prevalence if any.

        Recall, NPV, LR- and the false negative rate are at `rule_out`; the others at `rule_in`.
        """
        return {name: row.estimate for name, row in self._computation.on_new_data.items()}

    def __repr__(self) -> str:
        return f"<ZoneChoice: rule_out={self.rule_out!r}, rule_in={self.rule_in!r}>"
