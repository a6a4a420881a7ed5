"""What charts and sliders need beyond a result's document, computed only when asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fourfold.model.confusion import Array
from fourfold.report.blocks import Document
from fourfold.report.population import stated_prevalence

Curve = dict[str, Array]


@dataclass(frozen=True)
class SideMaterial:
    curve: Callable[[str, float | None], Curve]
    # The metrics named, as in the document, at a prevalence.
    at_prevalence: Callable[[float, tuple[str, ...]], Document]


@dataclass(frozen=True)
class Material:
    document: Document
    # One for an evaluation, as "candidate"; a comparison has a "baseline" too.
    sides: Mapping[str, SideMaterial]
    # For a chosen threshold: the `threshold`, `counts` and `metrics` at others.
    along_thresholds: Callable[[tuple[str, ...]], list[Document]] | None = None

    def figures(self, side: str = "candidate") -> Document:
        figures: Document = self.document.get(side, self.document)
        return figures

    def metrics(self, side: str) -> Document:
        """At the stated prevalence, if there is one."""
        there = self.document["at_prevalence"][0] if self.stated_prevalence else self.document
        metrics: Document = self.figures(side)["metrics"] | there.get(side, there)["metrics"]
        return metrics

    def having(self, metric: str) -> list[str]:
        return [side for side in self.sides if metric in self.figures(side)["metrics"]]

    @property
    def compared(self) -> bool:
        return "baseline" in self.sides

    @property
    def stated_prevalence(self) -> float | None:
        """The one at which charts are drawn. With one class only, there is nothing to reweigh."""
        return stated_prevalence(self.document) if self.has_both_classes else None

    @property
    def has_both_classes(self) -> bool:
        return all(self.document["sample"][name] for name in ("positives", "negatives"))

    @property
    def prevalence(self) -> float:
        """The first one stated, or else the sample's."""
        side = self.having("prevalence")[0]
        return float(self.stated_prevalence or self.figures(side)["metrics"]["prevalence"]["value"])
