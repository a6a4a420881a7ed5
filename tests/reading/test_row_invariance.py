"""The same rows give the same result or refusal, whatever the size, the position or the split."""

import random

import numpy as np
import pytest

import fourfold as ff
from tests.documents import figures
from tests.reading.containers import FILES, FRAMES

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

# A header and two rows, a true positive and a true negative, which are written 20 times each.
NOTES = "ward,note,truth,pred,comment", "1,a,1,1,seen", "0,b,0,0,"
QUOTED = '"ward","note","truth","pred","comment"', '1,"a, ""b""",1,1,"seen"', '0,"",0,0,'
PADDED = "ward,truth,score,rank", "1,1,0.8,1,", "0,0,0.1,,"
SCORES = "ward,truth,score,comment", "1,1,0.8,seen", "0,0,0.1,"
COUNTED = "truth,pred,site,n", "1,1,a,1", "0,0,b,1"
WHOLE = "truth;score", "1;950", "0;450"
PETS = "id,truth,pred", "1,cat,cat", "2,dog,fox"
TWICE = "truth,score,score", "1,0.8,0.8", "0,0.1,0.1"
COUNT, AT_900, CATS = {"count": "n"}, {"threshold": 900}, {"positive": "cat", "one_vs_rest": True}

# The rows to insert, and then the four counts, or the code and whether the line is named.
SOUND = {
    "plain": (NOTES, ["7,c,1,0,"], {}, (20, 0, 1, 20)),
    "two lines": (NOTES, ['7,"two,\nof ""prose""",1,0,'], {}, (20, 0, 1, 20)),
    "quoted": (QUOTED, ['7,",",1,0,"a\n"'], {}, (20, 0, 1, 20)),
    "a last separator": (PADDED, ["7,1,0.2,3,"], {}, (20, 0, 1, 20)),
    "a site named all": (COUNTED, ["1,0,all,3"], COUNT, (20, 0, 3, 20)),
    "a proven point": (WHOLE, ["1;1.200", "0;0.5"], AT_900, (20, 0, 1, 21)),
    "a code": (
        WHOLE,
        ["1;999", "0;?", "1;ND"],
        AT_900 | {"missing_value": [999, "nd"]},
        (20, 0, 0, 20),
    ),
    "equal twins": (TWICE, ["1,0.2,0.2"], {}, (20, 0, 1, 20)),
    "a weight not needed": (COUNTED, ["1,,a,"], {"weight": "n"}, (20, 0, 0, 20)),
}
FAULTY = {
    "shifted": (NOTES, ["7,a,0,1,1,"], {}, ("bad_row", True)),
    "short": (NOTES, ["7,a,1,1"], {}, ("bad_row", True)),
    "shifted and short": (NOTES, ["7,a,0,1,1,", "7,a,1,1"], {}, ("bad_row", False)),
    "shifted among quotes": (QUOTED, ['7,"a",0,1,1,'], {}, ("bad_row", True)),
    "decimal comma": (SCORES, ["7,1,0,9,"], {}, ("bad_row", True)),
    "decimal comma and a last separator": (PADDED, ["7,1,0,9,"], {}, ("bad_row", True)),
    "dittos": (NOTES, ['7,",1,0,x\n8,c,1,0,x\n9,",1,0,x'], {}, ("bad_row", True)),
    "padded dittos": (NOTES, ['7," ,1,0,x\n9," ,1,0,x'], {}, ("bad_row", True)),
    "text after a quote": (NOTES, ['7,"a" b,1,0,x'], {}, ("bad_row", True)),
    "Latin-1 in a note": (NOTES, ["7,\udce9,1,0,x"], {}, ("wrong_encoding", False)),
    "totals": (COUNTED, ["1,1,Total,20", "0,0,Total,20"], COUNT, ("counted_twice", False)),
    "thousands": (WHOLE, ["1;1.200"], AT_900, ("ambiguous_number", False)),
    "thousands on a grid": (
        WHOLE,
        ["1;1.200"],
        AT_900 | {"resolution": 1},
        ("ambiguous_number", False),
    ),
    "two marks": (WHOLE, ["0;0.5", "1;1.200", "0;0,5"], AT_900, ("ambiguous_number", False)),
    "the header": (PETS, ["id,truth,pred"], CATS, ("bad_row", True)),
    "the header turned": (PETS, ['\ufeff"Pred",id,truth'], CATS, ("bad_row", True)),
    "unequal twins": (TWICE, ["1,0.2,0.9"], {}, ("ambiguous_column", True)),
    "no count": (COUNTED, ["1,0,a,"], COUNT, ("missing_values", True)),
    "no weight": (COUNTED, ["1,0,a,NA", "1,,a,"], {"weight": "n"}, ("missing_values", True)),
    "no cost": (
        COUNTED,
        ["1,0,a,.", "0,0,a,"],
        {"cost_fn_column": "n", "cost_fp": 1},
        ("missing_values", True),
    ),
    "no cluster": (COUNTED, ["1,0,,1"], {"cluster": "site"}, ("missing_values", True)),
}


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("case", [*SOUND, *FAULTY])
def test_size_position_and_split_change_nothing(
    write, watch, set_limit, treat_as_large, case, large
):
    (header, *pair), extra, options, expected = (SOUND | FAULTY)[case]
    treat_as_large(large)
    set_limit("bytes of a CSV window", 128)
    set_limit("rows previewed", 4)
    by_duckdb = watch("read CSV with DuckDB")
    chance = random.Random(f"{case} {large}")
    for position, cut in ((0, None), (30, None), (chance.randrange(40), chance.randrange(4, 36))):
        rows = pair * 20
        rows[position:position] = extra[:1]
        for row in extra[1:]:
            rows.insert(chance.randrange(position + 1, len(rows)), row)
        parts, end = [rows[:cut], rows[cut:]] if cut else [rows], chance.choice(["\n", "\r\n"])
        texts = ["\n".join([header, *part, ""]).replace("\n", end) for part in parts]
        paths = [write(t.encode(errors="surrogateescape"), f"{n}.csv") for n, t in enumerate(texts)]
        by_duckdb.clear()
        if case in SOUND:
            assert ff.evaluate(data=paths, **options).counts == counts(*expected)
            assert [rows is not None for rows in by_duckdb] == [True] * len(parts) * large
            continue
        with pytest.raises(ff.InputError) as refusal:
            ff.evaluate(data=paths, **options)
        assert refusal.value.code == expected[0]
        file, line = (1, position - cut + 2) if cut and position >= cut else (0, position + 2)
        assert not expected[1] or f'{file}.csv", line {line}' in str(refusal.value)


def counts(tp, fp, fn, tn):
    return ff.Counts(tp=tp, fp=fp, fn=fn, tn=tn)


def test_one_file_settles_the_decimal_mark_of_another(write):
    paths = [write("truth;pred;w\n1;1;1,500\n"), write("truth;pred;w\n1;0;0,5\n", "b.csv")]
    assert ff.evaluate(data=paths, weight="w").to_dict()["metrics"]["recall"]["value"] == 0.75
    with pytest.raises(ff.InputError, match="decimal="):
        ff.evaluate(data=paths[0], weight="w")


def test_a_gap_below_a_blank_line_keeps_its_line_number(write, treat_as_large):
    treat_as_large()
    with pytest.raises(ff.InputError, match="line 6: column"):
        ff.evaluate(data=write('a,truth,pred,n\n"x\ny",1,1,1\n\nx,0,0,1\nx,1,0,\n'), count="n")


def test_a_last_total_is_found_above_many_blank_rows(write, treat_as_large):
    treat_as_large()
    with pytest.raises(ff.InputError, match="line 3: this row is a total"):
        ff.evaluate(data=write("a,truth,pred\nx,1,1\nTotal,1,1\n" + ",,\n" * 3000))


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"score": ["950", "450", "950", "1.200"]}, AT_900, "decimal="),
        ({"pred": [1, 0, 1, 0], "n": [1, 2, None, None]}, COUNT, "row 3: column"),
        (
            {"pred": [1, 0, 1, 0], "n": [1, 2, 1, 2], "s": ["a", "b", "All", "All"]},
            COUNT,
            "row 3.*total",
        ),
    ],
)
def test_other_files_have_the_same_guards(tmp_path, set_limit, name, columns, options, words):
    set_limit("rows previewed", 2)
    FILES[name]({"truth": [1, 0, 1, 0]} | columns, tmp_path / name)
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=tmp_path / name, **options)


@pytest.mark.parametrize("engine", ["dict", "pandas", "polars lazy", "duckdb"])
@pytest.mark.parametrize("keyword", ["weight", "cluster"])
def test_a_gap_in_memory_has_a_position(engine, keyword):
    columns = {"truth": [1, None, 0, 1, 0], "pred": [1, 1, 0, 1, 0], "x": [1, None, 2, None, None]}
    with pytest.raises(ff.InputError, match='Position 3: column "x"'):
        ff.evaluate(data=FRAMES[engine](columns), **{keyword: "x"})


@pytest.mark.parametrize(
    "options",
    [
        {"score": "p", "count": "n"},
        {"score": "p", "by": "site"},  # so many that they are computed together
        {"score": "p", "time": "day", "period": "month"},
        {"score": "level", "time": "day", "period": "month"},  # with no threshold
    ],
)
def test_the_order_of_the_rows_changes_no_digit(options):
    options = {"count": "none"} | options
    draws = np.random.default_rng(0)
    truth = draws.random(1500) < 0.3
    level = (2 * truth + draws.normal(size=1500) - 1).round(1)
    columns = {
        "truth": truth,
        "level": level,
        "p": 1 / (1 + np.exp(-level)),
        "n": draws.integers(1, 4, 1500),
        "site": draws.integers(0, 60, 1500),
        "day": np.datetime64("2026-01-01")
        + np.timedelta64(1, "D") * (draws.integers(0, 200, 1500) + 30 * (level > 0)),
    }
    first, *others = (
        figures(ff.evaluate(data={name: cells[rows] for name, cells in columns.items()}, **options))
        for rows in (np.argsort(truth), *(draws.permutation(1500) for _ in range(6)))
    )
    assert others == [first] * 6
