"""The cells and blocks that a report is made of. Their text is plain: writers escape it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from fourfold.core.estimate import Estimate
from fourfold.core.metric import Metric
from fourfold.report import notation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Count:
    """A number of cases, or a sum of weights, with a note to set below it."""

    value: float
    note: str = ""

    def __str__(self) -> str:
        return notation.count(self.value) + (f"\n{self.note}" if self.note else "")


@dataclass(frozen=True)
class OutOf:
    part: float
    whole: float

    def __str__(self) -> str:
        return f"{notation.count(self.part)}/{notation.count(self.whole)}"


@dataclass(frozen=True)
class StatedShare:
    value: float

    def __str__(self) -> str:
        return notation.stated(self.value)


@dataclass(frozen=True)
class PValue:
    value: float

    def __str__(self) -> str:
        return notation.p_value(self.value)


@dataclass(frozen=True)
class Value:
    """An estimate's value, which rounding keeps on its side of each of `apart_from`."""

    metric: Metric
    estimate: Estimate
    apart_from: tuple[float, ...] = ()

    def __str__(self) -> str:
        return notation.value_of(self.metric, self.estimate, self.apart_from)


def without_limits(estimate: Estimate) -> Estimate:
    """For a value that stands alone, and so needs no more places to tell them apart."""
    return Estimate(estimate.value, reason=estimate.reason)


@dataclass(frozen=True)
class Interval:
    metric: Metric
    estimate: Estimate
    apart_from: tuple[float, ...] = ()
    unit: bool = True
    # Of a note below the table.
    mark: str = ""

    def __str__(self) -> str:
        return notation.interval(self.metric, self.estimate, self.apart_from, self.unit) + self.mark


@dataclass(frozen=True)
class ValueAndInterval:
    metric: Metric
    estimate: Estimate
    separator: str = " "
    apart_from: tuple[float, ...] = ()

    def __str__(self) -> str:
        limits = notation.interval(self.metric, self.estimate, self.apart_from, unit=False)
        value = notation.value_of(self.metric, self.estimate, self.apart_from)
        return f"{value}{self.separator}({limits})" if limits else value


Cell = str | Count | OutOf | StatedShare | PValue | Value | Interval | ValueAndInterval


Tone = Literal["title", "plain", "lead", "detail", "pass", "fail", "open", "doubt"]


@dataclass(frozen=True)
class Sentence:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Item:
    """An entry of a list."""

    text: str


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. A line break in a cell sets a note below its text."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # One letter for each column: l or r.
    align: str
    # A compact table may be laid out in two halves, side by side.
    kind: Literal["plain", "matrix", "compact", "explained"] = "plain"
    # A terminal, being narrow, shows the columns from this one on in a second table.
    split_at: int | None = None

    @property
    def texts(self) -> list[list[str]]:
        return [[str(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Code:
    text: str
    # A command to run next, which only a terminal shows.
    is_advice: bool = False


@dataclass(frozen=True)
class Chart:
    kind: str
    title: str
    caption: str
    draw: Callable[["Axes"], None]
    # In inches.
    height: float = 3.5
    # Otherwise it is drawn only when it is asked for.
    in_report: bool = True
    # It takes the whole width of a page, where the others take half.
    is_wide: bool = False
    # Whether only `style.frame` and `style.ticks` set up its axes, which a page draws quicker.
    has_plain_axes: bool = False


@dataclass(frozen=True)
class Explorer:
    """A slider: for each of its stops, a label and blocks of the same shape."""

    name: str
    label: str
    labels: Sequence[str]
    frames: Sequence[Sequence[Sentence | Table]]
    start: int
    note: str


# Text and Markdown leave out the last three, and only a page has sliders.
Block = Sentence | Item | Table | Code | Chart | Explorer


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]
    # A terminal has no room for a title that the content makes needless.
    needs_title: bool = False
