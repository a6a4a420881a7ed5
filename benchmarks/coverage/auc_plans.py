"""Whether a study of the size planned for an AUC gets the interval or the power it was promised."""

import numpy as np
from scipy.special import ndtri

import fourfold as ff
from benchmarks.coverage.scoring import percent
from benchmarks.pages import table

SAMPLES = 1000


def normal(random, truth, auc):
    return random.normal(size=len(truth)) + 2**0.5 * ndtri(auc) * truth


def exponential(random, truth, auc):
    """Hanley and McNeil's model, in which the positives are the more spread out."""
    return random.exponential(np.where(truth, auc / (1 - auc), 1))


def outcome(plan, auc, scores, bound):
    random, truth = np.random.default_rng(0), np.arange(plan.total) < plan.positives
    found = [
        ff.evaluate(truth, score=scores(random, truth, auc), score_type="measurement").roc_auc
        for _ in range(SAMPLES)
    ]
    if bound:
        return percent([each.low >= bound for each in found])
    return f"{np.mean([each.high - each.low for each in found]) / 2:.4f}"


def row(auc, prevalence, margin=None, bound=None):
    goal = {"margin": margin} if margin else {"require": f"roc_auc>={bound}"}
    plan = ff.plan(roc_auc=auc, prevalence=prevalence, **goal)
    asked = f"margin of {margin}" if margin else f"`roc_auc>={bound}` at 80%"
    outcomes = (outcome(plan, auc, scores, bound) for scores in (exponential, normal))
    return [f"{auc}, {asked}", f"{prevalence:.0%}", plan.positives, plan.total, *outcomes]


def study():
    rows = [row(0.85, 0.3, 0.05), row(0.7, 0.5, 0.1), row(0.95, 0.1, 0.03)]
    rows += [row(0.85, 0.3, bound=0.8), row(0.75, 0.5, bound=0.5), row(0.95, 0.1, bound=0.85)]
    header = ["AUC expected, and goal", "Prevalence", "Positives", "Cases"]
    return table([*header, "Exponential scores", "Normal scores"], rows)
