"""What became of every case, by its result and its truth: the numbers of STARD's diagram."""

from dataclasses import replace

import numpy as np

from fourfold.core.cases import INDETERMINATE, NEGATIVE, POSITIVE
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.flow import ByTruth, Flow
from fourfold.core.sample import Sample
from fourfold.engine.analysis import Analysis

_RESULTS = {"positive": POSITIVE, "negative": NEGATIVE, "indeterminate": INDETERMINATE}
# The codes of a case that only the other test of a comparison sets aside, and of a bare score.
_SET_ASIDE, _SCORED = 3, 4


def flow(analysis: Analysis, position: int) -> Flow:
    """Of one of its classifiers, in numbers of cases before any weights."""
    sample, own = analysis.sample, analysis.sides[position].classifier
    tally = np.zeros((_SCORED + 1, 3), np.int64)
    for part, has_truth in ((sample, True), (sample.unlabelled, False)):
        if part:
            codes = _codes(own.slot, sample.as_answered_in(part), analysis.policy)
            tally += _by_truth(part, codes, has_truth)
    unanswered = ByTruth()
    if rows := sample.unanswered:
        unanswered = ByTruth(*_by_truth(rows, np.zeros(len(rows.cases), np.intp), True)[0].tolist())
    weightless = 0
    # The ledger is of all the rows, so a group has only those that could be placed in it.
    if sample.ledger and not analysis.slice.group.dimensions:
        account = sample.ledger.cases or sample.ledger
        weightless = account.used + account.left_out.indeterminate - sample.cases.size
        neither = account.rows - weightless - int(tally.sum()) - unanswered.total
        unanswered = replace(unanswered, unknown=unanswered.unknown + neither)
    results = _RESULTS if _is_cut(own) else {"scored": _SCORED}
    branches = {name: ByTruth(*tally[code].tolist()) for name, code in results.items()}
    return Flow(
        {name: each for name, each in branches.items() if each.total or name != "indeterminate"},
        unanswered,
        ByTruth(*tally[_SET_ASIDE].tolist()),
        weightless,
    )


def _is_cut(classifier: Classifier) -> bool:
    return classifier.has_answers and not classifier.assumed_threshold


def _codes(slot: str, classifiers: tuple[Classifier, ...], policy: str | None) -> Array:
    own = next(each for each in classifiers if each.slot == slot)
    codes = own.answers() if _is_cut(own) else np.full(len(np.asarray(own.score)), _SCORED)
    for other in classifiers if policy == "exclude" else ():
        if other.pred is not None:
            is_aside = (other.pred == INDETERMINATE) & (codes != INDETERMINATE)
            codes = np.where(is_aside, _SET_ASIDE, codes)
    return codes


def _by_truth(part: Sample, codes: Array, has_truth: bool) -> Array:
    """A row for each code: its positives, its negatives, and its cases with no truth."""
    cases = part.cases
    known = has_truth and (cases.labelled is None or cases.labelled)
    cell = 3 * codes.astype(np.intp) + np.where(known, ~cases.truth, 2)
    return np.bincount(cell, cases.count, 3 * (_SCORED + 1)).reshape(-1, 3).astype(np.int64)
