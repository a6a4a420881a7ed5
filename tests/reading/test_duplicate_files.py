"""A copy of a file is not more cases."""

import shutil

import pytest

import fourfold as ff
from tests.reading.containers import FILES

CASES = {"id": [1, 2, 3], "truth": [1, 0, 1], "pred": [1, 0, 0]}


@pytest.mark.parametrize("name", ["a.csv", "a.txt.gz", "a.parquet", "a.jsonl", "a.xlsx"])
def test_a_copy_among_many_files(tmp_path, name):
    paths = [tmp_path / f"{rank}{name}" for rank in range(12)]
    for rank, path in enumerate(paths):
        FILES[name](CASES | {"id": [rank, 20, 30]}, path)
    assert ff.evaluate(data=paths).counts == ff.Counts(tp=12, fp=0, fn=12, tn=12)
    shutil.copy(paths[3], paths[10])
    with pytest.raises(ff.InputError, match=f"10{name}.* same as .*3{name}") as raised:
        ff.evaluate(data=paths)
    assert raised.value.code == "counted_twice"


def test_long_files_of_one_size_that_differ_in_one_cell(write):
    rows = "1,1\n0,0\n" * 20_000
    paths = [write(f"truth,pred\n{rows}1,{n}\n{rows}", f"{n}.csv") for n in (0, 1)]
    assert ff.evaluate(data=paths).counts == ff.Counts(tp=80_001, fp=0, fn=1, tn=80_000)
    with pytest.raises(ff.InputError, match="byte for byte"):
        ff.evaluate(data=[*paths, write(paths[0].read_bytes(), "copy.csv")])


def test_exports_with_no_rows_may_be_alike(write):
    paths = [write("truth,pred\n" + "1,1\n0,0\n" * (day == 0), f"{day}.csv") for day in range(3)]
    assert ff.evaluate(data=paths).counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)


@pytest.mark.parametrize("large", [True, False])
def test_in_a_join(write, treat_as_large, large):
    treat_as_large(large)
    answers = [write("id,pred\n1,1\n2,0\n", name) for name in ("a.csv", "b.csv")]
    with pytest.raises(ff.InputError, match="byte for byte"):
        ff.evaluate(data=answers, truth_file=write("id,truth\n1,1\n2,0\n"), id="id")
