"""The ledger: what became of every row, and what each column and label was taken for."""

from collections import Counter

import numpy as np

from fourfold.core.classifier import Censored
from fourfold.core.confusion import Array
from fourfold.core.ledger import Account, FileRead, Ledger, LeftOut, PastLimits, Spellings
from fourfold.data.cells.labels import Meaning
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.request import CROSSED, keyword_of
from fourfold.data.rows import Rows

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
        return Account(int(total), int(total) - sum(reasons.values()), LeftOut(**reasons))

    of_cases, names = rows.table is None, rows.long_form or rows.names
    columns: dict[str, str | list[str]] = {
        role: name
        for role, name in names.items()
        if role in ("study", "time") or (of_cases and not rows.truth_in and ":" not in role)
    }
    for keyword in (*CROSSED, "pred", "score", *["id"] * bool(rows.long_form)):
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
