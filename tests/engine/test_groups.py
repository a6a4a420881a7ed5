import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fourfold as ff
from tests.documents import figures, validate
from tests.reading.containers import sources


def sites(found, missed, **options):
    """Positives only: those found and those missed at each site."""
    size = len(found)
    columns = [1] * 2 * size, [1] * size + [0] * size
    return ff.evaluate(*columns, count=[*found, *missed], by=[*range(size)] * 2, **options)


def keys(by):
    return [group.key["group"] for group in ff.evaluate([1] * len(by), [1] * len(by), by=by).groups]


def test_keys_are_sorted_and_spellings_merged():
    assert keys(["b", None, "NA", "É", "e ", "É", " ", "a"]) == ["a", "b", "É", "NA", None]
    assert keys([10.0, 2.0, np.nan]) == keys(["10", "2.0", ""]) == ["2", "10", None]
    assert keys(["1.10", "1.1", "01"]) == ["01", "1.1", "1.10"]


def test_every_container_gives_the_same_groups(tmp_path):
    columns = {
        "truth": [1, 0, 1, 0, 1, 0],
        "pred": [1, 0, 0, 1, 1, 0],
        "region": ["NA", "EU", None, "NA", "EU", "EU"],
        "year": [2020, 2020, 2021, None, 2021, 2021],
        "id": ["a", "a", "b", "c", "d", "d"],
        "w": [1.5, 2.0, 1.0, 1.0, 3.0, 1.0],
    }
    by = {name: columns[name] for name in ("region", "year")}
    result = ff.evaluate(
        columns["truth"], columns["pred"], by=by, weight=columns["w"], cluster=columns["id"]
    )
    assert [tuple(group.key.values()) for group in result.groups] == [
        *(("EU", "2020"), ("EU", "2021"), ("NA", "2020"), ("NA", None), (None, "2021"))
    ]
    assert sum(group.counts for group in result.groups) == result.counts
    for name, data in sources(columns, tmp_path):
        found = ff.evaluate(data=data, by=list(by), weight="w", cluster="id")
        assert figures(found) == figures(result), name


def test_a_series_or_a_frame_names_its_groups():
    frame = pd.DataFrame({"site": ["a", "b"], "sex": ["f", "f"]})
    assert ff.evaluate([1, 0], [1, 0], by=frame.site).groups[0].key == {"site": "a"}
    for by in (frame, [frame.site, frame.sex]):
        assert ff.evaluate([1, 0], [1, 0], by=by).groups[1].key == {"site": "b", "sex": "f"}


def test_a_caution_only_where_chance_cannot_explain_the_gap():
    unlucky = sites([90, 88, 3], [10, 12, 2]).to_dict()
    assert (unlucky["weakest"], unlucky["gaps"]) == ({"recall": {"group": "2"}}, [])
    weak = validate(sites([90, 60, 1, 91], [10, 40, 1, 9]).to_dict())
    assert weak["weakest"]["recall"] == {"group": "2"}
    assert weak["gaps"] == [{"metric": "recall", "key": {"group": "1"}}]
    codes = [[c["code"] for c in document["cautions"]] for document in (unlucky, weak)]
    assert ["group_gap" in found for found in codes] == [False, True]


def test_many_alike_groups_stay_readable_and_raise_no_caution():
    missed = np.random.default_rng(0).binomial(30, 0.1, 200)
    result = sites(30 - missed, missed, require_each="recall>=0.9")
    assert result.to_dict()["gaps"] == []
    assert len(str(result).splitlines()) < 150
    assert "20 weakest of 200 groups" in str(result)


def test_a_group_where_the_model_never_answered_does_not_pass_unseen():
    options = {"by": ["a", "b"], "require_each": "recall.value>=0.5", "missing": "drop"}
    with pytest.warns(ff.RowsLeftOutWarning):
        result = ff.evaluate([1, 1], score=[0.9, None], cost_fn_column=[1, 1], **options)
    assert [r["outcome"] for r in validate(result.to_dict())["requirements"]] == ["pass", "no_data"]


def test_the_limit_on_groups():
    ones = np.ones(10_001)
    assert len(ff.evaluate(ones[1:], ones[1:], by=np.arange(10_000)).groups) == 10_000
    for by in (np.arange(10_001), [np.arange(10_001) % 100, np.arange(10_001) // 100]):
        with pytest.raises(ff.InputError, match="10,000 groups"):
            ff.evaluate(ones, ones, by=by)


def test_a_number_is_one_group_however_it_is_written():
    by = ["1", "1,0", "1.0", "1,5", "1.5", "1.10", "1.1"]
    groups = ff.evaluate([1] * 7, [1] * 7, by=by).groups
    assert [group.counts.tp for group in groups] == [3, 1, 1, 2]


@pytest.mark.parametrize(("size", "bound"), [(10, 0.95), (30, 0.99), (200, 0.9)])
def test_among_twelve_groups_a_failure_takes_an_exact_test(size, bound):
    for missed in range(0, size // 2, max(size // 40, 1)):
        options = {"require_each": f"recall>={bound}", "allow_unproven": True}
        result = sites([size - missed] + [size] * 11, [missed] + [0] * 11, **options)
        assert result.passed == (stats.binom.cdf(size - missed, size, bound) > 0.025 / 12), missed


def test_the_weakest_group_is_tested_even_when_others_are_more_clearly_low():
    document = sites([2, *[600] * 6, 50_000], [18, *[400] * 6, 500]).to_dict()
    assert {"metric": "recall", "key": {"group": "0"}} in document["gaps"]


def test_groups_are_shown_at_the_stated_prevalence():
    columns = {"truth": [1, 1, 0, 0] * 2, "pred": [1, 0] * 4, "site": [*"aaaabbbb"]}
    counts = [90, 10, 10, 90, 80, 20, 20, 80]
    text = str(ff.evaluate(data=columns | {"n": counts}, count="n", by="site", prevalence=0.01))
    # 0.9 x 0.01 / (0.009 + 0.1 x 0.99), and 0.008 / (0.008 + 0.2 x 0.99).
    assert ("8.3%" in text, "3.9%" in text) == (True, True)


@pytest.mark.parametrize(("found", "gaps"), [(100, ["a"]), (176, [])])
def test_a_weighted_group_has_a_gap_only_beyond_chance(found, gaps):
    """Beside 90% elsewhere, 100 of 200 is 19 standard errors lower, and 176 of 200 under one."""
    count = [found, 200 - found, 500, *[1800, 200, 500] * 3]
    rows = {"by": np.repeat([*"abcd"], 3), "weight": np.tile([2, 2, 5], 4), "count": count}
    document = ff.evaluate([1, 1, 0] * 4, [1, 0, 0] * 4, **rows).to_dict()
    assert [level for gap in document["gaps"] for level in gap["key"].values()] == gaps
