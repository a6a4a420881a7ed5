"""Whether a classifier skips one class or one group more than the others, or than its rivals."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fourfold.core.cases import INDETERMINATE, POSITIVE
from fourfold.core.caution import Caution, Severity
from fourfold.core.confusion import Array
from fourfold.core.estimate import Confidence
from fourfold.core.sample import WHOLE, Sample, Slice
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.unanswered import lacks_an_answer
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.stats.contingency import Tables, independence_p
from fourfold.stats.proportions import wilson

GAP, _CHANCE = 0.05, 0.01
# A smaller share of unanswered cases withholds no rate, however rare the alerts are.
_NEGLIGIBLE = 0.01


def abstention(analysis: Analysis) -> Iterator[Caution]:
    """An explicit --missing settles missing answers, and --indeterminate-as indeterminate ones."""
    sample, settings = analysis.sample, analysis.settings
    parts = [part for part in (sample, sample.unanswered) if part]
    is_named = opt.INDETERMINATE in settings or opt.PRED_INDETERMINATE in settings
    unclear = is_named and opt.INDETERMINATE_AS not in settings
    if len(parts) == 1 and not unclear:
        return
    # By group, with all the cases last; then by classifier, kind of gap and class.
    sizes = np.sum([_by_class(part, True) for part in parts], axis=0)
    skipped = np.stack([_skipped(parts, at, unclear) for at in range(len(sample.classifiers))], 1)
    missing = skipped[:, :, 0]
    unsettled = skipped[:, :, 1] + missing * (opt.MISSING not in settings)
    design_effect = _design_effect(analysis)

    def is_uneven(at: int, group: int) -> bool:
        # The groups share a chance that is half as large.
        tests = len(sample.classifiers) * (2 * len(sample.slices) if group >= 0 else 1)
        tables = _contrasts(unsettled[group, at], unsettled[group].min(axis=0), sizes[group])
        return any(independence_p(each, design_effect) < _CHANCE / tests for each in tables)

    for at, classifier in enumerate(sample.classifiers):
        with_gaps = np.flatnonzero(unsettled[:-1, at].any(axis=1)).tolist()
        group = next((each for each in (-1, *with_gaps) if is_uneven(at, each)), None)
        skips_more = (missing[-1, at] > missing[-1].min(axis=0)).any()
        if group is not None:
            _refuse_if_partly_labelled(analysis)
        elif in_a_group := uneven_between_groups(
            analysis, unsettled[:-1, at].sum(axis=1), sizes[:-1].sum(axis=1), design_effect
        ):
            _refuse_if_partly_labelled(analysis)
            values = {**in_a_group.values, "unclear": bool(skipped[-1, at, 1].any())}
            yield replace(in_a_group, values=values, classifier=classifier)
            continue
        elif not (skips_more and slot_named(classifier.slot).is_numbered):
            continue
        values = {
            "skipped": (missing[-1, at] if group is None else unsettled[group, at]).tolist(),
            "sizes": sizes[-1 if group is None else group].tolist(),
            "counted": group is not None,
            "unclear": bool(skipped[-1, at, 1].any()),
            "within": None if group is None or group < 0 else sample.slices[group],
        }
        severity = Severity.ADVISES if group is None else Severity.NO_CONCLUSION
        yield Caution("abstains", values, classifier, severity)


def _design_effect(analysis: Analysis) -> float:
    """Answers may be missing for whole clusters at a time, and in every repeat."""
    size = analysis.design.size(analysis.sample.cases)
    return max(analysis.sample.cases.size / (size.clusters or size.total or 1), 1)


class _Parts(NamedTuple):
    """Some parts of a sample, and a row of their sums for each amount."""

    slices: list[Slice]
    sums: Array


def _parts(sample: Sample, amounts: Array) -> _Parts:
    """Each group and, if several columns make them, each level of one. `amounts` is by group."""
    slices, sums, dimensions = list(sample.slices), [amounts], sample.slices[0].dimensions
    for at, dimension in enumerate(dimensions) if len(dimensions) > 1 else ():
        levels, size = [where.positions[at] for where in sample.slices], len(dimension.levels)
        slices += (Slice((dimension,), (level,)) for level in range(size))
        sums.append(np.array([np.bincount(levels, row, size) for row in amounts]))
    return _Parts(slices, np.hstack(sums))


def by_group(part: Sample, amounts: Array | None, rows: Array | bool = True) -> Array:
    """For each group, the sum of an amount over those of its rows. None counts the rows."""
    group = np.asarray(part.slice_of, np.intp)
    rows = rows & (group >= 0)
    return np.bincount(group[rows], None if amounts is None else amounts[rows], len(part.slices))


def uneven_between_groups(
    analysis: Analysis, skipped: Array, sizes: Array, design_effect: float
) -> Caution | None:
    """The caution if a group or period goes unanswered more or less often than the rest.

    Its figures would then be of other cases than theirs. Studies are expected to differ.
    """
    sample = analysis.sample
    if not (sample.slices and skipped.any() and analysis.design.adds_up):
        return None
    slices, sums = _parts(sample, amounts := np.array([skipped, sizes], np.float64))
    single = len(slices)
    if (calendar := sample.calendar) and (middle := len(calendar.ticks) // 2) > 1:
        # Short periods may each have too few cases to show a slow climb.
        later = np.array([where.positions[0] >= middle for where in sample.slices])
        slices.append(Slice(sample.slices[0].dimensions[:1], (middle,)))
        sums = np.column_stack([sums, amounts @ later])
    tables = Tables(sums[0], sums[1], *(np.full(len(slices), row.sum()) for row in amounts))
    share, rest = tables.shares
    chance = _CHANCE / 2 / len(slices) / len(sample.classifiers)
    uneven = (np.abs(share - rest) >= GAP - 1e-12) & (
        tables.over(design_effect).p_values() < chance
    )
    if not uneven.any():
        return None
    at = int(np.where(uneven, share - rest, -np.inf).argmax())
    values = {"within": slices[at], "onward": at >= single, "share": share[at], "rest": rest[at]}
    return Caution("abstains", values, None, Severity.NO_CONCLUSION, wording="abstains_in_a_group")


def abstention_with_no_truth(analysis: Analysis) -> Iterator[Caution]:
    """The caution that withholds the figures which the unanswered cases could clearly move.

    With no truth, nothing shows whether those are like the others. They matter from 5% of the
    cases, or from half the share flagged if that is less.
    """
    sample, gaps = analysis.sample, analysis.sample.unanswered
    if not gaps or opt.MISSING in analysis.settings:
        return
    flagged = sample.cases.total(sample.classifiers[0].answers() == POSITIVE)
    enough = np.clip(flagged / sample.cases.total_mass / 2, _NEGLIGIBLE, GAP)
    slices, parts = [WHOLE], (gaps, sample)
    sums = np.array([[p.cases.total_mass for p in parts] + [p.cases.size for p in parts]]).T
    if sample.slices:
        amounts = [by_group(p, getattr(p.cases, name)) for name in ("mass", "count") for p in parts]
        groups = _parts(sample, np.array(amounts))
        slices, sums = [WHOLE, *groups.slices], np.hstack([sums, groups.sums])
    # The groups share a chance that is half as large.
    levels = Confidence(1 - 2 * _CHANCE), Confidence(1 - _CHANCE / len(slices))
    with np.errstate(all="ignore"):
        share, size = (
            sums[0] / sums[:2].sum(axis=0),
            sums[2:].sum(axis=0) / _design_effect(analysis),
        )
        overall, each = (np.asarray(wilson(share * size, size, level)[0]) for level in levels)
    is_large = share >= enough - 1e-12
    # Unless all the cases are in doubt, a group must be more so than chance makes it.
    if not (is_large[0] and overall[0] > enough / 2):
        is_large &= each > max(enough / 2, share[0])
    if not is_large.any():
        return
    worst = int(np.where(is_large, share, -1).argmax())
    values = {
        "share": share[0] if is_large[0] else None,
        "within": slices[worst] if worst else None,
        "most": share[worst],
    }
    yield Caution(
        "abstains",
        values,
        severity=Severity.NO_FIGURE,
        slices=frozenset(slices[at] for at in np.flatnonzero(is_large)),
        wording="abstains_with_no_truth",
    )


def _by_class(part: Sample, rows: Array | bool) -> Array:
    """For each group, then for all: the positives and negatives among those rows, unweighted."""
    cases, groups = part.cases, len(part.slices)
    rows = rows & (np.ones(len(cases), bool) if cases.labelled is None else cases.labelled)
    counts = np.zeros((groups + 1, 2))
    for column, members in enumerate((rows & cases.truth, rows & ~cases.truth)):
        amounts = None if cases.count is None else cases.count[members]
        if part.slice_of is not None:
            placed = part.slice_of[members].astype(np.intp) % (groups + 1)
            counts[:, column] = np.bincount(placed, amounts, groups + 1)
        counts[-1, column] = np.count_nonzero(members) if amounts is None else amounts.sum()
    return counts


def _skipped(parts: list[Sample], position: int, unclear: bool) -> Array:
    """For each group and for all: the missing answers, and the indeterminate ones, by class."""
    counts = np.zeros((len(parts[0].slices) + 1, 2, 2))
    for part in parts:
        own = part.classifiers[position]
        if part is not parts[0]:
            counts[:, 0] += _by_class(part, lacks_an_answer(own))
        if unclear and own.pred is not None:
            counts[:, 1] += _by_class(part, own.pred == INDETERMINATE)
    return counts


def as_it_answered(analysis: Analysis, position: int) -> Estimator:
    """One classifier, with the rows that it answered and another did not."""
    sample, rows = analysis.sample, analysis.sample.unanswered
    if not rows or len(sample.classifiers) == 1 or sample.strata:
        return analysis.sides[position].estimator
    own = rows.take(np.flatnonzero(~lacks_an_answer(rows.classifiers[position])))
    sample = replace(sample, classifiers=(sample.classifiers[position],)).including(own)
    return analysis.design.estimator(sample.cases, sample.classifiers[0], analysis.confidence)


def _contrasts(own: Array, fewest: Array, sizes: Array) -> Iterator[Array]:
    """The tables with a gap that matters: between its classes, or to the rival that skips least."""
    pairs = [(own, sizes), *(([own[c], fewest[c]], [sizes[c]] * 2) for c in (0, 1))]
    for skipped, totals in (np.array(pair, np.float64) for pair in pairs):
        if totals.all() and np.ptp(skipped / totals) >= GAP - 1e-12:
            yield np.array([skipped, totals - skipped])


def _refuse_if_partly_labelled(analysis: Analysis) -> None:
    """Rows with no answer are in no stratum, so nothing tells how many cases they stand for."""
    if (
        analysis.sample.strata
        and analysis.sample.unanswered
        and opt.MISSING not in analysis.settings
    ):
        raise InputError(
            _(
                "One class or group lacks its answer more often than the others, which "
                "--partly-labelled cannot allow for. Complete the answers, or leave those rows out "
                "with --missing drop."
            ),
            "abstention",
            "missing",
        )
