import ast
import re
from string import Formatter
from unittest.mock import Mock

import pytest
from babel.messages.pofile import read_po

import fourfold as ff
from tests.documents import ROOT, SMEAR

SOURCE = ROOT / "src" / "fourfold"
with (SOURCE / "locale/fr/LC_MESSAGES/fourfold.po").open("rb") as file:
    CATALOGUE = {message.id: message for message in read_po(file) if message.id}
FIRST_WORDS = {"en": ["It", "finds"], "fr": ["Il", "trouve"]}


def first_words():
    return ff.from_counts(**SMEAR).render().split()[:2]


def first_words_on(platform, monkeypatch):
    first_words()  # libraries must load for the real platform
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        return first_words()


def messages_in_the_source():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = getattr(getattr(node, "func", None), "id", None)
            if name in ("_", "N_", "ngettext", "Plural") and isinstance(node.args[0], ast.Constant):
                first = node.args[0].value
                yield (first, node.args[1].value) if name not in ("_", "N_") else first
    for path in SOURCE.glob("app/templates/*.html"):
        yield from re.findall(r'\b_\("([^"]+)"\)', path.read_text(encoding="utf-8"))


def forms(text):
    return (text,) if isinstance(text, str) else text


def fixed_parts(text):
    fields = {name for _text, name, _format, _conversion in Formatter().parse(text) if name}
    return fields, set(re.findall(r"--[a-z-]+", text))


def test_every_message_has_a_translation_and_none_is_stale():
    assert set(messages_in_the_source()) ^ set(CATALOGUE) == set()
    assert [m.id for m in CATALOGUE.values() if m.fuzzy or not all(forms(m.string))] == []


def test_translations_keep_their_values_and_options():
    for message in CATALOGUE.values():
        for translation in forms(message.string):
            assert fixed_parts(translation) == fixed_parts(forms(message.id)[-1])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "fr_CA.UTF-8"}, "fr"),
        ({"LANG": "fr_FR.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en-DE"}, "en"),
        ({"LANG": "fr-CH"}, "fr"),
        ({"LANG": "frr_DE"}, "en"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
    ],
)
def test_the_language_defaults_to_the_locale(monkeypatch, variables, expected):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert first_words() == FIRST_WORDS[expected]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("en-DE", "en"), ("French_France.1252", "fr"), ("Frisian_Netherlands.1252", "en")],
)
def test_a_system_locale_of_any_name(monkeypatch, name, expected):
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("locale.setlocale", lambda _category: name)
    assert first_words_on("linux", monkeypatch) == FIRST_WORDS[expected]


# Microsoft's numbers for French in France, Canada and Switzerland, US English, and a custom locale.
@pytest.mark.parametrize(
    ("number", "expected"),
    [(0x040C, "fr"), (0x0C0C, "fr"), (0x100C, "fr"), (0x0409, "en"), (0x1000, "en")],
)
def test_on_windows_it_is_the_display_language(monkeypatch, number, expected):
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(variable, raising=False)
    windows = Mock(**{"kernel32.GetUserDefaultUILanguage.return_value": number})
    monkeypatch.setattr("ctypes.windll", windows, raising=False)
    monkeypatch.setattr("locale.setlocale", lambda _category: "French_Belgium.1252")
    assert first_words_on("win32", monkeypatch) == FIRST_WORDS[expected]
