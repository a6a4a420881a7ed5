"""The results of a question's groups, by position or by name."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, SupportsIndex, TypeVar, overload

from fourfold.core.sample import Key
from fourfold.data.cells.spelling import exact_key, label_key
from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.text import listed, quoted, spell


class Keyed(Protocol):
    @property
    def key(self) -> Key | None: ...


G = TypeVar("G", bound=Keyed, covariant=True)
Name = str | tuple[object, ...] | Mapping[str, object] | None


class UnknownGroup(InputError, KeyError):
    __str__ = InputError.__str__


class Groups(tuple[G, ...]):
    """A tuple that also takes a group's name: `groups["north"]`, or `groups["north", "F"]`.

    A whole number alone is always a position, so the group named 2 is `groups["2"]`. A group's
    `key` finds it too, and None names the empty cells.
    """

    @overload
    def __getitem__(self, name: SupportsIndex | Name, /) -> G: ...
    @overload
    def __getitem__(self, name: slice, /) -> tuple[G, ...]: ...

    def __getitem__(self, name: Any, /) -> Any:
        if isinstance(name, SupportsIndex) and not -len(self) <= name.__index__() < len(self):
            message = _(
                "There is no group at position {n}. For a group of that name, write it in quotes."
            )
            raise IndexError(message.format(n=name))
        if isinstance(name, SupportsIndex | slice):
            return super().__getitem__(name)
        if len(found := self._named(name)) == 1:
            return found[0]
        shown, names = _shown(_levels(name)), [_shown(_levels(each.key)) for each in self]
        message = _("There is no group {name}.{hint} The groups are {names}.")
        if not self:
            message = _("There is no group {name}, since the cases were not split with --by.")
        raise UnknownGroup(
            message,
            "bad_value",
            name=quoted(shown),
            hint=suggestion(shown, names),
            names=listed(names),
        )

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str | tuple | Mapping) or name is None:
            return len(self._named(name)) == 1
        return super().__contains__(name)

    def _named(self, name: object) -> list[G]:
        """Those whose levels are spelled the same, or else alike."""

        def matching(fold: Callable[[str], str]) -> list[G]:
            def folded(key: Any) -> object:
                levels = [*map(fold, _levels(key))]
                return dict(zip(key, levels, strict=True)) if isinstance(name, Mapping) else levels

            wanted = folded(name)
            return [each for each in self if folded(each.key) == wanted]

        # As codes, 1.1 and 1.10 differ, so a number is not compared by value.
        return matching(exact_key) or matching(
            lambda text: exact_key(text) if text[:1].isdigit() else label_key(text)
        )


def _levels(name: object) -> list[str]:
    if isinstance(name, Mapping):
        name = tuple(name.values())
    return [*map(spell, name if isinstance(name, tuple) else [name])]


def _shown(levels: list[str]) -> str:
    return ", ".join(levels)
