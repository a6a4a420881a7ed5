"""What to expect of a threshold that was chosen on these cases, and which figures flatter it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.i18n import _, current_vocabulary
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.names import interval_title, leading, without_capital
from fourfold.report.notation import interval, percent
from fourfold.report.population import at_prevalence
from fourfold.report.sections.clinical import in_each_population
from fourfold.report.sections.costs import cost_sentences
from fourfold.report.sections.named_metrics import finding_sentence
from fourfold.report.sections.tables import explained, in_use_section

# The sections whose figures depend on the threshold, and are not corrected.
_APPARENT = (
    *("budget", "matrix", "measures", "prevalence", "others"),
    *("groups", "reference", "working"),
)
_APPARENT_CHARTS = ("matrix", "icons", "measures", "groups", "time", "reference")


def expected_sentences(found: SampleData) -> Iterator[str]:
    """The answer, from findings whose figures are those to expect."""
    if not (found.choice and found.choice.apparent.ref.id == "cost"):
        for figures in found.overall.populations:
            yield from map(on_new_data, cost_sentences(figures.first, figures.prevalence))
    yield expected_rates(found)
    if current_vocabulary() != "ml":
        yield from map(on_new_data, in_each_population(found))
        return
    precision, npv = (found.overall.in_use[name] for name in ("precision", "npv"))
    sentence = _(
        "Expect {precision} of its alerts ({limits}) and {npv} of its all-clears ({more_limits}) "
        "to be right."
    )
    if math.isnan(precision.estimate.low + npv.estimate.low):
        yield from (finding_sentence(each, found) for each in (precision, npv))
    else:
        filled = _filled(sentence, (precision, npv), found)
        yield at_prevalence(found.stated_prevalence, filled)


def expected_rates(found: SampleData) -> str:
    recall, specificity = (found.overall.first.metrics[name] for name in ("recall", "specificity"))
    if math.isnan(recall.estimate.low + specificity.estimate.low):
        return " ".join(finding_sentence(each, found) for each in (recall, specificity))
    sentence = _(
        "On new data, expect it to find {recall} of the positives ({limits}) and to clear "
        "{specificity} of the negatives ({more_limits})."
    )
    return _filled(sentence, (recall, specificity), found)


def _filled(sentence: str, both: tuple[EstimateRow, EstimateRow], found: SampleData) -> str:
    limits = [interval(each.metric, each.estimate) for each in both]
    if current_vocabulary() != "ml":
        named = _("{interval}: {limits}")
        limits = [named.format(interval=interval_title(found), limits=each) for each in limits]
    values = {each.ref.id: percent(each.value) for each in both}
    return sentence.format(limits=limits[0], more_limits=limits[1], **values)


def on_new_data(sentence: str) -> str:
    return _("On new data, {text}").format(text=without_capital(sentence))


def expected_section(found: SampleData) -> Section:
    side = found.as_expected.overall.as_used.first
    blocks = [explained(leading(), side, found)] if found.on_new_data else []
    title = _("Main measures, expected on new data")
    return replace(in_use_section("expected", title, blocks, found), needs_title=True)


def marked(section: Section, found: SampleData) -> Section:
    """At a chosen threshold, it says whether its figures are those of new data or of these."""
    if found.on_new_data and section.id in _APPARENT:
        return replace(section, title=optimistic(section.title), needs_title=True)
    if found.on_new_data and section.id == "post-test":
        said = (Sentence(on_new_data(s.text)) for s in section.blocks if isinstance(s, Sentence))
        return replace(section, blocks=list(said))
    return section


def marked_chart(chart: Chart, found: SampleData) -> Chart:
    is_apparent = found.on_new_data and chart.kind in _APPARENT_CHARTS
    return replace(chart, title=optimistic(chart.title)) if is_apparent else chart


def optimistic(title: str) -> str:
    return _("{title}, on this data (optimistic)").format(title=title)
