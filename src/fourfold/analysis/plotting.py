"""Finding the chart that `result.plot` asks for."""

from contextlib import suppress

from matplotlib.axes import Axes

from fourfold.analysis.curves import kind_of
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.report.charts.drawing import drawn
from fourfold.report.charts.gallery import catalogue, metric_plot
from fourfold.report.material import Material
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.text import quoted

_ALIASES = {"confusion": "matrix", "confusion_matrix": "matrix", "icon_array": "icons"}


def plot(material: Material, name: str, ax: Axes | None) -> Axes:
    plots, kind = catalogue(material), kind_of(name)
    found = plots.get(_ALIASES.get(kind, kind))
    if found is None and "threshold" in plots:
        with suppress(InputError, KeyError):
            found = metric_plot(COUNT_METRICS[find_metric(name).id].id)
    if found is None:
        raise InputError(
            _("This result has no chart {name}.{hint} It has: {kinds}."),
            name=quoted(name),
            hint=suggestion(str(name), plots),
            kinds=", ".join(plots) or "-",
        )
    return drawn(found, material, ax)
