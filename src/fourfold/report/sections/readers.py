"""Each reader of a reader study, and the study's part of the methods."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.table import Figures
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Section,
    Sentence,
    Table,
    Value,
    ValueAndInterval,
    without_limits,
)
from fourfold.report.names import group_name, name_of, side_name
from fourfold.report.notation import count

_MOST_READERS, _MOST_RANKED = 30, 5


def readers_section(found: SampleData, refs: Sequence[MetricRef] = ()) -> Section:
    """`refs` are the metrics to show, where the question has its own."""
    overall = found.overall
    if not overall.readers:
        return Section("readers", "", [])
    refs = [ref for ref in refs or _shown(found) if ref.id in overall.readers[0].leading]
    named = [(group_name(each.slice), each) for each in overall.readers[:_MOST_READERS]]
    named.append((_("Mean"), replace(overall, at_prevalence=())))
    blocks: list[Block] = (
        [_side_by_side(ref, named) for ref in refs]
        if overall.performances[1:]
        else [_alone(refs, named)]
    )
    said = [_("A reader's own interval is about that reader alone.")] * (not overall.ranked)
    if len(overall.readers) > _MOST_READERS:
        sentence = _("Only the first {n} readers are listed. The JSON and CSV formats have all.")
        said.append(sentence.format(n=count(_MOST_READERS)))
    if overall.first.counts and not overall.ranked:
        said += [*_of_unlike_cases(found)] or [
            _(
                "Counts elsewhere are those of the mean reader on all the cases. A mean of the "
                "readers' predictive values may differ a little from what those counts give."
            )
        ]
    blocks += [Sentence(" ".join(said))] if said else []
    return Section("readers", _("Reader by reader"), blocks, needs_title=True)


def _of_unlike_cases(found: SampleData) -> Iterator[str]:
    shares = {own.size.positives / own.size.total for own in found.overall.readers}
    if len(shares) > 1 and found.overall.first.counts:
        yield _(
            "Prevalence differs between the readers, so predictive values and the like follow "
            "from the counts of the mean reader."
        )


def _shown(found: SampleData) -> list[MetricRef]:
    # A reader's own figures are at the sample's prevalence only.
    if found.primary_differences and not found.primary_differences[0].prevalence:
        return list(dict.fromkeys(each.ref for each in found.primary_differences))
    own = found.overall.leading
    return [own[name].ref for name in ("recall", "specificity", "roc_auc") if name in own]


def _cases(own: Figures) -> Count:
    return Count(own.size.clusters or own.size.total)


def _alone(refs: Sequence[MetricRef], named: Sequence[tuple[str, Figures]]) -> Table:
    rows: list[list[Cell]] = [
        [name, _cases(own), *(ValueAndInterval(r.metric, own.leading[r.id].estimate) for r in refs)]
        for name, own in named
    ]
    return Table([_("Reader"), _("Cases"), *map(name_of, refs)], rows, "lr" + "l" * len(refs))


def _side_by_side(ref: MetricRef, named: Sequence[tuple[str, Figures]]) -> Table:
    def row(name: str, own: Figures) -> Iterator[Cell]:
        yield from (name, _cases(own))
        for side in own.performances[:_MOST_RANKED]:
            yield Value(ref.metric, without_limits(side.metrics[ref.id].estimate))
        if own.compared:
            yield ValueAndInterval(ref.metric, own.differences[ref.id].estimate)

    whole = named[-1][1]
    sides = [side_name(side.classifier) for side in whole.performances[:_MOST_RANKED]]
    header = [name_of(ref), _("Cases"), *sides, *[_("Difference")] * whole.compared]
    align = "lr" + "r" * len(sides) + "l" * whole.compared
    return Table(header, [[*row(*each)] for each in named], align)


def reader_methods(found: SampleData) -> Iterator[str]:
    if not (size := found.overall.size).readers:
        return
    yield _("The number of readers is {readers}, and that of their reads {reads}.").format(
        readers=count(size.readers), reads=count(size.reads or 0)
    )
    yield _(
        "Readers and cases were both treated as random, in Obuchowski and Rockette's model with "
        "Hillis's degrees of freedom. The covariances between readers come from each case's "
        "influence, which for the AUC is DeLong's method. Each measure is the mean of the readers' "
        "own, except that ratios and figures at a stated prevalence follow from their mean table, "
        "and calibration from all their reads together. Each reader's own intervals treat the "
        "cases alone as random."
    )
    yield from _of_unlike_cases(found)
    if found.settings[opt.INTERVALS] != "classic" and any(
        c.code == "few_readers" for c in found.cautions
    ):
        yield _("With so few readers, the degrees of freedom were reduced to keep the coverage.")
