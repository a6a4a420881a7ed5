"""A stored document's estimates: as objects, as rows of the long table, and under flat names."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

from fourfold.core.classifier import Classifier
from fourfold.core.estimate import CautionCode, Difference, Estimate, OperatingPoint
from fourfold.core.metric import Metric, MetricRef, declared_in
from fourfold.core.row import EstimateRow
from fourfold.core.sample import WHOLE, Dimension, Slice
from fourfold.data.stored import Node
from fourfold.engine.multiclass import ClassAnalysis
from fourfold.errors import InputError
from fourfold.questions.true_rate.estimator import Rates
from fourfold.report.long_table import flat_figures, folders_of
from fourfold.stats.registry import METRICS, find_metric

# The keys that lead to a value, without the positions in lists.
Path = tuple[str, ...]

_NUMBER = Metric(name="", meaning="", definition="", percent=False, bounds=(-math.inf, math.inf))
# Figures that are written as these metrics are.
_LIKE = {
    "share": "alert_rate",
    "likelihood_ratio": "lr_positive",
    "post_test": "precision",
    "risk": "precision",
}
# A long table names the figures under these keys so. Any other key is put before the name.
_QUALIFIERS = {
    "metrics": "{}",
    "combinations": "{}",
    "between_studies": "{}",
    "ratios": "{}.ratio",
    "gaps": "{}.gap",
    "of_all": "{}_of_all",
    "on_new_data": "{}_on_new_data",
    "validation": "validation_{}",
}
# These judge or restate the figures, so a long table leaves them out.
_NOT_IN_A_TABLE = (
    *("requirements", "verdicts", "working", "indeterminate", "objective", "of_those_answered"),
    *("settings", "input", "key"),
)
_AMOUNTS = ("cases", "alerts", "total_cost")


@lru_cache(maxsize=1024)
def metrics_named(name: str) -> tuple[Metric, ...]:
    """By id or alias: that of one class, and then that of many."""
    found = [rate] if (rate := declared_in(Rates).get(name)) else []
    for find in (find_metric, ClassAnalysis.find_metric):
        with suppress(InputError):
            found.append(find(name))
    return tuple(found)


def metric_named(name: str) -> Metric | None:
    """By its id."""
    return next((each for each in metrics_named(name) if each.id == name), None)


def is_an_estimate(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"value", "low", "high"}


def number(value: Any) -> float:
    """JSON has null for NaN, and text for an infinity."""
    return math.nan if value is None else float(value)


def metric_of(path: Path, holder: Node, document: Node) -> Metric:
    """The metric that says how the figure at the end of `path`, within `holder`, is written."""
    named = (holder.get("metric"), holder.get("name") if "apparent" in holder else None)
    names = (_LIKE.get(path[-1], path[-1]), *named, *path[-2:-1], document.get("metric"))
    if path[-1] == "behind_best" or "of_those_answered" in path:
        names = (document["metric"],)
    metric = next(filter(None, (metric_named(n) for n in names if isinstance(n, str))), _NUMBER)
    if path[-1] == "tau" or "ratios" in path or holder.get("relation") == "ratio":
        return replace(metric, percent=False, bounds=_NUMBER.bounds)
    return metric


def estimate_of(stored: Node, document: Node) -> Estimate:
    kind = Difference if "p" in stored else OperatingPoint if "threshold" in stored else Estimate
    words: Node = {name: stored.get(name) and str(stored[name]) for name in ("method", "reason")}
    if words["reason"] and any(each["code"] == words["reason"] for each in document["cautions"]):
        words["reason"] = CautionCode(words["reason"])
    numbers = (field.name for field in fields(kind) if field.name not in words)
    figures: dict[str, Any] = {name: number(stored.get(name)) for name in numbers}
    return kind(**figures, **words)


@dataclass(frozen=True)
class _Place:
    """What the keys above a figure say of it."""

    classifier: Classifier
    slice: Slice = WHOLE
    prevalence: float | None = None
    qualifier: str = "{}"
    # In flat names.
    folder: str = ""
    is_a_difference: bool = False
    is_widened: bool = False

    def qualified(self, qualifier: str) -> "_Place":
        return replace(self, qualifier=self.qualifier.replace("{}", qualifier, 1))


class LongTable:
    """Every estimate of a document, under the names that the result itself gave them."""

    def __init__(self, document: Node) -> None:
        self._document = document
        self._columns = document.get("input", {}).get("columns", {})
        names = [each["name"] for each in document.get("classifiers", ())]
        self._folders = dict(zip(names, _side_folders(names), strict=True))
        self._rows: dict[object, tuple[_Place, EstimateRow]] = {}
        self._slices: dict[object, Slice] = {}
        self._amounts: list[tuple[_Place, str, float]] = []
        part = document.get("part", {})
        slot = "baseline" if part.get("classifier") == "baseline" else "candidate"
        name = part.get("classifier") if part.get("classifier") != slot else None
        whole = self._narrowed(WHOLE, part.get("key", {}))
        self._top = _Place(Classifier(slot, name or self._name(slot)), whole)
        self._read(document, self._top, ())

    def rows(self) -> tuple[EstimateRow, ...]:
        goals = map(self._planned, self._document.get("goals", ()))
        return (*(row for _place, row in self._rows.values()), *goals)

    def _planned(self, goal: Node) -> EstimateRow:
        value, low, high = (number(goal[name]) for name in ("expected", "low", "high"))
        ref, stated = (
            MetricRef(METRICS[goal["metric"]]),
            self._document["settings"].get("prevalence"),
        )
        estimate = Estimate(value, low, high, "planned")
        return EstimateRow(Classifier("", ""), WHOLE, stated and number(stated[0]), ref, estimate)

    def flat(self) -> dict[str, float]:
        places = [place for place, _row in self._rows.values()] + [a[0] for a in self._amounts]
        slices = dict.fromkeys(each.slice for each in places if each.slice != self._top.slice)
        folders = {self._top.slice: "", **folders_of([*slices])}

        def folder(place: _Place) -> str:
            at = "" if place.prevalence is None else f"at_prevalence_{place.prevalence!r}/"
            return folders[place.slice] + at + place.folder

        flat = {folder(place) + name: n for place, name, n in self._amounts}
        for place, row in self._rows.values():
            flat |= flat_figures(folder(place), row)
        return {name: float(value) for name, value in flat.items() if math.isfinite(value)}

    def _narrowed(self, where: Slice, key: Mapping[str, str | None]) -> Slice:
        """Equal keys give one slice."""
        pairs = tuple({**where.key, **key}.items())
        if pairs not in self._slices:
            dimensions = tuple(Dimension(name, (level,)) for name, level in pairs)
            self._slices[pairs] = Slice(dimensions, (0,) * len(pairs))
        return self._slices[pairs]

    def _name(self, slot: str) -> str:
        """The classifier's column, if the report names one."""
        own = ("baseline", "baseline_score") if slot == "baseline" else ("pred", "score")
        names = (each for each in map(self._columns.get, own) if isinstance(each, str))
        return next(names, own[0])

    def _read(self, node: Node, place: _Place, path: Path) -> None:
        is_plain = place.qualifier == "{}" and place.prevalence is None
        for key, value in node.items():
            # Beside a baseline, classes repeat the candidate's figures.
            if key in _NOT_IN_A_TABLE or ("candidate" in node and key in ("metrics", "counts")):
                continue
            if is_an_estimate(value):
                self._add(value, place, (*path, key), node)
            elif is_plain and key == "counts":
                self._amounts += [(place, cell, number(n)) for cell, n in value.items()]
            elif is_plain and self._is_an_amount(key, value, path):
                self._amounts.append((place, key, number(value)))
            elif isinstance(value, dict):
                self._read(value, self._under(key, place, path), (*path, key))
            elif isinstance(value, list):
                for at, item in enumerate(value):
                    if isinstance(item, dict):
                        own = _by_metric(item) if key == "slices" else item
                        self._read(own, self._of_item(key, at, item, place), (*path, key))

    def _is_an_amount(self, key: str, value: Any, path: Path) -> bool:
        is_of_a_plan = self._document["kind"] == "plan" and key != "level" and key != "schema"
        is_overall = path in ((), ("candidate",), ("baseline",), ("classifiers",))
        return type(value) in (int, float) and (
            key in _AMOUNTS or (is_overall and (key == "threshold" or is_of_a_plan))
        )

    def _under(self, key: str, place: _Place, path: Path) -> _Place:
        first, second = self._name("candidate"), self._name("baseline")
        together = {"both": f"{first} and {second}", "either": f"{first} or {second}"}
        sides = {"candidate": first, "baseline": second} | together
        if key in sides:
            return replace(place, classifier=Classifier(key, sides[key]), folder=f"{key}/")
        if key == "validation":
            columns = self._document[key].get("input", {}).get("columns", {})
            name = columns.get("pred") or columns.get("score") or "pred"
            place = replace(place, classifier=Classifier("candidate", str(name)))
        if key == "differences":
            return replace(place, is_a_difference=True, folder="difference/")
        if key == "on_new_data" and (stated := self._document["settings"].get("prevalence")):
            place = replace(place, prevalence=number(stated[0]))
        if path[-1:] == ("between_studies",):
            return place
        return place.qualified(_QUALIFIERS.get(key, key + ".{}"))

    def _of_item(self, key: str, at: int, item: Node, place: _Place) -> _Place:
        if key == "classifiers":
            return replace(
                place,
                classifier=Classifier(item["name"], item["name"]),
                folder=self._folders.get(item["name"], ""),
                is_widened=item["level"] > self._document["level"],
            )
        if key == "at_prevalence":
            return replace(place, prevalence=number(item["prevalence"]))
        if key == "cutoffs":
            return place.qualified("{}@cutoff=" + _written(item["threshold"]))
        if key == "bands":
            span = f"{_written(item['low']) or 'min'}_to_{_written(item['high']) or 'max'}"
            place = replace(place, prevalence=item.get("prevalence"))
            return place.qualified("{}@band=" + item.get("name", span))
        if key == "classes":
            title = "class"
            while title in place.slice.key:
                title += "_"
            return replace(place, slice=self._narrowed(place.slice, {title: item["label"]}))
        if isinstance(item.get("key"), dict):
            return replace(place, slice=self._narrowed(place.slice, item["key"]))
        return place.qualified(f"{key}.{at + 1}." + "{}")

    def _add(self, stored: Node, place: _Place, path: Path, holder: Node) -> None:
        metric, estimate = (
            metric_of(path, holder, self._document),
            estimate_of(stored, self._document),
        )
        name = path[-1]
        if "between_studies" in path:
            name = f"{path[-2]}_{'in_' * (name == 'new_study')}{name}"
        if place.is_widened and "metrics" in path and estimate.low < estimate.high:
            estimate = replace(estimate, method=f"{estimate.method}_widened")
        if {"bands", "on_new_data"} & {*path} and not metric.depends_on_prevalence:
            place = replace(place, prevalence=None)
        full = place.qualifier.replace("{}", name, 1)
        # The id is then the whole name, so that no text of the file is ever used as a template.
        if full != metric.id:
            metric = replace(_NUMBER, id=full, name=full or "-", percent=metric.percent)
        ref = MetricRef(METRICS.get(full, metric))
        row = EstimateRow(place.classifier, place.slice, place.prevalence, ref, estimate)
        if place.is_a_difference:
            against = Classifier("baseline", self._name("baseline"))
            row = replace(row, contrast="difference", against=against)
        address = place.slice, place.prevalence, place.folder, full
        self._rows.setdefault(address, (place, row))


def _by_metric(weak: Node) -> Node:
    """A weak slice's figures, laid out as those of a group."""
    name, own = weak["metric"], "differences" if "baseline" in weak else "metrics"
    sides: Node = {s: {"metrics": {name: weak[s]}} for s in ("candidate", "baseline") if s in weak}
    return {**sides, own: {name: weak["estimate"]}, "rest": {own: {name: weak["rest"]}}}


def _side_folders(names: list[str]) -> Iterator[str]:
    dimension = Dimension("", tuple(names))
    slices = [Slice((dimension,), (at,)) for at in range(len(names))]
    return (name.partition("/")[2] for name in folders_of(slices).values())


def _written(bound: Any) -> str:
    return "" if bound is None else repr(float(bound)).removesuffix(".0").replace("+", "")
