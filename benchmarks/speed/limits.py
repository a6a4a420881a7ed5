"""The most groups that each kind of analysis takes, as whole commands that write JSON."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.pages import table
from benchmarks.speed.commands import run
from benchmarks.speed.ratios import over

ROWS_IN_A_GROUP = 100
_ONE, _TWO = ["evaluate", "--score=m0"], ["compare", "--score=m0", "--baseline-score=m1"]
_MANY = ["rank", *(f"--score=m{at}" for at in range(20))]
_CLASSES, _CLUSTERS = ["classes", "--truth=kind", "--pred=k0"], "--cluster=unit"
_CUTOFFS = ["--cutoff=0.2", "--cutoff=0.4", "--cutoff=0.6"]
_TWO_RATES = ["--prevalence=1%", "--prevalence=5%"]
_RISKS = "--score-type=probability"
_FAILED = ["--weight=w", "--threshold=0.5", "--require-each=recall>=0.9"]
# The number of groups, and the command.
LIMITS = {
    "`compare`, 10,000 groups": (10_000, _TWO),
    "`evaluate`, 5,000 groups, weights": (5000, [*_ONE, "--weight=w"]),
    "`evaluate`, 2,000 groups, `--reference`": (2000, [*_ONE, "--reference=0"]),
    "`evaluate`, 2,000 groups, weights and clusters": (2000, [*_ONE, "--weight=w", _CLUSTERS]),
    "`compare`, 1,100 groups, clusters": (1100, [*_TWO, _CLUSTERS]),
    "`compare`, 500 groups, weights and clusters": (500, [*_TWO, "--weight=w", _CLUSTERS]),
    "`evaluate`, 6,250 groups, three cut-offs": (6250, [*_ONE, *_CUTOFFS]),
    "`evaluate`, 2,000 groups, a level of 99.9%": (2000, [*_ONE, "--level=0.999"]),
    "`compare`, 6,000 groups, a level of 99%": (6000, [*_TWO, "--level=0.99"]),
    "`compare`, 5,000 groups, a risk model": (5000, [*_TWO, _RISKS]),
    "`evaluate`, 1,000 groups, weights, three cut-offs": (1000, [*_ONE, "--weight=w", *_CUTOFFS]),
    "`evaluate`, 3,333 groups, clusters, two prevalences": (3333, [*_ONE, _CLUSTERS, *_TWO_RATES]),
    "`evaluate`, 5,000 groups, weights, a rule that most fail": (5000, [*_ONE, *_FAILED]),
    "`compare`, 605 groups, clusters, two prevalences": (605, [*_TWO, _CLUSTERS, *_TWO_RATES]),
    "`evaluate`, 5,000 groups, weights, a risk model": (5000, [*_ONE, "--weight=w", _RISKS]),
    "`rank`, 20 classifiers in 250 groups": (250, _MANY),
    "`rank`, 20 classifiers in 110 groups, clusters": (110, [*_MANY, _CLUSTERS]),
    "`classes`, 10 in 2,000 groups": (2000, _CLASSES),
    "`classes`, 10 in 400 groups, with a baseline": (400, [*_CLASSES, "--baseline=k1"]),
}


def _write(path, groups):
    random, size = np.random.default_rng(0), groups * ROWS_IN_A_GROUP
    truth = random.random(size) < 0.3
    scores = 1 / (1 + np.exp(1.6 - 1.5 * truth - random.normal(size=(20, size))))
    columns = {
        "truth": truth,
        "site": np.arange(size) % groups,
        "w": random.choice([1, 2, 5], size),
    }
    columns |= {
        "unit": random.integers(size // 5, size=size),
        "kind": random.integers(10, size=size),
    }
    for name in ("k0", "k1"):
        guess = random.integers(10, size=size)
        columns[name] = np.where(random.random(size) < 0.7, columns["kind"], guess)
    pl.DataFrame(columns | {f"m{at}": each for at, each in enumerate(scores)}).write_parquet(path)


def measure():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (groups, words) in LIMITS.items():
            _write(path := Path(folder, "cases.parquet"), groups)
            command = [sys.executable, "-m", "fourfold", *words, path, "--by=site", "--format=json"]
            seconds, memory, _out = run(command, repeats=1)
            rows.append([name, over(seconds, 1, 60, 0), over(memory, 1, 2048, 0)])
    return table(["Work", "Seconds (aim)", "Peak MiB (aim)"], rows)
