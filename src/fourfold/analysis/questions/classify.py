"""How good is this classifier on any number of classes?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fourfold.analysis.classes import class_cautions, class_rules
from fourfold.analysis.classes.class_gaps import class_sizes
from fourfold.analysis.classes.class_study import ClassStudy
from fourfold.analysis.questions.evaluate import Evaluate
from fourfold.analysis.questions.question import Question
from fourfold.model.confusion import Array
from fourfold.model.finding import Judgement
from fourfold.model.findings import SampleFindings
from fourfold.model.kinds.classes import (
    AgainstTheRest,
    ClassFigures,
    ClassFindings,
    ClassSample,
    Confusion,
)
from fourfold.model.sample import Slice
from fourfold.model.settings import Settings

_MOST_CONFUSIONS = 10


@dataclass(eq=False, repr=False)
class Classify(Question):
    """About all the cases, or about one group of a `whole` question."""

    kind = "classes"
    study: ClassStudy
    whole: "Classify | None" = None

    @classmethod
    def of(cls, sample: ClassSample, settings: Settings) -> "Classify":
        study = ClassStudy.of(sample, settings)
        study.doubts = class_cautions.doubts(study)
        return cls(settings, study)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.study.sample.paths

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        if self.whole is None:
            return tuple(class_rules.requirements(self.study))
        return self.whole.judged_within(self.study.slice)

    def judged_within(self, where: Slice) -> tuple[Judgement, ...]:
        """As judged among the other classes and groups, and not afresh."""
        key = where.key.items()
        return tuple(each for each in self.requirements if key <= each.finding.slice.key.items())

    def groups(self) -> list["Classify"]:
        return [replace(self, study=group, whole=self) for group in self.study.groups]

    def one_class(self, position: int) -> "OneClass":
        study = self.study.against_the_rest(position, with_gaps=True)
        return OneClass(self.settings, study, among=self.whole or self)

    @property
    def matrix(self) -> Array | None:
        tally = self.study.tally
        if tally.label_sets is not None:
            return None
        matrix = tally.matrix(tally.cases.mass)[np.ix_(self.study.present, self.study.present)]
        return matrix.astype(np.int64) if tally.cases.weight is None else matrix

    def findings(self, complete: bool = False) -> ClassFindings:
        return self._complete if complete and self.study.groups else self._brief

    @cached_property
    def _brief(self) -> ClassFindings:
        study, matrix = self.study, self.matrix
        overall, (true, said) = _figures(study, with_classes=True), study.numbers
        sizes = {"macro_recall": true, "macro_precision": said, "macro_f1": true + said}
        return ClassFindings(
            kind=self.kind,
            settings=self.settings,
            level=study.confidence.level,
            requirements=self.requirements,
            cautions=class_cautions.cautions(study, overall.classes),
            ledger=study.sample.ledger,
            # What a design says beside an answer is of positives and negatives.
            design=tuple(n for n in study.design.describe(study.size) if not n.beside_the_answer),
            command="classes",
            implied={},
            overall=overall,
            groups=tuple(_figures(group, with_classes=False) for group in study.groups),
            of_all=study.of_all,
            matrix=matrix,
            confusions=() if matrix is None else _commonest(matrix, overall.classes),
            true_classes=int(np.count_nonzero(class_sizes(study.tally)[:, :-1].sum(axis=0))),
            averaged={name: int(np.count_nonzero(size)) for name, size in sizes.items()},
        )

    @cached_property
    def _complete(self) -> ClassFindings:
        return replace(self._brief, groups=tuple(_figures(g, True) for g in self.study.groups))


@dataclass(eq=False, repr=False)
class OneClass(Evaluate):
    """One class of a question on classes, against all the others."""

    among: Classify | None = None

    @cached_property
    def requirements(self) -> tuple[Judgement, ...]:
        assert self.among
        return self.among.judged_within(self.study.slice)

    def _find(self) -> SampleFindings:
        return replace(super()._find(), command="classes")


def _figures(study: ClassStudy, with_classes: bool) -> ClassFigures:
    classes = tuple(study.each_class()) if with_classes else ()
    return ClassFigures(study.slice, study.size, study.averages, classes)


def _commonest(matrix: Array, classes: Sequence[AgainstTheRest]) -> tuple[Confusion, ...]:
    labels = [each.label for each in classes]
    rows, columns = np.nonzero(matrix * ~np.eye(len(matrix), dtype=bool))
    counts = matrix[rows, columns]
    shares = counts / matrix.sum(axis=1)[rows]
    is_withheld = np.array([each.metrics["recall"].is_withheld for each in classes])
    shown = np.where(is_withheld[rows], np.nan, shares)
    return tuple(
        Confusion(labels[rows[at]], labels[columns[at]], counts[at].item(), float(shown[at]))
        for at in np.lexsort([-shares, -counts])[:_MOST_CONFUSIONS]
    )
