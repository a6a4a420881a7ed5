"""The one path from any source's rows to a sample, with a ledger that accounts for every row."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import numpy as np

from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.model.cases import INDETERMINATE, NEGATIVE, POSITIVE, Cases
from fourfold.model.classifier import Censored, Classifier
from fourfold.model.confusion import Array
from fourfold.model.labelling import Stratum
from fourfold.model.limits import LARGEST_TOTAL
from fourfold.model.sample import Dimension, Sample, Slice
from fourfold.options.slots import SLOTS
from fourfold.sources.cells.gaps import DECIDING, kind_of
from fourfold.sources.cells.labels import Meaning, interpret
from fourfold.sources.cells.spelling import MISSING, NO_ROW, label_key
from fourfold.sources.dimensions import check_study_count, cross, ordered_levels
from fourfold.sources.file import File
from fourfold.sources.request import (
    LABELS,
    PREDICTIONS,
    SCORES,
    SPLITTING,
    LabelRules,
    Request,
    keyword_of,
)
from fourfold.sources.rows import Rows
from fourfold.sources.tallying.accounting import ledger_of
from fourfold.stats.threads import by_blocks
from fourfold.text import listed, quoted

# In the order of the codes that `Cases` uses.
_MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
_MISSING = _MEANINGS.index("missing")


def reduced(rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
    if not len(rows):
        _refuse_no_rows(rows)
    partly = request.keeps_unlabelled
    count = _cases_per_entry(rows, partly)
    # A row with a count or weight of zero is no case, so its labels settle nothing.
    real = _real_entries(rows)
    meanings = _meanings(rows, request.labels, real)
    classes = {role: _classes(rows, role, meanings[role]) for role in meanings}
    no_truth, no_answer, unclear = _gaps(rows, classes, exclude_indeterminate)
    left_out = _left_out(np.zeros_like(no_truth) if partly else no_truth, no_answer, unclear)
    known = ~left_out["missing_truth"] if real is None else real & ~left_out["missing_truth"]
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
    truth = classes.pop("truth")[chosen] == POSITIVE
    columns = classes | {role: rows.numbers[role] for role in SCORES if role in rows.numbers}
    answers = {role: column[chosen] for role, column in columns.items()}
    labelled = ~no_truth[chosen] if partly else None
    amounts = _design(rows, chosen, truth, labelled)
    truth_file = rows.join and rows.join.truth_file
    sample = Sample(
        Cases(truth, **amounts, count=None if count is None else count[chosen], labelled=labelled),
        _classifiers(answers, rows.names, censored),
        *_slices(rows, "study" if "study" in rows.text else "by", known, kept),
        ledger=ledger,
        paths=tuple(File(file.path).origin for file in (*ledger.files, truth_file) if file),
    )
    if partly:
        sample = _with_strata(sample, rows, kept)
    elif ledger.left_out.missing_truth:
        entries = no_truth & ~no_answer & (True if count is None else count > 0)
        sample = replace(sample, unlabelled=_unlabelled(rows, columns, count, entries))
    if "study" in rows.text:
        sample = replace(sample, cases=replace(sample.cases, study=sample.slice_of))
    if rows.table is not None:
        sample = replace(sample, tables=_tables(sample, np.flatnonzero(kept) // 4))
    # A lone score needs no fixed order, since it is sorted anyway; but engines group a grid's.
    lone = not amounts and answers.keys() & SCORES == {SCORES[0]}
    return sample if lone and rows.repeats is None and not request.grid else sample.merged()


def _with_strata(sample: Sample, rows: Rows, kept: Array) -> Sample:
    if rows.table is not None or rows.truth_in:
        message = _("A table of counts has no unlabelled rows for --partly-labelled. Leave it out.")
        raise InputError(message, "idle_option", "partly_labelled")
    for role, (codes, spellings) in rows.text.items():
        from_the_truth = keyword_of(role) in SPLITTING and NO_ROW in spellings
        if from_the_truth and (codes[kept] == spellings.index(NO_ROW)).any():
            raise InputError(
                _(
                    "Column {name} was taken from --truth-file, so the unlabelled rows lack it. "
                    "With --partly-labelled, keep it only beside the predictions."
                ),
                "missing_values",
                keyword_of(role),
                name=quoted(rows.names[role]),
            )
    slices, stratum = _slices(rows, "labelled_by", kept, kept)
    strata = tuple(Stratum(key=where.key) for where in slices)
    return replace(sample, cases=replace(sample.cases, stratum=stratum), strata=strata)


def _unlabelled(
    rows: Rows, columns: dict[str, Array], count: Array | None, entries: Array
) -> Sample | None:
    if not len(chosen := np.flatnonzero(entries)):
        return None
    cases = Cases(np.zeros(len(chosen), bool), count=None if count is None else count[chosen])
    answers = {role: column[chosen] for role, column in columns.items()}
    return Sample(cases, _classifiers(answers, rows.names, {}))


def _tables(sample: Sample, source_row: Array) -> Array:
    """The positives, negatives, slice, tp and tn of each row of a table of counts."""
    _rows, first, row = np.unique(source_row, return_index=True, return_inverse=True)
    truth, count = sample.cases.truth, sample.cases.count
    classes = [np.bincount(row, count * members) for members in (truth, ~truth)]
    slices = np.zeros(len(first)) if sample.slice_of is None else sample.slice_of[first]
    right = np.asarray(sample.classifiers[0].pred) == truth
    hits = [np.bincount(row, count * (right & members)) for members in (truth, ~truth)]
    return np.column_stack([*classes, slices, *hits])


def _classifiers(
    answers: dict[str, Array], names: dict[str, str], censored: dict[str, dict[Censored, int]]
) -> tuple[Classifier, ...]:
    found = []
    for slot in SLOTS:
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


def _refuse_no_rows(rows: Rows) -> None:
    if not rows.files:
        raise InputError(_("There are no rows to evaluate. Pass at least one case."), "no_cases")
    raise InputError(
        _("{file} has a header but no rows. Check that the export is complete."),
        "no_cases",
        file=", ".join(quoted(file["path"]) for file in rows.files[:3]),
    )


def _cases_per_entry(rows: Rows, every_row_counts: bool) -> Array | None:
    count = rows.numbers.get("count")
    if count is None:
        return rows.repeats
    _refuse_gaps(rows, "count", np.isnan(count) & (every_row_counts or _has_label(rows)))
    count = np.nan_to_num(count) * (1 if rows.repeats is None else rows.repeats)
    if count.sum() > LARGEST_TOTAL:
        raise InputError(
            _("The counts add up to more than 9 x 10^15, which is the limit."), "over_limit"
        )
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


def _gaps(rows: Rows, classes: dict[str, Array], exclude: bool) -> tuple[Array, Array, Array]:
    """The entries with no truth, those with no answer, and those whose answer is set aside."""
    no_truth = classes["truth"] == _MISSING
    no_answer, unclear = np.zeros((2, len(rows)), dtype=bool)
    for role in classes.keys() & PREDICTIONS:
        no_answer |= classes[role] == _MISSING
        unclear |= (classes[role] == INDETERMINATE) & exclude
    for role in rows.numbers.keys() & SCORES:
        no_answer |= np.isnan(rows.numbers[role])
    return no_truth, no_answer, unclear


def _left_out(no_truth: Array, no_answer: Array, unclear: Array) -> dict[str, Array]:
    return {
        "missing_truth": no_truth,
        "missing_prediction": no_answer & ~no_truth,
        "indeterminate": unclear & ~(no_truth | no_answer),
    }


def _design(
    rows: Rows, chosen: Array | slice, truth: Array, labelled: Array | None
) -> dict[str, Array]:
    """The weight, cost and cluster of each case, where they are asked for."""
    columns = {}
    if "weight" in rows.numbers:
        columns["weight"] = rows.numbers["weight"][chosen]
        _refuse_gaps(rows, "weight", np.isnan(columns["weight"]), chosen)
    # A positive can only be missed and a negative only raise a false alarm.
    for role, concerned in (("cost_fn_column", truth), ("cost_fp_column", ~truth)):
        if role in rows.numbers:
            amounts = rows.numbers[role][chosen]
            concerned = concerned if labelled is None else concerned & labelled
            _refuse_gaps(rows, role, np.isnan(amounts) & concerned, chosen)
            columns["cost"] = np.where(concerned, amounts, columns.get("cost", 1.0))
    if "cluster" in rows.text:
        codes, spellings = rows.text["cluster"]
        columns["cluster"], levels = ordered_levels(codes[chosen], spellings, None)
        gaps = np.array([_is_gap(level) for level in levels])
        _refuse_gaps(rows, "cluster", gaps[columns["cluster"]], chosen)
    return columns


def _is_gap(level: str | None) -> bool:
    return level is None or level.casefold() in MISSING


def _slices(
    rows: Rows, keyword: str, known: Array, kept: Array
) -> tuple[tuple[Slice, ...], Array | None]:
    """A group in which the model never answered still exists, so that it cannot pass unseen."""
    roles = [role for role in rows.text if keyword_of(role) == keyword]
    if not roles:
        return (), None
    names = [rows.names[role] for role in roles]
    if len(set(names)) < len(names):
        message = _("{option} names the same column twice. Name it once.")
        raise InputError(message, "bad_value", keyword, option=option(keyword))
    for codes, spellings in (rows.text[role] for role in roles):
        if NO_ROW in spellings:
            known = known & (codes != spellings.index(NO_ROW))
    repeats = None if rows.repeats is None else rows.repeats[known]
    levels = [
        ordered_levels(rows.text[role].codes[known], rows.text[role].spellings, repeats)
        for role in roles
    ]
    if "study" in roles:
        study, found = levels[0]
        check_study_count(names[0], len(found))
        gaps = np.array([_is_gap(level) for level in found])
        _refuse_gaps(rows, "study", gaps[study], np.flatnonzero(known))
    group, keys = cross(names, levels, keyword)
    dimensions = tuple(
        Dimension(n, tuple(found)) for n, (_at, found) in zip(names, levels, strict=True)
    )
    return tuple(Slice(dimensions, key) for key in keys), group[kept[known]]


def _refuse_gaps(rows: Rows, role: str, gaps: Array, chosen: Array | slice = slice(None)) -> None:
    """`gaps` marks some of the chosen entries."""
    if not gaps.any():
        return
    place = _first_place(rows, np.arange(len(rows))[chosen][gaps])
    if place:
        message = _(
            "{place}: column {name} has no value, and this row needs one. Fill or remove it, and "
            "any other like it."
        )
    else:
        message = _(
            "Column {name} has no value in some rows that need one. Fill them or remove them."
        )
    raise InputError(message, "missing_values", place=place, name=quoted(rows.names[role]))


def _first_place(rows: Rows, entries: Array) -> str | None:
    """Of a row like one of these entries. Dask and Spark have no order to give one by."""
    roles = [role for role in DECIDING if role in rows.text or role in rows.numbers]
    faulty = set(_kinds(rows, roles, entries))
    for gap in rows.gaps:
        if tuple(gap.kinds.get(role) for role in roles) in faulty:
            return gap.place
    if rows.ungrouped:
        with suppress(InputError):
            each = rows.ungrouped()
            for row, kinds in enumerate(_kinds(each, roles, np.arange(len(each)))):
                if kinds in faulty:
                    return _("Position {row}").format(row=row)
    return None


def _kinds(rows: Rows, roles: list[str], entries: Array) -> Iterator[tuple[str | None, ...]]:
    def column(role: str) -> Iterator[str]:
        if role in rows.numbers:
            return (kind_of(role, number) for number in rows.numbers[role][entries])
        codes, spellings = rows.text[role]
        return map([kind_of(role, text) for text in spellings].__getitem__, codes[entries])

    return zip(*map(column, roles), strict=True)
