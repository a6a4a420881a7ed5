"""pandas columns pair by position, unless their ids say otherwise."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff

IDS, SHUFFLED, FRESH = [10, 11, 12], [12, 10, 99], pd.RangeIndex(3)
DAYS = pd.date_range("2024-01-01", periods=4)


def series(index, values=(1, 1, 0)):
    return pd.Series(values, index=index)


def pairs(*ids):
    return pd.MultiIndex.from_tuples([("a", each) for each in ids])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (IDS, SHUFFLED),
        (IDS, [11, 12, 13]),
        (IDS, [12.0, np.nan, 7.5]),
        (IDS, pd.CategoricalIndex(SHUFFLED)),
        (pd.CategoricalIndex(["a", "b", "c"]), pd.CategoricalIndex(["b", "a", None])),
        (pd.Index([1, None, 2], dtype="Int64"), pd.Index([2, None, 3], dtype="Int64")),
        (["a", 1, None], [1, "b", (2, 3)]),
        ([7, 7, 8], [7, 8, 9]),
        (pairs(1, 2, None), pairs(2, 1, 4)),
        (DAYS[:3], DAYS[1:]),
        (FRESH, [2, 0, 1]),
        (FRESH.rename("id"), [2, 0, 9]),
        (pd.RangeIndex(1, 4), [2, 1, 9]),
    ],
)
def test_shared_ids_out_of_line(first, second):
    for truth, pred in ((first, second), (second, first)):
        with pytest.raises(ff.InputError, match="another order") as caught:
            ff.evaluate(series(truth), series(pred))
        assert (caught.value.code, caught.value.option) == ("misaligned_columns", "pred")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FRESH, [2, 0, 9]),
        (FRESH, [1, 1, 0]),
        (IDS, [10, 11, 99]),
        (IDS, ["a", "b", "c"]),
        (IDS, DAYS[:3]),
        (IDS, pairs(11, 10, 12)),
        (pairs(1, 2, 3), pd.MultiIndex.from_product([["a"], [2, 1, 3], [0]])),
        ([np.nan, 1, 2], [3, np.nan, 2]),
        ([7, 7, 8], [7, 7, 9]),
    ],
)
def test_paired_by_position(first, second):
    for truth, pred in ((first, second), (second, first)):
        counts = ff.evaluate(series(truth), series(pred, [1, 0, 0])).counts
        assert (counts.tp, counts.fp, counts.fn, counts.tn) == (1, 0, 1, 1)


def test_any_two_columns_are_checked():
    ids, shuffled = series(IDS), series(SHUFFLED)
    frame = pd.DataFrame({"truth": ids, "pred": ids})
    for options in (
        {"truth": series(FRESH), "pred": ids, "weight": shuffled},
        {"truth": series(FRESH), "pred": series(FRESH.rename("id")), "by": series([2, 0, 9])},
        {"truth": ids.to_frame(), "score": shuffled.to_frame()},
        {"truth": ids, "pred": ids, "by": shuffled.to_frame("site")},
        {"data": frame, "pred": shuffled},
        {"data": frame, "by": shuffled},
        {"data": {"truth": ids, "pred": shuffled}},
    ):
        with pytest.raises(ff.InputError, match="another order"):
            ff.evaluate(**options)
