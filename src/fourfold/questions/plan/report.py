"""The report on the size of a study."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.i18n import _, ngettext
from fourfold.options import table as opt
from fourfold.options.settings import confidence_of
from fourfold.questions.plan.analysis import Goal, PlanData
from fourfold.questions.plan.options import MARGIN, POWER, ROC_AUC
from fourfold.report.blocks import (
    Block,
    Cell,
    Count,
    Interval,
    Section,
    Sentence,
    StatedShare,
    Table,
)
from fourfold.report.names import name_of, names_of, rule_words, without_capital
from fourfold.report.notation import count, difference, percent, plain, stated
from fourfold.report.outline import Outline, register
from fourfold.report.quoted import note_described
from fourfold.report.sections.command import command_line, with_the_command
from fourfold.report.sections.methods import METHODS
from fourfold.stats.registry import METRICS


def plan_section(found: PlanData) -> Section:
    return Section("answer", "", list(_blocks(found)))


def _blocks(found: PlanData) -> Iterator[Block]:
    goals, positives, negatives = found.goals, found.positives, found.negatives
    needed = (
        ngettext("{n} positive", "{n} positives", positives).format(n=count(positives)),
        ngettext("{n} negative", "{n} negatives", negatives).format(n=count(negatives)),
    )
    classes = [text for at, text in enumerate(needed) if any(g.by_class[at] for g in goals)]
    yield Sentence(_("Cases needed: {classes}.").format(classes=", ".join(classes)), "lead")
    if found.prevalence:
        sentence = _(
            "At a prevalence of {prevalence}, that takes {total} cases in all, on average. "
            "Go on until each class has its number."
        )
        yield Sentence(
            sentence.format(prevalence=stated(found.prevalence), total=count(found.total))
        )
    level = stated(found.level)
    header = [_("Goal"), _("Expected"), _("Cases"), _("{level} interval then").format(level=level)]
    rows: list[list[Cell]] = [
        [
            _goal(goal, found),
            _expected(goal),
            " + ".join(map(count, goal.by_class)) if all(goal.by_class) else Count(goal.cases),
            Interval(METRICS[goal.metric], Estimate(goal.expected, goal.low, goal.high)),
        ]
        for goal in goals
    ]
    yield Table(header, rows, "lrrl")
    yield from (_unevenness(goal) for goal in goals if (goal.cases_for_each_side or 0) > goal.cases)
    yield Sentence(" ".join(_methods(found)))
    yield Sentence(_("This assumes independent cases. Several from one patient count for less."))


def _methods(found: PlanData) -> Iterator[str]:
    classic = confidence_of(found.settings).classic
    if rates := [goal for goal in found.goals if goal.metric != "roc_auc"]:
        method = METHODS["clopper_pearson" if classic else "wilson"]
        yield _("The intervals are by {method}, at the expected value.").format(method=_(method))
        if any(goal.rule for goal in rates):
            yield _("The power is exact, from the binomial law.")
    if areas := [goal for goal in found.goals if goal.metric == "roc_auc"]:
        yield _(
            "The AUC's interval is by {method}, with the variance that Hanley and McNeil give for "
            "the expected value. A rating scale with few steps may need more cases."
        ).format(method=_(METHODS["delong" if classic else "delong_newcombe"]))
        if any(goal.rule for goal in areas):
            yield _("Its power is approximate, from a beta distribution with that variance.")
        if not found.prevalence:
            yield _("Its classes are taken to be equal.[[ If they are not, give --prevalence.]]")


def methods_section(found: PlanData) -> Section:
    goals = (
        _("{goal} (expected: {value})").format(
            goal=without_capital(_goal(goal, found)), value=_expected(goal)
        )
        for goal in found.goals
    )
    said = _(
        "The study was sized for these goals, with two-sided {level} intervals and independent "
        "cases: {goals}."
    ).format(level=stated(found.level), goals=_("; ").join(goals))
    for goal in found.goals:
        note_described(METRICS[goal.metric], Estimate(goal.expected))
    total = _("The total is what gives those numbers, on average, at a prevalence of {prevalence}.")
    more = [total.format(prevalence=stated(found.prevalence))] if found.prevalence else []
    own = opt.RECALL, opt.SPECIFICITY, ROC_AUC, MARGIN, POWER
    asked = {each.name: found.settings[each] for each in own if each in found.settings}
    command = command_line("plan", [], asked, found)
    return with_the_command([said, *_methods(found), *more], command)


def _expected(goal: Goal) -> Cell:
    return StatedShare(goal.expected) if METRICS[goal.metric].percent else plain(goal.expected)


def _unevenness(goal: Goal) -> Sentence:
    metric = METRICS[goal.metric]
    sentence = _(
        "The margin is half the interval's width: for {metric}, the limits are at {below} and "
        "{above}. To have both within {margin}, it takes {n} instead of {fewer}."
    )
    return Sentence(
        sentence.format(
            metric=names_of([MetricRef(metric)]),
            below=difference(metric, goal.low - goal.expected),
            above=difference(metric, goal.high - goal.expected),
            margin=stated(goal.margin or 0),
            n=count(goal.cases_for_each_side or 0),
            fewer=count(goal.cases),
        )
    )


def _goal(goal: Goal, found: PlanData) -> str:
    if goal.margin is None:
        return _("Prove {rule}, with a power of {power}").format(
            rule=rule_words(found.rules[str(goal.rule)]), power=percent(goal.power or 0)
        )
    metric = METRICS[goal.metric]
    return _("{metric}, with a margin of {margin}").format(
        metric=name_of(MetricRef(metric)), margin=(stated if metric.percent else plain)(goal.margin)
    )


class PlanKeys(TypedDict):
    positives: int
    negatives: int
    total: int
    goals: Sequence[Goal]


def _keys(found: PlanData) -> PlanKeys:
    sizes = found.positives, found.negatives, found.total
    return {"positives": sizes[0], "negatives": sizes[1], "total": sizes[2], "goals": found.goals}


register(
    PlanData,
    Outline(
        title=lambda _found: _("Size of a study"),
        short=lambda found: [plan_section(found)],
        full=lambda found, _interactive: [plan_section(found), methods_section(found)],
        charts=lambda _found: [],
        keys=_keys,
    ),
)
