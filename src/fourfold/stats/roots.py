"""Inverting a test into the limits of an interval."""

from collections.abc import Callable

import numpy as np

from fourfold.model.confusion import Values

_BITS = 60
_PRECISION = 1e-13


def boundary(accepts: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """Where `accepts` turns false on the way from `inside` to `outside`, element by element."""
    inside, outside = np.broadcast_arrays(inside, outside)
    # For a few elements, trying 63 points at once takes no longer than trying one.
    bits = 6 if inside.size <= 8 else 3 if inside.size <= 128 else 1
    shares = (np.arange(1, 2**bits) / 2**bits).reshape(-1, *[1] * inside.ndim)
    width = outside - inside
    for _ in range(_BITS // bits):
        accepted = accepts(inside + width * shares).sum(axis=0)
        width = width / 2**bits
        inside = inside + width * accepted
    return inside + width


def crossing(excess: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """The same for where a nearly straight function passes 0, in a few steps (Illinois's rule)."""
    a, b = np.broadcast_arrays(inside, outside)
    at_a, at_b = excess(a), excess(b)
    a, at_a = np.where(at_b > 0, a, b), np.where(at_b > 0, at_a, -1)
    for _ in range(_BITS):
        new = b - (b - a) * at_b / np.where(at_b == at_a, np.inf, at_b - at_a)
        if (np.abs(new - b) <= _PRECISION * np.abs(new)).all():
            break
        at_new = excess(new)
        passed = at_new * at_b < 0
        a, at_a = np.where(passed, b, a), np.where(passed, at_b, at_a / 2)
        b, at_b = new, at_new
    return new
