"""Points on a curve, and a chosen threshold, from out-of-fold scores.

The models are linear and the features normal, so their worth on new cases has a formula.
"""

import numpy as np
from scipy.stats import norm
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

import fourfold as ff
from benchmarks.coverage.fitting import FEATURES, Problem
from benchmarks.coverage.scoring import mean_width, shown
from benchmarks.pages import metric_table

SETTINGS = {
    "Weak, 120 cases": Problem(120, 0.5, 0.5, folds=5, repeats=1, stratified=True, samples=300),
    "Fair, 300, 3 repeats": Problem(300, 0.3, 1.2, 5, repeats=3, stratified=True, samples=300),
    "Strong, 1,000": Problem(1000, 0.1, 1.8, folds=5, repeats=1, stratified=False, samples=300),
}
POINTS = ("recall@fpr=10%", "specificity@recall=80%", "precision@recall=80%", "recall@top=60")
AT_THE_THRESHOLD = ("recall", "specificity", "precision", "youden")
# The baseline lacks the first of the three features that tell the classes apart.
SEEN = (slice(None), slice(1, None))
_CUTS = np.linspace(-6, 8, 2801)


def cross_validated(problem, seed):
    """The out-of-fold columns; and by side and fold, the mean of each class's score and its SD."""
    features, truth = problem.drawn(np.random.default_rng(seed), problem.cases)
    shift = np.r_[np.full(3, problem.distance / np.sqrt(3)), np.zeros(FEATURES - 3)]
    splitter = RepeatedStratifiedKFold if problem.stratified else RepeatedKFold
    splits = splitter(n_splits=problem.folds, n_repeats=problem.repeats, random_state=seed)
    parts, laws = [], []
    for fold, (train, test) in enumerate(splits.split(features, truth)):
        part = {"truth": truth[test], "fold": np.full(len(test), fold)}
        for side, seen in zip(("score", "baseline_score"), SEEN, strict=True):
            design = np.c_[np.ones(problem.cases), features[:, seen]]
            fit = np.linalg.lstsq(design[train], truth[train].astype(float))[0]
            part[side] = design[test] @ fit
            laws.append([fit[0] + fit[1:] @ shift[seen], fit[0], np.linalg.norm(fit[1:])])
        parts.append(part)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns |= {"repeat": columns["fold"] // problem.folds, "score_type": "measurement"}
    return columns, np.reshape(laws, (-1, 2, 3)).transpose(1, 2, 0)


def true_points(problem, positives, negatives, spread):
    apart, share = (positives - negatives) / spread, problem.prevalence
    alarms = norm.sf(apart - norm.ppf(0.8))
    recalls = norm.sf(_CUTS - apart[:, None])
    alerts = (share * recalls + (1 - share) * norm.sf(_CUTS)) * problem.cases
    return np.mean(
        [
            norm.cdf(apart + norm.ppf(0.1)),
            1 - alarms,
            0.8 * share / (0.8 * share + alarms * (1 - share)),
            [np.interp(60, a[::-1], r[::-1]) for a, r in zip(alerts, recalls, strict=True)],
        ],
        axis=1,
    )


def column(runs):
    """From each run's estimates and true values."""
    limits = np.array([[(e.low, e.high) for e in estimates] for estimates, _truth in runs])
    (low, high), truth = limits.T, np.array([truth for _estimates, truth in runs]).T
    held = ((low <= truth) & (truth <= high)).sum(axis=1) / (~np.isnan(low)).sum(axis=1)
    return [
        f"{shown(100 * h, 93)} ({mean_width(w)})" for h, w in zip(held, high - low, strict=True)
    ]


def at_points(problem, seed):
    columns, laws = cross_validated(problem, seed)
    result = ff.compare(**columns, metric=POINTS)
    ours, theirs = (true_points(problem, *law) for law in laws)
    found = [side[name] for side in (result.candidate, result.differences) for name in POINTS]
    return found, np.r_[ours, ours - theirs]


def at_the_threshold(problem, seed):
    columns, ((positives, negatives, spread), _baseline) = cross_validated(problem, seed)
    del columns["baseline_score"]
    result = ff.choose_threshold(**columns, optimize="youden")
    recall, fpr = (
        norm.sf(result.threshold, mean, spread).mean() for mean in (positives, negatives)
    )
    found, alarms = recall * problem.prevalence, fpr * (1 - problem.prevalence)
    with np.errstate(invalid="ignore"):  # never alerting has no precision
        truth = [recall, 1 - fpr, found / (found + alarms), recall - fpr]
    return [result.on_new_data[name] for name in AT_THE_THRESHOLD], truth


def _table(run, names):
    columns = [column([run(p, seed) for seed in range(p.samples)]) for p in SETTINGS.values()]
    return metric_table(["Signal", *SETTINGS], names, columns)


def study():
    return _table(at_points, [*POINTS, *(f"{name}.diff" for name in POINTS)])


def threshold_study():
    return _table(at_the_threshold, AT_THE_THRESHOLD)
