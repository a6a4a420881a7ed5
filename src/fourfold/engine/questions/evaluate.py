"""How good is this classifier?"""

from dataclasses import replace
from typing import Self

from fourfold.core.figures import Figures
from fourfold.core.findings import Resolution, SampleData
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine import groups
from fourfold.engine.caveats.doubts import run_checks
from fourfold.engine.named import named_metrics
from fourfold.engine.questions.question import SampleQuestion
from fourfold.engine.rules import parse_rules
from fourfold.engine.sampling.stratifying import stratified
from fourfold.engine.scoring import with_thresholds
from fourfold.engine.study import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.text import quoted


def refuse_differences(settings: Settings) -> None:
    for option in (opt.REQUIRE, opt.REQUIRE_EACH):
        for rule in parse_rules(settings[option], settings):
            if rule.on_difference:
                message = _("{rule} is about a difference, which only compare has.")
                raise InputError(message, "bad_rule", option.name, rule=quoted(rule.text))


class Evaluate(SampleQuestion):
    kind = "evaluation"

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "Evaluate":
        sample = stratified(with_thresholds(sample, settings), settings)
        if opt.STUDY in settings:
            from fourfold.engine.sampling.across_studies import check_poolable

            check_poolable(sample, settings)
        return cls._checked(settings, run_checks(sample, settings))

    @classmethod
    def _checked(cls, settings: Settings, analysis: Analysis) -> Self:
        """A rule that can never be judged is refused now, not when it is first asked about."""
        refuse_differences(settings)
        analysis.reference  # noqa: B018
        for rule in parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings):
            analysis.sides[0].require(rule.ref.metric)
        for metric in named_metrics(settings):
            analysis.sides[0].require(metric)
        return cls(settings, analysis)

    def _find(self) -> SampleData:
        found, measures, resolution = super()._find(), self.analysis.sides[0], None
        tied = 0.0 if measures.classifier.score is None else measures.estimator.tied_share
        if step := measures.classifier.step:
            resolution = Resolution(step, tied / 2)
        found = replace(
            found,
            overall=self._with_verdicts(found.overall)
            if self.analysis.has_answers
            else found.overall,
            gaps=groups.below_the_rest(self.analysis),
            resolution=resolution,
            tied_share=tied,
        )
        if self.analysis.size.studies:
            from fourfold.engine.sampling.across_studies import across_studies

            return across_studies(found, self.analysis)
        return found

    def _with_verdicts(self, figures: Figures) -> Figures:
        stated = tuple(each.prevalence for each in figures.populations if each.prevalence)
        judged = replace(figures.first, verdicts=self.verdicts(stated))
        at_each = tuple(map(self._with_verdicts, figures.at_prevalence))
        return replace(figures, performances=(judged,), at_prevalence=at_each)
