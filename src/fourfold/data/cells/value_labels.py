"""Codes that have labels, as in SPSS and Stata: 1 is "sick". An option may name either."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from fourfold.data.cells.spelling import KNOWN, label_key
from fourfold.data.request import LABELS, PREDICTIONS, SPLITTING, LabelRules, keyword_of
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted, spell

# By the key of each code, its label.
Book = dict[str, str]


def apply_value_labels(
    columns: Mapping[str, Any],
    labels: Mapping[str, Mapping[Any, str]],
    names: Mapping[str, str],
    rules: LabelRules,
) -> None:
    """Spell the coded columns' values by their labels, except where an option names the code."""
    books = {
        role: _book(found)
        for role, found in labels.items()
        if role in LABELS or keyword_of(role) in SPLITTING
    }
    truth = books.get("truth", {})
    # Through the label, since a prediction may give the same class another code.
    of_truth = _named_by_code(truth, (*rules.positive, *rules.negative))
    of_predictions = (*rules.pred_positive, *rules.pred_negative)
    for role, book in books.items():
        spellings = columns[role].spellings
        codes = {label_key(text) for text in spellings if text}
        named = {}
        if role in LABELS:
            own = (*rules.indeterminate, *rules.missing_value)
            if role in PREDICTIONS:
                if not book and not of_predictions and codes <= truth.keys():
                    _refuse_turned_codes(codes, truth, of_truth, rules, names[role])
                    book = truth
                own += of_predictions
            named = of_truth | _named_by_code(book, own)
        for at, text in enumerate(spellings):
            if label := book.get(label_key(text)):
                spellings[at] = named.get(label_key(label), label)


def _book(labels: Mapping[Any, str]) -> Book:
    """Codes that share a label stay apart."""
    uses = Counter(map(label_key, labels.values()))
    book = {label_key(spell(code)): label for code, label in labels.items() if label.strip()}
    return {
        code: label if uses[label_key(label)] == 1 else f"{label} ({code})"
        for code, label in book.items()
    }


def _named_by_code(book: Book, given: Iterable[str]) -> dict[str, str]:
    """For each label whose code is given, that code. What is itself a label is taken as one."""
    codes = (set(map(label_key, given)) & book.keys()) - set(map(label_key, book.values()))
    return {label_key(book[code]): code for code in codes}


def _refuse_turned_codes(
    codes: set[str], truth: Book, by_code: Mapping[str, str], rules: LabelRules, name: str
) -> None:
    """Bare zeros and ones, where the truth's labels make 0 positive or 1 negative."""
    positive, negative = (set(map(label_key, given)) for given in (rules.positive, rules.negative))
    for code in sorted(codes) if codes <= {"0", "1"} else ():
        label = label_key(truth[code])
        key = by_code.get(label, label)
        side = key in positive if positive else key not in negative if negative else KNOWN.get(key)
        if side is not None and side != KNOWN[code]:
            raise InputError(
                _(
                    "Column {name} has no value labels, and in the truth {code} stands for "
                    "{label}. Name the prediction's positive code with --pred-positive."
                ),
                "ambiguous_labels",
                "pred_positive",
                name=quoted(name),
                code=code,
                label=quoted(truth[code]),
            )
