"""The columns to search: read beside the sample, checked, and reduced to a few hundred codes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_FEATURES, MOST_LEVELS
from fourfold.core.sample import Sample
from fourfold.data import names as named
from fourfold.data.cells.numbers import BadCell, NumberReader
from fourfold.data.cells.spelling import NO_ROW, is_number
from fourfold.data.dimensions import check_level_count, ordered_levels
from fourfold.data.features import are_codes
from fourfold.data.loading import YesNoEncoder
from fourfold.data.request import AS_NUMBERS, FEATURES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.text import quoted, spell

# Both ends are included, and null is no end.
Range = TypedDict("Range", {"from": float | None, "to": float | None})
# A range of numbers; or a list of values, where null is an empty cell.
Condition = Range | list[str | None]

# So that the codes of a numeric feature fit in a byte.
_MOST_BOUNDS = 120
_QUANTILES = np.r_[0.001, 0.002, 0.005, np.arange(1, 100) / 100, 0.995, 0.998, 0.999]
# In fewer rows, a column may look like an id or an answer by chance.
_FEWEST_TO_TELL = 30
_FEW_PEOPLE = 5
_OWN_ROLES = ("truth", "pred", "score", "baseline", "baseline_score", "cluster", "count", "id")


class Column(NamedTuple):
    """A feature as it was read: numbers, or else each entry's place among the `levels`."""

    name: str
    values: Array
    levels: Sequence[str | None] = ()


@dataclass(frozen=True, eq=False)
class Feature:
    """Each case's code, and what the codes stand for.

    For numbers, the code 2k + 1 is `bounds[k]` itself, the even codes lie between the bounds, and
    the last code is an empty cell.
    """

    name: str
    codes: Array
    levels: Sequence[str | None] = ()
    bounds: Sequence[float] = ()

    @property
    def size(self) -> int:
        return len(self.levels) or 2 * len(self.bounds) + 2

    def condition(self, chosen: Array) -> Condition:
        """That which these codes meet, given as a mask."""
        codes = np.flatnonzero(chosen).tolist()
        if self.levels:
            return [self.levels[code] for code in codes]
        if chosen[-1]:
            return [None]
        low, high = (self.bounds[c // 2] if c % 2 else None for c in (codes[0], codes[-1]))
        return {"from": low, "to": high}


@dataclass
class FeatureEncoder(YesNoEncoder):
    """It keeps the `columns` of the features, in which each case has its `entry`."""

    columns: list[Column] = field(default_factory=list)

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        if not (roles := FEATURES.among(request.columns)):
            message = _("Name the columns to search with --feature, once for each.")
            raise InputError(message, "missing_option", "feature")
        if len(roles) > MOST_FEATURES:
            message = _("There are more than 50 columns for --feature, which is the limit.")
            raise InputError(message, "over_limit", "feature")
        return super().request(request, names)

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> Sample:
        given = {
            role + AS_NUMBERS * (role + AS_NUMBERS in rows.names): name
            for role, name in names.items()
        }
        sample = super().encode(rows, request, given)
        roles = [role for role in request.columns if role in FEATURES]
        self.columns = [_column(rows, role, request) for role in roles]
        for role, column in zip(roles, self.columns, strict=True):
            _refuse_another_role(role, rows.names)
            _refuse_a_score(column.name)
            _refuse_an_id(column, rows)
        return sample


def _column(rows: Rows, role: str, request: Request) -> Column:
    name = rows.names[role]
    if role in rows.numbers:
        numbers = rows.numbers[role]
        return Column(name, numbers.astype(rows.narrow[role]) if role in rows.narrow else numbers)
    codes, spellings = rows.text[role]
    # A number such as 999 may mean no score, and be a real amount.
    gaps = {NO_ROW, *(each for each in request.reading.missing_value if not is_number(each))}
    spellings = ["" if text.strip() in gaps else text for text in spellings]
    reader = NumberReader.of(role, name, request.reading)
    try:
        if not are_codes(spellings):
            numbers = reader.read(spellings)
            reader.finish(numbers)
            return Column(name, numbers[codes])
    except BadCell as bad:
        if len(spellings) > MOST_LEVELS + 1:
            error = bad.located(_("The data"), name)
            add_advice(
                error, _("If it means that the value is missing, give it to --missing-value.")
            )
            raise error from None
    codes, levels = ordered_levels(codes, spellings, rows.repeats, exact=rows.spellings != "join")
    check_level_count(name, len(levels) - (None in levels))
    return Column(name, codes.astype(np.uint8), levels)


def _refuse_another_role(role: str, names: Mapping[str, str]) -> None:
    for other in (each for each in names if each != role and names[each] == names[role]):
        if other in FEATURES:
            message = _("{option} names the same column twice. Name it once.")
            raise InputError(message, "bad_value", "feature", option=option("feature"))
        if keyword_of(other) in _OWN_ROLES:
            message = _("Column {name} is that of {option}, so it cannot also be for --feature.")
            values = {"name": quoted(names[role]), "option": option(keyword_of(other))}
            raise InputError(message, "conflicting_options", "feature", **values)


def _refuse_a_score(name: str) -> None:
    if (named.usual_role(name) or [None])[0] == "score":
        message = _(
            "Column {name} is named as a model's score, whose slices would only repeat its "
            "answers. Leave it out of --feature, or rename it if it is something else."
        )
        raise InputError(message, "bad_column", "feature", name=quoted(name))


def _refuse_an_id(column: Column, rows: Rows) -> None:
    name, values = column.name, column.values
    is_an_id = named.names_a_person_id(name)
    if named.names_a_person(name):
        is_an_id |= len(np.unique(values)) > _FEW_PEOPLE
    # Rows of counts are the cells of a table, each with its own value.
    if rows.source_rows >= _FEWEST_TO_TELL and not (rows.table or "count" in rows.names):
        counts_up = float(values.max()) - float(values.min()) == rows.source_rows - 1
        if counts_up or named.names_an_id(name):
            is_an_id |= len(np.unique(values)) == rows.source_rows
    if is_an_id:
        message = _(
            "Column {name} is an id, which describes no case. Leave it out of --feature. If it "
            "says whose each row is, give it to --cluster."
        )
        raise InputError(message, "bad_column", "feature", name=quoted(name))


def features_of(columns: Sequence[Column], sample: Sample) -> list[Feature]:
    """The features of these cases, by name. Raises for one that is the truth or an answer."""
    entry, features = np.asarray(sample.cases.entry), []
    outcomes = [("truth", sample.cases.truth.view(np.int8))]
    outcomes += [("pred", each.answers()) for each in sample.classifiers]
    for column in sorted(columns, key=lambda each: each.name):
        column = column._replace(values=column.values[entry])
        if sample.cases.size >= _FEWEST_TO_TELL:
            _refuse_an_outcome(column, outcomes)
        features.append(_coded(column, sample.cases.count))
    return features


def _refuse_an_outcome(column: Column, outcomes: Sequence[tuple[str, Array]]) -> None:
    """A copy of the truth or of an answer under another name, or the score that gave it."""
    for role, outcome in outcomes:
        # Most columns are cleared by a few rows.
        some = slice(None, None, max(len(outcome) // 1000, 1))
        truth = outcomes[0][1]
        if (
            _parts(column._replace(values=column.values[some]), outcome[some]) is False
            or not _parts(column, outcome)
            # With a single class, a slice where every answer is wrong would look the same.
            or truth.min() == truth.max()
        ):
            continue
        message = (
            _("Column {name} gives the truth exactly. Leave it out of --feature.")
            if role == "truth"
            else _(
                "Column {name} gives the answers exactly, as their score would, so its slices "
                "would only repeat them. Leave it out of --feature."
            )
        )
        raise InputError(message, "bad_column", "feature", name=quoted(column.name))


def _parts(column: Column, outcome: Array) -> bool | None:
    """Whether one condition parts the positives from the negatives. None if either is absent."""
    yes, no = (column.values[outcome == code] for code in (POSITIVE, NEGATIVE))
    if not (len(yes) and len(no)):
        return None
    if column.levels:
        return not len(np.intersect1d(yes, no))
    return bool(yes.min() > no.max() or yes.max() < no.min())


def _coded(column: Column, count: Array | None) -> Feature:
    name, values, levels = column
    if levels:
        return Feature(name, values, levels)
    bounds = _bounds(values, count)
    stored = np.array(bounds, values.dtype)
    place = stored.searchsorted(values)
    codes = (2 * place + (np.append(stored, np.nan)[place] == values)).astype(np.uint8)
    codes[np.isnan(values)] = 2 * len(bounds) + 1
    if len(bounds) > 2 or (codes % 2 == 0).any():
        return Feature(name, codes, bounds=bounds)
    # A column of 0 and 1 is two categories.
    return Feature(name, codes // 2, [*(spell(b).removesuffix(".0") for b in bounds), None])


def _bounds(values: Array, count: Array | None) -> list[float]:
    """Every value if they are few, or else the percentiles with no needless digits."""
    distinct, sizes = np.unique(values[finite := np.isfinite(values)], return_counts=True)
    if len(distinct) <= _MOST_BOUNDS:
        return [float(spell(each)) for each in distinct]
    if count is not None and (several := finite & (count != 1)).any():
        sizes = sizes + np.bincount(
            distinct.searchsorted(values[several]), count[several] - 1, len(sizes)
        )
    below = sizes.cumsum()
    quantiles = np.unique(distinct[below.searchsorted(_QUANTILES * below[-1])])
    return sorted({*_rounded(quantiles.astype(float))})


def _rounded(quantiles: Array) -> Iterator[float]:
    gaps = np.diff(np.r_[-np.inf, quantiles, np.inf])
    for value, gap in zip(quantiles.tolist(), np.minimum(gaps[:-1], gaps[1:]), strict=True):
        yield round(value, -math.floor(math.log10(gap))) + 0.0 if math.isfinite(gap) else value
