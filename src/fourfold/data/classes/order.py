"""The order that the user gives to the classes."""

from collections.abc import Callable, Mapping, Sequence

from fourfold.errors import InputError, suggestion
from fourfold.i18n import _
from fourfold.text import listed, quoted


def grades_of(
    classes: Mapping[str, str], order: Sequence[str], key_of: Callable[[str], str]
) -> dict[str, int]:
    """By key, from the lowest, the place of each class in `order`. `classes` has their labels.

    A grade that no case has keeps its place, since it still parts its neighbours.
    """
    places: dict[str, int] = {}
    for place, label in enumerate(order):
        if places.setdefault(key_of(label), place) != place:
            message = _("--order names the class {label} twice. Name each class once.")
            raise InputError(message, "bad_value", "order", label=quoted(label))
    if lacking := [label for key, label in classes.items() if key not in places]:
        message = _("--order leaves out {labels}. Name every class, from the lowest.")
        strays = [order[place] for key, place in places.items() if key not in classes]
        if any("," in label for label in lacking):
            message = _(
                "--order leaves out {labels}. Since a label holds a comma, give --order once for "
                "each class, from the lowest."
            )
        elif strays:
            message = _(
                "--order names {stray}, which is not a class.{hint} It leaves out {labels}."
            )
        stray = next(iter(strays), "")
        values = {"stray": quoted(stray), "hint": suggestion(stray, lacking)}
        raise InputError(message, "bad_value", "order", labels=listed(sorted(lacking)), **values)
    return {key: place for key, place in places.items() if key in classes}
