"""What the app's lesson shows of a result: its cells, their working, and two synthetic tests."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from fourfold.core.confusion import Counts, Table
from fourfold.core.metric import Parameters
from fourfold.i18n import current_language
from fourfold.questions.evaluate import evaluate, from_counts
from fourfold.questions.evaluate.result import Evaluation
from fourfold.report.blocks import Block
from fourfold.report.notation import count, decimal, percent, stated
from fourfold.report.sections.verdicts import verdicts_section
from fourfold.report.working import Working, work_out, written
from fourfold.stats.registry import COUNT_METRICS

__all__ = ["Scores", "Worked", "count", "percent", "stated", "synthetic_scores"]

_MARGINS = ("positives", "negatives", "predicted_positives", "predicted_negatives", "total")


class Part(NamedTuple):
    """How many times a cell counts in a measure's numerator, and in its denominator."""

    numerator: int
    denominator: int


@dataclass(frozen=True)
class Worked:
    """Four counts with the working of some measures, as --explain gives it."""

    result: Evaluation
    names: tuple[str, ...]

    @staticmethod
    def of(*names: str, **keywords: Any) -> "Worked":
        """The keywords are those of `from_counts`."""
        return _worked(names, **keywords, lang=current_language())

    @cached_property
    def _written(self) -> tuple[Table, dict[str, Working]]:
        measures, counts = self.result._measures, self.result.counts
        cells = Table.of(**vars(counts))
        prevalence = next(iter(self.result._computation.prevalences), None)
        if prevalence:
            cells = cells.at_prevalence(prevalence).scaled(counts.total)
        return work_out(cells, measures.rows_named(self.names, prevalence).values())

    @property
    def cells(self) -> Table:
        """At a stated prevalence, those to expect of as many cases."""
        return self._written[0]

    @property
    def workings(self) -> dict[str, Working]:
        return self._written[1]

    @cached_property
    def texts(self) -> dict[str, str]:
        """The cells and their margins, by name."""
        return {name: written(getattr(self.cells, name), 6) for name in (*Table._fields, *_MARGINS)}

    def parts(self, name: str) -> dict[str, Part]:
        """By cell, its part in that measure."""
        fraction = COUNT_METRICS[name].fraction
        assert fraction
        alone = {cell: Table(*(int(c == cell) for c in Table._fields)) for cell in Table._fields}
        return {cell: Part(*fraction(table)) for cell, table in alone.items()}

    @property
    def means(self) -> dict[str, float]:
        """Recall, precision, their ordinary `mean`, and `f1`. Empty if any is undefined."""
        rates = {name: self.result[name].value for name in ("recall", "precision")}
        means = rates | {"mean": round(fmean(rates.values()), 12), "f1": self.result.f1.value}
        return {} if math.isnan(means["mean"]) else means

    @property
    def always_alerting(self) -> "Worked":
        """The same cases, had every one been called positive."""
        cells = Table(**vars(self.result.counts))
        return Worked.of(tp=cells.positives, fp=cells.negatives, fn=0, tn=0)

    def total_cost(self, of_a_miss: float) -> float:
        """Of all its errors, where a false alarm costs 1."""
        per_case = COUNT_METRICS["cost"].value(self.cells, Parameters(cost_fn=of_a_miss))
        return round(float(per_case * self.cells.total), 6)

    @cached_property
    def verdicts(self) -> list[Block]:
        """The report's own sentences on screening and diagnosis."""
        return list(verdicts_section(self.result._computation.data).blocks)

    def prepare(self) -> None:
        """Work out now all that is otherwise left until a page shows it."""
        _ready = self.texts, self.verdicts


# A class moves the same sliders over the same few positions.
@lru_cache(maxsize=1024)
def _worked(names: tuple[str, ...], **keywords: Any) -> Worked:
    return Worked(from_counts(**keywords), names)


@dataclass(frozen=True)
class Scores:
    """Whole scores from 0 to 99, and what each threshold from 0 to 100 makes of them."""

    # By score, the number of cases.
    positives: Counter[int]
    negatives: Counter[int]
    # From the highest threshold down: the threshold, the false positive rate and the recall.
    roc: tuple[tuple[float, float, float], ...]
    roc_auc: float

    @property
    def area(self) -> str:
        return decimal(self.roc_auc, signed_unit=True)

    def counts(self, threshold: int) -> Counts:
        _at, alarms, recall = [point for point in self.roc if point[0] >= threshold][-1]
        positives, negatives = self.positives.total(), self.negatives.total()
        tp, fp = round(recall * positives), round(alarms * negatives)
        return Counts(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)


_POSITIVES, _NEGATIVES, _MIDDLE, _SPREAD = 400, 600, 50, 10


@cache
def synthetic_scores(gap: int) -> Scores:
    """The quantiles of two normal laws whose means are that far apart, evaluated once."""
    positives, negatives = (
        [math.floor(NormalDist(mean, _SPREAD).inv_cdf((at + 0.5) / size)) for at in range(size)]
        for mean, size in ((_MIDDLE + gap / 2, _POSITIVES), (_MIDDLE - gap / 2, _NEGATIVES))
    )
    result = evaluate([1] * _POSITIVES + [0] * _NEGATIVES, score=positives + negatives)
    curve = result.curve("roc")
    columns = (curve[name].tolist() for name in ("threshold", "false_positive_rate", "recall"))
    roc = tuple(zip(*columns, strict=True))
    return Scores(Counter(positives), Counter(negatives), roc, result.roc_auc.value)
