"""A score at several cut-offs, and what a score in each band between them means."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.core.classifier import Classifier
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Band, Figures, Performance
from fourfold.i18n import N_, _
from fourfold.report.blocks import Block, Cell, Count, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import as_errors, group_name, interval_title, name_of, without_capital
from fourfold.report.notation import NO_BREAK, exact, interval, percent, span, value_of
from fourfold.report.population import at_prevalence, labelled
from fourfold.report.sections.cautions import at_face_value, is_undermined, of_answered_sentence
from fourfold.report.sections.subgroups import groups_title, shown_groups

_RATES = ("recall", "specificity")
_PREDICTIVE, _RATIOS = ("precision", "npv"), ("lr_positive", "lr_negative")
_OF_A_BAND = {
    "share": N_("Share of a band"),
    "likelihood_ratio": N_("Likelihood ratio of a band"),
    "post_test": N_("Post-test probability"),
}


def banded_name(row: EstimateRow, qualifier: str) -> str:
    """In words, a row of the long table that is about a cut-off or a band."""
    figure, classifier = qualifier.partition("@")[0], row.classifier
    if figure not in _OF_A_BAND:
        return f"{name_of(row.ref)} ({_from(classifier)})"
    return f"{_(_OF_A_BAND[figure])} ({_between(classifier)})"


def band_name(band: Band) -> str:
    """Its scores, with the signs that say which bound it includes."""
    return _between(band.share.classifier)


def _between(classifier: Classifier) -> str:
    low, high = (
        exact(classifier.at_cutoff(bound).shown_threshold)
        if bound is not None and math.isfinite(bound)
        else ""
        for bound in classifier.band
    )
    above, below = (">", "≤") if classifier.lower_is_positive else ("≥", "<")
    if low and high:
        return span(f">{low}", high) if classifier.lower_is_positive else span(low, f"<{high}")
    return NO_BREAK.join((above, low) if low else (below, high)) if low or high else ""


def _in_a_sentence(band: Band) -> str:
    is_open = band.low is None or band.high is None
    return band_name(band) if is_open else _("from {span}").format(span=band_name(band))


def cutoff_name(side: Performance) -> str:
    return _from(side.classifier)


def _from(classifier: Classifier) -> str:
    sign = "≤" if classifier.lower_is_positive else "≥"
    return f"{sign}{NO_BREAK}{exact(classifier.shown_threshold)}"


def with_limits(row: EstimateRow, found: SampleData) -> str:
    """Its value and its interval, for a sentence."""
    value = value_of(row.metric, row.estimate)
    if math.isnan(row.estimate.low):
        return value
    limits = _("{interval}: {limits}").format(
        interval=interval_title(found), limits=interval(row.metric, row.estimate)
    )
    return f"{value} ({limits})"


def _cell(row: EstimateRow, roomy: bool) -> Cell:
    return ValueAndInterval(row.metric, row.estimate, "\n" if roomy else " ")


def _tables(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[Block]:
    """A terminal has room for two intervals to a line, so the last two get a table of their own."""
    split_at = len(header) - 2 if len(header) > 1 + len(_RATES) else None
    return [Table(header, rows, "l".ljust(len(header), "r"), split_at=split_at)]


def is_by_design(found: SampleData) -> bool:
    """Whether the only prevalence at hand is that of as many positives as negatives."""
    return not found.stated_prevalence and math.isclose(found.overall.first.banded.prevalence, 0.5)


def band_sentences(found: SampleData) -> Iterator[Sentence]:
    """The answer: what a score in the lowest band means, and one in the highest."""
    figures = found.overall.populations[0]
    known = [each for each in figures.first.bands if not math.isnan(each.likelihood_ratio.value)]
    if len(known) < 2:
        return
    first, last = known[0], known[-1]
    sentence = _(
        "The probability of being truly positive is {first} with a score {lowest}, and {last} with "
        "a score {highest}."
    )
    rows = first.post_test, last.post_test
    if by_design := is_by_design(found):
        sentence = _(
            "The likelihood ratio is {first} for a score {lowest}, and {last} for a score "
            "{highest}."
        )
        rows = first.likelihood_ratio, last.likelihood_ratio
    text = sentence.format(
        first=with_limits(rows[0], found),
        lowest=_in_a_sentence(first),
        last=with_limits(rows[1], found),
        highest=_in_a_sentence(last),
    )
    if figures.prevalence:
        text = at_prevalence(figures.prevalence, text)
    elif not by_design:
        text = _("At the prevalence here ({prevalence}), {text}").format(
            prevalence=percent(figures.first.banded.prevalence), text=without_capital(text)
        )
    if is_undermined(first.post_test, found):
        yield Sentence(at_face_value(text))
    else:
        yield Sentence(of_answered_sentence(text) if found.of_all else text, "lead")


def cutoff_sections(found: SampleData, roomy: bool) -> list[Section]:
    """Empty without cut-offs. With `abstains`, the rates are also given of all."""
    overall = found.overall
    if not overall.first.cutoffs:
        return []
    blocks = _at_each(overall, (*_RATES, *_RATIOS), roomy)
    sections = [Section("cutoffs", _("At each cut-off"), blocks)]
    if found.of_all:
        title = as_errors(_("At each cut-off"), found.of_all)
        sections.append(Section("cutoffs", title, _at_each(found.of_all, _RATES, roomy)))
    for figures in overall.populations:
        title = labelled(_("Predictive values at each cut-off"), figures.prevalence, ", ")
        sections.append(Section("cutoffs", title, _at_each(figures, _PREDICTIVE, roomy)))
    sections += [band_section(figures, found, roomy) for figures in overall.populations]
    return [replace(each, needs_title=True) for each in sections]


def _at_each(figures: Figures, names: Sequence[str], roomy: bool) -> list[Block]:
    sides = figures.first.cutoffs
    header = [_("Cut-off"), *(name_of(sides[0].metrics[name].ref) for name in names)]
    rows: list[list[Cell]] = [
        [cutoff_name(side), *(_cell(side.metrics[name], roomy) for name in names)] for side in sides
    ]
    return _tables(header, rows)


def band_section(
    figures: Figures, found: SampleData, roomy: bool, names: Sequence[str] = ()
) -> Section:
    """`names` go above the scores of each band. A band whose name is empty is left out."""
    bands = figures.first.bands
    labels = [band_name(each) for each in bands]
    if names:
        gap = "\n" if roomy else " "
        labels = [name and name + gap + scores for name, scores in zip(names, labels, strict=True)]
    header = [_("Score"), _("Positives"), _("Negatives"), _("Share")]
    header += [_("Likelihood ratio"), _("Post-test probability")]
    rows: list[list[Cell]] = [
        [
            label,
            *("" if math.isnan(n) else Count(n) for n in (band.positives, band.negatives)),
            *(_cell(row, roomy) for row in band.rows),
        ]
        for label, band in zip(labels, bands, strict=True)
        if label
    ]
    shown = [band for label, band in zip(labels, bands, strict=True) if label]
    blocks = _tables(header, rows)
    if figures is found.overall.populations[-1]:
        blocks.append(Sentence(" ".join(_notes(shown, found))))
    title = labelled(_("In each band of scores"), figures.prevalence, ", ")
    if bands[0].likelihood_ratio.is_withheld:
        title = _("{title}, at face value").format(title=title)
    elif found.labelling:
        title = _("{title}, as estimated for all the cases").format(title=title)
    return Section("cutoffs", title, blocks, needs_title=True)


def _notes(bands: Sequence[Band], found: SampleData) -> Iterator[str]:
    yield _(
        "In brackets: {interval}. The odds of a positive after the test are those before it, "
        "times the likelihood ratio."
    ).format(interval=interval_title(found))
    if any(each.post_test.estimate.reason == "empty_band" for each in bands):
        yield _("An empty band has no likelihood ratio.")
    if any(each.likelihood_ratio.value in (0, math.inf) for each in bands):
        yield _("A ratio of 0 or ∞ is no certainty: read its interval.")
    if found.of_all:
        yield _("Those with no score are in no band.")
    if not found.stated_prevalence:
        yield _(
            "Shares and probabilities hold only at the prevalence here.[[ For another "
            "population, give --prevalence.]]"
        )


def cutoffs_by_group(found: SampleData) -> Section:
    if not (found.groups and found.overall.first.cutoffs):
        return Section("cutoff-groups", "", [])
    decided = found.as_decided
    rows: list[list[Cell]] = [
        [
            "" if position else group_name(group.slice),
            cutoff_name(side),
            *(_cell(side.metrics[name], roomy=False) for name in _RATES),
        ]
        for group in shown_groups(decided)
        for position, side in enumerate(group.first.cutoffs)
    ]
    names = (name_of(found.overall.first.cutoffs[0].metrics[name].ref) for name in _RATES)
    title = _("{title}, at each cut-off").format(title=groups_title(found))
    table = Table(["", _("Cut-off"), *names], rows, "llrr")
    return Section("cutoff-groups", as_errors(title, found.of_all), [table], needs_title=True)


def cutoff_methods(found: SampleData) -> Iterator[str]:
    """What the bands are. The methods of their intervals are named with the others."""
    side = found.overall.first
    if side.cutoffs:
        yield _(
            "The score was divided into bands by these cut-offs: {cutoffs}. The likelihood ratio "
            "of a band is its share of the positives over its share of the negatives, and its "
            "post-test probability follows by Bayes' theorem."
        ).format(cutoffs=_("; ").join(map(cutoff_name, side.cutoffs)))


def roc_band_methods(found: SampleData) -> Iterator[str]:
    if not found.overall.ranked and any(each.has_band() for each in found.curves.values()):
        yield _(
            "The band of the ROC curve is pointwise: it is the envelope of the ellipses that the "
            "intervals of both rates span at each threshold."
        )


def cutoff_rows(figures: Figures) -> list[EstimateRow]:
    """Of each figure that the tables quote, one row for each method of its interval."""
    side, names = figures.first, (*_RATES, *_PREDICTIVE, *_RATIOS)
    rows = [at.metrics[name] for at in side.cutoffs for name in names if name in at.metrics]
    for band in side.bands:
        for title, row in zip(_OF_A_BAND.values(), band.rows, strict=True):
            metric = replace(row.metric, name=title, short_name=None)
            rows += [replace(row, ref=row.ref._replace(metric=metric))] * (
                row.prevalence == figures.prevalence
            )
    known = (row for row in rows if not row.estimate.is_withheld)
    return [*{(row.metric.name, row.estimate.method): row for row in known}.values()]
