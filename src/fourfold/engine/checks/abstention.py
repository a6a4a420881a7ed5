"""Whether a classifier leaves one class, or more cases than its rivals, without an answer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.core.cases import INDETERMINATE, MISSING
from fourfold.core.caution import Caution, Severity
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.sample import Sample
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.stats.contingency import independence_p

GAP, _CHANCE = 0.05, 0.01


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
    size = analysis.design.size(sample.cases)
    design_effect = max(sample.cases.size / (size.clusters or size.total or 1), 1)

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
            counts[:, 0] += _by_class(part, _lacks_an_answer(own))
        if unclear and own.pred is not None:
            counts[:, 1] += _by_class(part, own.pred == INDETERMINATE)
    return counts


def as_it_answered(analysis: Analysis, position: int) -> Estimator:
    """One classifier, with the rows that it answered and another did not."""
    sample, rows = analysis.sample, analysis.sample.unanswered
    if not rows or len(sample.classifiers) == 1 or sample.strata:
        return analysis.sides[position].estimator
    own = rows.take(np.flatnonzero(~_lacks_an_answer(rows.classifiers[position])))
    sample = replace(sample, classifiers=(sample.classifiers[position],)).including(own)
    return analysis.design.estimator(sample.cases, sample.classifiers[0], analysis.confidence)


def _lacks_an_answer(classifier: Classifier) -> Array:
    """Beside answers, a missing score leaves the row out too."""
    pred, score = classifier.pred, classifier.score
    lacks_pred = pred is not None and pred == MISSING
    return np.asarray(lacks_pred | (score is not None and np.isnan(score)))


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
                "One class lacks its answer more often than the other, which --partly-labelled "
                "cannot allow for. Complete the answers, or leave those rows out with --missing "
                "drop."
            ),
            "abstention",
            "missing",
        )
