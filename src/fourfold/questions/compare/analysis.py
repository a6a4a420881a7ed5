"""The differences between two yes/no classifiers on the same cases."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from fourfold.core.results import Indeterminates, SampleData
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.cautions import run_checks
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.strata import stratified
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.yes_no import YesNoAnalysis, require_metrics
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.questions.compare.combinations import CombinedAnalysis
from fourfold.questions.evaluate.analysis import Evaluate


class ComparisonData(SampleData):
    pass


class Compare(YesNoComputation):
    kind, command, data_type = "comparison", "compare", ComparisonData

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> Self:
        sample = stratified(with_thresholds(sample, settings))
        if opt.COMBINE in settings:
            _require_chosen_thresholds(sample)
        kind = CombinedAnalysis if opt.COMBINE in settings else YesNoAnalysis
        analysis = run_checks(kind.of(sample, settings))
        if not analysis.difference.refs(None):
            raise InputError(
                _(
                    "One side has yes/no answers and the other has scores that are not "
                    "probabilities. Give those a threshold with --threshold or "
                    "--baseline-threshold."
                ),
                "missing_option",
                "baseline_threshold" if analysis.sides[0].classifier.has_answers else "threshold",
            )
        require_metrics(analysis, settings)
        return cls(settings, analysis)

    def side(self, position: int) -> Evaluate:
        alone, asked_as = self.analysis.only(position), (self.command, self.implied)
        return Evaluate(self.settings, alone, self.whole or self, asked_as=asked_as)

    def fields(self) -> dict[str, Any]:
        fields = super().fields()
        unclear = fields["indeterminate"]
        return fields | {"indeterminate": unclear and _with_what_depends_on_it(unclear)}


def _require_chosen_thresholds(sample: Sample) -> None:
    unchosen = (c for c in sample.classifiers if c.assumed_threshold or not c.has_answers)
    if keywords := [slot_named(each.slot).threshold for each in unchosen]:
        raise InputError(
            _("--combine needs a yes or a no from each test. Choose where with {options}."),
            "missing_option",
            keywords[0],
            options=option(*keywords, joined_by=_(" and ")),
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
