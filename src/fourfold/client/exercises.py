"""An exercise's counts from its seed, and what a typed answer amounts to."""

import hashlib
import itertools
import math
import re
from fractions import Fraction
from typing import Literal, NamedTuple

from fourfold.core.confusion import Counts, Table
from fourfold.core.metric import MetricRef
from fourfold.errors import InputError
from fourfold.options.shares import fraction
from fourfold.report.names import names_of
from fourfold.stats.registry import COUNT_METRICS
from fourfold.text import normalize, numeral

# A seed gives the same exercise in every release, so nothing down to `exercise` may change.
ASKED = ("recall", "precision", "specificity", "error_rate", "f1")
_OTHERS = ("npv", "accuracy", "false_positive_rate", "false_negative_rate", "prevalence")
_STORIES, _LEAST_GAP = 3, Fraction(15, 1000)


class Exercise(NamedTuple):
    story: int
    counts: Counts


def _values(counts: Counts) -> dict[str, Fraction]:
    """Exact, so that no platform's rounding decides anything. `mean` is the ordinary one."""
    table, values = Table(**vars(counts)), {}
    for name in (*ASKED, *_OTHERS):
        terms = COUNT_METRICS[name].fraction
        assert terms
        values[name] = Fraction(*terms(table))
    return values | {"mean": (values["recall"] + values["precision"]) / 2}


def exercise(seed: str) -> Exercise:
    """The first table drawn from the seed's SHA-256 in which no answer is near another measure."""
    for attempt in itertools.count():
        drawn = hashlib.sha256(f"{seed}/{attempt}".encode()).digest()
        positives, negatives = 10 * (4 + drawn[1] % 17), 50 * (6 + drawn[2] % 13)
        tp = positives * (55 + drawn[3] % 41) // 100
        fp = negatives * (2 + drawn[4] % 24) // 100
        counts = Counts(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)
        values = _values(counts)
        gaps = (abs(values[a] - values[b]) for a in ASKED for b in values if a != b)
        if min(gaps) >= _LEAST_GAP:
            break
    return Exercise(drawn[0] % _STORIES, counts)


Outcome = Literal["right", "nearly", "coarse", "other", "mean", "inverted", "wrong", "unread"]
_SUM = re.compile(r"\(( *[0-9]{1,9} *(?:\+ *[0-9]{1,9} *)+)\)")
_HALF_A_POINT, _A_POINT, _SLACK = 0.005, 0.01, 1e-9


class Mark(NamedTuple):
    outcome: Outcome
    # With `other`: the name of the measure that the answer is.
    measure: str = ""


def mark(typed: str, asked: str, counts: Counts) -> Mark:
    """Right if the value rounds to what was typed, to the nearest per cent at least."""
    value, tolerance = _read(typed)
    values = {name: float(each) for name, each in _values(counts).items()}
    if abs(value - values[asked]) <= tolerance + _SLACK:
        return Mark("right")
    if math.isclose(value * values[asked], 1):
        return Mark("inverted")
    if not 0 <= value <= 1:
        return Mark("unread")
    nearest = min(values, key=lambda name: abs(values[name] - value))
    distance = abs(values[nearest] - value)
    # A fraction that is only near has the wrong terms, and no rounding to blame.
    if nearest == asked and tolerance and distance < _A_POINT:
        return Mark("nearly")
    if distance > tolerance + _SLACK:
        is_a_tenth = tolerance and math.isclose(value, round(values[asked], 1))
        return Mark("coarse" if is_a_tenth else "wrong")
    if nearest == "mean":
        return Mark("mean" if asked == "f1" else "wrong")
    return Mark("other", names_of([MetricRef(COUNT_METRICS[nearest])]))


def _read(typed: str) -> tuple[float, float]:
    """The share, or NaN, and half a unit of its last place. Above 1, a number is a percentage."""
    # A student may copy the working whole: 41 / (41 + 29) = 58.6%.
    typed = re.sub(r"pour ?cent|per ?cent", "%", re.split("[=≈~]", typed)[-1])
    typed = _SUM.sub(lambda terms: str(sum(map(int, terms[1].split("+")))), typed)
    try:
        if (share := fraction("answer", typed)) is not None:
            return share, 0.0
    except InputError:
        return math.nan, 0.0
    if not (found := numeral(text := normalize(typed))):
        return math.nan, 0.0
    is_bare = found.value > 1 and "%" not in text
    places = len(found.digits.replace(",", ".").partition(".")[2]) + 2 * (is_bare or "%" in text)
    return found.value / (100 if is_bare else 1), min(0.5 * 10.0**-places, _HALF_A_POINT)
