"""The result of `find_slices`."""

from dataclasses import dataclass

from fourfold.core.estimate import Estimate
from fourfold.questions.slices.analysis import FindSlices
from fourfold.questions.slices.features import Condition
from fourfold.result import LabelledResult


@dataclass(frozen=True)
class WeakSlice:
    """The cases that meet each condition of `where`, and their recall or specificity.

    `size` counts its positives for recall, and its negatives for specificity. `estimate` comes
    from the `held_out` among them, which the search did not see, and so does `rest` for the cases
    outside it. With a baseline, both are differences.
    """

    where: dict[str, Condition]
    metric: str
    size: int
    held_out: int
    estimate: Estimate
    rest: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class WeakSlices(LabelledResult[FindSlices]):
    """The `slices` in which a classifier is weak, or worse than its baseline."""

    @property
    def slices(self) -> tuple[WeakSlice, ...]:
        """Worst first. Empty if none was confirmed, which does not show that there is none."""
        return tuple(
            WeakSlice(
                dict(s.where), s.row.ref.id, s.size, s.held_out, s.row.estimate, s.rest.estimate
            )
            for s in self._computation.slices
        )

    def __repr__(self) -> str:
        return f"<WeakSlices: {[each.where for each in self.slices]}>"
