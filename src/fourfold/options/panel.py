"""Declaring options, under the heading that the help gives them."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from fourfold.core.settings import Option
from fourfold.errors import IN_PYTHON, option
from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options.parsers import Parser

T = TypeVar("T")


D = TypeVar("D")


@dataclass
class Panel:
    title: str
    # What holds for each of its options, unless that says otherwise.
    shared: dict[str, Any]
    options: list[Option[Any]] = field(default_factory=list)

    def add(
        self, name: str, parse: Parser[T], default: D, value: str | None, help: str, **facts: Any
    ) -> Option[T | D]:
        added: Option[T | D] = Option(name, parse, default, value, help, **self.shared | facts)
        IN_PYTHON.update({f"{option(name)} {word}": f'{name}="{word}"' for word in added.words})
        self.options.append(added)
        return added

    def repeated(
        self, name: str, parse: Parser[tuple[T, ...]], value: str, help: str, **facts: Any
    ) -> Option[tuple[T, ...]]:
        return self.add(name, parse, (), value, help, repeats=True, **facts)

    def switch(self, name: str, help: str, **facts: Any) -> Option[bool]:
        IN_PYTHON[option(name)] = f"{name}=True"
        return self.add(name, parsers.switch, False, None, help, **facts)

    def choice(
        self, name: str, words: tuple[str, ...], default: D, help: str, **facts: Any
    ) -> Option[str | D]:
        value = facts.pop("value", "|".join(words))
        return self.add(name, parsers.one_of(*words), default, value, help, words=words, **facts)

    def column(self, name: str, help: str, **facts: Any) -> Option[str | None]:
        facts |= {"column": True, "recorded": None}
        return self.add(name, parsers.text, None, N_("COLUMN"), help, **facts)
