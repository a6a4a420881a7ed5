"""The one path from any source's rows to a sample, with a ledger that accounts for every row."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from fourfold.core.cases import INDETERMINATE, NEGATIVE, POSITIVE, Cases
from fourfold.core.classifier import Censored, Classifier
from fourfold.core.confusion import Array
from fourfold.core.ledger import Ledger
from fourfold.core.sample import Sample
from fourfold.data.cells.labels import Meaning, interpret
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.file import File
from fourfold.data.request import LABELS, PREDICTIONS, SCORES, LabelRules, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.accounting import ledger_of
from fourfold.data.tallying.amounts import amounts_of, cases_per_entry, real_entries
from fourfold.data.tallying.joined_spellings import (
    check_groups,
    check_named_classes,
    yes_no_outcomes,
)
from fourfold.data.tallying.late_labels import (
    thinning_of,
    with_late_weights,
    with_thin_periods_as_strata,
)
from fourfold.data.tallying.left_out import cases_left_out, counted_once
from fourfold.data.tallying.slicing import slices_of, with_strata
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.slots import SLOTS, numbered
from fourfold.stats.threads import by_blocks
from fourfold.text import listed, quoted

# In the order of the codes that `Cases` uses.
_MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
_MISSING = _MEANINGS.index("missing")


def reduced(rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
    if not len(rows):
        refuse_no_rows(rows)
    partly = request.keeps_unlabelled
    count = cases_per_entry(rows, partly)
    # A row with a count or weight of zero is no case, so its labels settle nothing.
    real = real_entries(rows)
    meanings = _meanings(rows, request.labels, real)
    classes = {role: classes_of(rows, role, meanings[role]) for role in meanings}
    no_truth, no_answer, unclear = gaps_of(rows, classes, exclude_indeterminate)
    left_out = _left_out(np.zeros_like(no_truth) if partly else no_truth, no_answer, unclear)
    known = ~left_out["missing_truth"] if real is None else real & ~left_out["missing_truth"]
    thinning, late = None, None
    if "time" in rows.text and no_truth.any():
        thinning, late = thinning_of(rows, request, count, no_truth, no_answer)
        left_out["late_labels"] = late & ~(left_out["missing_truth"] | no_answer)
        left_out["indeterminate"] &= ~late
        known &= ~late
    kept = known & ~left_out["missing_prediction"]
    censored = {role: rows.limits[role].tally(kept, rows.repeats) for role in sorted(rows.limits)}
    counted = count if "count" in rows.numbers else None
    ledger = ledger_of(rows, counted, left_out, meanings, censored)
    if not (kept & ~unclear & ~no_truth).any():
        raise InputError(
            _(
                "No case is left to evaluate: every row lacks its truth or its answer, or counts "
                "for zero. Check the columns {names}."
            ),
            "no_cases",
            names=listed(rows.names.values()),
        )
    chosen = slice(None) if kept.all() else np.flatnonzero(kept)
    true_class = classes.pop("truth")
    truth = true_class[chosen] == POSITIVE
    columns = classes | {role: rows.numbers[role] for role in SCORES.among(rows.numbers)}
    answers = {role: column[chosen] for role, column in columns.items()}
    labelled = ~no_truth[chosen] if partly else None
    amounts = amounts_of(rows, chosen, truth, labelled, count)
    truth_file = rows.join and rows.join.truth_file
    unlabelled = None
    if ledger.left_out.missing_truth or ledger.left_out.late_labels:
        unlabelled = left_out["missing_truth"] | left_out.get("late_labels", False)
        unlabelled &= ~no_answer & (True if real is None else real)
    split_by = "study" if "study" in rows.text else "by"
    slices, slice_of = slices_of(rows, split_by, known, request, also=unlabelled)
    check_named_classes(rows, request.labels, meanings, real, count)
    check_groups(rows, real, count, partial(yes_no_outcomes, true_class, columns))
    cases = Cases(
        truth, **amounts, count=None if count is None else count[chosen], labelled=labelled
    )
    sample = Sample(
        cases,
        _classifiers(answers, rows.names, censored),
        slices,
        None if slice_of is None else slice_of[chosen],
        ledger=ledger,
        thinning=thinning,
        paths=tuple(File(file.path).origin for file in (*ledger.files, truth_file) if file),
    )

    def set_aside(marked: Array) -> Sample | None:
        if not len(entries := np.flatnonzero(marked)):
            return None
        theirs = cases_left_out(rows, entries, true_class[entries] == POSITIVE, count, kept, cases)
        if marked is unlabelled and "weight" in rows.numbers:
            stated = rows.numbers["weight"][entries]
            if late is None:
                theirs = counted_once(theirs, stated, cases)
            else:
                theirs = with_late_weights(theirs, stated, cases, late[entries])
        where = None if slice_of is None else slice_of[entries]
        own = {role: column[entries] for role, column in columns.items()}
        theirs = replace(theirs, study=where if "study" in rows.text else None)
        return Sample(theirs, _classifiers(own, rows.names, {}), slices, where)

    if unlabelled is not None:
        sample = replace(sample, unlabelled=set_aside(unlabelled))
    if ledger.left_out.missing_prediction:
        sample = replace(sample, unanswered=set_aside(known & ~kept & ~no_truth))
    if partly:
        _refuse_false_gaps(ledger, request, _lack_one_answer(columns, no_truth & no_answer))
        sample = with_strata(sample, rows, kept)
        if thinning and not thinning.late:
            sample = with_thin_periods_as_strata(sample, thinning)
    if "study" in rows.text:
        sample = replace(sample, cases=replace(sample.cases, study=sample.slice_of))
    if rows.table is not None:
        sample = replace(sample, tables=_tables(sample, np.flatnonzero(kept) // 4))
    # A lone score needs no fixed order, since it is sorted anyway; but engines group a grid's.
    # Nor do many, since sorting by them all would take longer than ranking them.
    lone = not amounts and set(map(keyword_of, SCORES.among(answers))) == {SCORES[0]}
    return sample if lone and count is None and not request.grid else sample.merged()


def _lack_one_answer(columns: dict[str, Array], entries: Array) -> bool:
    """Whether one of these entries has some of its answers and scores."""
    return not all(_is_missing(role, column[entries]).all() for role, column in columns.items())


def _is_missing(role: str, column: Array) -> Array:
    return np.asarray(np.isnan(column) if role in SCORES else column == _MISSING)


def _refuse_false_gaps(ledger: Ledger, request: Request, lack_one_answer: bool) -> None:
    """Where the unlabelled rows may not be what --partly-labelled takes them for."""
    if (
        "truth" in ledger.labels
        and ledger.labels["truth"].may_be_tick_boxes
        and not request.labels.negative
    ):
        raise InputError(
            _(
                "The truth holds only positives and empty cells. If an empty cell means no, give "
                '--negative "" and leave out --partly-labelled. If every case that was checked is '
                "positive, confirm it by naming the negative label with --negative."
            ),
            "ambiguous_labels",
            "negative",
        )
    if lack_one_answer and not request.drops_missing:
        raise InputError(
            _(
                "Some unlabelled rows have one answer or score and lack another, and to leave them "
                "out would undo --partly-labelled. Use only the columns that every row has, or "
                "give --missing drop."
            ),
            "missing_values",
            "missing",
        )


def _tables(sample: Sample, source_row: Array) -> Array:
    """The positives, negatives, place, tp and tn of each row of a table of counts."""
    _rows, first, row = np.unique(source_row, return_index=True, return_inverse=True)
    truth, count = sample.cases.truth, sample.cases.count
    classes = [np.bincount(row, count * members) for members in (truth, ~truth)]
    splits = (sample.slice_of, sample.cases.fold, sample.cases.repeat)
    keys = np.column_stack([0 * first, *(at[first] for at in splits if at is not None)])
    place = np.unique(keys, axis=0, return_inverse=True)[1]
    right = np.asarray(sample.classifiers[0].pred) == truth
    hits = [np.bincount(row, count * (right & members)) for members in (truth, ~truth)]
    return np.column_stack([*classes, place, *hits])


def _classifiers(
    answers: dict[str, Array], names: dict[str, str], censored: dict[str, dict[Censored, int]]
) -> tuple[Classifier, ...]:
    found = []
    positions = {int(role.partition(":")[2]) for role in answers if ":" in role}
    for slot in (*SLOTS, *map(numbered, sorted(positions))):
        if roles := [role for role in (slot.pred, slot.score) if role in answers]:
            pred, score = answers.get(slot.pred), answers.get(slot.score)
            limits = _one_of_each(censored.get(slot.score, ()))
            found.append(Classifier(slot.name, names[roles[0]], pred, score, censored=limits))
    if len({each.name for each in found}) < len(found):
        return tuple(replace(each, name=each.slot) for each in found)
    return tuple(found)


def _one_of_each(results: Iterable[Censored]) -> tuple[Censored, ...]:
    """From the lowest, each in its shortest spelling."""
    found: dict[tuple[float, bool, bool], Censored] = {}
    for each in sorted(results, key=lambda each: (len(each.text), each.text)):
        found.setdefault((each.limit, not each.below, each.inclusive), each)
    return tuple(found[key] for key in sorted(found))


def refuse_no_rows(rows: Rows) -> None:
    if not rows.files:
        raise InputError(_("There are no rows to evaluate. Pass at least one case."), "no_cases")
    raise InputError(
        _("{file} has a header but no rows. Check that the export is complete."),
        "no_cases",
        file=", ".join(quoted(file["path"]) for file in rows.files[:3]),
    )


def _meanings(rows: Rows, rules: LabelRules, real: Array | None) -> dict[str, dict[str, Meaning]]:
    found = {}
    for role in sorted(LABELS.among(rows.text), key=lambda role: LABELS.index(keyword_of(role))):
        codes, spellings = rows.text[role]
        if real is not None:
            spellings = [spellings[code] for code in np.unique(codes[real])]
        found[role] = spellings
    return interpret(found, rows.names, rules)


def classes_of(rows: Rows, role: str, meanings: dict[str, Meaning]) -> Array:
    codes, spellings = rows.text[role]

    def meaning(text: str) -> Meaning:
        # A spelling has no meaning yet only if it is in no row that counts.
        return meanings.get(text) or ("missing" if label_key(text) in MISSING else "negative")

    classes = np.array([_MEANINGS.index(meaning(text)) for text in spellings], np.int8)
    if classes.tolist() == [NEGATIVE, POSITIVE]:
        return codes.astype(np.int8)
    return _look_up(classes, codes)


def _look_up(classes: Array, codes: Array) -> Array:
    return np.concatenate(by_blocks(lambda block: classes.take(codes[block]), len(codes)))


def gaps_of(rows: Rows, classes: dict[str, Array], exclude: bool) -> tuple[Array, Array, Array]:
    """The entries with no truth, those with no answer, and those whose answer is set aside."""
    no_truth = classes["truth"] == _MISSING
    no_answer, unclear = np.zeros((2, len(rows)), dtype=bool)
    for role in PREDICTIONS.among(classes):
        no_answer |= classes[role] == _MISSING
        unclear |= (classes[role] == INDETERMINATE) & exclude
    for role in SCORES.among(rows.numbers):
        _mark_gaps(no_answer, rows.numbers[role])
    return no_truth, no_answer, unclear


def _mark_gaps(gaps: Array, scores: Array) -> None:
    by_blocks(lambda at: np.logical_or(gaps[at], np.isnan(scores[at]), out=gaps[at]), len(gaps))


def _left_out(no_truth: Array, no_answer: Array, unclear: Array) -> dict[str, Array]:
    return {
        "missing_truth": no_truth,
        "missing_prediction": no_answer & ~no_truth,
        "indeterminate": unclear & ~(no_truth | no_answer),
    }
