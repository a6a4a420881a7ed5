"""A leaderboard: which classifiers could be the best, and how far behind the others are."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NotRequired, TypedDict

from fourfold.core.caution import Severity
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.rule import worst
from fourfold.core.table import Figures, Performance, Standing
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.rank.analysis import RankData
from fourfold.report.blocks import (
    Block,
    Cell,
    Chart,
    Count,
    Interval,
    Section,
    Sentence,
    Table,
    Value,
    without_limits,
)
from fourfold.report.names import (
    about,
    fitting,
    group_name,
    interval_title,
    name_of,
    names_of,
    side_name,
)
from fourfold.report.notation import count, exact, figure, percent, stated, value_of
from fourfold.report.outline import Outline, register, roc_and_pictures
from fourfold.report.population import at_prevalence
from fourfold.report.sections.answer import follow_up
from fourfold.report.sections.cautions import (
    agreement_note,
    at_face_value,
    cautions_section,
    undermining_section,
)
from fourfold.report.sections.command import command_of, with_the_command
from fourfold.report.sections.costs import by_cost_sentences, stakes, totals_sentences
from fourfold.report.sections.differences import has_a_rule_at_the_default
from fourfold.report.sections.fairness import reference_section
from fourfold.report.sections.indeterminate import POLICIES
from fourfold.report.sections.labelling import labelling_section, true_rate_sentences
from fourfold.report.sections.methods import (
    about_intervals,
    follow_up_methods,
    sampling_sentences,
    subgroup_sentence,
)
from fourfold.report.sections.named_metrics import thresholds_section
from fourfold.report.sections.provenance import (
    design_sentences,
    input_section,
    left_out_section,
    mistakes_section,
    which_group,
)
from fourfold.report.sections.readers import readers_section
from fourfold.report.sections.requirements import requirements_section
from fourfold.report.sections.runs import identical_runs
from fourfold.report.sections.subgroups import groups_title, last_periods, which_are_shown
from fourfold.report.sections.verdicts import OUTCOMES
from fourfold.text import listed


def _sections(found: RankData) -> Iterator[Section]:
    shown = found.overall.performances[:MOST_SHOWN]
    yield from (
        undermining_section(found),
        Section("part", "", [*map(Sentence, which_group(found.overall.slice))]),
    )
    yield from (left_out_section(found), leader_section(found))
    yield from (standings_section(found), beside_section(found))
    yield thresholds_section([found.overall.only(side.classifier) for side in shown])
    yield judged_section(found)
    yield requirements_section(found)
    yield readers_section(found, found.refs[:1])
    yield from (labelling_section(found), group_boards_section(found), reference_section(found))
    yield from (cautions_section(found), mistakes_section(found))


def _on_a_page(found: RankData, _interactive: bool) -> Iterator[Section]:
    roc, pictures = roc_and_pictures(_charts(found))
    for section in _sections(found):
        yield from (section, roc) if section.id == "standings" else (section,)
    yield from (pictures, input_section(found))
    size, entries = found.overall.size, found.overall.as_used.performances
    shown = [entries[0].metrics.get(ref.id) for ref in refs_shown(found)]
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
    yield with_the_command([*sentences, *follow_up_methods(found)], command_of(found))


def _charts(found: RankData) -> list[Chart]:
    from fourfold.questions.rank.charts import rank_charts  # loads Matplotlib

    return list(rank_charts(found))


MOST_SHOWN = 20
_MOST_NAMED = 5


def _named(entries: Sequence[Performance], most: int = _MOST_NAMED) -> str:
    names = [side_name(entry.classifier) for entry in entries[:most]]
    return ", ".join(names + [f"... (+{len(entries) - most})"] * (len(entries) > most))


def _either(entries: Sequence[Performance]) -> str:
    if len(entries) > _MOST_NAMED:
        return _("any of {n} others").format(n=count(len(entries)))
    if len(entries) < 2:
        return _named(entries)
    return _named(entries[:-1]) + _(" or ") + _named(entries[-1:])


def leader_section(found: RankData) -> Section:
    ref, entries = found.refs[0], found.overall.as_used.performances
    first, rivals = entries[0], [entry for entry in entries[1:] if standing_of(entry).could_be_best]
    estimate = first.metrics[ref.id].estimate
    values = {
        "n": count(len(entries)),
        "name": side_name(first.classifier),
        "metric": names_of([ref]),
        "value": figure(ref.metric, estimate.value),
        "rivals": _either(rivals),
    }
    if not standing_of(first).could_be_best:
        said = _("They cannot be ranked here, since {metric} is undefined or infinite for all.")
        return Section("answer", "", [Sentence(said.format(**values), "open")])
    if entries[1].metrics[ref.id].value == estimate.value:
        said = _(
            "Of {n} classifiers, {name} ties for first on {metric} ({value}), and is listed first "
            "only by its name. It or {rivals} could be the best."
        )
    elif rivals:
        said = _(
            "Of {n} classifiers, {name} comes first on {metric} ({value}), but {rivals} could also "
            "be the best."
        )
    else:
        said = _(
            "Of {n} classifiers, {name} is the best on {metric} ({value}): its lead is more than "
            "chance explains."
        )
    if any(math.isnan(entry.metrics[ref.id].value) for entry in entries):
        said += " " + _("That leaves aside those for which it is undefined.")
    said = at_prevalence(found.prevalence, said.format(**values))
    doubts = (each for each in found.cautions if each.code != "abstains")
    doubted = any(
        c.undermines_figure(Severity.NO_WINNER, ref.metric, found.overall.slice) for c in doubts
    )
    blocks = [Sentence(at_face_value(said)) if doubted else Sentence(said, "lead")]
    if answered := found.of_those_answered:
        figures = (
            about(row.classifier, value_of(ref.metric, row.estimate))
            for row in answered[:MOST_SHOWN]
        )
        sentence = _(
            "That is of all, as are the tables. Of those answered by every one: {figures}."
        )
        blocks.append(Sentence(sentence.format(figures=_("; ").join(figures))))
    if any(each.code == "default_threshold" for each in found.cautions):
        sentence = _("Figures at a threshold of 0.5, which is only a default, decide nothing.")
        if has_a_rule_at_the_default(found):
            sentence = _(
                "The requirements are judged at a threshold of 0.5, which is only a default."
            )
        blocks.append(Sentence(sentence))
    blocks += [
        *identical_runs(found),
        *agreement_note(),
        *follow_up(found),
        *true_rate_sentences(found),
    ]
    blocks += map(Sentence, design_sentences(found, beside_the_answer=True))
    return Section("answer", "", blocks)


def standings_section(found: RankData) -> Section:
    return Section("standings", _("Leaderboard"), list(_standings(found)))


def _standings(found: RankData) -> Iterator[Block]:
    ref, entries = found.refs[0], found.overall.as_used.performances
    rows: list[list[Cell]] = []
    for entry in entries[:MOST_SHOWN]:
        estimate, behind = entry.metrics[ref.id].estimate, standing_of(entry).behind_best.estimate
        gap: list[Cell] = [Value(ref.metric, behind), Interval(ref.metric, behind)]
        rows.append(
            [
                side_name(entry.classifier),
                Value(ref.metric, estimate),
                Interval(ref.metric, estimate, mark="*" * (entry is entries[0])),
                *(["", ""] if entry is entries[0] else gap),
                _("yes") if standing_of(entry).could_be_best else _("no"),
            ]
        )
    header = ["", name_of(ref), interval_title(found), _("Behind by"), _("Interval")]
    yield Table([*header, _("Could\nbe best")], rows, "lrlrll")
    note = _("* Coming first flatters it, so its intervals are at {level}.")
    yield Sentence(note.format(level=percent(standing_of(entries[0]).level)))
    if len(entries) > MOST_SHOWN:
        note = _("These are the first {shown} of {all}. The JSON output has them all.")
        yield Sentence(note.format(shown=count(MOST_SHOWN), all=count(len(entries))))


def refs_shown(found: RankData) -> list[MetricRef]:
    asked = len(found.settings[opt.METRIC])
    return [ref for at, ref in enumerate(found.refs) if at < asked or fitting([ref.id])]


def beside_section(found: RankData) -> Section:
    """The other measures, each classifier's threshold, and how it fares under the rules."""
    entries, refs = found.overall.as_used.performances[:MOST_SHOWN], refs_shown(found)[1:]
    cut = any(entry.classifier.is_cut for entry in entries)
    judged = bool(found.requirements)
    rows: list[list[Cell]] = []
    for entry in entries:
        metrics = entry.metrics
        values = (
            Value(ref.metric, without_limits(metrics[ref.id].estimate)) if ref.id in metrics else ""
            for ref in refs
        )
        outcome = _(OUTCOMES[worst(each.outcome for each in standing_of(entry).requirements)])
        rows.append(
            [side_name(entry.classifier), *[_alerts_at(entry)] * cut, *values, *[outcome] * judged]
        )
    header = ["", *[_("Alerts at")] * cut, *map(name_of, refs), *[_("Rules")] * judged]
    align = "l" + "l" * cut + "r" * len(refs) + "l" * judged
    blocks: list[Block] = [Table(header, rows, align)] if len(header) > 1 else []
    changed = [ref for ref in refs if ref.metric.depends_on_prevalence]
    if changed and (prevalences := found.settings[opt.PREVALENCE]):
        note = _("The figures for {metrics} are at a prevalence of {prevalence}.")
        blocks.append(
            Sentence(note.format(metrics=names_of(changed), prevalence=stated(prevalences[0])))
        )
    sides = found.overall.performances[:MOST_SHOWN]
    for cost in (ref for ref in found.refs if ref.id == "cost"):
        said = stakes(cost, found), *totals_sentences(sides), *by_cost_sentences(sides, found)
        blocks += map(Sentence, said)
    if policy := found.settings[opt.INDETERMINATE_AS]:
        note = _('Indeterminate results follow the policy "{policy}".')
        blocks.append(Sentence(note.format(policy=_(POLICIES[policy]))))
    return Section("others", _("Other measures"), blocks)


def _alerts_at(entry: Performance) -> str:
    classifier = entry.classifier
    if classifier.has_own_thresholds:
        return _("by cost")
    if math.isnan(classifier.cut):
        return "" if classifier.threshold is None else exact(classifier.threshold)
    return ("≤" if classifier.lower_is_positive else "≥") + exact(classifier.shown_threshold)


def judged_section(found: RankData) -> Section:
    name = side_name(found.overall.as_used.performances[0].classifier)
    said = _("The outcome of the rules, and so the exit code, is that of {name}.").format(name=name)
    return Section("judged", "", [Sentence(said)] if found.requirements else [])


def group_boards_section(found: RankData) -> Section:
    if not found.groups:
        return Section("groups", "", [])
    ref, leader = found.refs[0], found.overall.as_used.performances[0].classifier.slot

    def keeps_the_leader(board: Figures) -> bool:
        contenders = [
            entry.classifier.slot
            for entry in board.as_used.performances
            if standing_of(entry).could_be_best
        ]
        return leader in contenders or not contenders

    def row(board: Figures) -> list[Cell]:
        first, *others = board.as_used.performances
        value = first.metrics[ref.id].value
        return [
            group_name(board.slice),
            Count(board.size.total),
            "" if math.isnan(value) else side_name(first.classifier),
            Value(ref.metric, Estimate(value)),
            _named([entry for entry in others if standing_of(entry).could_be_best], 3),
        ]

    boards = last_periods(found) or found.groups
    if len(boards) > MOST_SHOWN:
        boards = tuple(sorted(boards, key=keeps_the_leader)[:MOST_SHOWN])
    header = [_("Group"), _("Cases"), _("First"), name_of(ref), _("Could also be best")]
    blocks: list[Block] = [Table(header, [*map(row, boards)], "lrlrl")]
    note = _("Each group is ranked by itself, so among many groups one may stand out by chance.")
    if upsets := found.upsets:
        note = _(
            "In {groups}, the overall leader is beaten by more than chance explains, even among "
            "so many groups."
        ).format(groups=listed(map(group_name, upsets), 5))
    picked = _(
        "These are {shown} of {all} groups, starting with those where the overall leader is "
        "beaten. The JSON output has them all."
    )
    blocks += [Sentence(note), *which_are_shown(found, boards, picked)]
    return Section("groups", groups_title(found), blocks, needs_title=True)


def standing_of(side: Performance) -> Standing:
    assert side.standing
    return side.standing


class RankKeys(TypedDict):
    metric: Annotated[str, "The one that orders the classifiers."]
    of_those_answered: NotRequired[
        Annotated[
            Mapping[str, Estimate], "In a ranking that counts them so: the metric without them."
        ]
    ]


def _keys(found: RankData) -> RankKeys:
    keys: RankKeys = {"metric": found.refs[0].id}
    if rows := found.of_those_answered:
        keys["of_those_answered"] = {row.classifier.name: row.estimate for row in rows}
    return keys


register(
    RankData,
    Outline(
        title=lambda _found: _("Ranking of classifiers"),
        short=lambda found: [*_sections(found), input_section(found)],
        full=_on_a_page,
        charts=_charts,
        keys=_keys,
    ),
)
