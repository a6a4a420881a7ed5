"""The figures and the verdicts of one yes/no classifier."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.confusion import Counts, Table
from fourfold.core.estimate import Confidence
from fourfold.core.results import Resolution, SampleData
from fourfold.core.row import ByMetric
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.core.table import BetweenStudies, EstimateTable, Figures
from fourfold.designs.published import PUBLISHED
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.yes_no import YesNoAnalysis, require_metrics
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS


class EvaluationData(SampleData):
    pass


class PublishedData(SampleData):
    """From a recall and a specificity alone. Its table holds shares, and it has no counts."""

    has_intervals = False


class Evaluate(YesNoComputation):
    kind, command = "evaluation", "evaluate"
    data_type: ClassVar[type[SampleData]] = EvaluationData

    @property
    def on_new_data(self) -> ByMetric:
        """Empty, unless the threshold was chosen on these cases."""
        return {}

    @property
    def between_studies(self) -> BetweenStudies | None:
        return None

    def table(self) -> EstimateTable:
        table = super().table()
        assert table.overall
        has_answers = self.analysis.has_answers
        return replace(table, overall=self._with_verdicts(table.overall)) if has_answers else table

    def _with_verdicts(self, figures: Figures) -> Figures:
        stated = tuple(each.prevalence for each in figures.populations if each.prevalence)
        judged = replace(figures.first, verdicts=self.verdicts(stated))
        at_each = tuple(map(self._with_verdicts, figures.at_prevalence))
        return replace(figures, performances=(judged,), at_prevalence=at_each)

    def fields(self) -> dict[str, Any]:
        side = self.analysis.sides[0]
        tied = 0.0 if side.classifier.score is None else side.estimator.tied_share
        resolution = Resolution(step, tied / 2) if (step := side.classifier.step) else None
        return super().fields() | {"resolution": resolution, "tied_share": tied}


class PublishedRates(Evaluate):
    """What a published recall and specificity mean at a prevalence."""

    data_type = PublishedData

    @classmethod
    def of(cls, settings: Settings) -> Self:
        needed = opt.RECALL, opt.SPECIFICITY, opt.PREVALENCE
        if absent := [each.name for each in needed if each not in settings]:
            raise InputError(
                _(
                    "Published rates are a sensitivity (--recall), a specificity and the "
                    "prevalence where the test is used. Missing: {options}."
                ),
                "missing_option",
                absent[0],
                options=option(*absent),
            )
        recall, specificity = settings[opt.RECALL] or 0.0, settings[opt.SPECIFICITY] or 0.0
        rates = Table.of(recall, 1 - specificity, 1 - recall, specificity)
        shares = np.array(rates.at_prevalence(settings[opt.PREVALENCE][0]))
        sample = Sample.of_counts(Counts(tp=1, fp=1, fn=1, tn=1), SLOTS[0].name)
        sample = replace(sample, cases=replace(sample.cases, count=None, weight=shares))
        analysis = YesNoAnalysis(sample, PUBLISHED, settings, Confidence())
        require_metrics(analysis, settings)
        return cls(settings, analysis)

    def table(self) -> EstimateTable:
        table, shares = super().table(), self.analysis.sides[0].estimator.from_counts.table
        assert table.overall
        side = replace(table.overall.first, shares=shares)
        return replace(table, overall=replace(table.overall, performances=(side,)))

    def cautions(self, found: SampleData) -> tuple[Caution, ...]:
        """With no cases, no caution about a sample applies."""
        is_reversed = found.overall.first.metrics["youden"].value < -1e-12
        return (Caution("classes_reversed"),) * is_reversed
