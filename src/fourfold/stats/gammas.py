"""Seeded gamma draws for the cells of a table. Many tables share the work, and get the same."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fourfold.core.confusion import Array

# From this shape, under one attempt in fifty is rejected.
_LEAST_SHARED, _SPARE_ATTEMPTS = 3.0, 0.04


def gamma_draws(cell: int, shape: float, size: int, seed: int) -> Array:
    return np.random.default_rng([seed, cell]).standard_gamma(shape, size)


# Small groups often have a count in common.
remembered_draws = lru_cache(maxsize=256)(gamma_draws)


class _Attempts(NamedTuple):
    normals: Array
    lowest: float
    # Those that some shape may reject: their places, normals and the logarithms of their uniforms.
    doubtful: Array
    their_normals: Array
    their_logs: Array


@lru_cache(maxsize=8)
def _attempts(cell: int, size: int, seed: int) -> _Attempts:
    """In the order in which NumPy takes them from its generator. It costs some thirty tables."""
    random = np.random.default_rng([seed, cell])
    turns = (random.standard_normal, random.random) * round(size * (1 + _SPARE_ATTEMPTS))
    normals, uniforms = np.array([draw() for draw in turns]).reshape(-1, 2).T.copy()
    at = np.flatnonzero(uniforms >= 1 - 0.0331 * normals**4)
    return _Attempts(normals, normals.min(), at, normals[at], np.log(uniforms[at]))


def shared_draws(cell: int, shape: float, size: int, seed: int) -> Array:
    """The same draws, in a fraction of the time.

    Each attempt of Marsaglia and Tsang's (2000) method takes a normal and a uniform number,
    whatever the shape. So one stream of attempts serves every table.
    """
    attempts, centre = _attempts(cell, size, seed), shape - 1 / 3
    slope = 1 / math.sqrt(9 * centre) if _LEAST_SHARED <= shape < math.inf else math.inf
    if slope * attempts.lowest <= -1:
        return remembered_draws(cell, shape, size, seed)
    roots = slope * attempts.normals
    roots += 1
    cubes = roots * roots
    cubes *= roots
    theirs = cubes[attempts.doubtful]
    bound = 0.5 * attempts.their_normals**2 + centre * (1 - theirs + np.log(theirs))
    if rejected := attempts.doubtful[attempts.their_logs >= bound].tolist():
        kept = pairwise([-1, *rejected, len(cubes)])
        cubes = np.concatenate([cubes[last + 1 : following] for last, following in kept])
    return np.multiply(cubes[:size], centre, out=cubes[:size])
