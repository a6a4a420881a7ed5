"""From the keywords of a call to its settings, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from fourfold.core.estimate import Confidence
from fourfold.core.settings import Settings
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.commands import as_taken_by
from fourfold.text import normalize


def given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user set."""
    return {
        name: value
        for name, value in keywords.items()
        if value is not None
        and not (value is False and opt.OPTIONS[name].value is None)
        and not (isinstance(value, list | tuple) and not value)
    }


def settings_of(keywords: Mapping[str, Any], function: str | None = None) -> Settings:
    keywords = given(keywords)
    # These are as if not given, until the data prove to have a column of that name.
    nones = {name: opt.NONE[0] for name in keywords if _is_none(name, keywords[name])}
    keywords = {name: value for name, value in keywords.items() if name not in nones}
    options = [
        as_taken_by(function, each) for name, each in opt.OPTIONS.items() if name in keywords
    ]
    for each in options:
        if each.needs and keywords.keys().isdisjoint(each.needs):
            raise idle_without(each.name, *each.needs)
        for other in keywords.keys() & each.excludes:
            raise conflict(each.name, other)
    values = {o.name: o.parse(o.name, keywords[o.name]) for o in options if not o.column}
    if values.get(opt.VOCABULARY.name) == "agreement":
        for keyword in sorted(keywords.keys() & opt.NO_VERDICTS.excludes):
            raise conflict("vocabulary agreement", keyword)
    if opt.INDETERMINATE.name in values:
        values.setdefault(opt.INDETERMINATE_AS.name, "exclude")
    return Settings(values | nones, frozenset(keywords))


def _is_none(name: str, value: Any) -> bool:
    takes_none = name in opt.OPTIONS and opt.OPTIONS[name].words == opt.NONE
    return takes_none and isinstance(value, str) and normalize(value) in opt.NONE


def declined(settings: Settings) -> frozenset[str]:
    """The options about columns that were given as `none`."""
    return frozenset(n for n, v in settings.values.items() if _is_none(n, v)) - settings.given


def says_independent(settings: Settings) -> bool:
    """Whether the user said, with `--cluster none`, that the rows are independent."""
    return opt.CLUSTER.name in declined(settings)


def with_columns(settings: Settings, keywords: Iterable[str]) -> Settings:
    """As if those options had named their columns."""
    added = frozenset(keywords) - settings.given
    for name in sorted(settings.given):
        for other in sorted(added.intersection(opt.OPTIONS[name].excludes)):
            raise conflict(name, other)
    values = {name: value for name, value in settings.values.items() if name not in added}
    return Settings(values, settings.given | added)


def idle_without(keyword: str, *others: str) -> InputError:
    return InputError(
        _("{option} has no effect without {others}. Add that, or leave it out."),
        "missing_option",
        others[0],
        option=option(keyword),
        others=option(*others, joined_by=_(" or ")),
    )


def conflict(first: str, second: str) -> InputError:
    return InputError(
        _("{first} and {second} cannot be used together. Leave one out."),
        "conflicting_options",
        second,
        first=option(first),
        second=option(second),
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
        for name, each in opt.OPTIONS.items()
        if each.recorded == place and settings[each] != each.default
    }
