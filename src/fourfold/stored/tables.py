"""Any part of a stored document as tables, so that a key shows without being known here."""

import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import groupby
from typing import Any, NamedTuple

from fourfold.core.estimate import Estimate
from fourfold.data.stored import Node
from fourfold.i18n import _
from fourfold.questions.slices.report import in_words
from fourfold.report import notation
from fourfold.report.blocks import (
    Cell,
    Count,
    Interval,
    PValue,
    Table,
    Value,
    ValueAndInterval,
)
from fourfold.report.names import reason
from fourfold.report.sections.verdicts import OUTCOMES
from fourfold.stored.estimates import Path, estimate_of, is_an_estimate, metric_of, number
from fourfold.stored.names import CONCLUSIONS, described, item_name, metric_title, text, title

# Their keys are the user's own.
_AS_THEY_ARE = {"key", "group", "busiest"}
_THRESHOLDS = {"threshold", "thresholds", "threshold_range"}
_EXACT = {*_THRESHOLDS, "bound", "step"}
_SHARES = {
    "prevalence",
    "level",
    "share",
    "power",
    "margin",
    "narrowing",
    "goals",
    "chance_over",
}
_COUNTS = {"counts", "cells", "tables", "changes", "positives", "negatives", "count"}
# A terminal's line, less the names of the rows; and the least room for a column's heading.
_ROOM, _NARROWEST = 64, 10


class _Leaf(NamedTuple):
    # From the item that it is in.
    path: Path
    cell: Cell


# By the keys that lead to it, each list's items with their names.
_Lists = dict[Path, list[tuple[str, Node]]]


class Tables:
    """Lays out one document, and notes by which method each interval was made."""

    def __init__(self, document: Node) -> None:
        self.document = document
        self.methods: dict[str, dict[str, None]] = {}

    def of(self, part: Node, path: Path = ()) -> list[Table]:
        """All that `part` holds: its estimates, its other values, and then its lists."""
        return [*self._of_items([("", part)], path)]

    def _of_items(self, items: Sequence[tuple[str, Node]], above: Path) -> Iterator[Table]:
        lists: _Lists = {}
        rows = [(name, [*self._leaves(item, above, (), name, lists)]) for name, item in items]
        # Each prevalence has few rows and many measures.
        if not above or above[-1] in ("at_prevalence", "working"):
            for name, leaves in rows:
                yield from self._downwards(name, leaves, above)
        else:
            yield from self._across(rows, above)
        for path, inner in lists.items():
            yield from self._of_items(inner, above + path)

    def _leaves(
        self, node: Node, above: Path, path: Path, name: str, lists: _Lists
    ) -> Iterator[_Leaf]:
        for key, value in node.items():
            here = (*path, key)
            is_plain = key in _AS_THEY_ARE or path in (("weakest",), ("settings",))
            if key == "where" and above == ("slices",):
                yield _Leaf(here, text(in_words(value)))
            elif is_plain and value is not None:
                yield _Leaf(here, described(value))
            elif is_an_estimate(value):
                yield from self._of_an_estimate(value, above, here, node)
            elif isinstance(value, dict):
                yield from self._leaves(value, above, here, name, lists)
            elif isinstance(value, list) and value and all(type(v) is dict for v in value):
                for at, item in enumerate(value, 1):
                    own, used = item_name(key, item)
                    own = " / ".join(filter(None, (name, own or str(at))))
                    rest = {k: v for k, v in item.items() if k not in used}
                    lists.setdefault(here, []).append((own, rest))
            elif "outcome" in node and key in ("metric", "bound"):
                continue  # a rule's own text has these
            elif (value is not None and value != []) or _THRESHOLDS & {*here[-2:]}:
                yield _Leaf(here, self._cell(value, above + here))

    def _of_an_estimate(
        self, stored: Node, above: Path, path: Path, holder: Node
    ) -> Iterator[_Leaf]:
        estimate = estimate_of(stored, self.document)
        metric = metric_of(above + path, holder, self.document)
        bounds = (number(holder["bound"]),) if "bound" in holder else ()
        yield _Leaf(path, ValueAndInterval(metric, estimate, "\n", bounds))
        if estimate.method:
            name = metric_title(metric.id, self.document) or title(path[-1:], self.document)
            self.methods.setdefault(estimate.method, {})[name] = None
        for key in (k for k in stored if k not in ("value", "low", "high", "method", "reason")):
            if stored[key] is not None:
                yield _Leaf((*path, key), self._cell(stored[key], (key,)))

    def _cell(self, value: Any, path: Path) -> Cell:
        key, near = path[-1], {*path[-2:]}
        if isinstance(value, str) and key in ("outcome", "unadjusted") and value in OUTCOMES:
            return _(OUTCOMES[value])
        # A difference at a threshold that nobody chose may be clear, and still decide nothing.
        if value == "not_shown" and "conclusions" in near:
            return _("no conclusion")
        if isinstance(value, str) and near & {"conclusion", "conclusions"} and value in CONCLUSIONS:
            return _(CONCLUSIONS[value])
        if isinstance(value, str) and key == "metric":
            return metric_title(value, self.document)
        if value is None:
            return notation.exact(None) if near & _THRESHOLDS else ""
        if type(value) not in (int, float):
            return described(value)
        if key == "p":
            return PValue(value)
        if near & _EXACT:
            return notation.exact(value)
        if type(value) is int or _COUNTS & {*path[-3:]}:
            return Count(value)
        if "holds_for" in near:
            # Rounded inwards, so that the verdict holds at the figure shown.
            rounding = Context(4, ROUND_CEILING if key == "low" else ROUND_FLOOR)
            return notation.stated(float(rounding.plus(Decimal(repr(value)))))
        if near & _SHARES and 0 <= value <= 1:
            return notation.stated(value)
        return notation.decimal(value, (0, 1), more=1)

    def _downwards(self, name: str, leaves: Sequence[_Leaf], above: Path) -> Iterator[Table]:
        """A row for each value, with a table for each set of estimates."""
        others = {leaf.path: leaf.cell for leaf in leaves}
        estimates = [(p, c) for p, c in others.items() if isinstance(c, ValueAndInterval)]
        interval = _("{level} interval").format(level=notation.stated(self.document["level"]))
        interval = _("Interval") if "classifiers" in self.document else interval

        def corner(path: Path) -> str:
            return " / ".join(filter(None, (title(above[1:] + path, self.document), name)))

        for parent, each in groupby(estimates, key=lambda pair: pair[0][:-1]):
            rows: list[list[Cell]] = []
            for path, cell in each:
                del others[path]
                conclusion = (
                    (*parent[:-1], "conclusions", path[-1]) if "differences" in parent else ()
                )
                rows.append(
                    [
                        title(path[-1:], self.document),
                        Value(cell.metric, cell.estimate, cell.apart_from),
                        _why(cell.estimate)
                        or Interval(cell.metric, cell.estimate, cell.apart_from),
                        others.pop((*path, "p"), ""),
                        others.pop(conclusion, ""),
                    ]
                )
            header = [corner(parent), _("Value"), interval, _("p-value"), _("Conclusion")]
            kept = [at for at in range(5) if at < 3 or any(row[at] != "" for row in rows)]
            align = "".join("lrlrl"[at] for at in kept)
            yield Table([header[at] for at in kept], [[r[at] for at in kept] for r in rows], align)
        if others:
            shared = _shared([*others])
            rows = [[self._row_title(p, len(shared)), cell] for p, cell in others.items()]
            yield Table([corner(shared), _("Value")], rows, "ll")

    def _row_title(self, path: Path, shared: int) -> str:
        if path[0] == "settings":
            return text(path[-1])
        return title(path if path == ("objective", "apparent") else path[shared:], self.document)

    def _across(self, rows: Sequence[tuple[str, list[_Leaf]]], above: Path) -> Iterator[Table]:
        """A row for each item, in as many tables as it takes for each to fit a page."""
        columns: dict[Path, list[Cell]] = {}
        for at, (_name, leaves) in enumerate(rows):
            for path, cell in leaves:
                if isinstance(cell, ValueAndInterval) and (why := _why(cell.estimate)):
                    cell = f"{Value(cell.metric, cell.estimate)}\n({why})"
                columns.setdefault(path, [""] * len(rows))[at] = cell
        families: dict[Path, list[Path]] = {}
        # What orders a ranking goes beside each one's place in it.
        first = ("metrics", self.document.get("metric", "roc_auc"))
        for path in sorted(columns, key=lambda path: path[:2] != first):
            # An estimate's p goes beside it.
            parent = path[:-2] if path[:-1] in columns else path[:-1]
            parent = () if path == first and above[-1] == "classifiers" else parent
            # A band's sizes would push its estimates to a second table.
            parent = ("sample",) if path in (("positives",), ("negatives",)) else parent
            families.setdefault(parent, []).append(path)
        estimates = {p for _n, own in rows for p, cell in own if type(cell) is ValueAndInterval}

        def main_first(parent: Path) -> tuple[bool, bool]:
            return parent[-1:] != ("differences",), estimates.isdisjoint(families[parent])

        for parent in sorted(families, key=main_first):
            for paths in _in_pages(families[parent], columns):
                header = [title(path[-1:], self.document) for path in paths]
                yield Table(
                    [title(above[1:] + parent, self.document), *header],
                    [
                        [name, *(columns[p][at] for p in paths)]
                        for at, (name, _l) in enumerate(rows)
                    ],
                    "l" + "r" * len(paths),
                )


def _why(estimate: Estimate) -> str:
    """Why it has no value or no limits."""
    return text(reason(estimate)) if estimate.reason and math.isnan(estimate.low) else ""


def _shared(paths: Sequence[Path]) -> Path:
    """The keys that all of them start with, before their last."""
    first = paths[0][:-1]
    while any(path[:-1][: len(first)] != first for path in paths):
        first = first[:-1]
    return first


def _in_pages(paths: Sequence[Path], columns: dict[Path, list[Cell]]) -> Iterator[list[Path]]:
    page, used = list[Path](), 0
    for path in paths:
        lines = (line for cell in columns[path][:20] for line in str(cell).split("\n"))
        width = 2 + min(max(_NARROWEST, *map(len, lines)), _ROOM // 3)
        if used + width > _ROOM and path[:-1] not in columns:
            yield page
            page, used = [], 0
        page, used = [*page, path], used + width
    yield page
