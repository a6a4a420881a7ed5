"""The entry point. It imports little, so that it is in charge while the rest loads."""

import gc
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from fourfold.cli.exit_codes import INTERNAL_ERROR, INTERRUPTED
from fourfold.cli.terminal import complain, usable_streams, write_error
from fourfold.i18n import LANGUAGES, _, language

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with usable_streams(), language(lang := _language_in(arguments)):
            return _load_and_run(arguments, lang)
    except KeyboardInterrupt:
        return INTERRUPTED


def program() -> int:
    """`main`, in a process of its own. Modules last to the end, so collecting them is waste."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = main()
    gc.freeze()
    return code


def _language_in(arguments: list[str]) -> str | None:
    """Read ahead of the parser, so that its help and errors are translated too."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    chosen = [value.lower() for flag, value in pairwise(words) if flag == "--lang"]
    return chosen[-1] if chosen and chosen[-1] in LANGUAGES else None


def _load_and_run(arguments: list[str], lang: str | None) -> int:
    held: list[object] = []
    try:
        # Interrupted as they load, compiled libraries raise errors of their own.
        with _on_signals(lambda number, _frame: held.append(number)):
            from fourfold.cli.running import run
        if held:
            return INTERRUPTED
        with _on_signals(signal.default_int_handler):
            return run(arguments, lang)
    except KeyboardInterrupt:
        raise
    # Left alone, a library's panic or its own exit would give 1.
    except BaseException:
        write_error(traceback.format_exc())
        complain(_("This is a fault in fourfold, not in your model. Please report it."))
        return INTERNAL_ERROR


@contextmanager
def _on_signals(handler: Callable[..., object]) -> Iterator[None]:
    """A cancelled CI job gets SIGTERM, which would leave the temporary files behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [signal.SIGTERM]
    # A background job ignores Ctrl-C, and must go on doing so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        numbers.append(signal.SIGINT)
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
