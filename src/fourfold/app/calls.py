"""A call of the library, and the command line and Python that make the same one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fourfold.client.display import Shown
from fourfold.client.previews import File
from fourfold.i18n import LANGUAGES, VOCABULARIES, current_language, current_vocabulary
from fourfold.options.argv import to_argv
from fourfold.options.panel import OPTIONS
from fourfold.questions import QUESTIONS
from fourfold.questions.question import FUNCTIONS
from fourfold.text import shell_command

_WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Call:
    """A public function with its keywords, as a form gave them."""

    function: str
    keywords: Mapping[str, Any]

    @classmethod
    def with_page_wording(cls, function: str, keywords: Mapping[str, Any]) -> "Call":
        """The call, with the page's language and vocabulary unless they are the defaults."""
        words = {"vocabulary": current_vocabulary(), "lang": current_language()}
        usual = VOCABULARIES[0], LANGUAGES[0]
        return cls(function, {**keywords, **{k: v for k, v in words.items() if v not in usual}})

    def run(self) -> Shown:
        keywords = {"lang": current_language(), **self.keywords}
        return Shown(FUNCTIONS[self.function](**keywords))

    @property
    def command(self) -> str:
        name = next(
            n for n, each in QUESTIONS.items() if FUNCTIONS[self.function] in each.functions
        )
        keywords = {keyword: _name_file(value) for keyword, value in self.keywords.items()}
        files = [keywords.pop("data")] if "data" in keywords else []
        return shell_command(to_argv(name, files, keywords))

    @property
    def python(self) -> str:
        lines = (f"    {name}={_literal(name, value)},\n" for name, value in self.keywords.items())
        call = f"result = ff.{self.function}(\n{''.join(lines)})"
        return f"import fourfold as ff\n\n{call}\nprint(result)"


def _name_file(value: Any) -> Any:
    """A file's name, in a form that is no flag or home folder. Any other value stays as it is."""
    if isinstance(value, File):
        return "./" * value.given.startswith(("-", "~")) + value.given
    return value


def _literal(keyword: str, value: Any) -> str:
    if isinstance(value, File):
        return repr(_name_file(value))
    is_a_number = OPTIONS[keyword].value in ("N", "NUMBER") and _WHOLE.fullmatch(str(value))
    return str(value) if is_a_number else repr(value)
