"""Findings as one long table, and as flat names and numbers."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from fourfold.model.estimate import Estimate
from fourfold.model.figures import Figures
from fourfold.model.finding import Finding
from fourfold.model.findings import Findings, PlanFindings, SampleFindings
from fourfold.model.sample import WHOLE, Slice

NUMBER_COLUMNS = ("prevalence", "value", "low", "high")
_AFTER_THE_GROUPS = ("prevalence", "metric", "value", "low", "high", "method")
_LONGEST_LEVEL = 40


class _Row(NamedTuple):
    classifier: str | None
    # In a comparison: the classifier's slot, or "difference".
    side: str | None
    slice: Slice
    prevalence: float | None
    metric: str
    estimate: Estimate


def long_table(found: Findings, only_at: float | None) -> dict[str, list[Any]]:
    """With `only_at`, the one stated prevalence, every figure is the one that holds there."""
    rows = list(_rows(found, only_at))
    columns: dict[str, list[Any]] = {"classifier": [row.classifier for row in rows]}
    keys = [row.slice.key for row in rows]
    for name in keys[-1]:
        title = name
        while title in columns or title in _AFTER_THE_GROUPS:
            title += "_group"
        # A null is for all the cases, so the group of empty cells is the empty text.
        columns[title] = [(key[name] or "") if key else None for key in keys]
    columns["prevalence"] = [row.prevalence for row in rows]
    columns["metric"] = [row.metric for row in rows]
    for name in ("value", "low", "high", "method"):
        columns[name] = [getattr(row.estimate, name) for row in rows]
    return columns


def flat_dict(found: Findings, only_at: float | None) -> dict[str, float]:
    if isinstance(found, PlanFindings):
        return {name: float(getattr(found, name)) for name in ("positives", "negatives", "total")}
    found = cast(SampleFindings, found)
    folders = {found.overall.slice: "", **_folders([group.slice for group in found.groups])}
    flat: dict[str, float] = {}
    for row in _rows(found, only_at):
        name = folders[row.slice]
        if row.prevalence is not None and only_at is None:
            name += f"at_prevalence_{row.prevalence!r}/"
        name += f"{row.side}/{row.metric}" if row.side else row.metric
        flat |= {name: row.estimate.value}
        flat |= {f"{name}_low": row.estimate.low, f"{name}_high": row.estimate.high}
    for figures in (found.overall, *found.groups):
        for side in figures.performances:
            name = folders[figures.slice] + f"{side.classifier.slot}/" * figures.compared
            flat |= {
                name + cell: n for cell, n in (vars(side.counts) if side.counts else {}).items()
            }
            if figures is found.overall:
                flat[f"{name}threshold"] = side.classifier.cut
    return {name: float(value) for name, value in flat.items() if math.isfinite(value)}


def _folders(slices: list[Slice]) -> dict[Slice, str]:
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


def _rows(found: Findings, only_at: float | None) -> Iterator[_Row]:
    if isinstance(found, PlanFindings):
        for goal in found.goals:
            estimate = Estimate(goal.expected, goal.low, goal.high, "planned")
            yield _Row(None, None, WHOLE, found.prevalence, goal.metric, estimate)
        return
    found = cast(SampleFindings, found)
    yield from _of_figures(found.overall, only_at)
    if found.choice:
        expected = _row(found.choice.expected, False)
        yield expected._replace(metric=f"{expected.metric}_on_new_data")
    for group in found.groups:
        yield from _of_figures(group, only_at)


def _of_figures(figures: Figures, only_at: float | None) -> list[_Row]:
    rows = [
        _row(finding, figures.compared)
        for population in (figures, *figures.at_prevalence)
        for findings in (
            *(side.metrics for side in population.performances),
            population.differences,
        )
        for finding in findings.values()
    ]
    if only_at is None:
        return rows
    stated = Estimate(only_at, only_at, only_at, "stated")
    return [
        row._replace(
            prevalence=only_at, estimate=stated if row.metric == "prevalence" else row.estimate
        )
        for row in {(row.side, row.metric): row for row in rows}.values()
    ]


def _row(found: Finding, compared: bool) -> _Row:
    name, side = found.classifier.name, found.classifier.slot if compared else None
    if found.against:
        name, side = f"{name} - {found.against.name}", "difference"
    return _Row(name, side, found.slice, found.prevalence, found.ref.id, found.estimate)
