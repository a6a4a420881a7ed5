"""The rows that a classifier got wrong or, in a comparison, that only one side did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from fourfold.core.confusion import Array

# A row's kind is the sum of those that hold.
MISS, CANDIDATE_RIGHT = 1, 2
# The columns that are added to the source's own, with their value for each kind.
KIND_COLUMNS = {
    "mistake": ("false_alarm", "miss", "false_alarm", "miss"),
    "right": ("baseline", "baseline", "candidate", "candidate"),
}


class Mistaken(NamedTuple):
    # The cases with each truth and answers, right ones included.
    tally: Array
    # For each mistake: its position in the source, its kind and, if there is one, its score.
    rows: Array
    kinds: Array
    scores: Array

    @classmethod
    def joined(cls, parts: Sequence["Mistaken"]) -> "Mistaken":
        none = cls(np.zeros(8), np.zeros(0, np.intp), np.zeros(0, np.uint8), np.zeros(0))
        tallies, *columns = zip(none, *parts, strict=True)
        return cls(np.sum(tallies, axis=0), *map(np.concatenate, columns))


@dataclass(frozen=True)
class MistakesFile:
    """Where --mistakes wrote the rows."""

    path: str
    rows: int
    columns: Annotated[tuple[str, ...], "Those added: the kind of mistake, and who was right."]
