"""What the results about a sample share. Each of their parts is a result too."""

import os
from typing import Any, Literal, TypeVar

from fourfold.api.result import Result
from fourfold.core.estimate import Estimate
from fourfold.core.rule import Outcome
from fourfold.core.sample import Key
from fourfold.engine.measures import Measures
from fourfold.engine.questions.question import SampleQuestion
from fourfold.options import table as opt
from fourfold.options.settings import conflict
from fourfold.stats.registry import MAIN, METRICS

Q = TypeVar("Q", bound=SampleQuestion, covariant=True)
S = TypeVar("S", bound=SampleQuestion)


def with_mistakes(question: S) -> S:
    """Once the file of --mistakes is written, if one was asked for."""
    if (path := question.settings[opt.MISTAKES]) is not None:
        from fourfold.api.mistakes.listing import write_mistakes

        question.mistakes = write_mistakes(question.analysis, path)
    return question


class Assessment(Result[Q]):
    @property
    def _measures(self) -> Measures:
        """Of the classifier; in a comparison, of the candidate."""
        return self._question.analysis.sides[0]

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._question.analysis.slice.key or None

    @property
    def threshold(self) -> float | None:
        """The score from which a case is an alert. None if no threshold was applied."""
        return self._measures.classifier.threshold

    @property
    def verdicts(self) -> dict[str, Outcome]:
        """Whether a negative can be trusted (`rule_out`) and a positive can (`rule_in`)."""
        verdicts = self._question.verdicts(self._question.settings[opt.PREVALENCE])
        return {name: verdict.outcome for name, verdict in verdicts.items()}

    @property
    def of_all(self) -> dict[str, Estimate] | None:
        """With the caution `abstains`: each metric by id, if every unanswered case is an error."""
        if not (analysis := self._question.analysis.of_all):
            return None
        side = analysis.sides[0]
        return {m.id: side.finding(m, self._prevalence).estimate for m in side.metrics_at(None)}

    def mistakes(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        backend: Literal["pandas", "polars", "arrow"] | None = None,
    ) -> Any:
        """The source's rows that were missed or falsely flagged, the most confident first.

        In a comparison, the rows on which the two differ. They come as a frame, as in `to_frame`;
        or they are written to `path` (.csv, .tsv, .parquet or .xlsx), and their number is returned.
        """
        from fourfold.api.mistakes.listing import frame_of_mistakes, write_mistakes

        with self._worded():
            if path is None:
                return frame_of_mistakes(self._question.analysis, backend)
            if backend is not None:
                raise conflict("path", "backend")
            return write_mistakes(self._question.analysis, path).rows

    def __repr__(self) -> str:
        leading, sign = self._question.analysis.leading, "+" * self._question.analysis.compared
        shown = filter(leading.applies, map(METRICS.__getitem__, (*MAIN, "roc_auc")))
        values = (f"{m.id}={leading.finding(m, self._prevalence).value:{sign}.4g}" for m in shown)
        return f"<{type(self).__name__}: {', '.join(values)}>"
