"""Writing to streams that may lack colours or accents."""

import codecs
import io
import os
import sys
import unicodedata

_IN_ASCII = {"«": '"', "»": '"', "’": "'", "–": "-", "œ": "oe", "±": "+/-", "×": "x"}
_IN_ASCII |= {"≥": ">=", "≤": "<="}


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _IN_ASCII.get(character, bare or ascii(character)[1:-1]), error.start + 1


def tolerate_any_encoding() -> None:
    codecs.register_error("nearest_ascii", _nearest_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="nearest_ascii")


def wants_color() -> bool:
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not refused


def complain(message: str) -> None:
    print("fourfold: " + message.replace("\u00a0", " ").replace("\u202f", " "), file=sys.stderr)
