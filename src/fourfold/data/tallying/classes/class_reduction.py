"""From any source's rows to a sample of classes, with a ledger that accounts for every row."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classes import ABSENT, ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_CLASSES_IN_GROUPS
from fourfold.data.cells.labels import Meaning
from fourfold.data.file import File
from fourfold.data.request import keyword_of, role_of
from fourfold.data.rows import Coded, Rows
from fourfold.data.tallying.accounting import ledger_of
from fourfold.data.tallying.amounts import amounts_of, cases_per_entry, real_entries
from fourfold.data.tallying.classes.vocabulary import (
    Vocabulary,
    check_class_count,
    check_predictions,
    in_order,
    positions,
    refuse_joined_codes,
)
from fourfold.data.tallying.joined_spellings import check_classes, check_groups
from fourfold.data.tallying.left_out import cases_left_out, counted_once
from fourfold.data.tallying.reduction import refuse_no_rows
from fourfold.data.tallying.slicing import slices_of
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.slots import SLOTS
from fourfold.text import listed

# The class of each column of scores: from their names, each true class's spellings, and the
# function that gives a spelling's key.
ScoreClasses = Callable[[list[str], dict[str, list[str]], Callable[[str], str]], list[str]]


class Tally:
    """Which entries are cases, and all that a sample says of them besides their classes."""

    def __init__(self, rows: Rows) -> None:
        if rows.table is not None:
            raise InputError(
                _(
                    "This is a table of four counts, which fourfold evaluate reads. Here, give a "
                    "row for each pair of a true and a predicted class, and name its count with "
                    "--count."
                ),
                "invalid_input",
            )
        if not len(rows):
            refuse_no_rows(rows)
        self.rows, self.count = rows, cases_per_entry(rows, False)
        real = real_entries(rows)
        self.real = np.ones(len(rows), bool) if real is None else real
        columns = sum(keyword_of(role) == "score" for role in rows.numbers)
        self.score_roles = [role_of("score", at) for at in range(columns)]

    def leave_out(self, no_truth: Array, no_answer: Array) -> None:
        self.left_out = {
            "missing_truth": no_truth,
            "missing_prediction": no_answer & ~no_truth,
            "indeterminate": np.zeros_like(no_truth),
        }
        self.known = self.real & ~no_truth
        self.kept = self.known & ~no_answer
        self.unlabelled = self.real & no_truth & ~no_answer
        self.unanswered = self.known & no_answer
        if not self.kept.any():
            raise InputError(
                _(
                    "No case is left to evaluate: every row lacks its truth or its answer, or "
                    "counts for zero. Check the columns {names}."
                ),
                "no_cases",
                names=listed(self.rows.names.values()),
            )

    def scores(self, roles: Sequence[str], entries: Array | slice) -> Array:
        """With a column for each role, whose own values stay together in memory."""
        return np.array([self.rows.numbers[role][entries] for role in roles]).T

    def sample(
        self,
        truth: Array,
        pred: Array,
        score_roles: Sequence[str],
        missing: dict[str, dict[str, Meaning]],
        **facts: Any,
    ) -> ClassSample:
        """`truth` and `pred` are of every entry, and `score_roles` has a role for each class."""
        rows, count = self.rows, self.count
        chosen = slice(None) if self.kept.all() else np.flatnonzero(self.kept)
        counted = count if "count" in rows.numbers else None
        ledger = ledger_of(rows, counted, self.left_out, missing, {})
        truth_file = rows.join and rows.join.truth_file
        amounts = amounts_of(rows, chosen, truth[chosen], None, count)
        cases = Cases(truth[chosen], **amounts, count=None if count is None else count[chosen])
        slices, slice_of = slices_of(rows, "by", self.known, also=self.unlabelled)
        _check_table_count(len(facts["labels"]), len(slices))

        def part(entries: Array | slice, own: Cases) -> ClassSample:
            score = self.scores(score_roles, entries) if score_roles else None
            answers = Classifier(
                SLOTS[0].name, rows.names.get("pred", "score"), pred[entries], score
            )
            where = None if slice_of is None else slice_of[entries]
            return ClassSample(own, (answers,), slices, where, **facts)

        def set_aside(marked: Array) -> ClassSample | None:
            if not len(entries := np.flatnonzero(marked)):
                return None
            theirs = cases_left_out(rows, entries, truth[entries], count, self.kept, cases)
            if marked is self.unlabelled and "weight" in rows.numbers:
                theirs = counted_once(theirs, rows.numbers["weight"][entries], cases)
            return part(entries, theirs)

        return replace(
            part(chosen, cases),
            ledger=ledger,
            paths=tuple(File(file.path).origin for file in (*ledger.files, truth_file) if file),
            unlabelled=set_aside(self.unlabelled),
            unanswered=set_aside(self.unanswered),
        )


def _check_table_count(classes: int, groups: int) -> None:
    if classes * groups > MOST_CLASSES_IN_GROUPS:
        raise InputError(
            _(
                "The {classes} classes in {groups} groups make more than 50,000 tables, which "
                "is the limit. Give --by a coarser column."
            ),
            "over_limit",
            "by",
            classes=classes,
            groups=groups,
        )


def reduced_to_classes(
    rows: Rows, missing_values: Collection[str], classes: Collection[str], of_scores: ScoreClasses
) -> ClassSample:
    tally = Tally(rows)
    words = Vocabulary.of(rows, tally.real, missing_values, classes)
    gaps = {role: words.is_missing(rows, role) for role in words.keys}
    no_answer = gaps.get("pred", np.zeros(len(rows), bool))
    for role in tally.score_roles:
        no_answer = no_answer | np.isnan(rows.numbers[role])
    tally.leave_out(gaps["truth"], no_answer)
    # A class in which the model never answered still exists, so that it cannot pass unseen.
    entries = {"truth": tally.known, "pred": tally.kept}
    spelt = {role: words.spellings(rows, role, entries[role]) for role in words.keys}
    true, said = ({k: texts[0] for k, texts in spelt.get(r, {}).items()} for r in entries)
    names = [rows.names[role] for role in tally.score_roles]
    scored = {words.key_of(each): each for each in of_scores(names, spelt["truth"], words.key_of)}
    role_by_key = dict(zip(scored, tally.score_roles, strict=True))
    if "pred" in spelt:
        check_predictions(true, said, rows.names)
        answers, keys = rows.text["pred"], words.keys["pred"]
    else:
        candidates = in_order(scored)
        highest = tally.scores([role_by_key[key] for key in candidates], slice(None)).argmax(axis=1)
        answers, keys = Coded(highest, [scored[key] for key in candidates]), [*candidates]
        said = {candidates[at]: scored[candidates[at]] for at in np.unique(highest[tally.kept])}
    shown = said | true
    check_class_count(len(shown))
    order = in_order(shown)
    # The labels that are predicted only where there is no truth are no classes, and come last.
    written = {k: text.strip() for k, text in zip(keys, answers.spellings, strict=True)}
    others = {k: written[k] for k in in_order({k for k in keys if k is not None} - shown.keys())}
    truth = positions(rows.text["truth"].codes, words.keys["truth"], order)
    pred = positions(answers.codes, keys, [*order, *others])
    pred[no_answer] = ABSENT
    sample = tally.sample(
        truth,
        pred,
        # A label that is only ever predicted has no AUC, so any column can stand in for its own.
        [role_by_key.get(key, tally.score_roles[0]) for key in order if scored],
        {role: dict.fromkeys(words.missing_spellings(rows, role), "missing") for role in spelt},
        labels=tuple(shown[key] for key in order),
        unscored=frozenset(at for at, key in enumerate(order) if key not in scored),
        joined=words.joined(spelt),
        joined_tags=words.joined_tags(spelt),
    )
    if sample.unlabelled:
        labels = (*sample.labels, *others.values())
        sample = replace(sample, unlabelled=replace(sample.unlabelled, labels=labels))
    refuse_joined_codes(rows, sample.joined)
    from_scores = None if "pred" in spelt else answers
    check_classes(rows, words.keys_but_tags, tally.real, tally.count, from_scores)
    check_groups(rows, tally.real, tally.count, partial(_outcomes, truth, pred))
    return with_score_columns(sample, list(scored.values()), names)


def _outcomes(truth: Array, pred: Array, entries: Array) -> Iterator[Array]:
    """What groups may differ in: their classes, their answers, and which of those are right."""
    true, said = truth[entries].astype(np.intp), pred[entries].astype(np.intp)
    yield from (true - ABSENT, said - ABSENT)
    right = np.where((true == ABSENT) | (said == ABSENT), -1, true == said)
    yield right
    yield np.where(right < 0, -1, 2 * true + right)


def with_score_columns(sample: ClassSample, labels: list[str], names: list[str]) -> ClassSample:
    assert sample.ledger
    columns = dict(sample.ledger.columns)
    if names:
        columns["score"] = [f"{label}={name}" for label, name in zip(labels, names, strict=True)]
    return replace(sample, ledger=replace(sample.ledger, columns=columns))
