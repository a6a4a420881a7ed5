"""How classes are given: as labels or as matrices, and which class each score is for."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from fourfold.core.classes import ClassSample
from fourfold.core.settings import Settings
from fourfold.data.cells.labels import TooManyLabels
from fourfold.data.cells.lists import items_of
from fourfold.data.cells.spelling import exact_key, is_number, label_key
from fourfold.data.classes.labels import (
    check_class_count,
    check_predictions,
    in_order,
    refuse_joined_codes,
)
from fourfold.data.classes.multilabel import (
    ROW_NUMBERS,
    Marks,
    Matrix,
    is_matrix,
    reduced_to_label_sets,
    thresholds_of_labels,
    with_every_gap_left_out,
)
from fourfold.data.classes.reduction import ClassTally, reduced_to_classes
from fourfold.data.classes.tags import TagLists, are_lists_of_tags, refuse_unsplit_tags
from fourfold.data.header import NestedColumn, refuse_one_column_twice
from fourfold.data.loading import Encoder, build_sample, checked
from fourfold.data.readers.arrays import as_array
from fourfold.data.request import LABELS, Request, role_of
from fourfold.data.rows import Rows
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.options.settings import Arguments
from fourfold.options.support import SEVERAL_LABELS, conflict, features_of, require_support
from fourfold.text import listed, quoted, spell


def classes_of_scores(
    columns: Sequence[str],
    named: Sequence[str | None],
    true: Collection[str],
    key_of: Callable[[str], str],
) -> list[str]:
    """The class of each column: the one `named`, or else the one in the column's own name.

    A name may have a start and an end that all of them share, as in p_cat and p_dog. `true` has
    the keys of the truth's classes, each of which needs a column.
    """
    unnamed = [column for column, label in zip(columns, named, strict=True) if label is None]
    readings = {}
    for bare in _without_what_they_share(unnamed):
        found = iter(bare)
        labels = [next(found) if label is None else label for label in named]
        readings[tuple(map(key_of, labels))] = labels
    best = max(readings, key=lambda keys: len(set(keys) & set(true)))
    fitting = [keys for keys in readings if set(keys) >= set(true)]
    if len(fitting) != 1:
        raise InputError(
            _(
                "These classes have no column of scores that is plainly theirs: {labels}. Give "
                "--score once for each class, as CLASS=COLUMN unless the column is named after it."
            ),
            "bad_value",
            "score",
            labels=listed(sorted(set(true) - set(best) or true)),
        )
    if len(set(best)) < len(best):
        twice = next(at for at, key in enumerate(best) if key in best[:at])
        message = _("Class {label} has two columns of scores. Give it one.")
        error = InputError(message, "bad_value", "score", label=quoted(readings[best][twice]))
        if len(set(map(exact_key, readings[best]))) == len(best):
            add_advice(error, _("If the two spellings are two classes, give --spellings exact."))
        raise error
    return readings[best]


def _without_what_they_share(names: list[str]) -> Iterator[list[str]]:
    start, end = _shared(names), _shared([name[::-1] for name in names])
    for head in (at for at in range(start + 1) if all(_parts(name, at) for name in names)):
        for tail in range(end + 1):
            if all(head < len(name) - tail and _parts(name, len(name) - tail) for name in names):
                yield [name[head : len(name) - tail] for name in names]


def _shared(names: list[str]) -> int:
    """The length of their common start."""
    return len([*takewhile(lambda each: len(set(each)) == 1, zip(*names, strict=False))])


def _parts(name: str, at: int) -> bool:
    """Whether a cut there leaves every word and number whole."""
    before, after = name[at - 1 : at], name[at : at + 1]
    if before.isdigit() and after.isdigit():
        return False
    return not (before.isalpha() and after.isalpha()) or (before.islower() and after.isupper())


# A class may itself be called <=50K.
_EQUALS = re.compile(r"(?<![<>!=])=(?!=)")


class Scores(NamedTuple):
    # Each is a column's name, or its values.
    columns: list[Any]
    # The class of each, where it was stated.
    classes: list[str | None]
    # The names of columns that came as values. Without those or classes, their order must tell.
    names: list[str] | None = None


def _scores(score: Any) -> Scores:
    if isinstance(score, Mapping):
        return Scores(list(score.values()), [*map(spell, score)])
    if is_matrix(score):
        matrix = Matrix.of("score", score)
        return Scores(matrix.columns, [None] * len(matrix.columns), matrix.names)
    if not isinstance(score, list | tuple) or not all(isinstance(each, str) for each in score):
        score = []
    if len(score) < 2:
        raise InputError(
            _(
                "Give --score a column for each class. For one class against the rest, use "
                "fourfold evaluate."
            ),
            "bad_value",
            "score",
        )
    parts = [_EQUALS.split(each, 1) for each in score]
    return Scores([each[-1] for each in parts], [each[0] if each[1:] else None for each in parts])


def _classes_of(
    scores: Scores,
    truth: Any,
    data: Any,
    name: str,
    names: list[str],
    true: dict[str, list[str]],
    key_of: Callable[[str], str],
) -> list[str]:
    if not names:
        return []
    first = scores.columns[0]
    if isinstance(first, str | int) or scores.names or scores.classes[0] is not None:
        return classes_of_scores(names, scores.classes, true, key_of)
    if len(names) != len(true) or any(texts[1:] for texts in true.values()):
        raise InputError(
            _(
                "--score has {columns} columns and the truth has {classes} classes, so they cannot "
                "be paired by their order. Pass dict(zip(model.classes_, scores.T))."
            ),
            "misaligned_columns",
            "score",
            columns=len(names),
            classes=len(true),
        )
    # As scikit-learn orders them: numbers by value, and text by its characters, so "10" < "2".
    labels = [texts[0] for texts in true.values()]
    if all(map(is_number, true)):
        values = as_array("truth", data[name] if truth is None or isinstance(truth, str) else truth)
        if not any(isinstance(value, str | bytes) for value in values[:1000].tolist()):
            return sorted(labels, key=lambda label: float(label_key(label)))
    return sorted(labels)


_THRESHOLDS = frozenset({opt.THRESHOLD.name, opt.THRESHOLD_FOR.name})


@dataclass
class ClassEncoder(Encoder[ClassSample]):
    """For a class in each case, with maybe a column of scores for each class."""

    scores: Scores

    own_keywords = ("score",)

    def own_columns(self) -> tuple[dict[str, Any], dict[str, str]]:
        scores, columns, names = self.scores, {}, {}
        for at, column in enumerate(scores.columns):
            columns[role := role_of("score", at)] = column
            if not isinstance(column, str | int):
                names[role] = (
                    scores.names[at] if scores.names else f"score[{scores.classes[at] or at}]"
                )
        return columns, names

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        return replace(request, of_classes=True)

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> ClassSample:
        (data, keywords, settings), scores = self.arguments, self.scores
        if "baseline" in rows.names:
            refuse_one_column_twice(request, rows.names, dict.fromkeys(SLOTS, (None, False)))
        rows.names |= names
        if rows.spellings is None and "truth" in rows.text and opt.ORDER not in settings:
            refuse_unsplit_tags(
                [t for r in LABELS.among(rows.text) for t in rows.text[r].spellings]
            )
        for keyword in sorted(settings.given & _THRESHOLDS):
            message = _(
                "With one class to a case, the highest score is the prediction, so {option} has "
                "no use. For one class against the rest, use fourfold evaluate."
            )
            raise InputError(message, "idle_option", keyword, option=option(keyword))
        stated = [label for label in (*scores.classes, *(scores.names or ())) if label is not None]
        of_scores = partial(_classes_of, scores, keywords.get("truth"), data, rows.names["truth"])
        known = (*request.kept_labels, *stated, *settings[opt.ORDER])
        return reduced_to_classes(rows, request, known, of_scores, settings[opt.ORDER])


@dataclass
class MultilabelEncoder(ClassEncoder):
    """For matrices of 0 and 1, with a column for each label."""

    truth: Matrix
    pred: Matrix | None
    labels: list[str]

    def own_columns(self) -> tuple[dict[str, Any], dict[str, str]]:
        columns, names = super().own_columns()
        # The first columns stand for the matrices, whose lengths and indexes are thus checked.
        columns |= {"truth": self.truth.columns[0]}
        columns |= {"pred": self.pred.columns[0]} if self.pred else {}
        return columns | {ROW_NUMBERS: np.arange(len(columns["truth"]))}, names

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> ClassSample:
        rows.names |= names
        numbers, settings = rows.numbers.pop(ROW_NUMBERS).astype(np.intp), self.arguments.settings
        del rows.names[ROW_NUMBERS]
        roles = ["truth", "pred"][: 2 if self.pred else 1]
        rows.names |= {role: role for role in roles}
        truth, tally = self.truth.marks("truth", numbers), ClassTally(rows, request)
        pred = self.pred.marks("pred", numbers) if self.pred else None
        answers = _answers(pred, self.labels, settings, label_key)
        missing = dict.fromkeys(roles, ())
        sample = reduced_to_label_sets(
            tally, self.labels, truth, answers, tally.score_roles, missing
        )
        # A row that lacks only some labels is used, but is a gap for --missing and for rules.
        checked(with_every_gap_left_out(sample), settings)
        return sample


def _answers(
    pred: Marks | None, labels: list[str], settings: Settings, key_of: Callable[[str], str]
) -> Marks | tuple[float, ...]:
    """The labels that were predicted, or else the threshold of each label's score."""
    for keyword in sorted(settings.given & _THRESHOLDS) if pred else ():
        raise conflict("pred", keyword)
    return pred or thresholds_of_labels(labels, settings, key_of)


@dataclass
class TagEncoder(ClassEncoder):
    """For cells that list a case's tags."""

    # Raised unless the truth turns out to be stored as lists.
    refusal: InputError | None = None

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        require_support(features_of(self.arguments.settings, SEVERAL_LABELS))
        reading = replace(request.reading, tags=request.reading.tags or "")
        return replace(request, of_classes=True, reading=reading)

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> ClassSample:
        rows.names |= names
        tally, settings = ClassTally(rows, request), self.arguments.settings
        if self.refusal and all(items_of(text) is None for text in rows.text["truth"].spellings):
            raise self.refusal
        tags = TagLists.of(rows, request)
        spelt = {role: tags.spellings(role, tally.real) for role in tags.lists}
        said = {role: {key: texts[0] for key, texts in own.items()} for role, own in spelt.items()}
        shown = said.get("pred", {}) | said["truth"]
        if rows.spellings is None:
            refuse_unsplit_tags(shown.values())
        if said["truth"] and said.get("pred"):
            check_predictions(said["truth"], said["pred"], rows.names)
        scored = self._scored([rows.names[role] for role in tally.score_roles], shown, tags.key_of)
        role_of_key = dict(zip(map(tags.key_of, scored), tally.score_roles, strict=True))
        shown = {tags.key_of(label): label for label in scored} | shown
        if not shown:
            message = _("No case has a tag. Check the columns {names}.")
            raise InputError(message, "no_cases", names=listed(rows.names.values()))
        check_class_count(len(order := in_order(shown)))
        labels = [shown[key] for key in order]
        joined = sorted({tuple(sorted(t)) for own in spelt.values() for t in own.values() if t[1:]})
        refuse_joined_codes(rows, joined)
        pred = tags.marks("pred", order) if "pred" in spelt else None
        sample = reduced_to_label_sets(
            tally,
            labels,
            tags.marks("truth", order),
            _answers(pred, labels, settings, tags.key_of),
            [role_of_key[key] for key in order if scored],
            {role: tags.missing_spellings(role) for role in spelt},
            joined=tuple(joined),
        )
        checked(with_every_gap_left_out(sample), settings)
        return sample

    def _scored(
        self, names: list[str], shown: Mapping[str, str], key_of: Callable[[str], str]
    ) -> list[str]:
        """The tag of each column of scores. Unnamed ones are in MultiLabelBinarizer's order."""
        spelt = {key: [text] for key, text in shown.items()}
        tags = [0 if all(map(is_number, shown)) else ""]
        return _classes_of(self.scores, tags, None, "", names, spelt, key_of)


def class_sample(arguments: Arguments) -> tuple[ClassSample, Settings]:
    """The sample of a call's classes, labels or tags, and its settings."""
    encoder = _encoder(arguments)
    try:
        return build_sample(encoder)
    except (NestedColumn, TooManyLabels) as refusal:
        if type(encoder) is not ClassEncoder:
            raise
        if isinstance(refusal, TooManyLabels) and None in map(items_of, refusal.keys):
            if opt.SPELLINGS not in arguments.settings:
                refuse_unsplit_tags(refusal.keys)
            raise
        return build_sample(TagEncoder(arguments, encoder.scores, refusal))


def _encoder(arguments: Arguments) -> ClassEncoder:
    """The one that suits the shape of the truth."""
    _data, keywords, settings = arguments
    scores = _scores(keywords["score"]) if opt.SCORE in settings else Scores([], [])
    check_class_count(len(scores.columns))
    if opt.TAGS in settings or are_lists_of_tags(keywords.get("truth"), keywords.get("pred")):
        return TagEncoder(arguments, scores)
    if is_matrix(keywords.get("truth")):
        return _multilabel_encoder(arguments, scores)
    if is_matrix(keywords.get("pred")):
        message = _("--pred is a matrix. If it has a score for each class, pass it as --score.")
        raise InputError(message, "bad_column", "score")
    return ClassEncoder(arguments, scores)


def _multilabel_encoder(arguments: Arguments, scores: Scores) -> MultilabelEncoder:
    _data, keywords, settings = arguments
    require_support(features_of(settings, SEVERAL_LABELS))
    for idle in (
        each for each in (opt.MISSING_VALUE, opt.UNKNOWN_TRUTH, opt.KEEP_LABEL) if each in settings
    ):
        message = _("{option} does not apply to this kind of input. Leave it out.")
        raise InputError(message, "idle_option", idle.name, option=option(idle.name))
    is_cut = scores.columns and keywords.get("pred") is None and settings.given & _THRESHOLDS
    if not (is_cut or is_matrix(keywords.get("pred"))):
        raise InputError(
            _(
                "The truth is a matrix, so --pred must be a matrix of 0 and 1 too, such as scores "
                ">= 0.5. If each case has one class, pass truth.argmax(axis=1) instead."
            ),
            "bad_column",
            "pred",
        )
    truth = Matrix.of("truth", keywords["truth"])
    pred = None if is_cut else Matrix.of("pred", keywords["pred"]).like(truth, "pred")
    names = truth.names or (pred.names if pred else scores.names)
    labels = names or [*map(str, range(len(truth.columns)))]
    if scores.columns:
        stated = [label for label in scores.classes if label is not None] or scores.names
        named = replace(truth, names=labels if scores.classes[0] else names)
        ordered = Matrix(scores.columns, stated).like(named, "score")
        scores = Scores(ordered.columns, [None] * len(ordered.columns), ordered.names)
    return MultilabelEncoder(arguments, scores, truth, pred, labels)
