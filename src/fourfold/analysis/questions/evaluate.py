"""How good is this classifier?"""

from dataclasses import replace
from typing import Self

from fourfold.analysis import groups
from fourfold.analysis.caveats.doubts import examined
from fourfold.analysis.named import named_metrics
from fourfold.analysis.questions.question import SampleQuestion
from fourfold.analysis.rules import parse_rules
from fourfold.analysis.sampling.stratifying import stratified
from fourfold.analysis.scoring import with_thresholds
from fourfold.analysis.study import Study
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.figures import Figures
from fourfold.model.findings import Resolution, SampleFindings
from fourfold.model.sample import Sample
from fourfold.model.settings import Settings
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
            from fourfold.analysis.sampling.across_studies import check_poolable

            check_poolable(sample, settings)
        return cls._checked(settings, examined(sample, settings))

    @classmethod
    def _checked(cls, settings: Settings, study: Study) -> Self:
        """A rule that can never be judged is refused now, not when it is first asked about."""
        refuse_differences(settings)
        study.reference  # noqa: B018
        for rule in parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings):
            study.sides[0].require(rule.ref.metric)
        for metric in named_metrics(settings):
            study.sides[0].require(metric)
        return cls(settings, study)

    def _find(self) -> SampleFindings:
        found, measures, resolution = super()._find(), self.study.sides[0], None
        tied = 0.0 if measures.classifier.score is None else measures.estimator.tied_share
        if step := measures.classifier.step:
            resolution = Resolution(step, tied / 2)
        found = replace(
            found,
            overall=self._with_verdicts(found.overall) if self.study.has_answers else found.overall,
            gaps=groups.below_the_rest(self.study),
            resolution=resolution,
            tied_share=tied,
        )
        if self.study.size.studies:
            from fourfold.analysis.sampling.across_studies import across_studies

            return across_studies(found, self.study)
        return found

    def _with_verdicts(self, figures: Figures) -> Figures:
        stated = tuple(each.prevalence for each in figures.populations if each.prevalence)
        judged = replace(figures.first, verdicts=self.verdicts(stated))
        at_each = tuple(map(self._with_verdicts, figures.at_prevalence))
        return replace(figures, performances=(judged,), at_prevalence=at_each)
