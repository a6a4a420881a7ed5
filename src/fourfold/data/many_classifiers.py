"""The answers of many classifiers: in a column for each, or in a row for each case and one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.dimensions import ordered_levels
from fourfold.data.joining.ids import case_numbers
from fourfold.data.loading import (
    Encoder,
    check_sides,
    column_names,
    excludes_unclear,
    thresholds_of,
)
from fourfold.data.request import SCORES, Request, check_classifier_count, keyword_of, role_of
from fourfold.data.rows import Coded, Rows, on_the_threshold
from fourfold.data.tallying.tally import refuse_no_rows
from fourfold.data.tallying.yes_no import reduced
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import ClassifierKey, ThresholdSpec, numbered, threshold_specs
from fourfold.text import quoted

_ANSWERS = ("pred", "score")


def widened(rows: Rows) -> Rows:
    """Its answers are named by their classifiers, and are missing where one has no row."""
    if not len(rows):
        refuse_no_rows(rows)
    ids = [role for role in rows.text if keyword_of(role) == "id"]
    for role in (*ids, "classifier"):
        _refuse_blanks(rows, role)
    classifier, names = ordered_levels(*rows.text["classifier"], rows.repeats, exact=rows.exact)
    check_classifier_count(len(names))
    case = case_numbers([rows.text[r] for r in (*ids, *rows.text.keys() & {"repeat", "reader"})])
    entry = np.full((len(names), case.max() + 1), -1)
    entry[classifier, case] = np.arange(len(rows))
    again = entry[classifier, case] != np.arange(len(rows))
    if (again := again if rows.repeats is None else again | (rows.repeats > 1)).any():
        raise InputError(
            _(
                "The id {id} is on more than one row for {name}. If those are repeats of a "
                "cross-validation, name their column with --repeat. If they are different cases, "
                "add with --id the column that tells them apart."
            ),
            "repeated_id",
            "id",
            id=_shown(rows, ids, again),
            name=quoted(names[classifier[again.argmax()]]),
        )
    wide = Rows({}, {}, {}, files=rows.files, orders=rows.orders, spellings=rows.spellings)
    for role in rows.names:
        if role in _ANSWERS:
            for position, name in enumerate(names):
                wide.add(role_of(role, position), str(name), rows, role, entry[position])
        elif role not in (*ids, "classifier"):
            wide.add(role, rows.names[role], rows, role, _agreed(rows, role, case, ids))
    return replace(wide, long_form=dict(rows.names))


def _refuse_blanks(rows: Rows, role: str) -> None:
    codes, spellings = rows.text[role]
    if np.array([not text.strip() for text in spellings])[codes].any():
        message = _(
            "Column {name} has no value in some rows that need one. Fill them or remove them."
        )
        raise InputError(message, "missing_values", name=quoted(rows.names[role]))


def _agreed(rows: Rows, role: str, case: Array, ids: list[str]) -> Array:
    """For each case, an entry that has its value, which every row that has one must share."""
    if role in rows.numbers:
        values = rows.numbers[role]
        filled = ~np.isnan(values)
    else:
        codes, spellings = rows.text[role]
        if role == "truth":
            keys = [label_key(text) for text in spellings]
            values = Coded.of(keys).codes[codes]
            filled = np.array([key not in MISSING for key in keys])[codes]
        else:
            values = ordered_levels(codes, spellings, None, exact=rows.exact)[0]
            filled = np.array([bool(text.strip()) for text in spellings])[codes]
    entry = np.zeros(case.max() + 1, np.intp)
    entry[case] = np.arange(len(rows))
    entry[case[filled]] = np.flatnonzero(filled)
    if (differs := filled & (values != values[entry[case]])).any():
        message = _(
            "The rows with the id {id} do not agree on column {name}, so they are not one case. "
            "Mend them, or add with --id the column that tells them apart."
        )
        if role != "truth":
            message = _(
                "The rows with the id {id} do not agree on column {name}, which must be the same "
                "for every classifier."
            )
        raise InputError(
            message,
            "repeated_id",
            "id",
            id=_shown(rows, ids, differs),
            name=quoted(rows.names[role]),
        )
    return entry


def _shown(rows: Rows, ids: list[str], entries: Array) -> str:
    columns = (rows.text[role] for role in ids)
    return " / ".join(quoted(each.spellings[each.codes[entries.argmax()]]) for each in columns)


def _specs(settings: Settings, names: Mapping[str, str]) -> dict[ClassifierKey, ThresholdSpec]:
    slots = {
        role: numbered(role.partition(":")[2]) for role in names if keyword_of(role) in _ANSWERS
    }
    scores = {slots[role]: names[role] for role in SCORES.among(names)}
    return threshold_specs(settings, scores, list(dict.fromkeys(slots.values())))


def _thresholds(settings: Settings, names: Mapping[str, str]) -> dict[str, float]:
    return thresholds_of(_specs(settings, names))


def _lone(keyword: str, column: Any, has_data: bool) -> Any:
    """The command line gives a list."""
    if not (has_data and isinstance(column, list | tuple)):
        return column
    if len(set(column)) == 1:
        return column[0]
    message = _("With --classifier, {option} names one column.")
    raise InputError(message, "bad_value", keyword, option=option(keyword))


def _wide(given: Mapping[str, Any], has_data: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns by role, and the name of each one's classifier."""
    columns, names, positions = {}, {}, dict[str, int]()
    for keyword, several in given.items():
        for name, column in _by_name(keyword, several, has_data):
            role = role_of(keyword, positions.setdefault(name, len(positions)))
            if role in columns:
                message = _("{option} names the same column twice. Name it once.")
                raise InputError(message, "bad_value", keyword, option=option(keyword))
            columns[role], names[role] = column, name
    check_classifier_count(len(positions))
    return columns, names


def _by_name(keyword: str, several: Any, has_data: bool) -> list[tuple[str, Any]]:
    if hasattr(several, "columns") and hasattr(several, "__getitem__"):
        several = {name: several[name] for name in column_names(several)}
    if isinstance(several, Mapping):
        return [(str(name), column) for name, column in several.items()]
    names = [several] if isinstance(several, str) else several
    if has_data and isinstance(names, Iterable):
        names = list(names)
        if all(isinstance(name, str | int) for name in names):
            return [(str(name), name) for name in names]
    raise InputError(
        _("Give {option} a name for each classifier, as in {example}, or pass --data."),
        "bad_value",
        keyword,
        option=option(keyword),
        example='{"a": ..., "b": ...}',
    )


class ManyEncoder(Encoder[Sample]):
    """For many classifiers: a column for each or, with --classifier, a row for each."""

    own_keywords = _ANSWERS

    @property
    def _is_long(self) -> bool:
        return opt.CLASSIFIER in self.arguments.settings

    def own_columns(self) -> tuple[dict[str, Any], dict[str, str]]:
        data, keywords, settings = self.arguments
        given = {keyword: keywords[keyword] for keyword in _ANSWERS if keyword in settings.given}
        if self._is_long:
            return {k: _lone(k, column, data is not None) for k, column in given.items()}, {}
        return _wide(given, data is not None)

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        if self._is_long:
            return replace(request, answers=_ANSWERS)
        return replace(request, answers=(), thresholds=_thresholds(self.arguments.settings, names))

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> Sample:
        settings = self.arguments.settings
        if not self._is_long:
            check_sides(request, rows.names, _specs(settings, names))
        rows.names |= names
        if self._is_long:
            rows = widened(rows)
            on_the_threshold(rows, replace(request, thresholds=_thresholds(settings, rows.names)))
        return reduced(rows, request, excludes_unclear(settings))
