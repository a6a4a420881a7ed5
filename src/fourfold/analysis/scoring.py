"""How scores become yes/no answers."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fourfold.analysis.document import json_number
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import as_number, refusal, refuse_thousands
from fourfold.i18n import _
from fourfold.model.cases import Cases
from fourfold.model.confusion import Array, Values
from fourfold.stats.scores.sweep import Sweep
from fourfold.stats.threads import by_blocks


class Never(float):
    """The threshold that never alerts. It compares as infinity, but even that score stays out."""

    def __repr__(self) -> str:
        return "never"


def threshold_json(threshold: float) -> float | str | None:
    return None if isinstance(threshold, Never) else json_number(threshold)


@dataclass(frozen=True)
class Scoring:
    threshold: float | None = None
    lower_is_positive: bool = False
    probabilities: bool = False

    @classmethod
    def of(
        cls, cases: Cases, settings: Settings, threshold: Any, keyword: str = "threshold"
    ) -> "Scoring":
        if (scores := cases.score) is None:
            return cls()
        lower = settings.lower_is_positive
        within_unit = all(
            by_blocks(lambda rows: scores[rows].min() >= 0 and scores[rows].max() <= 1, len(scores))
        )
        scoring = cls(None, lower, within_unit and not lower)
        if threshold is None:
            return replace(scoring, threshold=0.5 if within_unit and cases.pred is None else None)
        if str(threshold).strip().lower() in ("never", "jamais"):
            return replace(scoring, threshold=scoring.never)
        refuse_thousands(keyword, threshold, ",", r"\d\d0")  # as printed, none ends with 0
        if math.isnan(number := as_number(threshold)):
            raise refusal(keyword, threshold, _('a number, or "never"'))
        return replace(scoring, threshold=number)

    @property
    def never(self) -> Never:
        return Never(self.turned(math.inf))

    def turned(self, scores: Values) -> Values:
        """From the user's scale to the one on which higher is positive, or back."""
        return 0.0 - scores if self.lower_is_positive else scores

    def threshold_at(self, sweep: Sweep, entry: int) -> float:
        return float(self.turned(sweep.thresholds[entry])) if entry else self.never

    def oriented(self, cases: Cases) -> Cases:
        return replace(cases, score=self.turned(cases.score))

    def alerts(self, cases: Cases) -> Array:
        assert cases.score is not None
        assert self.threshold is not None
        if isinstance(self.threshold, Never):
            return np.zeros(len(cases), np.int8)
        compare = np.less_equal if self.lower_is_positive else np.greater_equal
        return np.asarray(compare(cases.score, self.threshold)).view(np.int8)

    def to_dict(self) -> dict[str, Any]:
        return {} if self.threshold is None else {"threshold": threshold_json(self.threshold)}
