"""Rows with no truth, as a sample. Their labels must mean what they meant in the validation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from fourfold.core.ledger import Spellings
from fourfold.core.sample import Sample
from fourfold.data.cells.labels import Meaning, interpret, keys_under
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.request import LabelRules, Request
from fourfold.data.rows import Coded, Rows
from fourfold.data.tallying.reduction import reduced
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.text import listed, quoted

# The options that give labels a class.
NAMING = ("positive", "negative", "pred_positive", "pred_negative")
_STAND_IN = "neg"


@dataclass(frozen=True)
class Vocabulary:
    """A validation's labels by role, and the options under which they were read."""

    labels: Mapping[str, Spellings]
    rules: LabelRules

    def meanings(self, role: str) -> dict[str, Meaning]:
        found = vars(self.labels[role]) if role in self.labels else {}
        return {text: meaning for meaning in get_args(Meaning) for text in found.get(meaning, ())}


def without_truth(
    known: Vocabulary | None, rows: Rows, request: Request, exclude_indeterminate: bool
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
    meanings = _meanings(rows, request.labels, known) if "pred" in rows.text and len(rows) else {}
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


def _meanings(rows: Rows, rules: LabelRules, known: Vocabulary | None) -> dict[str, Meaning]:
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
