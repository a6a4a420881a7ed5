"""What --explain adds to a report: the working of each table of four cells that it rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fourfold.core.confusion import Table
from fourfold.core.results import ResultData, SampleData
from fourfold.core.table import Figures, Performance
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import Section, Sentence
from fourfold.report.names import about, as_errors, fitting, leading
from fourfold.report.notation import count, exact, stated
from fourfold.report.population import labelled, of_the_sample, population_for
from fourfold.report.sections.on_new_data import marked
from fourfold.report.working import Working, cell_symbols, work_out, written
from fourfold.stats.registry import COUNT_METRICS, MAIN
from fourfold.text import printable

_FEWEST_CASES, _FEWEST_OF_A_CLASS = 1000, 100
# The sections that close a report, after its figures.
_CLOSING = ("cautions", "mistakes", "input", "methods")


@dataclass(frozen=True)
class WorkedTable:
    """One classifier's four cells, on some cases at some prevalence, and what follows from them."""

    title: str
    side: Performance
    # The class that is set against the rest, where there are many.
    label: str | None
    prevalence: float | None
    is_of_all: bool
    cells: Table
    # Where the cells come from, unless they were simply counted.
    origin: str
    workings: dict[str, Working]


def worked_tables(found: ResultData) -> list[WorkedTable]:
    """Of all the cases or of each class, but not of each group; in a ranking, of the first."""
    if not (found.settings[opt.EXPLAIN] and isinstance(found, SampleData)):
        return []
    every = [name for name in (*leading(), *COUNT_METRICS) if not COUNT_METRICS[name].is_amount]
    names = fitting((*leading(), *MAIN) if found.overall.by_class else every)
    parts = filter(None, (*(found.overall.classes or [found.overall]), found.of_all))
    return [table for figures in parts for table in _tables(found, figures, names)]


def _tables(found: SampleData, figures: Figures, names: Sequence[str]) -> Iterator[WorkedTable]:
    has_own_costs = opt.COST_FN_COLUMN in found.settings or opt.COST_FP_COLUMN in found.settings
    is_of_all = figures is found.of_all
    label = figures.slice.level if found.overall.by_class and not is_of_all else None
    populations = [(each, each.prevalence) for each in (figures, *figures.at_prevalence)]
    if not found.has_intervals:  # published rates are already at the first prevalence
        populations[:2] = [(figures, found.stated_prevalence)]
    for position, own in enumerate(figures.performances[: 1 if figures.ranked else None]):
        can_be_moved = own.has_a_table and figures.size.has_both_classes
        # The sum of several studies gives none of the pooled figures.
        is_counted = own.counts is not None and (figures.size.studies or 0) <= 1
        if not (is_counted if own.shares is None else can_be_moved):
            continue
        for there, prevalence in populations if can_be_moved else populations[:1]:
            side, cells = there.performances[position], Table.of(*own.table)
            are_shares = bool(prevalence) or own.shares is not None
            if are_shares:
                cells = _in_a_round_number(cells.at_prevalence(prevalence))
            rows = (side.metrics[name] for name in names if name in side.metrics)
            shown, workings = work_out(cells, rows, ["cost"] * has_own_costs)
            origin = [*_caveats(found, own, is_of_all), _source(found, own)]
            origin += [_population(cells, shown, prevalence)] if are_shares else []
            title = _title(label, prevalence) if are_shares else of_the_sample(_title(label), found)
            title = title if own.has_a_table else _("{title}, at face value").format(title=title)
            title = as_errors(title, is_of_all)
            title = about(own.classifier, title) if len(figures.performances) > 1 else title
            said = " ".join(filter(None, origin))
            yield WorkedTable(title, side, label, prevalence, is_of_all, shown, said, workings)


def _in_a_round_number(shares: Table) -> Table:
    rarer = min(shares.positives, shares.negatives) / shares.total
    return shares.scaled(population_for(rarer, _FEWEST_CASES, _FEWEST_OF_A_CLASS) / shares.total)


def _title(label: str | None, prevalence: float | None = None) -> str:
    if label is None:
        return labelled(_("The working"), prevalence, ", ")
    return _("The working for {name} against the rest").format(name=printable(label))


def _caveats(found: SampleData, side: Performance, is_of_all: bool) -> Iterator[str]:
    is_excluding = found.indeterminate and found.indeterminate.policy == "exclude"
    if (found.of_all or is_excluding) and not is_of_all:
        yield _("Only the rows with a yes or a no are counted here.")
    if side.classifier.assumed_threshold:
        assumed = _("The counts are at a threshold of {threshold}, which nobody chose.")
        yield assumed.format(threshold=exact(side.classifier.threshold))


def _source(found: SampleData, side: Performance) -> str:
    if side.shares is not None:
        pooled = _("These figures are for the typical study.")
        return pooled if found.overall.size.studies else ""
    if found.labelling:
        return _("The counts are estimates, which allow for the rows that were not checked.")
    if opt.WEIGHT in found.settings:
        return _("The counts are sums of weights.")
    if found.overall.size.readers:
        return _("The counts are those of the mean reader.")
    if (repeats := found.overall.size.repeats or 1) > 1:
        return _("Counts are means over {n} repeats, which add no case.").format(n=count(repeats))
    return ""


def _population(cells: Table, shown: Table, prevalence: float | None) -> str:
    symbols, size, positives = cell_symbols(), count(round(cells.total)), count(cells.positives)
    listed = (f"{symbols[name]} = {written(n)}" for name, n in shown._asdict().items())
    if prevalence:
        positives = f"{positives} ({stated(prevalence)})"
    return _(
        "Out of {n} cases, {positives} are positive. Its recall and specificity then give, on "
        "average: {cells}."
    ).format(n=size, positives=positives, cells=_("; ").join(listed))


def with_working(sections: list[Section], found: ResultData) -> list[Section]:
    """The sections of a report, with the working after its figures if that was asked for."""
    if not (found.settings[opt.EXPLAIN] and isinstance(found, SampleData)):
        return sections
    at = len(sections)
    while at and sections[at - 1].id in _CLOSING:
        at -= 1
    return [*sections[:at], *(marked(each, found) for each in _sections(found)), *sections[at:]]


def _sections(found: SampleData) -> Iterator[Section]:
    if not (tables := worked_tables(found)):
        why = _("There is no working, since these figures do not come from four counts.")
        yield Section("working", _("The working"), [Sentence(why)], needs_title=True)
    for table in tables:
        said = [Sentence(_legend(found))] if table is tables[0] else []
        said += [Sentence(table.origin)] if table.origin else []
        for each in table.workings.values():
            said += [Sentence(each.equation), Sentence(each.sentence, "detail")]
        yield Section("working", table.title, said, needs_title=True)


def _legend(found: SampleData) -> str:
    legend = _(
        "TP and TN are the true positives and negatives, FP and FN the false ones, and n is their "
        "sum."
    )
    if found.on_new_data:
        legend += " " + _("The figures to expect on new data come from resampling instead.")
    return legend
