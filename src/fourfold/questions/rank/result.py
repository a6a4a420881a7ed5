"""The result of `rank`."""

from dataclasses import dataclass
from typing import Any, cast

from fourfold.core.estimate import Difference
from fourfold.core.table import Performance
from fourfold.errors import suggestion
from fourfold.questions.evaluate.result import Evaluation
from fourfold.questions.rank.analysis import Rank, Ranked
from fourfold.result import LabelledResult


@dataclass(frozen=True, eq=False, repr=False)
class Contender(Evaluation):
    """One classifier of a leaderboard, evaluated on the cases that all of them answered."""

    @property
    def name(self) -> str:
        """Its name in the data."""
        return self._measures.classifier.name

    @property
    def could_be_best(self) -> bool:
        """Whether no other is shown to be better, allowing for how many there are."""
        return cast(Ranked, self._computation).standing.could_be_best

    @property
    def behind_best(self) -> Difference:
        """How far it is behind the first, on the metric that orders them."""
        return cast(Difference, cast(Ranked, self._computation).standing.behind_best.estimate)

    def __repr__(self) -> str:
        return super().__repr__().replace(":", f" {self.name!r}:", 1)


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard(LabelledResult[Rank]):
    """The `classifiers` in order, best first. `result[name]` is one of them.

    Its `requirements`, `outcome` and `mistakes` are those of the first. A group's `ratios` and
    `gaps` are those of the classifier that is first on all the cases.
    """

    @property
    def metric(self) -> str:
        """The id of the metric that orders them."""
        return self._computation.refs[0].id

    @property
    def classifiers(self) -> tuple[Contender, ...]:
        """The evaluation of each, the best first."""
        rank = self._computation
        return tuple(Contender(rank.contenders[at]) for at in rank.standings.order)

    @property
    def _first(self) -> Performance:
        whole = cast(Rank, self._computation.whole or self._computation)
        leader = self._computation.contenders[whole.standings.order[0]]
        return Contender(leader, self._prevalence)._first

    def __getitem__(self, name: str) -> Contender:
        by_name = {each.name: each for each in self.classifiers}
        if name not in by_name:
            raise KeyError(f"{name}{suggestion(str(name), by_name)}")
        return by_name[name]

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def __repr__(self) -> str:
        names = [each.name for each in self.classifiers if each.could_be_best]
        return f"<Leaderboard by {self.metric}: could be best {names}>"
