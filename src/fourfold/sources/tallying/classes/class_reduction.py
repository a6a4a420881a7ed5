"""From any source's rows to a sample of classes, with a ledger that accounts for every row."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import Cases
from fourfold.model.classifier import Classifier
from fourfold.model.confusion import Array
from fourfold.model.kinds.classes import ClassSample
from fourfold.model.limits import MOST_CLASSES_IN_GROUPS
from fourfold.options.slots import SLOTS
from fourfold.sources.cells.labels import Meaning
from fourfold.sources.cells.spelling import label_key
from fourfold.sources.file import File
from fourfold.sources.request import keyword_of, role_of
from fourfold.sources.rows import Rows
from fourfold.sources.tallying.accounting import ledger_of
from fourfold.sources.tallying.amounts import amounts_of, cases_per_entry, real_entries
from fourfold.sources.tallying.classes.vocabulary import (
    Vocabulary,
    check_class_count,
    check_predictions,
    in_order,
)
from fourfold.sources.tallying.reduction import refuse_no_rows
from fourfold.sources.tallying.slicing import slices_of
from fourfold.text import listed

# From the columns' names and each true class's spellings, the class of each column of scores.
ScoreClasses = Callable[[list[str], dict[str, list[str]]], list[str]]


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
        positions = range(sum(keyword_of(role) == "score" for role in rows.numbers))
        self.score_roles = [role_of("score", at) for at in positions]

    def leave_out(self, no_truth: Array, no_answer: Array) -> None:
        for role in self.score_roles:
            no_answer = no_answer | np.isnan(self.rows.numbers[role])
        self.left_out = {
            "missing_truth": no_truth,
            "missing_prediction": no_answer & ~no_truth,
            "indeterminate": np.zeros_like(no_truth),
        }
        self.known = self.real & ~no_truth
        self.kept = self.known & ~no_answer
        if not self.kept.any():
            raise InputError(
                _(
                    "No case is left to evaluate: every row lacks its truth or its answer, or "
                    "counts for zero. Check the columns {names}."
                ),
                "no_cases",
                names=listed(self.rows.names.values()),
            )

    def scores(self, roles: Sequence[str]) -> Array:
        """With a column for each role, whose own values stay together in memory."""
        return np.array([self.rows.numbers[role][self.kept] for role in roles]).T

    def sample(
        self,
        truth: Array,
        classifier: Classifier,
        missing: dict[str, dict[str, Meaning]],
        **facts: Any,
    ) -> ClassSample:
        rows, count, chosen = self.rows, self.count, np.flatnonzero(self.kept)
        counted = count if "count" in rows.numbers else None
        ledger = ledger_of(rows, counted, self.left_out, missing, {})
        truth_file = rows.join and rows.join.truth_file
        amounts = amounts_of(rows, chosen, truth, None, count)
        slices, slice_of = slices_of(rows, "by", self.known)
        sample = ClassSample(
            Cases(truth, **amounts, count=None if count is None else count[chosen]),
            (classifier,),
            slices,
            None if slice_of is None else slice_of[self.kept],
            ledger=ledger,
            paths=tuple(File(file.path).origin for file in (*ledger.files, truth_file) if file),
            **facts,
        )
        if len(sample.slices) * len(sample.labels) > MOST_CLASSES_IN_GROUPS:
            raise InputError(
                _(
                    "The {classes} classes in {groups} groups make more than 50,000 tables, which "
                    "is the limit. Give --by a coarser column."
                ),
                "over_limit",
                "by",
                classes=len(sample.labels),
                groups=len(sample.slices),
            )
        return sample


def reduced_to_classes(
    rows: Rows, missing_values: Collection[str], classes: Collection[str], of_scores: ScoreClasses
) -> ClassSample:
    tally = Tally(rows)
    words = Vocabulary.of(rows, tally.real, missing_values, classes)
    gaps = {role: words.is_missing(rows, role) for role in words.keys}
    tally.leave_out(gaps["truth"], gaps.get("pred", np.zeros(len(rows), bool)))
    # A class in which the model never answered still exists, so that it cannot pass unseen.
    entries = {"truth": tally.known, "pred": tally.kept}
    spelt = {role: words.spellings(rows, role, entries[role]) for role in words.keys}
    true, said = ({k: texts[0] for k, texts in spelt.get(r, {}).items()} for r in entries)
    names = [rows.names[role] for role in tally.score_roles]
    scored = {label_key(label): label for label in of_scores(names, spelt["truth"])}
    role_by_key = dict(zip(scored, tally.score_roles, strict=True))
    if "pred" in spelt:
        check_predictions(true, said, rows.names)
    else:
        candidates = in_order(scored)
        highest = tally.scores([role_by_key[key] for key in candidates]).argmax(axis=1)
        said = {candidates[at]: scored[candidates[at]] for at in np.unique(highest)}
    shown = said | true
    check_class_count(len(shown))
    order = in_order(shown)
    if "pred" in spelt:
        pred = words.positions(rows, "pred", order)[tally.kept]
    else:
        position = {key: at for at, key in enumerate(order)}
        pred = np.array([position.get(key, 0) for key in candidates], np.int16)[highest]
    score = None
    if scored:
        # A label that is only ever predicted has no AUC, so any column can stand in for its own.
        score = tally.scores([role_by_key.get(key, tally.score_roles[0]) for key in order])
    sample = tally.sample(
        words.positions(rows, "truth", order)[tally.kept],
        Classifier(SLOTS[0].name, rows.names.get("pred", "score"), pred, score),
        {role: dict.fromkeys(words.missing_spellings(rows, role), "missing") for role in spelt},
        labels=tuple(shown[key] for key in order),
        unscored=frozenset(at for at, key in enumerate(order) if key not in scored),
        joined=tuple(
            sorted({tuple(sorted(t)) for found in spelt.values() for t in found.values() if t[1:]})
        ),
    )
    return with_score_columns(sample, list(scored.values()), names)


def with_score_columns(sample: ClassSample, labels: list[str], names: list[str]) -> ClassSample:
    assert sample.ledger
    columns = dict(sample.ledger.columns)
    if names:
        columns["score"] = [f"{label}={name}" for label, name in zip(labels, names, strict=True)]
    return replace(sample, ledger=replace(sample.ledger, columns=columns))
