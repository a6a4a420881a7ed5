"""The current language and the translation of messages into it."""

import gettext
import io
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

LANGUAGES = ("en", "fr")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def current_language() -> str:
    """The language chosen with `language`, else the locale's, else English."""
    if chosen := _chosen.get():
        return chosen
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    code = (next(filter(None, settings), None) or locale.getlocale()[0] or "")[:2].lower()
    return code if code in LANGUAGES else "en"


@contextmanager
def language(code: str | None) -> Iterator[None]:
    """Word every message in this language for a while. None changes nothing."""
    token = _chosen.set(code or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


@cache
def _translations(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    # Compiled on first use, so no build step can leave a stale or missing catalogue.
    compiled = io.BytesIO()
    with (Path(__file__).parent / "locale" / code / "LC_MESSAGES/fourfold.po").open("rb") as source:
        write_mo(compiled, read_po(source, abort_invalid=True))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def _(message: str) -> str:
    return _translations(current_language()).gettext(message)


def ngettext(singular: str, plural: str, number: float) -> str:
    return _translations(current_language()).ngettext(singular, plural, int(number))


def N_(message: str) -> str:
    """Mark a message for the catalogue. It is translated where it is shown."""
    return message


class Plural(NamedTuple):
    """The same for a message whose form follows the number `{n}`."""

    one: str
    many: str


Phrase = str | Plural
