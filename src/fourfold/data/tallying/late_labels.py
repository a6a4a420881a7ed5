"""The last periods, if their labels thin out: too few have come in for them to be a fair sample."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple, cast

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.confusion import Array
from fourfold.core.sample import Calendar, Sample, Stratum, Thinning
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.request import PREDICTIONS, SCORES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import counted_once, real_entries
from fourfold.data.tallying.periods import periods_of
from fourfold.stats.trend import thin_periods

_BANDS = (0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)


class _Dated(NamedTuple):
    """The entries that have an answer and a date."""

    entries: Array
    period: Array
    cases: Array
    labels: Array


def thinning_of(
    rows: Rows, request: Request, count: Array | None, no_truth: Array, no_answer: Array
) -> tuple[Thinning | None, Array]:
    """With a mark on the entries of the periods that are late."""
    real = real_entries(rows)
    count = (np.ones(len(rows)) if count is None else count) * (1 if real is None else real)
    codes, spellings = rows.text["time"]
    marked, placed = np.zeros(len(rows), bool), (count > 0) & ~(no_truth & no_answer)
    if NO_ROW in spellings:
        placed &= codes != spellings.index(NO_ROW)
    if not (placed & no_truth).any() or not (placed & ~no_truth & ~no_answer).any():
        return None, marked
    level = np.full(len(rows), -1, np.int32)
    level[placed], time = periods_of(rows.names["time"], codes[placed], spellings, request)
    level[level == len(time.levels) - (time.levels[-1] is None)] = -1
    entries = np.flatnonzero((level >= 0) & ~no_answer)
    present = np.flatnonzero(sizes := np.bincount(level[entries]))
    period = ((sizes > 0).cumsum() - 1)[level[entries]]
    dated = _Dated(entries, period, count[entries], count[entries] * ~no_truth[entries])
    cases, labels = (np.bincount(period, each) for each in (dated.cases, dated.labels))
    if not labels.any() or not (thin := thin_periods(labels, cases)):
        return None, marked
    earlier = period < len(present) - thin
    standardised = np.maximum(labels, _standardised(dated, _kinds(rows, request, entries), earlier))
    inflation = _design_effect(rows, dated, earlier)
    if not (thin := min(thin, thin_periods(standardised / inflation, cases / inflation))):
        return None, marked
    names = tuple(str(time.levels[at]) for at in present[-thin:])
    share, rest = (labels[at].sum() / cases[at].sum() for at in (slice(-thin, None), slice(-thin)))
    labelled = tuple(compress(names, labels[-thin:]))
    found = Thinning(cast(Calendar, time.calendar), names, float(share), float(rest), labelled)
    return found, level >= present[-thin] if found.late else marked


def _kinds(rows: Rows, request: Request, entries: Array) -> Array:
    """What may have decided who gets a label: the answers, bands of scores, and --labelled-by."""
    named = [role for role in rows.text if keyword_of(role) == "labelled_by"]
    columns = [rows.text[role].codes[entries] for role in (*PREDICTIONS.among(rows.text), *named)]
    for role in list(SCORES.among(rows.numbers))[:2]:
        scores = rows.numbers[role][entries]
        edges = np.quantile(scores, _BANDS, method="inverted_cdf")
        edges = np.unique([*edges, request.thresholds.get(role, 0.5)])
        columns.append(edges.searchsorted(scores, "right"))
    kind = np.zeros(len(entries), np.int64)
    for column in columns:
        kind = np.unique(kind * (int(column.max()) + 1) + column, return_inverse=True)[1]
    return kind


def _standardised(dated: _Dated, kind: Array, earlier: Array) -> Array:
    """The labels of each last period, had it the earlier mix of kinds; 0 for the earlier ones.

    Where alerts are checked, a classifier that stops alerting gets fewer labels, and none is late.
    """
    labels, cases = (np.bincount(kind, each * earlier) for each in (dated.labels, dated.cases))
    usual = (labels / np.maximum(cases, 1))[kind] * dated.cases
    expected = np.bincount(dated.period, np.where(cases[kind] > 0, usual, dated.labels))
    observed, sizes = (np.bincount(dated.period, each) for each in (dated.labels, dated.cases))
    ratio = np.divide(observed, expected, out=np.ones(len(sizes)), where=expected > 0)
    is_last = np.arange(len(sizes)) > dated.period[earlier].max()
    return np.asarray(np.minimum(ratio * labels.sum() / cases.sum(), 1) * sizes * is_last)


def _design_effect(rows: Rows, dated: _Dated, earlier: Array) -> float:
    """Labels may be missing for whole clusters at a time."""
    labels, cases = dated.labels[earlier], dated.cases[earlier]
    share = labels.sum() / cases.sum()
    if "cluster" not in rows.text or share == 1:
        return 1.0
    cluster = rows.text["cluster"].codes[dated.entries[earlier]]
    excess = np.bincount(cluster, labels - share * cases)
    return max(float(excess @ excess / (labels.sum() * (1 - share))), 1.0)


def with_late_weights(unlabelled: Cases, stated: Array, used: Cases, late: Array) -> Cases:
    """As `counted_once`, but no labelled row stands for those of a late period."""
    early = np.asarray(counted_once(unlabelled.take(~late), stated[~late], used).weight)
    are_stood_for = len(early) and not early.any()
    weight = np.ones(len(late)) if are_stood_for else np.nan_to_num(stated, nan=1)
    weight[~late] = early
    return replace(unlabelled, weight=weight)


def with_thin_periods_as_strata(sample: Sample, thinning: Thinning) -> Sample:
    """In a partly labelled sample, their labels stand for their own period alone."""
    time = sample.slices[0].dimensions[0]
    names = (f"< {thinning.periods[0]}", *thinning.periods)
    places = {name: at for at, name in enumerate(names)}
    level = np.array([*(places.get(w.period or "", 0) for w in sample.slices), 0])
    code = 0 if sample.cases.stratum is None else len(names) * sample.cases.stratum.astype(np.intp)
    strata = tuple(
        replace(each, key={**each.key, time.name: name})
        for each in sample.strata or (Stratum(),)
        for name in names
    )
    cases = replace(sample.cases, stratum=code + level[sample.slice_of])
    return replace(sample, cases=cases, strata=strata)
