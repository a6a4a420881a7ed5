"""What makes `make test-scikit-learn` fail."""

import pytest

from scripts.scikit_learn_suite import faults


@pytest.mark.parametrize(
    ("passed", "failed", "expected"),
    [
        (19, ["test_known[1]"], []),
        (18, ["test_known[1]"], ["Fewer than 95% pass."]),
        (0, [], ["Fewer than 95% pass."]),
        (99, ["test_know"], ["test_know fails, and scikit-learn.md does not list it."]),
    ],
)
def test_faults(passed, failed, expected):
    assert list(faults(["test_any"] * passed, failed, "`test_known`")) == expected
