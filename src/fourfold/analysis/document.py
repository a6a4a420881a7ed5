"""Plain data for the JSON document, which schema.json describes."""

import math
from typing import Any

import numpy as np

from fourfold.stats.cases import Cases
from fourfold.stats.estimate import Estimate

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
    return {"positives": positives, "negatives": cases.size - positives}
