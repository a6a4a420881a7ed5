"""The user's rules, and how each fared."""

import math
from collections.abc import Iterator, Sequence

from fourfold.core.results import ResultData, SampleData
from fourfold.core.rule import MoreNeeded, Outcome, RuleResult
from fourfold.i18n import N_, _, ngettext
from fourfold.options import table as opt
from fourfold.report.blocks import Block, Cell, Interval, Section, Sentence, Table, Value
from fourfold.report.names import group_name, interval_title, rule_words
from fourfold.report.notation import count, figure, percent, stated
from fourfold.report.sections.verdicts import OUTCOMES
from fourfold.text import printable

_MOST_ROWS, _MOST_CAPS, _MOST_ADVICE = 24, 5, 3
_WORST_FIRST = ("fail", "no_data", "unproven", "pass", "met")
_OF_GROUPS = (
    N_("* Alone it would fail, but among so many groups that may be chance (Holm)."),
    N_(
        "No group alone is shown to break {rule}, but all of them together do, so at least one "
        "does."
    ),
)
_OF_CLASSES = (
    N_("* Alone it would fail, but among so many checks that may be chance (Holm)."),
    N_("No check alone is shown to break {rule}, but their mean does, so at least one does."),
)


def requirements_section(found: ResultData, with_outcome: bool = True) -> Section:
    outcome = gate_section(found).blocks if with_outcome else []
    blocks = [*outcome, *_blocks(found)] if found.requirements else []
    return Section("requirements", _("Requirements"), blocks)


def gate_section(found: ResultData) -> Section:
    """A rule that a threshold was chosen to meet is no gate."""
    is_gate = any(not judged.row.classifier.tuned for judged in found.requirements)
    is_gate |= any(judged.latest and judged.outcome == "no_data" for judged in found.requirements)
    is_gate |= found.outcome == "unproven" and found.settings[opt.ALLOW_UNPROVEN]
    is_undermined = any(judged.undermined_by for judged in found.requirements)
    said = gate_sentence(found.outcome, is_undermined, found.settings[opt.ALLOW_UNPROVEN])
    return Section("gate", "", [said, *_latest(found)] if is_gate else [])


def _latest(found: ResultData) -> Iterator[Sentence]:
    """Which period each rule of --require-latest was judged in."""
    periods: dict[tuple[str | None, bool], dict[str, None]] = {}
    for judged in (judged for judged in found.requirements if judged.latest):
        where = judged.row.slice
        periods.setdefault((where.period, where.is_partial), {})[rule_words(judged.rule)] = None
    for (period, is_partial), rules in periods.items():
        said = _("The latest period for {rules} is that of {period}.")
        if is_partial:
            said = _("The latest period for {rules} is that of {period}, covered only in part.")
        yield Sentence(said.format(rules=_("; ").join(rules), period=period))
    groups = found.groups if periods and isinstance(found, SampleData) else ()
    sizes = (g.size for g in groups if g.slice.dimensions[0].calendar and not g.slice.period)
    if undated := sum(size.positives + size.negatives for size in sizes):
        said = _("That leaves out the results with no date ({n}), which may be the newest.")
        yield Sentence(said.format(n=count(undated)), "open")


def _blocks(found: ResultData) -> Iterator[Block]:
    shown: Sequence[RuleResult] = found.requirements
    of_classes = any(judged.row.slice.group != judged.row.slice for judged in shown)
    if len(shown) > _MOST_ROWS:
        if of_classes:
            shown = sorted(shown, key=_room)
        caps_alone = all(judged.rule.ref.metric.is_amount for judged in shown)
        shown = sorted(shown, key=_worst_first)[: _MOST_CAPS if caps_alone else _MOST_ROWS]
    yield _table(shown, found)
    if len(shown) < len(found.requirements):
        yield Sentence(
            _(
                "These are {shown} of {all} checks, worst first. The JSON output has them all."
            ).format(shown=count(len(shown)), all=count(len(found.requirements)))
        )
    lucky, pooled = map(_, _OF_CLASSES if of_classes else _OF_GROUPS)
    if any(judged.fails_alone for judged in shown):
        yield Sentence(lucky)
    for judged in (judged for judged in shown if judged.pooled):
        yield Sentence(pooled.format(rule=rule_words(judged.rule)))
    if any(judged.undermined_by for judged in shown):
        yield Sentence(_("** It cannot be proven, given the caution above."))
    if any(judged.row.estimate.reason == "no_heavy_rows" for judged in shown):
        yield Sentence(
            _("A group that has none of the heavily weighted rows gets no interval on its scores.")
        )
    advice = [_advice(judged, judged.more_needed) for judged in shown if judged.more_needed]
    yield from map(Sentence, advice[:_MOST_ADVICE])
    for judged in shown:
        if (resampled := judged.out_of_bag) and not math.isnan(resampled.rate):
            sentence = _(
                "{rule} held for the cases left out in {rate} of resamples; "
                "expect {value} on new data."
            )
            metric, prevalence = judged.row.metric, judged.row.prevalence
            value = resampled.value
            if metric.id in ("alerts", "alert_rate") and metric.applied(prevalence) is None:
                sentence = _(
                    "{rule} would hold about {rate} of the time on as much new data; expect "
                    "{value}."
                )
            yield Sentence(
                sentence.format(
                    rule=rule_words(judged.rule, opens=True),
                    rate=percent(resampled.rate),
                    value=figure(metric, round(value) if metric.is_amount else value),
                )
            )


def _room(judged: RuleResult) -> float:
    """By how much its value is on the right side of the bound."""
    return 0.0 if judged.outcome == "no_data" else -float(judged.rule.shortfall(judged.row.value))


def _worst_first(judged: RuleResult) -> tuple[int, float]:
    excess = judged.rule.shortfall(judged.row.value) if judged.rule.ref.metric.is_amount else 0
    return _WORST_FIRST.index(judged.outcome), -excess


def gate_sentence(outcome: Outcome, is_undermined: bool, allows_unproven: bool) -> Sentence:
    if outcome == "fail":
        return Sentence(_("The requirements are not met."), "fail")
    if outcome == "no_data":
        return Sentence(_("No requirement fails, but there is no data to judge them all."), "open")
    if is_undermined:
        return Sentence(_("No requirement fails, but a caution leaves some unproven."), "open")
    if outcome == "unproven" and allows_unproven:
        return Sentence(
            _("The run goes through, since nothing is shown to fail; but not all is proven."),
            "open",
        )
    if outcome == "unproven":
        return Sentence(_("No requirement fails, but not all are proven."), "open")
    return Sentence(_("The requirements are met."), "pass")


def _scope(judged: RuleResult) -> str:
    where, prevalence = judged.row.slice, judged.row.prevalence
    parts = [group_name(where)] if where.dimensions else []
    if judged.latest:
        parts = [_("{period} (latest)").format(period=parts[0])]
    if prevalence is not None:
        parts.append(_("prevalence {share}").format(share=stated(prevalence)))
    return ", ".join(parts)


def _table(judgements: Sequence[RuleResult], found: ResultData) -> Table:
    scoped = any(map(_scope, judgements))
    whole = _("Summary estimate") if opt.STUDY in found.settings else _("All")
    rows: list[list[Cell]] = [
        [
            printable(judged.rule.text),
            *([_scope(judged) or whole] if scoped else []),
            _(OUTCOMES[judged.outcome])
            + "*" * judged.fails_alone
            + "**" * bool(judged.undermined_by),
            Value(judged.row.metric, judged.row.estimate, (judged.rule.bound,)),
            Interval(judged.row.metric, judged.row.estimate, (judged.rule.bound,)),
        ]
        for judged in judgements
    ]
    header = [
        _("Rule"),
        *[_("For")] * scoped,
        _("Outcome"),
        _("Value"),
        interval_title(found, found.level_of_rules),
    ]
    return Table(header, rows, "l" * scoped + "llrl")


def _advice(judged: RuleResult, more: MoreNeeded) -> str:
    scope = _scope(judged)
    return ngettext(
        "If the estimate holds, about {cases} more case would settle {rule} "
        "(positives among them: {positives}).",
        "If the estimate holds, about {cases} more cases would settle {rule} "
        "(positives among them: {positives}).",
        more.cases,
    ).format(
        cases=count(more.cases),
        positives=count(more.positives),
        rule=rule_words(judged.rule) + (f" [{scope}]" if scope else ""),
    )
