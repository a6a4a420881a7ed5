"""How a stored report opens. It quotes stored figures and conclusions, and draws none."""

import math
from collections.abc import Iterable, Iterator

from fourfold.core.estimate import NO_COUNTS
from fourfold.core.rule import Outcome, worst
from fourfold.data.stored import Node
from fourfold.i18n import _
from fourfold.questions.slices.report import in_words
from fourfold.questions.zones.report import IDLE, is_idle
from fourfold.report.blocks import Sentence, ValueAndInterval
from fourfold.report.names import without_capital
from fourfold.report.notation import NO_BREAK, count, exact, stated
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    at_the_default,
    of_all_sentence,
    of_answered_sentence,
)
from fourfold.report.sections.new_study import in_a_new_study
from fourfold.report.sections.on_new_data import on_new_data
from fourfold.report.sections.requirements import gate_sentence
from fourfold.report.sections.verdicts import verdict_sentence
from fourfold.stored.estimates import estimate_of, metric_of, number
from fourfold.stored.names import CONCLUSIONS, described, metric_title, text

# Neither depends on a prevalence.
_RATES = ("recall", "specificity")
_CALIBRATION = ("observed_expected", "calibration_slope")


def outcome_of(document: Node) -> Outcome:
    return worst(each["outcome"] for each in document.get("requirements", ()))


def is_undermined(document: Node) -> bool:
    return any(each.get("undermined_by") for each in document.get("requirements", ()))


def allows_unproven(document: Node) -> bool:
    return document["settings"].get("allow_unproven") is True


def gate(document: Node) -> Iterator[Sentence]:
    """A rule that a threshold was chosen to meet is no gate."""
    if any(each["outcome"] != "met" for each in document.get("requirements", ())):
        yield gate_sentence(
            outcome_of(document), is_undermined(document), allows_unproven(document)
        )


def answer(document: Node) -> Iterator[Sentence]:
    # These answers themselves allow for unanswered cases.
    allows = "of_all" in document and document["kind"] in ("evaluation", "classes", "comparison")
    doubts = {each["code"] for each in document["cautions"] if each.get("undermines")}
    doubted = bool(doubts - {"abstains"} if allows else doubts)
    if part := document.get("part"):
        names = [*part.get("key", {}).values(), *filter(None, [part.get("classifier")])]
        yield Sentence(_("This is only a part of a report: {part}.").format(part=described(names)))
    for said in filter(None, _said(document)):
        yield Sentence(at_face_value(said) if doubted else said, "lead")
    yield from agreement_note()
    if (ledger := document.get("input", {})) and any(ledger["left_out"].values()):
        said = _("Rows read: {rows}. Rows used: {used}.")
        yield Sentence(said.format(rows=count(ledger["rows"]), used=count(ledger["used"])))


def _said(document: Node) -> Iterator[str]:
    if document["kind"] == "plan":
        sizes = {name: count(document[name]) for name in ("positives", "negatives", "total")}
        said = _("Positives needed: {positives}. Negatives needed: {negatives}. In all: {total}.")
        yield said.format(**sizes)
    elif document["kind"] == "rate":
        said = _("If the errors here are as in the validation: {text}")
        rate = _quoted(document, ["rate"], document)
        yield rate and said.format(text=without_capital(rate))
    elif document["kind"] == "slices":
        yield _weakest(document)
    elif "classifiers" in document:
        names = [each["name"] for each in document["classifiers"] if each["could_be_best"]]
        metric = metric_title(document["metric"], document)
        yield _("Could be best ({metric}): {names}.").format(metric=metric, names=described(names))
    elif "thresholds" in document:
        yield from _idle_zones(document)
        zones = document["thresholds"].items()
        own = {
            k: _("no threshold meets the condition") if v is None else exact(v) for k, v in zones
        }
        yield _("Threshold to rule out: {rule_out}. To rule in: {rule_in}.").format(**own)
        for name, zone in zip(_RATES, (_("Ruling out"), _("Ruling in")), strict=True):
            said = _expected(document.get("on_new_data", {}), [name], document)
            yield said and _("{side}: {text}").format(side=zone, text=without_capital(said))
    elif "objective" in document:
        # Its other figures are of the cases that chose it, which flatter it.
        objective, chosen = document["objective"], document["threshold"]
        threshold = exact(None if chosen is None else number(chosen))
        yield _("Threshold chosen: {threshold}.").format(threshold=threshold)
        expected = {objective["name"]: objective["expected"], **document.get("on_new_data", {})}
        yield _expected(expected, (objective["name"], *_RATES), document)
    elif "differences" in document:
        yield from _compared(document)
    elif document["kind"] in ("evaluation", "classes"):
        yield from _evaluated(document)


def _idle_zones(document: Node) -> Iterator[str]:
    ratios, thresholds = document.get("on_new_data", {}), document["thresholds"]
    is_turned = document["settings"].keys() & {"lower_is_positive", "lower_is_positive_for"}
    signs = (">", "≤") if is_turned else ("<", "≥")
    for (zone, (name, sentence)), key, sign in zip(
        IDLE.items(), ("rule_out", "rule_in"), signs, strict=True
    ):
        if name in ratios and is_idle(zone, estimate_of(ratios[name], document)):
            ratio = _quoted(ratios, [name], document).removesuffix(".")
            yield _(sentence).format(scores=sign + NO_BREAK + exact(thresholds[key]), ratio=ratio)


def _weakest(document: Node) -> str:
    for worst_one in document["slices"][:1]:
        said = _quoted({worst_one["metric"]: worst_one["estimate"]}, _RATES, document)
        if "baseline" in worst_one:
            said = _("Candidate minus baseline: {text}").format(text=without_capital(said))
        where = text(in_words(worst_one["where"]))
        return _("In the weakest slice, {where}: {text}").format(
            where=where, text=without_capital(said)
        )
    return _("No weak slice was found.") + " " + _("That does not show that there is none.")


def _expected(estimates: Node, names: Iterable[str], document: Node) -> str:
    said = _quoted(estimates, names, document)
    if said and (prevalences := document["settings"].get("prevalence")):
        return _at(prevalences[0], on_new_data(said))
    return said and on_new_data(said)


def _has_default_threshold(document: Node) -> bool:
    return any(each["code"] == "default_threshold" for each in document["cautions"])


def _compared(document: Node) -> Iterator[str]:
    """Releases before `primary` drew no one conclusion, so none is drawn for them."""
    names: tuple[str, ...]
    names = ("accuracy",) if document["kind"] == "classes" else ("roc_auc", *_RATES)
    if primary := document.get("primary"):
        names, conclusion = primary["metrics"], _(CONCLUSIONS[primary["conclusion"]])
        yield _("Conclusion on the candidate: {conclusion}.").format(conclusion=conclusion)
    of_all = document.get("of_all")
    figures = of_all or document
    stated_one: Node = next(iter(figures.get("at_prevalence", ())), {})
    changed = stated_one.get("differences", {})
    if said := _quoted(figures["differences"] | changed, names, document):
        said = _("Candidate minus baseline: {text}").format(text=without_capital(said))
        if changed.keys() & {*names}:
            said = _at(stated_one["prevalence"], said)
        yield of_all_sentence(said) if of_all else said


def _evaluated(document: Node) -> Iterator[str]:
    names = ("accuracy", "macro_f1") if document["kind"] == "classes" else _RATES
    metrics, of_all = document["metrics"], document.get("of_all")
    said = _quoted(metrics, names, document)
    if said and "studies" in document.get("sample", ()):
        said = _("In the typical study: {text}").format(text=without_capital(said))
    elif said and "groups" in document:
        said = _("All groups together: {text}").format(text=without_capital(said))
    rates = [said]
    if said and of_all:
        counted = _quoted(of_all.get("metrics", {}), names, document)
        rates = [of_answered_sentence(said), counted and of_all_sentence(counted)]
    between = document.get("between_studies", {})
    predicted = {n: estimate_of(between[n]["new_study"], document) for n in _RATES if n in between}
    rates += in_a_new_study(predicted)
    is_risk_model = document["settings"].get("score_type") in ("probability", "percent")
    area = _quoted(metrics, ["roc_auc", *_CALIBRATION * is_risk_model], document)
    area = of_answered_sentence(area) if area and of_all else area
    if _has_default_threshold(document) and is_risk_model and "expected_positives" in document:
        yield area
    elif _has_default_threshold(document):
        yield from (area, *map(at_the_default, filter(None, rates)))
    else:
        yield from (*rates, area)


def _at(prevalence: float, said: str) -> str:
    where = _("At a prevalence of {prevalence}").format(prevalence=stated(prevalence))
    return _("{side}: {text}").format(side=where, text=without_capital(said))


def _quoted(estimates: Node, names: Iterable[str], document: Node) -> str:
    """A sentence with those of these figures that were stored and not withheld, or no text."""
    parts: list[str] = []
    for name in (name for name in dict.fromkeys(names) if name in estimates):
        metric, estimate = metric_of((name,), {}, document), estimate_of(estimates[name], document)
        if estimate.is_withheld and math.isnan(estimate.value):
            continue
        title = metric_title(name, document)
        parts.append(
            f"{without_capital(title) if parts else title} {ValueAndInterval(metric, estimate)}"
        )
    return _("; ").join(parts) + "." * bool(parts)


def verdicts(document: Node) -> Iterator[Sentence]:
    """At each stated prevalence, or else at the sample's."""
    stated_ones = [each for each in document.get("at_prevalence", ()) if "verdicts" in each]
    has_counts = document.get("metrics", {}).get("recall", {}).get("reason") != NO_COUNTS
    for figures in stated_ones or [document] * ("verdicts" in document):
        where = _("At the prevalence of the data, by the rules below:")
        if document.get("metrics", {}).get("prevalence", {}).get("method") == "median":
            where = _("At the studies' median prevalence, by the rules below:")
        if stated_ones:
            where = _("At a prevalence of {prevalence}, by the rules below:")
        yield Sentence(where.format(prevalence=stated(figures.get("prevalence", 0))))
        for name, each in figures["verdicts"].items():
            yield verdict_sentence(name, each["outcome"], each.get("undermined_by"), has_counts)


def provenance(document: Node) -> Sentence:
    said = _(
        "This is a report that version {version} stored. Its figures and conclusions are that "
        "version's, and its cautions are in their stored words. Charts were not stored."
    )
    return Sentence(said.format(version=text(document["version"])), "detail")
