"""Findings as one long table, and as flat names and numbers."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fourfold.core.estimate import Estimate, OperatingPoint
from fourfold.core.figures import Figures
from fourfold.core.finding import EstimateRow
from fourfold.core.findings import ResultData
from fourfold.core.kinds.rates import RATES
from fourfold.core.sample import Slice
from fourfold.report.outline import Row, outline_of
from fourfold.stats.registry import METRICS

NUMBER_COLUMNS = ("prevalence", "value", "low", "high")
_AFTER_THE_GROUPS = ("prevalence", "metric", "value", "low", "high", "method")
_LONGEST_LEVEL = 40
_FOR_TRACKERS = str.maketrans({"@": "_at_", "=": "_", "%": "pct"})


def long_table(found: ResultData, only_at: float | None) -> dict[str, list[Any]]:
    """Its columns, by name. The last is `reason` if a caution withholds a figure.

    With `only_at`, the one stated prevalence, every figure is the one that holds there.
    """
    rows = list(outline_of(found).rows(found, only_at))
    columns: dict[str, list[Any]] = {"classifier": [row.classifier for row in rows]}
    keys = [row.slice.key for row in rows]
    for name in max(keys, key=len):
        title = name
        while title in columns or title in _AFTER_THE_GROUPS:
            title += "_group"
        # A null is for all the cases, so the group of empty cells is the empty text.
        columns[title] = [(key[name] or "") if name in key else None for key in keys]
    columns["prevalence"] = [row.prevalence for row in rows]
    columns["metric"] = [row.metric for row in rows]
    for name in ("value", "low", "high", "method"):
        columns[name] = [getattr(row.estimate, name) for row in rows]
    if any(row.estimate.is_withheld for row in rows):
        # A group's column keeps its name whether or not this one is there.
        title = "reason"
        while title in columns:
            title += "_code"
        columns[title] = [row.estimate.reason and str(row.estimate.reason) for row in rows]
    return columns


def is_a_share(metric: str) -> bool:
    """Whether a report shows the figures of these rows as percentages."""
    name = re.sub(
        r"^(validation|macro|weighted)_|@.*|(\.gap|_on_new_data|_of_all|_in_new_study)$", "", metric
    )
    known = METRICS.get(name) or RATES.get(name)
    return known is not None and known.percent and not metric.endswith(".ratio")


def flat_dict(found: ResultData, only_at: float | None) -> dict[str, float]:
    flat = outline_of(found).flat(found, only_at)
    return {name: float(value) for name, value in flat.items() if math.isfinite(value)}


def flat_estimates(
    rows: Iterable[Row], folders: Mapping[Slice, str], only_at: float | None
) -> dict[str, float]:
    flat: dict[str, float] = {}
    for row in rows:
        name = folders[row.slice]
        if row.prevalence is not None and only_at is None:
            name += f"at_prevalence_{row.prevalence!r}/"
        metric = row.metric.translate(_FOR_TRACKERS)
        name += f"{row.side}/{metric}" if row.side else metric
        if isinstance(row.estimate, OperatingPoint):
            flat[f"{name}_threshold"] = row.estimate.threshold
        flat |= {name: row.estimate.value}
        flat |= {f"{name}_low": row.estimate.low, f"{name}_high": row.estimate.high}
    return flat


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


def rows_of(figures: Figures, only_at: float | None) -> list[Row]:
    rows = [
        row_of(finding, figures.compared)
        for population in (figures, *figures.at_prevalence)
        for findings in (
            *(side.metrics for side in population.performances),
            population.differences,
        )
        for finding in findings.values()
    ]
    rows += [
        row_of(finding, False)._replace(metric=f"{name}.{relation}")
        for population in (figures, *figures.at_prevalence)
        for relation, findings in (("ratio", population.ratios), ("gap", population.gaps))
        for name, finding in findings.items()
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


def row_of(found: EstimateRow, compared: bool) -> Row:
    name, side = found.classifier.name, found.classifier.slot if compared else None
    if found.against:
        name, side = f"{name} - {found.against.name}", "difference"
    return Row(name, side, found.slice, found.prevalence, found.ref.id, found.estimate)
