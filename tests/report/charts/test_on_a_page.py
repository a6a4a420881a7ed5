"""A page draws the usual charts without Matplotlib's ticks, and must look as it would with them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.axes import Axes

import fourfold as ff

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def marks(page):
    """Each text and each stroke of the charts, as its look and its coordinates."""
    found = []
    for svg in re.findall(r"<svg.*?</svg>", page, re.DOTALL):
        for each in ElementTree.fromstring(svg).iter():
            look = [each.tag, each.text, *map(each.get, ("fill", "stroke", "stroke-width"))]
            look += map(each.get, ("font-size", "text-anchor"))
            place = " ".join(each.get(name, "") for name in ("x", "y", "transform"))
            for stroke in each.get("d", "M").split("M")[1:]:
                found.append((repr(look), [*map(float, NUMBER.findall(f"{place} {stroke}"))]))
    return sorted(found, key=lambda mark: mark[0])


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.5, "by": ["north", "a name that takes two lines", "$x$"] * 100},
        {"threshold": 0.2, "score_type": "probability", "prevalence": 0.01, "lang": "fr"},
    ],
)
def test_every_mark_is_where_matplotlib_puts_it(options, wrap):
    random = np.random.default_rng(0)
    score = random.random(300)
    result = ff.evaluate(random.random(300) < score, score=score, **options)
    quick = marks(result.render("html"))
    wrap("make the axes of a chart", lambda real, chart, _kind: real(chart, Axes))
    usual = marks(result.render("html"))

    assert len(usual) > 1000
    assert [look for look, _place in quick] == [look for look, _place in usual]
    places = [np.concatenate([place for _look, place in each]) for each in (quick, usual)]
    np.testing.assert_allclose(*places, atol=0.011)  # a page has two decimals
