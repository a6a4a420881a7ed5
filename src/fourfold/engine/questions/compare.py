"""Is the candidate better than the baseline?"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.core.finding import EstimateRow
from fourfold.core.findings import Indeterminates, SampleData
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine import groups
from fourfold.engine.caveats.doubts import run_checks
from fourfold.engine.named import named_metrics
from fourfold.engine.primary import primary, primary_differences
from fourfold.engine.questions.evaluate import Evaluate
from fourfold.engine.questions.question import SampleQuestion
from fourfold.engine.rules import parse_rules
from fourfold.engine.sampling.stratifying import stratified
from fourfold.engine.scoring import with_thresholds
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt


class Compare(SampleQuestion):
    kind = "comparison"

    @staticmethod
    def check(settings: Settings) -> None:
        if opt.BASELINE not in settings and opt.BASELINE_SCORE not in settings:
            message = _("Name what to compare with: --baseline, or --baseline-score.")
            raise InputError(message, "missing_option", "baseline")

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> "Compare":
        analysis = run_checks(stratified(with_thresholds(sample, settings), settings), settings)
        if not analysis.contrast.metrics_at(None):
            raise InputError(
                _(
                    "One side has yes/no answers and the other has scores that are not "
                    "probabilities. Give those a threshold with --threshold or "
                    "--baseline-threshold."
                ),
                "missing_option",
                "baseline_threshold" if analysis.sides[0].classifier.has_answers else "threshold",
            )
        for rule in parse_rules((*settings[opt.REQUIRE], *settings[opt.REQUIRE_EACH]), settings):
            analysis.subject_of(rule).require(rule.ref.metric)
        for metric in named_metrics(settings):
            analysis.contrast.require(metric)
        return cls(settings, analysis)

    @cached_property
    def primary_differences(self) -> tuple[EstimateRow, ...]:
        return primary_differences(self.analysis, self.settings[opt.PREVALENCE])

    def side(self, position: int) -> Evaluate:
        return Evaluate(self.settings, self.analysis.only(position), self.whole or self)

    def _find(self) -> SampleData:
        found, differences = super()._find(), self.primary_differences
        return replace(
            found,
            primary=primary(differences),
            primary_differences=differences,
            gaps=groups.worse_than_the_other(self.analysis),
            indeterminate=found.indeterminate and _with_what_depends_on_it(found.indeterminate),
        )


def _with_what_depends_on_it(found: Indeterminates) -> Indeterminates:
    unsettled, flipped = [], []
    for under_each in zip(*(each.in_use.values() for each in found.policies.values()), strict=True):
        shown_signs = {(d.estimate.low > 0) - (d.estimate.high < 0) for d in under_each}
        if {-1, 1} <= {np.sign(difference.value) for difference in under_each}:
            flipped.append(under_each[0].ref)
        if len(shown_signs) > 1 or under_each[0].ref in flipped:
            unsettled.append(under_each[0].ref)
    return replace(found, unsettled=tuple(unsettled), flipped=tuple(flipped))
