"""The results about one classifier."""

from dataclasses import dataclass
from typing import Any, cast

from fourfold.api.assessment import Assessment
from fourfold.api.explaining import explaining
from fourfold.core.confusion import Array, Counts
from fourfold.core.estimate import Estimate
from fourfold.core.kinds.studies import BetweenStudies
from fourfold.core.rule import Relation
from fourfold.engine.curves import curve
from fourfold.engine.questions.at_a_chosen_threshold import AtChosenThreshold
from fourfold.engine.questions.question import SampleQuestion
from fourfold.engine.questions.threshold import ChooseThreshold
from fourfold.errors import InputError
from fourfold.options.parsers import proportion
from fourfold.stats.registry import METRICS, Metrics, find_metric


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Assessment[SampleQuestion], Metrics):
    """How good a classifier is, how sure that is, and what it can be trusted for.

    Metrics are attributes, `result.recall`, and items under any alias: `result["sensibilité"]`.
    """

    @property
    def counts(self) -> Counts:
        """The sample's four counts. With `analysis`, those of all the studies added up."""
        return self._measures.counts

    def __getitem__(self, name: str) -> Estimate:
        metric = find_metric(name)
        if metric.id == "prevalence" and (stated := self._prevalence) is not None:
            return Estimate(stated, stated, stated, "stated")
        return self._measures.finding(metric, self._prevalence).estimate

    def _attribute(self, name: str) -> Estimate:
        try:
            return self[name]
        except InputError as absent:
            raise AttributeError(str(absent)) from None

    def __dir__(self) -> list[str]:
        absent = {name for name, metric in METRICS.items() if not self._measures.applies(metric)}
        return [name for name in super().__dir__() if name not in absent]

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def at_prevalence(self, prevalence: float | str) -> "Evaluation":
        """The same recall and specificity, in a population with this share of positives."""
        share = proportion("prevalence", prevalence)
        return Evaluation(self._question.at_prevalence(share), share)

    @property
    def groups(self) -> tuple["Evaluation", ...]:
        """With `by` or `analysis`: the evaluation of each group, with its `key`."""
        return tuple(Evaluation(group, self._prevalence) for group in self._question.groups())

    @property
    def on_new_data(self) -> dict[str, Estimate]:
        """At a threshold that was chosen on these cases: what to expect of each measure, by id.

        It is at the stated prevalence, if there is one, and empty for any other threshold.
        """
        if not isinstance(question := self._question, AtChosenThreshold):
            return {}
        return {name: each.estimate for name, each in question.on_new_data.items()}

    @property
    def between_studies(self) -> BetweenStudies | None:
        """With `analysis`: for `recall` and `specificity`, `tau` and the range in a `new_study`."""
        from fourfold.engine.sampling.across_studies import between_studies

        analysis = self._question.analysis
        return between_studies(analysis) if analysis.size.studies else None

    @property
    def ratios(self) -> dict[str, Estimate]:
        """For a group, with `reference`: each metric over that of the reference group, by id."""
        return self._related("ratio")

    @property
    def gaps(self) -> dict[str, Estimate]:
        """For a group, with `reference`: each metric less that of the reference group, by id."""
        return self._related("gap")

    def _related(self, relation: Relation) -> dict[str, Estimate]:
        analysis = self._question.analysis
        found = {**analysis.related(relation, None), **analysis.related(relation, self._prevalence)}
        return {name: each.estimate for name, each in found.items()}

    def curve(self, kind: str) -> dict[str, Array]:
        """The columns of a curve, as arrays of equal length.

        `kind` is roc, precision_recall, reliability, net_benefit, or the name of a metric to follow
        along the thresholds. With folds, the first two are means over them, and have no thresholds.
        """
        with explaining():
            return curve(self._measures, kind, self._prevalence)


@dataclass(frozen=True)
class Objective:
    """What was optimised: its value on the data that chose the threshold, and on new data."""

    name: str
    apparent: float
    expected: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdChoice(Evaluation):
    """The chosen `threshold`, its `objective`, and what to expect `on_new_data`.

    Its counts and the metrics that are its attributes are those of the cases that chose it.
    """

    @property
    def objective(self) -> Objective:
        choice = cast(ChooseThreshold, self._question)
        expected = choice.expected(choice.apparent).estimate
        return Objective(choice.apparent.ref.id, choice.apparent.value, expected)

    def __repr__(self) -> str:
        objective = cast(ChooseThreshold, self._question).objective
        return f"<ThresholdChoice: threshold={self.threshold!r} for {objective.id}>"
