"""The two thresholds, the three zones that they make, and what to expect of them on new data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

from fourfold.core.classifier import Classifier
from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.row import ByMetric
from fourfold.core.rule import Rule, RuleResult
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.analysis import Analysis
from fourfold.engine.cautions import run_checks
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.cutoffs import at_cutoff
from fourfold.engine.measures import require_labels
from fourfold.engine.rules import parse_rules
from fourfold.engine.strata import stratified
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.verdicts import is_balanced
from fourfold.engine.withholding import unless_undermined
from fourfold.engine.yes_no import YesNoAnalysis
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.threshold.analysis import answered_by, shortened
from fourfold.questions.threshold.out_of_bag import OnNewData
from fourfold.questions.threshold.search import Search
from fourfold.questions.zones.options import RULE_IN, RULE_OUT
from fourfold.questions.zones.search import NONE, ZoneSearch
from fourfold.stats.bootstrap import Optimism
from fourfold.stats.registry import METRICS
from fourfold.stats.sorted_scores import Sweep
from fourfold.text import quoted

_DEFAULTS = {RULE_OUT: "recall.value>=0.95", RULE_IN: "specificity.value>=0.95"}
# The metrics that say how safe each zone is. Its rules are on these, and `on_new_data` has them.
_SAFETY = {
    RULE_OUT: ("recall", "npv", "lr_negative", "false_negative_rate"),
    RULE_IN: ("specificity", "precision", "lr_positive", "false_positive_rate"),
}


def rules_of(settings: Settings) -> list[list[Rule]]:
    """Those for ruling out, and those for ruling in. Raises for one that cannot serve."""
    if len(settings[opt.PREVALENCE]) > 1:
        message = _("A threshold is chosen for one population. Give --prevalence once.")
        raise InputError(message, "bad_value", "prevalence")
    if opt.PRED in settings and not (
        settings[opt.SCORE_TYPE] == "confidence" or settings[opt.PARTLY_LABELLED]
    ):
        message = _(
            "Here, --pred serves only --score-type confidence and --partly-labelled. Add one, "
            "or leave it out."
        )
        raise InputError(message, "missing_option", "score_type")
    both = [parse_rules(settings[o] or [text], settings, o.name) for o, text in _DEFAULTS.items()]
    for (each, names), rules in zip(_SAFETY.items(), both, strict=True):
        signs = {name: METRICS[name].better == "higher" for name in names}
        for rule in (r for r in rules if signs.get(r.ref.id) != r.at_least or r.on_difference):
            raise InputError(
                _("{rule} does not limit the errors of that zone. Give {option} one of: {rules}."),
                "bad_rule",
                each.name,
                rule=quoted(rule.text),
                option=option(each.name),
                rules=", ".join(name + (">=" if up else "<=") for name, up in signs.items()),
            )
    return both


class Side(NamedTuple):
    """Ruling out, or ruling in, as it was chosen on all the cases."""

    rules: list[Rule]
    # Where no threshold meets the rules, the one that comes nearest.
    threshold: float
    is_met: bool
    optimism: Optimism


class Zone(NamedTuple):
    """What the report says of one side."""

    # None if no threshold meets its rules.
    threshold: float | None
    rules: Sequence[Rule]
    by_default: bool
    on_new_data: ByMetric
    # With the caution `abstains`: the same, with each unanswered case as an error.
    of_all: ByMetric


@dataclass(frozen=True, eq=False, kw_only=True)
class ZonesData(SampleData):
    rule_out: Zone
    rule_in: Zone

    @property
    def crossed(self) -> bool:
        return self.rule_out.threshold == self.rule_in.threshold is not None


class ZonesAnalysis(YesNoAnalysis):
    band_names = ("clear", "review", "block")


@dataclass(eq=False, repr=False)
class ChooseZones(YesNoComputation):
    kind, command, data_type = "zones", "zones", ZonesData
    sides: tuple[Side, ...] = ()

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "ChooseZones":
        sample = stratified(with_thresholds(sample, settings), by_scores=False)
        scored = replace(sample.classifiers[0], pred=None, tuned=True, assumed_threshold=False)
        if sample.ledger:
            scored = replace(scored, name=str(sample.ledger.columns.get("score", scored.name)))
        never = replace(scored, threshold=scored.never)
        trial = run_checks(ZonesAnalysis.of(answered_by(never, sample), settings))
        estimator, rules = trial.sides[0].estimator, rules_of(settings)
        prevalence = next(iter(settings[opt.PREVALENCE]), None)
        _require_figures(trial, [*rules[0], *rules[1]], prevalence)
        sweep, youden = Sweep.of(estimator.ranking), MetricRef(METRICS["youden"])
        search = ZoneSearch(*(Search.of(youden, r, prevalence, estimator, sweep) for r in rules))
        if not (usable := search.usable(sweep, len(sweep.thresholds))).any():
            message = _("No threshold tells these scores apart, so there are no zones to choose.")
            raise InputError(message, "unavailable_metric", "score")
        chosen = search.best(sweep, len(sweep.thresholds))[:, 0]
        sides, cutoffs = [], []
        # A zone that no threshold gives is empty.
        empty = (
            replace(never, threshold=float(scored.oriented(-math.inf))),
            never,
        )
        optimism = search.optimism(estimator, sweep, chosen)
        for at, (own, entry) in enumerate(zip(search, chosen.tolist(), strict=True)):
            step = int(own.nearest(sweep, usable).argmax()) if entry == NONE else entry
            there = shortened(scored.at_entry(sweep.thresholds, step), sample)
            sides.append(Side(rules[at], cast(float, there.threshold), entry != NONE, optimism[at]))
            cutoffs.append(empty[at] if entry == NONE else there)
        analysis = replace(trial, sample=answered_by(_cut_at(cutoffs), sample))
        # It does not depend on the thresholds, and takes a sort.
        analysis.sides[0].estimator.ranking = estimator.ranking
        return cls(settings, analysis, sides=tuple(sides))

    @property
    def prevalence(self) -> float | None:
        return next(iter(self.prevalences), None)

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        """The zones' own rules, which were judged on all the cases and not in each group."""
        return () if self.whole else tuple(j for side in self.sides for j in self._judged(side))

    def _judged(self, side: Side) -> Iterator[RuleResult]:
        there = at_cutoff(self.analysis.sides[0], side.threshold)
        for rule in side.rules:
            row = there.row(rule.ref, rule.ref.metric.applied(self.prevalence))
            outcome = rule.judge(row.estimate)
            if outcome == "pass":
                outcome = "met" if side.is_met else "unproven"
            yield unless_undermined(RuleResult(rule, row, outcome), there.cautions)

    @cached_property
    def zones(self) -> list[Zone]:
        return [
            Zone(
                side.threshold if side.is_met else None,
                side.rules,
                each not in self.settings,
                self._expected(self.analysis, side, names),
                self._expected(self.analysis.of_all, side, names),
            )
            for side, (each, names) in zip(self.sides, _SAFETY.items(), strict=True)
        ]

    def _expected(self, analysis: Analysis | None, side: Side, names: Sequence[str]) -> ByMetric:
        if not (analysis and side.is_met):
            return {}
        there = at_cutoff(analysis.sides[0], side.threshold)
        corrected, metrics = OnNewData(there, side.optimism), map(METRICS.__getitem__, names)
        return {m.id: corrected.row(there.row(m, m.applied(self.prevalence))) for m in metrics}

    @property
    def on_new_data(self) -> ByMetric:
        return {**self.zones[0].on_new_data, **self.zones[1].on_new_data}

    @property
    def implied(self) -> Mapping[str, Any]:
        return {}

    def fields(self) -> dict[str, Any]:
        fields = super().fields()
        more = (replace(row, qualifier="{}_on_new_data") for row in self.on_new_data.values())
        return fields | {
            "table": replace(fields["table"], more=tuple(more)),
            "rule_out": self.zones[0],
            "rule_in": self.zones[1],
        }


def _require_figures(trial: Analysis, rules: Sequence[Rule], prevalence: float | None) -> None:
    measures = trial.sides[0]
    require_labels(measures.estimator)
    if not trial.size.has_both_classes:
        message = _("The truth has a single class, so there are no zones to choose.")
        raise InputError(message, "unavailable_metric", "truth")
    measures.refuse_if_withheld(MetricRef(METRICS["recall"]))
    for rule in (each for each in rules if each.ref.metric.depends_on_prevalence):
        if prevalence is None and is_balanced(trial):
            message = _(
                "{rule} depends on the prevalence, and as many positives as negatives is a design. "
                "Give the real one with --prevalence."
            )
            raise InputError(message, "missing_option", "prevalence", rule=quoted(rule.text))


def _cut_at(thresholds: Sequence[Classifier]) -> Classifier:
    """The score with no threshold of its own, and those as its cut-offs."""
    rising = thresholds[:: -1 if thresholds[0].lower_is_positive else 1]
    return replace(
        rising[0],
        threshold=None,
        short_threshold=None,
        cutoffs=tuple(cast(float, each.threshold) for each in rising),
        short_cutoffs=tuple(cast(float, each.shown_threshold) for each in rising),
    )
