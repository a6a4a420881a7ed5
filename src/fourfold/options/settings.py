"""From the keywords of a call to its settings, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from fourfold.core.classifier import Percentage
from fourfold.core.estimate import Confidence
from fourfold.core.settings import Option, Settings
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.options.support import features_of, require_support
from fourfold.text import normalize


def given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user set."""
    return {
        name: value
        for name, value in keywords.items()
        if value is not None
        and not (value is False and OPTIONS[name].value is None)
        and not (isinstance(value, list | tuple) and not value)
    }


class Arguments(NamedTuple):
    """What a public function was given: its data, its keywords as they came, and their settings."""

    data: Any
    keywords: Mapping[str, Any]
    settings: Settings


def settings_of(
    keywords: Mapping[str, Any], offered: Mapping[str, Option[Any]] = OPTIONS
) -> Settings:
    """The checked values of these keywords, as the function that has those options reads them."""
    keywords = given(keywords)
    # These are as if not given, until the data prove to have a column of that name.
    nones = {name: opt.NONE[0] for name in keywords if _is_none(name, keywords[name])}
    keywords = {name: value for name, value in keywords.items() if name not in nones}
    options = [each for name, each in offered.items() if name in keywords]
    for each in options:
        if each.needs and keywords.keys().isdisjoint(each.needs):
            raise idle_without(each.name, *(name for name in each.needs if name in offered))
    values = {o.name: o.parse(o.name, keywords[o.name]) for o in options if not o.column}
    if values.get(opt.SCORE_TYPE.name) == "percent":
        values = {name: _in_percent(value) for name, value in values.items()}
    if values.keys() & opt.INDETERMINATE_AS.needs:
        values.setdefault(opt.INDETERMINATE_AS.name, "exclude")
    return Settings(values | nones, frozenset(keywords), frozenset(offered))


def _in_percent(value: Any) -> Any:
    """With each threshold such as 20% as 20, which it is among scores in percent."""
    if isinstance(value, Percentage):
        return Percentage(Decimal(repr(value)).scaleb(2))
    return tuple(map(_in_percent, value)) if type(value) is tuple else value


def scale_of(settings: Settings) -> float:
    """The score that stands for certainty."""
    return 100.0 if settings[opt.SCORE_TYPE] == "percent" else 1.0


def _is_none(name: str, value: Any) -> bool:
    takes_none = name in OPTIONS and OPTIONS[name].words == opt.NONE
    return takes_none and isinstance(value, str) and normalize(value) in opt.NONE


def declined(settings: Settings) -> frozenset[str]:
    """The options about columns that were given as `none`."""
    return frozenset(n for n, v in settings.values.items() if _is_none(n, v)) - settings.given


def says_independent(settings: Settings) -> bool:
    """Whether the user said, with `--cluster none`, that the rows are independent."""
    return opt.CLUSTER.name in declined(settings)


def with_columns(settings: Settings, keywords: Iterable[str]) -> Settings:
    """The settings as if those options had named their columns."""
    added = frozenset(keywords) - settings.given
    values = {name: value for name, value in settings.values.items() if name not in added}
    settings = replace(settings, values=values, given=settings.given | added)
    require_support(features_of(settings))
    return settings


def idle_without(keyword: str, *others: str) -> InputError:
    return InputError(
        _("{option} has no effect without {others}. Add that, or leave it out."),
        "missing_option",
        others[0],
        option=option(keyword),
        others=option(*others, joined_by=_(" or ")),
    )


def has_verdicts(settings: Settings) -> bool:
    """Against a comparator there is no truth to rule in or out."""
    return not settings[opt.NO_VERDICTS] and settings[opt.VOCABULARY] != "agreement"


def confidence_of(settings: Settings) -> Confidence:
    return Confidence(settings[opt.LEVEL], settings[opt.INTERVALS] == "classic", settings[opt.SEED])


def recorded(settings: Settings, place: str) -> dict[str, Any]:
    """The values that differ from their defaults, by keyword, for that part of the JSON."""
    return {
        name: list(settings[each]) if each.repeats else settings[each]
        for name, each in OPTIONS.items()
        if each.recorded == place and settings[each] != each.default
    }


def has_costs(settings: Settings) -> bool:
    return any(cost in settings for cost in opt.COSTS)


def has_own_costs(settings: Settings) -> bool:
    return opt.COST_FN_COLUMN in settings or opt.COST_FP_COLUMN in settings


def costs_of(settings: Settings) -> tuple[float, float]:
    """The cost of a miss and that of a false alarm. One that was left out is 1."""
    miss, alarm = (1.0 if c is None else c for c in (settings[opt.COST_FN], settings[opt.COST_FP]))
    return miss, alarm


def break_even(settings: Settings) -> float:
    """The score at which an alert and an all-clear are expected to cost the same."""
    miss, alarm = costs_of(settings)
    return scale_of(settings) * alarm / (alarm + miss)
