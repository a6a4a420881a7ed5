"""From rows whose labels are positive or negative, with or without a truth, to a sample."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from fourfold.core.cases import INDETERMINATE, NEGATIVE, POSITIVE
from fourfold.core.classifier import Censored, Classifier
from fourfold.core.confusion import Array
from fourfold.core.ledger import Ledger, Spellings
from fourfold.core.sample import Sample
from fourfold.data.cells.labels import Meaning, interpret, keys_under
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.request import LABELS, PREDICTIONS, SCORES, LabelRules, Request, keyword_of
from fourfold.data.rows import Coded, Rows
from fourfold.data.tallying.joined_spellings import (
    check_groups,
    check_named_classes,
    yes_no_outcomes,
)
from fourfold.data.tallying.late_labels import (
    with_thin_periods_as_strata,
)
from fourfold.data.tallying.slicing import with_strata
from fourfold.data.tallying.tally import RowTally
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.options.classifiers import SLOTS, numbered
from fourfold.stats.threads import by_blocks
from fourfold.text import listed, quoted

# In the order of the codes that `Cases` uses.
_MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
_MISSING = _MEANINGS.index("missing")


def reduced(rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
    """The sample of these rows, whose labels are positive or negative."""
    tally = RowTally(rows, request)
    stated = _meanings(rows, request.labels, tally.real)
    # Only the ledger tells a doubtful truth from none.
    doubtful = [text for text, meaning in stated["truth"].items() if meaning == "indeterminate"]
    meanings = stated | {"truth": stated["truth"] | dict.fromkeys(doubtful, _MEANINGS[_MISSING])}
    classes = {role: classes_of(rows, role, meanings[role]) for role in meanings}
    no_truth, no_answer, unclear = gaps_of(rows, classes, exclude_indeterminate)
    tally.leave_out(no_truth, no_answer, unclear)
    if request.unit_costs:
        tally.find_break_evens((classes["truth"] == POSITIVE, classes["truth"] == NEGATIVE))
    if doubtful:
        tally.mark_doubtful(classes_of(rows, "truth", stated["truth"]) == INDETERMINATE)
    censored = {r: rows.limits[r].tally(tally.kept, rows.repeats) for r in sorted(rows.limits)}
    ledger, true_class = tally.ledger(stated, censored), classes.pop("truth")
    columns = classes | {role: rows.numbers[role] for role in SCORES.among(rows.numbers)}
    sample = tally.sample(
        Sample,
        lambda entries: true_class[entries] == POSITIVE,
        lambda entries: classifiers_of(
            {role: column[entries] for role, column in columns.items()}, rows.names, censored
        ),
        ledger,
        codes={r: {t: _MEANINGS.index(m) for t, m in own.items()} for r, own in meanings.items()},
    )
    check_named_classes(rows, request.labels, meanings, tally.real, tally.count)
    check_groups(rows, tally.real, tally.count, partial(yes_no_outcomes, true_class, columns))
    if request.keeps_unlabelled:
        _refuse_false_gaps(ledger, request, _lack_one_answer(columns, no_truth & no_answer))
        sample = with_strata(sample, rows, tally.kept)
        if tally.thinning and not tally.thinning.late:
            sample = with_thin_periods_as_strata(sample, tally.thinning)
    if rows.table is not None:
        sample = replace(sample, tables=_tables(sample, np.flatnonzero(tally.kept) // 4))
    if sample.studies and len(sample.slices[0].dimensions) > 1:
        sample = sample.along(slice(-1))
    # A lone score needs no fixed order, since it is sorted anyway; but engines group a grid's.
    # Nor do many, since sorting by them all would take longer than ranking them.
    is_plain = sample.cases.columns().keys() <= {"truth", "labelled", "stratum", "study"}
    lone = is_plain and set(map(keyword_of, SCORES.among(columns))) == {SCORES[0]}
    return sample if lone and not request.grid else sample.merged()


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


def classifiers_of(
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
        return codes.view(np.int8) if codes.itemsize == 1 else codes.astype(np.int8)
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
    def mark(block: slice) -> None:
        if (missing := np.isnan(scores[block])).any():
            gaps[block] |= missing

    by_blocks(mark, len(gaps))


# The options that give labels a class.
NAMING = ("positive", "negative", "pred_positive", "pred_negative")
_STAND_IN = "neg"


@dataclass(frozen=True)
class ValidatedLabels:
    """A validation's labels by role, and the options under which they were read."""

    labels: Mapping[str, Spellings]
    rules: LabelRules

    def meanings(self, role: str) -> dict[str, Meaning]:
        found = vars(self.labels[role]) if role in self.labels else {}
        return {text: meaning for meaning in get_args(Meaning) for text in found.get(meaning, ())}


def without_truth(
    known: ValidatedLabels | None, rows: Rows, request: Request, exclude_indeterminate: bool
) -> Sample:
    """Every case stands as a negative. The ledger names a truth only if some row has one."""
    if rows.table is not None or rows.truth_in:
        raise InputError(
            _(
                "The cases are a table of counts, so their truth is known. Give it as "
                "--validation, or to evaluate, which gives its prevalence."
            ),
            "invalid_input",
            "validation",
        )
    truths = rows.text["truth"].spellings if "truth" in rows.text else ()
    gaps = MISSING | set(map(label_key, request.labels.missing_value))
    has_truth = any(label_key(text) not in gaps for text in truths)
    meanings = (
        _meanings_without_truth(rows, request.labels, known)
        if "pred" in rows.text and len(rows)
        else {}
    )
    try:
        named = replace(_naming(meanings), spellings=request.labels.spellings)
        sample = reduced(_all_negative(rows), replace(request, labels=named), exclude_indeterminate)
    except InputError as error:
        if error.code != "no_cases" or not len(rows):
            raise
        raise InputError(
            _("No case is left: every row lacks its answer, or counts for zero. Check {names}."),
            "no_cases",
            names=listed(name for role, name in rows.names.items() if role != "truth"),
        ) from None
    ledger = sample.ledger
    assert ledger
    columns = {role: name for role, name in ledger.columns.items() if role != "truth"}
    columns |= {"truth": rows.names["truth"]} if has_truth else {}
    labels = {role: found for role, found in ledger.labels.items() if role != "truth"}
    return replace(sample, ledger=replace(ledger, columns=columns, labels=labels))


def _all_negative(rows: Rows) -> Rows:
    """So that they take the one path to a sample and its ledger."""
    again = rows.ungrouped
    return replace(
        rows,
        names=rows.names | {"truth": ""},
        text=rows.text | {"truth": Coded(np.zeros(len(rows), np.uint8), [_STAND_IN])},
        gaps=[gap._replace(kinds={**gap.kinds, "truth": _STAND_IN}) for gap in rows.gaps],
        ungrouped=again and (lambda: _all_negative(again())),
    )


def _naming(meanings: Mapping[str, Meaning]) -> LabelRules:
    def those(meaning: Meaning) -> tuple[str, ...]:
        return tuple(text for text in meanings if meanings[text] == meaning)

    return LabelRules(
        pred_positive=those("positive"),
        pred_negative=those("negative"),
        indeterminate=those("indeterminate"),
        missing_value=those("missing"),
    )


def _meanings_without_truth(
    rows: Rows, rules: LabelRules, known: ValidatedLabels | None
) -> dict[str, Meaning]:
    codes, found = rows.text["pred"]
    # A row with a count or weight of zero is no case, so its label settles nothing.
    if amounts := [rows.numbers[role] != 0 for role in rows.numbers.keys() & {"count", "weight"}]:
        found = [found[code] for code in np.unique(codes[np.logical_and.reduce(amounts)])]
    name = rows.names["pred"]
    if known is None:
        return _alone(found, name, rules)
    validated = known.meanings("pred")
    if all(getattr(rules, keyword) == getattr(known.rules, keyword) for keyword in NAMING):
        # With the validation's labels, so that a lone one here still has its place.
        spellings = {"truth": list(known.meanings("truth")), "pred": [*validated, *found]}
        try:
            meanings = interpret(spellings, {"truth": "", "pred": name}, rules)["pred"]
        except InputError as error:
            if error.code == "ambiguous_labels" and validated:
                add_advice(error, _("The validation's labels are counted with those of the cases."))
            raise
    else:
        meanings = _alone(found, name, rules)
    key_of = keys_under(rules)
    before = {key_of(text): meaning for text, meaning in validated.items()}
    for text, meaning in meanings.items():
        if before.get(key_of(text), meaning) != meaning:
            raise InputError(
                _(
                    "{label} would not mean the same in the cases as in the validation. Leave out "
                    "the options about labels, or validate again with them."
                ),
                "conflicting_options",
                "pred_positive",
                label=quoted(text),
            )
    return {text: meanings[text] for text in found}


def _alone(found: Collection[str], name: str, rules: LabelRules) -> dict[str, Meaning]:
    """With no truth to go by, --positive can only be about the predictions."""
    named = bool(rules.pred_positive or rules.pred_negative)
    rules = replace(
        rules,
        positive=(),
        negative=(),
        pred_positive=rules.pred_positive if named else rules.positive,
        pred_negative=rules.pred_negative if named else rules.negative,
    )
    named = bool(rules.pred_positive or rules.pred_negative)
    labels = {text for text in found if label_key(text) not in MISSING}
    unclear = InputError(
        _(
            "Column {name} holds {labels}, and nothing tells which label is an alert. Name it with "
            "--pred-positive, or the others with --pred-negative."
        ),
        "ambiguous_labels",
        "pred_positive",
        name=quoted(name),
        labels=listed(sorted(labels)),
    )
    # Beside 2, or an outlier detector's -1, it would be the negative.
    if not named and set(map(label_key, labels)) == {"1"}:
        raise unclear
    try:
        spellings = {"truth": [_STAND_IN], "pred": found}
        return interpret(spellings, {"truth": "", "pred": name}, rules)["pred"]
    except InputError as error:
        raise (unclear if error.code == "ambiguous_labels" and not named else error) from None
