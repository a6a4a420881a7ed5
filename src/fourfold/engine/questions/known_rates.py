"""What do a published recall and specificity mean at this prevalence?"""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.confusion import Counts, Table
from fourfold.core.estimate import Confidence
from fourfold.core.findings import PublishedData, SampleData
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.designs.published import Published
from fourfold.engine.questions.evaluate import Evaluate
from fourfold.engine.study import Analysis
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.slots import SLOTS


class KnownRates(Evaluate):
    @classmethod
    def stated_in(cls, settings: Settings) -> "KnownRates":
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
        return cls._checked(settings, Analysis(sample, Published(), settings, Confidence(), None))

    @cached_property
    def _brief(self) -> SampleData:
        """With no cases, no caution about a sample applies."""
        found = self._find()
        shares = self.analysis.sides[0].estimator.from_counts.table
        side = replace(found.overall.first, shares=shares)
        found = replace(
            found,
            overall=replace(found.overall, performances=(side,)),
            cautions=(Caution("classes_reversed"),) * (side.metrics["youden"].value < -1e-12),
        )
        return PublishedData(**{each.name: getattr(found, each.name) for each in fields(found)})
