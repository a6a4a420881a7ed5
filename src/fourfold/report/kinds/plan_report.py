"""The report on the size of a study."""

from collections.abc import Iterator

from fourfold.core.estimate import Estimate
from fourfold.core.findings import PlanData
from fourfold.core.sample import WHOLE
from fourfold.i18n import _
from fourfold.report import shapes
from fourfold.report.outline import Outline, Row
from fourfold.report.sections.study_size import plan_section

_SIZES = ("positives", "negatives", "total")


def _body(found: PlanData) -> shapes.Body:
    return {
        "positives": found.positives,
        "negatives": found.negatives,
        "total": found.total,
        "goals": found.goals,
    }


def _rows(found: PlanData, _only_at: float | None) -> Iterator[Row]:
    for goal in found.goals:
        estimate = Estimate(goal.expected, goal.low, goal.high, "planned")
        yield Row(None, None, WHOLE, found.prevalence, goal.metric, estimate)


OUTLINE = Outline[PlanData](
    title=lambda _found: _("Size of a study"),
    body=_body,
    brief=lambda found: [plan_section(found)],
    full=lambda found, _interactive: [plan_section(found)],
    charts=lambda _found: [],
    rows=_rows,
    flat=lambda found, _only_at: {name: float(getattr(found, name)) for name in _SIZES},
)
