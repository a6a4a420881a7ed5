"""STARD's flow diagram. It is laid out in inches from the top, so that its boxes fit their text."""

from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import wrap
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Polygon, Rectangle

from fourfold.core.classifier import Classifier
from fourfold.core.flow import ByTruth, Flow
from fourfold.core.results import SampleData
from fourfold.i18n import N_, _, current_vocabulary
from fourfold.options import table as opt
from fourfold.report.blocks import Chart
from fourfold.report.charts.drawing import WIDE
from fourfold.report.charts.style import INK, MUTED, text
from fourfold.report.names import about, role_title, side_name
from fourfold.report.notation import NO_BREAK, count
from fourfold.report.sections.answer import threshold_sentence
from fourfold.report.sections.indeterminate import POLICIES
from fourfold.report.sections.provenance import which_group

_RESULTS = {
    "positive": N_("Predicted positive"),
    "negative": N_("Predicted negative"),
    "indeterminate": N_("Indeterminate"),
    "scored": N_("With a score"),
}
_POINTS = 8.5
# In inches: a letter's width in the widest usual font, a line's height, and the spaces around.
_LETTER, _LINE, _PADDING, _STEP, _GUTTER, _HEAD, _MARGIN = 0.068, 0.15, 0.06, 0.2, 0.08, 0.06, 0.05
# A page shrinks a wide chart, so this one is drawn larger than it is laid out.
_ZOOM = 1.35
_ACROSS, _WIDEST = WIDE / _ZOOM - 2 * _MARGIN, 2.4


class _Box(NamedTuple):
    left: float
    top: float
    width: float
    lines: Sequence[str]
    # Whether its cases leave the flow. Its text is then a list, and not centred.
    is_aside: bool = False

    @property
    def bottom(self) -> float:
        return self.top + len(self.lines) * _LINE + 2 * _PADDING


_Path = list[tuple[float, float]]


class _Diagram(NamedTuple):
    boxes: list[_Box]
    # Each ends with its head, and points down or to the right.
    arrows: list[_Path]
    notes: list[str]

    @property
    def height(self) -> float:
        return self.boxes[-1].bottom + _PADDING + (len(self.notes) + 0.3) * _LINE


def flow_charts(found: SampleData) -> Iterator[Chart]:
    """One for each classifier. A report on a study has it if not every case was used as it is."""
    for kind, side in zip(("flow", "baseline_flow"), found.overall.performances, strict=False):
        if not (counted := found.flows.get(side.classifier.slot)):
            continue
        flow, title = counted(), _("Flow of the cases")
        diagram = _laid_out(flow, side.classifier, found)
        is_plain = not (flow.left_out or any(each.unknown for each in flow.results.values()))
        is_plain &= "indeterminate" not in flow.results
        yield Chart(
            kind,
            about(side.classifier, title.lower()) if found.overall.compared else title,
            _("STARD's diagram: what became of each case. Dashed boxes leave the flow."),
            partial(_draw, diagram),
            (diagram.height + 2 * _MARGIN) * _ZOOM,
            is_wide=True,
            in_report=current_vocabulary() != "ml" and not is_plain,
        )


def _n(n: int) -> str:
    return f"n{NO_BREAK}={NO_BREAK}{count(n)}"


def _lines(width: float, *texts: str) -> list[str]:
    """A text keeps its indent on every line."""
    letters = int((width - 2 * _PADDING) / _LETTER)
    return [
        line
        for each in texts
        for line in wrap(
            each, letters, subsequent_indent=NO_BREAK * (len(each) - len(each.lstrip()))
        )
    ]


def _sides(cases: ByTruth) -> list[tuple[str, int]]:
    return [(_("Truly positive"), cases.positives), (_("Truly negative"), cases.negatives)]


def _is_one_of_two(found: SampleData) -> bool:
    return found.overall.compared or found.alone is not None


def _reasons(flow: Flow, found: SampleData, no_truth: str) -> Iterator[str]:
    if flow.left_out not in (0, flow.unanswered.total):
        yield _("Left out") + f" ({_n(flow.left_out)})"
    no_result = _("No result from one test or both") if _is_one_of_two(found) else _("No result")
    for reason, cases in (
        (no_result, flow.unanswered),
        (_("Indeterminate on the other test"), flow.set_aside),
    ):
        if cases.total:
            yield f"{reason} ({_n(cases.total)})"
            parts = [*_sides(cases), *[(no_truth, cases.unknown)] * bool(cases.unknown)]
            yield from (f"{NO_BREAK * 3}{name} ({_n(n)})" for name, n in parts)
    if flow.weightless:
        yield _("Weight of zero") + f" ({_n(flow.weightless)})"


def _laid_out(flow: Flow, classifier: Classifier, found: SampleData) -> _Diagram:
    is_late = found.timeline and found.timeline.late
    no_truth = _("No truth, or a late period") if is_late else _("No truth")
    reasons = [*_reasons(flow, found, no_truth)]
    trunk, width = _ACROSS / 2, _WIDEST
    first = _Box(trunk - width / 2, 0, width, _lines(width, _("Cases"), _n(flow.total)))
    boxes, arrows, top = [first], list[_Path](), first.bottom + _STEP
    if reasons:
        left = trunk + 0.3
        lines = _lines(_ACROSS - left, *reasons)
        room = max(map(len, lines)) * _LETTER + 2 * _PADDING
        boxes.append(aside := _Box(left, first.bottom + _STEP / 2, room, lines, True))
        arrows.append(_to_the_side(trunk, aside))
        top = aside.bottom + _STEP / 2
    name = side_name(classifier) if _is_one_of_two(found) else role_title(classifier.slot)
    test = filter(None, (_("Prediction"), name, _n(flow.tested)))
    tested = first._replace(top=top, lines=_lines(width, *test))
    arrows.append([(trunk, first.bottom), (trunk, top)])
    branches, more = _branches(flow, trunk, tested.bottom, no_truth)
    notes = _lines(_ACROSS + 0.3, " ".join(_notes(flow, classifier, found)))
    return _Diagram([*boxes, tested, *branches], [*arrows, *more], notes)


def _to_the_side(trunk: float, box: _Box) -> _Path:
    middle = (box.top + box.bottom) / 2
    return [(trunk, middle), (box.left, middle)]


def _branches(
    flow: Flow, trunk: float, top: float, no_truth: str
) -> tuple[list[_Box], list[_Path]]:
    """A column for each result: its cases, those with no truth, and the truth of the others."""
    every = flow.results.values()
    width = (_ACROSS + _GUTTER) / len(every) - _GUTTER if len(every) > 1 else _WIDEST
    start = 0 if len(every) > 1 else trunk - width / 2
    lefts = [start + at * (width + _GUTTER) for at in range(len(every))]

    def row(top: float, texts: list[list[str]], indent: float = 0) -> list[_Box]:
        lines = [_lines(width - indent, *each) for each in texts]
        tallest = max(map(len, lines))
        return [
            _Box(left + indent, top, width - indent, own + [""] * (tallest - len(own)), indent > 0)
            for left, own in zip(lefts, lines, strict=True)
        ]

    names = [[_(_RESULTS[name]), _n(each.total)] for name, each in flow.results.items()]
    results, fork = row(top + 1.5 * _STEP, names), top + 0.6 * _STEP
    arrows = [
        [(trunk, top), (trunk, fork), (left + width / 2, fork), (left + width / 2, results[0].top)]
        for left in lefts
    ]
    asides, stem, below = [], width / 2, results[0].bottom
    if any(each.unknown for each in every):
        asides, stem = row(below + _STEP / 2, [[no_truth, _n(e.unknown)] for e in every], 0.28), 0.1
        arrows += [_to_the_side(left + stem, box) for left, box in zip(lefts, asides, strict=True)]
        below = asides[0].bottom
    truths = row(below + _STEP, [[_("Truth"), _n(each.known)] for each in every])
    ends = row(
        truths[0].bottom + _STEP,
        [[t for name, n in _sides(e) for t in (name, _n(n))] for e in every],
    )
    for above, under, at in ((results, truths, stem), (truths, ends, width / 2)):
        arrows += [[(left + at, above[0].bottom), (left + at, under[0].top)] for left in lefts]
    return [*results, *asides, *truths, *ends], arrows


def _notes(flow: Flow, classifier: Classifier, found: SampleData) -> Iterator[str]:
    """What the numbers are of. A chart is handed on alone, so they are part of it."""
    yield from which_group(found.overall.slice)
    if truth := role_title("truth"):
        yield _("{role}: {details}.").format(role=_("Truth"), details=truth)
    if classifier.is_cut and "positive" in flow.results:
        yield threshold_sentence(classifier)
    if found.indeterminate and "indeterminate" in flow.results:
        policy = _(POLICIES[found.indeterminate.policy])
        yield _('Indeterminate results follow the policy "{policy}".').format(policy=policy)
    ledger = None if found.overall.slice.group.dimensions else found.ledger
    if ledger and (doubtful := (ledger.cases or ledger).doubtful_truths):
        yield _("A doubtful truth counts as missing ({n}).").format(n=_n(doubtful))
    if ledger and ledger.join and (unmatched := ledger.rows - ledger.join.matched):
        sentence = _("A row that is in only one of the two files lacks what the other has ({n}).")
        yield sentence.format(n=_n(unmatched))
    if opt.WEIGHT in found.settings:
        yield _("The numbers are not weighted.")
    if clusters := found.overall.size.clusters:
        sentence = _("The numbers count results. Those that were used come from clusters ({n}).")
        yield sentence.format(n=_n(clusters))


def _draw(diagram: _Diagram, ax: Axes) -> None:
    ax.set_axis_off()
    ax.set(xlim=(0, _ACROSS), ylim=(diagram.height, 0))
    pen: dict[str, Any] = {"linewidth": 0.8, "clip_on": False, "in_layout": False}

    def write(x: float, top: float, lines: Sequence[str], **style: Any) -> None:
        for at, line in enumerate(lines):
            # An SVG drops the spaces that start a line.
            indent = (len(line) - len(line.lstrip())) * _LETTER * 0.7
            look = text(fontsize=_POINTS * _ZOOM, va="baseline", in_layout=False) | style
            ax.text(x + indent, top + (at + 0.76) * _LINE, line.strip(), **look)

    for box in diagram.boxes:
        outline = Rectangle((box.left, box.top), box.width, box.bottom - box.top, fill=False)
        outline.update(pen | {"edgecolor": INK, "linestyle": (0, (3, 2)) if box.is_aside else "-"})
        ax.add_patch(outline)
        x, side = (_PADDING, "left") if box.is_aside else (box.width / 2, "center")
        write(box.left + x, box.top + _PADDING, box.lines, ha=side)
    for path in diagram.arrows:
        ax.plot(*zip(*path, strict=True), color=INK, solid_capstyle="butt", **pen)
        (x, y), half = path[-1], _HEAD / 2.4
        base = [(x - _HEAD, y - half), (x - _HEAD, y + half)]
        if path[-2][0] == x:
            base = [(x - half, y - _HEAD), (x + half, y - _HEAD)]
        ax.add_patch(Polygon([(x, y), *base], color=INK, linewidth=0, in_layout=False))
    write(0, diagram.boxes[-1].bottom + _PADDING, diagram.notes, color=MUTED, fontsize=8 * _ZOOM)
