"""The entry point. It imports little, so that it is in charge while the rest loads."""

import atexit
import gc
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise

from fourfold.audience import in_a_terminal, speaking
from fourfold.cli.terminal import (
    INTERNAL_ERROR,
    INTERRUPTED,
    print_error,
    usable_streams,
    write_error,
)
from fourfold.i18n import LANGUAGES, _, language
from fourfold.interrupts import (
    handle_signals,
    ignore_signals,
    repeat_missed_signals,
    stop_if_interrupted,
    uninterrupted,
)

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit code of running these arguments, by default those of the process."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with ExitStack() as undo, usable_streams(), language(lang := _language_in(arguments)):
            handle_signals(undo)
            undo.enter_context(speaking(in_a_terminal))
            return _load_and_run(arguments, lang)
    except KeyboardInterrupt:
        return INTERRUPTED


def program() -> int:
    """`main` for a process of its own, with one temporary folder that is removed on exit."""
    # Modules last to the end, so collecting them is waste.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # As NumPy loads, OpenBLAS would start threads that spin, and no product here is long enough.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Never undone, since a closed terminal's second signal may come as the process ends.
    handle_signals(ExitStack())
    with uninterrupted(), suppress(OSError):
        tempfile.tempdir = tempfile.mkdtemp(prefix="fourfold-")
        atexit.register(_remove, tempfile.tempdir)
        repeat_missed_signals()
    code = main()
    gc.freeze()
    return code


def _remove(folder: str) -> None:
    """Remove the folder, with whatever a thread or an interrupted cleanup left in it."""
    with uninterrupted():
        ignore_signals()
        # A thread may add a file meanwhile.
        for _attempt in range(3):
            shutil.rmtree(folder, ignore_errors=True)


def _language_in(arguments: list[str]) -> str | None:
    """The value of --lang, read ahead so that the help and usage errors are translated too."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    chosen = [value.lower() for flag, value in pairwise(words) if flag == "--lang"]
    return chosen[-1] if chosen and chosen[-1] in LANGUAGES else None


def _load_and_run(arguments: list[str], lang: str | None) -> int:
    try:
        # This loads NumPy. Interrupted as they load, compiled libraries raise errors of their own.
        with uninterrupted():
            from fourfold.cli.running import run
        stop_if_interrupted()
        return run(arguments, lang)
    except KeyboardInterrupt:
        raise
    # Left alone, a library's panic or its own exit would give 1.
    except BaseException:
        stop_if_interrupted()
        write_error(traceback.format_exc())
        print_error(_("This is a fault in fourfold, not in your model. Please report it."))
        return INTERNAL_ERROR
