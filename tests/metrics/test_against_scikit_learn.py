"""Each function gives what scikit-learn's does, or refuses what it refuses."""

import inspect
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as theirs

from fourfold import metrics as ours
from tests.metrics.comparing import SHARED, assert_same, outcome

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
    "k": [1, 2],
    "scale_by_half": ["auto", False],
}


# Strategies are built once, since Hypothesis checks each new one before it draws from it.
@cache
def lists_of(elements, size):
    return st.lists(elements, min_size=size, max_size=size)


@cache
def below(count):
    return st.integers(0, count - 1)


SCORES = [st.integers(-2, 2), st.floats(-1e9, 1e9)]
WEIGHTS = [None, st.integers(1, 3), st.sampled_from([0, 0.25, 2.5])]
PROBABILITIES = st.floats(0, 1)


@st.composite
def calls(draw, name, parameters):
    def one_of(choices):
        return choices[draw(below(len(choices)))]

    def values(elements):
        return draw(lists_of(elements, size))

    def labels():
        return [pair[position] for position in values(below(2))]

    pair, size = one_of(PAIRS), one_of(range(1, 13))
    first = labels()
    if "y_score" in parameters:
        second = values(one_of(SCORES))
    elif "y_proba" in parameters:
        second = np.array(values(PROBABILITIES))
        second = np.column_stack([1 - second, second]) if draw(st.booleans()) else second
    elif name == "auc":
        first, second = sorted(values(SCORES[0]), reverse=draw(st.booleans())), values(SCORES[0])
    else:
        second = labels()
    choices = OPTIONS | {
        "pos_label": [*pair],
        "labels": [None, list(pair), list(pair[::-1]), [pair[1]]],
        "average": ["micro", "macro", "weighted", None] + ["binary"] * ("y_pred" in parameters),
        "normalize": [None, "true", "pred", "all"] if name == "confusion_matrix" else [True, False],
        "sample_weight": WEIGHTS,
    }
    if name == "jaccard_score":
        choices["zero_division"] = ["warn", 0, 1.0]
    options = {
        key: one_of(choices[key])
        for key, parameter in parameters.items()
        if key in choices and (parameter.default is parameter.empty or draw(st.booleans()))
    }
    if options.get("sample_weight") is not None:
        options["sample_weight"] = values(options["sample_weight"])
    return (one_of([list, np.array])(first), second), options


CALLS = {name: calls(name, inspect.signature(getattr(ours, name)).parameters) for name in SHARED}


@pytest.mark.parametrize("name", SHARED)
@settings(max_examples=120)
@given(data=st.data())
def test_values_and_types(name, data):
    arguments, options = data.draw(CALLS[name])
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
