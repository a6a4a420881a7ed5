import math

import numpy as np
import pytest

import fourfold as ff

THREE_QUARTERS, HALF = ff.Estimate(0.75, 0.3, 0.95, "wilson"), ff.Estimate(0.5, 0.2, 0.8, "wilson")


def test_it_compares_as_its_value():
    assert 0.7 < THREE_QUARTERS <= 0.75
    assert np.float64(0.8) > THREE_QUARTERS >= HALF
    assert not THREE_QUARTERS > 0.75
    assert THREE_QUARTERS == 0.75 != HALF
    assert ff.Estimate(0.75) == pytest.approx(0.7500001)
    assert max(HALF, THREE_QUARTERS) is sorted([THREE_QUARTERS, 0.6, HALF])[-1] is THREE_QUARTERS


def test_what_is_undefined_satisfies_nothing():
    undefined = ff.from_counts(tp=0, fp=0, fn=1, tn=1).precision
    assert [undefined > 0, undefined <= 1, undefined == 0] == [False] * 3


def test_arithmetic_gives_plain_numbers():
    a, b = THREE_QUARTERS, HALF
    found = [a + b, 1 - a, a - b, 100 * a, a / b, 3 / a, b**2, 4**b, -a, abs(a), a % b, sum([a, b])]
    assert found == [1.25, 0.25, 0.25, 75, 1.5, 4, 0.25, 2, -0.75, 0.75, 0.25, 1.25]
    assert {type(each) for each in found} == {float}
    assert [round(a, 1), round(a), int(a), math.ceil(a), np.mean([a, b])] == [0.8, 1, 0, 1, 0.625]
    assert (a * np.array([4, 8])).tolist() == [3, 6]


def test_two_estimates_are_equal_only_in_every_field():
    wider, same = ff.Estimate(0.5, 0.1, 0.9, "wilson"), ff.Estimate(0.5, 0.2, 0.8, "wilson")
    assert same == HALF != wider
    assert len({HALF, same, wider, ff.Difference(0.5, 0.2, 0.8, "wilson")}) == 3
    assert ff.Difference(0.5, p=0.1) != ff.Difference(0.5, p=0.2)
    assert ff.Estimate.undefined("no_cases") == ff.Estimate.undefined("no_cases")
