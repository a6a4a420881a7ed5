"""The report on many classifiers."""

from collections.abc import Iterator
from dataclasses import replace

from fourfold.core.kinds.leaderboard import Board, Entry, RankData
from fourfold.core.rule import worst
from fourfold.core.sample import Dimension, Slice
from fourfold.i18n import _
from fourfold.report import shapes
from fourfold.report.blocks import Chart, Section, Sentence
from fourfold.report.document import figures_of, required
from fourfold.report.long_table import flat_estimates, folders_of, rows_of
from fourfold.report.names import names_of
from fourfold.report.notation import count, stated
from fourfold.report.outline import Outline, Row, pictures
from fourfold.report.sections import standings
from fourfold.report.sections.cautions import cautions_section, undermining_section
from fourfold.report.sections.named_metrics import thresholds_section
from fourfold.report.sections.provenance import (
    input_section,
    left_out_section,
    which_group,
)
from fourfold.report.sections.requirements import requirements_section


def _sections(found: RankData) -> Iterator[Section]:
    yield from (
        undermining_section(found),
        Section("part", "", [*map(Sentence, which_group(found.overall.slice))]),
    )
    yield from (left_out_section(found), standings.leader_section(found))
    yield from (standings.standings_section(found), standings.beside_section(found))
    yield thresholds_section([e.figures for e in found.overall.entries[: standings.MOST_SHOWN]])
    yield standings.judged_section(found)
    yield requirements_section(found)
    yield from (standings.group_boards_section(found), cautions_section(found))


def _on_a_page(found: RankData, _interactive: bool) -> Iterator[Section]:
    from fourfold.report.sections.command import command_of, with_the_command
    from fourfold.report.sections.methods import (
        about_intervals,
        sampling_sentences,
        subgroup_sentence,
    )

    yield from _sections(found)
    yield from (pictures(_charts(found)), input_section(found))
    size, entries = found.overall.size, found.overall.entries
    shown = [entries[0].metrics.get(ref.id) for ref in standings.refs_shown(found)]
    sentences = [
        _(
            "{n} classifiers were ranked by {metric} on the same cases (truly positive: "
            "{positives}; truly negative: {negatives}). One could be the best unless another beat "
            "it in a one-sided paired test at {chance} divided by the number of its rivals. The "
            "intervals of the first are widened in the same way (Bonferroni)."
        ).format(
            n=count(len(entries)),
            metric=names_of(found.refs[:1]),
            positives=count(size.positives),
            negatives=count(size.negatives),
            chance=stated(1 - found.level),
        ),
        *about_intervals(
            _("Two-sided {level} intervals use {methods}."),
            filter(None, shown),
            level=stated(found.level),
        ),
    ]
    sentences += sampling_sentences(found)
    sentences += (
        subgroup_sentence(each.slice, len(found.groups), found.settings)
        for each in found.groups[:1]
    )
    yield with_the_command(sentences, command_of(found))


def _charts(found: RankData) -> list[Chart]:
    from fourfold.report.charts.rivals import rank_charts

    return list(rank_charts(found))


def _entry(entry: Entry) -> shapes.Contender:
    shown: shapes.Contender = {
        "name": entry.classifier.name,
        "could_be_best": entry.could_be_best,
        "behind_best": entry.behind_best,
        "level": entry.level,
        **figures_of(entry.figures, with_thresholds=True),  # type: ignore[typeddict-item]
    }
    if entry.requirements:
        shown["outcome"] = worst(judged.outcome for judged in entry.requirements)
        shown["requirements"] = [*map(required, entry.requirements)]
    return shown


def _body(found: RankData) -> shapes.Body:
    body: shapes.Body = {}
    if key := found.overall.slice.key:
        body["part"] = {"key": key}
    if found.ledger:
        body["input"] = found.ledger
    body["sample"], body["metric"] = found.overall.size, found.refs[0].id
    body["classifiers"] = [*map(_entry, found.overall.entries)]
    if answered := found.of_those_answered:
        body["of_those_answered"] = {
            side.classifier.name: side.metrics[found.refs[0].id].estimate
            for side in answered.performances
        }
    if found.groups:
        body["groups"] = [
            {
                "key": each.slice.key,
                "sample": each.size,
                "classifiers": [*map(_entry, each.entries)],
            }
            for each in found.groups
        ]
    return body


def _of_a_board(found: RankData, board: Board, sides: dict[str, str]) -> Iterator[Row]:
    for entry in board.entries:
        name = entry.classifier.name
        for row in rows_of(entry.figures, None):
            estimate = row.estimate
            if entry.level != found.level and estimate.low < estimate.high:
                # The table has no column for the level.
                estimate = replace(estimate, method=f"{estimate.method}_widened")
            yield row._replace(side=sides[name], estimate=estimate)
        yield Row(
            name, sides[name], board.slice, found.prevalence, "behind_best", entry.behind_best
        )


def _rows(found: RankData, _only_at: float | None) -> Iterator[Row]:
    names = Dimension("classifier", tuple(each.classifier.name for each in found.overall.entries))
    folders = folders_of([Slice((names,), (at,)) for at in range(len(names.levels))])
    sides = {str(where.key[names.name]): name.split("/")[1] for where, name in folders.items()}
    for board in (found.overall, *found.groups):
        yield from _of_a_board(found, board, sides)


def _flat(found: RankData, _only_at: float | None) -> dict[str, float]:
    folders = {found.overall.slice: "", **folders_of([each.slice for each in found.groups])}
    return flat_estimates(_rows(found, None), folders, None)


OUTLINE = Outline[RankData](
    title=lambda _found: _("Ranking of classifiers"),
    body=_body,
    brief=lambda found: [*_sections(found), input_section(found)],
    full=_on_a_page,
    charts=_charts,
    rows=_rows,
    flat=_flat,
)
