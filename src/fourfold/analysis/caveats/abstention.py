"""Whether a classifier leaves one class, or more cases than its rivals, without an answer."""

from collections.abc import Iterator

import numpy as np

from fourfold.analysis.study import Study
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import INDETERMINATE, MISSING
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.finding import Caution, Severity
from fourfold.model.sample import Sample
from fourfold.options import table as opt
from fourfold.options.slots import slot_named
from fourfold.stats.contingency import independence_p

_GAP, _CHANCE = 0.05, 0.01


def abstention(study: Study) -> Iterator[Caution]:
    """An explicit --missing settles missing answers, and --indeterminate-as indeterminate ones."""
    sample, settings = study.sample, study.settings
    parts = [part for part in (sample, sample.unanswered) if part]
    unclear = opt.INDETERMINATE in settings and opt.INDETERMINATE_AS not in settings
    if len(parts) == 1 and not unclear:
        return
    sizes = np.sum([_by_class(part, True) for part in parts], axis=0)
    skipped = np.array(
        [_skipped(parts, at, unclear) for at in range(len(sample.classifiers))], np.float64
    )
    # By classifier: its missing answers and its indeterminate ones, in each class.
    missing, unsettled = (
        skipped[:, 0],
        skipped[:, 1] + skipped[:, 0] * (opt.MISSING not in settings),
    )
    size = study.design.size(sample.cases)
    design_effect = max(sample.cases.size / (size.clusters or size.total or 1), 1)
    for at, classifier in enumerate(sample.classifiers):
        tables = _contrasts(unsettled[at], unsettled.min(axis=0), sizes)
        tests = len(sample.classifiers)
        undermines = any(independence_p(each, design_effect) < _CHANCE / tests for each in tables)
        advises = slot_named(classifier.slot).is_numbered and (missing[at] > missing.min(0)).any()
        if undermines:
            _refuse_if_partly_labelled(study)
        if undermines or advises:
            own = (unsettled if undermines else missing)[at]
            values: dict[str, object] = {"skipped": own.tolist(), "sizes": sizes.tolist()}
            values |= {"counted": undermines, "unclear": bool(skipped[at, 1].any())}
            severity = Severity.NO_CONCLUSION if undermines else Severity.ADVISES
            yield Caution("abstains", values, classifier, severity)


def _by_class(part: Sample, rows: Array | bool) -> Array:
    """The numbers of positives and of negatives among those rows, whatever their weights."""
    cases = part.cases
    rows = rows & (np.ones(len(cases), bool) if cases.labelled is None else cases.labelled)
    members = (rows & cases.truth, rows & ~cases.truth)
    return np.array([each.sum() if cases.count is None else cases.count @ each for each in members])


def _skipped(parts: list[Sample], position: int, unclear: bool) -> Array:
    counts = np.zeros((2, 2))
    for part in parts:
        own = part.classifiers[position]
        if part is not parts[0]:
            counts[0] += _by_class(part, _lacks_an_answer(own))
        if unclear and own.pred is not None:
            counts[1] += _by_class(part, own.pred == INDETERMINATE)
    return counts


def _lacks_an_answer(classifier: Classifier) -> Array:
    """Beside answers, a missing score leaves the row out too."""
    pred, score = classifier.pred, classifier.score
    return np.asarray(
        (pred is not None and pred == MISSING) | (score is not None and np.isnan(score))
    )


def _contrasts(own: Array, fewest: Array, sizes: Array) -> Iterator[Array]:
    """The tables with a gap that matters: between its classes, or to the rival that skips least."""
    pairs = [(own, sizes), *(([own[c], fewest[c]], [sizes[c]] * 2) for c in (0, 1))]
    for skipped, totals in (np.array(pair, np.float64) for pair in pairs):
        if totals.all() and np.ptp(skipped / totals) >= _GAP - 1e-12:
            yield np.array([skipped, totals - skipped])


def _refuse_if_partly_labelled(study: Study) -> None:
    """Rows with no answer are in no stratum, so nothing tells how many cases they stand for."""
    if study.sample.strata and study.sample.unanswered and opt.MISSING not in study.settings:
        raise InputError(
            _(
                "One class lacks its answer more often than the other, which --partly-labelled "
                "cannot allow for. Complete the answers, or leave those rows out with --missing "
                "drop."
            ),
            "abstention",
            "missing",
        )
