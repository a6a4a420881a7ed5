"""From any source's rows to a sample of classes, with a ledger that accounts for every row."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from fourfold.core.classes import ABSENT, ClassSample
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_CLASSES_IN_GROUPS
from fourfold.data.cells.labels import Meaning
from fourfold.data.classes.labels import (
    ClassLabels,
    check_class_count,
    check_predictions,
    in_order,
    positions,
    refuse_joined_codes,
)
from fourfold.data.classes.order import grades_of
from fourfold.data.request import Request, keyword_of, role_of
from fourfold.data.rows import Coded, Rows
from fourfold.data.tallying.amounts import (
    real_entries,
)
from fourfold.data.tallying.joined_spellings import check_classes, check_groups
from fourfold.data.tallying.tally import RowTally
from fourfold.data.tallying.yes_no import classifiers_of
from fourfold.errors import InputError
from fourfold.i18n import _

# The class of each column of scores: from their names, each true class's spellings, and the
# function that gives a spelling's key.
ScoreClasses = Callable[[list[str], dict[str, list[str]], Callable[[str], str]], list[str]]


class ClassTally(RowTally):
    """For rows of any classes, which may have a column of scores for each."""

    real: Array

    def __init__(self, rows: Rows, request: Request) -> None:
        if rows.table is not None:
            raise InputError(
                _(
                    "This is a table of four counts, which fourfold evaluate reads. Here, give a "
                    "row for each pair of a true and a predicted class, and name its count with "
                    "--count."
                ),
                "invalid_input",
            )
        super().__init__(rows, request)
        real = real_entries(rows)
        self.real = np.ones(len(rows), bool) if real is None else real
        columns = sum(keyword_of(role) == "score" for role in rows.numbers)
        self.score_roles = [role_of("score", at) for at in range(columns)]

    def scores(self, roles: Sequence[str], entries: Array | slice) -> Array:
        """With a column for each role, whose own values stay together in memory."""
        return np.array([self.rows.numbers[role][entries] for role in roles]).T

    def of_classes(
        self,
        truth: Array,
        answers: Mapping[str, Array],
        score_roles: Sequence[str],
        missing: dict[str, dict[str, Meaning]],
        **facts: Any,
    ) -> ClassSample:
        """`truth` and `answers` are of every entry, and `score_roles` has a role for each class."""
        names = {"pred": "score", **self.rows.names}

        def classifiers(entries: Array | slice) -> tuple[Classifier, ...]:
            own = {role: column[entries] for role, column in answers.items()}
            own |= {"score": self.scores(score_roles, entries)} if score_roles else {}
            return classifiers_of(own, names, {})

        ledger = self.ledger(missing, {})
        sample = self.sample(ClassSample, truth.__getitem__, classifiers, ledger, **facts)
        _check_table_count(len(sample.labels), len(sample.slices))
        return sample


def _check_table_count(classes: int, groups: int) -> None:
    if classes * groups > MOST_CLASSES_IN_GROUPS:
        raise InputError(
            _(
                "The {classes} classes in {groups} groups make more than 20,000 tables, which "
                "is the limit. Give --by a coarser column."
            ),
            "over_limit",
            "by",
            classes=classes,
            groups=groups,
        )


def reduced_to_classes(
    rows: Rows,
    request: Request,
    classes: Collection[str],
    of_scores: ScoreClasses,
    scale: Sequence[str],
) -> ClassSample:
    """The sample of these rows. `classes` are known to be classes, whatever they look like.

    `scale` is their order, if they have one.
    """
    tally = ClassTally(rows, request)
    words = ClassLabels.of(rows, tally.real, request.labels, classes)
    gaps = {role: words.is_missing(rows, role) for role in words.keys}
    gaps.setdefault("pred", np.zeros(len(rows), bool))
    for role in tally.score_roles:
        gaps["pred"] |= np.isnan(rows.numbers[role])
    tally.leave_out(gaps["truth"], gaps["pred"] | gaps.get("baseline", False))
    # A class in which the model never answered still exists, so that it cannot pass unseen.
    spelt = {
        role: words.spellings(rows, role, tally.known if role == "truth" else tally.kept)
        for role in words.keys
    }
    said = {role: {key: texts[0] for key, texts in own.items()} for role, own in spelt.items()}
    true = said.pop("truth")
    names = [rows.names[role] for role in tally.score_roles]
    scored = {words.key_of(each): each for each in of_scores(names, spelt["truth"], words.key_of)}
    role_by_key = dict(zip(scored, tally.score_roles, strict=True))
    for role, labels in said.items():
        check_predictions(true, labels, {"truth": rows.names["truth"], "pred": rows.names[role]})
    answers, keys = {role: rows.text[role] for role in said}, dict(words.keys)
    if "pred" not in said:
        keys["pred"] = [*(candidates := in_order(scored))]
        highest = tally.scores([role_by_key[key] for key in candidates], slice(None)).argmax(axis=1)
        # Its spellings are the columns of scores, the highest of which is the answer.
        answers["pred"] = Coded(highest, [role_by_key[key] for key in candidates])
        said["pred"] = {
            candidates[i]: scored[candidates[i]] for i in np.unique(highest[tally.kept])
        }
    shown = said.get("baseline", {}) | said["pred"] | true
    check_class_count(len(shown))
    grades = grades_of(shown, scale, words.key_of) if scale else {}
    order = [*grades] or in_order(shown)
    # The labels that are predicted only where there is no truth are no classes, and come last.
    written = {
        key: text.strip()
        for role in said.keys() & spelt.keys()
        for key, text in zip(keys[role], answers[role].spellings, strict=True)
        if key is not None
    } | ({} if "pred" in spelt else scored)
    others = {key: written[key] for key in in_order(written.keys() - shown.keys())}
    columns = {"truth": rows.text["truth"], **answers}
    places = {r: positions(keys[r], order if r == "truth" else [*order, *others]) for r in columns}
    coded = {role: places[role][column.codes] for role, column in columns.items()}
    coded["pred"][gaps["pred"]] = ABSENT
    truth = coded.pop("truth")
    if tally.late is not None:
        truth[tally.late] = ABSENT
    known = {key: position for position, key in enumerate(order)}
    sample = tally.of_classes(
        truth,
        coded,
        # A label that is only ever predicted has no AUC, so any column can stand in for its own.
        [role_by_key.get(key, tally.score_roles[0]) for key in order if scored],
        {role: dict.fromkeys(words.missing_spellings(rows, role), "missing") for role in spelt},
        labels=tuple(shown[key] for key in order),
        grades=tuple(grades.values()),
        unscored=frozenset(at for at, key in enumerate(order) if key not in scored),
        joined=words.joined(spelt),
        joined_tags=words.joined_tags(spelt),
        codes={r: dict(zip(columns[r].spellings, places[r].tolist(), strict=True)) for r in spelt}
        # In the order that settles a tie between the highest scores.
        | {"score": {role_by_key[key]: known.get(key, ABSENT) for key in in_order(scored)}},
    )
    if sample.unlabelled:
        more = (*sample.labels, *others.values())
        sample = replace(sample, unlabelled=replace(sample.unlabelled, labels=more))
    if rest := sample.unanswered:
        # What one side answers where the other does not may be no class.
        sides = (
            replace(each, pred=np.where(each.pred < len(order), each.pred, ABSENT))
            for each in cast(Any, rest.classifiers)
        )
        sample = replace(sample, unanswered=replace(rest, classifiers=tuple(sides)))
    refuse_joined_codes(rows, sample.joined)
    from_scores = None if "pred" in spelt else answers["pred"]
    check_classes(rows, words.keys_but_tags, tally.real, tally.count, from_scores)
    check_groups(rows, tally.real, tally.count, partial(_outcomes, truth, coded["pred"]))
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
