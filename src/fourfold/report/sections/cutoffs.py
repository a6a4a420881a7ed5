"""A score at several cut-offs, and what a score in each band between them means."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Band, Figures, Performance
from fourfold.i18n import _
from fourfold.report.blocks import Block, Cell, Count, Section, Sentence, Table, ValueAndInterval
from fourfold.report.names import as_errors, group_name, interval_title, name_of, without_capital
from fourfold.report.notation import NO_BREAK, exact, interval, percent, span, value_of
from fourfold.report.population import at_prevalence, labelled
from fourfold.report.sections.cautions import at_face_value, is_undermined, of_answered_sentence
from fourfold.report.sections.subgroups import groups_title, shown_groups

_RATES = ("recall", "specificity")
_PREDICTIVE, _RATIOS = ("precision", "npv"), ("lr_positive", "lr_negative")


def band_name(band: Band) -> str:
    """Its scores, with the signs that say which bound it includes."""
    classifier = band.share.classifier
    low, high = (
        exact(classifier.at_cutoff(bound).shown_threshold)
        if bound is not None and math.isfinite(bound)
        else ""
        for bound in (band.low, band.high)
    )
    above, below = (">", "≤") if classifier.lower_is_positive else ("≥", "<")
    if low and high:
        return span(f">{low}", high) if classifier.lower_is_positive else span(low, f"<{high}")
    return NO_BREAK.join((above, low) if low else (below, high))


def _in_a_sentence(band: Band) -> str:
    is_open = band.low is None or band.high is None
    return band_name(band) if is_open else _("from {span}").format(span=band_name(band))


def cutoff_name(side: Performance) -> str:
    sign = "≤" if side.classifier.lower_is_positive else "≥"
    return f"{sign}{NO_BREAK}{exact(side.classifier.shown_threshold)}"


def with_limits(row: EstimateRow, found: SampleData) -> str:
    """Its value and its interval, for a sentence."""
    value = value_of(row.metric, row.estimate)
    if math.isnan(row.estimate.low):
        return value
    limits = _("{interval}: {limits}").format(
        interval=interval_title(found), limits=interval(row.metric, row.estimate)
    )
    return f"{value} ({limits})"


def _cell(row: EstimateRow) -> Cell:
    return ValueAndInterval(row.metric, row.estimate, "\n")


def band_sentences(found: SampleData) -> Iterator[Sentence]:
    """The answer: how far the lowest and the highest band move the probability."""
    figures = found.overall.populations[0]
    bands = figures.first.bands
    if len(known := [each for each in bands if not math.isnan(each.post_test.value)]) < 2:
        return
    first, last = known[0], known[-1]
    text = _(
        "The probability of being truly positive is {first} with a score {lowest}, and {last} with "
        "a score {highest}."
    ).format(
        first=with_limits(first.post_test, found),
        lowest=_in_a_sentence(first),
        last=with_limits(last.post_test, found),
        highest=_in_a_sentence(last),
    )
    if figures.prevalence:
        text = at_prevalence(figures.prevalence, text)
    else:
        text = _("At the prevalence here, {prevalence}: {text}").format(
            prevalence=percent(figures.first.banded.prevalence), text=without_capital(text)
        )
    if is_undermined(first.post_test, found):
        yield Sentence(at_face_value(text))
    else:
        yield Sentence(of_answered_sentence(text) if found.of_all else text, "lead")


def cutoff_sections(found: SampleData) -> list[Section]:
    """Empty without cut-offs. With `abstains`, the rates are also given of all."""
    overall = found.overall
    if not overall.first.cutoffs:
        return []
    blocks = [_cutoff_table(overall, (*_RATES, *_RATIOS))]
    sections = [Section("cutoffs", _("At each cut-off"), blocks)]
    if found.of_all:
        title = as_errors(_("At each cut-off"), found.of_all)
        sections.append(Section("cutoffs", title, [_cutoff_table(found.of_all, _RATES)]))
    for figures in overall.populations:
        title = labelled(_("Predictive values at each cut-off"), figures.prevalence, ", ")
        sections.append(Section("cutoffs", title, [_cutoff_table(figures, _PREDICTIVE)]))
    sections += [band_section(figures, found) for figures in overall.populations]
    return [replace(each, needs_title=True) for each in sections]


def _cutoff_table(figures: Figures, names: Sequence[str]) -> Table:
    sides = figures.first.cutoffs
    header = [_("Cut-off"), *(name_of(sides[0].metrics[name].ref) for name in names)]
    rows: list[list[Cell]] = [
        [cutoff_name(side), *(_cell(side.metrics[name]) for name in names)] for side in sides
    ]
    return Table(header, rows, "l" + "r" * len(names))


def band_section(figures: Figures, found: SampleData, names: Sequence[str] = ()) -> Section:
    """`names` go above the scores of each band. A band whose name is empty is left out."""
    bands = figures.first.bands
    labels = [band_name(each) for each in bands]
    if names:
        labels = [name and f"{name}\n{scores}" for name, scores in zip(names, labels, strict=True)]
    header = [_("Score"), _("Positives"), _("Negatives"), _("Share")]
    header += [_("Likelihood\nratio"), _("Post-test\nprobability")]
    rows: list[list[Cell]] = [
        [
            label,
            *("" if math.isnan(n) else Count(n) for n in (band.positives, band.negatives)),
            *map(_cell, band.rows),
        ]
        for label, band in zip(labels, bands, strict=True)
        if label
    ]
    shown = [band for label, band in zip(labels, bands, strict=True) if label]
    blocks: list[Block] = [Table(header, rows, "lrrrrr")]
    if figures is found.overall.populations[-1]:
        blocks.append(Sentence(" ".join(_notes(shown, found))))
    title = labelled(_("In each band of scores"), figures.prevalence, ", ")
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
            *(ValueAndInterval(side.metrics[n].metric, side.metrics[n].estimate) for n in _RATES),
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


def cutoff_rows(figures: Figures) -> list[EstimateRow]:
    """Of each figure that the tables quote, one row for each method of its interval."""
    side, names = figures.first, (*_RATES, *_PREDICTIVE, *_RATIOS)
    rows = [at.metrics[name] for at in side.cutoffs for name in names if name in at.metrics]
    for band in side.bands:
        titles = _("Share of a band"), _("Likelihood ratio of a band"), _("Post-test probability")
        for title, row in zip(titles, band.rows, strict=True):
            metric = replace(row.metric, name=title, short_name=None)
            rows += [replace(row, ref=row.ref._replace(metric=metric))] * (
                row.prevalence == figures.prevalence
            )
    known = (row for row in rows if not row.estimate.is_withheld)
    return [*{(row.metric.name, row.estimate.method): row for row in known}.values()]
