"""Each slice beside the cases outside it."""

from matplotlib.axes import Axes

from fourfold.i18n import _
from fourfold.questions.slices.analysis import SlicesData
from fourfold.report.charts import style
from fourfold.report.charts.intervals import dots
from fourfold.report.names import name_of


def slices(found: SlicesData, labels: list[str], ax: Axes) -> None:
    """With no slice, it has the overall figures."""
    if not found.slices:
        rows = [each.overall for each in found.reach]
        refs = [row.ref for row in rows]
        dots(ax, found, [*map(name_of, refs)], {"": [row.estimate for row in rows]}, refs)
        return
    series = {
        _("In the slice"): [each.row.estimate for each in found.slices],
        _("Elsewhere"): [each.rest.estimate for each in found.slices],
    }
    dots(ax, found, labels, series, [each.row.ref for each in found.slices])
    style.legend(ax)
