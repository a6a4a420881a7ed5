"""Who got a label, in a sample of which only some cases have one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

# Why an estimate is undefined if it depends on cases of a kind of which none has a label.
UNLABELLED = "unlabelled_stratum"


@dataclass(frozen=True, kw_only=True)
class Stratum:
    """Cases that had the same chance of getting a label."""

    answers: Annotated[Mapping[str, str], "Of the candidate, and of a baseline."] = field(
        default_factory=dict
    )
    key: Annotated[Mapping[str, str | None], "Its value in each --labelled-by column."] = field(
        default_factory=dict
    )


@dataclass(frozen=True, kw_only=True)
class Labelled(Stratum):
    cases: int
    labelled: int
    positives: Annotated[int, "Among those labelled."]
    more_labels: Annotated[int | None, "Of the fewest that would halve the interval."] = None
    helps_most: Annotated[bool, "The next label would help most here."] = False


@dataclass(frozen=True)
class Labelling:
    strata: tuple[Labelled, ...]
    narrowest: Annotated[
        float | None, "The share of the true rate's interval that labelling every case would leave."
    ] = None
