from itertools import product

import numpy as np
import pytest
from scipy import stats

from tests.white_box.private import one_rate_p


def test_large_counts_give_pearsons_test():
    trials = np.array([10, 10, 5, 3]) * 10**9
    hits = 0.8 * trials + [0, 150_000, -60_000, 20_000]
    p = stats.chi2_contingency([hits, trials - hits]).pvalue
    assert one_rate_p(hits, trials, np.zeros(4, int)) == pytest.approx(p, 0.01)


def test_each_group_has_its_own_rate():
    hits, trials = np.array([900, 905, 500, 510]), np.full(4, 1000)
    assert one_rate_p(hits, trials, np.array([0, 0, 1, 1])) > 0.5
    assert one_rate_p(hits, trials, np.array([0, 1, 0, 1])) < 1e-9


@pytest.mark.parametrize("trials", [(2, 98), (1, 100), (1, 5000), (10, 200), (30, 30)])
@pytest.mark.parametrize("expected", [1, 4])
def test_rare_misses_in_uneven_rows_seldom_seem_to_disagree(trials, expected):
    """The exact chance, over all the tables with up to 15 misses in a row."""
    misses = np.array(list(product(*(range(min(n, 15) + 1) for n in trials))))
    chances = stats.binom.pmf(misses, trials, expected / sum(trials)).prod(axis=1)
    p = np.array([one_rate_p(each, np.array(trials), np.zeros(2, int)) for each in misses])
    assert chances[p < 0.005].sum() < 0.005
