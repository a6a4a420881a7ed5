"""An option, and the values that a call gave to options."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, eq=False)
class Option(Generic[T_co]):
    """A keyword of the public functions, and the flag of the same name."""

    name: str
    # From its name and what was given, as text or as an object, to its value.
    parse: Callable[[str, Any], T_co]
    default: T_co
    # What its value is called in the help; a switch has none.
    value: str | None
    help: str
    # What a form calls it.
    label: str = ""
    # The annotation of its keyword, without None.
    type: str = "Any"
    # Other names under which it is accepted.
    aliases: tuple[str, ...] = ()
    repeats: bool = False
    # The words that it takes, which messages may quote after it.
    words: tuple[str, ...] = ()
    # It has no effect without one of these.
    needs: tuple[str, ...] = ()
    # Whether it names a column of the data, or is the column itself.
    column: bool = False
    # Whether it names a file, which --config then looks for beside its own.
    path: bool = False
    # Where the JSON records a value other than the default.
    recorded: Literal["settings", "input"] | None = None

    def but(self, **facts: Any) -> "Option[T_co]":
        """The same option, as a question takes it in a way of its own."""
        return replace(self, **facts)


@dataclass(frozen=True)
class Settings:
    """The options of a call, checked once. The columns themselves are not kept."""

    values: Mapping[str, Any]
    given: frozenset[str]
    # The options that the function takes, so that no advice names another.
    offered: frozenset[str] = frozenset()

    def __getitem__(self, option: Option[T]) -> T:
        value: T = self.values.get(option.name, option.default)
        return value

    def __contains__(self, option: Option[Any]) -> bool:
        return option.name in self.given

    def having(self, option: Option[Any], value: Any) -> "Settings":
        return replace(self, values={**self.values, option.name: value})
