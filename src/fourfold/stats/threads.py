"""Sharing work on long arrays among the cores. NumPy releases the GIL while it works."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from threading import Event
from typing import Any, Generic, TypeVar

import numpy as np

from fourfold.core.confusion import Array

T = TypeVar("T")
R = TypeVar("R")

# Small enough that a block is still in the cache when it is read a second time.
BLOCK = 1 << 17
# For work that keeps several arrays of its own.
IN_CACHE = BLOCK // 4
# Below this, starting threads costs more than it saves.
LONG = 1 << 19
_MOST_THREADS = 8


class once(Generic[R]):
    """A `cached_property` without the lock by which Python 3.11 makes all instances take turns."""

    def __init__(self, compute: Callable[[Any], R]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, _owner: type | None = None) -> R:
        found = vars(instance)[self._compute.__name__] = self._compute(instance)
        return found


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def in_parallel(work: Callable[[T], R], items: Sequence[T], size: int) -> list[R]:
    """`size` is the number of elements at stake."""
    if size < LONG or cores() == 1:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(cores()) as pool:
        if len(items) > cores():
            return list(pool.map(work, items))
        # Working beside the pool saves starting one of its threads.
        others = pool.map(work, items[1:])
        return [*map(work, items[:1]), *others]


def by_blocks(
    work: Callable[[slice], R], size: int, block: int = BLOCK, beside: int = 0
) -> list[R]:
    """The result for each block, in order. The blocks are the same whatever the number of cores.

    `beside` is the length of another array that the work goes through.
    """
    if size <= block:
        return [work(slice(0, size))]
    blocks = [slice(start, min(start + block, size)) for start in range(0, size, block)]
    edges = [len(blocks) * share // cores() for share in range(cores() + 1)]
    runs = [blocks[start:end] for start, end in pairwise(edges)]
    done = in_parallel(lambda run: [work(each) for each in run], runs, size + beside)
    return [result for run in done for result in run]


def dot(first: Array, second: Array) -> float:
    """The sum of the products. `np.dot` would round by its own number of threads."""
    return float(np.einsum("i,i", first, second))


@contextmanager
def meanwhile(work: Callable[[Callable[[], bool]], R]) -> Iterator[Callable[[], R]]:
    """A function that waits for the work, which runs on another thread while the block does.

    The work is given a function that tells whether the block has ended without it.
    """
    from concurrent.futures import ThreadPoolExecutor

    ended = Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(work, ended.is_set).result
        finally:
            ended.set()


def fill(target: Array, work: Callable[[slice], Array]) -> Array:
    by_blocks(lambda block: target.__setitem__(block, work(block)), len(target))
    return target
