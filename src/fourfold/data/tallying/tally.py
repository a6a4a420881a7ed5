"""Which rows are cases, what became of the others, and the sample that they make."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Censored, Classifier
from fourfold.core.confusion import Array
from fourfold.core.ledger import Account, FileRead, Ledger, LeftOut, PastLimits, Spellings
from fourfold.core.sample import Dimension, Sample, Thinning
from fourfold.data.cells.labels import Meaning
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.dimensions import ordered_levels
from fourfold.data.file import File
from fourfold.data.request import CROSSED, FEATURES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import (
    amounts_of,
    cases_left_out,
    cases_per_entry,
    counted_once,
    real_entries,
)
from fourfold.data.tallying.break_even import break_evens, refuse_unfit_costs
from fourfold.data.tallying.late_labels import (
    thinning_of,
    with_late_weights,
)
from fourfold.data.tallying.maturity import ages_of
from fourfold.data.tallying.slicing import slices_of
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import listed, quoted

_LISTED: tuple[Meaning, ...] = ("positive", "negative", "indeterminate", "missing")


def ledger_of(
    rows: Rows,
    count: Array | None,
    left_out: dict[str, Array],
    meanings: dict[str, dict[str, Meaning]],
    censored: dict[str, dict[Censored, int]],
) -> Ledger:
    def account(total: float, amounts: Array | None) -> Account:
        reasons = {
            reason: int(np.count_nonzero(mask) if amounts is None else amounts[mask].sum())
            for reason, mask in left_out.items()
        }
        doubtful = reasons.pop("doubtful", 0)
        used = int(total) - sum(reasons.values())
        return Account(int(total), used, LeftOut(**reasons), doubtful_truths=doubtful)

    of_cases, names = rows.table is None, rows.long_form or rows.names
    columns: dict[str, str | list[str]] = {
        role: name
        for role, name in names.items()
        if role in ("study", "time") or (of_cases and not rows.truth_in and ":" not in role)
    }
    for keyword in (*CROSSED, *FEATURES, "pred", "score", *["id"] * bool(rows.long_form)):
        if several := [name for role, name in names.items() if role.startswith(f"{keyword}:")]:
            columns[keyword] = several
    labels: dict[str, list[tuple[str, Meaning]]] = {}
    for role, found in meanings.items() if of_cases else ():
        labels.setdefault(keyword_of(role), []).extend(found.items())
    past: dict[str, Counter[Censored]] = {}
    for role, tally in censored.items():
        past.setdefault(keyword_of(role), Counter()).update(tally)
    return Ledger(
        **vars(account(rows.source_rows, rows.repeats)),
        columns=columns,
        cases=None if count is None else account(count.sum(), count),
        files=tuple(FileRead(**file) for file in rows.files),
        table_of_counts=not of_cases,
        long_form=bool(rows.long_form),
        truth_in=rows.truth_in,
        join=rows.join,
        runs=rows.runs,
        labels={role: _spellings(found) for role, found in labels.items()},
        censored={role: _past_limits(tally) for role, tally in past.items() if tally},
    )


def _past_limits(tally: dict[Censored, int]) -> PastLimits:
    below = sum(rows for result, rows in tally.items() if result.below)
    spellings = tuple(sorted(result.text for result in tally))
    return PastLimits(below, sum(tally.values()) - below, spellings)


def _spellings(found: list[tuple[str, Meaning]]) -> Spellings:
    """Among many classifiers, one spelling may have two meanings."""
    found = [(text.strip(), meaning) for text, meaning in found if text != NO_ROW]
    return Spellings(
        *(tuple(sorted({text for text, meaning in found if meaning == m})) for m in _LISTED)
    )


def refuse_no_rows(rows: Rows) -> None:
    if not rows.files:
        raise InputError(_("There are no rows to evaluate. Pass at least one case."), "no_cases")
    raise InputError(
        _("{file} has a header but no rows. Check that the export is complete."),
        "no_cases",
        file=", ".join(quoted(file["path"]) for file in rows.files[:3]),
    )


def _without(entries: Array, *others: Array) -> Array:
    """The entries that are none of the others: as a rule the same array, which is long to copy."""
    for other in others:
        entries = entries & ~other if other.any() else entries
    return entries


S = TypeVar("S", bound=Sample)


class RowTally:
    """The one path from rows to a sample. Whoever reads the labels calls its methods in order."""

    def __init__(self, rows: Rows, request: Request) -> None:
        if not len(rows):
            refuse_no_rows(rows)
        self.rows, self.request = rows, request
        self.count = cases_per_entry(rows, request.keeps_unlabelled)
        # A row with a count or weight of zero is no case. None if there is no such row.
        self.real = real_entries(rows)
        self.break_even: Array | None = None
        self.recency, self.maturity, self.young = None, None, None
        if request.mature_after or request.judges_latest:
            self.recency, self.maturity, self.young = ages_of(rows, request, self.real)

    def leave_out(self, no_truth: Array, no_answer: Array, unclear: Array | None = None) -> None:
        """Mark the entries that are `known` (with a truth) and `kept` (with an answer too)."""
        rows, real = self.rows, True if self.real is None else self.real
        unclear = np.zeros(no_truth.shape, bool) if unclear is None else unclear
        lacking = np.zeros_like(no_truth) if self.request.keeps_unlabelled else no_truth
        self.left_out = {
            "missing_truth": lacking,
            "missing_prediction": _without(no_answer, lacking),
            "indeterminate": _without(unclear, lacking, no_answer),
        }
        self.known = ~lacking if self.real is None else real & ~lacking
        self.thinning: Thinning | None = None
        # The entries whose truth is not used, even if they have one.
        self.late = self.young
        if "time" in rows.text and no_truth.any():
            young = False if self.young is None else self.young
            gaps = no_truth | young, no_answer | young
            self.thinning, late = thinning_of(rows, self.request, self.count, *gaps)
            self.left_out["late_labels"] = late & ~(lacking | no_answer)
            self.late = late | young
        if self.young is not None:
            self.left_out["too_recent"] = self.young & ~no_answer
            self.left_out["missing_truth"] = lacking & ~self.left_out["too_recent"]
        if self.late is not None:
            self.left_out["indeterminate"] = _without(self.left_out["indeterminate"], self.late)
            self.known &= ~self.late
            lacking = lacking | self.late
        self.kept = _without(self.known, no_answer)
        if not _without(self.kept, unclear, no_truth).any():
            raise InputError(
                _(
                    "No case is left to evaluate: every row lacks its truth or its answer, or "
                    "counts for zero. Check the columns {names}."
                ),
                "no_cases",
                names=listed(rows.names.values()),
            )
        self.labelled = ~no_truth if self.request.keeps_unlabelled else None
        self.unlabelled = lacking & ~no_answer & real if lacking.any() else None
        self.unanswered = self.known & no_answer & ~no_truth if no_answer.any() else None

    def find_break_evens(self, classes: tuple[Array, Array]) -> None:
        """If they are wanted and fit for use. `classes` marks the positives and the negatives."""
        if not (costs := self.request.unit_costs):
            return
        answered = self.kept if self.unlabelled is None else self.kept | self.unlabelled
        kept = classes[0] & self.kept, classes[1] & self.kept
        try:
            refuse_unfit_costs(self.rows, answered, kept, self.count)
        except InputError:
            if self.request.cuts_by_cost:
                raise
        else:
            self.break_even = break_evens(self.rows, costs)

    def mark_doubtful(self, entries: Array) -> None:
        """Count these entries too among those that were left out for want of a truth."""
        self.left_out["doubtful"] = self.left_out["missing_truth"] & entries

    def sample(
        self,
        kind: type[S],
        truth: Callable[[Array | slice], Array],
        classifiers: Callable[[Array | slice], tuple[Classifier, ...]],
        ledger: Ledger,
        **facts: Any,
    ) -> S:
        """`truth` and `classifiers` give those of some entries, and `facts` are more fields."""
        rows, count = self.rows, self.count
        chosen = slice(None) if self.kept.all() else np.flatnonzero(self.kept)
        true, labelled = truth(chosen), None if self.labelled is None else self.labelled[chosen]
        amounts = amounts_of(rows, chosen, true, labelled, count, self.request.repeats_may_differ)
        cases = Cases(true, **amounts, count=None if count is None else count[chosen])
        slices, slice_of = slices_of(
            rows, ("by", "study"), self.known, self.request, self.unlabelled
        )
        studies = slices[0].dimensions[-1] if "study" in rows.text else None
        if "reader" in rows.text:
            codes, spellings = rows.text["reader"]
            levels = ordered_levels(codes[chosen], spellings, None, exact=rows.exact)[1]
            facts["readers"] = Dimension(rows.names["reader"] or "reader", tuple(levels))

        def part(entries: Array | slice, own: Cases) -> S:
            where = None if slice_of is None else slice_of[entries]
            if FEATURES.among(rows.names):
                own = replace(own, entry=np.arange(len(rows))[entries])
            if studies:
                study = np.array([*(each.positions[-1] for each in slices), -1])[where]
                own = replace(own, study=study)
            if self.break_even is not None:
                own = replace(own, break_even=self.break_even[entries])
            return kind(own, classifiers(entries), slices, where, studies=studies, **facts)

        def set_aside(marked: Array | None) -> S | None:
            if marked is None or not len(entries := np.flatnonzero(marked)):
                return None
            theirs = cases_left_out(rows, entries, truth(entries), count, self.kept, cases)
            if marked is self.unlabelled and "weight" in rows.numbers:
                stated = rows.numbers["weight"][entries]
                if self.late is None:
                    theirs = counted_once(theirs, stated, cases)
                else:
                    theirs = with_late_weights(theirs, stated, cases, self.late[entries])
            return replace(
                part(entries, theirs), young=None if self.young is None else self.young[entries]
            )

        return replace(
            part(chosen, replace(cases, labelled=labelled)),
            ledger=ledger,
            thinning=self.thinning,
            recency=self.recency,
            paths=tuple(File(file.path).origin for file in ledger.every_file),
            unlabelled=set_aside(self.unlabelled),
            unanswered=set_aside(self.unanswered),
        )

    def ledger(
        self, meanings: dict[str, dict[str, Meaning]], censored: dict[str, dict[Censored, int]]
    ) -> Ledger:
        counted = self.count if "count" in self.rows.numbers else None
        ledger = ledger_of(self.rows, counted, self.left_out, meanings, censored)
        return replace(ledger, maturity=self.maturity)
