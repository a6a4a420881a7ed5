"""Whether the folds are what they were taken for: one repeat, apart, and with both classes."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Array
from fourfold.core.sample import Sample
from fourfold.stats.cross_validation import fold_of, with_both_classes

# With fewer rows, or better odds, counts have a common divisor by chance too easily.
_FEWEST_COPIED, _ODDS_OF_COPIES = 20, 1000
# Fewer cases in a fold, or fewer folds in a repeat, fall into a pattern too easily.
_FEWEST_CASES, _FEWEST_FOLDS = 5, 3
# One cross-validation seldom has more folds than this.
_USUAL_FOLDS = 10
_LONG_ODDS = 100


def unsound_folds(sample: Sample) -> Iterator[Caution]:
    cases = sample.cases
    if isinstance(sample, ClassSample):
        # A stack of repeats shows in any one class against the rest.
        commonest = np.bincount(cases.truth, cases.count).argmax()
        sample = replace(sample, classifiers=())
        cases = replace(cases, truth=cases.truth == commonest)
    fold = fold_of(cases)
    if cases.cluster is not None:
        yield from _split_clusters(cases, fold)
    elif cases.repeat is None and (times := _stacked(cases)):
        yield Caution("folds_repeat_cases", {"times": times}, severity=Severity.NO_LIMITS)
    if any(each.score is not None for each in sample.classifiers):
        folds, ranked = len(np.unique(fold)), len(with_both_classes(fold, cases.truth))
        if ranked < folds and cases.truth.any() and not cases.truth.all():
            yield Caution("folds_lack_a_class", {"n": folds - ranked, "folds": folds})


def _split_clusters(cases: Cases, fold: Array) -> Iterator[Caution]:
    cluster = np.asarray(cases.cluster).astype(np.int64)
    clusters = cluster.max() + 1
    unit = cluster if cases.repeat is None else cluster + cases.repeat * clusters
    _units, first, position = np.unique(unit, return_index=True, return_inverse=True)
    if split := len(np.unique(cluster[fold != fold[first][position]])):
        spares = frozenset({"prevalence", "alerts"})
        yield Caution(
            "clusters_span_folds", {"n": split}, severity=Severity.NO_FIGURE, spares=spares
        )


def _stacked(cases: Cases) -> int | None:
    """How many repeats the counts show. Folds that are all alike show none."""
    fold = np.asarray(cases.fold)
    place, size = 2 * fold + cases.truth, 2 * (fold.max() + 1)
    tally = np.bincount(place, cases.count, size).reshape(-1, 2).astype(np.int64)
    common = math.gcd(*tally.sum(axis=0).tolist())
    if common == 1 or not tally.any(axis=0).all():
        return None
    return _copied(cases, tally) or _starting_again(tally, common) or _running_on(tally, common)


def _copied(cases: Cases, tally: Array) -> int | None:
    if cases.count is None or len(cases) < _FEWEST_COPIED:
        return None
    times = int(np.gcd.reduce(cases.count.astype(np.int64)))
    # A stratified splitter fixes each fold's positives and negatives, so those prove nothing.
    free = len(cases) - np.count_nonzero(tally)
    return times if free * math.log(times) >= math.log(_ODDS_OF_COPIES) else None


def _starting_again(tally: Array, common: int) -> int | None:
    """A splitter leaves folds one case apart, so in a stack they are as many apart as repeats."""
    sizes, positives = tally.sum(axis=1), tally[:, 1]
    for counts in (sizes, positives) if len(tally) >= _FEWEST_FOLDS else ():
        times = int(np.ptp(counts))
        if times < 2 or common % times or (counts % times).any():
            continue
        # Unless the folds are stratified, their positives may fall so by chance.
        unlikely = counts is sizes or len(counts) * math.log(times) >= math.log(_LONG_ODDS)
        if unlikely and counts.min() >= _FEWEST_CASES * times:
            return times
    return None


def _running_on(tally: Array, common: int) -> int | None:
    """Unlike folds whose runs all add up to the same positives and negatives."""
    folds = len(tally)
    if folds <= _USUAL_FOLDS or tally.sum(axis=1).min() < _FEWEST_CASES:
        return None
    if (tally == tally[0]).all():
        return None
    most = math.gcd(common, folds)
    for times in range(min(most, folds // _FEWEST_FOLDS), 2, -1):
        if most % times == 0:
            runs = tally.reshape(times, -1, 2).sum(axis=1)
            if (runs == runs[0]).all() and runs.min() >= _FEWEST_CASES:
                return times
    return None
