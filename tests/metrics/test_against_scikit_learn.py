"""Each function gives what scikit-learn's does, or refuses what it refuses."""

import inspect
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as theirs

from fourfold import metrics as ours

SHARED = sorted(set(ours.__all__) - {"specificity_score", "npv_score"})
PAIRS = [(0, 1), (False, True), (0.0, 1.0), (-1, 1), (1, 2), (2, 7), ("ham", "spam")]
OPTIONS = {
    "beta": [0.0, 0.5, 2, np.inf],
    "zero_division": ["warn", 0, 1.0, np.nan],
    "adjusted": [False, True],
    "weights": [None, "linear", "quadratic"],
    "replace_undefined_by": [np.nan, 1.0],
    "digits": [2, 4],
    "output_dict": [False, True],
    "target_names": [None, ["a rather long name", "b"]],
    "max_fpr": [None, 0.1, 0.5, 1],
    "drop_intermediate": [False, True],
    "scale_by_half": ["auto", False],
}


def outcome(function, arguments, options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*arguments, **options)
        except ValueError:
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


@st.composite
def calls(draw, name):
    pair, size = draw(st.sampled_from(PAIRS)), draw(st.integers(1, 12))
    parameters = inspect.signature(getattr(ours, name)).parameters

    def values(elements):
        return draw(st.lists(elements, min_size=size, max_size=size))

    first, second = values(st.sampled_from(pair)), values(st.sampled_from(pair))
    if "y_score" in parameters:
        second = values(draw(st.sampled_from([st.integers(-2, 2), st.floats(-1e9, 1e9)])))
    if "y_proba" in parameters:
        second = np.array(values(st.floats(0, 1)))
        second = np.column_stack([1 - second, second]) if draw(st.booleans()) else second
    choices = OPTIONS | {
        "pos_label": [*pair],
        "labels": [None, list(pair), list(pair[::-1]), [pair[1]]],
        "average": ["micro", "macro", "weighted", None] + ["binary"] * ("y_pred" in parameters),
        "normalize": [None, "true", "pred", "all"] if name == "confusion_matrix" else [True, False],
        "sample_weight": [None, values(st.integers(1, 3)), values(st.sampled_from([0, 0.25, 2.5]))],
    }
    options = {
        key: draw(st.sampled_from(choices[key]))
        for key, parameter in parameters.items()
        if key in choices and (parameter.default is parameter.empty or draw(st.booleans()))
    }
    return (draw(st.sampled_from([list, np.array]))(first), second), options


@pytest.mark.parametrize("name", SHARED)
@settings(max_examples=120)
@given(data=st.data())
def test_values_and_types(name, data):
    arguments, options = data.draw(calls(name))
    found = outcome(getattr(ours, name), arguments, options)
    present = {*np.ravel(arguments[0]).tolist(), *np.ravel(arguments[1]).tolist()}
    if name == "confusion_matrix" and present <= {0, 1} and options.get("labels") is None:
        options["labels"] = [0, 1]  # a documented difference
    assert_same(found, outcome(getattr(theirs, name), arguments, options))


@pytest.mark.parametrize("name", SHARED)
def test_signatures(name):
    def described(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [
            # The default of y_proba exists only for a deprecated spelling of it.
            (p.name, p.kind, repr(p.default) if p.name != "y_proba" else "")
            for p in parameters
            if p.default != "deprecated"
        ]

    assert described(ours) == described(theirs)
