"""Which class each column of scores is for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import takewhile

from fourfold.data.cells.spelling import exact_key
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.text import listed, quoted


def classes_of(
    columns: Sequence[str],
    named: Sequence[str | None],
    true: Collection[str],
    key_of: Callable[[str], str],
) -> list[str]:
    """The class of each column: the one `named`, or else the one in the column's own name.

    A name may have a start and an end that all of them share, as in p_cat and p_dog. `true` has
    the keys of the truth's classes, each of which needs a column.
    """
    unnamed = [column for column, label in zip(columns, named, strict=True) if label is None]
    readings = {}
    for bare in _without_what_they_share(unnamed):
        found = iter(bare)
        labels = [next(found) if label is None else label for label in named]
        readings[tuple(map(key_of, labels))] = labels
    best = max(readings, key=lambda keys: len(set(keys) & set(true)))
    fitting = [keys for keys in readings if set(keys) >= set(true)]
    if len(fitting) != 1:
        raise InputError(
            _(
                "These classes have no column of scores that is plainly theirs: {labels}. Give "
                "--score once for each class, as CLASS=COLUMN unless the column is named after it."
            ),
            "bad_value",
            "score",
            labels=listed(sorted(set(true) - set(best) or true)),
        )
    if len(set(best)) < len(best):
        twice = next(at for at, key in enumerate(best) if key in best[:at])
        message = _("Class {label} has two columns of scores. Give it one.")
        error = InputError(message, "bad_value", "score", label=quoted(readings[best][twice]))
        if len(set(map(exact_key, readings[best]))) == len(best):
            add_advice(error, _("If the two spellings are two classes, give --spellings exact."))
        raise error
    return readings[best]


def _without_what_they_share(names: list[str]) -> Iterator[list[str]]:
    start, end = _shared(names), _shared([name[::-1] for name in names])
    for head in (at for at in range(start + 1) if all(_parts(name, at) for name in names)):
        for tail in range(end + 1):
            if all(head < len(name) - tail and _parts(name, len(name) - tail) for name in names):
                yield [name[head : len(name) - tail] for name in names]


def _shared(names: list[str]) -> int:
    """The length of their common start."""
    return len([*takewhile(lambda each: len(set(each)) == 1, zip(*names, strict=False))])


def _parts(name: str, at: int) -> bool:
    """Whether a cut there leaves every word and number whole."""
    before, after = name[at - 1 : at], name[at : at + 1]
    if before.isdigit() and after.isdigit():
        return False
    return not (before.isalpha() and after.isalpha()) or (before.islower() and after.isupper())
