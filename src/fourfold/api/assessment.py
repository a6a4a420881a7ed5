"""What the results about a sample share. Each of their parts is a result too."""

from typing import TypeVar

from fourfold.analysis import gate
from fourfold.analysis.measures import Measures
from fourfold.analysis.questions.question import SampleQuestion
from fourfold.api.result import Result
from fourfold.model.rule import Outcome
from fourfold.model.sample import Key
from fourfold.options import table as opt
from fourfold.stats.registry import MAIN, METRICS

Q = TypeVar("Q", bound=SampleQuestion, covariant=True)


class Assessment(Result[Q]):
    @property
    def _measures(self) -> Measures:
        """Of the classifier; in a comparison, of the candidate."""
        return self._question.study.sides[0]

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._question.study.slice.key or None

    @property
    def threshold(self) -> float | None:
        """The score from which a case is an alert. None if no threshold was applied."""
        return self._measures.classifier.threshold

    @property
    def verdicts(self) -> dict[str, Outcome]:
        """Whether a negative can be trusted (`rule_out`) and a positive can (`rule_in`)."""
        verdicts = gate.verdicts(self._question.study, self._question.settings[opt.PREVALENCE])
        return {name: verdict.outcome for name, verdict in verdicts.items()}

    def __repr__(self) -> str:
        leading, sign = self._question.study.leading, "+" * self._question.study.compared
        shown = filter(leading.applies, map(METRICS.__getitem__, (*MAIN, "roc_auc")))
        values = (f"{m.id}={leading.finding(m, self._prevalence).value:{sign}.4g}" for m in shown)
        return f"<{type(self).__name__}: {', '.join(values)}>"
