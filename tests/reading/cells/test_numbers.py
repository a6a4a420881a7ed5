import math

import pytest

import fourfold as ff


def read(cells, role="score", decimal=None):
    """The number that each cell gives as the only case of a group, which is a missed positive."""
    columns = {"truth": [1] * len(cells), "by": list(range(len(cells))), role: cells}
    if role == "score":
        groups = ff.evaluate(**columns, decimal=decimal).groups
        return [group.curve("roc")["threshold"][-1] for group in groups]
    groups = ff.evaluate(**columns, pred=[0] * len(cells), decimal=decimal).groups
    return [group.counts.fn for group in groups]


@pytest.mark.parametrize(
    ("cells", "role", "decimal", "expected"),
    [
        (["0,7", " .5", "1e-3", "91,5\u00a0%", "−2"], "score", None, [0.7, 0.5, 0.001, 0.915, -2]),
        (["inf", "-Infinity"], "score", None, [math.inf, -math.inf]),
        (["1,200", "2,500", "3"], "score", None, [1.2, 2.5, 3]),
        (["1 200", "1\u202f200,5", "1'200"], "weight", None, [1200, 1200.5, 1200]),
        (["1,200.5", "1,200,000"], "weight", None, [1200.5, 1200000]),
        (["1,200", "3,5"], "weight", None, [1.2, 3.5]),
        (["1.200", "0.632"], "weight", None, [1.2, 0.632]),
        (["1,200", "7"], "count", ".", [1200, 7]),
        (["1.200", "7,0"], "count", ",", [1200, 7]),
        (["1,200"], "weight", ",", [1.2]),
    ],
)
def test_numbers_as_people_write_them(cells, role, decimal, expected):
    assert read(cells, role, decimal) == expected


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (["1,200", "7"], "count"),
        (["1.000", "7"], "count"),
        (["1,200", "2,500"], "cost_fn_column"),
        (["1,200", "3.5"], "score"),
        (["1.200", "3,5"], "score"),
        (["1,234", "950"], "score"),
        (["1,200", "45"], "score"),
        (["1.200", "450"], "cost_fn_column"),
        (["1,200", "1,200,000"], "weight"),
    ],
)
def test_a_mark_that_may_be_for_thousands(cells, role):
    with pytest.raises(ff.InputError, match="decimal="):
        read(cells, role)


@pytest.mark.parametrize(
    ("cell", "role", "decimal"),
    [
        *((cell, "score", None) for cell in ("ND", "1_0", "1,2,3", "12 5", "5 €", "--1")),
        *((cell, "count", None) for cell in ("-1", "2.5", "inf", "1e16")),
        ("-0.1", "weight", None),
        ("0,5", "score", "."),
    ],
)
def test_what_is_refused(cell, role, decimal):
    with pytest.raises(ff.InputError) as refusal:
        read([cell], role, decimal)
    assert refusal.value.code == "bad_number"
