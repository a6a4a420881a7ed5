import matplotlib as mpl
import matplotlib.style
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import fourfold as ff
from tests.report.samples import result


def luminance(color):
    """As WCAG 2 defines it."""
    parts = np.array(to_rgb(color))
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("style", ["dark_background", "default"])
@pytest.mark.parametrize("kind", ["matrix", "icons", "fagan", "roc", "measures"])
def test_every_label_stands_out_from_its_ground(style, kind):
    with mpl.style.context(style):
        ax = result("threshold").plot(kind)
        ax.figure.draw_without_rendering()
    texts = [text for text in ax.findobj(Text) if text.get_text() and text.get_visible()]
    if not ax.axison:
        texts = [text for text in texts if text not in ax.xaxis.findobj() + ax.yaxis.findobj()]
    ground = luminance(ax.figure.get_facecolor()) + 0.05
    ratios = [(luminance(text.get_color()) + 0.05) / ground for text in texts]
    assert min(max(ratio, 1 / ratio) for ratio in ratios) >= 4.5


def test_with_rare_positives_the_reliability_chart_reaches_the_alerts():
    random = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(-random.normal(-8, 2.5, 50_000)))
    evaluation = ff.evaluate(random.random(50_000) < risk, score=risk, threshold=0.2)
    assert evaluation.curve("reliability")["score"].max() < 0.1  # deciles alone stop short
    ax = evaluation.plot("reliability")
    _diagonal, bins, threshold = ax.lines
    assert np.count_nonzero(bins.get_xdata() > threshold.get_xdata()[0]) >= 2
    assert threshold.get_xdata()[0] < ax.get_xlim()[1]


def test_long_names_are_whole_on_a_page_and_apart_in_a_chart():
    names = [f"University hospital of the north, ward {n}, day unit for adults" for n in "AB"]
    evaluation = ff.evaluate([1, 0, 1, 0], [1, 0, 0, 0], by=np.repeat(names, 2))
    page = evaluation.render("html")
    assert [f">{name}</th>" in page for name in names] == [True, True]
    first, second, _all = evaluation.plot("groups").yaxis.get_major_formatter().texts.values()
    assert ("ward A" in first.replace("\n", " "), first != second) == (True, True)
