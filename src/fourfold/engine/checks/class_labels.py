"""Whether the truth and the predictions name the classes alike, and remarks on the classes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.confusion import Array
from fourfold.core.sample import WHOLE, Slice
from fourfold.core.table import Figures
from fourfold.options import table as opt

if TYPE_CHECKING:
    from fourfold.engine.multiclass import ClassAnalysis


# The coverage of the averages is measured from this size of class.
_FEW = 10
_FEW_CLUSTERS = 20
# On sound data, a doubt may be raised in one sample of so many.
_QUIET = 50


def mismatched_labels(analysis: "ClassAnalysis") -> Iterator[Caution]:
    """The truth and the predictions may not use their labels alike."""
    tally = analysis.tally
    if tally.label_sets is not None:
        return
    matrix, (true, said) = tally.matrix(tally.cases.count), analysis.numbers
    stray, avoided = (said > 0) & (true == 0), (true > 0) & (said == 0)
    pairs = [
        (row, column)
        for row, column in enumerate(matrix.argmax(axis=1).tolist())
        if matrix[row, column] > matrix[row, row] and matrix[:, column].argmax() == row
    ]
    pairs.sort(key=lambda pair: -matrix[pair])
    renamed = [
        (row, column)
        for row, column in pairs
        if avoided[row] and stray[column] and _are_one(matrix[row, column], true[row], said[column])
    ]
    far_below_chance = 2 * matrix.trace() * true.sum() <= true @ said
    slices = None
    if _would_do_far_better(matrix, pairs) or (far_below_chance and stray.any() and avoided.any()):
        renamed = pairs
    elif said[stray].sum() <= said.sum() / 2:
        if not renamed:
            return
        # Two names for one class leave the figures of the other classes right.
        parts = (
            WHOLE,
            *tally.slices,
            *(Slice(w.dimensions[:1], w.positions[:1]) for w in tally.slices),
        )
        involved = (
            part.narrowed(analysis.dimension, at)
            for part in parts
            for pair in renamed
            for at in pair
        )
        slices = frozenset({*parts, *involved})
    # With --spellings exact, the user has said that the labels are as they are written.
    as_written = analysis.settings[opt.SPELLINGS] == "exact"
    ledger = analysis.sample.ledger
    yield Caution(
        "labels_mismatched",
        {
            "pairs": [(tally.labels[row], tally.labels[column]) for row, column in renamed],
            "strays": _labels(analysis, stray),
            "as_written": as_written,
        },
        severity=Severity.NO_CONCLUSION if as_written else Severity.NO_FIGURE,
        aspects=("answers",) if ledger and "pred" in ledger.columns else Caution.aspects,
        slices=slices,
        by_class=True,
    )


def _are_one(both: float, true: float, said: float) -> bool:
    return both >= 3 and both > max(true, said) / 2


def _would_do_far_better(matrix: Array, pairs: list[tuple[int, int]]) -> bool:
    """Whether renaming would double the right answers, and beyond the luck of some renaming."""
    if not pairs:
        return False
    rows, columns = np.array(pairs).T
    found = matrix[rows, columns]
    expected = matrix.sum(axis=1)[rows] * matrix.sum(axis=0)[columns] / matrix.sum()
    surprise = np.sum((found * np.log(found / expected) - found + expected)[found > expected])
    gain = found.sum() - matrix.diagonal()[np.union1d(rows, columns)].sum()
    luck = len(pairs) * math.log(len(matrix)) + math.log(_QUIET)
    return bool(gain > matrix.trace() and surprise > luck)


def class_remarks(analysis: "ClassAnalysis", overall: Figures) -> Iterator[Caution]:
    """The cautions that only advise. With a baseline, they are about the candidate."""
    yield from _of_the_labels(analysis)
    classifier = overall.first.classifier
    for each in (*_of_the_classes(analysis, overall.classes), *_of_the_whole(analysis, overall)):
        is_its_own = each.code not in ("few_cases_in_class", "few_clusters_in_all")
        yield replace(each, classifier=classifier) if is_its_own and analysis.compared else each


def _of_the_labels(analysis: "ClassAnalysis") -> Iterator[Caution]:
    sample = analysis.sample
    if sample.joined:
        yield Caution("spellings_joined", {"spellings": sample.joined})
    if sample.joined_tags:
        yield Caution("tags_joined", {"lists": sample.joined_tags})
    if incomplete := int(np.asarray(analysis.tally.cases.count) @ analysis.tally.incomplete):
        yield Caution("labels_missing", {"n": incomplete})


def _labels(analysis: "ClassAnalysis", marked: Array) -> list[str]:
    return [analysis.sample.labels[position] for position in np.flatnonzero(marked)]


def _of_the_classes(analysis: "ClassAnalysis", classes: Sequence[Figures]) -> Iterator[Caution]:
    true, said = analysis.numbers
    marks = {
        "never_predicted": (true > 0) & (said == 0),
        "never_true": (true == 0) & (said > 0),
        "few_cases_in_class": (true > 0) & (true < _FEW),
    }
    yield from (
        Caution(code, {"labels": _labels(analysis, m)}) for code, m in marks.items() if m.any()
    )
    ranked = [each for each in classes if "roc_auc" in each.first.metrics]
    # With many classes, a few intervals miss by chance; so a tenth of them are let pass.
    below = [
        each.slice.level for each in ranked if each.first.metrics["roc_auc"].estimate.high < 0.5
    ]
    if len(below) > len(ranked) // 10:
        yield Caution("class_scores_reversed", {"labels": below})


def _of_the_whole(analysis: "ClassAnalysis", overall: Figures) -> Iterator[Caution]:
    if not analysis.size.total:
        return
    if (clusters := analysis.size.clusters) is not None and clusters < _FEW_CLUSTERS:
        yield Caution("few_clusters_in_all", {"n": clusters})
    if overall.first.metrics["accuracy"].is_withheld:
        return
    tables = {each.slice.level: each.first.table for each in overall.classes}
    label = max(tables, key=lambda label: tables[label].positives)
    largest, right = tables[label], sum(table.tp for table in tables.values())
    if analysis.sample.label_sets is None and right <= largest.positives < largest.total:
        values = {"label": label, "share": largest.positives / largest.total}
        yield Caution("no_better_than_commonest_class", values)
