"""Trends on steady and falling data, a cap on a new day, and ratios between groups."""

import numpy as np

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table

SAMPLES = 300
START = np.datetime64("2026-01-05")


def trend(random, positives, recalls):
    size = len(recalls)
    tp, fp = random.binomial(positives, recalls), random.binomial(5 * positives, 0.1, size)
    count = np.column_stack([tp, fp, positives - tp, 5 * positives - fp]).ravel()
    days = (START + np.arange(size)).repeat(4)
    result = ff.evaluate(
        [1, 0] * 2 * size, [1, 1, 0, 0] * size, count=count, time=days, period="day"
    )
    return any(each.code == "trend" for each in result.cautions)


def over_the_cap(random):
    """Of 100 new days, the share that break a cap which was met on 20."""
    scores, days = random.normal(size=(120, 50)), (START + np.arange(20)).repeat(50)
    seen = scores[:20].ravel()
    options = {"optimize": "recall", "require_each": "alerts<=5", "time": days, "period": "day"}
    choice = ff.choose_threshold(seen + random.normal(size=1000) > 1, seen, **options)
    return np.mean((scores[20:] >= choice.threshold).sum(axis=1) > 5)


def against(random, size):
    rates = np.array([[0.2, 0.1, 0.1, 0.6], [0.15, 0.05, 0.15, 0.65]])
    cells = dict(zip(("tp", "fp", "fn", "tn"), random.multinomial(size, rates).T, strict=True))
    return ff.evaluate(data=cells | {"g": ["a", "b"]}, by="g", reference="b").groups[0]


def study():
    random = np.random.default_rng(0)

    def share(run, *arguments):
        return f"{100 * np.mean([run(random, *arguments) for _ in range(SAMPLES)]):.1f}"

    rows = [
        ["`trend` fires: 8 steady periods of 5 positives", share(trend, 5, np.full(8, 0.9))],
        ["… of 100 positives", share(trend, 100, np.full(8, 0.9))],
        ["… recall falls from 92% to 78% over 12", share(trend, 100, np.linspace(0.92, 0.78, 12))],
        ["A new day goes over a cap met on 20 (stated: at most 4.8)", share(over_the_cap)],
    ]
    groups = [against(random, 60) for _ in range(SAMPLES)]
    ratios, gaps = [each.ratios for each in groups], [each.gaps for each in groups]
    for name, found, truth in (
        ("false_positive_rate", ratios, 2),
        ("f1", ratios, (2 / 3) / 0.6),
        ("recall", gaps, 2 / 3 - 0.5),
    ):
        kind = "ratio" if found is ratios else "gap"
        rows.append(
            [
                f"Coverage of `{name}.{kind}`, groups of 60",
                coverage([f[name] for f in found], truth),
            ]
        )
    return table(["", "%"], rows)
