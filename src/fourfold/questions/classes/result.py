"""The result about any number of classes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from fourfold.audience import in_python
from fourfold.core.confusion import Array
from fourfold.core.estimate import Difference, Estimate
from fourfold.core.results import Primary
from fourfold.data.cells.spelling import exact_key, label_key
from fourfold.engine.multiclass import ClassAnalysis, is_average
from fourfold.engine.primary import primary
from fourfold.errors import Code, InputError, suggestion
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.questions.classes.analysis import ClassData, Confusion, EvaluateClasses
from fourfold.questions.evaluate.result import Evaluation
from fourfold.result import Differences, LabelledResult
from fourfold.stats.multiclass import MICRO_AVERAGES, Averages, MicroAverages
from fourfold.stats.weighted_kappa import WEIGHTED_KAPPAS, WeightedKappas
from fourfold.text import listed, quoted, spell


class UnknownClass(InputError, KeyError):
    __str__ = InputError.__str__


def needs_several_labels(metric: str, code: Code, keyword: str) -> InputError:
    message = _(
        "{metric} is for cases with several labels. With one class to a case it equals the "
        "accuracy: use that."
    )
    return InputError(message, code, keyword, metric=metric)


class Classes(Mapping[str, Evaluation]):
    """Each class against the rest, under any spelling of its label: 1, 1.0 or "1"."""

    def __init__(self, computation: EvaluateClasses) -> None:
        analysis = computation.analysis
        self._computation = computation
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
        return Evaluation(self._computation.one_class(position))

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"<Classes: {listed(self)}>"


@dataclass(frozen=True, eq=False, repr=False)
class ClassEvaluation(LabelledResult[EvaluateClasses], Averages, MicroAverages, WeightedKappas):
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
        return Classes(self._computation)

    @property
    def matrix(self) -> Array | None:
        """A row for each true class and a column for each predicted one. None if multi-label."""
        return self._computation.analysis.matrix

    @property
    def thresholds(self) -> Mapping[str, float]:
        """By label, the score from which it is predicted. Empty unless thresholds were given."""
        return cast(ClassData, self._computation.data).thresholds

    @property
    def confusions(self) -> tuple[Confusion, ...]:
        """The ten commonest errors, with `truth`, `predicted`, `count` and `share` of the class."""
        return cast(ClassData, self._computation.data).confusions

    @property
    def candidate(self) -> "ClassEvaluation":
        """With `baseline`: the evaluation of `pred` alone, on the cases that both answered."""
        return ClassEvaluation(self._compared.side(0))

    @property
    def baseline(self) -> "ClassEvaluation":
        """With `baseline`: the evaluation of that alone, on the cases that both answered."""
        return ClassEvaluation(self._compared.side(1))

    @property
    def differences(self) -> Mapping[str, Difference]:
        """With `baseline`: the averages of the candidate less those of the baseline, by id."""
        return Differences(self._compared.analysis, None)

    @property
    def primary(self) -> Primary:
        """With `baseline`: the one `conclusion`, on accuracy and macro recall."""
        return primary(self._compared.primary_differences)

    @property
    def _compared(self) -> EvaluateClasses:
        if not self._analysis.compared:
            with self._worded():
                raise AttributeError(in_python(_("There is no baseline. Give it with --baseline.")))
        return self._computation

    def __getitem__(self, name: str) -> Estimate:
        with self._worded():
            metric = ClassAnalysis.find_metric(name)
            if not is_average(metric):
                raise InputError(
                    _(
                        "{metric} is a measure of one class, in result.classes[label]. "
                        "Those of all the classes are: {names}."
                    ),
                    "unavailable_metric",
                    metric=metric.id,
                    names=", ".join(self._analysis.metrics),
                )
            if metric.id in MICRO_AVERAGES.keys() - self._analysis.metrics.keys():
                raise needs_several_labels(metric.id, "unavailable_metric", "tags")
            if metric.id not in self._analysis.metrics:
                message = _("{rule} needs the order of the classes. Give it with --order.")
                raise InputError(message, "unavailable_metric", "order", rule=metric.id)
        return self._analysis.sides[0].row(metric).estimate

    def _attribute(self, name: str) -> Estimate:
        try:
            return self[name]
        except InputError as absent:
            raise AttributeError(str(absent)) from None

    def __dir__(self) -> list[str]:
        absent = (MICRO_AVERAGES | WEIGHTED_KAPPAS).keys() - self._analysis.metrics.keys()
        return [name for name in super().__dir__() if name not in absent]

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def __repr__(self) -> str:
        values = f"accuracy={self.accuracy:.4g}, macro_f1={self.macro_f1:.4g}"
        return f"<ClassEvaluation: {len(self.classes)} classes, {values}>"
