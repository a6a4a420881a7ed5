"""One page to hand on, chosen from any question's short report.

It always has every caution that undermines, and what that report opens with, up to its answer.
The main table comes next, and then whatever else there is room for.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fourfold.core.results import ResultData, SampleData
from fourfold.core.rule import Outcome, worst
from fourfold.core.table import SampleSize
from fourfold.i18n import _, ngettext
from fourfold.report import paper
from fourfold.report.blocks import Chart, Item, Section, Sentence, Table
from fourfold.report.names import about, rule_words
from fourfold.report.notation import count
from fourfold.report.outline import outline_of, title_of
from fourfold.report.sections.cautions import undermining_section
from fourfold.report.sections.methods import size_sentence
from fourfold.report.sections.requirements import gate_section
from fourfold.report.sections.verdicts import OUTCOMES
from fourfold.report.unchosen import without_the_default
from fourfold.report.writers.plain import write_text

# A page of text, less its title and the line that stands for the cautions.
_LINES = 55
_FEWEST_ROWS = 5
# Their tables support the answer, but are not it.
_ASIDES = ("choice", "requirements", "points", "labelling", "net-benefit")
# What follows the table if the cautions leave room, the most useful first.
_EXTRAS = ("net-benefit", "post-test", "verdicts", "assumption")

Fits = Callable[[Sequence[Section]], bool]


def brief(found: ResultData, with_a_chart: bool = False) -> list[Section]:
    """The chart only takes the room that is left, so every format has the same words."""
    found = without_the_default(found)
    title, sections = title_of(found), [s for s in outline_of(found).short(found) if s.blocks]
    end = next((at + 1 for at, each in enumerate(sections) if each.id == "answer"), 1)
    opening = [undermining_section(found), *(s for s in sections[:end] if s.id != "doubts")]
    opening += [_size(found), _gate(found)]
    cautions = [each for each in sections[end:] if each.id == "cautions"]
    closing = [*map(_how_many, cautions)]

    def fits(page: Sequence[Section]) -> bool:
        page = [*page, *closing]
        return paper.fits(title, page) and write_text(page).count("\n") <= _LINES

    page, main = _with_the_main_table(opening, _main_tables(found, sections), fits)
    closing = cautions if fits(page + cautions) else closing
    for name in (*["groups"] * (main == "cutoffs"), *_EXTRAS):
        extra = [each for each in sections[end:] if each.id == name]
        page += extra if fits(page + extra) else []
    if with_a_chart:
        charts = (paper.squeezed(each, title, page + closing) for each in _charts(found, main))
        page += next(([Section("chart", "", [each])] for each in charts if each), [])
    return page + closing


def _with_the_main_table(
    opening: Sequence[Section], tables: Sequence[tuple[Section, Table]], fits: Fits
) -> tuple[list[Section], str]:
    """The opening with one table, cut short if it must be; and the id of that table's section."""

    def page(section: Section | None, shown: list[Section]) -> list[Section]:
        own = [shown[0] if each is section else _with_table(each, None) for each in opening]
        return [each for each in own + shown * (section not in opening) if each.blocks]

    for section, table in tables:
        # No page has room for more, and each try lays out all that are left.
        rows = min(len(table.rows), _LINES)
        is_cut = rows < len(table.rows)
        shown = _first_rows(section, table, rows) if is_cut else _with_table(section, table)
        while rows > _FEWEST_ROWS and not fits(page(section, [shown])):
            shown = _first_rows(section, table, rows := rows - 1)
        # The first rows of the groups could leave out the weakest.
        if section.id != "groups" or rows == len(table.rows) or section is tables[-1][0]:
            return page(section, [replace(shown, needs_title=bool(shown.title))]), section.id
    return page(None, []), ""


def _size(found: ResultData) -> Section:
    """Where the cases are simply counted. Otherwise the answer says what they are."""
    if not (isinstance(found, SampleData) and found.has_intervals) or found.overall.amounts:
        return Section("size", "", [])
    size = found.overall.size
    is_plain = size == SampleSize(size.positives, size.negatives) and not found.labelling
    return Section("size", "", [Sentence(size_sentence(size), "detail")] * is_plain)


def _gate(found: ResultData) -> Section:
    """The outcome of the rules, and each one's worst."""
    gate, outcomes = gate_section(found), dict[str, list[Outcome]]()
    for judged in found.requirements:
        outcomes.setdefault(rule_words(judged.rule, opens=True), []).append(judged.outcome)
    said = _("; ").join(
        _("{rule}: {outcome}").format(rule=rule, outcome=_(OUTCOMES[_worst(each)]))
        for rule, each in outcomes.items()
    )
    if said and isinstance(found, SampleData) and found.overall.ranked:
        said = about(found.requirements[0].row.classifier, said)
    return replace(gate, blocks=[*gate.blocks, *[Sentence(said, "detail")] * bool(said)])


def _worst(outcomes: Sequence[Outcome]) -> Outcome:
    """A rule that a threshold was chosen to meet has not passed."""
    return "met" if "met" in outcomes and worst(outcomes) == "pass" else worst(outcomes)


def _how_many(cautions: Section) -> Section:
    n = sum(isinstance(block, Item) for block in cautions.blocks)
    said = ngettext(
        "The full report has {n} more caution.", "The full report has {n} more cautions.", n
    )
    return Section(cautions.id, "", [Sentence(said.format(n=count(n)), "detail")])


def _tables(sections: Sequence[Section]) -> Iterator[tuple[Section, Table]]:
    for section in sections:
        tables = (b for b in section.blocks if isinstance(b, Table) and b.kind != "matrix")
        if table := next(tables, None):
            yield section, table


def _main_tables(found: ResultData, sections: Sequence[Section]) -> list[tuple[Section, Table]]:
    """The likeliest first: that of the cut-offs, of one classifier's groups, or the first."""
    sides = found.overall.performances if isinstance(found, SampleData) else ()
    has_no_threshold = any(side.classifier.assumed_threshold for side in sides)

    def rank(pair: tuple[Section, Table]) -> tuple[bool, bool, bool]:
        name = pair[0].id
        is_an_aside = name in _ASIDES or (name == "measures" and has_no_threshold)
        return name != "cutoffs", name != "groups" or len(sides) > 1, is_an_aside

    return sorted(_tables(sections), key=rank)


def _with_table(section: Section, table: Table | None) -> Section:
    """With all its sentences, and no table but that one."""
    kept = [b for b in section.blocks if b is table or isinstance(b, Sentence | Item)]
    return replace(section, blocks=kept)


def _first_rows(section: Section, table: Table, rows: int) -> Section:
    note = _("This page has room for only the first {shown} of the table's {all} rows.")
    note = note.format(shown=count(rows), all=count(len(table.rows)))
    cut = replace(table, rows=table.rows[:rows])
    blocks = [cut if each is table else each for each in _with_table(section, table).blocks]
    return replace(section, blocks=[*blocks, Sentence(note)])


def _charts(found: ResultData, main: str) -> list[Chart]:
    """The likeliest first. That of the main measures would only repeat their table."""
    charts = [each for each in outline_of(found).charts(found) if each.in_report]
    preferred = ("time", "roc", *[main] * (main != "measures"), "fagan")
    if isinstance(found, SampleData) and found.overall.first.classifier.is_risk_model:
        preferred = ("reliability", *preferred)
    return [each for kind in preferred for each in charts if each.kind == kind] + charts[:1]
