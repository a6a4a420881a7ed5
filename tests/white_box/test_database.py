import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

import fourfold as ff
from tests.documents import PRED, TRUTH
from tests.internals import spy
from tests.reading.containers import FILES
from tests.white_box.private import connect, spare_connections, workspace

TITLE = "a.csv"
LARGE = "CREATE TEMP TABLE large AS SELECT range, range * 2 FROM range(2_000_000)"


@pytest.fixture
def started(monkeypatch):
    spare_connections.clear()
    return spy(monkeypatch, duckdb, "connect")


def settings(database):
    return dict(database.execute("SELECT name, value FROM duckdb_settings()").fetchall())


def test_a_read_leaves_no_setting_or_table_to_the_next(started):
    changes = {
        "threads": 7,
        "enable_progress_bar": "false",
        "memory_limit": "'20MB'",
        "preserve_insertion_order": "false",
        "max_streaming_buffer_size": "'32MB'",
    }
    sources = (path.read_text("utf-8") for path in Path(ff.__file__).parent.rglob("*.py"))
    readers = "".join(text for text in sources if workspace.__doc__ not in text)
    assert set(re.findall(r"\bSET (\w+)", readers)) == set(changes)
    assert set(re.findall(r"\bCREATE (\w+)", readers)) == {"TEMP"}
    with connect(TITLE) as first:
        before = settings(first)
        first.execute("CREATE TEMP TABLE patients AS SELECT 1")
        for name, value in changes.items():
            first.execute(f"SET {name} = {value}")
    with connect(TITLE) as second:
        after = settings(second)
        assert second.execute("SHOW ALL TABLES").fetchall() == []
        second.execute(LARGE)
        assert not any(Path(after["temp_directory"]).iterdir())
    assert len(started) == 1
    assert {name for name in before if before[name] != after[name]} == {"temp_directory"}
    assert after["autoload_known_extensions"] == after["python_enable_replacements"] == "false"


def test_reads_at_the_same_time_share_nothing(started):
    with connect(TITLE) as first, connect(TITLE) as second:
        first.execute("SET threads = 7")
        second.execute("SET threads = 5")
        assert settings(first)["threads"] == "7"
    assert (len(started), len(spare_connections)) == (2, 1)


@pytest.mark.parametrize("earlier_reads", [0, 1])
def test_one_that_spilled_goes_with_its_files(started, earlier_reads):
    for _ in range(earlier_reads):
        with connect(TITLE):
            pass
    with connect(TITLE) as database:
        database.execute(f"SET threads = 1; SET memory_limit = '10MB'; {LARGE}")
        spill = Path(settings(database)["temp_directory"])
        assert any(spill.iterdir())
    assert (len(started), len(spare_connections), spill.exists()) == (1, 0, False)


@pytest.mark.skipif(sys.platform != "linux", reason="threads are counted in /proc")
def test_no_thread_outlives_a_read_and_a_forked_process_reads_too():
    program = f"""
import os, time
from {connect.__module__} import {connect.__name__} as connect

def total():
    with connect("a.csv") as database:
        return database.execute("SELECT sum(range) FROM range(1_000_000)").fetchone()[0]

threads = set(os.listdir("/proc/self/task"))
total()
while not set(os.listdir("/proc/self/task")) <= threads:
    time.sleep(0.01)  # the kernel lists a thread for a moment after it has ended
if os.fork():
    os.wait()
print(total())
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert ran.stdout.split() == [b"499999500000", b"499999500000"]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
def test_lack_of_memory_is_no_damage(tmp_path, wrap, name):
    @contextmanager
    def cramped(connect, title):
        with connect(title) as database:
            database.execute("SET memory_limit = '100KB'")
            yield database

    wrap("connect to DuckDB", cramped)
    FILES[name]({"truth": TRUTH, "pred": PRED}, tmp_path / name)
    with pytest.raises(ff.InputError, match="not enough memory"):
        ff.evaluate(data=tmp_path / name)
