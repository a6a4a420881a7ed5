"""Whole commands, beside pandas with scikit-learn and a bare DuckDB query."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.pages import table
from benchmarks.speed.arrays import SIZE, sample
from benchmarks.speed.ratios import over, ratio

# A child inherits its parent's peak memory, so a small process starts each command.
STOPWATCH = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
assert done.returncode == any(word.startswith("--require") for word in sys.argv)  # a failed rule
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
print(json.dumps([time.perf_counter() - start, peak / 2**20, done.stdout]))
"""
PANDAS = "import sys, pandas; from sklearn import metrics as m; d = pandas.read_csv(sys.argv[1]); "
PANDAS_LABELS = PANDAS + "m.classification_report(d.truth, d.pred); "
PANDAS_LABELS += "print(*m.confusion_matrix(d.truth, d.pred).ravel()[::-1])"
PANDAS_SCORES = PANDAS + "m.classification_report(d.truth, d.score >= 0.5); "
PANDAS_SCORES += (
    "print(m.roc_auc_score(d.truth, d.score), m.average_precision_score(d.truth, d.score))"
)
DUCKDB = "import sys, duckdb; found = duckdb.execute(sys.argv[2], [sys.argv[1]]).fetchnumpy()"
SORTED = DUCKDB + "; import numpy; numpy.sort(found['score'])"
GROUP, READ = (
    "FROM read_csv(?) SELECT truth, pred, count(*) GROUP BY ALL",
    "FROM read_csv(?) SELECT truth, score",
)
JOIN = (
    "import sys, duckdb; print(duckdb.execute('FROM read_csv(?) JOIN read_csv(?) USING (id) ' "
    "+ sys.argv[3], sys.argv[1:3]).fetchnumpy())"
)
COPY = "import sys, duckdb; duckdb.read_csv(sys.argv[1]).filter(sys.argv[3]).write_csv(sys.argv[2])"
FOURFOLD = [Path(sys.executable).with_name("fourfold"), "evaluate"]


def run(command, repeats=3):
    """The best time, the worst peak of memory, and the output."""
    timed = [sys.executable, "-c", STOPWATCH, *map(str, command)]
    times, peaks, outputs = zip(
        *(json.loads(subprocess.check_output(timed)) for _ in range(repeats)), strict=True
    )
    return min(times), max(peaks), outputs[0]


def python(*arguments):
    return run([sys.executable, "-c", *arguments], repeats=3)


def row(name, ours, theirs=None, floor=None, aim=None, most_memory=None, most=None):
    memory = f"{ours[1]:.0f}"
    if most_memory:
        memory = f"{memory if ours[1] < most_memory else f'**{memory}**'} ({most_memory:,})"
    peer = [ratio(theirs[0], ours[0], aim), f"{theirs[1]:.0f}"] if theirs else ["", ""]
    return [
        name,
        f"{ours[0]:.2f}",
        peer[0],
        over(ours[0], floor[0], most) if floor else "",
        memory,
        peer[1],
    ]


def cells(timed):
    counts = json.loads(timed[2])["counts"]
    return [counts[cell] for cell in ("tp", "fn", "fp", "tn")]


def cases(folder, prevalence):
    path, (truth, pred, score) = folder / "cases.csv", sample(SIZE, prevalence)
    columns = {
        "id": np.arange(SIZE),
        "truth": truth.astype(int),
        "pred": pred.astype(int),
        "score": score,
    }
    pl.DataFrame(columns).with_columns(site=pl.lit("north")).write_csv(path)
    return path


def files(folder, prevalence):
    path = cases(folder, prevalence)
    size = f"{path.stat().st_size / 1e6:.0f} MB, {prevalence:.0%} positive"

    labels, theirs = (
        run([*FOURFOLD, path, "--pred=pred", "--format=json"]),
        python(PANDAS_LABELS, path),
    )
    assert cells(labels) == list(map(int, theirs[2].split()))
    yield row(f"Labels, {size}", labels, theirs, python(DUCKDB, path, GROUP), 5, 400)

    scores, theirs = (
        run([*FOURFOLD, path, "--score=score", "--format=json"]),
        python(PANDAS_SCORES, path),
    )
    found = [
        json.loads(scores[2])["metrics"][name]["value"] for name in ("roc_auc", "average_precision")
    ]
    np.testing.assert_allclose(found, list(map(float, theirs[2].split())), rtol=1e-9)
    yield row(f"Scores, {size}", scores, theirs, python(SORTED, path, READ), 3, 450, 1.6)

    longer = folder / "longer.csv"
    with path.open("rb") as source, longer.open("wb") as target:
        target.write(header := source.readline())
        for _ in range(10):
            source.seek(len(header))
            shutil.copyfileobj(source, target)
    tenfold = run([*FOURFOLD, longer, "--pred=pred", "--format=json"], repeats=1)
    assert cells(tenfold) == [10 * count for count in cells(labels)]
    yield row(f"Labels, 100 million rows, {prevalence:.0%} positive", tenfold, most_memory=400)


def joins(folder):
    """The answers are shuffled, as two exports seldom share an order."""
    (truth, pred, score), ids = sample(SIZE, 0.05), np.arange(SIZE)
    paths = answers, truths = folder / "answers.csv", folder / "truths.csv"
    pl.DataFrame({"id": ids, "truth": truth.astype(int)}).write_csv(truths)
    columns = {"id": ids, "pred": pred.astype(int), "score": score}
    pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=0).write_csv(answers)
    command = [*FOURFOLD, answers, "--truth-file", truths, "--id=id", "--format=json"]
    for name, flag, alerts, query in (
        ("labels", "--pred=pred", pred, "SELECT truth, pred, count(*) GROUP BY ALL"),
        ("scores", "--score=score", score >= 0.5, "SELECT truth, score"),
    ):
        ours, floor = run([*command, flag]), python(JOIN, *paths, query)
        assert cells(ours) == np.bincount(2 * truth + alerts)[::-1].tolist()
        yield row(f"Join, {name}", ours, floor=floor, most_memory=2000, most=2.5)


def first_tries(folder):
    """`fourfold FILE`, beside the command that names the question and the columns."""
    path, random = folder / "cases.csv", np.random.default_rng(0)
    for classes, command in ((2, "evaluate"), (10, "classes")):
        truth = random.integers(classes, size=SIZE)
        pred = np.where(random.random(SIZE) < 0.8, truth, random.integers(classes, size=SIZE))
        pl.DataFrame({"id": np.arange(SIZE), "gold": truth, "y_hat": pred}).write_csv(path)
        commands = [FOURFOLD[0], path], [FOURFOLD[0], command, path, "--truth=gold", "--pred=y_hat"]
        # In turns, since the aim is close to the machine's own drift.
        turns = [[run(each, repeats=1)[0] for each in commands] for _ in range(9)]
        alone, named = np.min(turns, axis=0)
        yield [f"{classes} classes", f"{alone:.2f}", over(alone, named, 1.05, digits=2)]


def mistakes(folder):
    path, listed, copied = cases(folder, 0.05), folder / "listed.csv", folder / "copied.csv"
    for name, flag, wrong in (
        ("Labels", "--pred=pred", "truth != pred"),
        ("Scores", "--score=score", "truth != (score >= 0.5)::INTEGER"),
    ):
        ours = run([*FOURFOLD, path, flag, "--mistakes", listed])
        floor = python(COPY, path, copied, wrong)
        found, expected = (pl.read_csv(each, columns="id")["id"] for each in (listed, copied))
        assert found.sort().equals(expected)
        yield row(name, ours, floor=floor, most=2.5)


def measure_mistakes():
    with tempfile.TemporaryDirectory() as folder:
        rows = [[each[0], each[1], each[3], each[4]] for each in mistakes(Path(folder))]
    return table(["Answers", "Seconds", "Over a bare copy (aim)", "Peak MiB"], rows)


def measure_first_tries():
    with tempfile.TemporaryDirectory() as folder:
        rows = list(first_tries(Path(folder)))
    return table(["File", "Seconds", "Over the named command (aim)"], rows)


def measure_joins():
    with tempfile.TemporaryDirectory() as folder:
        rows = [[each[0], each[1], each[3], each[4]] for each in joins(Path(folder))]
    return table(["Command", "Seconds", "Over a bare join (aim)", "Peak MiB (aim)"], rows)


def measure():
    counts = run([*FOURFOLD, "--tp=190", "--fp=210", "--fn=10", "--tn=3590"], repeats=7)
    importing = run([sys.executable, "-c", "import sklearn.metrics"], repeats=7)
    rows = [
        row(
            "Four counts",
            counts,
            importing,
            run([sys.executable, "-c", "import numpy"], 7),
            2,
            most=3,
        )
    ]
    for prevalence in (0.05, 0.5):
        with tempfile.TemporaryDirectory() as folder:
            rows += files(Path(folder), prevalence)
    header = [
        "Command",
        "Seconds",
        "Peer (aim)",
        "Over the floor (aim)",
        "Peak MiB (aim)",
        "Peer's MiB",
    ]
    return table(header, rows)
