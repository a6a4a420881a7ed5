"""The spellings that were taken for one group."""

from collections.abc import Iterator

from fourfold.core.caution import Caution
from fourfold.core.sample import Sample


def joined_groups(sample: Sample) -> Iterator[Caution]:
    """It only advises, since spellings that behave differently have stopped the run."""
    for dimension in sample.slices[0].dimensions if sample.slices else ():
        if dimension.joined:
            values = {"spellings": dimension.joined, "column": dimension.name}
            yield Caution("spellings_joined", values)
