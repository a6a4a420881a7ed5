"""Notes under a sheet's table, such as "Source: the laboratory", which are no cases."""

import re
from collections.abc import Callable, Iterable, Sequence

from fourfold.data.header import Header
from fourfold.data.readers.empty_rows import Line, empty_is_a_label, is_blank, is_lone
from fourfold.data.request import LABELS, SCORES, Request
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import normalize

_TITLES = (
    "sources?|notes?|n\\.? ?b\\.?|remar(k|que)s?|legende?|key|abbreviations?|abreviations?|champ"
    "|lecture"
)
_TITLE = re.compile(rf"({_TITLES})( \d)? ?:")
_MARK = re.compile(r"([*†‡§]+|\([\da-z*]\)|\[[\da-z]\]) ?\w+\W+\w")
_FEWEST_WORDS = 3


def may_be_a_note(values: Sequence[object]) -> bool:
    """Whether a row's stored values are some words, in one cell or after a title such as Note:."""
    first, *others = [each for each in values if str(each).strip()] or [None]
    if not isinstance(first, str) or len(others) > 1:
        return False
    return bool(_TITLE.match(normalize(first))) or (not others and len(first.split()) > 1)


def find_notes(
    lines: Iterable[Line], header: Header, request: Request, place: Callable[[int], str]
) -> list[int]:
    """The numbers of the last lines that are notes.

    A case may have nothing but its id, so a note must also be unlike the cells above it.
    """
    first = next(at for at, name in enumerate(header.names) if name.strip())
    # The cells of the first column, and the rows from the last that is surely a case.
    above: set[str] = set()
    last, waiting = 0, list[Line]()
    for number, cells in lines:
        if is_blank(cells):
            continue
        if may_be_a_note(cells) and not is_blank(cells[: first + 1]):
            waiting.append((number, cells))
            continue
        above.update(each[first] for _number, each in (*waiting, (number, cells)))
        last, waiting = number, []
    answers = {at for role, at in header.positions.items() if role in LABELS or role in SCORES}
    longest = max((len(cell.split()) for cell in above), default=0)
    has_marks = any(map(_is_marked, above))
    for rank, (number, cells) in enumerate(waiting if last else ()):
        at, text = next((at, cell) for at, cell in enumerate(cells) if cell.strip())
        words, is_apart = len(text.split()), number > last + 1 and not is_lone(header)
        is_wordy = words >= _FEWEST_WORDS and words > 2 * longest
        if at < first or (_is_marked(text) and not has_marks):
            is_note = True
        elif empty_is_a_label(request) and at not in answers and not is_apart:
            if is_wordy:
                raise _doubt_error(place(number))
            is_note = False
        elif at in answers or empty_is_a_label(request):
            is_note = is_apart and is_wordy
        else:
            # As a case it would have neither a truth nor an answer, so no figure depends on it.
            is_note = is_wordy or (is_apart and words > longest)
        if is_note:
            return [number for number, _cells in waiting[rank:]]
        last, longest = number, max(longest, words)
    return []


def _is_marked(cell: str) -> bool:
    return bool(_TITLE.match(text := normalize(cell)) or _MARK.match(text))


def _doubt_error(place: str) -> InputError:
    return InputError(
        _(
            "{place}: this may be a note under the table, or a case whose other cells are empty. "
            "If it is a note, leave an empty row above it. If it is a case, fill in its cells."
        ),
        "bad_row",
        place=place,
    )
