"""The refusal of more groups than can be estimated in about a minute."""

from fourfold.core.classes import ClassSample
from fourfold.core.limits import (
    COST_OF_CLASSES,
    MOST_CLASSES_IN_GROUPS,
    MOST_CLASSIFIERS_IN_GROUPS,
    MOST_GROUPS_BY_DESIGN,
)
from fourfold.designs.clustered import Clusters
from fourfold.designs.cross_validation import Folds
from fourfold.designs.weighted import SamplingWeights
from fourfold.engine.analysis import Analysis
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt


def check_workload(analysis: Analysis) -> None:
    groups, classifiers = len(analysis.sample.slices), len(analysis.sample.classifiers)
    tier = _tier(analysis)
    most = MOST_GROUPS_BY_DESIGN[tier]
    of_classes = isinstance(analysis.sample, ClassSample)
    if classifiers > 1 and (tier or of_classes or not analysis.compared):
        most = MOST_CLASSIFIERS_IN_GROUPS[tier] // classifiers
    if isinstance(analysis.sample, ClassSample):
        if tier or classifiers > 1:
            most = min(most, MOST_CLASSES_IN_GROUPS // len(analysis.sample.labels))
        most //= COST_OF_CLASSES
    if groups <= most:
        return
    if tier:
        message = _(
            "There are {groups} groups, and the limit for this analysis is {most}, since a "
            "reference group or a design such as weights, clusters or folds makes each one slow. "
            "Use a coarser {option}."
        )
    elif of_classes:
        message = _(
            "There are {groups} groups, and the limit for this analysis is {most}, since the "
            "averages over the classes make each one slow. Use a coarser {option}."
        )
    else:
        message = _(
            "There are {groups} groups, and the limit for so many classifiers is {most}. Rank "
            "fewer of them, or use a coarser {option}."
        )
    keyword = opt.BY.name if opt.BY in analysis.settings else opt.PERIOD.name
    raise InputError(
        message, "over_limit", keyword, groups=groups, most=most, option=option(keyword)
    )


def _tier(analysis: Analysis) -> int:
    """0 for independent cases, 1 for weights, clusters or folds alone, and 2 for anything more."""
    design = analysis.design.of_a_study
    if analysis.reference_level is not None or not design.is_linearised:
        return 2
    parts = design.weighting, design.dependence, design.aggregation
    return min(sum(isinstance(part, SamplingWeights | Clusters | Folds) for part in parts), 2)
