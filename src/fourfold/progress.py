"""A progress bar on standard error, for long work in a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from fourfold.i18n import _

if TYPE_CHECKING:
    from rich.live import Live

T = TypeVar("T")

# In seconds: how long work goes on before it shows a bar.
_QUIET_IN_A_READ, _QUIET_SECONDS = 0.5, 2.0


@dataclass
class _Step:
    label: str
    # It is polled from Rich's thread, and gives None while it cannot tell.
    share_done: Callable[[], float | None]


class _Bar:
    """A Rich display of the innermost step that is under way."""

    def __init__(self) -> None:
        self.steps: list[_Step] = []
        self._live: Live | None = None
        # What a step polls may be closed as soon as the step ends.
        self._lock = threading.RLock()

    def show(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        label = TextColumn("{task.description}", markup=False)
        bar = Progress(label, BarColumn(), TaskProgressColumn(), console=Console(stderr=True))
        bar.add_task("")

        def poll() -> Progress:
            with self._lock:
                task, share = bar.tasks[0], self.steps[-1].share_done()
                task.description = self.steps[-1].label
            task.total, task.completed = (None, 0) if share is None else (1, share)
            return bar

        with self._lock:
            if self._live is None:
                self._live = Live(
                    get_renderable=poll,
                    console=bar.console,
                    refresh_per_second=10,
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
                self._live.start()

    def end_step(self) -> None:
        if self._live and len(self.steps) == 1:
            self._live.stop()
        with self._lock:
            self.steps.pop()


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def progress(
    label: str, share_done: Callable[[], float | None], quiet: float = _QUIET_IN_A_READ
) -> Iterator[None]:
    """A block that shows a bar once it has lasted `quiet` seconds. Blocks may be nested."""
    # Threads would paint over each other.
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and sys.stderr and sys.stderr.isatty()):
        yield
        return
    token = _bar.set(bar := _bar.get() or _Bar())
    bar.steps.append(_Step(label, share_done))
    timer = threading.Timer(quiet, bar.show)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        _bar.reset(token)
        bar.end_step()


def working() -> AbstractContextManager[None]:
    """The `progress` block for computing figures, which `advancing` moves."""
    return progress(_("Working out the figures"), lambda: None, _QUIET_SECONDS)


def advancing(items: Sequence[T]) -> Iterator[T]:
    """The items, moving the bar of the work that is under way."""
    if not (bar := _bar.get()):
        yield from items
        return
    step, done = bar.steps[-1], 0
    before, step.share_done = step.share_done, lambda: done / max(len(items), 1)
    for done, item in enumerate(items):  # noqa: B007
        yield item
    step.share_done = before
