"""How good is this classifier, at a threshold that was chosen on these very cases?"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from fourfold.core.caution import Caution
from fourfold.core.figures import ByMetric
from fourfold.core.finding import EstimateRow, RuleResult, Verdict
from fourfold.core.findings import Expected, SampleData
from fourfold.core.rule import Rule
from fourfold.core.settings import Settings
from fourfold.engine import gate
from fourfold.engine.choosing.on_new_data import OnNewData, is_corrected
from fourfold.engine.questions.evaluate import Evaluate
from fourfold.engine.questions.question import SampleQuestion
from fourfold.engine.study import Analysis
from fourfold.engine.verdicts import verdicts
from fourfold.options import table as opt
from fourfold.stats.bootstrap import Optimism


@dataclass(eq=False, repr=False)
class AtChosenThreshold(Evaluate):
    """Its answer and its verdicts rest on the figures to expect on new data."""

    # For a group or another prevalence: that of the choice, which was made on all the cases.
    inherited: Optimism | None = None

    @property
    def optimism(self) -> Optimism:
        assert self.inherited is not None
        return self.inherited

    @cached_property
    def corrected(self) -> OnNewData:
        return OnNewData(self.analysis.sides[0], self.optimism)

    @cached_property
    def _corrected_of_all(self) -> OnNewData:
        of_all = self.analysis.of_all
        return OnNewData(of_all.sides[0], self.optimism) if of_all else self.corrected

    def expected(self, apparent: EstimateRow) -> EstimateRow:
        return self.corrected.finding(apparent)

    @cached_property
    def on_new_data(self) -> ByMetric:
        """Every measure that the choice can flatter, at the stated prevalence if there is one."""
        measures, stated = self.analysis.sides[0], next(iter(self.settings[opt.PREVALENCE]), None)
        metrics = filter(is_corrected, measures.metrics_at(None))
        return {m.id: self.expected(measures.finding(m, m.applied(stated))) for m in metrics}

    @property
    def _doubts_on_rules(self) -> tuple[Caution, ...]:
        """A useless threshold gets no verdict, but a rule that it meets is still `met`."""
        return tuple(d for d in self.analysis.cautions if d.code != "no_better_than_fixed_answer")

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole or self._doubts_on_rules == self.analysis.cautions:
            return super().requirements
        analysis = replace(self.analysis, cautions=self._doubts_on_rules)
        return tuple(gate.requirements(analysis, self.settings))

    def verdicts(self, prevalences: tuple[float, ...]) -> dict[str, Verdict]:
        def find(analysis: Analysis, rule: Rule, prevalence: float | None) -> EstimateRow:
            return self._corrected_of_all.finding(analysis.finding(rule, prevalence))

        return verdicts(self.analysis, prevalences, find)

    def groups(self) -> list["AtChosenThreshold"]:
        return [
            self._part(self.settings, group, self.whole or self) for group in self.analysis.groups
        ]

    def at_prevalence(self, prevalence: float) -> "AtChosenThreshold":
        """The threshold stays the one that was chosen, for which another may now be better."""
        whole = self.whole and self.whole.at_prevalence(prevalence)
        return self._part(self.settings.having(opt.PREVALENCE, (prevalence,)), self.analysis, whole)

    def _part(
        self, settings: Settings, analysis: Analysis, whole: SampleQuestion | None
    ) -> "AtChosenThreshold":
        return AtChosenThreshold(settings, analysis, whole, inherited=self.optimism)

    def _find(self) -> SampleData:
        found, of_all = super()._find(), self._corrected_of_all
        slot = found.overall.first.classifier.slot
        probe = replace(found.probes[slot], metrics=partial(_expected_at, self))
        expected = Expected(
            self.corrected.figures(found.overall, self.expected),
            found.of_all and of_all.figures(found.of_all, of_all.finding),
            self.on_new_data,
        )
        return replace(found, probes={slot: probe}, on_new_data=expected)


def _expected_at(
    question: AtChosenThreshold, prevalence: float | None, names: tuple[str, ...]
) -> ByMetric:
    apparent = question.analysis.sides[0].findings(names, prevalence)
    return {name: question.expected(each) for name, each in apparent.items()}
