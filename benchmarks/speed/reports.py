"""Whole reports, each beside the simpler work that it should not be far from."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.arrays import sample, seconds
from benchmarks.speed.ratios import over

_CUTS = {"threshold": 0.5, "baseline_threshold": 0.5, "score_type": "measurement"}

CUTOFFS = {"cutoff": [0.1, 0.3, 0.6]}


def pairs(folder):
    """By name: the work, what it is set beside, and the most that their ratio should be."""
    truth, pred, score = sample(1_000_000, 0.3)
    random = np.random.default_rng(1)
    site = random.integers(1000, size=len(truth))
    yield (
        "1,000 groups with scores, 1 million rows, `to_dict()`",
        lambda: ff.evaluate(truth, score=score, by=site).to_dict(),
        "no groups",
        lambda: ff.evaluate(truth, score=score).to_dict(),
        4,
    )
    y, p, by = truth[:200_000], score[:200_000], site[:200_000]
    designs = {
        "weights": {"weight": random.choice([1.0, 2, 5], len(y))},
        "folds": {"fold": random.integers(5, size=len(y))},
        "clusters": {"cluster": random.integers(20_000, size=len(y))},
    }
    for name, design in designs.items():
        yield (
            f"200 groups with {name}, 200,000 scores, `to_dict()`",
            lambda design=design: ff.evaluate(y, score=p, by=by % 200, **design).to_dict(),
            "no groups",
            lambda design=design: ff.evaluate(y, score=p, **design).to_dict(),
            4,
        )
    old = 1 / (1 + (1 / p - 1) * np.exp(random.normal(size=len(p))))
    yield (
        "`compare` with 1,000 groups, 200,000 rows, JSON",
        lambda: ff.compare(y, score=p, baseline_score=old, by=by).render("json"),
        "`evaluate`",
        lambda: ff.evaluate(y, score=p, by=by).render("json"),
        2.5,
    )
    benefits = [f"net_benefit@threshold={risk}%" for risk in (5, 10, 20)]
    risks = {"score": 100 * score[:10_000], "score_type": "percent", "metric": benefits}
    for form in ("text", "html"):
        yield (
            f"A risk model with three net benefits, 10,000 rows, {form}",
            lambda form=form: ff.evaluate(truth[:10_000], **risks).render(form),
            "plain scores",
            lambda form=form: ff.evaluate(truth[:10_000], score=score[:10_000]).render(form),
            3,
        )
    frame, paths = pl.DataFrame({"truth": truth.astype(int), "pred": pred.astype(int)}), {}
    for kind, write in (
        ("csv", "write_csv"),
        ("parquet", "write_parquet"),
        ("jsonl", "write_ndjson"),
    ):
        paths[kind] = [folder / f"{at}.{kind}" for at in range(1000)]
        for at, path in enumerate(paths[kind]):
            getattr(frame[20 * at : 20 * at + 20], write)(path)
    for kind, name in (("parquet", "Parquet"), ("jsonl", "JSON Lines")):
        yield (
            f"1,000 {name} files of 20 rows",
            lambda kind=kind: str(ff.evaluate(data=paths[kind])),
            "CSV",
            lambda: str(ff.evaluate(data=paths["csv"])),
            3,
        )
    rules = ["recall>=0.9", "lr_positive>=1000"]
    yield (
        "`threshold`, 1 million rows, an unattainable rule beside a recall rule",
        lambda: str(ff.choose_threshold(truth, score, optimize="specificity", require=rules)),
        "without it",
        lambda: str(ff.choose_threshold(truth, score, optimize="specificity", require=rules[0])),
        1.5,
    )
    reads = {"reader": np.arange(10_000) // 1000, "cluster": np.arange(10_000) % 1000}
    ill = reads["cluster"] < 300
    sides = dict(zip(("score", "baseline_score"), random.normal(ill, 1, (2, 10_000)), strict=True))
    for kind in ("text", "json", "html"):
        yield (
            f"`compare --reader`, 10 readers of 1,000 cases, {kind}",
            lambda kind=kind: ff.compare(ill, **sides, **reads, **_CUTS).render(kind),
            "no readers",
            lambda kind=kind: ff.compare(ill, **sides, **_CUTS).render(kind),
            3,
        )
    y, p = truth[:10_000], score[:10_000]
    for form in ("text", "json", "html"):
        yield (
            f"Three cut-offs and a prevalence, 10,000 rows, {form}",
            lambda form=form: ff.evaluate(y, score=p, **CUTOFFS, prevalence=0.1).render(form),
            "a plain report",
            lambda form=form: ff.evaluate(y, score=p).render(form),
            3,
        )
    yield (
        "`zones`, 10,000 rows",
        lambda: str(ff.choose_zones(y, p)),
        "`threshold`",
        lambda: str(ff.choose_threshold(y, p, optimize="youden")),
        2,
    )
    close = {"recall": 0.9, "require": "recall>=0.8995"}
    yield (
        "`plan --intervals classic`, with a bound close to the estimate",
        lambda: ff.plan(**close, intervals="classic"),
        "the default",
        lambda: ff.plan(**close),
        4,
    )


def measure():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, work, simpler, floor, aim in pairs(Path(folder)):
            least, ours = seconds(floor, 3), seconds(work, 3)
            rows.append([name, f"{ours:.2f}", simpler, over(ours, least, aim)])
    return table(["Work", "Seconds", "Beside", "Times that (aim)"], rows)
