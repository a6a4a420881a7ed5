"""Which threshold and direction the options ask for each classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fourfold.analysis.rules import has_costs, ref_of
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.classifier import ByCost
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import conflict
from fourfold.options.slots import SLOTS, Slot
from fourfold.stats.registry import METRICS
from fourfold.text import fold, listed, quoted

# The name of each slot's column of scores; None while it is still to be found in the data.
ScoreNames = Mapping[Slot, str | None]


@dataclass
class Asked:
    threshold: float | None
    # The option that gave it.
    keyword: str
    lower_is_positive: bool
    by_cost: bool = False


def asked(
    settings: Settings, names: ScoreNames, slots: Sequence[Slot] = SLOTS
) -> dict[Slot, Asked]:
    """Among many classifiers, --threshold is for each score that has none of its own."""
    wishes = {}
    for slot in slots:
        applies = slot in names or not slot.is_numbered
        threshold = settings[opt.OPTIONS[slot.threshold]] if applies else None
        wishes[slot] = Asked(threshold, slot.threshold, settings[opt.LOWER_IS_POSITIVE])
    for name in settings[opt.LOWER_IS_POSITIVE_FOR]:
        for slot in _named(name, names, opt.LOWER_IS_POSITIVE_FOR.name):
            wishes[slot].lower_is_positive = True
    keyword = opt.THRESHOLD_FOR.name
    for name, threshold in settings[opt.THRESHOLD_FOR]:
        for slot in _named(name, names, keyword):
            wish = wishes[slot]
            if slot.is_numbered and wish.keyword != keyword:
                wish.threshold = None
            if wish.threshold is not None and wish.keyword != keyword:
                raise conflict(wish.keyword, keyword)
            if wish.threshold not in (None, threshold):
                message = _("{name} is given two thresholds. Give it one.")
                raise InputError(message, "bad_value", keyword, name=quoted(name))
            wish.threshold, wish.keyword = threshold, keyword
    if isinstance(settings[opt.THRESHOLD], ByCost):
        # It is a rule and not a value, so it suits a baseline's probabilities as well.
        for slot in (slot for slot in names if slot.pred not in settings.given):
            if wishes[slot].threshold is None:
                wishes[slot].threshold, wishes[slot].keyword = ByCost(), opt.THRESHOLD.name
    for wish in (wish for wish in wishes.values() if isinstance(wish.threshold, ByCost)):
        wish.threshold, wish.by_cost = _implied_by_costs(settings, wish.keyword), True
    return wishes


def _implied_by_costs(settings: Settings, keyword: str) -> float:
    """The probability at which an alert and an all-clear are expected to cost the same."""
    has_columns = opt.COST_FN_COLUMN in settings or opt.COST_FP_COLUMN in settings
    if has_columns or not has_costs(settings):
        raise InputError(
            _("For {option}, by-cost needs one cost for each error: --cost-fn and --cost-fp."),
            "missing_option",
            "cost_fn",
            option=option(keyword),
        )
    costs = ref_of(METRICS["cost"], settings).parameters
    return float(costs.cost_fp / (costs.cost_fp + costs.cost_fn))


def _named(name: str, names: ScoreNames, keyword: str) -> list[Slot]:
    slots = (
        [slot for slot, column in names.items() if column == name]
        or [slot for slot, column in names.items() if column and fold(column) == fold(name)]
        or [slot for slot in names if fold(name) == slot.name]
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
