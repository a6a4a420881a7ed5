"""Using Matplotlib without writing to what all threads share: rcParams and the warning filters.

`rc_context` and `warnings.catch_warnings` save that state and put it back, which undoes or makes
permanent whatever another thread did in between. Even iterating over rcParams enters the latter.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl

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
