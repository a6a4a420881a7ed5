"""Cautions on steady and falling data, a cap on a new day, and ratios between groups."""

import warnings

import numpy as np
from scipy.special import expit, logit

import fourfold as ff
from benchmarks.coverage.scoring import coverage
from benchmarks.pages import table

SAMPLES, PERIOD_SAMPLES = 300, 500
START, DAY = np.datetime64("2026-01-05"), np.timedelta64(1, "D")


def over_time(random, positives, recalls, wobble=0.0, labelled=1.0):
    """Which of three cautions fire. Each day's rates vary by `wobble` on the logit scale."""
    size = len(recalls)

    def varied(rates):
        return expit(logit(rates) + random.normal(0, wobble, size))

    tp = random.binomial(positives, varied(recalls))
    fp = random.binomial(5 * positives, varied(0.1))
    cells = np.column_stack([tp, fp, positives - tp, 5 * positives - fp])
    known = random.binomial(cells, varied(labelled)[:, None])
    count = np.column_stack([known, cells - known]).ravel()
    truth, days = [1, 0, 1, 0, *[None] * 4] * size, (START + DAY * np.arange(size)).repeat(8)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ff.RowsLeftOutWarning)
        result = ff.evaluate(truth, [1, 1, 0, 0] * 2 * size, count=count, time=days, period="day")
    codes = {each.code for each in result.cautions}
    # The code of uneven labels has another test too.
    thin = "late_labels" in codes or any("in the last" in c.message for c in result.cautions)
    return "latest_period_differs" in codes, "trend" in codes, thin


def steady(periods, last=()):
    return np.r_[np.full(periods - len(last), 0.8), last]


def thinning(periods, last):
    return np.r_[np.ones(periods - len(last)), last]


# A wobble of 0.1 is 1.6 points of a recall of 80%.
OVER_TIME = {
    "Steady: 8 periods of 5 positives": (5, steady(8)),
    "… 12 of 100": (100, steady(12)),
    "Wobbling: 12 of 100": (100, steady(12), 0.1),
    "… 4 of 20,000": (20_000, steady(4), 0.1),
    "… 12 of 20,000": (20_000, steady(12), 0.1),
    "… 4 of 20,000, three times as much": (20_000, steady(4), 0.3),
    "… 12 of 20,000, three times as much": (20_000, steady(12), 0.3),
    "Half of the labels missing at random: 12 of 10": (10, steady(12), 0, 0.5),
    "… a tenth, wobbling: 12 of 20,000": (20_000, steady(12), 0.1, 0.9),
    "Recall falls to 36% in the last of 4 of 100": (100, steady(4, [0.36])),
    "… in the last of 12 of 20": (20, steady(12, [0.36])),
    "… to 60% in the last 3 of 12 of 100, wobbling": (100, steady(12, [0.6] * 3), 0.1),
    "… to 70% in the last of 12 of 20,000, wobbling": (20_000, steady(12, [0.7]), 0.1),
    "… from 92% to 78% over 12 of 100": (100, np.linspace(0.92, 0.78, 12)),
    "The last 2 of 12 of 10 have 70% and 30% of their labels": (
        10,
        steady(12),
        0,
        thinning(12, [0.7, 0.3]),
    ),
}


def time_study():
    random, rows = np.random.default_rng(0), []
    for name, arguments in OVER_TIME.items():
        found = [over_time(random, *arguments) for _ in range(PERIOD_SAMPLES)]
        rows.append([name, *(f"{100 * share:.1f}" for share in np.mean(found, axis=0))])
    return table(["Fires, in %", "`latest_period_differs`", "`trend`", "Labels thin out"], rows)


def over_the_cap(random):
    """Of 100 new days, the share that break a cap which was met on 20."""
    scores, days = random.normal(size=(120, 50)), (START + DAY * np.arange(20)).repeat(50)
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
