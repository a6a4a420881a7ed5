"""Ibis tables in a real PostgreSQL server, which is started on loopback: make test-engines"""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import ibis
import numpy as np
import pandas as pd
import psycopg
import pytest

import fourfold as ff
from tests.documents import figures

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.RowsLeftOutWarning")

SIZE = 30_000
NAME = 'scored"; DROP TABLE labels; --'
COLUMNS = """id bigint, "ref.truth" text, "new pred" boolean, old smallint, score float8,
    narrow real, exact numeric(4, 2), site text, batch integer, w float8, seen timestamptz,
    day date, stamp text, shop uuid, grade grade, details jsonb"""


@pytest.fixture(scope="module")
def port():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    programs = Path(shutil.which("initdb") or shutil.which("initdb", path=debian)).parent
    # PostgreSQL does not run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "--pgdata", folder, *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=tester", "--auth=trust", "--no-sync", "--encoding=UTF8")
        settings = f"-h 127.0.0.1 -p {free} -k '' -F"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", settings)
        try:
            yield free
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def local():
    random = np.random.default_rng(0)
    truth = random.random(SIZE) < 0.2
    score = random.normal(size=SIZE) + 1.5 * truth
    seconds = pd.to_timedelta(random.integers(0, 4 * 86_400, SIZE), "s")
    frame = pd.DataFrame(
        {
            "id": np.arange(SIZE),
            "ref.truth": np.where(truth, "Positif", "négatif "),
            "new pred": pd.array(score > 1, dtype="boolean"),
            "old": (score + random.normal(size=SIZE) > 1).astype(int),
            "score": score,
            "narrow": score.round(1).astype("float32"),
            "exact": score.round(1),
            "site": random.choice(["NA", "EU", None], SIZE),
            "batch": random.integers(0, 50, SIZE),
            "w": random.choice([1.0, 50.0], SIZE),
            "seen": pd.Timestamp("2026-03-01", tz="UTC") + seconds,
        }
    )
    frame["day"] = frame["seen"].dt.date
    frame["stamp"] = frame["seen"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    frame["shop"] = [str(uuid.UUID(int=each % 2)) for each in range(SIZE)]
    frame["grade"], frame["details"] = random.choice(["a", "b"], SIZE), "{}"
    frame.loc[:9, "ref.truth"] = frame.loc[5:19, "new pred"] = None
    frame.loc[20:22, "score"] = [np.nan, np.inf, -np.inf]
    return frame


@pytest.fixture(scope="module")
def database(port, local):
    connection = psycopg.connect(host="127.0.0.1", port=port, user="tester", dbname="postgres")
    connection.autocommit, name = True, NAME.replace('"', '""')
    with connection:
        connection.execute("CREATE TYPE grade AS ENUM ('a', 'b')")
        connection.execute(f'CREATE TABLE "{name}" ({COLUMNS})')
        with connection.cursor().copy(f'COPY "{name}" FROM STDIN (FORMAT csv)') as copy:
            copy.write(local.to_csv(index=False, header=False))
        connection.execute(f"""UPDATE "{name}" SET score = 'NaN' WHERE id = 20""")
        connection.execute(f'CREATE TABLE labels AS SELECT id, "ref.truth" FROM "{name}"')
        connection.execute("SET TIME ZONE 'Asia/Kolkata'")
        yield ibis.postgres.from_connection(connection)


@pytest.fixture
def received(monkeypatch):
    """Gains the number of rows that each fetch of the driver returns."""
    sizes = []
    for kind in (psycopg.Cursor, psycopg.ServerCursor):
        for name in ("fetchall", "fetchmany"):
            method = getattr(kind, name)

            def fetch(*arguments, real=method):
                sizes.append(len(rows := real(*arguments)))
                return rows

            monkeypatch.setattr(kind, name, fetch)
    return sizes


@pytest.mark.parametrize(
    ("function", "options", "most"),
    [
        (ff.evaluate, {"pred": "new pred"}, 9),
        (ff.evaluate, {"pred": "new pred", "by": "site", "weight": "w"}, 54),
        (ff.evaluate, {"pred": "old", "cluster": "batch"}, 300),
        (ff.evaluate, {"pred": "old", "count": "batch"}, 300),
        (ff.evaluate, {"score": "score", "resolution": 0.1, "threshold": 1}, 400),
        (ff.evaluate, {"score": "narrow", "threshold": 0.7}, 300),
        (ff.evaluate, {"score": "exact", "threshold": 0.7}, 300),
        (ff.evaluate, {"pred": "old", "time": "seen", "period": "day"}, 1600),
        (ff.evaluate, {"pred": "old", "time": "day", "period": "day"}, 24),
        (ff.evaluate, {"pred": "old", "negative": ["", "négatif"], "positive": "Positif"}, 50),
        (ff.evaluate, {"pred": "old", "time": "stamp", "period": "day"}, 1600),
        (ff.evaluate, {"pred": "old", "by": ["shop", "grade"]}, 24),
        (ff.compare, {"pred": "new pred", "baseline": "old"}, 18),
        (ff.rank, {"pred": ["new pred", "old"]}, 18),
    ],
)
def test_only_groups_come_back_and_give_the_same_figures(
    database, local, received, function, options, most
):
    table = database.table(NAME)
    received.clear()
    found = function("ref.truth", data=table, **options)
    assert 0 < sum(received) <= most
    assert figures(found) == figures(function("ref.truth", data=local, **options))


def test_two_tables_are_joined_in_the_database(database, local, received):
    answers, truths = database.table(NAME).select("id", "old"), database.table("labels")
    received.clear()
    found = ff.evaluate("ref.truth", "old", data=answers, truth_file=truths, id="id")
    assert 0 < sum(received) < 20
    truth, alert = local["ref.truth"] == "Positif", local["old"] == 1
    assert (found.counts.tp, found.counts.fn) == ((truth & alert).sum(), (truth & ~alert).sum())


def test_people_are_noticed(database):
    table = database.table(NAME).rename(patient_id="batch")
    found = ff.evaluate("ref.truth", "old", data=table).to_dict()
    assert found["input"]["guessed"]["people"] == 50


def test_what_would_fetch_every_row_is_refused(database, local):
    table = database.table(NAME)
    with pytest.raises(ff.InputError, match="Ibis"):
        ff.evaluate("ref.truth", local["old"], data=table)
    with pytest.raises(ff.InputError, match="Ibis"):
        ff.evaluate("ref.truth", "old", data=table).mistakes()
