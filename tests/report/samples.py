"""A result of each kind, with text in it that would be markup if it were not escaped."""

from functools import cache

import pandas as pd

import fourfold as ff
from tests.documents import ROOT, SMEAR

MARKUP = "</script><img src=x onerror=alert(1)>"
IN_A_CHART = "<b>$a^$&amp;"
KINDS = ("counts", "scores", "threshold", "comparison")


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
    if kind == "scores":
        return ff.evaluate(**shared, by="building", prevalence=0.005, require_each="recall>=0.3")
    if kind == "threshold":
        return ff.choose_threshold(**shared, cost_fn=200, prevalence=0.01, require="recall>=0.8")
    return ff.compare(**shared, baseline_score="p_old", by="building", require="recall.diff>=0")
