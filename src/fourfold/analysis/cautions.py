"""What could mislead the reader of these findings."""

from collections.abc import Iterator
from dataclasses import replace

from fourfold.model.figures import Performance, SampleSize
from fourfold.model.finding import Caution
from fourfold.model.findings import SampleFindings

_FEW, _FEW_CLUSTERS = 30, 20
# Youden's index below which even a small sample suggests swapped classes.
_REVERSED = -0.25


def cautions(found: SampleFindings) -> tuple[Caution, ...]:
    overall = found.overall
    listed = [*_gaps(found), *_sizes(overall.size)]
    if not overall.compared:
        listed += [*_tuning(found), *_of_a_classifier(overall.first), *_of_the_counts(found)]
    for side in overall.performances if overall.compared else ():
        listed += [replace(each, classifier=side.classifier) for each in _of_a_classifier(side)]
    return tuple(listed)


def _gaps(found: SampleFindings) -> Iterator[Caution]:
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


def _tuning(found: SampleFindings) -> Iterator[Caution]:
    if found.overall.first.classifier.tuned:
        yield Caution("optimistic")
    choice = found.choice
    if choice and not found.requirements and found.overall.first.table.predicted_positives:
        sign = 1 if choice.expected.metric.better == "higher" else -1
        fixed = (choice.alternatives[way] for way in ("always", "never"))
        if any(sign * value >= sign * choice.expected.value for value in fixed):
            yield Caution("no_better_than_fixed_answer")
    if grid := found.resolution:
        yield Caution("coarse_scores", {"step": grid.step, "error": grid.roc_auc_error})


def _of_a_classifier(side: Performance) -> Iterator[Caution]:
    metrics = side.metrics
    if "roc_auc" in metrics and metrics["roc_auc"].value < 0.5:
        yield Caution("score_reversed")
    if "brier" in metrics and side.classifier.cut > 1:
        yield Caution("threshold_out_of_reach")
    if not side.classifier.has_answers:
        yield Caution("no_threshold")
    if "log_loss" in metrics and metrics["log_loss"].value == float("inf"):
        yield Caution("certain_and_wrong")
    youden = metrics.get("youden")
    if youden and (youden.estimate.high < 0 or youden.value <= _REVERSED):
        yield Caution("classes_reversed")


def _of_the_counts(found: SampleFindings) -> Iterator[Caution]:
    side = found.overall.first
    if side.counts is None or not side.counts.total:
        return
    table = side.table
    commoner = max(table.positives, table.negatives)
    if table.tp + table.tn <= commoner:
        shares = {"accuracy": side.metrics["accuracy"].value, "commoner": commoner / table.total}
        yield Caution("accuracy_no_better_than_majority", shares)
    if found.stated_prevalence is None and table.positives and table.negatives:
        prevalence = table.positives / table.total
        yield Caution("precision_depends_on_prevalence", {"prevalence": prevalence})
