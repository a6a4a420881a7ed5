"""The result of `compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from fourfold.analysis import gate, groups
from fourfold.analysis.contrast import Contrast
from fourfold.analysis.document import sample_dict, with_prevalences
from fourfold.analysis.figures import Figures, View
from fourfold.analysis.gate import Key
from fourfold.analysis.indeterminate import POLICIES, SIDE_BY_SIDE, three_by_two, under_policy
from fourfold.analysis.measures import Measures
from fourfold.analysis.result import Result
from fourfold.analysis.rules import Rule
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.values import proportion
from fourfold.errors import InputError
from fourfold.model.estimate import Difference
from fourfold.sources.tally import Tally
from fourfold.stats.registry import MAIN, find_metric


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Mapping[str, Difference]):
    """Candidate minus baseline, by metric id or alias."""

    _contrast: Contrast
    _prevalence: float | None

    def __getitem__(self, name: str) -> Difference:
        return self._contrast.difference(find_metric(name), self._prevalence)

    def __contains__(self, name: object) -> bool:
        try:
            return find_metric(str(name)).id in list(self)
        except InputError:
            return False

    def __iter__(self) -> Iterator[str]:
        return (metric.id for metric in self._contrast.metrics_at(None))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return repr(dict(self))


class Sides:
    """The figures of each side, and their differences."""

    _prevalence: float | None = None

    @property
    def _contrast(self) -> Contrast:
        raise NotImplementedError

    @property
    def candidate(self) -> Figures:
        return View(self._contrast.candidate, self._prevalence)

    @property
    def baseline(self) -> Figures:
        return View(self._contrast.baseline, self._prevalence)

    @property
    def differences(self) -> Mapping[str, Difference]:
        return Differences(self._contrast, self._prevalence)

    def at_prevalence(self, prevalence: float | str) -> "Sides":
        return SidesView(self._contrast, proportion("prevalence", prevalence))

    def __repr__(self) -> str:
        shown = [name for name in (*MAIN, "roc_auc") if name in self.differences]
        values = ", ".join(f"{name}={self.differences[name]:+.4g}" for name in shown)
        return f"<{type(self).__name__}: {values}>"


@dataclass(frozen=True, eq=False, repr=False)
class SidesView(Sides):
    _source: Contrast
    _prevalence: float | None = None
    key: Key | None = None

    @property
    def _contrast(self) -> Contrast:
        return self._source


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result, Sides):
    """Whether a candidate is better than a baseline on the same cases, measure by measure."""

    _kind = "comparison"
    _tally: Tally
    _scorings: tuple[Scoring, Scoring]

    @cached_property
    def _contrast(self) -> Contrast:
        cases = under_policy(self._tally.cases, self._settings.indeterminate_as)
        return Contrast(cases, self._settings, self._scorings)

    @cached_property
    def _groups(self) -> list[tuple[Key, Contrast]]:
        parts = groups.split(self._contrast.cases, len(self._tally.groups))
        return list(zip(self._tally.groups, map(self._contrast.with_cases, parts), strict=True))

    @property
    def groups(self) -> tuple[SidesView, ...]:
        """With `by`: each group's `key`, `candidate`, `baseline` and `differences`."""
        return tuple(SidesView(part, key=dict(key)) for key, part in self._groups)

    def _inputs(self) -> tuple[Path, ...]:
        return self._tally.paths

    def _sides(self) -> dict[str, Measures]:
        return {"candidate": self._contrast.candidate, "baseline": self._contrast.baseline}

    def _judge(self) -> list[dict[str, Any]]:
        return gate.requirements(self._settings, self._contrast, self._groups)

    def _content(self, in_groups: tuple[str, ...]) -> dict[str, Any]:
        content = {"input": self._tally.ledger} | self._figures(self._contrast)
        for side, scoring in zip(("candidate", "baseline"), self._scorings, strict=True):
            content[side] = scoring.to_dict() | content[side]
        has_answers = self._tally.cases.columns().keys() & {"pred", "baseline"}
        if self._settings.indeterminate_as and has_answers:
            content["indeterminate"] = self._indeterminate()
        if self._groups:
            content["groups"] = [
                {"key": key} | self._figures(part, in_groups) for key, part in self._groups
            ]
            content |= self._weak_groups()
        return content

    def _figures(self, contrast: Contrast, only: tuple[str, ...] = ()) -> dict[str, Any]:
        figures = with_prevalences(partial(contrast.to_dict, only=only), self._settings.prevalences)
        return {"sample": sample_dict(contrast.cases)} | figures

    def _weak_groups(self) -> dict[str, Any]:
        weakest, gaps = {}, []
        for metric in groups.watched(self._contrast.has_counts):
            differences = [part.difference(metric) for _key, part in self._groups]
            if key := groups.weakest(self._tally.groups, differences):
                weakest[metric.id] = key
            no_worse = Rule.parse(f"{metric.id}.diff>=0")
            judged = gate.in_every_group(no_worse, None, self._groups, self._settings)
            gaps += [
                {"metric": metric.id, "key": j["group"]} for j in judged if j["outcome"] == "fail"
            ]
        return {"weakest": weakest, "gaps": gaps}

    def _indeterminate(self) -> dict[str, Any]:
        cases, prevalences = self._tally.cases, self._settings.prevalences
        contrasts = {
            name: self._contrast.with_cases(under_policy(cases, name)) for name in POLICIES
        }
        policies = {
            name: with_prevalences(partial(contrast.to_dict, only=SIDE_BY_SIDE), prevalences)
            for name, contrast in contrasts.items()
        }
        unsettled, prevalence = [], next(iter(prevalences), None)
        for metric in (m for m in self._contrast.metrics_at(None) if m.id in SIDE_BY_SIDE):
            found = [contrast.difference(metric, prevalence) for contrast in contrasts.values()]
            shown_signs = {(d.low > 0) - (d.high < 0) for d in found}
            if len(shown_signs) > 1 or {-1, 1} <= {np.sign(d.value) for d in found}:
                unsettled.append(metric.id)
        sides = {"candidate": "pred", "baseline": "baseline"}
        return {
            "policy": self._settings.indeterminate_as,
            "tables": {
                name: three_by_two(cases, side)
                for name, side in sides.items()
                if side in cases.columns()
            },
            "policies": policies,
            "depends_on_policy": unsettled,
        }
