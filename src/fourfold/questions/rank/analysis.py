"""Many classifiers on the same cases, in order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any, Self

from fourfold.core.caution import Caution
from fourfold.core.classifier import ByCost
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.results import SampleData, Timeline
from fourfold.core.row import EstimateRow
from fourfold.core.rule import RuleResult
from fourfold.core.sample import Sample, Slice
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable, Figures, Standing
from fourfold.engine.analysis import Analysis
from fourfold.engine.cautions import run_checks
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.measures import Measures
from fourfold.engine.rules import all_rules, named_metrics, ref_of
from fourfold.engine.series import Periods
from fourfold.engine.strata import stratified
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.trends import timeline
from fourfold.engine.unanswered import under_policy
from fourfold.engine.yes_no import YesNoAnalysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import has_costs, idle_without
from fourfold.progress import advancing
from fourfold.questions.evaluate.analysis import Evaluate
from fourfold.questions.rank.comparison_with_best import ComparisonWithBest
from fourfold.stats.registry import METRICS
from fourfold.text import quoted

_BESIDE = ("recall", "specificity", "precision", "roc_auc", "average_precision")


# These exist only if an option asks for them.
_ASKED_FOR = ("cost", "fbeta")


# Where unanswered cases stand as errors, these would blame the answers that were given.
_FROM_ERRORS = frozenset({"certain_and_wrong", "score_reversed", "classes_reversed"})


# As many as a chart has lines for.
_MOST_FOLLOWED = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class RankData(SampleData):
    # The first orders the classifiers, and a report shows the others beside it.
    refs: tuple[MetricRef, ...]
    # The stated prevalence at which they are ordered.
    prevalence: float | None
    # The groups in which the overall leader is beaten, allowing for their number.
    upsets: tuple[Slice, ...]
    # With the caution `abstains`, the table counts each unanswered case as an error. These do not.
    of_those_answered: tuple[EstimateRow, ...]


@dataclass(eq=False, repr=False, kw_only=True)
class Rank(YesNoComputation):
    kind, command, data_type = "leaderboard", "rank", RankData

    # The analysis that was checked, before unanswered cases became errors.
    answered: Analysis
    # Of a group, among those of the whole.
    position: int = 0

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> Self:
        sample = stratified(with_thresholds(sample, settings))
        answered = run_checks(YesNoAnalysis.of(sample, settings))
        # An order must not reward skipping, so then all its figures are of all the cases.
        rank = cls(settings, _decided(answered.deciding), answered=answered)
        sides = rank.analysis.sides
        if opt.THRESHOLD in settings and all(each.score is None for each in sample.classifiers):
            raise idle_without(opt.THRESHOLD.name, opt.SCORE.name)
        refs = [rank.refs[0], *(rule.ref for _keyword, rule in all_rules(settings))]
        for side, ref in product(sides, refs):
            _require(side, ref.metric)
        for ref in rank.refs:
            if not any(side.applies(ref.metric) for side in sides):
                _require(sides[0], ref.metric)
        for side in sides:
            _refuse_a_default_threshold(side, rank.refs[0].metric)
        if not rank.standings.merits[rank.standings.order[0]] > -math.inf:
            sides[0].refuse_if_withheld(rank.refs[0], rank.standings.prevalence)
            _refuse_unlabelled_strata(sides[0])
            raise InputError(
                _(
                    "{metric} is undefined or infinite for every classifier, as when the truth, or "
                    "each fold, has only one class. Rank by another --metric."
                ),
                "unavailable_metric",
                "metric",
                metric=rank.refs[0].id,
            )
        return rank

    @cached_property
    def refs(self) -> tuple[MetricRef, ...]:
        classifiers = self.analysis.sample.classifiers
        scored = all(each.score is not None for each in classifiers)
        usual = "roc_auc" if scored else "balanced_accuracy"
        is_unchosen = scored and any(each.assumed_threshold for each in classifiers)
        if has_costs(self.settings) and not is_unchosen:
            usual = "cost"
        metrics = named_metrics(self.settings) or [METRICS[usual]]
        return tuple(ref_of(metric, self.settings) for metric in metrics)

    @cached_property
    def standings(self) -> ComparisonWithBest:
        if isinstance(self.whole, Rank):
            analyses = [each.groups[self.position] for each in self.whole.standings.analyses]
        else:
            analyses = self.analysis.apart()
        stated = next(iter(self.prevalences), None)
        return ComparisonWithBest(analyses, self.refs[0], self.refs[0].metric.applied(stated))

    @cached_property
    def contenders(self) -> list["Ranked"]:
        """The evaluation of each classifier, in the order given."""
        analyses, asked_as = self.standings.as_reported, (self.command, self.implied)
        wholes = self.whole.contenders if isinstance(self.whole, Rank) else [None] * len(analyses)
        return [
            Ranked(self.settings, analysis, whole, asked_as=asked_as, rank=self, position=at)
            for at, (analysis, whole) in enumerate(zip(analyses, wholes, strict=True))
        ]

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        return self.contenders[self.standings.order[0]].requirements

    @property
    def checked(self) -> tuple[Caution, ...]:
        return self.answered.cautions

    @property
    def judged(self) -> Analysis:
        return self.contenders[self.standings.order[0]].judged

    @cached_property
    def _groups(self) -> list[Self]:
        return [
            replace(self, analysis=group, whole=self, position=at)
            for at, group in enumerate(self.analysis.groups)
        ]

    def groups(self) -> Sequence[Self]:
        return self._groups

    @property
    def implied(self) -> Mapping[str, Any]:
        thresholds = [
            f"{each.name}={ByCost() if each.cut_by_cost else each.threshold!r}"
            for each in self.analysis.sample.classifiers
            if each.is_cut and not each.assumed_threshold
        ]
        return {"metric": [ref.id for ref in self.refs], "threshold_for": thresholds}

    def figures(self, prevalences: tuple[float, ...]) -> Figures:
        ranked = [self.contenders[at] for at in self.standings.order]
        figures = _side_by_side([each.figures(prevalences) for each in ranked])
        sides = zip(figures.performances, ranked, strict=True)
        return replace(
            figures, performances=tuple(replace(s, standing=c.standing) for s, c in sides)
        )

    def table(self) -> EstimateTable:
        def fill() -> None:
            for analysis in self.standings.analyses:
                analysis.fill(self.prevalences)

        groups = tuple(group.figures(self.prevalences) for group in advancing(self._groups))
        return EstimateTable(self.figures(self.prevalences), groups, fill=fill)

    def timeline(self) -> Timeline | None:
        analyses = [self.standings.analyses[at] for at in self.standings.order]
        if not (found := timeline(analyses, self.prevalences)):
            return None
        by_period = (Periods(each).whole.groups for each in analyses[:_MOST_FOLLOWED])
        periods = (
            _side_by_side([each.figures(self.prevalences) for each in period])
            for period in islice(zip(*by_period, strict=True), len(found.periods))
        )
        return replace(found, periods=tuple(periods))

    @property
    def _abstentions(self) -> list[Caution]:
        return [c for c in self.answered.cautions if c.counts_the_unanswered]

    def cautions(self, found: SampleData) -> tuple[Caution, ...]:
        listed = super().cautions(found)
        if self._abstentions:
            listed = tuple(c for c in listed if c.undermines or c.code not in _FROM_ERRORS)
        return *self._abstentions, *listed

    def fields(self) -> dict[str, Any]:
        named, stated = [ref.id for ref in self.refs], self.standings.prevalence
        beside = () if len(named) > 1 else _BESIDE[: 3 if self.analysis.has_answers else None]
        present = {n: ref for side in self.analysis.sides for n, ref in side.refs(None).items()}
        shown = dict.fromkeys((*named, *beside, *_ASKED_FOR))
        answered = self.answered.sides if self._abstentions and not self.whole else ()
        return super().fields() | {
            "named": (),
            "watches_groups": False,
            "refs": tuple(present[name] for name in shown if name in present),
            "prevalence": stated,
            "upsets": tuple(g.analysis.slice for g in self._groups if self._is_upset(g.standings)),
            "of_those_answered": tuple(side.row(self.refs[0], stated) for side in answered),
        }

    def _is_upset(self, group: ComparisonWithBest) -> bool:
        leader, tests = self.standings.order[0], len(self._groups) * (len(group.analyses) - 1)
        chance = (1 - self.analysis.confidence.level) / tests
        return leader not in group.could_be_best and group.behind_best[leader].p / 2 < chance


@dataclass(eq=False, repr=False, kw_only=True)
class Ranked(Evaluate):
    """One classifier of a ranking."""

    rank: Rank
    position: int

    @cached_property
    def standing(self) -> Standing:
        standings, side = self.rank.standings, self.analysis.sides[0]
        behind = standings.behind_best[self.position]
        return Standing(
            self.position in standings.could_be_best,
            EstimateRow(
                side.classifier,
                side.slice,
                standings.prevalence,
                standings.ref,
                behind,
                "behind_best",
            ),
            self.analysis.confidence.level,
            self.position == standings.order[0],
            self.requirements,
        )

    @property
    def judged(self) -> Analysis:
        """Beside the other classifiers, since a row that one of them lacks is no case."""
        whole = self.rank.answered
        own = (each for each in (whole, *whole.groups) if each.slice == self.analysis.slice)
        return next(own).only(self.position)

    def figures(self, prevalences: tuple[float, ...]) -> Figures:
        """In a group's ranking, with the ratios and gaps that its rules are judged on."""
        figures = super().figures(prevalences)
        if not (self.rank.whole and self.whole and self.analysis.against):
            return figures
        judged = self.whole.analysis.groups[self.rank.position].figures(prevalences)
        return _with_relations(figures, judged)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"alone": self.analysis.sides[0].classifier}


def _with_relations(figures: Figures, source: Figures) -> Figures:
    side = replace(figures.first, ratios=source.first.ratios, gaps=source.first.gaps)
    stated = map(_with_relations, figures.at_prevalence, source.at_prevalence)
    return replace(figures, performances=(side,), at_prevalence=tuple(stated))


def _side_by_side(each: Sequence[Figures]) -> Figures:
    """The figures of several classifiers on one slice, as one part of the table."""
    stated = zip(*(figures.at_prevalence for figures in each), strict=True)
    return replace(
        each[0],
        performances=tuple(figures.first for figures in each),
        at_prevalence=tuple(map(_side_by_side, stated)),
        readers=tuple(map(_side_by_side, zip(*(f.readers for f in each), strict=True))),
    )


def _refuse_unlabelled_strata(side: Measures) -> None:
    if side.estimator.unknown:
        raise InputError(
            _(
                "Among the cases with some combination of answers, none has a label, so nothing "
                "tells the order. Label some of them, picked at random; or name with "
                "--labelled-by the column that decided who got a label."
            ),
            "missing_values",
            "labelled_by",
        )


def _decided(analysis: Analysis) -> Analysis:
    """With its policy applied, since each classifier is then taken apart from the others."""
    if analysis.policy is None:
        return analysis
    return replace(analysis, sample=under_policy(analysis.sample, analysis.policy), policy=None)


def _refuse_a_default_threshold(side: Measures, metric: Metric) -> None:
    if side.classifier.rests_on_a_default(metric):
        raise InputError(
            _(
                "An order by {metric} depends on where the scores of {name} are cut, and no "
                "threshold was given. Give --threshold, such as 0.5 or by-cost, or --threshold-for."
            ),
            "missing_option",
            "threshold",
            metric=metric.id,
            name=quoted(side.classifier.name),
        )


def _require(side: Measures, metric: Metric) -> None:
    try:
        side.ref(metric)
    except InputError as error:
        if error.option == "threshold":
            message = _(
                "The scores of {name} are not probabilities, so {metric} needs their threshold. "
                "Give it with --threshold-for."
            )
        elif error.option == "score":
            message = _("{name} has no scores, or no probabilities, so it has no {metric}.")
        else:
            raise
        keyword = "threshold_for" if error.option == "threshold" else "metric"
        name = quoted(side.classifier.name)
        raise InputError(message, error.code, keyword, name=name, metric=metric.id) from None
