"""Whether some cases were likelier to get a label than others: by their prediction, or date."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.sample import WHOLE, Sample, Slice, Thinning
from fourfold.engine.analysis import Analysis
from fourfold.engine.measures import NEED_NO_TRUTH
from fourfold.engine.rules import with_a_parameter
from fourfold.options import table as opt
from fourfold.options.support import can_add
from fourfold.stats.contingency import g_statistic, independence_p

S = TypeVar("S", bound=Sample)

_CHANCE = 0.01
# A ratio of labelled shares that moves a recall of 80% by 1.5 points.
RATIO = 1.1
# With this share of its alerts labelled, a precision is within 5 points whatever the others are.
NEARLY_ALL = 0.95
_QUANTILES = (0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99)
# Groups that hold less than this of a stratum and of its labels hardly move the overall figures.
_SHARE_OF_GROUPS = 0.05


# The cases that have a label, and those that have none.
Parts = Sequence[Sample]


class _Split(NamedTuple):
    """Some of the cases, to be set against the rest."""

    values: dict[str, Any]
    labelled: float
    unlabelled: float
    # Their share of the weights of those labelled.
    weighted: float | None = None


def uneven_labels(analysis: Analysis) -> Iterator[Caution]:
    sample = analysis.sample
    if sample.cases.labelled is not None:
        yield from _within_strata(sample)
    elif sample.unlabelled:
        rows = replace(sample.unlabelled, classifiers=sample.as_answered_in(sample.unlabelled))
        yield from _by_prediction(analysis, in_labelled_groups(sample, rows))


def in_labelled_groups(sample: Sample, unlabelled: S) -> S:
    """A group with no label at all has no figures, and biases those of no other."""
    if sample.slice_of is None:
        return unlabelled
    has_labels = np.r_[np.bincount(sample.slice_of, minlength=len(sample.slices)) > 0, True]
    return unlabelled.take(np.flatnonzero(has_labels[unlabelled.slice_of]))


def _by_prediction(analysis: Analysis, unlabelled: Sample) -> Iterator[Caution]:
    parts, cases = (analysis.sample, unlabelled), analysis.sample.cases
    # Labels may be missing for whole clusters at a time, and in every repeat.
    size = analysis.design.size(cases)
    inflation = cases.size / (size.clusters or size.total)

    def uneven(parts: Parts, groups: int = 1) -> list[dict[str, Any]]:
        splits, sizes = [*_by_answer(parts), *_by_score(parts)], [p.cases.size for p in parts]
        return _uneven(splits, sizes[0], sizes[1], len(splits) * groups, inflation)

    if not len(unlabelled.cases):
        return
    slices, within = None, {}
    if not (found := uneven(parts)):
        # The groups share a chance that is half as large.
        tests = 2 * len(analysis.sample.slices)
        within = {at: each[0] for at, own in _suspects(parts) if (each := uneven(own, tests))}
        found = [each | {"within": analysis.sample.slices[at]} for at, each in within.items()]
        slices = frozenset({WHOLE, *(analysis.sample.slices[at] for at in within)})
    if found:
        yield Caution(
            "labels_depend_on_prediction",
            found[0] | {"remedy": _remedy(analysis, unlabelled)},
            severity=Severity.NO_FIGURE,
            spares=NEED_NO_TRUTH | (frozenset() if within else _nearly_all_labelled(parts)),
            slices=slices,
        )


def _suspects(parts: Parts) -> Iterator[tuple[int, Parts]]:
    """The groups whose labelled share seems to differ between high and low predictions."""
    size, suspect = len(parts[0].slices), set[int]()
    for pair in _pairs(parts) if size else ():
        if pair[0].pred is not None or not math.isnan(pair[0].cut):
            high = [each.answers() == POSITIVE for each in pair]
        else:
            middle = np.median(np.asarray(pair[0].score))
            high = [np.asarray(each.score) > middle for each in pair]
        # The last two bins are for the rows that are in no group.
        places = (
            2 * (np.asarray(p.slice_of, np.intp) % (size + 1)) + h
            for p, h in zip(parts, high, strict=True)
        )
        counts = [
            np.bincount(at, p.cases.count, 2 * size + 2)
            for p, at in zip(parts, places, strict=True)
        ]
        cells = np.stack([each.reshape(-1, 2)[:size] for each in counts], axis=1).astype(np.float64)
        varies = (cells.sum(axis=1).min(axis=1) > 0) & (cells.sum(axis=2).min(axis=1) > 0)
        tested = np.flatnonzero(varies).tolist()
        suspect |= {at for at in tested if independence_p(cells[at]) < _CHANCE / size}
    for at in sorted(suspect):
        yield at, [part.take(np.flatnonzero(part.slice_of == at)) for part in parts]


def _answered(parts: Parts, answer: int) -> Iterator[list[int]]:
    """For each classifier that has answers: the labelled and the other cases with that one."""
    for pair in _pairs(parts):
        if pair[0].has_answers:
            rows = (np.flatnonzero(each.answers() == answer) for each in pair)
            yield [part.cases.take(each).size for part, each in zip(parts, rows, strict=True)]


def _nearly_all_labelled(parts: Parts) -> frozenset[str]:
    """The predictive values that hardly need the unlabelled rows, whatever chose the others."""
    return frozenset(
        name
        for name, answer in (("precision", POSITIVE), ("npv", NEGATIVE))
        if all(own and own >= NEARLY_ALL * (own + rest) for own, rest in _answered(parts, answer))
    )


def _remedy(analysis: Analysis, unlabelled: Sample) -> str:
    """What would bring the figures back, under these options."""
    classifiers, settings = analysis.sample.classifiers, analysis.settings
    if opt.STUDY in settings:
        return "studies"
    if not can_add(settings, opt.PARTLY_LABELLED.name) or with_a_parameter(settings):
        return "weights"
    if unlabelled.cases.weight is not None and not unlabelled.cases.weight.all():
        return "weights"
    if any(each.tuned for each in classifiers) or not any(c.has_answers for c in classifiers):
        return "decisions"
    parts = analysis.sample, unlabelled
    kinds = (each for answer in (POSITIVE, NEGATIVE) for each in _answered(parts, answer))
    return "labels" if any(rest and not own for own, rest in kinds) else "strata"


def _within_strata(sample: Sample) -> Iterator[Caution]:
    scored = any(each.score is not None for each in sample.classifiers)
    is_uncrossed = len(sample.classifiers) > 2 and not sample.strata[0].answers
    if not (scored or sample.slices or is_uncrossed):
        return
    has_label = np.asarray(sample.cases.labelled)
    lean = replace(sample, cases=replace(sample.cases, stratum=None, labelled=None, cost=None))
    for position in range(len(sample.strata)):
        inside = sample.cases.stratum == position
        parts = [lean.take(np.flatnonzero(inside & rows)) for rows in (has_label, ~has_label)]
        sizes = [part.cases.size for part in parts]
        if not all(sizes):
            continue
        by_score = [*_by_score(parts), *(_by_answer(parts) if is_uncrossed else ())]
        by_group = list(_by_group(parts))
        tests = (len(by_score) + len(by_group)) * len(sample.strata)
        found = _uneven(by_score, sizes[0], sizes[1], tests)
        groups = _uneven(by_group, sizes[0], sizes[1], tests)
        if found or sum(each["extent"] for each in groups) >= _SHARE_OF_GROUPS:
            evidence = (found or groups)[0]
            yield Caution(
                "labels_depend_on_more", evidence, severity=Severity.NO_FIGURE, spares=NEED_NO_TRUTH
            )
            return


def _split(values: dict[str, Any], parts: Parts, rows: list[Array]) -> _Split:
    cases = parts[0].cases
    labelled, unlabelled = (
        np.count_nonzero(inside) if part.cases.count is None else part.cases.count @ inside
        for part, inside in zip(parts, rows, strict=True)
    )
    weighted = None if cases.weight is None else cases.total(rows[0]) / cases.total_mass
    return _Split(values, float(labelled), float(unlabelled), weighted)


def _pairs(parts: Parts) -> Iterator[tuple[Classifier, Classifier]]:
    return zip(parts[0].classifiers, parts[1].classifiers, strict=True)


def _by_answer(parts: Parts) -> Iterator[_Split]:
    for pair in _pairs(parts):
        if pair[0].pred is not None or not math.isnan(pair[0].cut):
            alerts = [each.answers() == POSITIVE for each in pair]
            yield _split(
                {"whose": pair[0].name if len(parts[0].classifiers) > 1 else None}, parts, alerts
            )


def _by_score(parts: Parts) -> Iterator[_Split]:
    for pair in _pairs(parts):
        if pair[0].score is not None:
            count = parts[0].cases.count
            edges = np.quantile(pair[0].score, _QUANTILES, method="inverted_cdf", weights=count)
            for edge in np.unique(edges).tolist():
                above = [np.asarray(each.score) > edge for each in pair]
                yield _split({"above": edge}, parts, above)


def _by_group(parts: Parts) -> Iterator[_Split]:
    slices = parts[0].slices
    if slices:
        sizes = (np.bincount(np.asarray(p.slice_of), p.cases.count, len(slices)) for p in parts)
        for where, labelled, unlabelled in zip(slices, *sizes, strict=True):
            yield _Split({"group": where}, labelled, unlabelled)


def _uneven(
    splits: list[_Split], labelled: float, unlabelled: float, tests: int, inflation: float = 1.0
) -> list[dict[str, Any]]:
    """Those whose labelled share differs from the rest's beyond chance, and by enough to matter."""
    found, total = [], labelled + unlabelled
    for split in splits:
        size = split.labelled + split.unlabelled
        if not 0 < size < total:
            continue
        share, rest = split.labelled / size, (labelled - split.labelled) / (total - size)
        if not _apart(share, rest):
            continue
        # Weights that give these cases their true share have already allowed for it.
        if split.weighted is not None and not _apart(
            split.weighted * (total - size), (1 - split.weighted) * size
        ):
            continue
        cells = np.array([[share, 1 - share], [rest, 1 - rest]]) * [[size], [total - size]]
        if (
            g_statistic(cells, corrected=True) / inflation
            > NormalDist().inv_cdf(_CHANCE / 2 / tests) ** 2
        ):
            extent = max(size / total, split.labelled / labelled)
            found.append({**split.values, "share": share, "rest": rest, "extent": extent})
    return found


def _apart(first: float, second: float) -> bool:
    return max(first, second) >= RATIO * min(first, second)


def with_thin_periods(analysis: Analysis, uneven: list[Caution]) -> Iterator[Caution]:
    """The cautions on labels, given those that were found without regard to time."""
    sample, thinning = analysis.sample, analysis.sample.thinning
    assert thinning
    thin = [where for where in sample.slices if where.period in thinning.labelled]
    # A period with no label has no figure to withhold. The chart splits by period alone.
    slices = frozenset({*thin, *(Slice(w.dimensions[:1], w.positions[:1]) for w in thin)})
    values: dict[str, object] = {"thinning": thinning}
    if thinning.late:
        severity = Severity.NO_FIGURE if slices else Severity.ADVISES
        yield Caution("late_labels", values, None, severity, spares=NEED_NO_TRUTH, slices=slices)
    if thinning.late or sample.strata:
        yield from uneven
        return
    can_weigh = can_add(analysis.settings, opt.PARTLY_LABELLED.name)
    values["can_weigh"] = can_weigh and thinning.labelled == thinning.periods
    yield Caution(
        "labels_depend_on_prediction",
        values,
        severity=Severity.NO_FIGURE,
        spares=NEED_NO_TRUTH | _fully_labelled(sample),
        slices=None if uneven and _lacks_earlier_labels(sample, thinning) else slices | {WHOLE},
    )


def _fully_labelled(sample: Sample) -> set[str]:
    """The predictive values that need no row without a truth."""
    if isinstance(sample, ClassSample):
        return set()
    if not (sample.unlabelled and all(each.has_answers for each in sample.classifiers)):
        return set()
    answers = [each.answers() for each in sample.as_answered_in(sample.unlabelled)]
    needs = {"precision": POSITIVE, "npv": NEGATIVE}
    return {name for name, code in needs.items() if not any((a == code).any() for a in answers)}


def _lacks_earlier_labels(sample: Sample, thinning: Thinning) -> bool:
    is_early = [where.period not in thinning.periods for where in sample.slices]
    return bool(
        sample.unlabelled and np.array([*is_early, False])[sample.unlabelled.slice_of].any()
    )
