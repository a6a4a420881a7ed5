"""Dividing the cases at random into a half that is searched and a half that is held out."""

from collections.abc import Sequence

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.sample import Sample

# From SplitMix64.
_MULTIPLIER, _SHIFT = np.uint64(0xBF58476D1CE4E5B9), np.uint64(29)


def halves(sample: Sample, codes: Sequence[Array], seed: int) -> tuple[Array, Array]:
    """How many cases each row stands for in the first half and in the second.

    A cluster stays whole. The draws follow the rows' contents, so that neither their order, nor
    the clusters' names, nor a count in place of repeated rows changes the halves.
    """
    cases, random = sample.cases, np.random.default_rng(seed)
    count = np.ones(len(cases)) if cases.count is None else cases.count
    columns = [cases.truth, *(each.answers() for each in sample.classifiers), *codes]
    columns += [
        c.astype(float).view(np.uint64) for c in (cases.weight, cases.fold) if c is not None
    ]
    key = np.ones(len(cases), np.uint64)
    for column in columns:
        key += column.astype(np.uint64)
        key *= _MULTIPLIER
        key ^= key >> _SHIFT
    if cases.cluster is not None:
        found, cluster = np.unique(cases.cluster, return_inverse=True)
        keys, is_first = np.zeros(len(found), np.uint64), np.zeros(len(found), bool)
        np.add.at(keys, cluster, key * count.astype(np.uint64))
        is_first[keys.argsort()] = random.permutation(len(found)) % 2
        return count * is_first[cluster], count * ~is_first[cluster]
    order = key.argsort()
    key = key[order]
    starts = np.flatnonzero(np.r_[True, key[1:] != key[:-1]])
    sizes = np.add.reduceat(count[order], starts)
    first, second = np.zeros((2, len(cases)))
    first[order[starts]] = drawn = random.binomial(sizes.astype(np.int64), 0.5)
    second[order[starts]] = sizes - drawn
    return first, second
