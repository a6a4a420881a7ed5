"""The media type of each file that the app sends.

Flask would ask the system. Windows answers from its registry, which may call a script plain text,
and a browser then refuses to run it.
"""

from pathlib import PurePath

_OFFICE = "application/vnd.openxmlformats-officedocument"
_BY_EXTENSION = {
    ".css": "text/css",
    ".csv": "text/csv",
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
BYTES = "application/octet-stream"


def media_type(name: str) -> str:
    return _BY_EXTENSION.get(PurePath(name).suffix, BYTES)
