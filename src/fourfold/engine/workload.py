"""The refusal of more groups than can be estimated in about a minute."""

from fourfold.core.limits import (
    MOST_COMPARED_IN_COSTLY_GROUPS,
    MOST_GROUPS_IN_A_DESIGN,
    MOST_GROUPS_ONE_BY_ONE,
    MOST_RANKED_IN_GROUPS,
)
from fourfold.engine.analysis import Analysis
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt


def check_workload(analysis: Analysis) -> None:
    groups, classifiers = len(analysis.sample.slices), len(analysis.sample.classifiers)
    design, has_reference = analysis.design.of_a_study, analysis.reference_level is not None
    if has_reference or not design.is_plain:
        most = MOST_GROUPS_IN_A_DESIGN
        if classifiers > 1:
            most = MOST_COMPARED_IN_COSTLY_GROUPS // classifiers
        elif has_reference or not design.is_linearised:
            most = MOST_GROUPS_ONE_BY_ONE
        message = _(
            "There are {groups} groups, and the limit for this analysis is {most}, since a "
            "reference group or a design such as weights, clusters or folds makes each one slow. "
            "Use a coarser {option}."
        )
    elif classifiers > 1 and not analysis.compared:
        most = MOST_RANKED_IN_GROUPS // classifiers
        message = _(
            "There are {groups} groups, and the limit for so many classifiers is {most}. Rank "
            "fewer of them, or use a coarser {option}."
        )
    else:
        return
    if groups > most:
        keyword = opt.BY.name if opt.BY in analysis.settings else opt.PERIOD.name
        raise InputError(
            message, "over_limit", keyword, groups=groups, most=most, option=option(keyword)
        )
