"""Real models, cross-validated on small synthetic problems, and their worth on new cases."""

from typing import NamedTuple

import numpy as np
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from fourfold import metrics

FEATURES = 10
# For each case that a model is tested on, so many new ones tell what it is really worth.
NEW_CASES = 20
MODELS = {
    "logistic": LogisticRegression(solver="liblinear"),
    "tree": DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
    "neighbours": KNeighborsClassifier(7, algorithm="brute"),
}


class Problem(NamedTuple):
    cases: int
    prevalence: float
    # Between the means of the classes, in standard deviations.
    distance: float
    folds: int
    repeats: int
    stratified: bool
    samples: int

    def drawn(self, random, size):
        """Three features tell the classes apart, and the others are noise."""
        truth, features = (
            random.random(size) < self.prevalence,
            random.normal(size=(size, FEATURES)),
        )
        features[:, :3] += truth[:, None] * self.distance / np.sqrt(3)
        return features, truth


def _on_new_cases(truth, score):
    alert = score >= 0.5
    cells = [np.mean(a & b) for a in (alert, ~alert) for b in (truth, ~truth)]
    ranked = metrics.roc_auc_score(truth, score), metrics.average_precision_score(truth, score)
    return *cells, *ranked, np.mean((score - truth) ** 2)


@sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
def cross_validated(problem):
    """Each sample's out-of-fold columns; and by sample, fold and model, its worth on new cases.

    That worth is the shares of the four cells, the AUC, average precision and the Brier score.
    """
    random, samples = np.random.default_rng(0), []
    worth = np.empty((problem.samples, problem.folds * problem.repeats, len(MODELS), 7))
    splitter = RepeatedStratifiedKFold if problem.stratified else RepeatedKFold
    for seed in range(problem.samples):
        (features, truth), parts = problem.drawn(random, problem.cases), []
        splits = splitter(n_splits=problem.folds, n_repeats=problem.repeats, random_state=seed)
        for fold, (train, test) in enumerate(splits.split(features, truth)):
            new, new_truth = problem.drawn(random, NEW_CASES * len(test))
            part = {"truth": truth[test], "fold": np.full(len(test), fold)}
            for at, (name, model) in enumerate(MODELS.items()):
                model.fit(features[train], truth[train])
                scores = model.predict_proba(np.r_[features[test], new])[:, 1]
                part[name] = scores[: len(test)]
                worth[seed, fold, at] = _on_new_cases(new_truth, scores[len(test) :])
            parts.append(part)
        samples.append({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    return samples, worth
