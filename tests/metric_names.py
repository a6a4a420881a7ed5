"""The names of the metrics, read from results so that a new one comes under every test of all."""

import warnings

import fourfold as ff

_ALL = {"beta": 2, "cost_fn": 2}
with warnings.catch_warnings(action="ignore", category=ff.CautionWarning):
    COUNT_METRICS = list(ff.from_counts(tp=1, fp=1, fn=1, tn=1, **_ALL).to_dict()["metrics"])
    _RISKS = ff.evaluate([1, 0], score=[0.6, 0.4], score_type="probability", **_ALL)
    METRICS = list(_RISKS.to_dict()["metrics"])
SCORE_METRICS = [name for name in METRICS if name not in COUNT_METRICS]
