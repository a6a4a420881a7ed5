"""The result of `evaluate` and `from_counts`."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fourfold.analysis import gate, groups
from fourfold.analysis.document import json_number, sample_dict, with_prevalences
from fourfold.analysis.figures import Figures, View
from fourfold.analysis.gate import Key
from fourfold.analysis.indeterminate import POLICIES, SIDE_BY_SIDE, three_by_two, under_policy
from fourfold.analysis.measures import Measures
from fourfold.analysis.result import Result
from fourfold.analysis.rules import Outcome
from fourfold.analysis.scoring import Scoring
from fourfold.sources.tally import Tally
from fourfold.stats.scores.discrimination import tied_share


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result, Figures):
    """How good a classifier is, how sure that is, and what it can be trusted for."""

    _kind = "evaluation"
    _tally: Tally
    _scoring: Scoring

    @cached_property
    def _measures(self) -> Measures:
        cases = under_policy(self._tally.cases, self._settings.indeterminate_as)
        return Measures(cases, self._settings, self._scoring)

    @property
    def threshold(self) -> float | None:
        """The score from which a case is an alert. None if no threshold was applied."""
        return self._scoring.threshold

    @property
    def verdicts(self) -> dict[str, Outcome]:
        """Whether a negative can be trusted (`rule_out`) and a positive can (`rule_in`)."""
        verdicts = self._measures.verdicts_dict(self._settings.prevalences)
        return {name: verdict["outcome"] for name, verdict in verdicts.items()}

    def _inputs(self) -> tuple[Path, ...]:
        return self._tally.paths

    @cached_property
    def _groups(self) -> list[tuple[Key, Measures]]:
        parts = groups.split(self._measures.cases, len(self._tally.groups))
        return list(zip(self._tally.groups, map(self._measures.with_cases, parts), strict=True))

    @property
    def groups(self) -> tuple[View, ...]:
        """With `by`: each group's `key`, `counts` and metrics."""
        return tuple(View(part, key=dict(key)) for key, part in self._groups)

    def _sides(self) -> dict[str, Measures]:
        return {"candidate": self._measures}

    def _judge(self) -> list[dict[str, Any]]:
        return gate.requirements(self._settings, self._measures, self._groups)

    def _content(self, in_groups: tuple[str, ...]) -> dict[str, Any]:
        measures, prevalences = self._measures, self._settings.prevalences
        content: dict[str, Any] = {"input": self._tally.ledger} if self._tally.ledger else {}
        content |= self._scoring.to_dict() | self._figures(measures)
        if measures.has_counts:
            content["verdicts"] = measures.verdicts_dict(prevalences)
            for entry in content.get("at_prevalence", ()):
                entry["verdicts"] = measures.verdicts_dict((entry["prevalence"],))
        if step := self._settings.resolution:
            error = tied_share(measures.ranking) / 2
            content["resolution"] = {"step": step, "roc_auc_error": json_number(error)}
        if self._settings.indeterminate_as and self._tally.cases.pred is not None:
            content["indeterminate"] = self._indeterminate()
        if self._groups:
            content["groups"] = [
                {"key": key} | self._figures(part, in_groups) for key, part in self._groups
            ]
            content |= {"weakest": self._weakest(), "gaps": groups.gaps(measures, self._groups)}
        return content

    def _figures(self, measures: Measures, only: tuple[str, ...] = ()) -> dict[str, Any]:
        figures = with_prevalences(partial(measures.to_dict, only=only), self._settings.prevalences)
        return {"sample": sample_dict(measures.cases)} | figures

    def _weakest(self) -> dict[str, Key]:
        found = {
            metric.id: groups.weakest(
                self._tally.groups, [p.estimate(metric) for _, p in self._groups]
            )
            for metric in groups.watched(self._measures.has_counts)
        }
        return {name: key for name, key in found.items() if key}

    def _indeterminate(self) -> dict[str, Any]:
        cases, prevalences = self._tally.cases, self._settings.prevalences
        counted = {name: self._measures.with_cases(under_policy(cases, name)) for name in POLICIES}
        return {
            "policy": self._settings.indeterminate_as,
            "tables": {"candidate": three_by_two(cases, "pred")},
            "policies": {
                name: with_prevalences(partial(measures.to_dict, only=SIDE_BY_SIDE), prevalences)
                for name, measures in counted.items()
            },
        }
