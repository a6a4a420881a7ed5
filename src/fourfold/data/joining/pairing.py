"""An id that has another name in each source, written A=B."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fourfold.data.file import files_of
from fourfold.data.header import arrays_of, count_matches
from fourfold.data.joining import ids
from fourfold.data.request import Request
from fourfold.data.sources.formats import open_source
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.i18n import _


def with_paired_ids(answers: Any, truths: Any, request: Request) -> Request:
    """The request, with each such id under the name that it has in each source."""
    if answers is None or truths is None or arrays_of(request):
        return request
    roles = [role for role in ids.id_roles(request) if "=" in str(request.columns[role])]
    if not roles:
        return request
    of_truths = ids.of_the_truth(request)
    of_answers = replace(ids.of_the_answers(request, ["truth"]), optional=of_truths.optional)
    in_answers, in_truths = _finder(answers, of_answers), _finder(truths, of_truths)

    def best(text: str) -> tuple[str, str]:
        """The first that fits. If none does, the reading will say which name is absent."""
        pairs = [*_readings(text)]
        pair = max(pairs, key=lambda pair: in_answers(pair[0]) + in_truths(pair[1]))
        return (text, text) if in_answers(text) and in_truths(text) else pair

    chosen = {role: best(request.columns[role]) for role in roles}
    return replace(
        request,
        columns={**request.columns, **{role: pair[0] for role, pair in chosen.items()}},
        truth_ids={role: pair[1] for role, pair in chosen.items()},
    )


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """Its names beside the answers and beside the truth, in each way that it can be read."""
    cuts = (at for at, character in enumerate(text) if character == "=")
    pairs = [(text[:at].strip(), text[at + 1 :].strip()) for at in cuts]
    pairs = [pair for pair in pairs if all(pair)]
    yield from (*pairs, *(pair[::-1] for pair in pairs), (text, text))


def _finder(data: Any, request: Request) -> Callable[[str], bool]:
    """A test of whether the source has a column. Its header is sought until it is found."""
    roles, first = ids.id_roles(request), (files_of(data) or [data])[0]
    others = {role: name for role, name in request.columns.items() if role not in roles}
    names: Sequence[str] = ()
    absent: set[str] = set()

    def has(name: str) -> bool:
        nonlocal names
        if not names and name not in absent:
            wanted = replace(request, columns=others | {roles[0]: name}, matches=None)
            # The reading will meet any other fault again, and explain it.
            with suppress(InputError, OSError), Workspace(_("the data")) as workspace:
                for file in files_of(first):
                    file.check()
                names = open_source(first, wanted, workspace).header.names
            absent.add(name)
        return bool(count_matches(names, Request({roles[0]: name}, answers=(), has_truth=False)))

    return has
