"""Orders of clusters, strata and classes that depend on their cases and not on their names."""

from collections.abc import Sequence

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Array


def mixed(values: Array) -> Array:
    """The last step of SplitMix64, after which sums of different values almost never agree."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> np.uint64(31)))


def places_by_content(cases: Cases, unit: Array, keys: Sequence[Array | None]) -> Array:
    """By each code in `unit`, its place among those that have a case.

    They are sorted by a checksum of their cases' `keys`, which depends on neither the order of the
    rows nor how they were merged. Two units that tie have the same cases, so either may go first.
    """
    digest = np.ones(len(cases), np.uint64)
    for key in (key for key in keys if key is not None):
        # By rank, so that a change of unit changes nothing.
        digest = mixed(digest + np.unique(key, return_inverse=True)[1].astype(np.uint64))
    if cases.count is not None:
        # In a cross-validation, a row may count for a fraction of a case.
        digest *= np.rint(cases.count / min(cases.count.min(), 1)).astype(np.uint64)
    sums = np.zeros(int(unit.max()) + 1, np.uint64)
    np.add.at(sums, unit, digest)
    present, places = np.flatnonzero(np.bincount(unit)), np.zeros(len(sums), np.intp)
    places[present[np.argsort(sums[present], kind="stable")]] = np.arange(len(present))
    return places


def first_by_content(cases: Cases, rows: Array) -> int:
    """One of these rows of scored cases, from the cluster or stratum that comes first."""
    unit = cases.stratum if cases.cluster is None else cases.cluster
    if unit is None or (unit[rows] == unit[rows[0]]).all():
        return int(rows[0])
    theirs = np.flatnonzero(np.isin(unit, unit[rows]))
    some = cases.take(theirs)
    places = places_by_content(some, unit[theirs], [some.truth, some.score, some.weight])
    return int(rows[places[unit[rows]].argmin()])


# An order for the rows of a sample of classes that does not depend on the classes' names.
# It is colour refinement (Weisfeiler and Leman) on the graph of rows and classes, with hashes for
# colours. Classes that it cannot tell apart are interchangeable, so any may be singled out.


def canonical_order(sample: ClassSample) -> Array:
    """The positions of its rows, whose equal ones have been merged, by what they hold alone."""
    row, of, outcome = sample.involvements
    present, of = np.unique(of, return_inverse=True)
    edges = _hashed(outcome.astype(np.uint64))
    rows = np.zeros(len(sample.cases), np.uint64)
    for amounts in (sample.cases.count, sample.cases.weight):
        if amounts is not None:
            rows = _hashed(rows ^ amounts.astype(np.float64).view(np.uint64))
    classes, distinct = np.zeros(len(present), np.uint64), 0
    while distinct < len(present):
        np.add.at(classes, of, _hashed(rows[row] ^ edges))
        colours, first, sizes = np.unique(classes, return_index=True, return_counts=True)
        if len(colours) == distinct:
            classes[first[np.argmax(sizes > 1)]] ^= np.uint64(1)
        distinct = len(np.unique(classes))
        np.add.at(rows, row, _hashed(classes[of] ^ edges))
    return np.argsort(rows, kind="stable")


def _hashed(values: Array) -> Array:
    """A step of SplitMix64, whose increment keeps 0 from staying 0."""
    return mixed(values + np.uint64(0x9E3779B97F4A7C15))
