"""Which of these classifiers could be the best?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fourfold.core.caution import Caution
from fourfold.core.classifier import ByCost
from fourfold.core.figures import Figures
from fourfold.core.finding import RuleResult
from fourfold.core.findings import SampleData
from fourfold.core.kinds.leaderboard import Board, Entry, RankData
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.caveats.cautions import of_many
from fourfold.engine.caveats.doubts import run_checks
from fourfold.engine.contest import ComparisonWithBest
from fourfold.engine.curves import probe
from fourfold.engine.indeterminate import under_policy
from fourfold.engine.measures import Measures
from fourfold.engine.questions.evaluate import Evaluate, refuse_differences
from fourfold.engine.questions.question import Question
from fourfold.engine.rules import has_costs, parse_rules, ref_of
from fourfold.engine.scoring import with_thresholds
from fourfold.engine.study import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import idle_without
from fourfold.stats.registry import find_metric
from fourfold.text import quoted

_BESIDE = ("recall", "specificity", "precision", "roc_auc", "average_precision")
# These exist only if an option asks for them.
_ASKED_FOR = ("cost", "fbeta")
_FOR_CAUTIONS = ("youden", "log_loss")


@dataclass(eq=False, repr=False)
class Rank(Question):
    """Of all the cases, or of one group of a `whole` question."""

    kind = "leaderboard"
    analysis: Analysis
    whole: "Rank | None" = None
    position: int = 0
    # Of all the cases: the study that was examined, before unanswered cases became errors.
    answered: Analysis | None = None

    @staticmethod
    def check(settings: Settings) -> None:
        refuse_differences(settings)
        named = [find_metric(name, opt.METRIC.name) for name in settings[opt.METRIC]]
        if named and named[0].better is None:
            message = _(
                "Neither a higher nor a lower {metric} is better. Rank by another --metric."
            )
            raise InputError(message, "bad_value", "metric", metric=named[0].id)

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "Rank":
        sample = with_thresholds(sample, settings)
        analysis = run_checks(sample, settings)
        # An order must not reward skipping, so then all its figures are of all the cases.
        question = cls(settings, _decided(analysis.of_all or analysis), answered=analysis)
        analysis = question.analysis
        if opt.THRESHOLD in settings and all(each.score is None for each in sample.classifiers):
            raise idle_without(opt.THRESHOLD.name, opt.SCORE.name)
        rules = parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings)
        for side in analysis.sides:
            for ref in (question.refs[0], *(rule.ref for rule in rules)):
                _require(side, ref.metric)
        for ref in question.refs:
            if not any(side.applies(ref.metric) for side in analysis.sides):
                _require(analysis.sides[0], ref.metric)
        for side in analysis.sides:
            _refuse_a_default_threshold(side, question.refs[0].metric)
        if not question.contest.merits[question.contest.order[0]] > -math.inf:
            analysis.sides[0].refuse_if_withheld(question.refs[0], question.contest.prevalence)
            raise InputError(
                _(
                    "{metric} is undefined or infinite for every classifier, as when the truth, or "
                    "each fold, has only one class. Rank by another --metric."
                ),
                "unavailable_metric",
                "metric",
                metric=question.refs[0].id,
            )
        return question

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.analysis.sample.paths

    @cached_property
    def refs(self) -> tuple[MetricRef, ...]:
        classifiers = self.analysis.sample.classifiers
        scored = all(each.score is not None for each in classifiers)
        usual = "roc_auc" if scored else "balanced_accuracy"
        if has_costs(self.settings) and not (
            scored and any(c.assumed_threshold for c in classifiers)
        ):
            usual = "cost"
        metrics = dict.fromkeys(map(find_metric, self.settings[opt.METRIC] or (usual,)))
        return tuple(ref_of(metric, self.settings) for metric in metrics)

    @cached_property
    def contest(self) -> ComparisonWithBest:
        if self.whole:
            studies = [each.groups[self.position] for each in self.whole.contest.studies]
        else:
            studies = self.analysis.apart()
        stated = next(iter(self.settings[opt.PREVALENCE]), None)
        return ComparisonWithBest(studies, self.refs[0], self.refs[0].metric.applied(stated))

    @cached_property
    def evaluations(self) -> list["Ranked"]:
        """Of each classifier, in the order given."""
        wholes = self.whole.evaluations if self.whole else [None] * len(self.contest.studies)
        pairs = enumerate(zip(self.contest.as_reported, wholes, strict=True))
        return [Ranked(self.settings, *pair, board=self, position=at) for at, pair in pairs]

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        return self.evaluations[self.contest.order[0]].requirements

    @cached_property
    def groups(self) -> list["Rank"]:
        return [
            Rank(self.settings, group, self, at) for at, group in enumerate(self.analysis.groups)
        ]

    def findings(self, complete: bool = False) -> RankData:
        return self._complete if complete else self._brief

    @cached_property
    def _brief(self) -> RankData:
        named = [ref.id for ref in self.refs]
        board = self._board((*named, *_BESIDE, *_ASKED_FOR, *_FOR_CAUTIONS))
        shown = (
            named
            if len(named) > 1
            else [*named, *_BESIDE[: 3 if self.analysis.has_answers else None]]
        )
        present = {name for entry in board.entries for name in entry.metrics}
        return RankData(
            kind=self.kind,
            settings=self.settings,
            level=self.analysis.confidence.level,
            requirements=self.requirements,
            cautions=of_many(board, self.analysis, [*self._abstentions, *self._latest()]),
            of_those_answered=self._of_those_answered(),
            upsets=tuple(g.analysis.slice for g in self.groups if self._is_upset(g.contest)),
            ledger=self.analysis.sample.ledger,
            design=self.analysis.design.describe(self.analysis.size),
            command="rank",
            implied=self.options,
            refs=tuple(
                ref_of(find_metric(name), self.settings)
                for name in dict.fromkeys((*shown, *_ASKED_FOR))
                if name in present
            ),
            prevalence=self.contest.prevalence,
            overall=board,
            groups=tuple(group._board((named[0],)) for group in self.groups),
        )

    @cached_property
    def _complete(self) -> RankData:
        groups = tuple(group._board(()) for group in self.groups)
        return replace(self._brief, overall=self._board(()), groups=groups)

    def _is_upset(self, group: ComparisonWithBest) -> bool:
        leader, tests = self.contest.order[0], len(self.groups) * (len(group.studies) - 1)
        is_beaten = leader not in group.could_be_best
        return (
            is_beaten
            and group.behind_best[leader].p / 2 < (1 - self.analysis.confidence.level) / tests
        )

    @property
    def _abstentions(self) -> list[Caution]:
        run_checks = (self.whole or self).answered
        cautions = run_checks.cautions if run_checks else ()
        return [each for each in cautions if each.code == "abstains" and each.undermines]

    def _latest(self) -> list[Caution]:
        if not self.analysis.sample.calendar:
            return []
        from fourfold.engine.in_use.latest import latest_period_differs, shifts
        from fourfold.engine.in_use.series import Periods

        studies = (self.contest.studies[at] for at in self.contest.order)
        series = [each for analysis in studies for each in Periods(analysis).series]
        return list(latest_period_differs(shifts(series), several=True))

    def _of_those_answered(self) -> Figures | None:
        if not (self.answered and self._abstentions):
            return None
        sides, ref = self.answered.sides, self.refs[0]
        found = (s.performance(self.contest.prevalence, [ref.id]) for s in sides)
        return Figures(
            self.analysis.slice, self.contest.prevalence, self.answered.size, tuple(found)
        )

    def _board(self, only: tuple[str, ...]) -> Board:
        contest = self.contest

        def entry(at: int) -> Entry:
            analysis = self.evaluations[at].analysis
            return Entry(
                analysis.figures(self.settings[opt.PREVALENCE], only),
                at in contest.could_be_best,
                contest.behind_best[at],
                analysis.confidence.level,
                self.evaluations[at].requirements,
                probe(analysis.sides[0]),
            )

        return Board(self.analysis.slice, self.analysis.size, tuple(map(entry, contest.order)))

    @property
    def options(self) -> dict[str, list[str]]:
        thresholds = [
            f"{each.name}={ByCost() if each.cut_by_cost else each.threshold!r}"
            for each in self.analysis.sample.classifiers
            if each.threshold is not None and not each.assumed_threshold
        ]
        return {"metric": [ref.id for ref in self.refs], "threshold_for": thresholds}


@dataclass(eq=False, repr=False, kw_only=True)
class Ranked(Evaluate):
    board: Rank
    position: int

    def _find(self) -> SampleData:
        alone, options = self.analysis.sides[0].classifier, self.board.options
        return replace(super()._find(), alone=alone, command="rank", implied=options)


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
        side.require(metric)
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
