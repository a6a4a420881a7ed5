"""Each fast way of reading runs where it should, and gives way where it must."""

import json
import warnings
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS, PRED, TRUTH
from tests.reading.cells.test_dates import periods
from tests.reading.containers import FILES, FRAMES
from tests.reading.readers.test_empty_rows import READ, TICKS, counts, rate
from tests.reading.sources.test_pandas_indexes import FRESH, IDS, series

LABELS = {"truth": TRUTH, "pred": PRED}
# Twenty distinct scores, in two cells of a grid of 0.1. At 0.5 they give the same table as PRED.
SCORES = {"truth": TRUTH, "score": [(2001 + 6000 * p + n) / 10_000 for n, p in enumerate(PRED)]}
ENGINES = [name for name in FRAMES if name != "dict"]
THROUGH_DUCKDB = ["a.csv", "a.parquet", "a.jsonl"]
GRID_OR_NOT = pytest.mark.parametrize(
    ("resolution", "path", "entries"),
    [(None, "convert scores in DuckDB", 20), (0.1, "grid scores in DuckDB", 4)],
)


@pytest.fixture
def _all_files_large(treat_as_large):
    treat_as_large()


def entries_of(returned):
    return [None if rows is None else len(rows) for rows in returned]


def test_a_file_goes_to_duckdb_once_it_is_large(write, watch):
    by_line = watch("read CSV by line")
    by_duckdb = watch("read CSV with DuckDB")
    scans = watch("scan CSV")
    rows = "".join(f"{truth},{pred}\n" for truth, pred in PAIRS)
    for times in (1, 4000):
        assert ff.evaluate(data=write("truth,pred\n" + rows * times)).counts.tp == 7 * times
    assert [rows.source_rows for rows in by_line + by_duckdb] == [20, 80_000]
    # Both group equal rows, and with no blank row the file is scanned once.
    assert entries_of(by_line) == entries_of(scans) == [4]


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.parametrize("truths", [["0", "1"], [f"case {n}" for n in range(5000)]])
def test_a_late_irregular_row_voids_what_duckdb_found_meanwhile(write, wrap, set_limit, truths):
    """Be it rows, or a refusal of so many labels."""
    set_limit("bytes of a CSV window", 128)
    steps = []
    wrap("scan CSV", lambda scan, *arguments: steps.append("scan") or scan(*arguments))
    wrap("read CSV by line", lambda read, *arguments: steps.append("lines") or read(*arguments))
    rows = "".join(f"{truth},1\n" for truth in truths * 50)
    with suppress(ff.InputError):
        ff.evaluate(data=write(f"truth,pred\n{rows}1,1,\n"))
    assert steps[:2] == ["scan", "lines"]


def test_only_text_that_is_not_plain_utf8_is_copied(write, watch):
    copies, path = watch("copy a file"), write("truth,pred\n1,1\n")
    ff.evaluate(data=path)
    assert len(copies) == 0
    ff.evaluate(data=path, encoding="cp1252")
    assert len(copies) == 1


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
def test_duckdb_groups_labels(tmp_path, wrap, name):
    FILES[name](LABELS, tmp_path / name)
    fetched = []

    def counting(records, *arguments):
        fetched.append(found := list(records(*arguments)))
        return iter(found)

    wrap("fetch records from DuckDB", counting)
    assert ff.evaluate(data=tmp_path / name).counts == COUNTS
    assert sorted(record[-1] for record in fetched[-1]) == [2, 3, 7, 8]


@pytest.mark.usefixtures("_all_files_large")
@GRID_OR_NOT
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
def test_duckdb_converts_scores(tmp_path, watch, name, resolution, path, entries):
    FILES[name](SCORES, tmp_path / name)
    read = watch(path)
    assert ff.evaluate(data=tmp_path / name, threshold=0.5, resolution=resolution).counts == COUNTS
    assert entries_of(read) == [entries]


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
@pytest.mark.parametrize("resolution", [None, 0.1])
@pytest.mark.parametrize(
    ("low", "high", "found", "fast"),
    [
        ("0,25", "0,75", 2, True),
        ("2.5e-1", "inf", 2, True),
        ("0.25", "", 0, True),
        ("0.25", " N/A", 0, True),
        ("0.25", "75%", 2, False),
        ("0.25", "1 000", 2, False),
        ("-1.234", "1.234", 2, False),
    ],
)
def test_duckdb_leaves_only_numbers_that_need_judgement(
    write, watch, low, high, found, fast, resolution
):
    by_duckdb = watch("read CSV with DuckDB")
    converted = watch("grid scores in DuckDB" if resolution else "convert scores in DuckDB")
    path = write(f"truth;score;n\n0;{low};3\n1;{high};2\n")
    counts = ff.evaluate(data=path, count="n", threshold=0.5, resolution=resolution).counts
    assert counts == ff.Counts(tp=found, fp=0, fn=0, tn=3)
    assert (entries_of(by_duckdb), bool(converted)) == ([2], fast)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_frame_is_grouped_in_its_engine(watch, engine):
    fetched = watch("collect from a frame")
    assert ff.evaluate(data=FRAMES[engine](LABELS)).counts == COUNTS
    assert [sorted(rows.repeats) for rows in fetched] == [[2, 3, 7, 8]]


@pytest.mark.parametrize("engine", ENGINES)
def test_scores_are_grouped_in_the_engine_only_on_a_grid(watch, engine):
    fetched, data = watch("collect from a frame"), FRAMES[engine](SCORES)
    assert ff.evaluate(data=data, threshold=0.5).counts == COUNTS
    assert fetched == []
    assert ff.evaluate(data=data, threshold=0.5, resolution=0.1).counts == COUNTS
    # Categories have no arithmetic.
    assert entries_of(fetched) == [4]


@pytest.mark.parametrize("kind", [bool, np.int8, int, float])
def test_zeros_and_ones_are_counted_without_a_code_for_each_row(watch, kind):
    counted, coded = watch("count arrays"), watch("code an array")
    assert ff.evaluate(np.array(TRUTH, kind), np.array(PRED, kind)).counts == COUNTS
    assert (entries_of(counted), coded) == ([4], [])


def test_a_truth_of_zeros_and_ones_and_its_scores_are_taken_as_they_are(watch):
    slower = [
        "code an array by comparison",
        "code an array by sorting",
        "parse an array of numbers",
    ]
    ran = [watch(step) for step in slower]
    assert ff.evaluate(**SCORES, threshold=0.5).counts == COUNTS
    assert ran == [[], [], []]


@pytest.mark.parametrize(
    ("labels", "sorts"),
    [
        (np.array(["a", "b"] * 600), 0),
        (np.array([2, 3, np.nan] * 400), 0),
        (np.arange(9), 1),
        # The last label is not among the first thousand.
        (np.array(["a"] * 1000 + ["b"]), 1),
    ],
)
@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_a_few_labels_are_compared_and_not_sorted(watch, labels, sorts):
    by_sorting, alerts = watch("code an array by sorting"), [1] * len(labels)
    result = ff.evaluate(labels, alerts, positive=labels[0], pred_positive=1, one_vs_rest=True)
    assert result.counts.tp == labels.tolist().count(labels[0])
    assert len(by_sorting) == sorts


def test_arrays_of_labels_are_grouped_unless_they_combine_in_too_many_ways(watch):
    grouped = watch("group arrays")
    assert ff.evaluate(np.where(TRUTH, "yes", "no"), PRED).counts == COUNTS
    labels, sites = np.arange(2000) % 1000, np.arange(2000) % 5
    assert ff.evaluate(labels, labels, by=sites, positive=0, one_vs_rest=True).counts.tp == 2
    assert entries_of(grouped) == [4, 2000]


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
@pytest.mark.parametrize(("late", "streamed"), [("0", 21), ("", 21), ("0.0", None)])
def test_scores_are_streamed_while_their_labels_are_known(
    tmp_path, watch, set_limit, name, late, streamed
):
    set_limit("rows previewed", 15)
    columns = {"truth": [*map(str, TRUTH), late], "score": [*SCORES["score"], 0.9]}
    FILES[name](columns, tmp_path / name)
    found = watch("stream scores from DuckDB")
    with warnings.catch_warnings(action="ignore"):
        counts = ff.evaluate(data=tmp_path / name).counts
    assert vars(counts) == {**vars(COUNTS), "fp": COUNTS.fp + bool(late)}
    assert entries_of(found)[0] == streamed


@pytest.mark.usefixtures("_all_files_large")
def test_a_streamed_number_that_another_file_puts_in_doubt(write, watch, set_limit):
    set_limit("rows previewed", 2)
    found = watch("stream scores from DuckDB")
    first = write("truth;score\n1;0.25\n0;0.5\n1;1.200\n", "a.csv")
    with pytest.raises(ff.InputError, match=r"1\.200"):
        ff.evaluate(data=[first, write("truth;score\n1;0,25\n0;0,5\n", "b.csv")], threshold=1)
    assert entries_of(found) == [3, 2]


def test_wide_json_is_cut_down_to_the_wanted_fields(write, watch):
    spare = {f"f{rank}": rank for rank in range(300)}
    records = [spare | {"y": y, "m": {"p": p, "q": 0}} for y, p in zip(TRUTH, PRED, strict=True)]
    lines = "".join(json.dumps(record) + "\n" for record in records).replace('"y"', '"Y"', 3)
    narrowed = watch("cut down JSON records")
    assert ff.evaluate("y", "m.p", data=write(lines, "a.jsonl")).counts == COUNTS
    assert len(narrowed[0]) == 303
    for last, words in [
        ('{"y": 1, "y": 0}', "more than one"),
        ('{"y"', "line 21"),
        ("3", "object"),
    ]:
        with pytest.raises(ff.InputError, match=words):
            ff.evaluate("y", "m.p", data=write(lines + last, "a.jsonl"))


def test_equal_indexes_are_not_searched(watch):
    searches = watch("search pandas indexes")
    ff.evaluate(series(IDS), series(IDS))
    assert searches == []
    ff.evaluate(series(IDS), series(IDS), count=series(FRESH))
    assert searches == [False]


@pytest.mark.parametrize("case", ["between others", "no false alarm", "an id"])
def test_a_large_file_of_ticks_stays_with_duckdb(write, watch, case):
    (header, *rows), expected = READ[case][0].split("|"), READ[case][2]
    answered = watch("read CSV with DuckDB")
    path = write("\n".join([header, *rows * 30_000, ""]))
    assert ff.evaluate(data=path, **TICKS).counts == counts(*(30_000 * n for n in expected))
    assert answered[0] is not None


@pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")
def test_a_lone_column_beside_an_index(write, watch):
    answered = watch("read CSV with DuckDB")
    path = write(",pred\n" + "7,1\n8,\n9,0\n" * 30_000 + ",\n,\n")
    assert rate(path).to_dict()["input"]["rows"] == 90_000
    assert answered[0] is not None


@pytest.mark.parametrize("answer", ["pred", "score"])
def test_an_engine_brings_back_few_moments(watch, treat_as_large, write, answer):
    start = datetime(2026, 3, 15, 23)
    at = [f"{start + timedelta(seconds=second):%d/%m/%Y %T}.5" for second in range(7200)]
    path = write(f"truth,{answer},at\n" + "".join(f"1,1,{each}\n" for each in at))
    treat_as_large()
    for step, data in (
        ("collect from DuckDB", path),
        ("collect from a frame", pl.read_csv(path).drop(answer).with_columns(pred=1)),
    ):
        collected = watch(step)
        assert periods(data=data, date_format="%d/%m/%Y") == {
            "2026-03-09": 3600,
            "2026-03-16": 3600,
        }
        assert len(collected[-1]) == 8


@pytest.mark.parametrize(
    ("header", "rows", "code", "readings"),
    [
        ("gold,y_hat", "0,0\n1,1\n", 0, 1),
        ("gold,y_hat", "0,0\n1,1\n2,2\n", 0, 1),
        ("biopsy,smear", "ill,ill\nwell,well\n", 2, 0),
    ],
)
def test_a_large_file_is_tried_on_its_first_rows(
    cli, watch, set_limit, write, header, rows, code, readings
):
    set_limit("bytes of a file that is tried whole", 0)
    read = watch("read CSV by line")
    run = cli(write(f"{header}\n{rows * 1000}"))
    assert (run.code, len(read)) == (code, readings)
    assert code == 0 or "--truth biopsy --pred smear --positive ill" in run.err


def test_classes_that_come_only_below_the_first_rows_are_found(cli, set_limit, write):
    set_limit("bytes of a file that is tried whole", 0)
    path = write("truth,pred\n" + "0,0\n" * 1000 + "1,1\n" * 500 + "2,2\n2,1\n" * 250)
    assert cli(path, "--format", "json").json["metrics"]["accuracy"]["value"] == 1750 / 2000
