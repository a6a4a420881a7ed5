"""The hash behind the orders that must not depend on any name."""

import numpy as np

from fourfold.model.confusion import Array


def mixed(values: Array) -> Array:
    """The last step of SplitMix64, after which sums of different values almost never agree."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(values ^ (values >> np.uint64(31)))
