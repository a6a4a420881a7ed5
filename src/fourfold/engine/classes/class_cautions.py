"""What could mislead the reader of a report on classes."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import AgainstTheRest, ClassSample
from fourfold.core.confusion import Array
from fourfold.core.sample import WHOLE
from fourfold.engine.caveats.joined_groups import joined_groups
from fourfold.engine.caveats.repeated_cases import (
    FEWEST_IF_NAMED,
    FEWEST_IN_A_GROUP,
    names_variants,
)
from fourfold.engine.classes.class_gaps import abstention, class_sizes, uneven_labels
from fourfold.engine.classes.class_study import ClassStudy
from fourfold.options import table as opt
from fourfold.options.settings import says_independent

# The coverage of the averages is measured from this size of class.
_FEW = 10
_FEW_CLUSTERS = 20
# On sound data, a doubt may be raised in one sample of so many.
_QUIET = 50


def class_checks(analysis: ClassStudy) -> tuple[Caution, ...]:
    """Those that undermine the figures. They are found on all the cases, and hold for each part."""
    found = [*_mismatched(analysis), *_repeated_groups(analysis)]
    sample, size = analysis.sample, analysis.size
    design_effect = size.total / size.clusters if size.clusters else 1
    if sample.unlabelled:
        found += uneven_labels(sample, design_effect)
    if sample.unanswered and opt.MISSING not in analysis.settings:
        found += abstention(sample, design_effect)
    return tuple(found)


def _mismatched(analysis: ClassStudy) -> Iterator[Caution]:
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
        parts = (WHOLE, *tally.slices)
        involved = (
            analysis.class_in(part, at) for part in parts for pair in renamed for at in pair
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
    )


def _repeated_groups(analysis: ClassStudy) -> Iterator[Caution]:
    """The sum may still refute a rule, but proves none. A balanced design looks the same."""
    tally, found = analysis.tally, []
    if not tally.slices or tally.cases.cluster is not None or says_independent(analysis.settings):
        return
    for at, dimension in enumerate(tally.slices[0].dimensions):
        sizes = class_sizes(cast(ClassSample, tally.along(slice(at, at + 1))))
        named = names_variants(dimension.name)
        is_sizable = sizes[0, -1] >= (FEWEST_IF_NAMED if named else FEWEST_IN_A_GROUP)
        if len(sizes) > 1 and is_sizable and (sizes == sizes[0]).all():
            found.append(Severity.NO_CONCLUSION if named else Severity.ADVISES)
    if found:
        classes = (analysis.class_in(WHOLE, at) for at in range(len(tally.labels)))
        yield Caution(
            "groups_may_repeat_cases",
            severity=max(found),
            slices=frozenset({WHOLE, *classes}),
            wording="groups_have_the_same_classes",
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


def class_cautions(analysis: ClassStudy, classes: Sequence[AgainstTheRest]) -> tuple[Caution, ...]:
    """A group is not told of those about other parts."""
    own = (
        each for each in analysis.cautions if each.slices is None or analysis.slice in each.slices
    )
    return (
        *own,
        *_of_the_labels(analysis),
        *_of_the_classes(analysis, classes),
        *_of_the_whole(analysis, classes),
    )


def _of_the_labels(analysis: ClassStudy) -> Iterator[Caution]:
    sample = analysis.sample
    yield from joined_groups(sample)
    if sample.joined:
        yield Caution("spellings_joined", {"spellings": sample.joined})
    if sample.joined_tags:
        yield Caution("tags_joined", {"lists": sample.joined_tags})
    if incomplete := int(np.asarray(analysis.tally.cases.count) @ analysis.tally.incomplete):
        yield Caution("labels_missing", {"n": incomplete})


def _labels(analysis: ClassStudy, marked: Array) -> list[str]:
    return [analysis.sample.labels[position] for position in np.flatnonzero(marked)]


def _of_the_classes(analysis: ClassStudy, classes: Sequence[AgainstTheRest]) -> Iterator[Caution]:
    true, said = analysis.numbers
    marks = {
        "never_predicted": (true > 0) & (said == 0),
        "never_true": (true == 0) & (said > 0),
        "few_cases_in_class": (true > 0) & (true < _FEW),
    }
    yield from (
        Caution(code, {"labels": _labels(analysis, m)}) for code, m in marks.items() if m.any()
    )
    ranked = [each for each in classes if "roc_auc" in each.metrics]
    # With many classes, a few intervals miss by chance; so a tenth of them are let pass.
    below = [each.label for each in ranked if each.metrics["roc_auc"].estimate.high < 0.5]
    if len(below) > len(ranked) // 10:
        yield Caution("class_scores_reversed", {"labels": below})


def _of_the_whole(analysis: ClassStudy, classes: Sequence[AgainstTheRest]) -> Iterator[Caution]:
    if not analysis.size.total:
        return
    if (clusters := analysis.size.clusters) is not None and clusters < _FEW_CLUSTERS:
        yield Caution("few_clusters_in_all", {"n": clusters})
    if analysis.averages["accuracy"].is_withheld:
        return
    largest = max(classes, key=lambda each: each.counts.tp + each.counts.fn)
    size, right = largest.counts.tp + largest.counts.fn, sum(each.counts.tp for each in classes)
    if analysis.sample.label_sets is None and right <= size < largest.counts.total:
        values = {"label": largest.label, "share": size / largest.counts.total}
        yield Caution("no_better_than_commonest_class", values)
