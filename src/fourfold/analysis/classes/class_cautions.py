"""What could mislead the reader of a report on classes."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from fourfold.analysis.caveats.joined_groups import joined_groups
from fourfold.analysis.caveats.repeated_cases import (
    FEWEST_IF_NAMED,
    FEWEST_IN_A_GROUP,
    names_variants,
)
from fourfold.analysis.classes.class_gaps import abstention, class_sizes, uneven_labels
from fourfold.analysis.classes.class_study import ClassStudy
from fourfold.model.confusion import Array
from fourfold.model.finding import Caution, Severity
from fourfold.model.kinds.classes import AgainstTheRest, ClassSample
from fourfold.model.sample import WHOLE
from fourfold.options import table as opt
from fourfold.options.checking import says_independent

# The coverage of the averages is measured from this size of class.
_FEW = 10
_FEW_CLUSTERS = 20
# On sound data, a doubt may be raised in one sample of so many.
_QUIET = 50


def doubts(study: ClassStudy) -> tuple[Caution, ...]:
    """Those that undermine the figures. They are found on all the cases, and hold for each part."""
    found = [*_mismatched(study), *_repeated_groups(study)]
    sample, size = study.sample, study.size
    design_effect = size.total / size.clusters if size.clusters else 1
    if sample.unlabelled:
        found += uneven_labels(sample, design_effect)
    if sample.unanswered and opt.MISSING not in study.settings:
        found += abstention(sample, design_effect)
    return tuple(found)


def _mismatched(study: ClassStudy) -> Iterator[Caution]:
    """The truth and the predictions may not use their labels alike."""
    tally = study.tally
    if tally.label_sets is not None:
        return
    matrix, (true, said) = tally.matrix(tally.cases.count), study.numbers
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
        involved = (study.class_in(part, at) for part in parts for pair in renamed for at in pair)
        slices = frozenset({*parts, *involved})
    # With --spellings exact, the user has said that the labels are as they are written.
    as_written = study.settings[opt.SPELLINGS] == "exact"
    ledger = study.sample.ledger
    yield Caution(
        "labels_mismatched",
        {
            "pairs": [(tally.labels[row], tally.labels[column]) for row, column in renamed],
            "strays": _labels(study, stray),
            "as_written": as_written,
        },
        severity=Severity.NO_CONCLUSION if as_written else Severity.NO_FIGURE,
        aspects=("answers",) if ledger and "pred" in ledger.columns else Caution.aspects,
        slices=slices,
    )


def _repeated_groups(study: ClassStudy) -> Iterator[Caution]:
    """The sum may still refute a rule, but proves none. A balanced design looks the same."""
    tally, found = study.tally, []
    if not tally.slices or tally.cases.cluster is not None or says_independent(study.settings):
        return
    for at, dimension in enumerate(tally.slices[0].dimensions):
        sizes = class_sizes(cast(ClassSample, tally.along(slice(at, at + 1))))
        named = names_variants(dimension.name)
        is_sizable = sizes[0, -1] >= (FEWEST_IF_NAMED if named else FEWEST_IN_A_GROUP)
        if len(sizes) > 1 and is_sizable and (sizes == sizes[0]).all():
            found.append(Severity.NO_CONCLUSION if named else Severity.ADVISES)
    if found:
        classes = (study.class_in(WHOLE, at) for at in range(len(tally.labels)))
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


def cautions(study: ClassStudy, classes: Sequence[AgainstTheRest]) -> tuple[Caution, ...]:
    """A group is not told of those about other parts."""
    own = (each for each in study.doubts if each.slices is None or study.slice in each.slices)
    return (
        *own,
        *_of_the_labels(study),
        *_of_the_classes(study, classes),
        *_of_the_whole(study, classes),
    )


def _of_the_labels(study: ClassStudy) -> Iterator[Caution]:
    sample = study.sample
    yield from joined_groups(sample)
    if sample.joined:
        yield Caution("spellings_joined", {"spellings": sample.joined})
    if sample.joined_tags:
        yield Caution("tags_joined", {"lists": sample.joined_tags})
    if incomplete := int(np.asarray(study.tally.cases.count) @ study.tally.incomplete):
        yield Caution("labels_missing", {"n": incomplete})


def _labels(study: ClassStudy, marked: Array) -> list[str]:
    return [study.sample.labels[position] for position in np.flatnonzero(marked)]


def _of_the_classes(study: ClassStudy, classes: Sequence[AgainstTheRest]) -> Iterator[Caution]:
    true, said = study.numbers
    marks = {
        "never_predicted": (true > 0) & (said == 0),
        "never_true": (true == 0) & (said > 0),
        "few_cases_in_class": (true > 0) & (true < _FEW),
    }
    yield from (
        Caution(code, {"labels": _labels(study, m)}) for code, m in marks.items() if m.any()
    )
    ranked = [each for each in classes if "roc_auc" in each.metrics]
    # With many classes, a few intervals miss by chance; so a tenth of them are let pass.
    below = [each.label for each in ranked if each.metrics["roc_auc"].estimate.high < 0.5]
    if len(below) > len(ranked) // 10:
        yield Caution("class_scores_reversed", {"labels": below})


def _of_the_whole(study: ClassStudy, classes: Sequence[AgainstTheRest]) -> Iterator[Caution]:
    if not study.size.total:
        return
    if (clusters := study.size.clusters) is not None and clusters < _FEW_CLUSTERS:
        yield Caution("few_clusters_in_all", {"n": clusters})
    if study.averages["accuracy"].is_withheld:
        return
    largest = max(classes, key=lambda each: each.counts.tp + each.counts.fn)
    size, right = largest.counts.tp + largest.counts.fn, sum(each.counts.tp for each in classes)
    if study.sample.label_sets is None and right <= size < largest.counts.total:
        values = {"label": largest.label, "share": size / largest.counts.total}
        yield Caution("no_better_than_commonest_class", values)
