"""Printing on a standard output that may be closed, full or no longer read."""

import sys
from collections.abc import Callable

from fourfold.cli.terminal import discard
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _


def show(text: Callable[[], str]) -> None:
    """It takes a function because Rich prints the help as it makes it."""
    if sys.stdout is None:
        raise _unprintable(_("standard output is closed"))
    try:
        sys.stdout.write(text())
        sys.stdout.flush()
    # A reader that stops early, as `head` does, must not change the exit code. Rich exits on it.
    except (BrokenPipeError, SystemExit):
        discard(sys.stdout)
    except OSError as error:
        discard(sys.stdout)
        raise _unprintable(cause_of(error)) from None


def _unprintable(cause: str) -> InputError:
    return InputError(_("The report cannot be printed: {cause}."), "unwritable_output", cause=cause)
