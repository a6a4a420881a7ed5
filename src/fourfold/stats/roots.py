"""Inverting a test into the limits of an interval."""

from collections.abc import Callable

import numpy as np

from fourfold.model.confusion import Values

_BITS = 60


def boundary(accepts: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """Where `accepts` turns false on the way from `inside` to `outside`, element by element."""
    inside, outside = np.broadcast_arrays(inside, outside)
    # For a few elements, trying 63 points at once takes no longer than trying one.
    bits = 6 if inside.size <= 8 else 1
    shares = (np.arange(1, 2**bits) / 2**bits).reshape(-1, *[1] * inside.ndim)
    width = outside - inside
    for _ in range(_BITS // bits):
        accepted = accepts(inside + width * shares).sum(axis=0)
        width = width / 2**bits
        inside = inside + width * accepted
    return inside + width
