"""Results that are neither positive nor negative, and the four ways to count them."""

from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.model.cases import INDETERMINATE, NEGATIVE, POSITIVE, Cases
from fourfold.stats.registry import MAIN

POLICIES = ("exclude", "positive", "negative", "wrong")
SIDE_BY_SIDE = (*MAIN, "accuracy", "cost")


def under_policy(cases: Cases, policy: str | None) -> Cases:
    """With `exclude`, a case that is indeterminate on either side is left out of both."""
    answers = {side: a for side, a in cases.columns().items() if side in ("pred", "baseline")}
    if policy is None or not answers:
        return cases
    if policy == "exclude":
        clear = np.logical_and.reduce([answer != INDETERMINATE for answer in answers.values()])
        return cases.take(np.flatnonzero(clear))
    instead: Any = {"positive": POSITIVE, "negative": NEGATIVE, "wrong": ~cases.truth}[policy]
    for side, answer in answers.items():
        answers[side] = np.where(answer == INDETERMINATE, instead, answer).astype(np.int8)
    return replace(cases, **answers)


def three_by_two(cases: Cases, side: str) -> dict[str, dict[str, float]]:
    answer, amount = getattr(cases, side), int if cases.weight is None else float
    return {
        name: {
            "positives": amount(cases.total((answer == code) & cases.truth)),
            "negatives": amount(cases.total((answer == code) & ~cases.truth)),
        }
        for name, code in (
            ("positive", POSITIVE),
            ("indeterminate", INDETERMINATE),
            ("negative", NEGATIVE),
        )
    }
