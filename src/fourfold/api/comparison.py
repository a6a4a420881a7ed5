"""The result of `compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from fourfold.api.assessment import Assessment
from fourfold.api.evaluation import Evaluation
from fourfold.core.estimate import Difference
from fourfold.core.finding import Primary
from fourfold.engine.contrast import Contrast
from fourfold.engine.primary import primary
from fourfold.engine.questions.compare import Compare
from fourfold.errors import InputError
from fourfold.options.parsers import proportion
from fourfold.stats.registry import find_metric


class NoSuchDifference(InputError, KeyError):
    """A `KeyError`, as a mapping must raise, that still names the cause."""

    __str__ = ValueError.__str__


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Mapping[str, Difference]):
    """Candidate minus baseline, by metric id or alias."""

    _question: Compare
    _prevalence: float | None

    @property
    def _contrast(self) -> Contrast:
        return self._question.analysis.contrast

    def __getitem__(self, name: str) -> Difference:
        try:
            found = self._contrast.finding(find_metric(name), self._prevalence)
        except InputError as error:
            absent = NoSuchDifference("{message}", message=error)
            vars(absent).update(vars(error))
            raise absent from None
        return cast(Difference, found.estimate)

    def __contains__(self, name: object) -> bool:
        try:
            return self._contrast.applies(find_metric(str(name)))
        except InputError:
            return False

    def __iter__(self) -> Iterator[str]:
        return (metric.id for metric in self._contrast.metrics_at(None))

    def __len__(self) -> int:
        return len(self._contrast.metrics_at(None))

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Assessment[Compare]):
    """Whether a candidate is better than a baseline on the same cases, measure by measure.

    Its `threshold` and `verdicts` are the candidate's.
    """

    @property
    def candidate(self) -> Evaluation:
        return Evaluation(self._question.side(0), self._prevalence)

    @property
    def baseline(self) -> Evaluation:
        return Evaluation(self._question.side(1), self._prevalence)

    @property
    def differences(self) -> Mapping[str, Difference]:
        """Candidate minus baseline, by metric id or alias."""
        return Differences(self._question, self._prevalence)

    @property
    def primary(self) -> Primary:
        """Its one `conclusion` (better, worse, trade_off or not_shown), and on which `metrics`."""
        return primary(self._question.primary_differences)

    def at_prevalence(self, prevalence: float | str) -> "Comparison":
        """The same recalls and specificities, in a population with this share of positives."""
        share = proportion("prevalence", prevalence)
        return Comparison(cast(Compare, self._question.at_prevalence(share)), share)

    @property
    def groups(self) -> tuple["Comparison", ...]:
        """With `by`: the comparison in each group, with its `key`."""
        return tuple(Comparison(group, self._prevalence) for group in self._question.groups())
