"""Names that differ only in case, and the types of pandas, Polars and Arrow."""

import json
import subprocess
import sys
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyarrow import feather

import fourfold as ff
from tests.reading.containers import FILES, FRAMES

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

TRUTH, PRED = [1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0]
COUNTS = ff.Counts(tp=2, fp=1, fn=1, tn=2)
ALWAYS = ff.Counts(tp=3, fp=3, fn=0, tn=0)
TWINS = {
    "id": [*"abcdef"],
    "truth": TRUTH,
    "m": [{"P": 1, "p": each, "in": {"q": each, "Q": 1}} for each in PRED],
    "X": [1] * 6,
    "x": PRED,
}
EXPECTED = {"m.P": ALWAYS, "m.p": COUNTS, "m.in.q": COUNTS, "m.in.Q": ALWAYS}


@pytest.mark.parametrize("way", ["a.parquet", "a.jsonl", "arrow", "polars", "duckdb"])
def test_fields_that_differ_only_in_case(tmp_path, treat_as_large, way):
    treat_as_large()

    def source(name, *columns):
        found = {each: TWINS[each] for each in columns}
        if way in FRAMES:
            return FRAMES[way](found)
        FILES[way](found, path := tmp_path / f"{name}{way}")
        return path

    whole, truths = source("all", *TWINS), source("truths", "id", "truth")
    # A relation has already renamed its own columns.
    for name, counts in (
        EXPECTED | ({} if way == "duckdb" else {"X": ALWAYS, "x": COUNTS})
    ).items():
        assert ff.evaluate("truth", name, data=whole).counts == counts
        assert ff.evaluate("truth", name, data=whole, truth_file=truths, id="id").counts == counts
    with pytest.raises(ff.InputError, match="several columns could be meant"):
        ff.evaluate("truth", "M.P", data=whole)


def test_mistakes_keep_those_names(tmp_path, cli):
    FILES["a.parquet"](TWINS, path := tmp_path / "a.parquet")
    assert cli("evaluate", path, "--pred=m.p", "--mistakes", tmp_path / "out.csv").code == 0
    rows = pd.read_csv(tmp_path / "out.csv").set_index("id").loc[["c", "d"]]
    found = [rows[name].tolist() for name in ("m.P", "m.p", "X", "x")]
    assert found == [[1, 1], [0, 1], [1, 1], [0, 1]]


def stored(frame, way, folder):
    path = folder / f"a.{way}"
    if way in ("parquet", "feather"):
        getattr(frame, f"to_{way}")(path)
        return path
    return {"pandas": frame, "arrow": pa.table(frame), "polars": pl.from_pandas(frame)}[way]


def grouped(source, **options):
    result = ff.evaluate("truth", data=source, **options)
    return {name: group.counts.tp for group in result.groups for name in group.key.values()}


def cases(groups):
    return pd.DataFrame({"truth": 1, "pred": 1, "score": 0.9, "g": groups})


DAYS = pd.to_datetime(["1969-11-05 13:14:15", *["2026-04-07 08:09:10"] * 2, None])
WAYS = ["pandas", "arrow", "polars", "parquet", "feather"]
FREQUENCIES = [
    "Y",
    "Y-JUN",
    "Q",
    "Q-MAR",
    "M",
    "2M",
    "W",
    "W-WED",
    "D",
    "h",
    "min",
    "s",
    "ms",
    "ns",
]


@pytest.mark.parametrize("frequency", FREQUENCIES)
def test_a_period_is_named_as_pandas_prints_it(tmp_path, frequency):
    periods = DAYS.to_period(frequency)
    source = stored(cases(periods), "parquet", tmp_path)
    assert grouped(source, by="g") == {str(periods[0]): 1, str(periods[1]): 2, None: 1}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("answer", ["pred", "score"])
def test_periods_and_intervals_in_every_container(tmp_path, way, answer):
    bands = pd.arrays.IntervalArray.from_tuples([(0, 0.5), (0.5, 1), (0.5, 1), None], "left")
    for groups, names in (
        (DAYS.to_period("M"), ["1969-11", "2026-04"]),
        (bands, ["[0.0, 0.5)", "[0.5, 1.0)"]),
    ):
        source = stored(cases(groups), way, tmp_path)
        found = grouped(source, by="g", **{answer: answer})
        assert found == {names[0]: 1, names[1]: 2, None: 1}
        assert len(ff.evaluate("truth", "pred", data=source).mistakes()) == 0


@pytest.mark.parametrize("way", ["pandas", "arrow", "feather"])
def test_the_bands_of_cut_keep_their_order(tmp_path, way):
    source = stored(cases(pd.cut([12, 7, 7, np.nan], [5, 10, 20])), way, tmp_path)
    assert [*grouped(source, by="g").items()] == [("(5, 10]", 2), ("(10, 20]", 1), (None, 1)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("frequency", "period", "first", "last"),
    [
        ("W", "week", "2026-01-05", "2026-04-06"),
        ("M", "month", "2026-01-01", "2026-04-01"),
        ("Q", "quarter", "2026-01-01", "2026-04-01"),
    ],
)
def test_periods_as_time(tmp_path, way, frequency, period, first, last):
    periods = pd.to_datetime(["2026-01-07", "2026-04-07", "2026-04-08"]).to_period(frequency)
    source = stored(cases(periods), way, tmp_path)
    assert grouped(source, time="g", period=period) == {first: 1, last: 2}


def test_the_command_line_reads_them_without_pandas(tmp_path):
    frame = cases(DAYS.to_period("M")).assign(band=pd.cut([7, 12, 12, 12], [5, 10, 20]))
    command = [sys.executable, "-m", "fourfold", "evaluate", stored(frame, "feather", tmp_path)]
    run = subprocess.run([*command, "--by=g", "--by=band", "--format=json"], capture_output=True)
    assert json.loads(run.stdout)["groups"][0]["key"] == {"g": "1969-11", "band": "(5, 10]"}


def test_small_files_of_other_frequencies_are_not_read_as_one(tmp_path):
    paths = [tmp_path / f"{rank}.parquet" for rank in range(12)]
    for rank, path in enumerate(paths):
        cases(DAYS[1:2].to_period("MQ"[rank > 9])).assign(rank=rank).to_parquet(path)
    assert grouped(paths, by="g") == {"2026-04": 10, "2026Q2": 2}


def test_a_uuid_of_arrow():
    ids = pa.array([uuid.UUID(int=255).bytes] * 6, pa.uuid())
    table = pa.table({"truth": TRUTH, "pred": PRED, "g": ids})
    assert grouped(table, by="g") == {"00000000-0000-0000-0000-0000000000ff": 2}


def dictionary(values, index, ordered=False):
    coded = pa.array(values).dictionary_encode()
    views = coded.dictionary.cast(pa.string_view())
    return pa.DictionaryArray.from_arrays(coded.indices.cast(index), views, ordered=ordered)


ENCODINGS = {
    "views": lambda values: pa.array(values, pa.string_view()),
    "a narrow dictionary": lambda values: dictionary(values, pa.uint8(), ordered=True),
    "a wide dictionary": lambda values: dictionary(values, pa.uint64()),
    "runs": lambda values: pc.run_end_encode(pa.array(values)),
}
WORDS = {
    "id": [*"abcdef"],
    "truth": ["yes" if each else "no" for each in TRUTH],
    "pred": ["yes" if each else "no" for each in PRED],
    "g": ["z", "a", "a", None, "z", "z"],
}


def check(whole, answers, truths):
    result = ff.evaluate(data=whole, by="g")
    assert (result.counts, len(result.mistakes())) == (COUNTS, 2)
    assert grouped(answers, truth_file=truths, id="id", by="g") == {"a": 1, "z": 1, None: 0}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("way", ["arrow", "pandas", "feather"])
def test_arrows_encodings_of_text(tmp_path, encoding, way):
    def source(*names):
        table = pa.table({name: ENCODINGS[encoding](WORDS[name]) for name in names})
        if way == "feather":
            feather.write_feather(table, path := tmp_path / f"{len(names)}.feather")
            return path
        return table if way == "arrow" else table.to_pandas(types_mapper=pd.ArrowDtype)

    check(source(*WORDS), source("id", "pred"), source("id", "truth", "g"))


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum([*"abcdefz", "no", "yes"])])
def test_a_feather_file_of_polars(tmp_path, kind):
    def source(*names):
        pl.DataFrame(WORDS).select(names).cast(kind).write_ipc(tmp_path / f"{len(names)}.feather")
        return tmp_path / f"{len(names)}.feather"

    check(source(*WORDS), source("id", "pred"), source("id", "truth", "g"))


@pytest.mark.parametrize("make", [pa.table, pl.from_arrow, duckdb.from_arrow])
@pytest.mark.parametrize("empty", ["id", "truth", "g"])
def test_a_join_with_a_column_of_nulls(make, empty):
    table = pa.table(WORDS | {empty: pa.nulls(6)})
    answers, truths = make(table.select(["id", "pred"])), make(table.drop_columns("pred"))
    if empty == "g":
        assert grouped(answers, truth_file=truths, id="id", by="g") == {None: 2}
        return
    with pytest.raises(ff.InputError) as raised:
        ff.evaluate(data=answers, truth_file=truths, id="id", by="g")
    assert raised.value.code == "no_cases"
