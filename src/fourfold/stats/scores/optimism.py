"""How much a threshold flatters the cases that chose it, measured out of bag."""

import math
from dataclasses import dataclass

import numpy as np

from fourfold.model.confusion import Array, Table

# Resamples show about two thirds of the optimism of a threshold, because they only reweigh the
# scores that are there. The factor comes from simulation (benchmarks/coverage/threshold.py).
_FACTOR = 1.5
# For the better limit of an interval: the part of the correction that applies, and the most that
# it may add to the errors that were seen. A class with no error may truly have next to none.
_SURE_PART, _MOST_ADDED = 1 / 3, 0.25


@dataclass(frozen=True)
class Optimism:
    """The shares of the true positives, and of the true negatives, that are right by selection."""

    positives: float = 0.0
    negatives: float = 0.0

    @classmethod
    def of(cls, chosen: Table, picked: Table, chosen_out: Table, picked_out: Table) -> "Optimism":
        """From the errors that each round's pick makes out of bag, beyond those on all the cases.

        `chosen` and `picked` are the tables of all the cases, at the chosen threshold and at each
        round's pick; the others are those of the cases that each round left out. The same excess
        at the chosen threshold has a mean of 0, and is subtracted to remove noise.
        """
        shares = []
        for margin, wrong, right in (("positives", "fn", "tp"), ("negatives", "fp", "tn")):
            size, correct = getattr(chosen, margin), getattr(chosen, right)
            left_out = getattr(picked_out, margin)
            if not (correct > 0 and left_out.sum() > 0):
                # A lone case or cluster cannot both choose a threshold and test it.
                shares.append(math.nan if correct > 0 else 0.0)
                continue
            on_all = (getattr(picked, wrong) - getattr(chosen, wrong)) * left_out / size
            excess = getattr(picked_out, wrong) - getattr(chosen_out, wrong) - on_all
            errors = _FACTOR * size * excess.sum() / left_out.sum()
            shares.append(float(np.clip(errors / correct, 0, 1)))
        return cls(*shares)

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.positives + self.negatives)

    def least(self, table: Table) -> "Optimism":
        """The smaller correction that gives the better limit of an interval."""
        classes = (self.positives, table.fn, table.tp), (self.negatives, table.fp, table.tn)
        return Optimism(
            *(
                float(min(share * _SURE_PART, _MOST_ADDED * wrong / right)) if right > 0 else 0.0
                for share, wrong, right in classes
            )
        )

    def corrected(self, cells: Array) -> Array:
        """With those shares counted as errors. The last axis is tp, fp, fn and tn."""
        moves = np.diag([1 - self.positives, 1, 1, 1 - self.negatives])
        moves[0, 2], moves[3, 1] = self.positives, self.negatives
        return np.asarray(cells @ moves)
