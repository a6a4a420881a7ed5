"""Windows cannot remove or replace a file that is open. On Linux, /proc shows when one is."""

import os
from contextlib import suppress
from pathlib import Path


def open_under(path):
    """The files at or below the path that this process has open."""
    names, top = [], os.path.realpath(path)
    for descriptor in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):
            names.append(str(descriptor.readlink()))
    return [name for name in names if f"{name}/".startswith(f"{top}/")]
