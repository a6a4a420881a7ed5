"""The refusal of more groups than can be estimated in about a minute."""

from collections.abc import Hashable

from fourfold.core.classes import ClassSample
from fourfold.core.estimate import Confidence
from fourfold.core.limits import (
    COST_OF_A_CURVE,
    COST_OF_A_CUTOFF,
    COST_OF_CLASSES,
    COST_OF_RANDOM_DRAWS,
    GROUPS_WHATEVER_THE_OPTIONS,
    MOST_CLASSES_IN_GROUPS,
    MOST_CLASSIFIERS_IN_GROUPS,
    MOST_GROUPS_BY_DESIGN,
    SPARE_WORK,
)
from fourfold.designs.clustered import Clusters
from fourfold.designs.cross_validation import Folds
from fourfold.designs.weighted import SamplingWeights
from fourfold.engine.analysis import Analysis
from fourfold.engine.rules import all_rules, named_metrics
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.stats import lattice
from fourfold.stats.draws import number_of_draws
from fourfold.stats.registry import METRICS


def check_workload(analysis: Analysis) -> None:
    groups, usual = len(analysis.sample.slices), _most_groups(analysis)
    if groups <= min(usual, GROUPS_WHATEVER_THE_OPTIONS):
        return
    work, costly = _work_of_the_options(analysis)
    fitting = int(usual * _spare_work(analysis) / work)
    if groups <= (most := min(usual, max(fitting, GROUPS_WHATEVER_THE_OPTIONS))):
        return
    if most < usual:
        message = _(
            "There are {groups} groups, and the limit for this analysis is {most}, since each one "
            "takes longer with {options}. Ask for less, or use a coarser {option}."
        )
    elif _tier(analysis):
        message = _(
            "There are {groups} groups, and the limit for this analysis is {most}, since a "
            "reference group or a design such as weights, clusters or folds makes each one slow. "
            "Use a coarser {option}."
        )
    elif isinstance(analysis.sample, ClassSample):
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
    named = {"option": option(keyword), "options": option(*costly)}
    raise InputError(message, "over_limit", keyword, groups=groups, most=most, **named)


def _most_groups(analysis: Analysis) -> int:
    """With no option that repeats the work."""
    classifiers, tier = len(analysis.sample.classifiers), _tier(analysis)
    most = MOST_GROUPS_BY_DESIGN[tier]
    of_classes = isinstance(analysis.sample, ClassSample)
    if classifiers > 1 and (tier or of_classes or not analysis.compared):
        most = MOST_CLASSIFIERS_IN_GROUPS[tier] // classifiers
    if isinstance(analysis.sample, ClassSample):
        if tier or classifiers > 1:
            most = min(most, MOST_CLASSES_IN_GROUPS // len(analysis.sample.labels))
        most //= COST_OF_CLASSES
    return most


def _spare_work(analysis: Analysis) -> float:
    if isinstance(analysis.sample, ClassSample):
        return 1
    return SPARE_WORK[_tier(analysis)][len(analysis.sample.classifiers) > 1]


def _work_of_the_options(analysis: Analysis) -> tuple[float, list[str]]:
    """How many times as long a group takes, and the keywords that make it so."""
    settings, confidence, has_design = analysis.settings, analysis.confidence, _tier(analysis) > 0
    draws = number_of_draws(confidence) / number_of_draws(Confidence())
    curves = _curves(analysis) if analysis.metrics is METRICS else {}
    if analysis.metrics is METRICS and not (has_design or lattice.reaches(confidence)):
        draws *= COST_OF_RANDOM_DRAWS
    extras = COST_OF_A_CURVE[has_design] * len(curves)
    extras += COST_OF_A_CUTOFF[has_design] * len(analysis.sample.classifiers[0].cutoffs)
    costly = [each.name for each in (opt.PREVALENCE, opt.CUTOFF) if each in settings]
    costly += [*dict.fromkeys(curves.values()), *[opt.LEVEL.name] * (draws > 1)]
    return (1 + len(settings[opt.PREVALENCE])) * (1 + extras) * draws, costly


def _curves(analysis: Analysis) -> dict[Hashable, str]:
    """The metrics that each group needs a curve for, with the keyword that asks for each."""
    settings = analysis.settings
    asked = [(keyword, rule.ref.metric) for keyword, rule in all_rules(settings)]
    asked += [(opt.METRIC.name, metric) for metric in named_metrics(settings)]
    if analysis.sample.classifiers[0].is_risk_model:
        asked.append((opt.SCORE_TYPE.name, METRICS["ici"]))
    # The net benefits at one threshold take no longer than one of them.
    return {
        metric.id if metric.is_on_a_curve else metric.at: keyword
        for keyword, metric in asked
        if metric.at is not None or metric.id == "ici"
    }


def _tier(analysis: Analysis) -> int:
    """0 for independent cases, 1 for weights, clusters or folds alone, and 2 for anything more."""
    design = analysis.design.of_a_study
    if analysis.reference_level is not None or not design.is_linearised:
        return 2
    parts = design.weighting, design.dependence, design.aggregation
    return min(sum(isinstance(part, SamplingWeights | Clusters | Folds) for part in parts), 2)
