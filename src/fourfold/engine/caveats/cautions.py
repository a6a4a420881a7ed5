"""What could mislead the reader of these findings. `cautions` has those that undermine them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.confusion import Table
from fourfold.core.figures import Performance, SampleSize
from fourfold.core.findings import SampleData
from fourfold.core.kinds.leaderboard import Board
from fourfold.core.sample import WHOLE
from fourfold.designs.estimators import Estimator
from fourfold.engine.caveats.doubts import reversal
from fourfold.engine.study import Analysis
from fourfold.options.slots import slot_named

_FEW, _FEW_CLUSTERS, _FEW_LABELS, _FEW_STUDIES = 30, 20, 10, 5
# Youden's index below which even a small sample suggests swapped classes.
_REVERSED = -0.25
# Where unanswered cases stand as errors, these would blame the answers that were given.
_FROM_ERRORS = frozenset({"certain_and_wrong", "score_reversed", "classes_reversed"})


def all_cautions(found: SampleData, analysis: Analysis) -> tuple[Caution, ...]:
    """Those that undermine the answer come first."""
    overall, listed = (
        found.overall,
        [*_trends(found), *_gaps(found), *_sizes(found.overall.size)],
    )
    listed += _thin_strata(found)
    listed += _of_the_cases(analysis)
    listed += () if overall.compared else _tuning(found)
    listed += _of_each(overall.performances, analysis)
    listed += () if overall.compared else _of_the_counts(found)
    return _in_order(listed)


def of_many(board: Board, analysis: Analysis, more: Sequence[Caution]) -> tuple[Caution, ...]:
    listed = [*more, *_sizes(board.size), *_of_the_cases(analysis)]
    listed += _of_each([each.figures.first for each in board.entries], analysis)
    if any(each.code == "abstains" for each in more):
        listed = [each for each in listed if each.undermines or each.code not in _FROM_ERRORS]
    return _in_order(listed)


def _of_the_cases(analysis: Analysis) -> list[Caution]:
    """A group is not told of those about other parts."""
    general = (caution for caution in analysis.cautions if caution.classifier is None)
    return [
        d
        for d in general
        if analysis.slice == WHOLE or d.slices is None or analysis.slice in d.slices
    ]


def _in_order(listed: list[Caution]) -> tuple[Caution, ...]:
    return tuple(sorted(listed, key=lambda caution: not caution.undermines))


def _of_each(sides: Sequence[Performance], analysis: Analysis) -> Iterator[Caution]:
    estimators = {each.classifier.slot: each.estimator for each in analysis.sides}
    for side in sides:
        own = {d.code: d for d in analysis.cautions if d.classifier and d.concerns(side.classifier)}
        for each in _of_a_classifier(side, estimators[side.classifier.slot], analysis):
            own.setdefault(each.code, each)
        whose = side.classifier if len(sides) > 1 else None
        yield from (replace(each, classifier=whose) for each in own.values())


def _trends(found: SampleData) -> Iterator[Caution]:
    if found.timeline:
        from fourfold.engine.in_use.trends import cautions_over_time

        yield from cautions_over_time(found.timeline, found.overall.compared)


def _gaps(found: SampleData) -> Iterator[Caution]:
    for ref in dict.fromkeys(gap.ref for gap in found.gaps):
        slices = [gap.slice for gap in found.gaps if gap.ref == ref]
        values = {"ref": ref, "slices": slices, "compared": found.overall.compared}
        yield Caution("group_gap", values)


def _sizes(size: SampleSize) -> Iterator[Caution]:
    if size.positives < _FEW:
        yield Caution("few_positives", {"n": size.positives})
    if size.negatives < _FEW:
        yield Caution("few_negatives", {"n": size.negatives})
    positive, negative = size.clusters_with_positives, size.clusters_with_negatives
    if positive is not None and negative is not None and min(positive, negative) < _FEW_CLUSTERS:
        yield Caution("few_clusters", {"positive": positive, "negative": negative})
    studies = [n for n in (size.studies_with_positives, size.studies_with_negatives) if n]
    if studies and min(studies) < _FEW_STUDIES:
        yield Caution("few_studies", {"n": min(studies)})


def _thin_strata(found: SampleData) -> Iterator[Caution]:
    strata = found.labelling.strata if found.labelling else ()
    labels = [each.labelled for each in strata if 0 < 2 * each.labelled < each.cases]
    if labels and min(labels) < _FEW_LABELS:
        yield Caution("few_labels", {"n": min(labels)})


def _tuning(found: SampleData) -> Iterator[Caution]:
    if found.overall.first.classifier.tuned:
        yield Caution("optimistic")
    if grid := found.resolution:
        yield Caution("coarse_scores", {"step": grid.step, "error": grid.roc_auc_error})


def _of_a_classifier(
    side: Performance, estimator: Estimator, analysis: Analysis
) -> Iterator[Caution]:
    metrics = side.metrics
    if "roc_auc" in metrics and metrics["roc_auc"].value < 0.5:
        yield Caution("score_reversed", reversal(analysis, estimator))
    if not side.classifier.has_answers:
        yield Caution("no_threshold", {"slot": slot_named(side.classifier.slot)})
    if side.classifier.assumed_threshold:
        yield Caution("default_threshold")
    if "log_loss" in metrics and metrics["log_loss"].value == float("inf"):
        cases = estimator.cases
        wrong = cases.take(np.flatnonzero(side.classifier.score == ~cases.truth))
        yield Caution("certain_and_wrong", {"n": wrong.size})
    youden = metrics.get("youden")
    if youden and (youden.estimate.high < 0 or youden.value <= _REVERSED):
        yield Caution("classes_reversed")


def _of_the_counts(found: SampleData) -> Iterator[Caution]:
    side = found.overall.first
    if side.counts is None or not side.counts.total or not side.has_a_table:
        return
    table, used = side.table, found.overall.in_use["accuracy"]
    there = Table.of(*table).at_prevalence(used.prevalence)
    commoner = max(there.positives, there.negatives)
    if there.tp + there.tn <= commoner:
        values: dict[str, object] = {"accuracy": used.value, "commoner": commoner / there.total}
        yield Caution("accuracy_no_better_than_majority", values | {"prevalence": used.prevalence})
    if found.stated_prevalence is None and table.positives > 0 and table.negatives > 0:
        prevalence = table.positives / table.total
        yield Caution("precision_depends_on_prevalence", {"prevalence": prevalence})
