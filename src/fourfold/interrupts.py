"""Stopping on a signal, even where the `KeyboardInterrupt` that it raises is lost.

Python ignores an exception in a finaliser or in a weak reference's callback, of which Matplotlib
has thousands, and some libraries turn it into an error of their own. So the signal is recorded too.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

# Ctrl-C, a cancelled job, a closed terminal, and Ctrl-Break on Windows.
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
# A closed terminal sends its signal twice, and the second must not cut the cleanup short.
_CLEANUP_SECONDS = 2.0
_SECONDS_BETWEEN_REPEATS = 0.1
# Users name low descriptors, as in /dev/stdout or /dev/fd/3, and a closed one must stay closed.
_FIRST_OWN_DESCRIPTOR = 100


@dataclass
class _Handler:
    received: bool = False
    deferring: int = 0
    quiet_until: float = 0.0

    def __call__(self, *_signal_and_frame: object) -> None:
        self.received = True
        if not self.deferring and time.monotonic() >= self.quiet_until:
            self.stop()

    def stop(self) -> None:
        self.quiet_until = time.monotonic() + _CLEANUP_SECONDS
        raise KeyboardInterrupt from None


_handler: ContextVar[_Handler | None] = ContextVar("handler", default=None)


def handle_signals(undo: ExitStack) -> None:
    """Make every signal that asks a program to stop act as Ctrl-C does, until `undo` is closed.

    One that is ignored, as under nohup or in a background job, stays ignored.
    """
    heeded = [n for n in _numbers() if signal.getsignal(n) not in (signal.SIG_IGN, None)]
    if not (handler := _install_handler(heeded, undo)):
        return
    usual = sys.unraisablehook

    def on_lost_exception(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            handler.received, handler.quiet_until = True, 0.0
        elif not handler.received:
            usual(lost)

    undo.callback(setattr, sys, "unraisablehook", usual)
    sys.unraisablehook = on_lost_exception


def repeat_missed_signals() -> None:
    """From now on, send a signal again until the handler of `handle_signals` has acted on it.

    Python runs a handler only between its own steps or when a system call is interrupted. A signal
    that comes just before a wait on a pipe, or whose exception is lost, would wait as long.
    """
    handler = _handler.get()
    if sys.platform == "win32" or handler is None:
        return
    import fcntl

    ends = os.pipe()
    try:
        arrivals, announcer = (
            fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, _FIRST_OWN_DESCRIPTOR) for end in ends
        )
    finally:
        for end in ends:
            os.close(end)
    main = threading.get_ident()

    def repeat() -> None:
        # Libraries may have handlers of their own, whose signals are announced too.
        while (number := os.read(arrivals, 1)[0]) not in _numbers():
            pass
        while True:
            time.sleep(_SECONDS_BETWEEN_REPEATS)
            if not handler.quiet_until:
                signal.pthread_kill(main, number)

    os.set_blocking(announcer, False)
    signal.set_wakeup_fd(announcer, warn_on_full_buffer=False)
    threading.Thread(target=repeat, daemon=True).start()


def ignore_signals() -> None:
    """For the end of a process, where Python would let the next signal kill it."""
    for number in _numbers():
        signal.signal(number, signal.SIG_IGN)


def _numbers() -> list[int]:
    return [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]


def _install_handler(numbers: list[int], undo: ExitStack) -> _Handler | None:
    """The new handler; None if there is one already, or if this is not the main thread."""
    if _handler.get() or threading.current_thread() is not threading.main_thread():
        return None
    undo.callback(_handler.reset, _handler.set(handler := _Handler()))
    for number in numbers:
        undo.callback(signal.signal, number, signal.getsignal(number))
        signal.signal(number, handler)
    return handler


@contextmanager
def interruptible() -> Iterator[None]:
    """A block that ends in `KeyboardInterrupt` if Ctrl-C was pressed, whatever became of it."""
    with ExitStack() as undo:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            _install_handler([signal.SIGINT], undo)
        try:
            yield
        finally:
            stop_if_interrupted()


def stop_if_interrupted() -> None:
    if (handler := _handler.get()) and handler.received:
        handler.stop()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A block in which a signal is only recorded."""
    handler = _handler.get() or _Handler()
    handler.deferring += 1
    try:
        yield
    finally:
        handler.deferring -= 1
