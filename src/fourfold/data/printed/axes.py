"""The labels along a side of a table, and which side is the truth."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

from fourfold.data.cells.polarity import affirmed, class_of
from fourfold.data.cells.spelling import label_key
from fourfold.data.request import Request
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, normalize

Side = Literal["truth", "pred"]

_NAMING: dict[Side, re.Pattern[str]] = {
    "truth": re.compile(
        r"\b(reference|truth|gold|actuals?|actually|y (true|test)|test (y|labels?)|true(?= \S)"
        r"|truly|observed|observee?s?|real(ite)?|reel(le)?s?|reellement|vraiment|verite)\b"
    ),
    "pred": re.compile(r"\b(pred(icted|ictions?|ite?s?|s)?|y hat|index test|classified)\b"),
}
# A reference is a test too, and a disease may be predicted; so these count only face to face.
_DISEASE = re.compile(
    r"\b(disease|diseased|condition|maladie|malades?|sains?|healthy)\b|^[md] ?[+-]$"
)
_TEST = re.compile(
    r"\b(tests?|results?|resultats?|frottis|smear|pap|screen(ing)?|depistage|mammogra\w+|tdr)\b"
    r"|^t ?[+-]$"
)
_ALERT = re.compile(r"\b(alarme?s?|alerte?s?|modele?|classifier|flagged|detect\w+)\b")
_ILLNESS = re.compile(
    r"\b(cancer|tumou?r|tumeur|infect\w+|malaria|paludisme|covid|diabet\w+|\w+(itis|osis|emia|oma))\b"
)
_AXIS = r"(?P<axis>rows?|lignes?|col(umn|onne)?s?)"
_STATEMENTS = (
    re.compile(
        rf"\b{_AXIS}( labels?)?[\"']?( ?[:=] ?| are | sont | is | )"
        rf"[\"']?(the |la |les )?(?P<side>\w+)"
    ),
    re.compile(rf"\b(?P<side>\w+)( class(es)?| labels?)? (in |on |as |by |en |\()(the )?{_AXIS}\b"),
)
_MAY_BE_THE_REFERENCE = re.compile(
    r"\b(biops\w+|cultures?|pcr|histo\w+|patholog\w*y|anapath\w*|autops\w+|confirm\w+|surg\w+"
    r"|chirurg\w+|\w+scop(y|ie)|angiogra\w+|standard|final\w*|western)\b"
)
_WORD = re.compile(r"[^\W_]+|(?<!\w)-(?=\d)|[+−–-](?!\w)")
# A longer text is a caption, which may speak of either side.
_LONGEST_TITLE = 4
_OTHER = {"rows": "columns", "columns": "rows"}


@dataclass(frozen=True)
class Axis:
    """The labels along one side of a table."""

    labels: Sequence[str]
    # The text that stands beside or above them.
    titles: Sequence[str] = ()

    @cached_property
    def side(self) -> Side | None:
        """The side that all its labels name, or else the text around them. None if both."""
        in_labels = set.intersection(*map(_sides_in, self.labels))
        around = (_sides_in(title) for title in self._short_titles)
        sides = in_labels or set.union(set(), *(each for each in around if len(each) == 1))
        return sides.pop() if len(sides) == 1 else None

    @property
    def _short_titles(self) -> list[str]:
        return [title for title in self.titles if len(title.split()) <= _LONGEST_TITLE]

    def says(self, words: re.Pattern[str]) -> bool:
        """Whether two of its labels have one of these words, or a title has."""
        in_labels = sum(bool(words.search(_plain(label))) for label in self.labels)
        return in_labels > 1 or any(words.search(_plain(title)) for title in self._short_titles)

    @cached_property
    def bare(self) -> Sequence[str]:
        """The labels without what they all start or end with: "yes" for "Actual yes"."""
        if all(class_of(each) is not None or each == "-1" for each in self.labels):
            return self.labels
        bare = _without_what_they_share(self.labels)
        if all(bare) and (_known(bare) or set.intersection(*map(_sides_in, self.labels))):
            return bare
        # A third label, such as Doubtful, need share nothing with Test + and Test -.
        for pair in combinations(self.labels, 2) if len(self.labels) == 3 else ():
            if _known(bare := _without_what_they_share(pair)):
                return [dict(zip(pair, bare, strict=True)).get(each, each) for each in self.labels]
        return self.labels

    @cached_property
    def keys(self) -> set[str]:
        return set(map(label_key, self.bare))

    @property
    def has_a_pair(self) -> bool:
        """Whether two of its labels are known words, such as + and -, or are "X" and "no X"."""
        if len(self.labels) > 3:
            return False
        return {*map(class_of, self.bare)} >= {True, False} or self.is_a_condition

    @property
    def is_a_condition(self) -> bool:
        return len(self.labels) <= 3 and any(map(affirmed, combinations(self.bare, 2)))

    def holds(self, named: Iterable[str], as_printed: bool = False) -> bool:
        keys = set(map(label_key, self.labels)) | (set() if as_printed else self.keys)
        return any(label_key(label) in keys for label in named)


def _plain(text: str) -> str:
    return re.sub(r"[_.]", " ", normalize(text))


def _sides_in(text: str) -> set[Side]:
    return {side for side, pattern in _NAMING.items() if pattern.search(_plain(text))}


def _known(labels: Sequence[str]) -> bool:
    return all(class_of(label) is not None for label in labels)


def _without_what_they_share(labels: Sequence[str]) -> list[str]:
    words = [[*_WORD.finditer(label)] for label in labels]
    for end in (0, -1):
        while min(map(len, words)) > 1 and len({normalize(own[end][0]) for own in words}) == 1:
            for own in words:
                own.pop(end)
    return [
        label[own[0].start() : own[-1].end()].replace("–", "-") if own else ""
        for label, own in zip(labels, words, strict=True)
    ]


def _sides_stated(caption: str) -> Iterator[str]:
    """The side of the truth, for each phrase such as "rows = predicted" or "actual in columns"."""
    for pattern in _STATEMENTS:
        for found in pattern.finditer(_plain(caption)):
            axis = "rows" if found["axis"].startswith(("row", "ligne")) else "columns"
            # The word "true" names a side only before another.
            for side in _sides_in(f"{found['side']} class"):
                yield axis if side == "truth" else _OTHER[axis]


def _named_first(caption: str) -> list[str]:
    """The truth's side, if "Predicted / Actual" or "Actual vs predicted" starts with rows."""
    found = re.search(r"(\w+)( \w+)? ?(/|\bvs\b) ?(\w+)", _plain(caption))
    sides = [_sides_in(f"{found[at]} class") for at in (1, 4)] if found else []
    if sides not in ([{"truth"}, {"pred"}], [{"pred"}, {"truth"}]):
        return []
    return ["rows" if sides[0] == {"truth"} else "columns"]


def side_of_the_truth(
    rows: Axis, columns: Axis, caption: str, request: Request, source: str
) -> str:
    """Either rows or columns. Raises if the table can be read in both ways."""
    axes, rules = {"rows": rows, "columns": columns}, request.labels
    named = [n if axis.side == "truth" else _OTHER[n] for n, axis in axes.items() if axis.side]
    named += _sides_stated(caption)
    if (given := request.reading.truth_in) and named[1:] and set(named) == {_OTHER[given]}:
        raise InputError(
            _("The labels of {file} put the truth on the other side. Leave out --truth-in."),
            "conflicting_options",
            "truth_in",
            file=source,
        )
    holding = [n for n, axis in axes.items() if axis.holds((*rules.positive, *rules.negative))]
    conditions = [n for n, axis in axes.items() if axis.says(_DISEASE) or axis.is_a_condition]
    tests = [n for n, axis in axes.items() if axis.says(_TEST)]
    references = [n for n, axis in axes.items() if axis.says(_MAY_BE_THE_REFERENCE)]
    facing = [n for n in conditions if tests == [_OTHER[n]] and _OTHER[n] not in references]
    for sides in ([given] if given else [], named, holding, [] if named else facing):
        if len(set(sides)) == 1:
            return sides[0]
    error = InputError(
        _(
            "In {file}, the rows are {rows} and the columns are {columns}. Say which "
            "are the truth, with --truth-in rows or --truth-in columns."
        ),
        "missing_option",
        "truth_in",
        file=source,
        rows=listed(rows.labels, 4),
        columns=listed(columns.labels, 4),
    )
    # Failing any sign: scikit-learn has the truth in the rows, and textbooks in the columns.
    usual = ["rows" if rows.keys == columns.keys else "columns"]
    alerts = [_OTHER[n] for n, axis in axes.items() if axis.says(_TEST) or axis.says(_ALERT)]
    diseases = [n for n, axis in axes.items() if axis.says(_DISEASE) or axis.says(_ILLNESS)]
    signs = _named_first(caption), references, diseases, conditions, alerts, usual
    likely = next(sides[0] for sides in signs if len(sides) == 1)
    raise with_remedy(error, Remedy({"truth_in": likely}, [*_OTHER]))
