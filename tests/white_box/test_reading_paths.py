"""Each fast way of reading runs where it should, and gives way where it must."""

import warnings

import numpy as np
import pytest

import fourfold as ff
from fourfold.data.file import File
from fourfold.data.readers import arrays, large_csv, scan
from fourfold.data.sources import delimited
from fourfold.data.sources import frame as frame_source
from tests.documents import COUNTS, PAIRS, PRED, TRUTH
from tests.reading.containers import FILES, FRAMES
from tests.reading.spying import spy

LABELS = {"truth": TRUTH, "pred": PRED}
# Twenty distinct scores, in two cells of a grid of 0.1. At 0.5 they give the same table as PRED.
SCORES = {"truth": TRUTH, "score": [(2001 + 6000 * p + n) / 10_000 for n, p in enumerate(PRED)]}
ENGINES = [name for name in FRAMES if name != "dict"]
THROUGH_DUCKDB = ["a.csv", "a.parquet", "a.jsonl"]
GRID_OR_NOT = pytest.mark.parametrize(
    ("resolution", "path", "entries"),
    [(None, "_read_plain_numbers", 20), (0.1, "_read_on_a_grid", 4)],
)


@pytest.fixture
def _all_files_large(treat_as_large):
    treat_as_large()


def entries_of(returned):
    return [None if rows is None else len(rows) for rows in returned]


def test_a_file_goes_to_duckdb_once_it_is_large(write, monkeypatch):
    by_line = spy(monkeypatch, delimited, "_read_line_by_line")
    by_duckdb = spy(monkeypatch, delimited, "read_large_csv")
    scans = spy(monkeypatch, large_csv, "read_columns")
    rows = "".join(f"{truth},{pred}\n" for truth, pred in PAIRS)
    for times in (1, 4000):
        assert ff.evaluate(data=write("truth,pred\n" + rows * times)).counts.tp == 7 * times
    assert [rows.source_rows for rows in by_line + by_duckdb] == [20, 80_000]
    # Both group equal rows, and with no blank row the file is scanned once.
    assert entries_of(by_line) == entries_of(scans) == [4]


def test_only_text_that_is_not_plain_utf8_is_copied(write, monkeypatch):
    copies, path = spy(monkeypatch, File, "_copy"), write("truth,pred\n1,1\n")
    ff.evaluate(data=path)
    assert len(copies) == 0
    ff.evaluate(data=path, encoding="cp1252")
    assert len(copies) == 1


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
def test_duckdb_groups_labels(tmp_path, monkeypatch, name):
    FILES[name](LABELS, tmp_path / name)
    fetched, records = [], scan.Scan.records

    def counting(*arguments):
        fetched.append(found := list(records(*arguments)))
        return iter(found)

    monkeypatch.setattr(scan.Scan, "records", counting)
    assert ff.evaluate(data=tmp_path / name).counts == COUNTS
    assert sorted(record[-1] for record in fetched[-1]) == [2, 3, 7, 8]


@pytest.mark.usefixtures("_all_files_large")
@GRID_OR_NOT
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
def test_duckdb_converts_scores(tmp_path, monkeypatch, name, resolution, path, entries):
    FILES[name](SCORES, tmp_path / name)
    read = spy(monkeypatch, scan, path)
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
    write, monkeypatch, low, high, found, fast, resolution
):
    by_duckdb = spy(monkeypatch, delimited, "read_large_csv")
    converted = spy(monkeypatch, scan, "_read_on_a_grid" if resolution else "_read_plain_numbers")
    path = write(f"truth;score;n\n0;{low};3\n1;{high};2\n")
    counts = ff.evaluate(data=path, count="n", threshold=0.5, resolution=resolution).counts
    assert counts == ff.Counts(tp=found, fp=0, fn=0, tn=3)
    assert (entries_of(by_duckdb), bool(converted)) == ([2], fast)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_frame_is_grouped_in_its_engine(monkeypatch, engine):
    fetched = spy(monkeypatch, frame_source, "collect")
    assert ff.evaluate(data=FRAMES[engine](LABELS)).counts == COUNTS
    assert [sorted(rows.repeats) for rows in fetched] == [[2, 3, 7, 8]]


@pytest.mark.parametrize("engine", ENGINES)
def test_scores_are_grouped_in_the_engine_only_on_a_grid(monkeypatch, engine):
    fetched, data = spy(monkeypatch, frame_source, "collect"), FRAMES[engine](SCORES)
    assert ff.evaluate(data=data, threshold=0.5).counts == COUNTS
    assert fetched == []
    assert ff.evaluate(data=data, threshold=0.5, resolution=0.1).counts == COUNTS
    # Categories have no arithmetic.
    assert entries_of(fetched) == [4]


@pytest.mark.parametrize("kind", [bool, np.int8, int, float])
def test_zeros_and_ones_are_counted_without_a_code_for_each_row(monkeypatch, kind):
    counted, coded = spy(monkeypatch, arrays, "_counted"), spy(monkeypatch, arrays, "_coded")
    assert ff.evaluate(np.array(TRUTH, kind), np.array(PRED, kind)).counts == COUNTS
    assert (entries_of(counted), coded) == ([4], [])


def test_a_truth_of_zeros_and_ones_and_its_scores_are_taken_as_they_are(monkeypatch):
    slower = ["_coded_by_comparison", "_coded_by_sorting", "read_numbers"]
    ran = [spy(monkeypatch, arrays, name) for name in slower]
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
def test_a_few_labels_are_compared_and_not_sorted(monkeypatch, labels, sorts):
    by_sorting, alerts = spy(monkeypatch, arrays, "_coded_by_sorting"), [1] * len(labels)
    result = ff.evaluate(labels, alerts, positive=labels[0], pred_positive=1, one_vs_rest=True)
    assert result.counts.tp == labels.tolist().count(labels[0])
    assert len(by_sorting) == sorts


def test_arrays_of_labels_are_grouped_unless_they_combine_in_too_many_ways(monkeypatch):
    grouped = spy(monkeypatch, arrays, "_grouped")
    assert ff.evaluate(np.where(TRUTH, "yes", "no"), PRED).counts == COUNTS
    labels, sites = np.arange(2000) % 1000, np.arange(2000) % 5
    assert ff.evaluate(labels, labels, by=sites, positive=0, one_vs_rest=True).counts.tp == 2
    assert entries_of(grouped) == [4, 2000]


@pytest.mark.usefixtures("_all_files_large")
@pytest.mark.parametrize("name", THROUGH_DUCKDB)
@pytest.mark.parametrize(("late", "streamed"), [("0", 21), ("", 21), ("0.0", None)])
def test_scores_are_streamed_while_their_labels_are_known(
    tmp_path, monkeypatch, name, late, streamed
):
    monkeypatch.setattr(scan, "_FIRST_ROWS", 15)
    columns = {"truth": [*map(str, TRUTH), late], "score": [*SCORES["score"], 0.9]}
    FILES[name](columns, tmp_path / name)
    found = spy(monkeypatch, scan, "read_streamed")
    with warnings.catch_warnings(action="ignore"):
        counts = ff.evaluate(data=tmp_path / name).counts
    assert vars(counts) == {**vars(COUNTS), "fp": COUNTS.fp + bool(late)}
    assert entries_of(found)[0] == streamed


@pytest.mark.usefixtures("_all_files_large")
def test_a_streamed_number_that_another_file_puts_in_doubt(write, monkeypatch):
    monkeypatch.setattr(scan, "_FIRST_ROWS", 2)
    found = spy(monkeypatch, scan, "read_streamed")
    first = write("truth;score\n1;0.25\n0;0.5\n1;1.200\n", "a.csv")
    with pytest.raises(ff.InputError, match=r"1\.200"):
        ff.evaluate(data=[first, write("truth;score\n1;0,25\n0;0,5\n", "b.csv")], threshold=1)
    assert entries_of(found) == [3, 2]
