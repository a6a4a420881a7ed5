"""What share of these unlabelled cases is truly positive?"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fourfold.core.finding import RuleResult
from fourfold.core.kinds.rates import RATES, RateData, Validated
from fourfold.core.metric import Metric
from fourfold.core.settings import Settings
from fourfold.engine import gate
from fourfold.engine.caveats.carry_over import doubts_about, of_the_validation, remarks_about
from fourfold.engine.correcting.corrected import Corrected
from fourfold.engine.correcting.shares import Validation
from fourfold.engine.questions.question import Question
from fourfold.engine.rules import parse_rules
from fourfold.engine.study import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.stats.registry import metric_key
from fourfold.text import quoted

# A larger sample helps if it takes this much off the interval.
_WORTH_IT = 0.1
_BY_NAME = {metric_key(name): each for each in RATES.values() for name in (each.id, *each.aliases)}


def _find_rate(name: str, keyword: str | None) -> Metric:
    if metric := _BY_NAME.get(metric_key(name)):
        return metric
    message = _('Here a rule is on rate or apparent, as in "rate<=10%", and not on {name}.')
    raise InputError(message, "unknown_metric", keyword, name=quoted(name))


@dataclass(eq=False, repr=False)
class EstimateRate(Question):
    kind = "rate"

    analysis: Corrected
    # A column that has a truth for some of the cases, which is not used.
    truth_column: str | None = None
    whole: "EstimateRate | None" = None

    @staticmethod
    def check(settings: Settings) -> None:
        """What can be refused before any row is read."""
        for option in (opt.REQUIRE, opt.REQUIRE_EACH):
            for rule in parse_rules(settings[option], settings, option.name, _find_rate):
                if rule.on_difference:
                    raise InputError(
                        _("{rule} is about a difference, which only compare has."),
                        "bad_rule",
                        option.name,
                        rule=quoted(rule.text),
                    )

    @classmethod
    def of(cls, cases: Analysis, validation: Analysis, settings: Settings) -> "EstimateRate":
        if cases.confidence.classic and not (cases.design.is_plain and validation.design.is_plain):
            raise InputError(
                _(
                    "Lang and Reiczigel's interval cannot allow for weights, clusters or missing "
                    "labels. Leave out --intervals classic."
                ),
                "conflicting_options",
                "intervals",
            )
        truth_column = None
        if (ledger := cases.sample.ledger) and "truth" in ledger.columns:
            columns = dict(ledger.columns)
            truth_column = str(columns.pop("truth"))
            sample = replace(cases.sample, ledger=replace(ledger, columns=columns))
            cases = replace(cases, sample=sample)
        analysis = Corrected(cases, Validation(validation), cases.confidence)
        return cls(settings, replace(analysis, cautions=doubts_about(analysis)), truth_column)

    @property
    def paths(self) -> tuple[Path, ...]:
        return *self.analysis.cases.sample.paths, *self.analysis.validation.analysis.sample.paths

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole is None:
            return tuple(gate.requirements(self.analysis, self.settings, _find_rate))
        # As judged among the other groups, and not afresh.
        where = self.analysis.cases.slice
        return tuple(each for each in self.whole.requirements if each.finding.slice == where)

    def groups(self) -> list["EstimateRate"]:
        return [replace(self, analysis=group, whole=self) for group in self.analysis.groups]

    def findings(self, complete: bool = False) -> RateData:
        return self._found

    @cached_property
    def _found(self) -> RateData:
        analysis, cases = self.analysis, self.analysis.cases
        narrowing, width = analysis.narrowing(), analysis.rate.high - analysis.rate.low
        cautions = (d for d in analysis.cautions if d.slices is None or cases.slice in d.slices)
        return RateData(
            kind=self.kind,
            settings=self.settings,
            level=analysis.confidence.level,
            requirements=self.requirements,
            cautions=(*cautions, *remarks_about(analysis, self.truth_column)),
            overall=analysis.figures(),
            groups=tuple(group.figures() for group in analysis.groups),
            validation=self._validated(),
            ledger=cases.sample.ledger,
            design=cases.design.describe(cases.size),
            policy=cases.policy,
            narrowing=tuple(narrowing),
            helpful=tuple(n.sample for n in narrowing if n.high - n.low < (1 - _WORTH_IT) * width),
        )

    def _validated(self) -> Validated:
        validation, confidence = self.analysis.validation, self.analysis.confidence
        own = validation.analysis
        return Validated(
            validation.estimator.classifier,
            own.sides[0].counts,
            own.size,
            of_the_validation(validation.recall.estimate(confidence), self.analysis.cautions),
            of_the_validation(validation.specificity(confidence), self.analysis.cautions),
            self.analysis.beats_chance,
            own.sample.ledger,
            own.design.describe(own.size),
        )
