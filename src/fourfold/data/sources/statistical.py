"""The files of SPSS, Stata and SAS. A value that they declare missing is missing."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from fourfold.data.cells.spelling import KNOWN, label_key
from fourfold.data.file import File
from fourfold.data.request import (
    FEATURES,
    LABELS,
    PREDICTIONS,
    SPLITTING,
    LabelRules,
    Request,
    keyword_of,
)
from fourfold.data.rows import Rows
from fourfold.data.sources.columns import ColumnSource
from fourfold.data.sources.source import Format
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted, spell


class StatisticalSource(ColumnSource):
    """`function` is pyreadstat's reader for the files of the `program`."""

    adds_position = False

    def __init__(
        self, program: str, function: str, file: File, request: Request, workspace: Workspace
    ) -> None:
        super().__init__(request, workspace)
        self.file, self.file_name = file, file.name
        self._program, self._function = program, function
        self._names = self._parse(metadataonly=True)[1].column_names
        if None in self._names:
            raise file.damaged(program)
        # By position, for the columns loaded so far. Stata has them only after its data.
        self._value_labels: dict[int, Mapping[Any, str]] = {}

    @property
    def columns(self) -> Sequence[str]:
        return self._names  # type: ignore[no-any-return]

    def load(self, wanted: Collection[int], others: bool) -> dict[int, Any]:
        names = {at: name for at, name in enumerate(self.columns) if others or at in wanted}
        values, about = self._parse(usecols=list(names.values()))
        columns = {}
        for at, name in names.items():
            self._value_labels[at] = about.variable_value_labels.get(name, {})
            is_narrow = about.readstat_variable_types[name] == "float"
            columns[at] = _as_stored(values[name]) if is_narrow else values[name]
        return columns

    def _read(self, columns: Mapping[int, Any], grouped: bool = True) -> Rows:
        rows = super()._read(columns, grouped)
        labels = {role: self._value_labels[at] for role, at in self.header.positions.items()}
        apply_value_labels(rows.text, labels, rows.names, self.request.labels)
        return rows

    def _for_display(self, position: int, values: Any) -> Any:
        """The values with each code spelled by its label, and a column of whole numbers as such."""
        present = [value for value in values if value is not None and value == value]
        if all(map(_is_whole, present)):
            values = [None if value is None or value != value else int(value) for value in values]
        labels = self._value_labels[position]
        return [labels.get(value, value) for value in values] if labels else values

    def _parse(self, **options: Any) -> Any:
        library = self.file.library("pyreadstat", "stats")

        def parse(encoding: str | None) -> Any:
            faults = (library.ReadstatError, library.PyreadstatError, ValueError, OverflowError)
            with self.file.open() as stream, suppress(*faults):
                read = getattr(library, self._function)
                return read(stream, output_format="dict", encoding=encoding, **options)

        if found := parse(self.request.reading.encoding):
            return found
        # Any bytes are valid Latin-1, so a file that still fails has another fault.
        if not parse("ISO-8859-1"):
            raise self.file.damaged(self._program)
        raise InputError(
            _(
                "The text in {file} cannot be decoded. Name its encoding with --encoding, for "
                "example cp1252 or utf-8."
            ),
            "wrong_encoding",
            "encoding",
            file=self.file.name,
        )


_OPTIONS = frozenset({"encoding", "decimal"})
SPSS = Format("spss", partial(StatisticalSource, "SPSS", "read_sav"), _OPTIONS)
STATA = Format("stata", partial(StatisticalSource, "Stata", "read_dta"), _OPTIONS)
SAS = Format("sas", partial(StatisticalSource, "SAS", "read_sas7bdat"), _OPTIONS)


def _is_whole(value: object) -> bool:
    return (
        isinstance(value, float | np.floating) and abs(float(value)) < 2**53 and value.is_integer()
    )


def _as_stored(values: list[Any]) -> Any:
    """The values as float32, which is Stata's default type, unless they are dates."""
    is_number = all(value is None or isinstance(value, float) for value in values)
    return np.array(values, np.float32) if is_number else values


# By the key of each code, its label.
ValueLabels = dict[str, str]


def apply_value_labels(
    columns: Mapping[str, Any],
    labels: Mapping[str, Mapping[Any, str]],
    names: Mapping[str, str],
    rules: LabelRules,
) -> None:
    """Spell the coded columns' values by their labels, except where an option names the code."""
    books = {
        role: _index_labels(found)
        for role, found in labels.items()
        if role in LABELS or keyword_of(role) in SPLITTING or role in FEATURES.among(columns)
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
            own = (*rules.set_aside, *rules.missing_value)
            if role in PREDICTIONS:
                if not book and not of_predictions and codes <= truth.keys():
                    _refuse_turned_codes(codes, truth, of_truth, rules, names[role])
                    book = truth
                own += of_predictions
            named = of_truth | _named_by_code(book, own)
        for at, text in enumerate(spellings):
            if label := book.get(label_key(text)):
                spellings[at] = named.get(label_key(label), label)


def _index_labels(labels: Mapping[Any, str]) -> ValueLabels:
    """The label of each code. Codes that share a label stay apart."""
    uses = Counter(map(label_key, labels.values()))
    book = {label_key(spell(code)): label for code, label in labels.items() if label.strip()}
    return {
        code: label if uses[label_key(label)] == 1 else f"{label} ({code})"
        for code, label in book.items()
    }


def _named_by_code(book: ValueLabels, given: Iterable[str]) -> dict[str, str]:
    """For each label whose code is given, that code. What is itself a label is taken as one."""
    codes = (set(map(label_key, given)) & book.keys()) - set(map(label_key, book.values()))
    return {label_key(book[code]): code for code in codes}


def _refuse_turned_codes(
    codes: set[str], truth: ValueLabels, by_code: Mapping[str, str], rules: LabelRules, name: str
) -> None:
    """Refuse bare zeros and ones where the truth's labels make 0 positive or 1 negative."""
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
