"""How often `find_slices` invents a slice, how often it finds one, and what it says of that."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

import fourfold as ff
from benchmarks.coverage.scoring import shown
from benchmarks.pages import table

RATE, PREVALENCE = 0.85, 0.4


class Setting(NamedTuple):
    rows: int
    features: int
    runs: int
    rate: float = RATE
    # Rows to a cluster. Its features are the same in all of them, and their errors are correlated.
    cluster: int = 1
    weighted: bool = False
    # The rate of a baseline, whose errors are correlated with the candidate's.
    baseline: float | None = None


UNIFORM = {
    "200 rows, 3 features": Setting(200, 3, 400),
    "2,000 rows, 1 feature": Setting(2000, 1, 400),
    "2,000 rows, 3 features": Setting(2000, 3, 1000),
    "2,000 rows, 20 features": Setting(2000, 20, 400),
    "20,000 rows, 6 features": Setting(20_000, 6, 400),
    "5,000 rows, errors of 1%": Setting(5000, 3, 400, rate=0.99),
    "400 clusters of 5": Setting(2000, 3, 400, cluster=5),
    "40 clusters of 50": Setting(2000, 3, 400, cluster=50),
    "2,000 weighted rows": Setting(2000, 3, 400, weighted=True),
    "An equal baseline": Setting(2000, 3, 400, baseline=RATE),
    "A baseline that is better everywhere": Setting(2000, 3, 400, baseline=0.95),
    "The same, in 100 clusters of 20": Setting(2000, 3, 400, cluster=20, baseline=0.95),
}
# With the positives that the slice has on average, and its recall. None is the recall that the
# report gives as its reach.
PLANTED = {
    "70 of 700 positives, 3 features": (Setting(1750, 3, 400), 70, 0.3),
    "70 of 2,000 positives, 3 features": (Setting(5000, 3, 200), 70, 0.3),
    "70 of 700 positives, 20 features": (Setting(1750, 20, 200), 70, 0.3),
    "70 of 700, against an equal baseline": (Setting(1750, 3, 200, baseline=RATE), 70, 0.3),
    "140 of 1,400, in clusters of 5": (Setting(3500, 3, 200, cluster=5), 140, 0.3),
    "140 of 1,400, weighted": (Setting(3500, 3, 200, weighted=True), 140, 0.3),
    "160 of 1,600, at the stated reach": (Setting(4000, 3, 200), 160, None),
    "160 of 1,600, with a recall of 70%": (Setting(4000, 3, 200), 160, 0.7),
}


def _features(random, setting):
    """Ages, channels and numbers in turn, the last with some empty cells."""
    units = setting.rows // setting.cluster
    draws = (
        lambda: random.integers(20, 80, units).astype(float),
        lambda: random.choice(["app", "phone", "shop", "web"], units),
        lambda: np.where(random.random(units) < 0.05, np.nan, random.normal(size=units)),
    )
    return {f"x{at}": draws[at % 3]().repeat(setting.cluster) for at in range(setting.features)}


def _search(random, setting, features, rates):
    truth, more = random.random(setting.rows) < PREVALENCE, {}
    cluster = np.arange(setting.rows) // setting.cluster
    shared = random.normal(size=cluster[-1] + 1)[cluster]

    def answers(rate):
        is_right = (shared + random.normal(size=setting.rows)) / np.sqrt(2) < ndtri(rate)
        return truth == is_right

    if setting.cluster > 1:
        more["cluster"] = cluster
    if setting.weighted:
        more["weight"] = random.choice([1.0, 5.0], setting.rows, p=[0.7, 0.3])
    if setting.baseline:
        more["baseline"] = answers(setting.baseline)
    pred = answers(np.where(truth, rates, setting.rate))
    return ff.find_slices(truth, pred, feature=features, **more)


def uniform_study():
    rows = []
    for seed, (name, setting) in enumerate(UNIFORM.items()):
        random = np.random.default_rng(seed)
        reported = [
            bool(_search(random, setting, _features(random, setting), setting.rate).slices)
            for _run in range(setting.runs)
        ]
        share = 100 * np.mean(reported)
        rows.append(
            [name, f"{setting.runs:,}", f"{share:.1f}" if share <= 5 else f"**{share:.1f}**"]
        )
    return table(["A uniform classifier", "Searches", "Reported a slice (%)"], rows)


def _meets(where, features):
    def meets(values, condition):
        if isinstance(condition, dict):
            low, high = condition["from"], condition["to"]
            return (values >= (-np.inf if low is None else low)) & (
                values <= (np.inf if high is None else high)
            )
        return np.isnan(values) if condition == [None] else np.isin(values, condition)

    return np.logical_and.reduce([meets(features[name], each) for name, each in where.items()])


def planted_study():
    """The slice is the oldest on the phone. An estimate is judged on the slice as it was stated."""
    rows = []
    for seed, (name, (setting, size, recall)) in enumerate(PLANTED.items()):
        random = np.random.default_rng(100 + seed)
        youngest = 80 - 60 * 4 * size / (PREVALENCE * setting.rows)
        population = _features(random, Setting(100_000, setting.features, 0))
        if recall is None:
            plain = _search(random, setting, _features(random, setting), RATE)
            recall = plain.to_dict()["search"]["detectable"]["recall"]["value"]

        def is_weak(features, youngest=youngest):
            return (features["x0"] >= round(youngest)) & (features["x1"] == "phone")

        weak, found, held, errors, extra = is_weak(population), 0, [], [], 0
        for _run in range(setting.runs):
            features = _features(random, setting)
            rates = np.where(is_weak(features), recall, RATE)
            slices = _search(random, setting, features, rates).slices
            own = [each for each in slices if each.metric == "recall"]
            extra += len(own) > 1
            for each in own[:1]:
                inside = _meets(each.where, population)
                found += (inside & weak).sum() > 0.5 * (inside | weak).sum()
                true = RATE + (recall - RATE) * weak[inside].mean() - (setting.baseline or 0)
                held.append(each.estimate.low <= true <= each.estimate.high)
                errors.append(each.estimate.value - true)
        shares = (f"{100 * n / setting.runs:.1f}" for n in (len(held), found, extra))
        bias = f"{100 * np.mean(errors):+.1f}"
        rows.append([name, f"{100 * recall:.0f}", *shares, shown(100 * np.mean(held), 93), bias])
    header = ["The slice", "Its recall", "Reported", "Matched", "A second", "Coverage", "Bias (pt)"]
    return table(header, rows)
