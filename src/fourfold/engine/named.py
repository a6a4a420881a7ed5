"""The metrics that a call names, beyond those that every report has."""

from fourfold.core.metric import Metric
from fourfold.core.settings import Settings
from fourfold.engine.rules import parse_rules
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.stats.registry import find_metric

_WITHIN_FOLDS = N_(
    "{metric} is not available with {option}: each model has its own scale, so the folds cannot be "
    "ranked together. For its value in each fold, give that column to --by instead."
)
_REFUSED = {
    opt.FOLD: _WITHIN_FOLDS,
    opt.REPEAT: _WITHIN_FOLDS,
    opt.STUDY: N_(
        "{metric} is not pooled across studies. For its value in each, give the column to --by "
        "instead of {option}."
    ),
    opt.PARTLY_LABELLED: N_(
        "{metric} is not available with {option}. If you know each case's chance of getting a "
        "label, give its inverse to --weight instead."
    ),
    opt.RESOLUTION: N_("{metric} needs the exact scores. Leave out --resolution."),
}


def named_metrics(settings: Settings) -> list[Metric]:
    """Those of --metric, once each."""
    return list(dict.fromkeys(find_metric(name, opt.METRIC.name) for name in settings[opt.METRIC]))


def with_a_parameter(settings: Settings) -> list[Metric]:
    """Those of --metric and of the rules. They are computed only when they are named."""
    texts = (text for text in (*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]) if "@" in text)
    named = *named_metrics(settings), *(rule.ref.metric for rule in parse_rules(texts, settings))
    return [metric for metric in dict.fromkeys(named) if metric.at is not None]


def refusal(settings: Settings) -> tuple[str, str] | None:
    """Why there is no metric with a parameter under these options: a message, and the option."""
    return next(((why, each.name) for each, why in _REFUSED.items() if each in settings), None)
