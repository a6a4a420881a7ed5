"""Declaring options, under the heading that the help gives them."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from fourfold.audience import IN_PYTHON
from fourfold.core.settings import Option
from fourfold.errors import option
from fourfold.i18n import N_
from fourfold.options import parsers
from fourfold.options.parsers import Parser

T = TypeVar("T")


D = TypeVar("D")


# Every option by name, as the panels declare them; and the name for each alias.
OPTIONS: dict[str, Option[Any]] = {}
ALIASES: dict[str, str] = {}


@dataclass
class Panel:
    title: str
    # What holds for each of its options, unless that says otherwise.
    shared: dict[str, Any] = field(default_factory=dict)
    options: list[Option[Any]] = field(default_factory=list)

    def add(
        self, name: str, parse: Parser[T], default: D, value: str | None, help: str, **facts: Any
    ) -> Option[T | D]:
        facts.setdefault("type", parsers.TYPES.get(parse, "str"))
        added: Option[T | D] = Option(name, parse, default, value, help, **self.shared | facts)
        IN_PYTHON.update({f"{option(name)} {word}": f'{name}="{word}"' for word in added.words})
        self.options.append(added)
        OPTIONS[name] = added
        ALIASES.update(dict.fromkeys(added.aliases, name))
        return added

    def repeated(
        self, name: str, parse: Parser[tuple[T, ...]], value: str, help: str, **facts: Any
    ) -> Option[tuple[T, ...]]:
        facts.setdefault("type", parsers.TYPES.get(parse, "str | Iterable[str]"))
        return self.add(name, parse, (), value, help, repeats=True, **facts)

    def switch(self, name: str, help: str, **facts: Any) -> Option[bool]:
        IN_PYTHON[option(name)] = f"{name}=True"
        return self.add(name, parsers.switch, False, None, help, **facts)

    def choice(
        self, name: str, words: tuple[str, ...], default: D, help: str, **facts: Any
    ) -> Option[str | D]:
        value = facts.pop("value", "|".join(words))
        facts["type"] = f"Literal[{', '.join(map(repr, words))}]"
        return self.add(name, parsers.one_of(*words), default, value, help, words=words, **facts)

    def column(self, name: str, help: str, **facts: Any) -> Option[str | None]:
        facts = {"type": "Any", **facts, "column": True, "recorded": None}
        return self.add(name, parsers.text, None, N_("COLUMN"), help, **facts)
