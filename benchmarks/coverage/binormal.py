"""Scores that are normal in each class, with unit variance."""

import numpy as np
from scipy.special import ndtri


def separation(auc):
    return np.sqrt(2) * ndtri(auc)


def sample(random, size, prevalence, auc):
    truth = random.random(size) < prevalence
    return truth, random.normal(size=size) + separation(auc) * truth


def true_logit(scores, prevalence, auc):
    shift = separation(auc)
    return np.log(prevalence / (1 - prevalence)) + shift * scores - shift**2 / 2
