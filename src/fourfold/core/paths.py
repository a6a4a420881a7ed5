"""Paths as the user typed them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """The path with ~ expanded. As in a shell, a ~ before what is no user's name stays."""
    typed = Path(path)
    if not os.fspath(path).startswith("~"):
        return typed
    # Path.expanduser would raise on ~$book.csv, and Windows takes any word for a user's name.
    home = os.path.expanduser(typed.parts[0])  # noqa: PTH111
    is_home = typed.parts[0] == "~" or os.path.isdir(home)  # noqa: PTH112 (it never raises)
    return Path(home, *typed.parts[1:]) if is_home else typed
