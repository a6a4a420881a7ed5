"""What could mislead the reader of a report on classes."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from fourfold.analysis.classes.class_study import ClassStudy
from fourfold.model.confusion import Array
from fourfold.model.finding import Caution, Severity
from fourfold.model.kinds.classes import AgainstTheRest

# The coverage of the averages is measured from this size of class.
_FEW = 10
_FEW_CLUSTERS, _FEWEST_REPEATED = 20, 30
# On sound data, a doubt may be raised in one sample of so many.
_QUIET = 50


def doubts(study: ClassStudy) -> tuple[Caution, ...]:
    """The truth and the predictions may not use their labels alike."""
    tally = study.tally
    if tally.label_sets is not None:
        return ()
    if _joins_codes(study):
        return (
            Caution(
                "spellings_joined", {"spellings": study.sample.joined}, severity=Severity.NO_FIGURE
            ),
        )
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
    if _would_do_far_better(matrix, pairs) or (far_below_chance and stray.any() and avoided.any()):
        renamed = pairs
    elif not renamed and said[stray].sum() <= said.sum() / 2:
        return ()
    values = {
        "pairs": [(tally.labels[row], tally.labels[column]) for row, column in renamed],
        "strays": _labels(study, stray),
    }
    return (Caution("labels_mismatched", values, severity=Severity.NO_FIGURE),)


def _joins_codes(study: ClassStudy) -> bool:
    """As sections or versions, 1.1 and 1.10 differ; 1 and 1.0 hardly do."""
    return any(
        re.fullmatch(r"\d+\.\d*[1-9]0+", text) for texts in study.sample.joined for text in texts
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
    return *study.doubts, *_of_the_classes(study, classes), *_of_the_whole(study, classes)


def _labels(study: ClassStudy, marked: Array) -> list[str]:
    return [study.sample.labels[position] for position in np.flatnonzero(marked)]


def _of_the_classes(study: ClassStudy, classes: Sequence[AgainstTheRest]) -> Iterator[Caution]:
    true, said = study.numbers
    if study.sample.joined and not _joins_codes(study):
        yield Caution("spellings_joined", {"spellings": study.sample.joined})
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
    sizes = {group.numbers[0].tobytes() for group in study.groups}
    alike = len(study.groups) > len(sizes) == 1 and study.groups[0].size.total >= _FEWEST_REPEATED
    if alike and clusters is None:
        yield Caution("groups_may_repeat_cases", {"tables": False, "classes": True})
    largest = max(classes, key=lambda each: each.counts.tp + each.counts.fn)
    size, right = largest.counts.tp + largest.counts.fn, sum(each.counts.tp for each in classes)
    if study.sample.label_sets is None and right <= size < largest.counts.total:
        values = {"label": largest.label, "share": size / largest.counts.total}
        yield Caution("no_better_than_commonest_class", values)
