"""An order of two classifiers that comes from their cells, and not from which is the candidate.

Seeded draws are made in that order, so that exchanging the two mirrors every simulated limit.
"""

import numpy as np

from fourfold.model.confusion import Array

# Where each of the eight joint cells goes when the two are exchanged.
EXCHANGED = np.array([0, 1, 4, 5, 2, 3, 6, 7])
# Sums of the same weights in another order may differ by this share.
_ROUNDING = 1e-11


def precedence(own: Array, exchanged: Array) -> Array:
    """Along the last axis: 1 or -1 as `own` is the larger or the smaller where they last differ.

    It is 0 if they never do. Of joint cells, it is 1 if the first side has fewer false alarms.
    """
    signs = np.where(np.isclose(own, exchanged, _ROUNDING, 0), 0, np.sign(own - exchanged))
    signs = signs[..., ::-1]
    return np.take_along_axis(signs, (signs != 0).argmax(axis=-1)[..., None], -1)[..., 0]
