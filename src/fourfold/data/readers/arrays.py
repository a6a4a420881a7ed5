"""Lists, NumPy arrays, Series and anything else with `__array__`."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from os import PathLike
from typing import Any, cast

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.cells.lists import lists_as_text
from fourfold.data.cells.numbers import BadCell, NumberReader, check_numbers
from fourfold.data.header import NestedColumn
from fourfold.data.readers.column_types import plain_arrow, plain_pandas, plain_polars
from fourfold.data.request import AS_NUMBERS, FEATURES, NUMBERS, SCORES, Request, keyword_of
from fourfold.data.rows import (
    Censoring,
    Coded,
    Rows,
    check_distinct,
    check_time_column,
    holds_tags,
    merged_rows,
    read_numbers,
)
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.stats.counting import as_booleans, count_zeros_and_ones
from fourfold.stats.threads import by_blocks
from fourfold.text import quoted, spell

_SAMPLE, _FEW = 1_000, 8


def read_arrays(
    request: Request,
    names: Mapping[str, str] | None = None,
    file: str | None = None,
    grouped: bool = True,
) -> Rows:
    """The rows of the request's arrays. Unless `grouped`, each row keeps its own entry.

    `file` is the name of the file that the arrays were read from, if any.
    """
    columns = request.columns
    lacks_truth = "truth" not in {*columns, *request.optional}
    if names is None and (lacks_truth or {"pred", "score"}.isdisjoint(map(keyword_of, columns))):
        raise InputError(
            _("Pass the truth and the predictions, or a table with --data."),
            "missing_option",
            "pred" if "truth" in columns else "truth",
        )
    listing = {role for role in columns if holds_tags(role, request.reading)}
    arrays = {r: as_array(r, lists_as_text(c) if r in listing else c) for r, c in columns.items()}
    first = "truth" if "truth" in arrays else next(iter(arrays))
    for role, array in arrays.items():
        if len(array) != len(arrays[first]):
            raise InputError(
                _("{first} has {expected} values and {option} has {found}. Give one per case."),
                "misaligned_columns",
                keyword_of(role),
                first=option(keyword_of(first)),
                expected=len(arrays[first]),
                option=option(keyword_of(role)),
                found=len(array),
            )
    refuse_reordered_index(columns)
    names = {role: array_name(role, values) for role, values in columns.items()} | dict(names or {})
    if grouped and arrays.keys() == {"truth", "pred"} and (counted := _counted(arrays, names)):
        return counted
    text = {
        role: Coded.of([*map(spell, array)]) if role in listing else coded(role, names[role], array)
        for role, array in arrays.items()
        if role not in NUMBERS
    }
    try:
        text = check_time_column(text, request.reading)
    except BadCell as bad:
        raise _locate_error(bad, arrays["time"], names["time"], file) from None
    readers = [
        NumberReader.of(role, names[role], request.reading) for role in arrays if role in NUMBERS
    ]
    orders = {role: order for role in text if (order := _order_of(columns[role]))}
    if grouped and not readers:
        return replace(merged_rows(Rows(names, text, {})), orders=orders)
    numbers = {reader.role: _numbers(arrays[reader.role], reader, file) for reader in readers}
    cells = {reader.role: arrays[reader.role].tolist() for reader in readers if reader.censored}
    narrow = {role: kind for role in numbers if (kind := _narrow_type(arrays[role]))}
    return Rows(
        names, text, numbers, narrow=narrow, limits=Censoring.among(cells, *readers), orders=orders
    )


def as_array(role: str, values: Any) -> Array:
    """A flat array with a value for each case. Nulls are None or NaN."""
    keyword = keyword_of(role)
    if isinstance(values, str | bytes | PathLike):
        raise InputError(
            _("{option} is {value}, a name. Pass the file or frame that has it with --data."),
            "missing_option",
            "data",
            option=option(keyword),
            value=quoted(values),
        )
    if isinstance(values, Iterator):
        values = list(values)
    try:
        array = _converted(values, role not in NUMBERS)
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 2 and array.shape[1] == 2 and (role in SCORES or keyword == "pred"):
        raise InputError(
            _(
                "{option} has two columns, as predict_proba gives. Pass the positive class's "
                "column as the score: usually [:, 1]."
            ),
            "bad_column",
            keyword,
            option=option(keyword),
        )
    if array.ndim != 1 or array.dtype.kind in "Vc":
        raise not_a_column(role)
    return array


def _converted(values: Any, exact: bool) -> Array:
    """The values in NumPy. `exact` keeps every digit and time zone, as labels and ids need."""
    if isinstance(values, Mapping | Set):
        raise TypeError
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        if values.dtype.kind in "fmM":
            return np.where(values.mask, np.array(None, values.dtype), values.data)
        return np.where(values.mask, None, values.data.astype(object))  # type: ignore[call-overload,no-any-return]
    values = _plain(values)
    kind = getattr(values, "dtype", getattr(values, "type", None))
    # Polars cannot give NumPy its widest integers; nor can it, or Arrow, give a zone.
    is_zoned = getattr(kind, "time_zone", None) or getattr(kind, "tz", None)
    if type(kind).__name__ in ("Int128", "UInt128") or (exact and is_zoned):
        return _objects(values)
    array = np.asarray(values)
    if array.dtype.kind in "US" and not hasattr(values, "__array__"):
        return np.asarray(values, dtype=object)  # NumPy would spell NaN and numbers as text
    # Beside a null, integers have become doubles.
    rounded = exact and array is not values and array.dtype == float and (abs(array) >= 2**53).any()
    return _objects(values) if rounded else array


def _plain(values: Any) -> Any:
    """The values without the wrappers that NumPy refuses or misreads."""
    if hasattr(values, "columns") and getattr(values, "shape", ())[1:] == (1,):
        if hasattr(values, "iloc"):
            values = values.iloc[:, 0]
        else:
            values = values.to_series() if hasattr(values, "to_series") else values[0]
    if hasattr(values, "detach"):
        values = values.detach()  # a tensor that tracks gradients refuses to convert
    values = _in_a_plain_type(values)
    if hasattr(getattr(getattr(values, "dtype", None), "pyarrow_dtype", None), "index_type"):
        values = getattr(values, "array", values).__arrow_array__()
    if hasattr(getattr(values, "type", None), "index_type"):
        values = values.cast(values.type.value_type)  # else a null takes a value of the dictionary
    return values


def _in_a_plain_type(values: Any) -> Any:
    library = type(values).__module__.partition(".")[0]
    if library == "pyarrow":
        return plain_arrow(values) if hasattr(values, "null_count") else values
    if library in ("pandas", "polars") and hasattr(values, "dtype"):
        return plain_pandas(values) if library == "pandas" else plain_polars(values)
    return values


def _objects(values: Any) -> Array:
    if hasattr(values, "to_pylist"):
        values = values.to_pylist()
    elif hasattr(values, "astype"):
        values = values.astype(object)
    elif hasattr(values, "to_list"):
        values = values.to_list()
    return np.asarray(values, dtype=object)


def _narrow_type(array: Array) -> type | None:
    """float16 or float32 if the values are of that type, even as objects beside a None."""
    kinds = set(map(type, array)) if array.dtype == object else {array.dtype.type}
    narrow = kinds & {np.float16, np.float32}
    return narrow.pop() if len(narrow) == 1 else None


def not_a_column(role: str) -> InputError:
    return NestedColumn(
        _("{option} must hold one plain value for each case: a list, an array or a Series."),
        "bad_column",
        keyword_of(role),
        option=option(keyword_of(role)),
    )


def array_name(role: str, values: Any) -> str:
    name = getattr(values, "name", None)
    if isinstance(name, str) and name:
        return name
    position = role.partition(":")[2]
    if role in FEATURES:
        return f"feature{int(position.removesuffix(AS_NUMBERS)) + 1}"
    return role if not position else "group" if position == "0" else f"group{int(position) + 1}"


def refuse_reordered_index(columns: Mapping[str, Any]) -> None:
    distinct: dict[str, Any] = {}
    for role, values in columns.items():
        if not hasattr(values, "iloc"):
            continue
        index = values.index
        others = {seen: other for seen, other in distinct.items() if not index.equals(other)}
        for seen, other in others.items():
            if _out_of_line(other, index):
                raise InputError(
                    _(
                        "The indexes of {first} and {second} have ids in common, but in another "
                        "order. Align them with .reindex(), or pass .to_numpy() to pair them by "
                        "position."
                    ),
                    "misaligned_columns",
                    keyword_of(role),
                    first=option(keyword_of(seen)),
                    second=option(keyword_of(role)),
                )
        # The ids 0, 1, 2 equal the default index, but it cannot stand for them.
        if all(_is_default(distinct[seen]) for seen in distinct.keys() - others.keys()):
            distinct[role] = index


def _is_default(index: Any) -> bool:
    """Whether pandas numbered the rows itself, as in a new Series of predictions."""
    is_range = type(index).__name__ == "RangeIndex"
    return is_range and (index.name, index.start, index.step) == (None, 0, 1)


def _out_of_line(first: Any, second: Any) -> bool:
    flat = [first.to_flat_index(), second.to_flat_index()]
    if str(first.dtype) != str(second.dtype):
        flat = [index.astype(object) for index in flat]
    try:
        codes, ids = flat[0].append(flat[1]).factorize()
    except TypeError:
        return False  # lists are no ids
    left, right = codes.reshape(2, -1)
    # A missing id has the code -1, and is in common with nothing.
    shared = np.bincount(left + 1, minlength=len(ids) + 1) > 0
    shared &= np.bincount(right + 1, minlength=len(ids) + 1) > 0
    shared[0] = False
    if (_is_default(first) or _is_default(second)) and not shared[codes + 1].all():
        return False
    return bool(((left != right) & (shared[left + 1] | shared[right + 1])).any())


def _counted(arrays: dict[str, Array], names: dict[str, str]) -> Rows | None:
    """The four counts of two arrays of zeros and ones, or None if they hold anything else."""
    counts = count_zeros_and_ones(arrays["truth"], arrays["pred"])
    if counts is None:
        return None
    repeats = np.array([counts.tp, counts.fp, counts.fn, counts.tn], np.float64)
    text = {
        role: Coded.of(np.array(pattern, arrays[role].dtype)[repeats > 0].tolist())
        for role, pattern in (("truth", [1, 0, 1, 0]), ("pred", [1, 1, 0, 0]))
    }
    return Rows(names, text, {}, repeats[repeats > 0])


def coded(role: str, name: str, array: Array) -> Coded:
    if role == "time" and array.dtype.kind == "M":
        array = array.astype("datetime64[15m]").astype("datetime64[s]")
    if (ones := as_booleans(array)) is not None and ones.any() and not ones.all():
        return Coded(ones.view(np.uint8), _spellings(np.array([0, 1], array.dtype)))
    if array.dtype.kind in "OT":
        try:
            column = Coded.of(array.tolist())
        except TypeError:
            raise not_a_column(role) from None
    else:
        # A column of identifiers is refused on its first rows, before all of it is sorted.
        first = np.unique(array[:_SAMPLE])
        if len(first) > _SAMPLE // 2:
            check_distinct(role, name, map(spell, np.unique(array[: 50 * _SAMPLE])), set())
        column = _coded_by_comparison(array, first) or _coded_by_sorting(array)
    check_distinct(role, name, column.spellings, set())
    return column


def _coded_by_comparison(array: Array, values: Array) -> Coded | None:
    if len(values) > _FEW:
        return None
    codes, matched = np.zeros(len(array), np.uint8), 0
    for code, value in enumerate(values):
        equal = array == value if value == value else array != array
        matched += int(np.count_nonzero(equal))
        codes += equal.view(np.uint8) * np.uint8(code)
    return Coded(codes, _spellings(values)) if matched == len(array) else None


def _coded_by_sorting(array: Array) -> Coded:
    if array.dtype.kind == "i" and int(array.max()) - int(array.min()) < len(array):
        above = np.subtract(array, array.min(), dtype=np.intp)
        present = np.bincount(above) > 0
        values = (np.flatnonzero(present) + array.min()).astype(array.dtype)
        return Coded((present.cumsum() - 1)[above], _spellings(values))
    values = np.unique(array)
    return Coded(np.searchsorted(values, array), _spellings(values))


def _spellings(values: Array) -> list[str]:
    return [spell(value) for value in values]


def _numbers(array: Array, reader: NumberReader, file: str | None) -> Array:
    try:
        if array.dtype.kind in "biuf":
            # A copy, so that changing the array later cannot change a result.
            numbers = np.empty(len(array))
            by_blocks(lambda block: np.copyto(numbers[block], array[block]), len(array))
            check_numbers(reader.role, numbers, array)
        else:
            numbers = read_numbers(array.tolist(), reader)
            reader.finish(numbers)
    except TypeError:
        raise not_a_column(reader.role) from None
    except BadCell as bad:
        raise _locate_error(bad, array, reader.name, file) from None
    return numbers


def _locate_error(bad: BadCell, array: Array, name: str, file: str | None) -> InputError:
    spelt = spell(bad.value)
    row = next((at for at, cell in enumerate(array) if spell(cell) == spelt), None)
    place = _("The data") if row is None else _("Position {row}").format(row=row)
    if file:
        place = file if row is None else _("{file}, row {row}").format(file=file, row=row + 1)
    return bad.located(place, name)


def _order_of(values: Any) -> list[str]:
    """The categories of an ordered categorical of pandas or Arrow, or of a Polars Enum."""
    kind = getattr(values, "dtype", None)
    if getattr(kind, "ordered", None) or type(kind).__name__ == "Enum":
        return [*map(spell, cast(Any, kind).categories)]
    if getattr(getattr(values, "type", None), "ordered", None):
        values = plain_arrow(values)
        whole = values.combine_chunks() if hasattr(values, "chunks") else values
        return [*map(spell, whole.dictionary.to_pylist())]
    return []
