"""Stored reports, for a client that is given a file."""

from collections.abc import Mapping
from typing import Any

from fourfold.data.file import File
from fourfold.data.stored import is_a_report
from fourfold.result import Result

__all__ = ["File", "is_a_report", "opened"]


def opened(file: File, wording: Mapping[str, Any], words: str | None = None) -> Result[Any]:
    """The report in that file. Other commands do not wait for what it loads."""
    from fourfold.stored import result

    return result.opened(file, wording, words)
