"""The result about one yes/no classifier."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

from fourfold.core.confusion import Array, Counts
from fourfold.core.estimate import Difference, Estimate
from fourfold.core.rule import Outcome
from fourfold.core.table import BetweenStudies
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.curves import curve
from fourfold.engine.mcnemar import mcnemar
from fourfold.engine.measures import Measures
from fourfold.errors import InputError
from fourfold.groups import Groups
from fourfold.options.parsers import proportion
from fourfold.questions.evaluate.analysis import Evaluate
from fourfold.result import LabelledResult, explaining
from fourfold.stats.registry import MAIN, METRICS, Metrics, find_metric

Y = TypeVar("Y", bound=YesNoComputation, covariant=True)


@dataclass(frozen=True)
class Cutoff:
    """A score at one of its cut-offs: the sample's `counts`, and the `metrics` by id."""

    threshold: float
    counts: Counts | None
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Band:
    """The cases whose score is between two cut-offs, and what such a score means."""

    name: str | None
    low: float | None
    high: float | None
    positives: float
    negatives: float
    share: Estimate
    likelihood_ratio: Estimate
    post_test: Estimate


class BandedResult(LabelledResult[Y]):
    """A result about a score that cut-offs may divide into bands."""

    @property
    def cutoffs(self) -> tuple[Cutoff, ...]:
        """The score at each of its cut-offs, rising."""
        stated = () if self._prevalence is None else (self._prevalence,)
        figures = self._computation.figures(stated)
        return tuple(
            Cutoff(
                own.classifier.cut,
                own.counts,
                {
                    name: row.estimate
                    for name, row in {**own.metrics, **there.metrics}.items()
                    if row.prevalence == row.metric.applied(self._prevalence)
                },
            )
            for own, there in zip(
                figures.first.cutoffs, figures.populations[0].first.cutoffs, strict=True
            )
        )

    @property
    def bands(self) -> tuple[Band, ...]:
        """Between the cut-offs, lowest scores first; at the stated prevalence, if there is one."""
        figures = self._computation.figures(self._computation.prevalences[:1])
        return tuple(
            Band(b.name, b.low, b.high, b.positives, b.negatives, *(r.estimate for r in b.rows))
            for b in figures.populations[0].first.bands
        )


class YesNoResult(LabelledResult[Y]):
    """What the results about one classifier and about two have in common."""

    @property
    def _measures(self) -> Measures:
        """Of the classifier; in a comparison, of the candidate."""
        return self._analysis.sides[0]

    @property
    def threshold(self) -> float | None:
        """The score from which a case is an alert. None if no threshold was applied."""
        return self._measures.classifier.threshold

    @property
    def verdicts(self) -> dict[str, Outcome]:
        """Whether a negative can be trusted (`rule_out`) and a positive can (`rule_in`)."""
        verdicts = self._computation.verdicts(self._computation.prevalences)
        return {name: verdict.outcome for name, verdict in verdicts.items()}

    def __repr__(self) -> str:
        leading, sign = self._analysis.leading, "+" * self._analysis.compared
        shown = filter(leading.applies, map(METRICS.__getitem__, (*MAIN, "roc_auc")))
        values = (f"{m.id}={leading.row(m, self._prevalence).value:{sign}.4g}" for m in shown)
        return f"<{type(self).__name__}: {', '.join(values)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(YesNoResult[Evaluate], BandedResult[Evaluate], Metrics):
    """How good a classifier is, how sure that is, and what it can be trusted for.

    Metrics are attributes, `result.recall`, and items under any alias: `result["sensibilité"]`.
    """

    @property
    def counts(self) -> Counts:
        """The sample's four counts. With `study`, those of all the studies added up."""
        return self._measures.counts

    @property
    def mcnemar(self) -> Difference:
        """Its share of positives less that of `truth` in the sample, with McNemar's `p`."""
        if not self._measures.classifier.has_answers:
            raise AttributeError("mcnemar")
        return cast(Difference, mcnemar(self._measures).estimate)

    def __getitem__(self, name: str) -> Estimate:
        metric = find_metric(name)
        if metric.id == "prevalence" and (stated := self._prevalence) is not None:
            return Estimate(stated, stated, stated, "stated")
        return self._measures.row(metric, self._prevalence).estimate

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

    @property
    def groups(self) -> Groups["Evaluation"]:
        """With `by`, `time` or `study`: the evaluation of each group, by position or by name."""
        return Groups(Evaluation(each, self._prevalence) for each in self._computation.groups())

    def at_prevalence(self, prevalence: float | str) -> "Evaluation":
        """The same recall and specificity, in a population with this share of positives."""
        share = proportion("prevalence", prevalence)
        return Evaluation(cast(Evaluate, self._computation.at_prevalence(share)), share)

    @property
    def on_new_data(self) -> dict[str, Estimate]:
        """At a threshold that was chosen on these cases: what to expect of each measure, by id.

        It is at the stated prevalence, if there is one, and empty for any other threshold.
        """
        return {name: each.estimate for name, each in self._computation.on_new_data.items()}

    @property
    def between_studies(self) -> BetweenStudies | None:
        """With `study`: for `recall` and `specificity`, `tau` and the range in a `new_study`."""
        return self._computation.between_studies

    def curve(self, kind: str) -> dict[str, Array]:
        """The columns of a curve, as arrays of equal length.

        `kind` is roc, precision_recall, roc_band, reliability, smoothed_calibration, net_benefit,
        or the name of a metric to follow along the thresholds. With folds, the first two are means
        over them, and have no thresholds and no band.
        """
        with explaining():
            return curve(self._measures, kind, self._prevalence)
