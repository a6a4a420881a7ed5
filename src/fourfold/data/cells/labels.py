"""Which labels are positive. Where they can be read two ways, the run stops and asks."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from fourfold.audience import in_python
from fourfold.core.limits import MOST_LABELS
from fourfold.data.cells.label_remedies import for_the_predictions, for_the_truth
from fourfold.data.cells.numbers import NO_NUMBER
from fourfold.data.cells.polarity import SIGNS, is_doubtful, positive_of_a_pair
from fourfold.data.cells.spelling import (
    KNOWN,
    MISSING,
    VOCABULARIES,
    exact_key,
    is_fraction,
    is_number,
    label_key,
)
from fourfold.data.request import PREDICTIONS, SCORES, LabelRules, keyword_of
from fourfold.data.totals import says_total
from fourfold.errors import InputError, Options, Remedy, add_advice, option, suggestion, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, quoted, shell_command

Meaning = Literal["negative", "positive", "indeterminate", "missing"]
Classes = dict[str, bool]

_SIGNED_ONES = {"1": True, "-1": False}
_POLARITY = KNOWN | SIGNS | _SIGNED_ONES
_FEWEST_SCORES = 3
# Python's True equals 1, so either may be named for the other.
_TWINS = {"1": "true", "true": "1", "0": "false", "false": "0"}


@dataclass(frozen=True)
class LabelColumn:
    role: str
    name: str
    # One spelling for each label that needs a class.
    labels: dict[str, str]

    @property
    def is_numeric(self) -> bool:
        return bool(self.labels) and all(map(is_number, self.labels))

    def shown(self, keys: Collection[str] | None = None) -> str:
        return listed(self.labels[key] for key in sorted(self.labels if keys is None else keys))


def interpret(
    spellings: Mapping[str, Collection[str]], names: Mapping[str, str], rules: LabelRules
) -> dict[str, dict[str, Meaning]]:
    """For each role, the meaning of each spelling found in its column."""
    key_of = keys_under(rules)
    stated = (*rules.positive, *rules.negative, *rules.pred_positive, *rules.pred_negative)
    named, unclear_in = by_key(stated, key_of), _set_aside(rules, key_of)
    codes_in = _missing_codes(rules, key_of)
    keys = {role: {text: key_of(text) for text in found} for role, found in spellings.items()}
    columns, missing = [], {}
    for role, found in keys.items():
        unclear, codes = unclear_in[role == "truth"], codes_in[role == "truth"]
        marks = marks_of_no_number(set(found.values()) - MISSING - {*codes, *unclear})
        missing[role] = (MISSING | marks) - {*named, *unclear} | codes
        if role == "truth" and "" not in by_key((*rules.positive, *rules.negative), key_of):
            # What an empty prediction means says nothing of an empty truth, beside two labels.
            has_both = len(set(found.values()) - missing[role] - {"", *unclear}) > 1
            missing[role] |= {""} if has_both and "" not in unclear else set()
        aside = missing[role] | unclear.keys()
        if role == "truth":
            # It means no truth, unless the truth needs it as a class, as with 0/1 against -1/0/1.
            spare = len(set(found.values()) - aside) > 1
            aside = missing[role] | (unclear.keys() - KNOWN.keys() if spare else set())
            aside |= by_key(rules.unknown_truth, key_of).keys()
        labels = {key: text.strip() for text, key in sorted(found.items()) if key not in aside}
        check_label_count(role, names[role], labels)
        columns.append(LabelColumn(role, names[role], labels))
    try:
        classes = _classes(columns, rules)
    except InputError as error:
        raise with_remedy(error, error.remedy or _remedy(error, columns, rules)) from None
    labelled = {column.role: column.labels for column in columns}

    def meaning(role: str, key: str) -> Meaning:
        if key in labelled[role] and key in classes[role]:
            return "positive" if classes[role][key] else "negative"
        return "missing" if key in missing[role] else "indeterminate"

    return {role: {text: meaning(role, key) for text, key in keys[role].items()} for role in keys}


def _set_aside(rules: LabelRules, key_of: Callable[[str], str]) -> dict[bool, dict[str, str]]:
    """The labels that settle nothing: under True the truth's, and under False the answers'."""
    of_truth, of_pred = (
        by_key((*rules.positive, *rules.negative), key_of),
        by_key((*rules.pred_positive, *rules.pred_negative), key_of),
    )
    in_both = by_key(rules.indeterminate, key_of)
    unknown, unclear = (
        by_key(own, key_of) for own in (rules.unknown_truth, rules.pred_indeterminate)
    )
    for aside, classes in ((in_both, of_truth | of_pred), (unknown, of_truth), (unclear, of_pred)):
        refuse_two_meanings(aside, classes)
    return {True: in_both | unknown, False: in_both | unclear}


def _missing_codes(rules: LabelRules, key_of: Callable[[str], str]) -> dict[bool, set[str]]:
    """The same for --missing-value. A code may have another meaning in one column alone."""
    codes = by_key(rules.missing_value, key_of)
    of_truth, of_pred = (
        (*rules.positive, *rules.negative),
        (*rules.pred_positive, *rules.pred_negative),
    )
    # Predictions follow the truth's classes, unless their own are named.
    in_truth = by_key((*of_truth, *rules.unknown_truth, *rules.indeterminate), key_of)
    in_pred = by_key(
        (*(of_pred or of_truth), *rules.pred_indeterminate, *rules.indeterminate), key_of
    )
    refuse_two_meanings(codes, {key: text for key, text in in_truth.items() if key in in_pred})
    return {True: codes.keys() - in_truth.keys(), False: codes.keys() - in_pred.keys()}


def _remedy(error: InputError, columns: list[LabelColumn], rules: LabelRules) -> Remedy | None:
    truth, *predictions = sorted(columns, key=lambda column: column.role != "truth")
    predicted = {key: text for column in predictions for key, text in column.labels.items()}
    if error.code != "ambiguous_labels" or rules.pred_positive or rules.pred_negative:
        return None
    if error.option == "pred_positive":
        return for_the_predictions(truth.labels, predicted)
    remedy = for_the_truth(truth.labels, predicted)
    is_named = rules.positive or rules.negative
    return None if is_named and remedy and "unknown_truth" not in remedy.options else remedy


def marks_of_no_number(keys: set[str]) -> frozenset[str]:
    """The marks, such as a lone dot, that are missing among these labels.

    There are none beside a single number, where such a mark may be the other class.
    """
    others = keys - NO_NUMBER
    return NO_NUMBER if len(others) > 1 and all(map(is_number, others)) else frozenset()


class TooManyLabels(InputError):
    """They may be lists, of a few tags in all."""

    keys: Collection[str] = ()


def check_label_count(role: str, name: str, keys: Collection[str]) -> None:
    if len(keys) <= MOST_LABELS:
        return
    _refuse_scores(LabelColumn(role, name, {key: key for key in keys}))
    error = TooManyLabels(
        _(
            "Column {name} has more than 1,000 distinct labels, which is the limit. "
            "Check that {option} names the right column."
        ),
        "over_limit",
        role,
        name=quoted(name),
        option=option(role),
    )
    error.keys = keys
    raise error


def by_key(labels: Iterable[str], key_of: Callable[[str], str] = label_key) -> dict[str, str]:
    return {key_of(label): label for label in labels}


def keys_under(rules: LabelRules) -> Callable[[str], str]:
    """The function that gives what the spellings of one label share."""
    return partial(_exact_unless_known, rules) if rules.spellings == "exact" else label_key


def _exact_unless_known(rules: LabelRules, spelling: str) -> str:
    key = label_key(spelling)
    return key if is_known_word(key, rules) else exact_key(spelling)


def is_known_word(key: str, rules: LabelRules) -> bool:
    """Whether a label has one meaning in any spelling. Among many classes, y and n do not."""
    if rules.one_vs_rest and len(key) == 1:
        return False
    return says_total(key) or any(key in words for words in (MISSING, NO_NUMBER, *VOCABULARIES))


def _classes(columns: list[LabelColumn], rules: LabelRules) -> dict[str, Classes]:
    truth, *predictions = sorted(columns, key=lambda column: column.role != "truth")
    refuse_repeated_header(columns)
    everywhere = {key: text for column in columns for key, text in column.labels.items()}
    predicted = {key: text for column in predictions for key, text in column.labels.items()}
    # Predictions in the truth's words may lack a class that the truth shows to be no slip.
    predicted = everywhere if predicted.keys() <= truth.labels.keys() else predicted
    named = _named(rules, everywhere, "positive", "negative")
    if not (named or rules.one_vs_rest) and _known(truth.labels, signed_ones=True) is None:
        # A sample of one class shows the other only among its predictions.
        named = _negated(truth.labels) or _negated(everywhere) or {}
    coded = [each for each in predictions if _may_hold_codes(each, truth, named, rules)]
    if coded:
        # Nor is it a slip to name a class of the truth that is never predicted.
        predicted = {key: key for key in named} | predicted
    pred_named = _named(rules, predicted, "pred_positive", "pred_negative")
    if rules.one_vs_rest and not (named or pred_named):
        raise InputError(
            _("--one-vs-rest needs --positive, to say which label is the one."),
            "missing_option",
            "positive",
        )
    classes = {"truth": _complete(truth, named, rules) if named else _known_truth(truth)}
    # In a comparison, the named predictions may be the words of one side only.
    users = [column for column in predictions if column.labels.keys() & pred_named.keys()]
    if pred_named.items() <= named.items():
        users += coded
    for column in predictions:
        _refuse_scores(column, named | pred_named | classes["truth"])
        if pred_named and (column in users or not users):
            classes[column.role] = _complete(column, pred_named, rules)
        else:
            if column in coded:
                _refuse_codes_or_answers(column, predictions, classes["truth"], named, rules)
            classes[column.role] = _like_truth(column, classes["truth"], named, rules)
    return classes


def _may_hold_codes(
    column: LabelColumn, truth: LabelColumn, named: Classes, rules: LabelRules
) -> bool:
    """Whether its numbers may stand for classes of the truth's scheme that the sample lacks."""
    seen = truth.labels.keys() | named.keys()
    one_sided = seen == named.keys() and len(set(named.values())) == 1
    open_ended = bool(named) and (rules.one_vs_rest or one_sided)
    return open_ended and column.is_numeric and any(map(is_number, seen))


def _refuse_codes_or_answers(
    column: LabelColumn,
    predictions: list[LabelColumn],
    truth: Classes,
    named: Classes,
    rules: LabelRules,
) -> None:
    """Refuse zeros and ones that give different answers as classes and as yes/no."""
    labels = column.labels.keys()
    if not labels <= {"0", "1"} or labels & named.keys():
        return
    if labels & truth.keys() and _same_labels(column, truth, named, rules):
        return
    positives = [key for key, side in named.items() if side]
    if all(KNOWN[key] == (not positives) for key in labels):
        return
    if not positives:
        raise _unmatched_error(column)
    if any(each.is_numeric and each.labels.keys() - {"0", "1"} for each in predictions):
        message = _(
            "Column {name} holds {labels}, which may be classes like the truth's, or yes/no "
            "answers. If they are classes, give {remedy}. If 1 means yes, write them as yes and "
            "no, since --pred-positive applies to both classifiers."
        )
    else:
        message = _(
            "Column {name} holds {labels}, which may be classes like the truth's, or yes/no "
            "answers. If they are classes, give {remedy}. If 1 means yes, name 1 with "
            "--pred-positive."
        )
    values = {"name": quoted(column.name), "labels": column.shown()}
    flags, keywords = _naming(positives, len(labels) > 1 and not rules.one_vs_rest)
    error = InputError(message, "ambiguous_labels", "pred_positive", remedy=flags, **values)
    error.args = (in_python(message).format(remedy=keywords, **values),)
    raise error


def _naming(positives: list[str], with_rest: bool) -> tuple[Options, str]:
    """The options that name these predictions, as typed in a shell and in Python."""
    flags = shell_command(word for key in positives for word in ("--pred-positive", key))
    given = ", ".join(key if is_number(key) else repr(key) for key in positives)
    keywords = f"pred_positive={given}" if len(positives) == 1 else f"pred_positive=[{given}]"
    if with_rest:
        return Options(f"{flags} --one-vs-rest"), f"{keywords}, one_vs_rest=True"
    return Options(flags), keywords


def _named(rules: LabelRules, found: Mapping[str, str], *keywords: str) -> Classes:
    def as_found(labels: Iterable[str]) -> dict[str, str]:
        return {
            _TWINS[key] if key not in found and _TWINS.get(key) in found else key: text
            for key, text in by_key(labels, keys_under(rules)).items()
        }

    positives, negatives = (as_found(getattr(rules, keyword)) for keyword in keywords)
    refuse_two_meanings(positives, negatives)
    # With both classes named, a label that is absent is a sample with one class, not a slip.
    swept_up = rules.one_vs_rest and found.keys() - positives.keys() - negatives.keys()
    if swept_up or not (positives and negatives):
        for key, text in (positives or negatives).items():
            if key not in found:
                given, other = keywords if positives else keywords[::-1]
                raise InputError(
                    _(
                        "{label}, given with {option}, is not among the labels: {found}.{hint} "
                        "If the sample has no such case, name all the others with {other}."
                    ),
                    "unknown_label",
                    given,
                    label=quoted(text),
                    option=option(given),
                    other=option(other),
                    found=listed(sorted(found.values())),
                    hint=suggestion(text, found.values()),
                )
    return dict.fromkeys(positives, True) | dict.fromkeys(negatives, False)


def _complete(column: LabelColumn, named: Classes, rules: LabelRules) -> Classes:
    """The named classes, and the class of the labels that were not named."""
    others = column.labels.keys() - named.keys()
    sides = set(named.values())
    if not others:
        return named
    for total in filter(says_total, others):
        raise InputError(
            _("Column {name} holds {label}. Remove the totals, whose cases would count twice."),
            "counted_twice",
            name=quoted(column.name),
            label=column.shown([total]),
        )
    rest = False if rules.one_vs_rest and True in sides else None
    if rest is None and len(others) == len(sides) == 1:
        rest = not sides.pop()
    # With "yes" named, "oui" is hardly the other class.
    taken = {KNOWN[key] for key, side in named.items() if key in KNOWN and side != rest}
    if rest is not None:
        doubtful = {key for key in others if KNOWN.get(key) in taken}
        if not doubtful:
            return named | dict.fromkeys(others, rest)
        others = doubtful
    raise _other_labels_error(column, others)


def _other_labels_error(column: LabelColumn, others: Collection[str]) -> InputError:
    if column.role == "truth":
        keyword = "positive"
        message = _(
            "Column {name} also holds {labels}. Say what each is with --positive or --negative, "
            "leave its rows out with --indeterminate, or count all other labels as negative "
            "with --one-vs-rest."
        )
    else:
        keyword = "pred_positive"
        message = _(
            "Column {name} also holds {labels}. Say what each is with --pred-positive, "
            "--pred-negative or --indeterminate, or count them as negative with --one-vs-rest."
        )
    error = InputError(
        message, "ambiguous_labels", keyword, name=quoted(column.name), labels=column.shown(others)
    )
    return _pointing_to_classes(error, column)


def _known(labels: Collection[str], signed_ones: bool) -> Classes | None:
    for words in (*VOCABULARIES, SIGNS, _SIGNED_ONES if signed_ones else KNOWN):
        if all(key in words for key in labels):
            return {key: words[key] for key in labels}
    return None


def _negated(labels: Collection[str]) -> Classes | None:
    """The classes of "X" and "no X"."""
    positive = positive_of_a_pair(labels)
    return None if positive is None else {key: key == positive for key in labels}


def _known_truth(truth: LabelColumn) -> Classes:
    classes = _known(truth.labels, signed_ones=True)
    if classes is None:
        error = InputError(
            _(
                "Column {name} holds {labels}, which can be read in more than one way. "
                "Name the positive label with --positive."
            ),
            "ambiguous_labels",
            "positive",
            name=quoted(truth.name),
            labels=truth.shown(),
        )
        raise _pointing_to_classes(error, truth)
    return classes


def _pointing_to_classes(error: InputError, column: LabelColumn) -> InputError:
    if column.role == "truth" and len(column.labels) > 2:
        advice = _("To evaluate every class, use {command}.")
        add_advice(error, advice, command=Options("fourfold classes"))
    return error


def _like_truth(column: LabelColumn, truth: Classes, named: Classes, rules: LabelRules) -> Classes:
    """The classes of predictions that no option names: the truth's, or else the known words'."""
    labels = column.labels.keys()
    if named and labels & truth.keys():
        if _same_labels(column, truth, named, rules):
            return truth if labels <= truth.keys() else _complete(column, named, rules)
    elif all(_POLARITY.get(key, side) == side for key, side in named.items()):
        # Outlier detectors use -1 for the alert, so it is the negative only beside such a truth.
        known = _known(labels, signed_ones="-1" in truth)
        known = _negated(labels) if known is None else known
        if known is not None and not _against_the_words(labels, named):
            return known
    raise _unmatched_error(column)


def _against_the_words(labels: Collection[str], named: Classes) -> bool:
    """Whether the options turn round a laboratory word that the predictions also use.

    Beside --positive absent, "yes" means absent, but "detected" may mean either.
    """
    oriented = any(
        words.get(key, side) != side for words in VOCABULARIES for key, side in named.items()
    )
    return oriented and not all(key in _POLARITY for key in labels)


def _unmatched_error(column: LabelColumn) -> InputError:
    odd = [key for key in column.labels if is_doubtful(key)]
    if odd and _known(column.labels.keys() - odd, signed_ones=False):
        return _other_labels_error(column, odd)
    error = InputError(
        _(
            "Column {name} holds {labels}, which do not plainly match the truth's labels. "
            "Name its positive label with --pred-positive, and any inconclusive one with "
            "--indeterminate."
        ),
        "ambiguous_labels",
        "pred_positive",
        name=quoted(column.name),
        labels=column.shown(),
    )
    if column.is_numeric and len(column.labels) > 3 and column.role in PREDICTIONS:
        flag = option(SCORES[PREDICTIONS.index(keyword_of(column.role))])
        add_advice(error, _("If they are scores, pass it with {option}."), option=flag)
    return error


def _same_labels(column: LabelColumn, truth: Classes, named: Classes, rules: LabelRules) -> bool:
    labels = column.labels.keys()
    if labels == {"0", "1"} and len(truth) > 2 and not truth.get("1"):
        return False  # beside grades 0, 1, 2, these may be two of the grades or a yes and a no
    if labels <= truth.keys() or truth.keys() <= labels:
        return True
    # A class that the truth lacks may be predicted, but {0, 1} against {1, 2, 3} is another code.
    return rules.one_vs_rest and named.keys() <= labels and _known(labels, True) is None


def _refuse_scores(column: LabelColumn, accounted_for: Collection[str] = ()) -> None:
    fraction = next((k for k in column.labels if is_fraction(k) and k not in accounted_for), None)
    if fraction and column.role != "truth":
        keyword = SCORES[PREDICTIONS.index(keyword_of(column.role))]
        error = InputError(
            _(
                "Column {name} holds numbers such as {value}, which are scores rather than "
                "yes/no answers. Pass it with {option}."
            ),
            "scores_as_labels",
            keyword,
            name=quoted(column.name),
            value=quoted(column.labels[fraction]),
            option=option(keyword),
        )
        # Beside 0 and 1, a lone 0.5 may be a doubtful answer.
        is_sure = len(column.labels) > _FEWEST_SCORES and column.is_numeric
        moved = {keyword_of(column.role): (), keyword: column.name}
        raise with_remedy(error, Remedy(moved, is_sure=is_sure) if ":" not in column.role else None)


def refuse_repeated_header(columns: list[LabelColumn]) -> None:
    keys = [label_key(column.name) for column in columns]
    if len(set(keys)) > 1 and all(
        key in map(label_key, column.labels) and len(column.labels) > 2 and key not in KNOWN
        for key, column in zip(keys, columns, strict=True)
    ):
        raise InputError(
            _(
                "The header ({names}) appears again among the rows, as when files are joined. "
                "Remove the repeat, or pass the files separately."
            ),
            "bad_row",
            names=listed(column.name for column in columns),
        )


def refuse_two_meanings(first: Mapping[str, str], second: Mapping[str, str]) -> None:
    for key in first.keys() & second.keys():
        raise InputError(
            _("{label} is given two meanings. Name it only once."),
            "conflicting_options",
            label=quoted(first[key]),
        )
