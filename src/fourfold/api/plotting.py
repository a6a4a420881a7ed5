"""Finding the chart that `result.plot` or `result.save` asks for."""

from contextlib import suppress

from matplotlib.axes import Axes

from fourfold.core.findings import ResultData, SampleData
from fourfold.engine.curves import kind_of
from fourfold.engine.rules import ref_of
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.report.blocks import Chart
from fourfold.report.charts.drawing import as_file, drawn
from fourfold.report.charts.gallery import metric_chart
from fourfold.report.outline import outline_of
from fourfold.stats.registry import COUNT_METRICS, find_metric
from fourfold.text import quoted

_ALIASES = {"confusion": "matrix", "confusion_matrix": "matrix", "icon_array": "icons"}
_ALIASES |= {"nomogram": "fagan"}


def plot(found: ResultData, name: str, ax: Axes | None) -> Axes:
    return drawn(_chart(found, name), ax)


def picture(found: ResultData, name: str, format: str) -> bytes:
    return as_file(_chart(found, name), format)


def _chart(found: ResultData, name: str) -> Chart:
    charts = {chart.kind: chart for chart in outline_of(found).charts(found)}
    chart = charts.get(_ALIASES.get(kind_of(name), kind_of(name)))
    if chart is None and "threshold" in charts and isinstance(found, SampleData):
        with suppress(InputError, KeyError):
            chart = metric_chart(found, ref_of(COUNT_METRICS[find_metric(name).id], found.settings))
    if chart is None:
        raise InputError(
            _("This result has no chart {name}.{hint} It has: {kinds}."),
            "unknown_chart",
            name=quoted(name),
            hint=suggestion(str(name), charts),
            kinds=", ".join(charts) or "-",
        )
    return chart
