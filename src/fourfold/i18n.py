"""The current language and vocabulary, and the translation of messages into them."""

import gettext
import io
import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fourfold.audience import addressed

LANGUAGES = ("en", "fr")
VOCABULARIES = ("ml", "clinical", "agreement")
# fr_CA.UTF-8, fr-CH and French_France.1252, but not Frisian or Friulian.
_FRENCH = re.compile(r"fr(ench)?(?![a-z])", re.IGNORECASE)

_chosen: ContextVar[str | None] = ContextVar("language", default=None)
_vocabulary = ContextVar("vocabulary", default=VOCABULARIES[0])


def current_language() -> str:
    """The language chosen with `language`, else the locale's, else English."""
    if chosen := _chosen.get():
        return chosen
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or _system_locale()
    return "fr" if _FRENCH.match(name) else "en"


def _system_locale() -> str:
    """Its name. On Windows it is that of the display language, and not of the regional format."""
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    # With no name, setlocale only reads. getlocale would raise on a name such as en-DE.
    return locale.setlocale(locale.LC_CTYPE)


@contextmanager
def language(code: str | None) -> Iterator[None]:
    """Word every message in this language for a while. None changes nothing."""
    token = _chosen.set(code or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def current_vocabulary() -> str:
    return _vocabulary.get()


@contextmanager
def vocabulary(name: str) -> Iterator[None]:
    token = _vocabulary.set(name)
    try:
        yield
    finally:
        _vocabulary.reset(token)


class _InContext(gettext.NullTranslations):
    """One vocabulary's wording, as a gettext context, falling back on the language's own."""

    def __init__(self, code: str, context: str) -> None:
        super().__init__()
        self._code, self._context, self._own = code, context, _catalogue(code, context)

    def gettext(self, message: str) -> str:
        worded = self._own.pgettext(self._context, message)
        return _translations(self._code).gettext(message) if worded is message else worded

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        worded = self._own.npgettext(self._context, msgid1, msgid2, n)
        lacking = worded is msgid1 or worded is msgid2
        return _translations(self._code).ngettext(msgid1, msgid2, n) if lacking else worded


@cache
def _translations(code: str, words: str = VOCABULARIES[0]) -> gettext.NullTranslations:
    if words != VOCABULARIES[0]:
        return _InContext(code, words)
    return gettext.NullTranslations() if code == "en" else _catalogue(code, "fourfold")


@cache
def _catalogue(code: str, domain: str) -> gettext.NullTranslations:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    # Compiled on first use, so no build step can leave a stale or missing catalogue.
    compiled = io.BytesIO()
    path = Path(__file__).parent / f"locale/{code}/LC_MESSAGES/{domain}.po"
    with path.open("rb") as source:
        write_mo(compiled, read_po(source, abort_invalid=True))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def _(message: str) -> str:
    return addressed(_translations(current_language(), _vocabulary.get()).gettext(message))


def ngettext(singular: str, plural: str, number: float) -> str:
    translations = _translations(current_language(), _vocabulary.get())
    return addressed(translations.ngettext(singular, plural, int(number)))


def N_(message: str) -> str:
    """Mark a message for the catalogue. It is translated where it is shown."""
    return message


class Plural(NamedTuple):
    """A message marked for the catalogue, whose form follows the number `{n}`."""

    one: str
    many: str


Phrase = str | Plural
