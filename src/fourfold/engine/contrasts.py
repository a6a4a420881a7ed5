"""A difference or a ratio along one axis: comparing, ranking and fairness are this operation."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from fourfold.core.caution import Severity
from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric, MetricRef
from fourfold.core.results import Reference
from fourfold.core.row import ByMetric, Conclusion, ContrastKind, EstimateRow, LazyRows
from fourfold.core.sample import Sample, Slice
from fourfold.designs.estimators import Estimator
from fourfold.designs.grouped_differences import GroupedDifferences
from fourfold.engine.measures import Measures, RowSource
from fourfold.engine.withholding import undermining, withheld
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.text import exact_name, listed, normalize, quoted

# From two estimators, a metric and a prevalence to the contrast of their estimates.
Contrasting = Callable[[Estimator, Estimator, MetricRef, float | None], Estimate]


@dataclass(eq=False)
class Contrast(RowSource):
    """The rows of `first` against `second`: another classifier, or the same in another group."""

    first: Measures
    second: Measures
    kind: ContrastKind
    contrasting: Contrasting
    # The same with each unanswered case as an error, which then decides who wins.
    of_all: "Contrast | None" = None
    # For a group whose differences are computed with the others': they, and its position.
    among: tuple[GroupedDifferences, int] | None = None

    def applies(self, metric: Metric) -> bool:
        """Whether both sides have it, and can differ in it."""
        return self._can_differ(metric) and all(
            side.applies(metric) for side in (self.first, self.second)
        )

    def _can_differ(self, metric: Metric) -> bool:
        if self.kind in ("ratio", "gap"):
            return metric.has(self.kind)
        return metric.id.partition("@")[0] not in ("prevalence", "net_benefit_all")

    def refs(self, prevalence: float | None) -> Mapping[str, MetricRef]:
        ours, theirs = self.first.refs(prevalence), self.second.refs(prevalence)
        return {n: ref for n, ref in ours.items() if n in theirs and self._can_differ(ref.metric)}

    def rows(self, prevalence: float | None, only: Collection[str] | None = None) -> ByMetric:
        departs = any(side.departs(Severity.NO_WINNER) for side in (self.first, self.second))
        if not self.among or departs or self.of_all or only is not None:
            return super().rows(prevalence, only)
        refs = self.among[0].listed(prevalence)
        records = partial(self.among[0].of_a_group, refs, prevalence, self.among[1])
        return LazyRows(refs, prevalence, self._row, records, self._shown)

    def ref(self, metric: Metric) -> MetricRef:
        ref = self.first.ref(metric)
        if not self.applies(metric):
            raise InputError(
                _(
                    "There is no difference in {metric}: the baseline lacks it. "
                    "See --baseline-score and --baseline-threshold."
                ),
                "unavailable_metric",
                "baseline_score" if self.second.classifier.has_answers else "baseline_threshold",
                metric=metric.id,
            )
        return ref

    def _estimate(self, ref: MetricRef, prevalence: float | None) -> EstimateRow:
        first, second = self.first, self.second
        ours = first.estimator_of(ref.metric, prevalence)
        estimate = self.contrasting(
            ours, second.estimator_of(ref.metric, prevalence), ref, prevalence
        )
        if self.kind == "ratio":
            ref = ref._replace(metric=_as_ratio(ref.metric))
        against = None if self.kind in ("ratio", "gap") else second.classifier
        row = EstimateRow(
            first.classifier, first.slice, prevalence, ref, estimate, self.kind, against
        )
        for side in (first, second):
            row = withheld(row, side.cautions, side.slice) if side.cautions else row
        return replace(row, conclusion=self._conclusion(row)) if self.kind == "difference" else row

    def _conclusion(self, row: EstimateRow) -> Conclusion | None:
        """What the interval shows. None if neither a higher nor a lower figure is better."""
        if self.of_all and row.metric.better:
            return self.of_all.row(row.ref, row.prevalence).conclusion
        shown = self._shown(row.metric, row.estimate.low, row.estimate.high)
        is_undermined = shown and undermining(row, self.first.cautions, Severity.NO_WINNER)
        return "not_shown" if is_undermined else shown

    def _shown(self, metric: Metric, low: float, high: float) -> Conclusion | None:
        """The same, were there no caution."""
        if metric.better is None:
            return None
        if not (low > 0 or high < 0):
            return "not_shown"
        if any(s.classifier.rests_on_a_default(metric) for s in (self.first, self.second)):
            return "not_shown"
        return "better" if (low > 0) == (metric.better == "higher") else "worse"


def find_reference(sample: Sample, wanted: str) -> Slice:
    """The level that --reference names, as a slice of its one dimension."""
    dimensions = sample.slices[0].dimensions
    places = [
        (at, position)
        for at, dimension in enumerate(dimensions)
        for position, level in enumerate(dimension.levels)
        if normalize(level or "").removesuffix(".0") == normalize(wanted).removesuffix(".0")
    ]
    if len({at for at, _position in places}) < len(places):
        # Under --spellings exact, several groups of one column may be alike.
        name = exact_name(wanted)
        places = [(at, p) for at, p in places if exact_name(dimensions[at].levels[p] or "") == name]
    levels = [level for each in dimensions for level in each.levels if level]
    if len(places) != 1:
        message = _("{name} is a value of more than one column, so --reference is unclear.")
        if not places:
            message = _("--reference names {name}, which is not a group.{hint} They are: {groups}.")
        raise InputError(
            message,
            "bad_value",
            "reference",
            name=quoted(wanted),
            hint=suggestion(wanted, levels[:1000]),
            groups=listed(levels),
        )
    at, position = places[0]
    if all(where.positions[at] == position for where in sample.slices):
        message = _("{name} is the only group, so --reference has none to set against it.")
        raise InputError(message, "bad_value", "reference", name=quoted(wanted))
    return Slice((dimensions[at],), (position,))


def reference_among(slices: Sequence[Slice], level: Slice) -> Reference:
    """With several columns, each group is set against that which differs only in this one."""
    at = slices[0].dimensions.index(level.dimensions[0])
    against = {
        where: replace(where, positions=(*places[:at], *level.positions, *places[at + 1 :]))
        for where in slices
        if (places := where.positions)[at] != level.positions[0]
    }
    return Reference(level.dimensions[0].name, level.level, against)


@cache
def _as_ratio(metric: Metric) -> Metric:
    return replace(metric, percent=False, bounds=(0.0, math.inf))
