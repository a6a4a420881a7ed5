"""The validation of a risk model: its calibration, how to correct it, and its net benefit."""

import math
from collections.abc import Iterable, Iterator

from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Figures, Performance
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import (
    Block,
    Cell,
    Section,
    Sentence,
    StatedShare,
    Table,
    Value,
    ValueAndInterval,
    without_limits,
)
from fourfold.report.names import interval_title, side_name
from fourfold.report.notation import decimal, stated
from fourfold.report.population import at_prevalence, labelled
from fourfold.report.sections.cautions import at_face_value, is_undermined, of_answered_sentence
from fourfold.report.sections.named_metrics import finding_sentence

_OF_A_RISK_MODEL = ("observed_expected", "ici", "recalibration_intercept")
_FEWEST_BY_DESIGN = 20


def offered(names: Iterable[str], found: SampleData) -> list[str]:
    """Those metrics, less the ones that a report gives only for a risk model or when named."""
    named = {ref.id for ref in found.named}
    if any(side.classifier.is_risk_model for side in found.overall.performances):
        named |= {"observed_expected", "ici"}
    return [name for name in names if name in named or name not in _OF_A_RISK_MODEL]


def _is_by_design(found: SampleData) -> bool:
    """As many positives as negatives is no prevalence that the risks could be set against."""
    size = found.overall.size
    is_even = size.positives == size.negatives >= _FEWEST_BY_DESIGN
    return is_even and found.stated_prevalence is None and opt.WEIGHT not in found.settings


def calibration_sentences(found: SampleData) -> Iterator[Sentence]:
    """For the answer, after the AUC."""
    side = found.overall.as_used.first
    if not side.classifier.is_risk_model or "brier" not in side.metrics:
        return
    for name in ("observed_expected", "calibration_slope"):
        each = side.metrics[name]
        if each.ref in found.named or each.is_withheld or each.estimate.reason == "not_pooled":
            continue
        if name == "observed_expected" and _is_by_design(found):
            continue
        text = finding_sentence(each, found)
        text = of_answered_sentence(text) if found.of_all else text
        doubted = is_undermined(each, found)
        yield Sentence(at_face_value(text)) if doubted else Sentence(text, "lead")


def recalibration_section(found: SampleData) -> Section:
    said = [Sentence(text) for text in _recalibration(found)]
    return Section("recalibration", _("Recalibration"), said, needs_title=True)


def _recalibration(found: SampleData) -> Iterator[str]:
    side = found.overall.as_used.first
    if not side.classifier.is_risk_model or "recalibration_intercept" not in side.metrics:
        return
    intercept, slope = side.metrics["recalibration_intercept"], side.metrics["calibration_slope"]
    # Without the cases that it skipped, or a true prevalence, the formula would fit no one.
    is_unlike = found.of_all or _is_by_design(found)
    if math.isnan(intercept.value) or is_undermined(slope, found) or is_unlike:
        return
    if not slope.estimate.low > 0:
        yield _("No formula is given, since the risks are not shown to rise with the outcome.")
        return
    formula = _("These data are best fitted by logit(new risk) = {a} + {b} × logit(risk).")
    a, b = (decimal(each.value, signed_unit=True) for each in (intercept, slope))
    yield at_prevalence(intercept.prevalence, formula.format(a=a, b=b))
    yield _(
        "There, logit(p) = ln(p / (1 − p)), with p from 0 to 1. Validate the new risks on other "
        "data."
    )


def named_net_benefits(side: Performance) -> list[EstimateRow]:
    """By rising risk."""
    rows = (side.metrics[name] for name in side.metrics if name.startswith("net_benefit@"))
    return sorted(rows, key=lambda each: each.metric.at or 0)


def net_benefit_sections(found: SampleData) -> Iterator[Section]:
    for figures in found.overall.populations:
        named = ((side, named_net_benefits(side)) for side in figures.performances)
        sides = [side for side, rows in named if any(not math.isnan(r.value) for r in rows)]
        blocks = [*_net_benefits(figures, sides, found)] if sides else []
        title = labelled(_("Net benefit"), figures.prevalence, ", ")
        yield Section("net-benefit", title, blocks, needs_title=True)


def _net_benefits(figures: Figures, sides: list[Performance], found: SampleData) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    said = []
    for named in named_net_benefits(sides[0]):
        risk = named.metric.at or 0
        ids = [named.ref.id.replace("@", f"{kind}@") for kind in ("", "_all", "_gain")]
        for side in sides:
            own, of_all, gain = (side.metrics[name] for name in ids)
            name = [side_name(side.classifier)] * figures.compared
            cells = [ValueAndInterval(own.metric, each.estimate) for each in (own, gain)]
            treating_all = Value(of_all.metric, without_limits(of_all.estimate))
            rows.append([StatedShare(risk), *name, cells[0], treating_all, "0", cells[1]])
        doubted = found.of_all or is_undermined(own, found)
        if not (figures.compared or doubted or math.isnan(own.estimate.low + gain.estimate.low)):
            sentence = _("At {risk}, it is not shown to do better than treating all or none.")
            if own.estimate.high < 0:
                sentence = _("At {risk}, it does worse than treating none.")
            elif gain.estimate.high < 0:
                sentence = _("At {risk}, it does worse than treating all.")
            elif own.estimate.low > 0 and gain.estimate.low > 0:
                sentence = _("At {risk}, it does better than both treating all and treating none.")
            elif own.estimate.low > 0:
                sentence = _("At {risk}, it is not shown to do better than treating all.")
            elif gain.estimate.low > 0:
                sentence = _("At {risk}, it is not shown to do better than treating none.")
            said.append(Sentence(sentence.format(risk=stated(risk))))
    model = f"{_('Model')} ({interval_title(found)})"
    header = [_("Risk"), *[""] * figures.compared, model, _("Treat all"), _("Treat none")]
    yield Table([*header, _("Gain over all")], rows, "l" * figures.compared + "llrrl")
    yield from said
    if found.of_all:
        yield Sentence(_("Unless they say otherwise, the tables and charts are of those answered."))


def risk_methods(found: SampleData) -> Iterator[str]:
    """The sentences of the Methods paragraph about these figures."""
    sides = found.overall.as_used.having("brier")
    if not sides or math.isnan(sides[0].metrics["brier"].value):
        return
    asked = {ref.id for ref in (*found.named, *(judged.rule.ref for judged in found.requirements))}
    is_risk_model = sides[0].classifier.is_risk_model
    if is_risk_model:
        yield _("Observed over expected is the number of events over the sum of the risks.")
    if is_risk_model or "ici" in asked:
        yield _(
            "The calibration curve is a lowess with a span of 2/3 and no robust step; the "
            "integrated calibration index (ICI) is its mean distance from the estimated risk."
        )
    if is_risk_model:
        yield _(
            "The curve's band is pointwise, with the outer limits of Wald's and Wilson's methods."
        )
    if not found.overall.compared and len([*_recalibration(found)]) > 1:
        yield _("The formula for recalibration is the regression that gave the slope.")
    if named_net_benefits(sides[0]):
        yield _(
            "Net benefit (Vickers and Elkin) is that of treating from the stated risk, and was "
            "set against treating all and treating none."
        )
