"""The result of `evaluate` and `from_counts`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fourfold.analysis.document import sample_dict
from fourfold.analysis.figures import Figures
from fourfold.analysis.measures import Measures
from fourfold.analysis.result import Result
from fourfold.analysis.rules import Outcome
from fourfold.analysis.scoring import Scoring
from fourfold.sources.tally import Tally


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result, Figures):
    """How good a classifier is, how sure that is, and what it can be trusted for."""

    _kind = "evaluation"
    _tally: Tally
    _scoring: Scoring

    @cached_property
    def _measures(self) -> Measures:
        return Measures(self._tally.cases, self._settings, self._scoring)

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

    def _content(self) -> dict[str, Any]:
        measures, prevalences = self._measures, self._settings.prevalences
        content: dict[str, Any] = {"input": self._tally.ledger} if self._tally.ledger else {}
        content["sample"] = sample_dict(measures.cases)
        content |= self._scoring.to_dict() | measures.to_dict() | self._verdicts_at(prevalences)
        if prevalences:
            content["at_prevalence"] = [
                {"prevalence": p} | measures.to_dict(p) | self._verdicts_at((p,))
                for p in prevalences
            ]
        return content

    def _verdicts_at(self, prevalences: tuple[float, ...]) -> dict[str, Any]:
        measures = self._measures
        return {"verdicts": measures.verdicts_dict(prevalences)} if measures.has_counts else {}
