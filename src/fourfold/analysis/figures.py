"""How a program reads the metrics of a result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fourfold.analysis.curves import curve
from fourfold.analysis.measures import Measures
from fourfold.analysis.values import proportion
from fourfold.errors import InputError
from fourfold.model.confusion import Array, Counts
from fourfold.model.estimate import Estimate
from fourfold.stats.registry import MAIN, METRICS, find_metric


class Figures:
    """Metrics by id or alias: `figures["sensibilité"]`, or as attributes: `figures.recall`."""

    _prevalence: float | None = None

    @property
    def _measures(self) -> Measures:
        raise NotImplementedError

    @property
    def counts(self) -> Counts:
        """The sample's four counts."""
        return self._measures.from_counts.counts

    def __getitem__(self, name: str) -> Estimate:
        metric = find_metric(name)
        if metric.id == "prevalence" and (stated := self._prevalence) is not None:
            return Estimate(stated, stated, stated, "stated")
        return self._measures.estimate(metric, self._prevalence)

    def __getattr__(self, name: str) -> Estimate:
        if name not in METRICS:
            raise AttributeError(
                f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self
            )
        try:
            return self[name]
        except InputError as absent:
            raise AttributeError(str(absent)) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(n for n, m in METRICS.items() if self._measures.applies(m))]

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def at_prevalence(self, prevalence: float | str) -> "Figures":
        """The same recall and specificity, in a population with this share of positives."""
        return View(self._measures, proportion("prevalence", prevalence))

    def curve(self, kind: str) -> dict[str, Array]:
        """The columns of a curve, as arrays of equal length.

        `kind` is roc, precision_recall, reliability, net_benefit, or the name of a metric to follow
        along the thresholds.
        """
        return curve(self._measures, kind, self._prevalence)

    def __repr__(self) -> str:
        shown = [name for name in (*MAIN, "roc_auc") if self._measures.applies(METRICS[name])]
        values = ", ".join(f"{name}={self[name]:.4g}" for name in shown)
        return f"<{type(self).__name__}: {values}>"


@dataclass(frozen=True, eq=False, repr=False)
class View(Figures):
    _source: Measures
    _prevalence: float | None = None
    key: Mapping[str, str | None] | None = None

    @property
    def _measures(self) -> Measures:
        return self._source
