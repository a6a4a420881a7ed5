"""The report on several studies, beside a plain one of the same rows in the same format."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import polars as pl

import fourfold as ff
from benchmarks.coverage.studies import rates
from benchmarks.pages import table
from benchmarks.speed.ratios import over

ROWS, FORMATS, REPEATS = 10_000, ("text", "json", "html"), 5


def write(path, random, number):
    site, truth = random.integers(number, size=ROWS), random.random(ROWS) < 0.3
    recall, specificity = rates(random, number, 0.7, -0.5)[:, site]
    pred = random.random(ROWS) < np.where(truth, recall, 1 - specificity)
    pl.DataFrame({"truth": truth * 1, "pred": pred * 1, "site": site}).write_csv(path)


def measure():
    random = np.random.default_rng(0)

    def in_python(path, number, format, **more):
        # A fit is remembered, so each repeat has new data.
        times = timeit.repeat(
            lambda: ff.evaluate(data=path, **more).render(format),
            lambda: write(path, random, number),
            time.process_time,
            REPEATS,
            number=1,
        )
        return min(times)

    def command(path, *more):
        words = [sys.executable, "-m", "fourfold", "evaluate", path, *more]
        times = timeit.repeat(
            lambda: subprocess.run(words, check=True, capture_output=True),
            timer=lambda: sum(os.times()[2:4]),
            repeat=3,
            number=1,
        )
        return min(times)

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.csv"
        for number in (5, 10, 20, 50):
            pairs = [
                (in_python(path, number, each, study="site"), in_python(path, number, each))
                for each in FORMATS
            ]
            pairs.append((command(path, "--study", "site"), command(path)))
            rows.append([number, *(over(ours, plain, 3) for ours, plain in pairs)])
    return table(["Studies", *FORMATS, "Command"], rows)
