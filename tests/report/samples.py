"""A result of each kind, with text in it that would be markup if it were not escaped."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.documents import ROOT, SMEAR

MARKUP = "</script><img src=x onerror=alert(1)>"
IN_A_CHART = "<b>$a^$&amp;"
KINDS = ("counts", "scores", "threshold", "comparison")
OTHER_KINDS = ("rates", "clinical", "agreement", "studies", "ranking", "classes", "rate")
CROWDED = ("groups", "many classes", "many classifiers", "prevalences", "doubts", "plan")


@cache
def alarms():
    frame = pd.read_csv(ROOT / "examples/alarms.csv")
    frame["building"] = frame.building.replace(
        {"flats": IN_A_CHART, "offices": "事務所" + "W" * 60}
    )
    return frame.assign(fire=frame.fire.map({1: MARKUP, 0: "no"})).rename(columns={"p": "<i>p"})


@cache
def result(kind):
    shared = {"truth": "fire", "score": "<i>p", "data": alarms(), "positive": MARKUP}
    if kind == "counts":
        return ff.from_counts(**SMEAR)
    if kind in OTHER_KINDS:
        return _other(kind)
    if kind == "scores":
        return ff.evaluate(**shared, by="building", prevalence=0.005, require_each="recall>=0.3")
    if kind == "threshold":
        return ff.choose_threshold(**shared, cost_fn=200, prevalence=0.01, require="recall>=0.8")
    return ff.compare(**shared, baseline_score="p_old", by="building", require="recall.diff>=0")


def _other(kind):
    examples = ROOT / "examples"
    if kind == "rates":
        return ff.from_rates(recall=0.99, specificity=0.95, prevalence=1e-5, vocabulary="clinical")
    if kind == "studies":
        return ff.evaluate(data=examples / "studies.csv", study="study", vocabulary="clinical")
    if kind == "ranking":
        return ff.rank("churn", score=["tree", "linear", "forest"], data=examples / "models.csv")
    if kind == "classes":
        return ff.evaluate_classes("bird", "heard", data=examples / "birds.csv", by="habitat")
    if kind == "rate":
        return ff.true_rate(alerts=180, total=1000, **SMEAR)
    names = {
        "p": "A rapid test with a very long commercial name",
        "p_old": "TROPONINE_T_HYPERSENSIBLE_2019_V2",
    }
    sides = {"score": "p", "baseline_score": "p_old", "name": names, "count": "n"}
    data = pd.read_csv(examples / "alarms.csv")[:1500].assign(n=1000)
    return ff.compare("fire", **sides, data=data, threshold=0.05, vocabulary=kind, by="building")


@cache
def crowded(kind):
    """Synthetic results that have far more to say than a page holds."""
    random = np.random.default_rng(0)
    truth = random.random(3000) < 0.3
    pred = truth ^ (random.random(3000) < 0.1)
    names = np.array([f"Centre hospitalier universitaire numéro {at}" for at in range(60)])
    some = random.choice(names, 3000)
    if kind == "groups":
        return ff.evaluate(truth, pred, by=some, require_each="recall>=0.9")
    if kind == "many classes":
        return ff.evaluate_classes(some, np.where(pred, names[0], some))
    if kind == "many classifiers":
        scores = {name: truth + random.normal(size=3000) for name in names[:25]}
        return ff.rank("y", score=list(scores), data=scores | {"y": truth})
    if kind == "prevalences":
        stated = [at / 100 for at in range(1, 31)]
        return ff.from_counts(**SMEAR, prevalence=stated, vocabulary="clinical")
    if kind == "doubts":
        score = np.where(truth & ~pred, np.nan, random.random(3000) / 2 + ~truth / 2)
        with pytest.warns(ff.RowsLeftOutWarning):
            return ff.evaluate(truth, score=score, threshold=0.5)
    return ff.plan(recall=0.9, margin=0.05) if kind == "plan" else result(kind)
