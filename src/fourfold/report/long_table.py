"""The table of estimates as columns, as a data frame, and as flat names and numbers."""

import math
import re
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from typing import Any

from fourfold.core.estimate import OperatingPoint
from fourfold.core.row import EstimateRow
from fourfold.core.sample import WHOLE, Dimension, Slice
from fourfold.core.table import EstimateTable, Figures
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.parsers import choice

NUMBER_COLUMNS = ("prevalence", "value", "low", "high")
_AFTER_THE_GROUPS = ("prevalence", "metric", "value", "low", "high", "method")
_LONGEST_LEVEL = 40
_FOR_TRACKERS = str.maketrans({"@": "_at_", "=": "_", "%": "pct"})


def long_table(rows: Sequence[EstimateRow]) -> dict[str, list[Any]]:
    """The columns of these rows, by name. The last is `reason` if a caution withholds a figure."""
    columns: dict[str, list[Any]] = {"classifier": [*map(_whose, rows)]}
    keys = [row.slice.key for row in rows]
    longest = max(keys, key=len, default={})
    for name in dict.fromkeys(chain(longest, *keys)):
        title = name
        while title in columns or title in _AFTER_THE_GROUPS:
            title += "_group"
        # A null is for all the cases, so the group of empty cells is the empty text.
        columns[title] = [(key[name] or "") if name in key else None for key in keys]
    columns["prevalence"] = [row.prevalence for row in rows]
    columns["metric"] = [row.name for row in rows]
    for name in ("value", "low", "high", "method"):
        columns[name] = [getattr(row.estimate, name) for row in rows]
    if any(row.estimate.is_withheld for row in rows):
        # A group's column keeps its name whether or not this one is there.
        title = "reason"
        while title in columns:
            title += "_code"
        columns[title] = [row.estimate.reason and str(row.estimate.reason) for row in rows]
    return columns


def _whose(row: EstimateRow) -> str | None:
    if row.against and row.contrast == "difference":
        return f"{row.classifier.name} - {row.against.name}"
    return row.classifier.name or None


def flat_dict(table: EstimateTable, only_at: float | None) -> dict[str, float]:
    """Every finite figure under a path of its group, prevalence, classifier and metric."""
    rows, parts = list(table.rows(only_at)), list(table.parts())
    whole = parts[0].slice if parts else WHOLE
    places = dict.fromkeys([p.slice for p in parts] + [row.slice for row in table.more])
    folders = {whole: "", **folders_of([where for where in places if where != whole])}
    sides = _side_folders(parts[0]) if parts else {}
    flat: dict[str, float] = dict(table.amounts)
    for row in rows if parts else ():
        name = folders[row.slice]
        if row.prevalence is not None and only_at is None:
            name += f"at_prevalence_{row.prevalence!r}/"
        name += (
            "difference/" if row.contrast == "difference" else sides.get(row.classifier.slot, "")
        )
        flat |= flat_figures(name, row)
    for figures in parts:
        flat |= {folders[figures.slice] + name: n for name, n in figures.amounts.items()}
        for side in (*figures.performances, *figures.combinations):
            amounts = {**(vars(side.counts) if side.counts else {}), "total_cost": side.total_cost}
            amounts |= {"threshold": side.classifier.cut} if figures is table.overall else {}
            folder = folders[figures.slice] + sides.get(side.classifier.slot, "")
            flat |= {folder + name: n for name, n in amounts.items() if n is not None}
    return {name: float(value) for name, value in flat.items() if math.isfinite(value)}


def flat_figures(folder: str, row: EstimateRow) -> dict[str, float]:
    name, estimate = folder + row.name.translate(_FOR_TRACKERS), row.estimate
    flat = {f"{name}_threshold": estimate.threshold} if isinstance(estimate, OperatingPoint) else {}
    return flat | {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _side_folders(figures: Figures) -> dict[str, str]:
    """By slot, the folder of each classifier, if there are several."""
    classifiers = [side.classifier for side in (*figures.performances, *figures.combinations)]
    names = Dimension("", tuple(each.key for each in classifiers))
    folders = folders_of([Slice((names,), (at,)) for at in range(len(classifiers))]).values()
    pairs = zip(classifiers, folders, strict=True)
    return {each.slot: name.partition("/")[2] for each, name in pairs if len(classifiers) > 1}


def folders_of(slices: list[Slice]) -> dict[Slice, str]:
    """A name for each group, of the characters that trackers accept, and unlike the others."""
    names: dict[str, Slice] = {}
    for where in slices:
        words = (word or "empty" for pair in where.key.items() for word in pair)
        plain = "/".join(re.sub(r"[^\w.-]|^\.|\.$", "_", word[:_LONGEST_LEVEL]) for word in words)
        name, rank = plain, len(names)
        while name in names:
            name = f"{plain}_{(rank := rank + 1)}"
        names[name] = where
    return {where: f"{name}/" for name, where in names.items()}


_MODULES = {"pandas": "pandas", "polars": "polars", "arrow": "pyarrow", "pyarrow": "pyarrow"}


def frame_module(backend: str | None) -> Any:
    names = _MODULES if backend is None else [choice("backend", backend, tuple(_MODULES))]
    wanted = list(dict.fromkeys(_MODULES[name] for name in names))
    module: Any = next(filter(find_spec, wanted), None)
    if module is None:
        raise InputError(
            _("A data frame needs {libraries}. Install that, or use to_dict()."),
            "missing_library",
            "backend",
            libraries=_(" or ").join(wanted),
        )
    return module


def data_frame(columns: dict[str, list[Any]], backend: str | None) -> Any:
    import narwhals as nw

    module = frame_module(backend)
    # pandas would spell None as text, were it told that a column is text.
    text = None if module == "pandas" else nw.String()
    schema = {name: nw.Float64() if name in NUMBER_COLUMNS else text for name in columns}
    return nw.from_dict(columns, schema, backend=module).to_native()
