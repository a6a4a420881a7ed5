"""A progress bar on standard error, for long work in a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from fourfold.i18n import _

T = TypeVar("T")

_QUIET_IN_A_READ, _QUIET_SECONDS, _REFRESH_SECONDS = 0.5, 2.0, 0.1


@dataclass
class _Step:
    label: str
    # It is polled from another thread, and gives None while it cannot tell.
    share_done: Callable[[], float | None]
    shown_from: float


# One inside another. The bar shows the last.
_steps: ContextVar[list[_Step] | None] = ContextVar("steps", default=None)
# What a step polls may be closed as soon as it ends.
_polling = threading.Lock()


@contextmanager
def progress(
    label: str, share_done: Callable[[], float | None], quiet: float = _QUIET_IN_A_READ
) -> Iterator[None]:
    step, steps = _Step(label, share_done, time.monotonic() + quiet), _steps.get()
    if steps is not None:
        steps.append(step)
        try:
            yield
        finally:
            with _polling:
                steps.pop()
    # Threads would paint over each other.
    elif _is_watched() and threading.current_thread() is threading.main_thread():
        finished, token = threading.Event(), _steps.set(steps := [step])
        painter = threading.Thread(target=_paint, args=(steps, finished), daemon=True)
        painter.start()
        try:
            yield
        finally:
            finished.set()
            _steps.reset(token)
            painter.join()
    else:
        yield


def working() -> AbstractContextManager[None]:
    return progress(_("Working out the figures"), lambda: None, _QUIET_SECONDS)


def advancing(items: Sequence[T]) -> Iterator[T]:
    """The items, moving the bar of the work that is under way."""
    step, done = (_steps.get() or [_Step("", lambda: None, 0)])[-1], 0
    before, step.share_done = step.share_done, lambda: done / max(len(items), 1)
    for done, item in enumerate(items):  # noqa: B007
        yield item
    step.share_done = before


def _is_watched() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


def _paint(steps: list[_Step], finished: threading.Event) -> None:
    while not any(step.shown_from <= time.monotonic() for step in steps):
        if finished.wait(_REFRESH_SECONDS):
            return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        bar.add_task(steps[-1].label, total=None)
        (task,) = bar.tasks
        while not finished.is_set():
            with _polling:
                task.description, share = steps[-1].label, steps[-1].share_done()
            task.total, task.completed = (None, 0) if share is None else (1, share)
            bar.refresh()
            finished.wait(_REFRESH_SECONDS)
