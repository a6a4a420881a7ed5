"""Reading neither changes a setting of the process nor depends on one."""

import csv
import decimal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fourfold as ff
from fourfold.data.readers import delimited

# Python's own limit for a cell is 131,072 characters.
LONG_CELL = "note,truth,pred\n" + "x" * 140_000 + ",1,1\n"


@pytest.fixture
def field_limit():
    before = csv.field_size_limit(3)
    yield 3
    csv.field_size_limit(before)


def test_a_read_that_ends_does_not_disturb_one_that_began_later(write, monkeypatch, field_limit):
    path, read_lines, limits = write(LONG_CELL), delimited.read_lines, []
    first_began, second_began = threading.Event(), threading.Event()

    def overlapping(*arguments):
        if first_began.is_set():
            second_began.set()
            first.result(60)
        else:
            first_began.set()
            assert second_began.wait(60)
        limits.append(csv.field_size_limit())
        return read_lines(*arguments)

    monkeypatch.setattr(delimited, "read_lines", overlapping)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(ff.evaluate, data=path)
        assert first_began.wait(60)
        second = pool.submit(ff.evaluate, data=path)
    assert [read.result().counts.tp for read in (first, second)] == [1, 1]
    assert [*limits, csv.field_size_limit()] == [field_limit] * 3


def test_labels_are_read_alike_at_any_decimal_precision():
    with decimal.localcontext(decimal.Context(prec=2, flags=[])) as context:
        counts = ff.evaluate(["101", "102"], ["101", "101"], positive="101").counts
    assert counts == ff.Counts(tp=1, fp=1, fn=0, tn=0)
    assert not any(context.flags.values())
