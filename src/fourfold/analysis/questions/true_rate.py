"""What share of these unlabelled cases is truly positive?"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fourfold.analysis import gate
from fourfold.analysis.caveats.carry_over import doubts_about, of_the_validation, remarks_about
from fourfold.analysis.correcting.corrected import Corrected
from fourfold.analysis.correcting.shares import Validation
from fourfold.analysis.questions.question import Question
from fourfold.analysis.rules import parse_rules
from fourfold.analysis.study import Study
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.finding import Judgement
from fourfold.model.kinds.rates import RATES, RateFindings, Validated
from fourfold.model.metric import Metric
from fourfold.model.settings import Settings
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

    study: Corrected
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
    def of(cls, cases: Study, validation: Study, settings: Settings) -> "EstimateRate":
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
        study = Corrected(cases, Validation(validation), cases.confidence)
        return cls(settings, replace(study, doubts=doubts_about(study)), truth_column)

    @property
    def paths(self) -> tuple[Path, ...]:
        return *self.study.cases.sample.paths, *self.study.validation.study.sample.paths

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        if self.whole is None:
            return tuple(gate.requirements(self.study, self.settings, _find_rate))
        # As judged among the other groups, and not afresh.
        where = self.study.cases.slice
        return tuple(each for each in self.whole.requirements if each.finding.slice == where)

    def groups(self) -> list["EstimateRate"]:
        return [replace(self, study=group, whole=self) for group in self.study.groups]

    def findings(self, complete: bool = False) -> RateFindings:
        return self._found

    @cached_property
    def _found(self) -> RateFindings:
        study, cases = self.study, self.study.cases
        narrowing, width = study.narrowing(), study.rate.high - study.rate.low
        doubts = (d for d in study.doubts if d.slices is None or cases.slice in d.slices)
        return RateFindings(
            kind=self.kind,
            settings=self.settings,
            level=study.confidence.level,
            requirements=self.requirements,
            cautions=(*doubts, *remarks_about(study, self.truth_column)),
            overall=study.figures(),
            groups=tuple(group.figures() for group in study.groups),
            validation=self._validated(),
            ledger=cases.sample.ledger,
            design=cases.design.describe(cases.size),
            policy=cases.policy,
            narrowing=tuple(narrowing),
            helpful=tuple(n.sample for n in narrowing if n.high - n.low < (1 - _WORTH_IT) * width),
        )

    def _validated(self) -> Validated:
        validation, confidence = self.study.validation, self.study.confidence
        own = validation.study
        return Validated(
            validation.estimator.classifier,
            own.sides[0].counts,
            own.size,
            of_the_validation(validation.recall.estimate(confidence), self.study.doubts),
            of_the_validation(validation.specificity(confidence), self.study.doubts),
            self.study.beats_chance,
            own.sample.ledger,
            own.design.describe(own.size),
        )
