import numpy as np
import pytest

import fourfold as ff
from tests.reading.containers import sources

WOMEN, MEN = "F,A,10,2,1,50\nF,B,5,3,2,40\n", "M,A,1,2,3,4\nM,B,5,6,7,8\n"
HEADER = "sex,site,tp,fp,fn,tn\n"


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("F,x,15,5,3,90\n" + WOMEN, 2),
        (WOMEN + "Total,,15,5,3,91\n", 4),
        ("F,A,1,2,3,4\nTotal :,,1,2,3,4\n", 3),
        (WOMEN + "Total north,,15,5,3,90\n" + MEN, 4),
        (WOMEN + "F,Tous,15,5,3,90\n" + MEN + "M,Tous,6,8,10,12\n", 4),
        (WOMEN + ",,15,5,3,90\n" + MEN + ",,6,8,10,12\n", 4),
        (WOMEN + MEN + "All,A,11,4,4,54\nAll,B,10,9,9,48\n", 6),
        ("Ensemble,,15,5,3,90\n" + WOMEN + "young,,7,1,1,30\nold,,8,4,2,60\n", 2),
    ],
)
def test_a_total_among_tables_of_counts(write, rows, line):
    with pytest.raises(ff.InputError, match=f"line {line}: this row is a total"):
        ff.evaluate(data=write(HEADER + rows))


def test_a_total_in_a_file_of_its_own(write):
    paths = [write(HEADER + WOMEN), write(HEADER + "Total,,15,5,3,90\n", "b.csv")]
    with pytest.raises(ff.InputError, match=r'b\.csv", line 2'):
        ff.evaluate(data=paths)


@pytest.mark.parametrize("name", ["ALL", "ensemble", "total PSA", "Subtotal"])
def test_a_name_alone_is_no_total(write, name):
    assert ff.evaluate(data=write(f"{HEADER}{WOMEN}F,{name},1,2,3,4\n")).counts.total == 123


def test_totals_among_counted_rows(write):
    rows = "site,truth,pred,n\na,1,1,3\na,0,0,4\nb,1,1,1\n{0},1,1,4\n{0},0,0,{1}\n"
    with pytest.raises(ff.InputError, match="line 5: this row is a total"):
        ff.evaluate(data=write(rows.format("Total", 4)), count="n")
    assert ff.evaluate(data=write(rows.format("Total", 5)), count="n").counts.total == 17


def test_a_total_is_not_swept_among_the_negatives():
    labels = ["sick", "well", "Total"]
    with pytest.raises(ff.InputError, match="Remove the totals"):
        ff.evaluate(labels, labels, count=[1, 2, 3], positive="sick", one_vs_rest=True)


def test_totals_beside_counts_are_refused_in_every_container(tmp_path):
    cases = {"truth": [1, 0, 1, 0] * 2, "pred": [1, 0, 0, 1] * 2, "n": [9, 8, 2, 1] * 2}
    for name, data in sources({"site": ["Lyon"] * 4 + ["All sites"] * 4} | cases, tmp_path):
        with pytest.raises(ff.InputError) as caught:
            ff.evaluate(data=data, count="n")
        assert caught.value.code == "counted_twice", name
    # ALL is also a leukaemia.
    other = {"site": ["AML"] * 4 + ["ALL"] * 4} | cases | {"n": [9, 8, 2, 1, 5, 5, 5, 5]}
    for name, data in sources(other, tmp_path):
        assert ff.evaluate(data=data, count="n").counts.total == 40, name


def test_any_array_of_an_npz_file_may_name_a_total(tmp_path):
    arrays = {"truth": [1, 0, 1, 0], "pred": [1, 0, 1, 0], "n": [5, 7, 5, 7], "seed": 3}
    np.savez(path := tmp_path / "a.npz", site=["A", "A", "B", "B"], **arrays)
    assert ff.evaluate(data=path, count="n").counts == ff.Counts(tp=10, fp=0, fn=0, tn=14)
    np.savez(path, site=["A", "A", "Total", "Total"], **arrays)
    with pytest.raises(ff.InputError, match="a total of other rows"):
        ff.evaluate(data=path, count="n")
