"""Tables and views of SQLite and DuckDB files."""

import json
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

ROWS = ", ".join(f"({at}, {truth}, {pred})" for at, (truth, pred) in enumerate(PAIRS))
SCORED = f"CREATE TABLE scored (id INT, truth INT, pred INT); INSERT INTO scored VALUES {ROWS};"
NOTES = "CREATE TABLE notes (note TEXT);"


def save(path, script):
    if path.suffix == ".duckdb":
        with duckdb.connect(path) as database:
            database.execute(script)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
    return path


@pytest.fixture(params=["a #1 é%20.sqlite", "a #1 é%20.duckdb"])
def path(request, tmp_path):
    return tmp_path / request.param


def refusal(**keywords):
    with pytest.raises(ff.InputError) as caught:
        ff.evaluate(**keywords)
    return caught.value


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_one_table_needs_no_name_and_nothing_is_written(path, cli):
    before = contents(save(path, SCORED).parent)
    found = json.loads(cli(path, "--format", "json").out)
    assert (found["counts"], found["input"]["files"][0]["table"]) == (vars(COUNTS), "scored")
    assert contents(path.parent) == before
    assert ff.evaluate(data=path.rename(path.with_name("any.db"))).counts == COUNTS


def test_several_tables_are_listed_and_the_likeliest_is_proposed(path, cli):
    run = cli(save(path, NOTES + SCORED))
    assert (run.code, '"notes", "scored"' in run.err, "--table scored" in run.err) == (
        2,
        True,
        True,
    )
    assert ff.evaluate(data=path, table="SCORED").counts == COUNTS
    assert refusal(data=path, table="score").code == "unknown_table"


def test_a_name_stays_text(path):
    name = 'x"; DROP TABLE scored; -- <b>'
    view = name.replace('"', '""')
    save(path, f'{SCORED} CREATE VIEW "{view}" AS SELECT truth, 1 - pred AS "a""b" FROM scored')
    result = ff.evaluate(data=path, table=name, pred='a"b')
    assert (result.counts.tp, result.counts.fp) == (COUNTS.fn, COUNTS.tn)
    assert "-- <b>" not in result.render("html")
    assert refusal(data=path, table="scored WHERE truth = 1").code == "unknown_table"


def test_the_truth_and_a_baseline_in_other_tables(path):
    script = """CREATE VIEW labels AS SELECT id, truth AS result FROM scored ORDER BY id DESC;
        CREATE VIEW new AS SELECT id, pred AS result FROM scored;
        CREATE VIEW old AS SELECT id, 1 - pred AS result FROM scored;"""
    save(path, SCORED + script)
    join = {"data": path, "table": "new", "truth_file": path, "id": "id"}
    join |= {"truth": "result", "pred": "result"}
    assert refusal(**join).option == "truth_table"
    assert refusal(**join, truth_table="absent").option == "truth_table"
    assert ff.evaluate(**join, truth_table="labels").counts == COUNTS
    both = ff.compare(**join, truth_table="labels", baseline_file=path, baseline_table="old")
    assert (both.candidate.counts, both.baseline.counts.tp) == (COUNTS, COUNTS.fn)


def test_a_table_is_not_its_own_baseline_unasked(path, tmp_path):
    save(path, SCORED + "CREATE VIEW old AS SELECT id, 1 - pred AS pred FROM scored")
    given = {"data": path, "table": "scored", "id": "id"}
    with pytest.raises(ff.InputError, match="Both runs") as caught:
        ff.compare(**given, baseline_file=path)
    assert caught.value.option == "baseline_table"
    assert (
        ff.compare(**given, baseline_file=path, baseline_table="scored").baseline.counts == COUNTS
    )
    copy = tmp_path / f"copy{path.suffix}"
    copy.write_bytes(path.read_bytes())
    assert ff.compare(**given, baseline_file=copy).baseline.counts == COUNTS


def test_the_mistakes_beside_an_index(path, tmp_path):
    script = "ALTER TABLE scored ADD note TEXT; CREATE INDEX i ON scored (pred, truth)"
    ff.evaluate(data=save(path, SCORED + script), mistakes=tmp_path / "rows.csv")
    wrong = {at for at, (truth, pred) in enumerate(PAIRS) if truth != pred}
    assert set(pd.read_csv(tmp_path / "rows.csv").id) == wrong


def test_every_question(path, cli):
    rows = ", ".join(
        f"({n % 2}, {n % 2 * 0.3 + n / 200}, {n % 3 // 2}, {n % 4})" for n in range(99)
    )
    script = "CREATE TABLE t (truth INT, p DOUBLE, old INT, site INT); INSERT INTO t VALUES "
    save(path, NOTES + script + rows)
    text = path.with_name("t.csv")
    text.write_text("truth,p,old,site\n" + rows[1:-1].replace("), (", "\n").replace(" ", ""))
    for command in (
        "evaluate --score p --by site",
        "compare --score p --threshold 0.5 --baseline old",
        "rank --score p --threshold 0.5 --pred old",
        "threshold --score p --cost-fn 2",
        "classes --pred old",
        "rate --pred old --tp 90 --fp 5 --fn 10 --tn 95",
    ):
        name, *flags = command.split()
        found, expected = (
            json.loads(cli(name, *source, *flags, "--format", "json").out) | {"input": None}
            for source in ([path, "--table", "t"], [text])
        )
        assert found == expected


def test_a_table_of_counts(path):
    script = "CREATE TABLE c (tp INT, fp INT, fn INT, tn INT); INSERT INTO c VALUES (1, 2, 3, 4)"
    assert ff.evaluate(data=save(path, script)).counts == ff.Counts(tp=1, fp=2, fn=3, tn=4)


def test_what_cannot_be_read(path, write):
    assert refusal(data=write("truth,pred\n1,1\n"), table="t").code == "idle_option"
    assert refusal(data=save(path, "CREATE TABLE t (truth INT, pred INT)")).code == "no_cases"
    assert refusal(data=path, sheet="t").code == "idle_option"
    path.write_bytes(path.read_bytes()[:200])
    assert refusal(data=path).code in ("damaged_file", "unreadable_file")
    path.write_text("truth,pred\n" * 20)
    assert refusal(data=path).code == "damaged_file"


def test_the_loose_types_of_sqlite(tmp_path):
    script = """CREATE TABLE t (truth, score); CREATE VIEW broken AS SELECT * FROM gone;
        INSERT INTO t VALUES (1, 0.9), ('1', '0.2'), (1.0, 1), (0, 0), ('0', '0.7'), (0, NULL),
        ('', 0.5), (NULL, 'NA');"""
    path = save(tmp_path / "a.db", script)
    result = ff.evaluate(data=path, table="t", threshold=0.5)
    assert result.counts == ff.Counts(tp=2, fp=1, fn=1, tn=1)
    assert "gone" in str(refusal(data=path, table="broken"))
    save(path, "INSERT INTO t VALUES (1, 'high')")
    assert "high" in str(refusal(data=path, table="t"))


def test_a_write_ahead_log_is_read_and_left_as_it_is(tmp_path):
    (live := tmp_path / "live").mkdir()
    (crashed := tmp_path / "crashed").mkdir()
    with closing(sqlite3.connect(live / "a.db")) as writer:
        writer.executescript(f"PRAGMA journal_mode = WAL; {SCORED}")
        assert ff.evaluate(data=live / "a.db").counts == COUNTS
        for name in ("a.db", "a.db-wal"):
            shutil.copy(live / name, crashed)
    for folder in (live, crashed):
        before = contents(folder)
        assert ff.evaluate(data=folder / "a.db").counts == COUNTS
        assert contents(folder) == before


def test_a_view_of_duckdb_reads_no_other_file(tmp_path, write):
    other = write("truth,pred\n1,1\n0,0\n")
    path = save(tmp_path / "a.duckdb", f"CREATE VIEW v AS FROM read_csv('{other}')")
    assert "reads other files" in str(refusal(data=path))


def test_a_view_of_duckdb_loads_no_extension(tmp_path):
    names = ("autoload_known_extensions", "autoinstall_known_extensions")
    allowed = " OR ".join(f"current_setting('{name}')" for name in names)
    script = f"CREATE VIEW v AS SELECT range = 1 AS truth, {allowed} AS pred FROM range(2)"
    found = ff.evaluate(data=save(tmp_path / "a.duckdb", script)).counts
    assert found == ff.Counts(tp=0, fp=0, fn=1, tn=1)


def test_a_schema_of_duckdb_and_a_file_that_is_in_use(tmp_path):
    path = save(tmp_path / "a.duckdb", f"{NOTES} CREATE SCHEMA lab; USE lab; {SCORED}")
    assert ff.evaluate(data=path, table="lab.scored").counts == COUNTS
    with duckdb.connect(path):
        assert "Close it there" in str(refusal(data=path, table="lab.scored"))
