"""The matrix of many classes, and their commonest confusions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.results import SampleData
from fourfold.core.table import Figures
from fourfold.engine.computation import SampleComputation
from fourfold.engine.multiclass import ClassAnalysis
from fourfold.questions.evaluate.analysis import Evaluate

_MOST_CONFUSIONS = 10


@dataclass(frozen=True)
class Confusion:
    truth: str
    predicted: str
    count: float
    # NaN where a caution withholds that class's recall.
    share: Annotated[float, "Of the cases of the true class."]


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassData(SampleData):
    # With a baseline, all of these are the candidate's.
    # None where a case may have several labels.
    matrix: Array | None
    # The commonest first.
    confusions: tuple[Confusion, ...]
    # Of the classes, those that some case has, answered or not.
    true_classes: int
    # For each macro average, the number of classes that it is over.
    averaged: Mapping[str, int]
    # By label, if the predictions come from thresholds on the scores.
    thresholds: Mapping[str, float]


class EvaluateClasses(SampleComputation):
    kind, command, data_type = "classes", "classes", ClassData

    analysis: ClassAnalysis

    def side(self, position: int) -> Self:
        return replace(self, analysis=self.analysis.only(position), whole=self.whole or self)

    def one_class(self, position: int) -> "OneClass":
        analysis = self.analysis.against_the_rest(position, with_gaps=True)
        analysis = analysis.only(0) if analysis.compared else analysis
        return OneClass(self.settings, analysis, self.whole or self, asked_as=(self.command, {}))

    def at_prevalence(self, prevalence: float) -> Self:
        """Itself, since the rules of a class were judged among the others, in this sample."""
        return self

    def fields(self) -> dict[str, Any]:
        fields, analysis = super().fields(), self.analysis
        matrix, (true, said) = analysis.matrix, analysis.numbers
        sizes = {"macro_recall": true, "macro_precision": said, "macro_f1": true + said}
        classes, sample = fields["table"].overall.classes, analysis.sample
        return fields | {
            # The note on weights counts positives and negatives.
            "design": tuple(note for note in fields["design"] if "positives" not in note.counts),
            "matrix": matrix,
            "thresholds": dict(zip(sample.labels, sample.thresholds, strict=False)),
            "confusions": () if matrix is None else _commonest(matrix, classes),
            "true_classes": int(np.count_nonzero(analysis.class_sizes(analysis.tally).sum(axis=0))),
            "averaged": {name: int(np.count_nonzero(size)) for name, size in sizes.items()},
        }


class OneClass(Evaluate):
    """One class against all the others. Its rules are those of the whole, about that class."""


def _commonest(matrix: Array, classes: Sequence[Figures]) -> tuple[Confusion, ...]:
    labels = [each.slice.level for each in classes]
    rows, columns = np.nonzero(matrix * ~np.eye(len(matrix), dtype=bool))
    counts = matrix[rows, columns]
    shares = counts / matrix.sum(axis=1)[rows]
    is_withheld = np.array([each.first.metrics["recall"].is_withheld for each in classes])
    shown = np.where(is_withheld[rows], np.nan, shares)
    return tuple(
        Confusion(labels[rows[at]], labels[columns[at]], counts[at].item(), float(shown[at]))
        for at in np.lexsort([-shares, -counts])[:_MOST_CONFUSIONS]
    )
