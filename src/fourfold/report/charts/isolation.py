"""Using Matplotlib without writing to what all threads share: rcParams and the warning filters.

`rc_context` and `warnings.catch_warnings` save that state and put it back, which undoes or makes
permanent whatever another thread did in between. Even iterating over rcParams enters the latter.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter

_LOCK = threading.Lock()
_SETTINGS_BY_THREAD: dict[int, dict[Any, Any]] = {}


class _PerThread(mpl.RcParams):
    def __getitem__(self, key: Any) -> Any:
        own = _SETTINGS_BY_THREAD.get(threading.get_ident(), {})
        # Not super(): by now another thread may have given rcParams its class back.
        return own[key] if key in own else mpl.RcParams.__getitem__(self, key)


@contextmanager
def default_settings(changes: Mapping[str, Any]) -> Iterator[None]:
    """This thread reads Matplotlib's defaults, while the others read and write the user's values.

    Matplotlib's modules hold on to the one rcParams object, so its class is what can be swapped.
    """
    defaults = {key: v for key, v in dict.items(mpl.rcParamsDefault) if "backend" not in key}
    with _LOCK:
        usual = type(mpl.rcParams)
        try:
            _SETTINGS_BY_THREAD[threading.get_ident()] = {**defaults, **changes}
            mpl.rcParams.__class__ = _PerThread
            yield
        finally:
            mpl.rcParams.__class__ = usual
            _SETTINGS_BY_THREAD.clear()


@contextmanager
def quiet_tick_labels(ax: Axes) -> Iterator[None]:
    """Stands in for `Axis.set_ticklabels`, which enters `catch_warnings`, on these axes only."""
    for axis in (ax.xaxis, ax.yaxis):
        vars(axis)["set_ticklabels"] = partial(_label_ticks, axis)
    try:
        yield
    finally:
        for axis in (ax.xaxis, ax.yaxis):
            del vars(axis)["set_ticklabels"]


def _label_ticks(axis: Axis, labels: Iterable[str], *, minor: bool = False, **style: Any) -> None:
    positions = axis.get_ticklocs(minor=minor)
    set_formatter = axis.set_minor_formatter if minor else axis.set_major_formatter
    set_formatter(FuncFormatter(partial(_label_at, dict(zip(positions, labels, strict=True)))))
    for tick in (axis.get_minor_ticks if minor else axis.get_major_ticks)(len(positions)):
        tick.label1.update(style)
        tick.label2.update(style)


def _label_at(labels: Mapping[float, str], position: float, _index: int | None) -> str:
    """Not a lambda, so that the figure can be pickled."""
    return labels.get(position, "")
