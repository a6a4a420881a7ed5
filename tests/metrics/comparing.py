"""Setting what a function gives beside what scikit-learn's does."""

import warnings

import numpy as np

from fourfold import metrics

SHARED = sorted(set(metrics.__all__) - {"specificity_score", "npv_score"})


def outcome(function, arguments, options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*arguments, **options)
        except (ValueError, NotImplementedError):
            return ValueError


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_same(tuple(found.values()), tuple(expected.values()))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray | float):
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12, strict=True)
    else:
        assert found == expected
