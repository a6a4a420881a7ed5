"""`to_frame` and `to_flat_dict`."""

import re
import sys

import narwhals as nw
import pandas as pd
import pyarrow as pa
import pytest

import fourfold as ff
from tests.documents import SMEAR
from tests.results import choice, comparison, evaluation, plan

COLUMNS = ["classifier", "prevalence", "metric", "value", "low", "high", "method"]


@pytest.mark.parametrize("make", [evaluation, comparison, choice, plan])
def test_every_result_has_the_same_columns_and_plain_flat_names(make):
    frame, flat = make().to_frame(), make().to_flat_dict()
    assert list(frame.columns) == COLUMNS
    assert not frame.duplicated(COLUMNS[:3]).any()
    assert all(re.fullmatch(r"[\w./-]+", name) and type(flat[name]) is float for name in flat)
    assert [type(each) for each in (make().cautions, make().requirements)] == [tuple, tuple]


@pytest.mark.parametrize("backend", ["pandas", "polars", "arrow"])
def test_rows_by_hand(backend):
    native = comparison(by="site", prevalence=0.2).to_frame(backend)
    assert type(native).__module__.startswith(backend.replace("arrow", "pyarrow"))
    frame = nw.from_native(native)
    assert frame.columns == ["classifier", "site", *COLUMNS[1:]]

    def values(metric, *conditions):
        rows = frame.filter(nw.col("metric") == metric, *conditions)
        return dict(rows.select("classifier", "value").rows())

    assert values("recall", nw.col("site").is_null()) == {
        "new": 0.75,
        "old": 0.375,
        "new - old": 0.375,
    }
    assert values("precision", nw.col("site") == "north", nw.col("prevalence") == 0.2) == (
        pytest.approx({"new": 0.5, "old": 0.2, "new - old": 0.3})
    )


def test_groups_cannot_be_taken_for_the_whole_or_for_another_column():
    by = {"value": ["a/b", "a/b", "a?b", "a?b", None, None]}
    result = ff.evaluate([1, 0] * 3, [1, 0, 0, 0, 1, 1], by=by)
    recall = result.to_frame().query("metric == 'recall'")
    assert recall.value_group.fillna("all").tolist() == ["all", "a/b", "a?b", ""]
    flat = result.to_flat_dict()
    assert [flat[name] for name in flat if name.endswith("/recall")] == [1, 0, 1]


def test_flat_names():
    flat = comparison(by="site", prevalence=0.2).to_flat_dict()
    assert (flat["candidate/tp"], flat["difference/recall"]) == (6, 0.375)
    assert flat["site/north/at_prevalence_0.2/baseline/precision"] == pytest.approx(0.2)
    smear = ff.from_counts(**SMEAR).to_flat_dict()
    assert [smear["recall"], smear["recall_low"]] == pytest.approx([0.95, 0.910421851861224])
    assert "precision" not in ff.from_counts(tp=0, fp=0, fn=1, tn=1).to_flat_dict()
    assert choice().to_flat_dict().keys() >= {"threshold", "cost", "cost_on_new_data"}


def test_at_another_prevalence_only_what_holds_there_is_given():
    part = ff.from_counts(**SMEAR).at_prevalence(0.01)
    values = part.to_frame().set_index("metric").value
    for found in (values, part.to_flat_dict()):
        shown = [found[name] for name in ("precision", "recall", "prevalence")]
        assert shown == pytest.approx([0.14795081967213125, 0.95, 0.01])


def test_the_library_is_the_first_one_installed(monkeypatch):
    assert isinstance(plan().to_frame(), pd.DataFrame)
    pa.table(pd.DataFrame({"a": [1]}))  # Arrow looks for pandas only once, and must find it.
    for library in ("pandas", "polars"):
        monkeypatch.setitem(sys.modules, library, None)
    assert type(plan().to_frame()).__name__ == "Table"
    with pytest.raises(ff.InputError, match="needs polars"):
        plan().to_frame("polars")
