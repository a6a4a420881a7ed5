"""Work that may outlast a request. Each piece has its own thread, so none waits for another."""

import contextvars
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from werkzeug.exceptions import TooManyRequests

T = TypeVar("T")

_MOST_FOR_A_BROWSER, _MOST_IN_ALL = 4, 64
_running: Counter[str] = Counter()
_lock = threading.Lock()


class Unfinished(Exception):
    def __init__(self, step: str, seconds: float) -> None:
        self.step, self.seconds = step, seconds


class Job(Generic[T]):
    def __init__(self, key: Hashable, browser: str, work: Callable[["Job[T]"], T]) -> None:
        """`key` stands for all that the outcome depends on. The work may name its `step`."""
        self.key, self.step, self._started = key, "", time.monotonic()
        self._done = threading.Event()
        self._error: BaseException | None = None
        with _lock:
            if _running[browser] >= _MOST_FOR_A_BROWSER or _running.total() >= _MOST_IN_ALL:
                raise TooManyRequests
            _running[browser] += 1
        # In the request's language.
        arguments = self._run, browser, work
        threading.Thread(target=contextvars.copy_context().run, args=arguments, daemon=True).start()

    def _run(self, browser: str, work: Callable[["Job[T]"], T]) -> None:
        try:
            self._value = work(self)
        except BaseException as error:
            self._error = error
        with _lock:
            _running[browser] -= 1
            if not _running[browser]:
                del _running[browser]
        self._done.set()

    def outcome(self, patience: float | None) -> T:
        """Raises what the work raised, or `Unfinished` after that many seconds."""
        if not self._done.wait(patience):
            raise Unfinished(self.step, time.monotonic() - self._started)
        if self._error:
            raise self._error
        return self._value
