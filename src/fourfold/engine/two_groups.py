"""One group against the only other, such as two tests that were tried in separate samples."""

import math
from collections.abc import Iterator
from typing import cast

from fourfold.core.estimate import Difference
from fourfold.core.results import GroupDifference
from fourfold.engine.analysis import Analysis


def two_groups(analysis: Analysis, prevalence: float | None) -> tuple[GroupDifference, ...]:
    """The gap in each primary metric, the clearest first, and whether Holm's method shows it."""
    if not (analysis.reference and len(analysis.groups) == 2 and len(analysis.sides) == 1):
        return ()
    # A threshold that was chosen here, or a pool of studies, has its own answer.
    if analysis.sides[0].classifier.tuned or not analysis.design.adds_up:
        return ()
    found = sorted(
        _gaps(analysis.deciding, prevalence), key=lambda each: (math.isnan(p := _p(each)), p)
    )
    tested, risk = sum(not math.isnan(_p(each)) for each in found), 1 - analysis.confidence.level
    for rank, each in enumerate(found[:tested]):
        if not _p(each) * (tested - rank) < risk:
            break
        found[rank] = each._replace(is_shown=True)
    return tuple(found)


def _p(each: GroupDifference) -> float:
    return cast(Difference, each.gap.estimate).p


def _gaps(analysis: Analysis, prevalence: float | None) -> Iterator[GroupDifference]:
    groups = [group for group in analysis.groups if group.against]
    for metric in analysis.compared_between_groups() if len(groups) == 1 else ():
        contrast, at = groups[0].gap, metric.applied(prevalence)
        gap, own, other = (
            each.row(metric, at) for each in (contrast, contrast.first, contrast.second)
        )
        # Not if it is undefined, or is a mean over only the classes that the two share.
        is_theirs = math.isclose(gap.value, own.value - other.value, abs_tol=1e-9)
        if is_theirs or (analysis.clips and not math.isnan(gap.value)):
            yield GroupDifference(gap, own, other)
