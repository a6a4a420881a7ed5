"""An order of clusters or strata that comes from their cases, and not from their names."""

from collections.abc import Sequence

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.confusion import Array
from fourfold.stats.mixing import mixed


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
