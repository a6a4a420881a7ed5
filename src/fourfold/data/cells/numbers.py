"""Columns of scores, counts, weights and costs, as people write them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.core.classifier import Censored
from fourfold.core.confusion import Array
from fourfold.core.limits import LARGEST_AMOUNT, LARGEST_COUNT
from fourfold.data.cells.spelling import MISSING, label_key
from fourfold.data.request import FEATURES, SCORES, Reading
from fourfold.errors import Code, InputError, Options
from fourfold.i18n import _
from fourfold.text import EITHER, OTHER_MARK, normalize, numeral, quoted

# Folding takes the stroke off "not less than" and its like, which would turn them round.
_STRUCK = re.compile("[\u226e-\u2271\u0338]")
_SIGN = re.compile("([<>]=?|[≤≥⩽⩾≦≧]) ?")
# What SAS, Stata, Weka and Orange write for a number that is missing.
NO_NUMBER = frozenset(".?")


class StoredNumber(str):
    """The text of a cell that was stored as a number, so its point is surely a decimal point."""


class StoredBoolean(StoredNumber):
    """True or False as a sheet stores it. As a number, it is 1 or 0."""

    def __float__(self) -> float:
        return float(self == "True")


class BadCell(Exception):
    """A value that its column cannot hold. The source that catches it knows where it is."""

    def __init__(self, role: str, value: object, problem: str, code: Code = "bad_number") -> None:
        super().__init__(role, value, problem)
        self.role, self.value, self.problem, self.code = role, value, problem, code

    def located(self, place: str, name: str) -> InputError:
        return InputError(
            _("{place}, column {name}: {value} {problem}"),
            self.code,
            place=place,
            name=quoted(name),
            value=quoted(self.value),
            problem=Options(self.problem),
        )


def stored_as(kind: type[np.floating[Any]], number: float) -> float:
    """The value of a narrow type that prints as this number; the number itself if none does."""
    with np.errstate(over="ignore"):
        stored = kind(number)
    return float(stored) if float(str(stored)) == number else number


def coded_numbers(codes: Sequence[str], decimal: str | None) -> set[float]:
    """The values of the codes for a missing score that are numbers."""
    found = (numeral(normalize(code), decimal) or numeral(normalize(code)) for code in codes)
    return {each.value for each in found if each}


def as_stored(numbers: set[float], *kinds: type[np.floating[Any]]) -> set[float]:
    """The numbers, and what each narrow type makes of those that it can hold."""
    with np.errstate(over="ignore"):
        stored = {float(kind(number)) for kind in kinds for number in numbers}
    return numbers | {number for number in stored if number and math.isfinite(number)}


def split_sign(cell: str) -> tuple[str, str]:
    """The sign of a result past a limit, if the cell has one, and the rest as folded text."""
    text = normalize(cell)
    found = _SIGN.match(text)
    return (found[1], text[found.end() :]) if found and not _STRUCK.search(cell) else ("", text)


def check_numbers(role: str, numbers: Array, written: Sequence[object] | Array) -> None:
    """Refuse what cannot be a count, weight or cost. NaN is a missing value."""
    if role in SCORES or role in FEATURES:
        return
    if role == "count":
        bad = (numbers < 0) | (numbers > LARGEST_COUNT) | (numbers > np.floor(numbers))
        problem = _("is not a count. Use whole numbers from 0 to 10^15.")
    else:
        bad = (numbers < 0) | (numbers > LARGEST_AMOUNT)
        problem = _("cannot be a weight or a cost. Use numbers from 0 to 10^50.")
    if bad.any():
        raise BadCell(role, written[int(bad.argmax())], problem)


class NumberReader:
    """Reads a column in batches. `finish` checks that it could be read in one way only."""

    def __init__(
        self, role: str, name: str, decimal: str | None, codes: Sequence[str] = (), unit: str = ""
    ) -> None:
        self.unit = unit
        self.role, self.name, self.decimal = role, name, decimal
        # The codes for a missing value, as text and as numbers.
        self.codes, self.coded = {label_key(code) for code in codes}, coded_numbers(codes, decimal)
        # By decimal mark, an example of a number read with it that has no other reading...
        self.certain: dict[str, str] = {}
        # ...and of one in which it might mark thousands instead.
        self.doubtful: dict[str, str] = {}
        self.largest_doubtful = self.largest_whole = 0.0
        self.has_trailing_zero = False
        # The results past a limit, by their text.
        self.censored: dict[str, Censored] = {}

    @classmethod
    def of(cls, role: str, name: str, reading: Reading) -> "NumberReader":
        if role not in SCORES:
            return cls(role, name, reading.decimal)
        # Among risks in percent, 12% is 12.
        unit = "%" if reading.score_type == "percent" else ""
        return cls(role, name, reading.decimal, reading.missing_value, unit)

    @classmethod
    def joined(cls, parts: Sequence["NumberReader"]) -> "NumberReader":
        """A reader with all that several parts of a column showed of its decimal mark."""
        whole = cls(parts[0].role, parts[0].name, parts[0].decimal)
        for part in reversed(parts):
            whole.certain |= part.certain
            whole.doubtful |= part.doubtful
        whole.largest_doubtful = max(part.largest_doubtful for part in parts)
        whole.largest_whole = max(part.largest_whole for part in parts)
        whole.has_trailing_zero = any(part.has_trailing_zero for part in parts)
        return whole

    def read(self, cells: Sequence[object]) -> Array:
        numbers = np.fromiter(map(self.number, cells), np.float64, len(cells))
        if not self.doubtful:
            check_numbers(self.role, numbers, cells)
        return numbers

    @property
    def doubt(self) -> str | None:
        """A number that can be read in two ways, for all that the column has shown."""
        for mark, example in self.doubtful.items():
            if OTHER_MARK[mark] in self.certain | self.doubtful or self._may_be_thousands(mark):
                return example
        return None

    def finish(self, numbers: Array) -> None:
        if example := self.doubt:
            raise InputError(
                _(
                    "In column {name}, {value} may have decimals or a thousands separator. "
                    'Give the decimal mark with --decimal: "," or ".".'
                ),
                "ambiguous_number",
                "decimal",
                name=quoted(self.name),
                value=quoted(example),
            )
        check_numbers(self.role, numbers, numbers)

    def _may_be_thousands(self, mark: str) -> bool:
        if mark in self.certain:
            return False
        if self.role == "count" or (mark == "," and self.role not in SCORES):
            return True
        # Else only its neighbours can tell: 950, or 45 where 1,200 would have been written 1,2.
        return self.largest_whole >= (
            10 if self.has_trailing_zero else max(100, self.largest_doubtful)
        )

    def number(self, cell: object) -> float:
        if not isinstance(cell, str) or isinstance(cell, StoredNumber):
            number = float(cell)  # type: ignore[arg-type]
            return math.nan if number in self.coded else number
        sign, text = split_sign(cell)
        if (text in MISSING or text in NO_NUMBER) and not sign:
            return math.nan
        text = text.removesuffix(self.unit).rstrip()
        found = numeral(text, self.decimal)
        if self.codes and (
            found.value in self.coded if found and not sign else label_key(cell) in self.codes
        ):
            return math.nan
        if found is None or (sign and (self.role not in SCORES or math.isinf(found.value))):
            raise BadCell(self.role, cell, self._not_a_number())
        if found.thousands in OTHER_MARK:
            self.certain.setdefault(OTHER_MARK[found.thousands], text)
        if self.decimal is None and found.digits:
            self._note_mark(sign, text, found.digits, found.value)
        if not sign:
            return found.value
        result = Censored(cell.strip(), found.value, sign[0] in "<≤⩽≦", sign not in ("<", ">"))
        self.censored[result.text] = result
        return result.score

    def _not_a_number(self) -> str:
        if self.role not in SCORES:
            return _("is not a number. Correct it, or leave it empty.")
        return _(
            "is not a number. Correct it, and write a result under or over a limit as {under} or "
            ">50. An empty cell leaves the row out."
        ).format(under="<0,05" if self.decimal == "," else "<0.05")

    def _note_mark(self, sign: str, text: str, digits: str, number: float) -> None:
        mark = "," if "," in digits else "." if "." in digits else None
        if mark is None:
            self.largest_whole = max(self.largest_whole, abs(number))
        elif EITHER.fullmatch(text) or (self.role not in SCORES and text[-4:-3] == ","):
            self.doubtful.setdefault(mark, sign + text)
            self.has_trailing_zero |= text.endswith("0")
            self.largest_doubtful = max(self.largest_doubtful, abs(number))
        else:
            self.certain.setdefault(mark, text)
