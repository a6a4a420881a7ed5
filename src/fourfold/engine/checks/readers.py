"""Whether a reader study has enough readers, and each of them both classes."""

from collections.abc import Iterator

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.sample import Sample
from fourfold.stats.obuchowski_rockette import DAMPED, Reads


def reader_cautions(sample: Sample) -> Iterator[Caution]:
    assert sample.readers
    reads, names = Reads(sample.cases), sample.readers.levels
    if len(names) in DAMPED:
        yield Caution("few_readers", {"n": len(names)})
    lacking = np.flatnonzero((reads.counts == 0).any(axis=1))
    if len(lacking) and reads.class_sizes.all():
        yield Caution("readers_lack_a_class", {"names": [names[at] for at in lacking]})
