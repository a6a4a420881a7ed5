"""The keywords through which each classifier is given, and the threshold that they ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fourfold.core.classifier import ByCost
from fourfold.core.settings import Settings
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.options.settings import break_even, has_costs, has_own_costs
from fourfold.options.support import OWN_THRESHOLDS, conflict, features_of, require_support
from fourfold.text import listed, normalize, quoted


class ClassifierKey(NamedTuple):
    name: str
    pred: str
    score: str
    threshold: str
    # Whether it is one of many, which share their keywords.
    is_numbered: bool = False


SLOTS = (
    ClassifierKey("candidate", "pred", "score", "threshold"),
    ClassifierKey("baseline", "baseline", "baseline_score", "baseline_threshold"),
)


def numbered(position: int | str) -> ClassifierKey:
    return ClassifierKey(f"#{position}", f"pred:{position}", f"score:{position}", "threshold", True)


def slot_named(name: str) -> ClassifierKey:
    return next((slot for slot in SLOTS if slot.name == name), None) or numbered(name[1:])


# The name of each slot's column of scores; None while it is still to be found in the data.
ScoreNames = Mapping[ClassifierKey, str | None]


@dataclass
class ThresholdSpec:
    threshold: float | None
    # The option that gave it.
    keyword: str
    lower_is_positive: bool
    by_cost: bool = False


def threshold_specs(
    settings: Settings, names: ScoreNames, slots: Sequence[ClassifierKey] = SLOTS
) -> dict[ClassifierKey, ThresholdSpec]:
    """Among many classifiers, --threshold is for each score that has none of its own."""
    specs = {}
    for slot in slots:
        applies = slot in names or not slot.is_numbered
        threshold = settings[OPTIONS[slot.threshold]] if applies else None
        specs[slot] = ThresholdSpec(threshold, slot.threshold, settings[opt.LOWER_IS_POSITIVE])
    for name in settings[opt.LOWER_IS_POSITIVE_FOR]:
        for slot in _named(name, names, opt.LOWER_IS_POSITIVE_FOR.name):
            specs[slot].lower_is_positive = True
    keyword = opt.THRESHOLD_FOR.name
    for name, threshold in settings[opt.THRESHOLD_FOR]:
        for slot in _named(name, names, keyword):
            spec = specs[slot]
            if slot.is_numbered and spec.keyword != keyword:
                spec.threshold = None
            if spec.threshold is not None and spec.keyword != keyword:
                raise conflict(spec.keyword, keyword)
            if spec.threshold not in (None, threshold):
                message = _("{name} is given two thresholds. Give it one.")
                raise InputError(message, "bad_value", keyword, name=quoted(name))
            spec.threshold, spec.keyword = threshold, keyword
    if isinstance(settings[opt.THRESHOLD], ByCost):
        # It is a rule and not a value, so it suits a baseline's probabilities as well.
        for slot in (slot for slot in names if slot.pred not in settings.given):
            if specs[slot].threshold is None:
                specs[slot].threshold, specs[slot].keyword = ByCost(), opt.THRESHOLD.name
    for spec in (spec for spec in specs.values() if isinstance(spec.threshold, ByCost)):
        spec.threshold, spec.by_cost = _implied_by_costs(settings, spec.keyword), True
    return specs


def cuts_by_own_costs(settings: Settings) -> bool:
    """Whether some score is to be cut where each case's own costs imply."""
    given = [settings[opt.THRESHOLD], settings[opt.BASELINE_THRESHOLD]]
    given += [threshold for _name, threshold in settings[opt.THRESHOLD_FOR]]
    return has_own_costs(settings) and any(isinstance(each, ByCost) for each in given)


def _implied_by_costs(settings: Settings, keyword: str) -> float:
    """The probability at which an alert and an all-clear are expected to cost the same.

    With a column of costs each case has its own, and the threshold remains that rule.
    """
    if has_own_costs(settings):
        require_support(features_of(settings, OWN_THRESHOLDS))
        return ByCost()
    if not has_costs(settings):
        raise InputError(
            _("For {option}, by-cost needs one cost for each error: --cost-fn and --cost-fp."),
            "missing_option",
            "cost_fn",
            option=option(keyword),
        )
    return break_even(settings)


def _named(name: str, names: ScoreNames, keyword: str) -> list[ClassifierKey]:
    slots = (
        [slot for slot, column in names.items() if column == name]
        or [
            slot
            for slot, column in names.items()
            if column and normalize(column) == normalize(name)
        ]
        or [slot for slot in names if normalize(name) == slot.name]
        or [slot for slot, column in names.items() if column is None]
    )
    if not slots:
        raise InputError(
            _("{option} names {name}, which is not a score here. The scores are: {scores}."),
            "bad_value",
            keyword,
            option=option(keyword),
            name=quoted(name),
            scores=listed(names.values()) or "-",
        )
    return slots
