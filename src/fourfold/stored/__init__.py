"""Opening a stored JSON report. All that it shows is read from the file, and none is computed."""

import os

from fourfold.data.file import File
from fourfold.stored.result import StoredReport, opened


def load(
    path: str | os.PathLike[str],
    *,
    lang: str | None = None,
    vocabulary: str | None = None,
    title: str | None = None,
    brief: bool = False,
) -> StoredReport:
    """Open a JSON report that any release stored, with its figures as they were stored.

    The keywords say how it is worded when it is rendered or saved.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"load() takes the path of a JSON report, not {type(path).__name__}.")
    wording = {"lang": lang, "vocabulary": vocabulary, "title": title, "brief": brief}
    return opened(File(os.fspath(path)), wording)
