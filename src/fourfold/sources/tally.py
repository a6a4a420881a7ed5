"""The one path from any source's rows to cases, with a ledger that accounts for every row."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import INDETERMINATE, NEGATIVE, POSITIVE, Cases
from fourfold.model.confusion import Array
from fourfold.model.limits import LARGEST_TOTAL
from fourfold.sources.cells.labels import Meaning, interpret
from fourfold.sources.cells.spelling import MISSING, label_key
from fourfold.sources.dimensions import cross, ordered_levels
from fourfold.sources.file import File
from fourfold.sources.request import LABELS, PREDICTIONS, SCORES, LabelRules, keyword_of
from fourfold.sources.rows import Rows, has_scores
from fourfold.stats.threads import by_blocks
from fourfold.text import listed, quoted

# In the order of the codes that `Cases` uses.
_MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
_MISSING = _MEANINGS.index("missing")


@dataclass(frozen=True, eq=False)
class Tally:
    """The cases, indeterminate ones included, and the `input` part of the JSON document."""

    cases: Cases
    ledger: dict[str, Any] = field(default_factory=dict)
    groups: tuple[dict[str, str | None], ...] = ()
    # Absolute, so that they are not overwritten even after a change of directory.
    paths: tuple[Path, ...] = ()


def tally(rows: Rows, rules: LabelRules, exclude_indeterminate: bool, on_a_grid: bool) -> Tally:
    if not len(rows):
        _refuse_no_rows(rows)
    count = _cases_per_entry(rows)
    # A row with a count or weight of zero is no case, so its labels settle nothing.
    real = _real_entries(rows)
    meanings = _meanings(rows, rules, real)
    classes = {role: _classes(rows, role, meanings[role]) for role in meanings}
    left_out = _left_out(rows, classes, exclude_indeterminate)
    ledger = _ledger(rows, count, left_out, meanings)
    known = ~left_out["missing_truth"] if real is None else real & ~left_out["missing_truth"]
    kept = known & ~left_out["missing_prediction"]
    if not (kept & ~left_out["indeterminate"]).any():
        raise InputError(
            _(
                "No case is left to evaluate: every row lacks its truth or its answer, or counts "
                "for zero. Check the columns {names}."
            ),
            names=listed(rows.names.values()),
        )
    chosen = slice(None) if kept.all() else np.flatnonzero(kept)
    truth = classes.pop("truth")[chosen] == POSITIVE
    columns = {role: column[chosen] for role, column in classes.items()}
    columns |= {role: rows.numbers[role][chosen] for role in SCORES if role in rows.numbers}
    columns |= _design(rows, chosen, truth)
    groups, group_column = _groups(rows, known, kept)
    cases = Cases(truth, **columns, **group_column, count=None if count is None else count[chosen])
    # A lone score needs no fixed order, since it is sorted anyway; but engines group a grid's.
    lone = not columns.keys() & {"weight", "cost", "cluster", "baseline_score"}
    if on_a_grid or rows.repeats is not None or not (lone and has_scores(rows.names)):
        cases = cases.merged()
    return Tally(cases, ledger, groups, tuple(File(file["path"]).origin for file in rows.files))


def _refuse_no_rows(rows: Rows) -> None:
    if not rows.files:
        raise InputError(_("There are no rows to evaluate. Pass at least one case."))
    raise InputError(
        _("{file} has a header but no rows. Check that the export is complete."),
        file=", ".join(quoted(file["path"]) for file in rows.files[:3]),
    )


def _cases_per_entry(rows: Rows) -> Array | None:
    count = rows.numbers.get("count")
    if count is None:
        return rows.repeats
    _refuse_gaps(rows, "count", np.isnan(count) & _has_label(rows))
    count = np.nan_to_num(count) * (1 if rows.repeats is None else rows.repeats)
    if count.sum() > LARGEST_TOTAL:
        raise InputError(_("The counts add up to more than 9 x 10^15, which is the limit."))
    return np.asarray(count)


def _has_label(rows: Rows) -> Array:
    codes, spellings = rows.text["truth"]
    return np.array([bool(text.strip()) for text in spellings])[codes]


def _real_entries(rows: Rows) -> Array | None:
    amounts = [rows.numbers[role] != 0 for role in ("count", "weight") if role in rows.numbers]
    return np.logical_and.reduce(amounts) if amounts else None


def _meanings(rows: Rows, rules: LabelRules, real: Array | None) -> dict[str, dict[str, Meaning]]:
    found = {}
    for role in LABELS:
        if role in rows.text:
            codes, spellings = rows.text[role]
            if real is not None:
                spellings = [spellings[code] for code in np.unique(codes[real])]
            found[role] = spellings
    return interpret(found, rows.names, rules)


def _classes(rows: Rows, role: str, meanings: dict[str, Meaning]) -> Array:
    codes, spellings = rows.text[role]

    def meaning(text: str) -> Meaning:
        # A spelling has no meaning yet only if it is in no row that counts.
        return meanings.get(text) or ("missing" if label_key(text) in MISSING else "negative")

    classes = np.array([_MEANINGS.index(meaning(text)) for text in spellings], np.int8)
    if classes.tolist() == [NEGATIVE, POSITIVE]:
        return codes.astype(np.int8)
    return np.concatenate(by_blocks(lambda block: classes.take(codes[block]), len(codes)))


def _left_out(rows: Rows, classes: dict[str, Array], exclude: bool) -> dict[str, Array]:
    no_truth = classes["truth"] == _MISSING
    no_answer, unclear = np.zeros((2, len(rows)), dtype=bool)
    for role in classes.keys() & PREDICTIONS:
        no_answer |= classes[role] == _MISSING
        unclear |= (classes[role] == INDETERMINATE) & exclude
    for role in rows.numbers.keys() & SCORES:
        no_answer |= np.isnan(rows.numbers[role])
    return {
        "missing_truth": no_truth,
        "missing_prediction": no_answer & ~no_truth,
        "indeterminate": unclear & ~(no_truth | no_answer),
    }


def _ledger(
    rows: Rows,
    count: Array | None,
    left_out: dict[str, Array],
    meanings: dict[str, dict[str, Meaning]],
) -> dict[str, Any]:
    def account(total: float, amounts: Array | None) -> dict[str, Any]:
        reasons = {
            reason: int(np.count_nonzero(mask) if amounts is None else amounts[mask].sum())
            for reason, mask in left_out.items()
        }
        return {"rows": int(total), "used": int(total) - sum(reasons.values()), "left_out": reasons}

    ledger = account(rows.source_rows, rows.repeats)
    if "count" in rows.numbers and count is not None:
        ledger["cases"] = account(count.sum(), count)
    if rows.files:
        ledger["files"] = rows.files
    columns: dict[str, Any] = {role: name for role, name in rows.names.items() if ":" not in role}
    if by := [name for role, name in rows.names.items() if keyword_of(role) == "by"]:
        columns["by"] = by
    if rows.table is not None:
        return ledger | {"table_of_counts": True, "columns": {"by": by} if by else {}}
    ledger["columns"] = columns
    ledger["labels"] = {
        role: {
            meaning: spellings
            for meaning in ("positive", "negative", "indeterminate", "missing")
            if (spellings := sorted({text.strip() for text in found if found[text] == meaning}))
            or meaning in ("positive", "negative")
        }
        for role, found in meanings.items()
    }
    return ledger


def _design(rows: Rows, chosen: Array | slice, truth: Array) -> dict[str, Array]:
    """The weight, cost and cluster of each case, where they are asked for."""
    columns = {}
    if "weight" in rows.numbers:
        columns["weight"] = rows.numbers["weight"][chosen]
        _refuse_gaps(rows, "weight", np.isnan(columns["weight"]))
    # A positive can only be missed and a negative only raise a false alarm.
    for role, concerned in (("cost_fn_column", truth), ("cost_fp_column", ~truth)):
        if role in rows.numbers:
            amounts = rows.numbers[role][chosen]
            _refuse_gaps(rows, role, np.isnan(amounts) & concerned)
            columns["cost"] = np.where(concerned, amounts, columns.get("cost", 1.0))
    if "cluster" in rows.text:
        codes, spellings = rows.text["cluster"]
        columns["cluster"], levels = ordered_levels(codes[chosen], spellings, None)
        _refuse_gaps(rows, "cluster", np.array([_is_gap(level) for level in levels]))
    return columns


def _is_gap(level: str | None) -> bool:
    return level is None or level.casefold() in MISSING


def _groups(
    rows: Rows, known: Array, kept: Array
) -> tuple[tuple[dict[str, str | None], ...], dict[str, Array]]:
    """A group in which the model never answered still exists, so that it cannot pass unseen."""
    roles = [role for role in rows.text if keyword_of(role) == "by"]
    if not roles:
        return (), {}
    names = [rows.names[role] for role in roles]
    if len(set(names)) < len(names):
        raise InputError(_("--by names the same column twice. Name it once."))
    repeats = None if rows.repeats is None else rows.repeats[known]
    levels = [
        ordered_levels(rows.text[role].codes[known], rows.text[role].spellings, repeats)
        for role in roles
    ]
    group, keys = cross(names, levels)
    return tuple(dict(zip(names, key, strict=True)) for key in keys), {"group": group[kept[known]]}


def _refuse_gaps(rows: Rows, role: str, gaps: Array) -> None:
    if gaps.any():
        raise InputError(
            _("Column {name} has no value in some rows that need one. Fill them or remove them."),
            name=quoted(rows.names[role]),
        )
