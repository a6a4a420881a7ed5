"""The rows of a sample of classes that lack a truth or an answer, and whether they are uneven."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ABSENT, ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.engine.analysis import Analysis
from fourfold.engine.checks.abstention import GAP, by_group, uneven_between_groups
from fourfold.engine.checks.verification_bias import NEARLY_ALL, RATIO, in_labelled_groups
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


def class_abstention(analysis: Analysis, design_effect: float) -> Iterator[Caution]:
    """Whether a classifier skips one class or group more than the rest, or than its rival."""
    sample = cast(ClassSample, analysis.sample)
    # The groups share a chance that is half as large.
    groups = zip(sample.slices, sample.split(), strict=True)
    parts = [
        (None, sample, 1),
        *((w, g, 2 * len(sample.slices)) for w, g in groups if g.unanswered),
    ]
    for position, classifier in enumerate(sample.classifiers):
        found = (
            replace(caution, values={**caution.values, "within": where})
            for where, part, tests in parts
            if (caution := _skips_a_class(part, position, design_effect, tests))
        )
        caution = next(found, None)
        if sample.slices and not caution:
            answered, gaps = _as_it_answered(sample, position)
            skipped = by_group(gaps, gaps.cases.count)
            sizes = skipped + by_group(answered, answered.cases.count, ~answered.incomplete)
            caution = uneven_between_groups(analysis, skipped, sizes, design_effect)
        if caution:
            yield replace(caution, classifier=classifier if analysis.compared else None)


def _skips_a_class(
    sample: ClassSample, position: int, effect: float, groups: int
) -> Caution | None:
    sides = range(len(sample.classifiers))
    lacking = [_tables(*_as_it_answered(sample, at), by_truth=True) for at in sides]
    own, rival = lacking[position], lacking[position - 1]
    chance = _CHANCE / _tests(sample, own) / len(lacking) / groups
    against_rival = Tables(own.hits, own.size, own.hits + rival.hits, 2 * own.size)
    for tables, of_rival in ((own, False), (against_rival, True))[: len(lacking)]:
        share, rest = tables.shares
        gap = share - rest if of_rival else np.abs(share - rest)
        uneven = (tables.over(effect).p_values() < chance) & (gap >= GAP - 1e-12)
        if uneven.any():
            at = np.where(uneven, share - rest, -np.inf).argmax()
            values = {"label": sample.labels[at], "share": share[at], "rest": rest[at]}
            return Caution(
                "abstains",
                values | {"of_rival": of_rival},
                severity=Severity.NO_CONCLUSION,
                wording="abstains_on_a_class",
            )
    return None


def _as_it_answered(sample: ClassSample, position: int) -> tuple[ClassSample, ClassSample]:
    """One classifier's cases, with those that only the other skipped; and the rows it skipped."""
    own = sample.only(position)
    gaps = own.unanswered
    assert gaps
    if len(sample.classifiers) == 1:
        return own, gaps
    skipped = gaps.pred == ABSENT
    return own.including(gaps.take(np.flatnonzero(~skipped))), gaps.take(np.flatnonzero(skipped))


def _tests(sample: ClassSample, tables: Tables) -> int:
    """Two classes, each against the other, make one test."""
    classes = int(np.count_nonzero(tables.size))
    return 1 if classes <= 2 and sample.label_sets is None else max(classes, 1)


def uneven_class_labels(sample: ClassSample, design_effect: float) -> Iterator[Caution]:
    """Whether having a truth depends on the predicted class, or on the score within it."""
    assert sample.unlabelled
    unlabelled = in_labelled_groups(sample, sample.unlabelled)
    values = _by_score(sample, unlabelled, design_effect)
    values = values or _by_answer(sample, unlabelled, design_effect)
    spared = _nearly_all_labelled(sample, unlabelled) if values else {}
    if not values and sample.slices:
        # The groups share a chance that is half as large.
        groups = (g for g in (sample.split()) if len(g.cases))
        tests = 2 * len(sample.slices)
        found = (_by_answer(g, g.unlabelled, design_effect, tests) for g in groups if g.unlabelled)
        values = next(filter(None, found), {})
    if values:
        yield Caution(
            "labels_depend_on_prediction",
            {"label": None, "above": None, "weighted": sample.cases.weight is not None} | values,
            severity=Severity.NO_FIGURE,
            spares=NEED_NO_TRUTH,
            spares_of_class=spared,
            wording="labels_depend_on_the_class",
        )


def strongest(found: Sequence[tuple[Classifier, Caution]]) -> list[Caution]:
    """One caution for both sides, with the evidence of that which shows the labels most uneven."""
    if not found:
        return []
    side, caution = max(found, key=lambda f: abs(f[1].values["share"] - f[1].values["rest"]))
    spared = {key: ids for _side, each in found for key, ids in each.spares_of_class.items()}
    return [replace(caution, values={**caution.values, "side": side}, spares_of_class=spared)]


def _nearly_all_labelled(
    sample: ClassSample, unlabelled: ClassSample
) -> dict[tuple[str, str], frozenset[str]]:
    """The classes whose precision hardly needs the unlabelled rows."""
    lacking = _tables(sample, unlabelled, by_truth=False).shares[0]
    known = np.flatnonzero(1 - lacking >= NEARLY_ALL)
    slot = sample.classifiers[0].slot
    return {(slot, unlabelled.labels[at]): frozenset({"precision"}) for at in known}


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
