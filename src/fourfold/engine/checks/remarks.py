"""The cautions that only advise, about yes/no classifiers: few cases, a default threshold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.core.caution import Caution
from fourfold.core.confusion import Table
from fourfold.core.results import SampleData
from fourfold.core.table import Performance, SampleSize
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.checks.validity import reversal
from fourfold.engine.thresholds import looks_like_percents
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.options.settings import has_costs

_FEW, _FEW_CLUSTERS, _FEW_LABELS, _FEW_STUDIES = 30, 20, 10, 5
# Youden's index below which even a small sample suggests swapped classes.
_REVERSED = -0.25


def remarks(found: SampleData, analysis: Analysis) -> Iterator[Caution]:
    overall = found.overall
    yield from (*_sizes(overall.size), *_thin_strata(found))
    is_alone = len(overall.performances) == 1
    yield from _tuning(found) if is_alone else ()
    estimators = {each.classifier.slot: each.estimator for each in analysis.sides}
    for side in overall.performances:
        own = _of_a_classifier(side, estimators[side.classifier.slot], analysis)
        yield from (replace(each, classifier=side.classifier) for each in own)
    for each in _of_the_counts(found) if is_alone else ():
        yield replace(each, classifier=overall.first.classifier)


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
    if not (side.classifier.has_answers or side.classifier.cutoffs):
        values: dict[str, object] = {"slot": slot_named(side.classifier.slot)}
        if side.classifier.probabilities:
            values |= {"are_risks": True, "by_cost": has_costs(analysis.settings)}
        elif opt.SCORE_TYPE not in analysis.settings:
            values["may_be_percents"] = looks_like_percents(side.classifier, estimator.cases)
        yield Caution("no_threshold", values)
    if side.classifier.assumed_threshold:
        yield Caution("default_threshold")
    if "log_loss" in metrics and metrics["log_loss"].value == float("inf"):
        cases = estimator.cases
        wrong = cases.take(
            np.flatnonzero(side.classifier.score == side.classifier.scale * ~cases.truth)
        )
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
