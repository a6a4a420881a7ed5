"""A call of the library, and the command line and Python that make the same one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import fourfold as ff
from fourfold.api.looking import File
from fourfold.api.showing import Shown
from fourfold.app.plain_words import without_flags
from fourfold.errors import option
from fourfold.i18n import LANGUAGES, VOCABULARIES, current_language, current_vocabulary
from fourfold.options import parsers
from fourfold.options.commands import COMMANDS
from fourfold.options.table import OPTIONS
from fourfold.text import shell_command

_WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Call:
    function: str
    keywords: Mapping[str, Any]

    @classmethod
    def worded(cls, function: str, keywords: Mapping[str, Any]) -> "Call":
        """In the words of the page."""
        words = {"vocabulary": current_vocabulary(), "lang": current_language()}
        usual = VOCABULARIES[0], LANGUAGES[0]
        return cls(function, {**keywords, **{k: v for k, v in words.items() if v not in usual}})

    def shown(self) -> Shown:
        keywords = {"lang": current_language(), **self.keywords}
        return Shown(getattr(ff, self.function)(**keywords), without_flags)

    @property
    def command(self) -> str:
        name = next(name for name, each in COMMANDS.items() if self.function in each.functions)
        return shell_command(["fourfold", name, *self._arguments()])

    def _arguments(self) -> Iterator[str]:
        for keyword, values in self.keywords.items():
            for value in parsers.several(values):
                if isinstance(value, File):
                    # A shell or a parser would take these for something else.
                    value = "./" * value.given.startswith(("-", "~")) + value.given
                if keyword == "data":
                    yield value
                elif value is True:
                    yield option(keyword)
                elif value.startswith("-"):
                    yield f"{option(keyword)}={value}"
                else:
                    yield from (option(keyword), value)

    @property
    def python(self) -> str:
        lines = (f"    {name}={_literal(name, value)},\n" for name, value in self.keywords.items())
        call = f"result = ff.{self.function}(\n{''.join(lines)})"
        return f"import fourfold as ff\n\n{call}\nprint(result)"


def _literal(keyword: str, value: Any) -> str:
    if isinstance(value, File):
        return repr("./" * value.given.startswith("~") + value.given)
    is_a_number = OPTIONS[keyword].value in ("N", "NUMBER") and _WHOLE.fullmatch(str(value))
    return str(value) if is_a_number else repr(value)
