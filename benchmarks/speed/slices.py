"""`fourfold slices` on 20 features, beside a plain evaluation of the same file and Sliceline."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.pages import table
from benchmarks.speed.ratios import over, ratio

NUMBERS, CATEGORIES = 14, 6
# Processor time, which other work on the machine changes little.
STOPWATCH = """
import json, resource, subprocess, sys
out = subprocess.check_output(sys.argv[1:], text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 2**20, out]))
"""
# It takes only categories, so numbers are cut at their deciles. It searches all the errors at once.
SLICELINE = """
import sys, pandas as pd
from sliceline.slicefinder import Slicefinder
d = pd.read_parquet(sys.argv[1])
errors = (d.pop("truth") != d.pop("pred")).to_numpy(float)
for name in d:
    is_number = name.startswith("x")
    d[name] = pd.qcut(d[name], 10, labels=False) if is_number else pd.factorize(d[name])[0]
print(Slicefinder(alpha=0.95, k=5, max_l=2, verbose=False).fit(d, errors).top_slices_)
"""
MOST_FOR_SLICELINE = 20_000


def _frame(rows):
    random = np.random.default_rng(0)
    columns = {f"x{at}": random.normal(size=rows).round(4) for at in range(NUMBERS)}
    for at in range(CATEGORIES):
        columns[f"c{at}"] = random.choice([*"abcdefgh"], rows)
    truth = random.random(rows) < 0.3
    is_weak = truth & (columns["x0"] > 1) & (columns["c0"] == "a")
    pred = truth ^ (random.random(rows) < np.where(is_weak, 0.7, 0.15))
    return pl.DataFrame({"truth": truth.astype(int), "pred": pred.astype(int), **columns})


def _run(*arguments):
    timed = [sys.executable, "-c", STOPWATCH, sys.executable, *map(str, arguments)]
    return json.loads(subprocess.check_output(timed))


def _row(path, rows):
    frame = _frame(rows)
    (frame.write_csv if path.suffix == ".csv" else frame.write_parquet)(path)
    features = [f"--feature={name}" for name in frame.columns[2:]]
    plain = _run("-m", "fourfold", "evaluate", path, "--format=json")
    seconds, memory, out = _run("-m", "fourfold", "slices", path, "--format=json", *features)
    assert json.loads(out)["slices"][0]["where"].keys() == {"x0", "c0"}
    peer = ["", ""]
    if rows <= MOST_FOR_SLICELINE:
        theirs = _run("-c", SLICELINE, path)
        peer = [ratio(theirs[0], seconds), f"{theirs[1]:,.0f}"]
    name = f"{rows:,} rows, {'CSV' if path.suffix == '.csv' else 'Parquet'}"
    return [name, f"{seconds:.1f}", over(seconds, plain[0], 20), over(memory, 1, 1024, 0), *peer]


def measure():
    sizes = [(rows, "parquet") for rows in (MOST_FOR_SLICELINE, 250_000, 1_000_000)]
    with tempfile.TemporaryDirectory() as folder:
        rows = [_row(Path(folder, f"cases.{kind}"), n) for n, kind in (*sizes, (1_000_000, "csv"))]
    header = ["File", "Seconds", "Over `evaluate`", "MB", "Faster than Sliceline", "Its MB"]
    return table(header, rows)
