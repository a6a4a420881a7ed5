"""The analysis of any number of classes: their averages, and each class against the rest."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np

from fourfold.core.cases import MISSING
from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ABSENT, FALSE_ALARM, FOUND, MISSED, ClassSample
from fourfold.core.confusion import Array
from fourfold.core.estimate import CautionCode, Difference, Estimate
from fourfold.core.metric import CountMetric, Metric, MetricRef
from fourfold.core.results import SampleData
from fourfold.core.row import Relation
from fourfold.core.rule import Rule
from fourfold.core.sample import WHOLE, Dimension, Sample
from fourfold.core.settings import Settings
from fourfold.core.table import Figures, SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.designs.multiclass import AverageDifferences, AverageEstimator
from fourfold.designs.paired import PairedEstimator
from fourfold.designs.shared_classes import differ_in_classes, on_the_same_classes
from fourfold.engine.analysis import Analysis
from fourfold.engine.checks.class_gaps import class_abstention, strongest, uneven_class_labels
from fourfold.engine.checks.class_labels import class_remarks, mismatched_labels
from fourfold.engine.measures import NEED_NO_TRUTH, Measures
from fourfold.engine.yes_no import YesNoAnalysis
from fourfold.errors import InputError
from fourfold.options import table as opt
from fourfold.stats.multiclass import AVERAGES, MICRO_AVERAGES
from fourfold.stats.registry import MAIN, find_metric, metric_key, unknown_metric
from fourfold.stats.weighted_kappa import WEIGHTED_KAPPAS
from fourfold.text import normalize

_OF_A_CLASS, _OF_ITS_SCORES = MAIN, ("roc_auc", "average_precision")
_OF_ALL = AVERAGES | MICRO_AVERAGES | WEIGHTED_KAPPAS
_BY_NAME = {metric_key(name): m for m in _OF_ALL.values() for name in (m.id, *m.aliases)}


def is_average(metric: Metric) -> bool:
    """Whether it is of all the classes together, and not of a single one."""
    return metric is _OF_ALL.get(metric.id)


@dataclass(eq=False, repr=False)
class ClassAnalysis(Analysis):
    sample: ClassSample
    # Its levels are the classes.
    dimension: Dimension = field(kw_only=True)

    metrics = AVERAGES
    of_all_metrics: ClassVar[tuple[str, ...]] = ("accuracy", "macro_recall")
    headline = ("accuracy", "macro_recall", "macro_f1")

    @classmethod
    def of(cls, sample: Sample, settings: Settings, **more: Any) -> Self:
        name, taken = "class", sample.slices[0].key if sample.slices else {}
        while name in taken:
            name += "_"
        labels = cast(ClassSample, sample).labels
        return super().of(sample, settings, dimension=Dimension(name, labels, of_classes=True))

    @staticmethod
    def find_metric(name: str, keyword: str | None = None) -> Metric:
        """A metric of all the classes together, or else one of a single class."""
        if metric := _BY_NAME.get(metric_key(str(name))):
            return metric
        try:
            return find_metric(name, keyword)
        except InputError as error:
            if error.code != "unknown_metric":
                raise
            names = [*_OF_ALL, *MAIN, "roc_auc"]
            raise unknown_metric(name, keyword, names, names) from None

    # The averages

    @cached_property
    def _joint_tally(self) -> ClassSample:
        """Every classifier's answers alone, with equal rows as one."""
        answers = tuple(replace(each, score=None) for each in self.sample.classifiers)
        return replace(self.sample, classifiers=answers).merged()

    @cached_property
    def _tallies(self) -> list[ClassSample]:
        return [self._joint_tally.only(at) for at in range(len(self.sample.classifiers))]

    @property
    def tally(self) -> ClassSample:
        """That of the classifier; in a comparison, of the candidate."""
        return self._tallies[self.alone or 0]

    def estimator(self, sample: Sample, position: int = 0) -> Estimator:
        whole = self._joint_tally if sample is self.sample else cast(ClassSample, sample)
        return AverageEstimator(self.design, whole.only(position), self.confidence)

    def paired(self, first: Estimator, second: Estimator) -> PairedEstimator:
        return AverageDifferences(self.design, first, second)

    def between_groups(
        self,
        first: Estimator,
        second: Estimator,
        ref: MetricRef,
        at: float | None,
        relation: Relation,
    ) -> Estimate:
        """Two macro averages are set against each other only over the same classes."""
        kind = Difference if relation == "gap" else Estimate
        if ref.id not in self._meaningful:
            return kind(math.nan, reason=CautionCode("abstains"))
        pair = on_the_same_classes(first, second, ref.metric)
        if pair is None:
            return kind(math.nan, reason=CautionCode("classes_differ"))
        return super().between_groups(*pair, ref, at, relation)

    @property
    def _meaningful(self) -> Collection[str]:
        """The ids of its averages, but for those that would take "no answer" for a class."""
        has_a_stand_in = len(self.sample.labels) > len(self.dimension.levels)
        return self.of_all_metrics if has_a_stand_in else self.metrics

    @property
    def _has_other_classes(self) -> bool:
        """Whether one of its macro averages is over other classes than the reference group's."""
        assert self.against
        return any(
            differ_in_classes(ours.estimator, theirs.estimator, _OF_ALL[name])
            for ours, theirs in zip(self.sides, self.against.sides, strict=True)
            for name in self._meaningful
        )

    @cached_property
    def size(self) -> SampleSize:
        """All its cases stand as positives."""
        cases = self.tally.cases
        return self.design.size(replace(cases, truth=np.ones(len(cases), bool)))

    @cached_property
    def numbers(self) -> tuple[Array, Array]:
        """Of each class, whatever the weights: its true cases, and those predicted to be of it."""
        sums = self.tally.sums(self.design.weighed(self.tally.cases).count)
        return sums[FOUND] + sums[MISSED], sums[FOUND] + sums[FALSE_ALARM]

    @cached_property
    def present(self) -> list[int]:
        """The positions of its classes. A group has only those that its cases involve."""
        if self.slice == WHOLE or not self.size.total:
            return list(range(len(self.dimension.levels)))
        involved = np.concatenate([tally.involvements[1] for tally in self._tallies])
        return [int(position) for position in np.unique(involved)]

    @property
    def matrix(self) -> Array | None:
        """A row for each true class and a column for each predicted one. None if multi-label."""
        if self.tally.label_sets is not None:
            return None
        cases = self.design.weighed(self.tally.cases)
        matrix = self.tally.matrix(cases.mass)[np.ix_(self.present, self.present)]
        are_whole = cases.weight is None and cases.averaged_over is None
        return matrix.astype(np.int64) if are_whole else matrix

    def figures(
        self, prevalences: tuple[float, ...] = (), only: Collection[str] | None = None
    ) -> Figures:
        by_class = (lambda: self._classes) if only is None else None
        amounts = {"cases": self.size.total}
        return replace(super().figures((), only), amounts=amounts, by_class=by_class)

    def with_unanswered(self) -> Sample:
        return _with_unanswered(self._joint_tally)

    def class_sizes(self, sample: Sample) -> Array:
        return _class_sizes(cast(ClassSample, sample))

    # Each class against the rest

    @cached_property
    def _classes(self) -> tuple[Figures, ...]:
        return tuple(map(self._of_a_class, self.present))

    def _of_a_class(self, position: int) -> Figures:
        """Its scores are ranked now, since a ranking kept for each class would fill the memory."""
        figures = self.against_the_rest(position, with_scores=False).figures((), _OF_A_CLASS)
        first = figures.first
        if self.sample.classifiers[self.alone or 0].score is not None:
            ranked = self.against_the_rest(position).sides[0].rows(None, _OF_ITS_SCORES)
            scored = {n: replace(row, classifier=first.classifier) for n, row in ranked.items()}
            first = replace(first, metrics={**first.metrics, **scored})
        return replace(figures, performances=(first, *figures.performances[1:]))

    def against_the_rest(
        self, position: int, with_scores: bool = True, with_gaps: bool = False
    ) -> YesNoAnalysis:
        """One class as the positives. `with_gaps`, it has the rows that were left out too."""
        whole = self.sample
        scored = whole.classifiers[0].score is not None and position not in whole.unscored
        sample = self._ranked(position) if scored and with_scores else self._counted(position)
        slices = tuple(where.narrowed(self.dimension, position) for where in whole.slices)
        facts = ("ledger", "paths", "thinning", "recency", "codes", "origin")
        sample = replace(sample, slices=slices, **{name: getattr(whole, name) for name in facts})
        if whole.thresholds:
            cut = replace(sample.classifiers[0], threshold=whole.thresholds[position])
            sample = replace(sample, classifiers=(cut,))
        if with_gaps or any(each.counts_the_unanswered for each in self.cautions):
            left_out = {
                name: _left_out_of_a_class(sample, rows, position, name == "unanswered")
                for name in ("unlabelled", "unanswered")
                if (rows := getattr(whole, name))
            }
            sample = replace(sample, **cast(Any, left_out))
        against = cast(ClassAnalysis | None, self.against)
        of_the_class = whole.labels[position], whole.classifiers
        return YesNoAnalysis(
            sample,
            self.design,
            self.settings,
            self.confidence,
            slice=self.slice.narrowed(self.dimension, position),
            alone=self.alone,
            cautions=tuple(own for c in self.cautions for own in c.for_class(*of_the_class)),
            reference_level=self.reference_level,
            against=against and against.against_the_rest(position, with_scores, with_gaps),
        )

    def _ranked(self, position: int) -> Sample:
        sample = self.sample
        if sample.unknown is not None:
            sample = sample.take(np.flatnonzero(~_lacking(sample, position)))
        first, *others = (
            replace(each, pred=sample.has(np.asarray(each.pred), position).view(np.int8))
            for each in sample.classifiers
        )
        score = np.ascontiguousarray(np.asarray(first.score)[:, position])
        first = replace(first, score=score, probabilities=bool(((score >= 0) & (score <= 1)).all()))
        cases = replace(sample.cases, truth=sample.has(sample.cases.truth, position))
        ranked = Sample(cases, (first, *others), slice_of=sample.slice_of)
        # Plain rows need no fixed order, since they are sorted anyway.
        return ranked.merged() if len(cases.columns()) > 1 else ranked

    @cached_property
    def _kinds(self) -> tuple[Array, Array, Array]:
        """Rows alike but for their classes: one of each kind, each row's kind, and their cases."""
        tally = self._joint_tally
        cases = tally.cases
        columns = (cases.weight, cases.cluster, cases.fold, cases.repeat, tally.slice_of)
        first, kind = np.zeros((2, len(cases)), np.intp)
        for column in (np.zeros(len(kind)), *(each for each in columns if each is not None)):
            levels, level = np.unique(column, return_inverse=True)
            _keys, first, kind = np.unique(kind * len(levels) + level, True, True)
        return first, kind, np.bincount(kind, cases.count)

    def _counted(self, position: int) -> Sample:
        """From the rows that involve the class alone, since with many classes those are few."""
        tally, (first, kind, totals) = self._joint_tally, self._kinds
        involved = (
            row[slice(*np.searchsorted(of, [position, position + 1]))]
            for row, of, _outcome in (each.involvements for each in self._tallies)
        )
        rows = np.unique(np.concatenate([*involved]))
        # A cell has a bit for each answer and a last for the truth, set if it is another class.
        columns = [*(np.asarray(each.pred) for each in tally.classifiers), tally.cases.truth]
        cell, size = np.zeros(len(rows), np.intp), 1 << len(columns)
        for codes in columns:
            cell = 2 * cell + ~tally.has(codes[rows], position)
        amounts = np.asarray(tally.cases.count)[rows]
        cells = np.bincount(cell * len(first) + kind[rows], amounts, size * len(first))
        cells = cells.reshape(size, len(first)).astype(np.float64)
        if tally.unknown is not None:
            totals = totals - np.bincount(kind, tally.cases.count * _lacking(tally, position))
        cells[-1] = totals - cells.sum(axis=0)
        cell, of_kind = np.nonzero(cells)
        part = tally.take(first[of_kind])
        *answers, truth = ((cell >> bit) & 1 == 0 for bit in reversed(range(len(columns))))
        classifiers = zip(part.classifiers, answers, strict=True)
        return Sample(
            replace(part.cases, truth=truth, count=cells[cell, of_kind]),
            tuple(replace(each, pred=pred.view(np.int8)) for each, pred in classifiers),
            slice_of=part.slice_of,
        )

    # Checks, trends and rules

    @property
    def _design_effect(self) -> float:
        """Labels and answers may be missing for whole clusters at a time, and in every repeat."""
        return self.tally.cases.size / (self.size.clusters or self.size.total)

    def uneven_labels(self) -> Iterable[Caution]:
        each = (self.sample.only(at) for at in range(len(self.sample.classifiers)))
        effect = self._design_effect
        found = [(s.classifiers[0], c) for s in each for c in uneven_class_labels(s, effect)]
        if _only_ignores_a_class(self.sample, self.settings):
            found = [(side, replace(c, severity=Severity.NO_CONCLUSION)) for side, c in found]
        return strongest(found) if self.compared else [caution for _side, caution in found]

    def own_checks(self, found: Sequence[Caution]) -> Iterable[Caution]:
        for position, classifier in enumerate(self.sample.classifiers):
            for each in mismatched_labels(self.only(position) if self.compared else self):
                yield replace(each, classifier=classifier) if self.compared else each
        if self.sample.unanswered and opt.MISSING not in self.settings:
            yield from class_abstention(self, self._design_effect)

    def remarks(self, found: SampleData) -> Iterable[Caution]:
        yield from class_remarks(self, found.overall)
        groups = [g for g in (self, *(self.groups if self.reference else ())) if g.against]
        if unlike := [group.slice for group in groups if group.deciding._has_other_classes]:
            yield Caution("classes_differ", {"slices": unlike})

    def watched(self) -> list[Metric]:
        """Only between classifiers, since a group's accuracy follows its mix of classes."""
        return [AVERAGES["accuracy"]] if self.compared and self.groups else []

    def followed(self, side: Measures) -> list[Metric]:
        """Macro recall too, if it is a mean of the same classes in every period."""
        has = _class_sizes(replace(self.tally, unanswered=None)) > 0
        has = has[has.any(axis=1)]
        is_comparable = (has == has.any(axis=0)).all() and has.any(axis=0).sum() > 1
        return [AVERAGES[name] for name in ("accuracy", "macro_recall")[: 1 + is_comparable]]

    def primary_metrics(self) -> list[Metric]:
        return [AVERAGES["accuracy"], AVERAGES["macro_recall"]]

    def compared_between_groups(self) -> list[Metric]:
        return self.primary_metrics()

    def subjects_of(self, rule: Rule) -> Sequence[Analysis]:
        """Each group for an average; or else each class, within each group."""
        metric, groups = rule.ref.metric, cast(list[ClassAnalysis], super().subjects_of(rule))
        if is_average(metric):
            return groups
        # A label that is only ever predicted there has no recall to ask for.
        needs_cases = "positives" in metric.undefined_without and metric.id != "f1"
        with_scores, with_gaps = not isinstance(metric, CountMetric), metric.id in NEED_NO_TRUTH
        return [
            part.against_the_rest(position, with_scores, with_gaps)
            for part in (groups if self.groups else [self])
            for position in part.present
            if part.numbers[0][position] or not (needs_cases and part.is_predicted(position))
        ]

    def is_predicted(self, position: int) -> bool:
        return any(position in tally.involvements[1] for tally in self._tallies)

    def mean_of(self, ref: MetricRef) -> MetricRef | None:
        mean = AVERAGES.get("accuracy" if ref.id == "accuracy" else f"macro_{ref.id}")
        return MetricRef(mean) if mean else None


class OrderedAnalysis(ClassAnalysis):
    """Of classes that have an order."""

    metrics = AVERAGES | WEIGHTED_KAPPAS
    of_all_metrics = (*ClassAnalysis.of_all_metrics, *WEIGHTED_KAPPAS)
    headline = ("accuracy", "macro_recall", "quadratic_kappa")


class MultilabelAnalysis(ClassAnalysis):
    """Of cases that may each have several labels."""

    metrics = AVERAGES | MICRO_AVERAGES


def _only_ignores_a_class(sample: ClassSample, settings: Settings) -> bool:
    """Whether --unknown-truth names every missing truth, so that the rest is true as labelled."""
    ignored = set(map(normalize, settings[opt.UNKNOWN_TRUTH]))
    missing = sample.ledger.labels["truth"].missing if sample.ledger and ignored else ()
    return bool(missing) and all(normalize(text).removesuffix(".0") in ignored for text in missing)


def _lacking(sample: ClassSample, position: int) -> Array:
    return np.asarray(
        sample.lacks(sample.cases.truth, position) | sample.lacks(sample.pred, position)
    )


def _left_out_of_a_class(
    own: Sample, rows: ClassSample, position: int, has_truth: bool
) -> Sample | None:
    """Those of these rows that lack only the class's answer or, without `has_truth`, its truth."""
    no_truth = rows.lacks(rows.cases.truth, position)
    no_answer = np.any([rows.lacks(np.asarray(c.pred), position) for c in rows.classifiers], axis=0)
    rows = rows.take(np.flatnonzero((no_truth != has_truth) & (no_answer == has_truth)))
    classifiers = []
    for ours, theirs in zip(own.classifiers, rows.classifiers, strict=True):
        codes = np.asarray(theirs.pred)
        pred = np.where(rows.lacks(codes, position), MISSING, rows.has(codes, position))
        score = None if ours.score is None else np.asarray(theirs.score)[:, position]
        classifiers.append(replace(ours, pred=pred.astype(np.int8), score=score))
    cases = replace(rows.cases, truth=rows.has(rows.cases.truth, position))
    return Sample(cases, tuple(classifiers), own.slices, rows.slice_of) if len(cases) else None


def _only_left_out(sample: ClassSample) -> ClassSample | None:
    """Its unanswered rows that are in a group, if it has groups, and are not cases as well."""
    if not (rows := sample.unanswered):
        return None
    apart = np.ones(len(rows.cases), bool) if rows.slice_of is None else rows.slice_of >= 0
    if rows.unknown is not None:
        apart &= (rows.unknown[rows.cases.truth] | rows.unknown[rows.pred]).all(axis=1)
    return rows.take(np.flatnonzero(apart))


def _class_sizes(tally: ClassSample) -> Array:
    """A row for each group, if any: the cases of each true class, answered or not."""
    classes = len(tally.labels)
    sizes = np.zeros((len(tally.slices) or 1, classes))
    for part in (part for part in (tally, _only_left_out(tally)) if part):
        group = np.zeros(len(part.cases), np.intp) if not tally.slices else part.slice_of
        count = np.ones(len(part.cases)) if part.cases.count is None else part.cases.count
        row, of = np.arange(len(count)), part.cases.truth
        if part.label_sets is not None:
            row, of = np.nonzero(part.label_sets[of])
        cell = np.asarray(group, np.intp)[row] * classes + of
        sizes += np.bincount(cell, count[row], sizes.size).reshape(sizes.shape)
    return sizes


def _with_unanswered(tally: ClassSample) -> ClassSample:
    """With each missing answer as an error: a class that is never true, or the wrong mark."""
    rows = _only_left_out(tally)
    whole = (tally.including(rows)) if rows else tally
    whole, answers = replace(whole, unanswered=None), whole.classifiers[0]
    if whole.label_sets is None or whole.unknown is None:
        wrong = (
            replace(
                each, pred=np.where(each.pred == ABSENT, len(whole.labels), np.asarray(each.pred))
            )
            for each in whole.classifiers
        )
        return replace(whole, classifiers=tuple(wrong), labels=(*whole.labels, ""))
    sets, unknown = whole.label_sets, whole.unknown
    said = np.where(unknown[whole.pred], ~sets[whole.cases.truth], sets[whole.pred])
    # The distinct sets, the old and the new together, so that equal ones have one code.
    marks = np.vstack([np.hstack([sets, unknown]), np.hstack([said, np.zeros_like(said)])])
    marks, code = np.unique(marks, axis=0, return_inverse=True)
    return replace(
        whole,
        cases=replace(whole.cases, truth=code[whole.cases.truth]),
        classifiers=(replace(answers, pred=code[len(sets) :]),),
        label_sets=marks[:, : len(whole.labels)],
        unknown=marks[:, len(whole.labels) :],
    )
