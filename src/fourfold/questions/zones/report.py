"""The report on a rule-out zone, a rule-in zone, and the grey zone between them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, TypedDict

from fourfold.core.estimate import Estimate
from fourfold.core.row import ByMetric
from fourfold.core.table import Band
from fourfold.i18n import N_, _
from fourfold.questions.zones.analysis import Zone, ZonesData
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.names import names_of, role_title, rule_words, without_capital
from fourfold.report.notation import exact, percent, stated
from fourfold.report.outline import Outline, register
from fourfold.report.population import at_prevalence
from fourfold.report.sections import tables
from fourfold.report.sections.answer import notes
from fourfold.report.sections.cautions import (
    at_face_value,
    is_undermined,
    of_all_sentence,
    of_answered_sentence,
)
from fourfold.report.sections.cutoffs import (
    band_name,
    band_section,
    cutoffs_by_group,
    is_by_design,
    with_limits,
)
from fourfold.report.sections.layout import around, on_a_page, usual_charts
from fourfold.report.sections.methods import methods_section
from fourfold.report.sections.on_new_data import optimistic
from fourfold.report.sections.requirements import requirements_section

_NAMES = {"clear": N_("Clear"), "review": N_("Review"), "block": N_("Block")}
_UNMET = {
    "clear": N_("No threshold meets {rules} on this data, so no score rules out."),
    "block": N_("No threshold meets {rules} on this data, so no score rules in."),
}
# The ratio that says whether a zone tells anything, and what to say if it may not.
IDLE = {
    "clear": (
        "lr_negative",
        N_("A score {scores} is not shown to lower the odds, so do not rule out on it: {ratio}."),
    ),
    "block": (
        "lr_positive",
        N_("A score {scores} is not shown to raise the odds, so do not rule in on it: {ratio}."),
    ),
}
# What the answer quotes of each zone, beside the metrics of its rules; and the same where the
# prevalence was set by design.
_QUOTED = {"clear": ("recall", "npv"), "block": ("specificity", "precision")}
_QUOTED_BY_DESIGN = {"clear": ("recall", "lr_negative"), "block": ("specificity", "lr_positive")}


def _zones(found: ZonesData) -> dict[str, Zone]:
    return {"clear": found.rule_out, "block": found.rule_in}


def _name(band: Band, found: ZonesData) -> str:
    """Empty for a zone that does not exist."""
    zone = _zones(found).get(str(band.name))
    exists = zone.threshold is not None if zone else not found.crossed
    return _(_NAMES[str(band.name)]) * exists


def _rules(zone: Zone) -> str:
    return _(" and ").join(map(rule_words, zone.rules))


def _answer(found: ZonesData) -> Iterator[Sentence]:
    bands, zones = found.overall.populations[0].first.bands, _zones(found)
    for name, zone in zones.items():
        if zone.threshold is None:
            yield Sentence(_(_UNMET[name]).format(rules=_rules(zone)), "fail")
    if any(each.outcome == "unproven" and not each.undermined_by for each in found.requirements):
        yield Sentence(_("A rule is judged on its interval, which a larger study would narrow."))
    if all(zone.threshold is None for zone in zones.values()):
        return
    doubted = is_undermined(bands[0].likelihood_ratio, found)
    idle = [] if doubted else [*_idle(found)]
    yield from (Sentence(text, "open") for text in idle)
    for at, text in enumerate(_opening(found)):
        if doubted:
            yield Sentence(at_face_value(text))
        elif idle:
            by_rules = _("By the rules alone: {text}").format(text=without_capital(text))
            yield Sentence(text if at else by_rules)
        else:
            yield Sentence(text, "lead")
    for name, zone in zones.items():
        if zone.threshold is not None:
            text = _expected(name, zone, zone.on_new_data, found)
            if zone.of_all:
                yield Sentence(of_all_sentence(_expected(name, zone, zone.of_all, found)))
            yield Sentence(of_answered_sentence(text) if zone.of_all else text)
    yield Sentence(" ".join(_how_chosen(found)))


def is_idle(zone: str, ratio: Estimate) -> bool:
    """Even a useless score meets a rule on one rate, at the far end of its range."""
    return ratio.high >= 1 if zone == "clear" else ratio.low <= 1


def _idle(found: ZonesData) -> Iterator[str]:
    bands = {each.name: each for each in found.overall.first.bands}
    for name, zone in _zones(found).items():
        metric, sentence = IDLE[name]
        row = zone.on_new_data.get(metric)
        if row and is_idle(name, row.estimate):
            ratio = f"{names_of([row.ref])} {with_limits(row, found)}"
            yield _(sentence).format(scores=band_name(bands[name]), ratio=ratio)


def _opening(found: ZonesData) -> Iterator[str]:
    bands = {each.name: each for each in found.overall.populations[0].first.bands}
    scores = {str(name): band_name(band) for name, band in bands.items()}
    if found.rule_out.threshold is None:
        yield _("Block a score {block}, and review any other.").format(**scores)
    elif found.rule_in.threshold is None:
        yield _("Clear a score {clear}, and review any other.").format(**scores)
    elif found.crossed:
        yield _(
            "One threshold meets both rules, so there is no grey zone: clear a score {clear}, and "
            "block one {block}."
        ).format(**scores)
        return
    else:
        yield _("Clear a score {clear}, block one {block}, and review those between.").format(
            **scores
        )
    share = bands["review"].share
    text = _("That leaves {share} of the cases to review.").format(share=with_limits(share, found))
    yield at_prevalence(share.prevalence, text)


def _expected(name: str, zone: Zone, rows: ByMetric, found: ZonesData) -> str:
    quoted = _QUOTED_BY_DESIGN if is_by_design(found) else _QUOTED
    ids = dict.fromkeys((*quoted[name], *(rule.ref.id for rule in zone.rules)))
    figures = _("; ").join(f"{names_of([rows[i].ref])} {with_limits(rows[i], found)}" for i in ids)
    if name == "clear":
        return _("For ruling out, expect on new data: {figures}.").format(figures=figures)
    return _("For ruling in, expect on new data: {figures}.").format(figures=figures)


def _how_chosen(found: ZonesData) -> Iterator[str]:
    met = [zone for zone in _zones(found).values() if zone.threshold is not None]
    rules = _("; ").join(
        _("{rule}, by default").format(rule=_rules(zone)) if zone.by_default else _rules(zone)
        for zone in met
    )
    yield _("The rules that are met on this data: {rules}.").format(rules=rules)
    if any(rule.on_value for zone in met for rule in zone.rules):
        yield _("But a bound that only the estimate meets may well fail on new data.")
    given = found.stated_prevalence
    yield _("Shares and predictive values are for a prevalence of {prevalence}.").format(
        prevalence=stated(given) if given else percent(found.overall.first.banded.prevalence)
    )


def _bands(found: ZonesData, roomy: bool) -> Section:
    figures = found.overall.populations[0]
    section = band_section(
        figures, found, roomy, [_name(each, found) for each in figures.first.bands]
    )
    return replace(section, title=optimistic(section.title))


def _nearest(found: ZonesData) -> Section:
    """The rules that no threshold meets, each where it comes nearest."""
    unmet = [r for zone in _zones(found).values() if zone.threshold is None for r in zone.rules]
    judged = tuple(each for each in found.requirements if each.rule in unmet)
    section = requirements_section(replace(found, requirements=judged), with_outcome=False)
    there = (each.row.classifier for each in judged)
    nearest = dict.fromkeys(exact(each.shortened(each.cut)) for each in there)
    title = _("At the threshold that comes nearest ({thresholds})")
    return replace(section, title=title.format(thresholds=_("; ").join(nearest)), needs_title=True)


def _method(found: ZonesData) -> str:
    said = [
        _(
            "The thresholds were chosen on these data among all distinct scores, to give the "
            "widest rule-out zone that met {rule_out} and the widest rule-in zone that met "
            "{rule_in}."
        ).format(rule_out=_rules(found.rule_out), rule_in=_rules(found.rule_in))
    ]
    if found.crossed:
        said.append(
            _(
                "Those zones overlapped, so of the thresholds that met both rules, that with the "
                "highest Youden index was kept."
            )
        )
    said += [
        _(_UNMET[name]).format(rules=_rules(zone))
        for name, zone in _zones(found).items()
        if zone.threshold is None
    ]
    if found.overall.first.cutoffs:
        said.append(
            _(
                "The figures expected on new data, and their intervals, come from counts corrected "
                "for optimism: 1.5 times the excess of errors out of bag, over 400 repeats of the "
                "choice."
            )
        )
    return " ".join(said)


def _sections(found: ZonesData, roomy: bool) -> list[Section]:
    own = [Section("answer", "", [*_answer(found), *notes(found)]), _nearest(found)]
    if found.overall.first.cutoffs:
        groups = cutoffs_by_group(found)
        own += [_bands(found, roomy), replace(groups, title=optimistic(groups.title))]
    return [
        methods_section(found, roomy, _method(found)) if each.id == "methods" else each
        for each in around(found, roomy, [*own, tables.scores_section(found)])
    ]


def _charts(found: ZonesData) -> list[Chart]:
    from fourfold.questions.zones.charts import zones  # loads Matplotlib

    labels = [
        _name(band, found) and f"{_name(band, found)} {band_name(band)}"
        for band in found.overall.first.bands
    ]
    caption = _(
        "Each curve is what a single threshold gives on this data. In the grey zone, a threshold "
        "meets neither rule."
    )
    own = Chart(
        "zones", _("The zones along the score"), caption, partial(zones, found, labels), 3.9
    )
    return [own, *(each for each in usual_charts(found) if each.kind == "roc")]


def _title(found: ZonesData) -> str:
    title = _("Rule-out and rule-in thresholds")
    return " – ".join(filter(None, (title, role_title(found.overall.first.classifier.slot))))


class ZoneThresholds(TypedDict):
    """Null where no threshold meets the rules."""

    rule_out: float | None
    rule_in: float | None


class ZonesKeys(TypedDict):
    thresholds: ZoneThresholds
    crossed: Annotated[bool, "One threshold meets both rules, so the middle band is empty."]
    on_new_data: Annotated[
        Mapping[str, Estimate],
        "By metric id: what to expect of a chosen threshold, at the stated prevalence if any.",
    ]


def _keys(found: ZonesData) -> ZonesKeys:
    rows = {**found.rule_out.on_new_data, **found.rule_in.on_new_data}
    return {
        "thresholds": {"rule_out": found.rule_out.threshold, "rule_in": found.rule_in.threshold},
        "crossed": found.crossed,
        "on_new_data": {name: row.estimate for name, row in rows.items()},
    }


register(
    ZonesData,
    Outline(
        title=_title,
        short=lambda found: _sections(found, roomy=False),
        full=lambda found, _sliders: on_a_page(
            found, _sections(found, True), False, charts=_charts
        ),
        charts=_charts,
        keys=_keys,
    ),
)
