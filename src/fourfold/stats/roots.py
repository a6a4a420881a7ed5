"""Inverting a test into the limits of an interval."""

from collections.abc import Callable

import numpy as np

from fourfold.stats.counts import Values

_HALVINGS = 60


def boundary(accepts: Callable[[Values], Values], inside: Values, outside: Values) -> Values:
    """Where `accepts` turns false on the way from `inside` to `outside`, element by element."""
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        accepted = accepts(middle)
        inside, outside = np.where(accepted, middle, inside), np.where(accepted, outside, middle)
    return outside
