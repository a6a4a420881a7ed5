"""The rows of a sample of classes that lack a truth or an answer, and whether they are uneven."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from fourfold.core.cases import MISSING
from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ABSENT, ClassSample
from fourfold.core.confusion import Array
from fourfold.core.sample import Sample
from fourfold.engine.caveats.abstention import GAP
from fourfold.engine.caveats.uneven_labels import NEARLY_ALL, RATIO, in_labelled_groups
from fourfold.engine.measures import NEED_NO_TRUTH
from fourfold.stats.contingency import Tables

_CHANCE = 0.01
_QUANTILES = (0.05, 0.2, 0.5, 0.8, 0.95)


def _by_class(part: ClassSample, by_truth: bool, lacking: bool, amounts: Array | None) -> Array:
    """Among the rows that have one side, and have or lack the other: each class's, and all."""
    own, other = (part.cases.truth, part.pred)[:: 1 if by_truth else -1]
    amounts = np.ones(len(own)) if amounts is None else amounts
    if part.unknown is None:
        sizes = np.bincount(own, amounts, len(part.labels))
        return np.array([sizes, np.full(len(sizes), sizes.sum())])
    cells = ~part.unknown[own] & (part.unknown[other] == lacking)
    return np.array([amounts @ (cells & np.asarray(part.label_sets)[own]), amounts @ cells])


def _tables(sample: ClassSample, gaps: ClassSample, by_truth: bool) -> Tables:
    """For each class against the rest, the rows that lack the other side."""
    lacking = _by_class(gaps, by_truth, True, gaps.cases.count)
    complete = _by_class(replace(sample, labels=gaps.labels), by_truth, False, sample.cases.count)
    return Tables(lacking[0], (lacking + complete)[0], lacking[1], (lacking + complete)[1])


def abstention(sample: ClassSample, design_effect: float) -> Iterator[Caution]:
    """Whether one true class goes unanswered more often than the rest."""
    assert sample.unanswered
    tables = _tables(sample, sample.unanswered, by_truth=True)
    share, rest = tables.shares
    beyond_chance = tables.over(design_effect).p_values() < _CHANCE / _tests(sample, tables)
    if (uneven := beyond_chance & (np.abs(share - rest) >= GAP - 1e-12)).any():
        at = np.where(uneven, share - rest, -np.inf).argmax()
        values = {"label": sample.labels[at], "share": share[at], "rest": rest[at]}
        yield Caution(
            "abstains", values, severity=Severity.NO_CONCLUSION, wording="abstains_on_a_class"
        )


def _tests(sample: ClassSample, tables: Tables) -> int:
    """Two classes, each against the other, make one test."""
    classes = int(np.count_nonzero(tables.size))
    return 1 if classes <= 2 and sample.label_sets is None else max(classes, 1)


def uneven_labels(sample: ClassSample, design_effect: float) -> Iterator[Caution]:
    """Whether having a truth depends on the predicted class, or on the score within it."""
    assert sample.unlabelled
    unlabelled = cast(ClassSample, in_labelled_groups(sample, sample.unlabelled))
    values = _by_score(sample, unlabelled, design_effect)
    values = values or _by_answer(sample, unlabelled, design_effect)
    spared = _nearly_all_labelled(sample, unlabelled) if values else {}
    if not values and sample.slices:
        # The groups share a chance that is half as large.
        groups = (g for g in cast(list[ClassSample], sample.split()) if len(g.cases))
        tests = 2 * len(sample.slices)
        found = (_by_answer(g, g.unlabelled, design_effect, tests) for g in groups if g.unlabelled)
        values = next(filter(None, found), {})
    if values:
        yield Caution(
            "labels_depend_on_prediction",
            {"label": None, "above": None} | values,
            severity=Severity.NO_FIGURE,
            spares=NEED_NO_TRUTH,
            spares_of_class=spared,
            wording="labels_depend_on_the_class",
        )


def _nearly_all_labelled(sample: ClassSample, unlabelled: ClassSample) -> dict[str, frozenset[str]]:
    """The classes whose precision hardly needs the unlabelled rows."""
    lacking = _tables(sample, unlabelled, by_truth=False).shares[0]
    known = np.flatnonzero(1 - lacking >= NEARLY_ALL)
    return {unlabelled.labels[at]: frozenset({"precision"}) for at in known}


def _apart(first: Array, second: Array) -> Array:
    return np.asarray(np.maximum(first, second) >= RATIO * np.minimum(first, second))


def _is_not_weighed(tables: Tables, weighted: Array | None) -> Array | bool:
    """Weights that give some cases their true share have allowed for their fewer labels."""
    if weighted is None:
        return True
    part, whole = weighted
    return _apart(part * (tables.total - tables.size), (whole - part) * tables.size)


def _by_answer(
    sample: ClassSample, unlabelled: ClassSample, effect: float, groups: int = 1
) -> dict[str, Any]:
    tables, weighted = _tables(sample, unlabelled, by_truth=False), None
    if sample.cases.weight is not None:
        padded = replace(sample, labels=unlabelled.labels)
        weighted = _by_class(padded, False, False, sample.cases.mass)
    share, rest = (1 - each for each in tables.shares)
    p = tables.over(effect).p_values()
    uneven = (p < _CHANCE / groups / _tests(sample, tables)) & _apart(share, rest)
    if not (uneven := uneven & _is_not_weighed(tables, weighted)).any():
        return {}
    at = np.where(uneven, np.abs(share - rest), -1).argmax()
    return {"label": unlabelled.labels[at], "share": share[at], "rest": rest[at]}


def _by_score(sample: ClassSample, unlabelled: ClassSample, effect: float) -> dict[str, Any]:
    """Within each answer, so that what depends on the answer alone does not show."""
    if sample.classifiers[0].score is None:
        return {}
    labels: list[int | None] = [None] if sample.unknown is None else [*range(len(sample.labels))]
    for label in labels:
        own, others = (_scored(p, label, p is unlabelled) for p in (sample, unlabelled))
        if not (own.size and others.size):
            continue
        for edge in np.unique(np.quantile(np.r_[own[0], others[0]], _QUANTILES)):
            within = _above(edge, own, others).over(effect)
            if within.common_p() >= _CHANCE / 2 / len(_QUANTILES) / len(labels):
                continue
            pooled = Tables(*(column.sum(keepdims=True) for column in within))
            weighted = np.array([[own[3] @ (own[0] > edge)], [own[3].sum()]])
            if within.common_ratio() >= RATIO and np.all(
                _is_not_weighed(pooled, None if sample.cases.weight is None else weighted)
            ):
                share, rest = pooled.shares
                return {"above": float(edge), "share": share[0], "rest": rest[0]}
    return {}


def _scored(part: ClassSample, label: int | None, lacking: bool) -> Array:
    """The score, answer, count and mass of each row: for a label, or else for its best class."""
    score, cases = np.asarray(part.classifiers[0].score), part.cases
    amounts = [np.ones(len(cases)) if each is None else each for each in (cases.count, cases.mass)]
    if label is None:
        return np.array([score.max(axis=1), part.pred, *amounts])
    rows = ~part.lacks(part.pred, label) & (part.lacks(cases.truth, label) == lacking)
    return np.array([score[:, label], part.has(part.pred, label), *amounts])[:, rows]


def _above(edge: float, labelled: Array, unlabelled: Array) -> Tables:
    """For each answer, the labelled rows among those that score over the edge."""
    size = int(max(labelled[1].max(), unlabelled[1].max())) + 1
    (hits, all_hits), (others, all_others) = (
        [np.bincount(answer.astype(np.intp), n, size) for n in (count * (score > edge), count)]
        for score, answer, count, _mass in (labelled, unlabelled)
    )
    return Tables(hits, hits + others, all_hits, all_hits + all_others)


def _only_left_out(sample: ClassSample) -> ClassSample | None:
    """Its unanswered rows that are in a group, if it has groups, and are not cases as well."""
    if not (rows := sample.unanswered):
        return None
    apart = np.ones(len(rows.cases), bool) if rows.slice_of is None else rows.slice_of >= 0
    if rows.unknown is not None:
        apart &= (rows.unknown[rows.cases.truth] | rows.unknown[rows.pred]).all(axis=1)
    return cast(ClassSample, rows.take(np.flatnonzero(apart)))


def class_sizes(tally: ClassSample) -> Array:
    """A row for each group, if any: the cases of each true class, answered or not, then all."""
    classes = len(tally.labels)
    sizes = np.zeros((len(tally.slices) or 1, classes + 1))
    for part in (part for part in (tally, _only_left_out(tally)) if part):
        group = np.zeros(len(part.cases), np.intp) if not tally.slices else part.slice_of
        count = np.ones(len(part.cases)) if part.cases.count is None else part.cases.count
        row, of = np.arange(len(count)), part.cases.truth
        if part.label_sets is not None:
            row, of = np.nonzero(part.label_sets[of])
        first = np.asarray(group, np.intp) * (classes + 1)
        for cell, amounts in ((first[row] + of, count[row]), (first + classes, count)):
            sizes += np.bincount(cell, amounts, sizes.size).reshape(sizes.shape)
    return sizes


def with_unanswered(tally: ClassSample) -> ClassSample:
    """With each missing answer as an error: a class that is never true, or the wrong mark."""
    rows = _only_left_out(tally)
    whole = cast(ClassSample, tally.including(rows)) if rows else tally
    whole, answers = replace(whole, unanswered=None), whole.classifiers[0]
    if whole.label_sets is None or whole.unknown is None:
        pred = np.where(whole.pred == ABSENT, len(whole.labels), whole.pred)
        return replace(
            whole, classifiers=(replace(answers, pred=pred),), labels=(*whole.labels, "")
        )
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


def for_one_class(own: Sample, whole: ClassSample, position: int) -> Sample:
    """A class's yes/no sample, with the rows that lack its truth and those that lack its answer."""

    def yes_or_no(part: ClassSample | None, has_truth: bool) -> Sample | None:
        if not part:
            return None
        no_truth, no_answer = (
            part.lacks(codes, position) for codes in (part.cases.truth, part.pred)
        )
        rows = np.flatnonzero((no_truth != has_truth) & (no_answer == has_truth))
        part = cast(ClassSample, part.take(rows))
        pred = np.where(has_truth, MISSING, part.has(part.pred, position)).astype(np.int8)
        score = part.classifiers[0].score
        score = None if score is None or own.classifiers[0].score is None else score[:, position]
        answers = replace(own.classifiers[0], pred=pred, score=score)
        cases = replace(part.cases, truth=part.has(part.cases.truth, position))
        return Sample(cases, (answers,), own.slices, part.slice_of) if len(rows) else None

    return replace(
        own,
        unlabelled=yes_or_no(whole.unlabelled, has_truth=False),
        unanswered=yes_or_no(whole.unanswered, has_truth=True),
    )
