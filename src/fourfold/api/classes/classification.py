"""The result about any number of classes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fourfold.api.evaluation import Evaluation
from fourfold.api.result import Result
from fourfold.core.classes import Confusion
from fourfold.core.confusion import Array
from fourfold.core.estimate import Estimate
from fourfold.core.sample import Key
from fourfold.data.cells.spelling import exact_key, label_key
from fourfold.engine.classes.class_rules import find_in_classes, is_average
from fourfold.engine.questions.classify import Classify
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.sections.classes import class_advice  # noqa: F401 (it words the cautions)
from fourfold.stats.multiclass import AVERAGES, Averages
from fourfold.text import listed, quoted, spell


class UnknownClass(InputError, KeyError):
    __str__ = InputError.__str__


class Classes(Mapping[str, Evaluation]):
    """Each class against the rest, under any spelling of its label: 1, 1.0 or "1"."""

    def __init__(self, question: Classify) -> None:
        analysis = question.analysis
        self._question = question
        self._positions = {analysis.sample.labels[at]: at for at in analysis.present}
        self._key_of = exact_key if analysis.settings[opt.SPELLINGS] == "exact" else label_key
        self._by_key = {self._key_of(label): at for label, at in self._positions.items()}
        for lists in analysis.sample.joined_tags:
            for label in self._positions.keys() & lists:
                self._by_key |= dict.fromkeys(map(self._key_of, lists), self._positions[label])

    def __getitem__(self, label: Any) -> Evaluation:
        text = spell(label)
        position = self._positions.get(text, self._by_key.get(self._key_of(text)))
        if position is None:
            raise UnknownClass(
                _("There is no class {label}.{hint} The classes are {labels}."),
                "unknown_label",
                label=quoted(text),
                hint=suggestion(text, self),
                labels=listed(self),
            )
        return Evaluation(self._question.one_class(position))

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"<Classes: {listed(self)}>"


@dataclass(frozen=True, eq=False, repr=False)
class ClassEvaluation(Result[Classify], Averages):
    """How good a classifier is on any number of classes, and how sure that is.

    The averages are attributes, `result.macro_f1`; each class is in `result.classes`.
    """

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes, in the order of `matrix`."""
        return tuple(self.classes)

    @property
    def classes(self) -> Mapping[Any, Evaluation]:
        """By label, the evaluation of each class against all the others."""
        return Classes(self._question)

    @property
    def matrix(self) -> Array | None:
        """A row for each true class and a column for each predicted one. None if multi-label."""
        return self._question.matrix

    @property
    def confusions(self) -> tuple[Confusion, ...]:
        """The ten commonest errors, with `truth`, `predicted`, `count` and `share` of the class."""
        return self._question.findings().confusions

    @property
    def of_all(self) -> dict[str, Estimate] | None:
        """With the caution `abstains`: accuracy and macro recall, with no answer as an error."""
        figures = self._question.analysis.of_all
        return {name: each.estimate for name, each in figures.metrics.items()} if figures else None

    @property
    def groups(self) -> tuple["ClassEvaluation", ...]:
        """With `by`: the evaluation of each group, with its `key`."""
        return tuple(map(ClassEvaluation, self._question.groups()))

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._question.analysis.slice.key or None

    def __getitem__(self, name: str) -> Estimate:
        with self._worded():
            metric = find_in_classes(name)
            if not is_average(metric):
                raise InputError(
                    _(
                        "{metric} is a measure of one class, in result.classes[label]. "
                        "Those of all the classes are: {names}."
                    ),
                    "unavailable_metric",
                    metric=metric.id,
                    names=", ".join(AVERAGES),
                )
        return self._attribute(metric.id)

    def _attribute(self, name: str) -> Estimate:
        return self._question.analysis.averages[name].estimate

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def __repr__(self) -> str:
        values = f"accuracy={self.accuracy:.4g}, macro_f1={self.macro_f1:.4g}"
        return f"<ClassEvaluation: {len(self.classes)} classes, {values}>"
