"""A caution: what could mislead, and which figures it withholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Literal, NamedTuple

from fourfold.core.classifier import Classifier
from fourfold.core.metric import Metric
from fourfold.core.sample import WHOLE, Slice

# The figures that come from the yes/no answers, and those that come from the scores.
Aspect = Literal["answers", "scores"]


class Severity(IntEnum):
    """What a caution withholds. Each step adds to those before it."""

    ADVISES = 0
    # No classifier wins, and no rule on a difference passes.
    NO_WINNER = 1
    # The figures are true as labelled, but no verdict or rule on them passes.
    NO_CONCLUSION = 2
    # Their limits are null.
    NO_LIMITS = 3
    # So are their values.
    NO_FIGURE = 4


@dataclass(frozen=True, eq=False)
class Caution:
    code: str
    values: Mapping[str, Any] = field(default_factory=dict)
    # Among several classifiers, the one that it is about.
    classifier: Classifier | None = None
    severity: Severity = Severity.ADVISES
    aspects: tuple[Aspect, ...] = ("answers", "scores")
    # The ids of the metrics that it leaves alone, unless a stated prevalence changes them.
    spares: frozenset[str] = frozenset()
    # Among many classes, the same for each that has more of them, by a slot and its label.
    spares_of_class: Mapping[tuple[str, str], frozenset[str]] = field(default_factory=dict)
    # Or else those of the only metrics that it is about.
    only: frozenset[str] | None = None
    # Exactly the slices that it is about. None is all the cases, and every part of them.
    slices: frozenset[Slice] | None = None
    # Whether those slices name the classes that it is about. Otherwise it is about every class.
    by_class: bool = False
    # The ids of the metrics that are true as labelled, so that only conclusions are withheld.
    leaves_standing: frozenset[str] = frozenset()
    # The name of its words, where a question has its own for this code.
    wording: str | None = None

    @property
    def undermines(self) -> bool:
        return self.severity > Severity.ADVISES

    @property
    def counts_the_unanswered(self) -> bool:
        """Whether conclusions then take each unanswered case as an error, which needs a truth."""
        return self.code == "abstains" and self.severity == Severity.NO_CONCLUSION

    def undermines_figure(
        self,
        severity: Severity,
        metric: Metric,
        where: Slice = WHOLE,
        prevalence: float | None = None,
    ) -> bool:
        """Whether it is at least that severe for this figure."""
        aspect = "scores" if metric.needs in ("scores", "probabilities") else "answers"
        is_spared = metric.id in self.spares and metric.applied(prevalence) is None
        is_spared |= self.only is not None and metric.id not in self.only
        is_spared |= metric.id in self.leaves_standing and severity > Severity.NO_CONCLUSION
        is_about = aspect in self.aspects and self.is_about(where)
        return self.severity >= severity and is_about and not is_spared

    def is_about(self, where: Slice) -> bool:
        return self.slices is None or (where if self.by_class else where.group) in self.slices

    def for_class(self, label: str, classifiers: Sequence[Classifier]) -> list["Caution"]:
        """As it holds for one class: once for each classifier, if it spares them differently."""
        more = [self.spares_of_class.get((each.slot, label), frozenset()) for each in classifiers]
        if len(set(more)) == 1:
            return [replace(self, spares=self.spares | more[0])]
        sides = zip(classifiers, more, strict=True)
        return [replace(self, classifier=each, spares=self.spares | own) for each, own in sides]

    def concerns(self, classifier: Classifier) -> bool:
        return self.classifier is None or self.classifier.slot == classifier.slot


A_QUARTER_MORE = 1.25


class Miscalibration(NamedTuple):
    # In the range of scores that shows it: the mean probability, and the share of positives.
    expected: float
    observed: float
    # Over all the cases: the sum of the probabilities, and the number of positives.
    expected_positives: float
    positives: float
    # Whether that range is off by a factor of 2 in odds, and not only the total by a quarter.
    is_gross: bool = True

    @property
    def is_off_in_total(self) -> bool:
        low, high = sorted((self.expected_positives, self.positives))
        return high >= A_QUARTER_MORE * low
