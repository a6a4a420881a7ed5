"""Reading does not depend on the settings of the process."""

import csv
import decimal

import pytest

import fourfold as ff


@pytest.mark.parametrize("limit", [3, 2**30])
def test_a_long_cell_is_read_and_the_csv_limit_is_never_lowered(write, limit):
    before = csv.field_size_limit(limit)
    try:
        # Python's own limit for a cell is 131,072 characters.
        assert (
            ff.evaluate(data=write("note,truth,pred\n" + "x" * 140_000 + ",1,1\n")).counts.tp == 1
        )
        assert csv.field_size_limit() >= limit
    finally:
        csv.field_size_limit(before)


def test_labels_are_read_alike_at_any_decimal_precision():
    with decimal.localcontext(decimal.Context(prec=2, flags=[])) as context:
        counts = ff.evaluate(["101", "102"], ["101", "101"], positive="101").counts
    assert counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)
    assert not any(context.flags.values())
