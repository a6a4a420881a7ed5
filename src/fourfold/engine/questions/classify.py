"""How good is this classifier on any number of classes?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fourfold.core.classes import AgainstTheRest, ClassData, ClassFigures, ClassSample, Confusion
from fourfold.core.confusion import Array
from fourfold.core.finding import RuleResult
from fourfold.core.findings import SampleData
from fourfold.core.sample import Slice
from fourfold.core.settings import Settings
from fourfold.engine.classes import class_cautions, class_rules
from fourfold.engine.classes.class_gaps import class_sizes
from fourfold.engine.classes.class_study import ClassStudy
from fourfold.engine.questions.evaluate import Evaluate
from fourfold.engine.questions.question import Question

_MOST_CONFUSIONS = 10


@dataclass(eq=False, repr=False)
class Classify(Question):
    """About all the cases, or about one group of a `whole` question."""

    kind = "classes"
    analysis: ClassStudy
    whole: "Classify | None" = None

    @classmethod
    def of(cls, sample: ClassSample, settings: Settings) -> "Classify":
        analysis = ClassStudy.of(sample, settings)
        analysis.cautions = class_cautions.class_checks(analysis)
        return cls(settings, analysis)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.analysis.sample.paths

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        if self.whole is None:
            return tuple(class_rules.requirements(self.analysis))
        return self.whole.judged_within(self.analysis.slice)

    def judged_within(self, where: Slice) -> tuple[RuleResult, ...]:
        """As judged among the other classes and groups, and not afresh."""
        key = where.key.items()
        return tuple(each for each in self.requirements if key <= each.finding.slice.key.items())

    def groups(self) -> list["Classify"]:
        return [replace(self, analysis=group, whole=self) for group in self.analysis.groups]

    def one_class(self, position: int) -> "OneClass":
        analysis = self.analysis.against_the_rest(position, with_gaps=True)
        return OneClass(self.settings, analysis, among=self.whole or self)

    @property
    def matrix(self) -> Array | None:
        tally = self.analysis.tally
        if tally.label_sets is not None:
            return None
        matrix = tally.matrix(tally.cases.mass)[
            np.ix_(self.analysis.present, self.analysis.present)
        ]
        return matrix.astype(np.int64) if tally.cases.weight is None else matrix

    def findings(self, complete: bool = False) -> ClassData:
        return self._complete if complete and self.analysis.groups else self._brief

    @cached_property
    def _brief(self) -> ClassData:
        analysis, matrix = self.analysis, self.matrix
        overall, (true, said) = _figures(analysis, with_classes=True), analysis.numbers
        sizes = {"macro_recall": true, "macro_precision": said, "macro_f1": true + said}
        return ClassData(
            kind=self.kind,
            settings=self.settings,
            level=analysis.confidence.level,
            requirements=self.requirements,
            cautions=class_cautions.class_cautions(analysis, overall.classes),
            ledger=analysis.sample.ledger,
            # What a design says beside an answer is of positives and negatives.
            design=tuple(
                n for n in analysis.design.describe(analysis.size) if not n.beside_the_answer
            ),
            command="classes",
            implied={},
            overall=overall,
            groups=tuple(_figures(group, with_classes=False) for group in analysis.groups),
            of_all=analysis.of_all,
            matrix=matrix,
            confusions=() if matrix is None else _commonest(matrix, overall.classes),
            true_classes=int(np.count_nonzero(class_sizes(analysis.tally)[:, :-1].sum(axis=0))),
            averaged={name: int(np.count_nonzero(size)) for name, size in sizes.items()},
        )

    @cached_property
    def _complete(self) -> ClassData:
        return replace(self._brief, groups=tuple(_figures(g, True) for g in self.analysis.groups))


@dataclass(eq=False, repr=False)
class OneClass(Evaluate):
    """One class of a question on classes, against all the others."""

    among: Classify | None = None

    @cached_property
    def requirements(self) -> tuple[RuleResult, ...]:
        assert self.among
        return self.among.judged_within(self.analysis.slice)

    def _find(self) -> SampleData:
        return replace(super()._find(), command="classes")


def _figures(analysis: ClassStudy, with_classes: bool) -> ClassFigures:
    classes = tuple(analysis.each_class()) if with_classes else ()
    return ClassFigures(analysis.slice, analysis.size, analysis.averages, classes)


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
