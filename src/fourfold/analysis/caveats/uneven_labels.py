"""Whether some cases were likelier to get a label than others, in a way that is not allowed for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fourfold.analysis.study import Study
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import POSITIVE
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.finding import Caution, Reach
from fourfold.model.sample import Sample
from fourfold.options import table as opt

_CHANCE = 0.01
# A ratio of labelled shares that moves a recall of 80% by 1.5 points.
_RATIO = 1.1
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


def uneven_labels(study: Study) -> Iterator[Caution]:
    sample = study.sample
    if sample.cases.labelled is not None:
        yield from _within_strata(sample)
    elif sample.unlabelled and (found := _by_prediction(study, sample.unlabelled)):
        has_rules = opt.REQUIRE in study.settings or opt.REQUIRE_EACH in study.settings
        if has_rules and opt.MISSING not in study.settings:
            raise InputError(
                _(
                    "Which rows have a truth depends on the prediction, so those rows alone cannot "
                    "prove a requirement. Give --partly-labelled to allow for it, or --missing "
                    "drop to judge them all the same."
                ),
                "missing_values",
                "partly_labelled",
            )
        yield Caution("labels_depend_on_prediction", found, reach=Reach.UNDERMINES)


def _by_prediction(study: Study, unlabelled: Sample) -> dict[str, Any] | None:
    parts, cases = (study.sample, unlabelled), study.sample.cases
    splits = [*_by_answer(parts), *_by_score(parts)]
    # Labels may be missing for whole clusters at a time, and in every repeat.
    size = study.design.size(cases)
    clusters = size.clusters or size.total
    uneven = _uneven(splits, cases.size, unlabelled.cases.size, len(splits), cases.size / clusters)
    return next(iter(uneven), None)


def _within_strata(sample: Sample) -> Iterator[Caution]:
    scored = any(each.score is not None for each in sample.classifiers)
    if not (scored or sample.slices):
        return
    has_label = np.asarray(sample.cases.labelled)
    lean = replace(sample, cases=replace(sample.cases, stratum=None, labelled=None, cost=None))
    for position in range(len(sample.strata)):
        inside = sample.cases.stratum == position
        parts = [lean.take(np.flatnonzero(inside & rows)) for rows in (has_label, ~has_label)]
        sizes = [part.cases.size for part in parts]
        if not all(sizes):
            continue
        by_score, by_group = list(_by_score(parts)), list(_by_group(parts))
        tests = (len(by_score) + len(by_group)) * len(sample.strata)
        found = _uneven(by_score, sizes[0], sizes[1], tests)
        groups = _uneven(by_group, sizes[0], sizes[1], tests)
        if found or sum(each["extent"] for each in groups) >= _SHARE_OF_GROUPS:
            yield Caution("labels_depend_on_more", (found or groups)[0], reach=Reach.VOIDS)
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
        if _g_statistic(cells) / inflation > NormalDist().inv_cdf(_CHANCE / 2 / tests) ** 2:
            extent = max(size / total, split.labelled / labelled)
            found.append({**split.values, "share": share, "rest": rest, "extent": extent})
    return found


def _apart(first: float, second: float) -> bool:
    return max(first, second) >= _RATIO * min(first, second)


def _g_statistic(cells: Array) -> float:
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    filled = cells > 0
    return float(2 * cells[filled] @ np.log(cells[filled] / expected[filled]))
