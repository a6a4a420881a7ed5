"""A progress bar on standard error, for long reads in a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS, _REFRESH_SECONDS = 0.5, 0.1


@contextmanager
def progress(label: str, share_done: Callable[[], float | None]) -> Iterator[None]:
    """`share_done` is polled from another thread, and gives None while it cannot tell."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(label, share_done, finished), daemon=True)
    painter.start()
    try:
        yield
    finally:
        finished.set()
        painter.join()


def _paint(label: str, share_done: Callable[[], float | None], finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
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
        task = bar.add_task(label, total=None)
        while not finished.is_set():
            share = share_done()
            bar.update(task, total=None if share is None else 1, completed=share, refresh=True)
            finished.wait(_REFRESH_SECONDS)
