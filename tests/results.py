"""Sixteen cases in two sites, few enough to count by hand, and results of every kind."""

import fourfold as ff

DATA = {
    "site": ["north"] * 8 + ["south"] * 8,
    "ill": [1, 1, 1, 1, 0, 0, 0, 0] * 2,
    "new": [0.9, 0.8, 0.7, 0.6, 0.55, 0.3, 0.2, 0.1, 0.9, 0.8, 0.4, 0.3, 0.45, 0.2, 0.2, 0.1],
    "old": [0.9, 0.8, 0.3, 0.2, 0.7, 0.6, 0.2, 0.1, 0.9, 0.3, 0.3, 0.2, 0.4, 0.1, 0.2, 0.1],
}


def evaluation(**options):
    return ff.evaluate("ill", score="new", data=DATA, **options)


def comparison(**options):
    return ff.compare("ill", score="new", baseline_score="old", data=DATA, **options)


def choice(**options):
    return ff.choose_threshold("ill", "new", data=DATA, cost_fn=5, **options)


def plan():
    return ff.plan(recall=0.95, margin=0.03, prevalence=0.05)
