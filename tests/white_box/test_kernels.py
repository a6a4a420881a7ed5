"""Numerical routines that no public call gives alone."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

from tests.documents import load
from tests.stats.test_reference_tables import KEYS, close
from tests.white_box.private import (
    COUNT_METRICS,
    Cases,
    Confidence,
    Design,
    SortedScores,
    Table,
    draw_for_each_bin,
    power,
    thinned,
)


@pytest.mark.parametrize(("bins", "calls"), [(8, 8), (9, 1)])
def test_few_bins_are_drawn_one_at_a_time(bins, calls):
    random, sizes, asked = np.random.default_rng(0), np.arange(bins) ** 3, []
    drawn = draw_for_each_bin(lambda n, p: asked.append(n) or random.binomial(n, p), sizes, 0.4)
    assert drawn.tolist() == np.random.default_rng(0).binomial(sizes, 0.4).tolist()
    assert len(asked) == calls


def test_resampled_cells_behave_like_resampled_rows():
    cases = Cases(np.array([True, False]), score=np.array([1.0, 0]), count=np.array([50.0, 50]))
    rounds = Design().resamples(SortedScores.of(cases), np.array([np.inf, 1, 0]), 4000, seed=0)
    bag, rest = np.hstack([(b.table.tp[1::3], r.table.tp[1::3]) for b, r in rounds])
    assert [bag.mean(), bag.var(), rest.mean()] == pytest.approx([50, 50, 50 / math.e], rel=0.06)


@pytest.mark.parametrize("bound", [0.02, 0.5, 0.8995, 0.999])
def test_the_power_of_an_exact_interval(bound):
    sizes, rate = (
        np.r_[1:300, 12_345, 3_000_000],
        (1 + 9 * bound) / 10 if bound < 0.6 else bound + 5e-4,
    )
    needed = stats.binom.isf(0.025, sizes, bound) + 1
    found = power(sizes.astype(float), rate, bound, Confidence(classic=True))
    assert found == pytest.approx(stats.binom.sf(needed - 1, sizes, rate), abs=1e-9)


def test_the_formula_of_an_interval_agrees_with_the_reference_where_there_is_no_value():
    checked = 0
    for table, family in product(load("reference/tables.json")["tables"], KEYS):
        confidence = Confidence(classic=family == "classic")
        cells = Table.of(*(table[cell] for cell in Table._fields))
        for name, methods in table["intervals"].items():
            (key,) = methods.keys() & KEYS[family]
            if table["estimates"][name] is None and methods[key] is not None:
                with np.errstate(all="ignore"):
                    found = COUNT_METRICS[name].method(confidence).limits(cells, confidence)
                assert list(map(float, found)) == close(methods[key]), (table["name"], name)
                checked += 1
    assert checked


def test_thinning_keeps_the_ends_and_every_spike():
    x = np.linspace(1, 0, 1_000_000)
    y = np.sin(x)
    y[[123_456, 654_321]] = 5, -5
    thin_x, thin_y = thinned(x, y)
    assert len(thin_x) <= 2000
    assert (thin_x[0], thin_x[-1], thin_y.max(), thin_y.min()) == (1, 0, 5, -5)
