"""Which threshold and direction the options ask for each classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.settings import Settings
from fourfold.options import table as opt
from fourfold.options.checking import conflict
from fourfold.options.slots import SLOTS, Slot
from fourfold.text import fold, listed, quoted

# The name of each slot's column of scores; None while it is still to be found in the data.
ScoreNames = Mapping[Slot, str | None]


@dataclass
class Asked:
    threshold: float | None
    # The option that gave it.
    keyword: str
    lower_is_positive: bool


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
    return wishes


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
