"""A tally as the data of a question: the arrays of one call, each row standing for several."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.batches.columns import Column
from fourfold.data.batches.tally import Tally
from fourfold.data.cells.numbers import coded_numbers
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.data.score_grid import ScoreGrid
from fourfold.data.sources.columns import ArraySource
from fourfold.data.sources.source import Matrix
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.options.parsers import several
from fourfold.options.settings import given
from fourfold.text import listed, quoted

_ANSWERS = ("pred", "score"), ("baseline", "baseline_score")


class TallySource(ArraySource):
    def __init__(
        self, repeats: Array | None, step: float | None, request: Request, workspace: Workspace
    ) -> None:
        super().__init__({}, request, workspace)
        self.repeats, self.step = repeats, step

    def aggregate(self) -> Rows:
        if self.step and "score" in self.request.columns:
            _check_steps(self.step, self.request)
        return replace(self._read({}, grouped=False), repeats=self.repeats)


def _check_steps(step: float, request: Request) -> None:
    """A tally no longer knows on which side of any other number its scores were."""
    codes = coded_numbers(request.reading.missing_value, request.reading.decimal)
    cuts = [("threshold", each) for each in request.thresholds.values()]
    cuts += [("missing_value", each) for each in codes]
    cuts += [("resolution", request.grid.step)] if request.grid else []
    for keyword, value in cuts:
        is_kept = value == 0.5 and keyword != "resolution"
        if math.isfinite(value) and not (is_kept or ScoreGrid(step).nearest(value) == value):
            raise InputError(
                _("The tally keeps its scores in steps of {step}, so {option} must be a multiple."),
                "conflicting_options",
                keyword,
                step=step,
                option=option(keyword),
            )


def as_arguments(
    tally: Tally, keywords: Mapping[str, Any], offered: Collection[str], wanted: Collection[str]
) -> tuple[Matrix, dict[str, Any]]:
    """The data and keywords of one call on all its rows.

    The question has the `offered` keywords, and is about the `wanted` columns.
    """
    if not len(tally):
        raise InputError(_("There are no rows to evaluate. Pass at least one case."), "no_cases")
    (names, block), keywords = tally._read(), given(keywords)
    if opt.MISTAKES.name in keywords:
        message = _("Counts have no rows to list as mistakes. Give data with a row for each case.")
        raise InputError(message, "idle_option", "mistakes")
    own = _by_keyword(names, dict(zip(names, block.columns, strict=True)))
    named = {k: v for k, v in keywords.items() if OPTIONS[k].column and not _is_none(k, v)}
    for keyword, value in named.items():
        if keyword == "by" and "by" in own:
            own["by"] = _groups_among(own["by"], value)
        elif keyword not in own or not isinstance(value, str) or value != keyword:
            raise InputError(
                _("A tally has only the columns of its batches: {names}. Leave out {option}."),
                "missing_column",
                keyword,
                names=listed(own),
                option=option(keyword),
            )
    unused = {"truth"} - {*wanted}
    for (pred, score), cut in zip(_ANSWERS, ("threshold", "baseline_threshold"), strict=True):
        reads_the_answer = keywords.get("score_type") == "confidence"
        is_cut = keywords.keys() & {cut, "cutoff"} or (pred == "pred" and score in wanted)
        if named.keys() & {pred, score}:
            unused |= {pred, score} - named.keys()
        elif is_cut and score in own and not (reads_the_answer or "partly_labelled" in keywords):
            unused.add(pred)
    own = {name: each for name, each in own.items() if name in offered and name not in unused}
    if tally.resolution and "score" in own:
        if opt.RESOLUTION.name not in offered:
            message = _("This question needs exact scores. Make the tally without --resolution.")
            raise InputError(message, "conflicting_options", "resolution")
        keywords.setdefault(opt.RESOLUTION.name, tally.resolution)
    return Matrix(partial(TallySource, block.repeats, tally.resolution)), keywords | own


def _is_none(keyword: str, value: Any) -> bool:
    return isinstance(value, str) and value in OPTIONS[keyword].words


def _by_keyword(names: Mapping[Column, str], arrays: Mapping[Column, Array]) -> dict[str, Any]:
    """Each keyword's columns, in the shape in which they came."""
    found: dict[str, Any] = {}
    for keyword in dict.fromkeys(each.keyword for each in names):
        own = [each for each in names if each.keyword == keyword]
        if keyword == "by" or isinstance(own[0].part, str):
            found[keyword] = {names[each]: arrays[each] for each in own}
        elif own[0].part is None:
            found[keyword] = arrays[own[0]]
        else:
            found[keyword] = np.column_stack([arrays[each] for each in own])
    return found


def _groups_among(groups: Mapping[str, Array], wanted: Any) -> Mapping[str, Array]:
    if isinstance(wanted, str) and wanted == "by" and wanted not in groups:
        return groups
    for name in several(wanted):
        if not isinstance(name, str) or name not in groups:
            raise InputError(
                _("With a tally, --by names some of its own groups, {names}, and not {name}."),
                "missing_column",
                "by",
                names=listed(groups),
                name=quoted(name),
            )
    return {name: groups[name] for name in several(wanted)}
