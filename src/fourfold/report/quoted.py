"""The figures that a report quotes, and those that its Methods paragraph has described."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric

Figure = tuple[Metric, Estimate]


@dataclass
class Quotations:
    quoted: list[Figure] = field(default_factory=list)
    described: list[Figure] = field(default_factory=list)


_quotations = ContextVar[Quotations | None]("quotations", default=None)


@contextmanager
def recording() -> Iterator[Quotations]:
    token = _quotations.set(quotations := Quotations())
    try:
        yield quotations
    finally:
        _quotations.reset(token)


def note_quoted(metric: Metric, estimate: Estimate) -> None:
    if (quotations := _quotations.get()) and not math.isnan(estimate.value):
        quotations.quoted.append((metric, estimate))


def note_described(metric: Metric, estimate: Estimate) -> None:
    if quotations := _quotations.get():
        quotations.described.append((metric, estimate))
