"""Rules on the averages, and on each class or each group."""

from collections.abc import Iterator

from fourfold.core.finding import RuleResult
from fourfold.core.metric import CountMetric, Metric
from fourfold.core.rule import Rule
from fourfold.core.settings import Option, Settings
from fourfold.engine import gate
from fourfold.engine.classes.class_study import ClassStudy
from fourfold.engine.measures import NEED_NO_TRUTH
from fourfold.engine.rules import parse_rules
from fourfold.engine.withholding import unless_undermined
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.stats.multiclass import AVERAGES
from fourfold.stats.registry import MAIN, find_metric, metric_key, unknown_metric
from fourfold.text import quoted

_BY_NAME = {metric_key(name): m for m in AVERAGES.values() for name in (m.id, *m.aliases)}


def find_in_classes(name: str, keyword: str | None = None) -> Metric:
    """A metric of all the classes together, or else one of a single class."""
    if metric := _BY_NAME.get(metric_key(str(name))):
        return metric
    try:
        return find_metric(name, keyword)
    except InputError as error:
        if error.code != "unknown_metric":
            raise
        names = [*AVERAGES, *MAIN, "roc_auc"]
        raise unknown_metric(name, keyword, names, names) from None


def is_average(metric: Metric) -> bool:
    return metric is AVERAGES.get(metric.id)


def rules_of(option: Option[tuple[str, ...]], settings: Settings) -> list[Rule]:
    return parse_rules(settings[option], settings, option.name, find_in_classes)


def check_rules(settings: Settings) -> None:
    """A rule that can never be judged is refused before any row is read."""
    for option in (opt.REQUIRE, opt.REQUIRE_EACH):
        for rule in rules_of(option, settings):
            if message := _fault(rule, option is opt.REQUIRE_EACH, settings):
                values = {"rule": quoted(rule.text), "names": ", ".join(AVERAGES)}
                raise InputError(message, "bad_rule", option.name, **values)


def _fault(rule: Rule, for_each: bool, settings: Settings) -> str | None:
    metric = rule.ref.metric
    if rule.on_difference:
        return _("{rule} is about a difference, which only compare has.")
    if metric.needs in ("beta", "costs", "probabilities"):
        return _("{rule} is about a measure that only fourfold evaluate gives, for one class.")
    if not is_average(metric) and not for_each:
        return _(
            "{rule} is about a single class. Give it with --require-each, or give --require one "
            "of these: {names}."
        )
    if is_average(metric) and for_each and opt.BY not in settings:
        return _(
            "{rule} is about all the classes together. Give it with --require, or judge it in "
            "each group with --by."
        )
    if metric.needs == "scores" and opt.SCORE not in settings:
        return _("{rule} needs --score, with a column for each class.")
    return None


def requirements(analysis: ClassStudy) -> list[RuleResult]:
    judged = [
        gate.judged_by(rule, None, analysis) for rule in rules_of(opt.REQUIRE, analysis.settings)
    ]
    for rule in rules_of(opt.REQUIRE_EACH, analysis.settings):
        family = gate.in_each(rule, None, list(_subjects(rule, analysis)))
        has_a_mean = rule.ref.id == "accuracy" or f"macro_{rule.ref.id}" in AVERAGES
        judged += [
            *family,
            *(gate.refuted_by_all(family, analysis) if has_a_mean and family else ()),
        ]
    return [unless_undermined(each, analysis.cautions) for each in judged]


def _subjects(rule: Rule, analysis: ClassStudy) -> Iterator[gate.RuleTarget]:
    """Each group for an average; or else each class, within each group."""
    metric = rule.ref.metric
    if is_average(metric):
        yield from analysis.groups
        return
    for part in analysis.groups or [analysis]:
        true, said = part.numbers
        for position in part.present:
            # A label that is only ever predicted there has no recall to ask for.
            stray = said[position] and not true[position]
            if not (stray and "positives" in metric.undefined_without and metric.id != "f1"):
                with_scores = not isinstance(metric, CountMetric)
                yield part.against_the_rest(position, with_scores, metric.id in NEED_NO_TRUTH)
