"""Plain data for the JSON document, which schema.json describes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.model.cases import Cases
from fourfold.model.estimate import Estimate

SCHEMA_VERSION = 1


def json_number(number: float) -> float | str | None:
    """Strict JSON has no NaN or infinity."""
    if math.isnan(number):
        return None
    return str(float(number)) if math.isinf(number) else float(number) + 0.0


def estimate_dict(estimate: Estimate) -> dict[str, Any]:
    fields = {
        name: json_number(value) if isinstance(value, float) else value
        for name, value in vars(estimate).items()
    }
    if fields["reason"] is None:
        del fields["reason"]
    return fields


def sample_dict(cases: Cases) -> dict[str, int]:
    """How much evidence there is, whatever the weights."""
    truth, count = cases.truth, cases.count
    positives = int(np.count_nonzero(truth) if count is None else count[truth].sum())
    sample = {"positives": positives, "negatives": cases.size - positives}
    if cases.cluster is not None:
        sample["clusters"] = len(np.unique(cases.cluster))
        sample["clusters_with_positives"] = len(np.unique(cases.cluster[truth]))
        sample["clusters_with_negatives"] = len(np.unique(cases.cluster[~truth]))
    return sample


def with_prevalences(
    figures: Callable[[float | None], dict[str, Any]], prevalences: tuple[float, ...]
) -> dict[str, Any]:
    """The sample's figures, and under `at_prevalence` those at each stated one."""
    stated = [{"prevalence": prevalence} | figures(prevalence) for prevalence in prevalences]
    return figures(None) | ({"at_prevalence": stated} if stated else {})
