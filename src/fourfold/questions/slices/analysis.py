"""The slices that one half of the cases suggests, as the other half confirms and measures them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.confusion import Array
from fourfold.core.estimate import Estimate
from fourfold.core.metric import MetricRef
from fourfold.core.results import SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.sample import WHOLE, Dimension, Sample
from fourfold.core.settings import Settings
from fourfold.engine.analysis import Analysis
from fourfold.engine.computation import YesNoComputation
from fourfold.engine.unanswered import under_policy
from fourfold.engine.withholding import WithheldError
from fourfold.engine.yes_no import analyse
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options.classifiers import slot_named
from fourfold.questions.slices.features import Column, Condition, Feature, features_of
from fourfold.questions.slices.halves import halves
from fourfold.questions.slices.search import Search, Where, members, strength, typical_penalty
from fourfold.stats.registry import METRICS
from fourfold.stats.variance import effective_size
from fourfold.text import spell

# The chance that a search of a uniform classifier reports anything.
FALSE_FINDINGS = 0.05
# By metric, the truth of the cases that it is about.
_CLASSES = {"recall": True, "specificity": False}
# The share of a class for which the report says what a search can find.
_A_TENTH = 0.1
# What to add to the z that a slice must reach in the search, to reach it about 8 times in 10.
_MARGIN = 1.4
# They are about figures that no slice has.
_IDLE_CAUTIONS = ("precision_depends_on_prevalence", "accuracy_no_better_than_majority")


class Finding(NamedTuple):
    where: Mapping[str, Condition]
    # The cases of the metric's class that it has: in all, and in the half that was held out.
    size: int
    held_out: int
    # In that half: the metric or its difference, in the slice and outside it; and each side's own.
    row: EstimateRow
    rest: EstimateRow
    sides: tuple[EstimateRow, ...]


class Reach(NamedTuple):
    """A class that was searched, and what a slice of a tenth of it needs to be found."""

    overall: EstimateRow
    cases: int
    size: int
    # The metric, or its difference, at which it is found about 8 times in 10. NaN if none is.
    found_below: float


@dataclass(frozen=True, eq=False, kw_only=True)
class SlicesData(SampleData):
    slices: tuple[Finding, ...]
    features: tuple[str, ...]
    # How many slices were put to the half that was held out.
    tested: int
    reach: tuple[Reach, ...]


class _Candidate(NamedTuple):
    ref: MetricRef
    where: Where
    # Masks of the rows: its class, its own, and those in which it must stand out. Those are the
    # class less any stronger candidates; or, for the core of a slice, that slice.
    of_class: Array
    inside: Array
    free: Array


@dataclass(eq=False, repr=False)
class FindSlices(YesNoComputation):
    kind, command, data_type = "slices", "slices", SlicesData
    slices: tuple[Finding, ...] = ()
    features: tuple[str, ...] = ()
    tested: int = 0
    reach: tuple[Reach, ...] = ()

    @classmethod
    def of(cls, sample: Sample, settings: Settings, columns: Sequence[Column]) -> "FindSlices":
        analysis = analyse(sample, settings)
        _require_answers(analysis)
        deciding = analysis.deciding
        sample = under_policy(deciding.sample, deciding.policy)
        study = _Study(deciding, sample, features_of(columns, sample))
        names = tuple(each.name for each in columns)
        return cls(
            settings,
            analysis,
            slices=study.findings(names),
            features=names,
            tested=len(study.candidates),
            reach=tuple(study.reach()),
        )

    def cautions(self, found: SampleData) -> tuple[Caution, ...]:
        return tuple(each for each in super().cautions(found) if each.code not in _IDLE_CAUTIONS)

    def fields(self) -> dict[str, Any]:
        fields = super().fields()
        rows = (row for each in self.slices for row in (*each.sides, each.row, each.rest))
        return fields | {
            "table": replace(fields["table"], more=tuple(dict.fromkeys(rows))),
            "slices": self.slices,
            "features": self.features,
            "tested": self.tested,
            "reach": self.reach,
        }


def _require_answers(analysis: Analysis) -> None:
    """Raise unless somebody chose the answers, and conclusions can rest on them."""
    for side in analysis.deciding.sides:
        if side.classifier.assumed_threshold or not side.classifier.has_answers:
            keyword = slot_named(side.classifier.slot).threshold
            message = _(
                "Where a score errs depends on its threshold, and none was chosen. Give {option}."
            )
            raise InputError(message, "missing_option", keyword, option=option(keyword))
        for ref in (MetricRef(METRICS[name]) for name in _CLASSES):
            if caution := side.caution_about(ref, None, Severity.NO_CONCLUSION):
                raise WithheldError(caution)


@dataclass(eq=False)
class _Study:
    analysis: Analysis
    # With a plain yes or no for each case.
    sample: Sample
    features: Sequence[Feature]

    @cached_property
    def _halves(self) -> tuple[Array, Array]:
        codes = [each.codes for each in self.features]
        return halves(self.sample, codes, self.analysis.confidence.seed)

    @cached_property
    def _loss(self) -> Array:
        truth = self.sample.cases.truth
        first, *others = ((c.answers() != truth).view(np.int8) for c in self.sample.classifiers)
        return np.asarray(first - sum(others))

    def _classes(self) -> Iterator[tuple[MetricRef, Array]]:
        for name, truth in _CLASSES.items():
            if (of_class := self.sample.cases.truth == truth).any():
                yield MetricRef(METRICS[name]), of_class

    def _mass(self, rows: Array, count: Array) -> Array:
        """What those rows weigh, in equally weighted cases that would tell as much."""
        cases = replace(self.sample.cases.take(rows), count=count[rows])
        return np.asarray(cases.weighted(effective_size(cases) / cases.total_mass))

    @cached_property
    def candidates(self) -> list[_Candidate]:
        found, searched, codes = [], self._halves[0], [each.codes for each in self.features]
        for ref, of_class in self._classes():
            rows, free = np.flatnonzero(of_class & (searched > 0)), of_class
            if not len(rows):
                continue
            search = Search(self.features, rows, self._loss[rows], self._mass(rows, searched))
            for where in search.candidates():
                inside = of_class & members(where, codes)
                found.append(_Candidate(ref, where, of_class, inside, free))
                if core := search.core_of(where):
                    within = of_class & members(core, codes)
                    found.append(_Candidate(ref, core, of_class, within, inside & free))
                free = free & ~inside
        return found

    def _held_out(self, marked: Array) -> Analysis:
        count = self._halves[1]
        rows = np.flatnonzero(marked & (count > 0))
        part = self.sample.take(rows)
        cases = replace(part.cases, count=count[rows])
        part = replace(part, cases=cases, unlabelled=None, unanswered=None)
        return replace(self.analysis, sample=part, policy=None)

    def _is_confirmed(self, each: _Candidate) -> bool:
        """Whether it is below the rest, and any baseline, with Bonferroni's share of the 5%.

        Stronger candidates are left out of both sides, so that they cannot make it look weak.
        """
        level = 1 - 2 * FALSE_FINDINGS / len(self.candidates)
        parts = [self._held_out(each.free & side) for side in (each.inside, ~each.inside)]
        if not all(len(part.sample.cases) for part in parts):
            return False
        own, rest = (
            part.with_confidence(level=level, classic=False, exact=True)
            .leading.row(each.ref)
            .estimate
            for part in parts
        )
        return _is_below(own, rest) and (own.high < 0 or not self.analysis.compared)

    def findings(self, order: Sequence[str]) -> tuple[Finding, ...]:
        """Worst first, with their conditions in that order of the features."""
        found = []
        for each in filter(self._is_confirmed, self.candidates):
            own = {
                self.features[at].name: self.features[at].condition(c)
                for at, c in each.where.items()
            }
            where = {name: own[name] for name in order if name in own}
            place = WHOLE.narrowed(Dimension("slice", (_label(where),)), 0)
            part = self._held_out(each.inside)
            rows = {side: side.row(each.ref) for side in (*part.sides, part.leading)}
            rows = {side: replace(row, slice=place) for side, row in rows.items()}
            rest = self._held_out(each.of_class & ~each.inside).leading.row(each.ref)
            rest = replace(rest, slice=place, qualifier="rest.{}")
            if rows[part.leading].value < rest.value:
                sizes = [int(half[each.inside].sum()) for half in self._halves]
                sides = tuple(rows[side] for side in part.sides)
                found.append(Finding(where, sum(sizes), sizes[1], rows[part.leading], rest, sides))
        return tuple(sorted(found, key=lambda each: each.row.value))

    def reach(self) -> Iterator[Reach]:
        count, leading = np.add(*self._halves), self.analysis.sides[0]
        needed = math.sqrt(2 * (typical_penalty(len(self.features)) + 1)) + _MARGIN
        for ref, of_class in self._classes():
            rows, overall = np.flatnonzero(of_class), self.analysis.leading.row(ref)
            mass, loss = self._mass(rows, count) / 2, self._loss[rows]
            if self.sample.cases.cluster is not None:
                mass = mass / leading.estimator.from_counts.inflation(ref, None)
            usual = np.array([mass.sum(), mass @ loss, mass @ abs(loss)])
            # The share of a slice's cases that become errors, up to all those that were right.
            drop = np.linspace(0, leading.row(ref).value, 201)
            more = _A_TENTH * usual[0] * np.array([0 * drop, drop, drop])
            gains = strength(_A_TENTH * usual[:, None] + more, usual[:, None] + more)
            found = drop[2 * gains >= needed**2]
            value = overall.value - float(found[0]) if len(found) else math.nan
            cases = int(count[rows].sum())
            yield Reach(overall, cases, round(_A_TENTH * cases), value)


def _is_below(own: Estimate, rest: Estimate) -> bool:
    """Newcombe's upper limit for the difference of two independent estimates is under 0."""
    return own.value + math.hypot(own.high - own.value, rest.value - rest.low) < rest.value


def _label(where: Mapping[str, Condition]) -> str:
    """What the long table calls a slice, in every language."""

    def written(name: str, condition: Condition) -> str:
        if isinstance(condition, list):
            return f"{name}={'|'.join(value or '' for value in condition)}"
        ends = (spell(end).removesuffix(".0") for end in condition.values())
        return f"{name}={'..'.join(ends)}"

    return " & ".join(written(*each) for each in where.items())
