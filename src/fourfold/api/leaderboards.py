"""The question about many classifiers, and its result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack, cast

from fourfold.api import loading
from fourfold.api.accepting import with_options
from fourfold.api.evaluation import Evaluation
from fourfold.api.keywords import Column, RankOptions
from fourfold.api.result import Result
from fourfold.api.warning import emit_warnings
from fourfold.core.estimate import Difference
from fourfold.core.sample import Key, Sample
from fourfold.core.settings import Settings
from fourfold.data.request import SCORES, Request, check_classifier_count, keyword_of, role_of
from fourfold.data.rows import Rows, on_the_threshold
from fourfold.data.sampling import sampled
from fourfold.data.tallying.long_form import widened
from fourfold.data.tallying.reduction import reduced
from fourfold.engine.asked import ThresholdSpec, threshold_specs
from fourfold.engine.questions.rank import Rank, Ranked
from fourfold.engine.rules import check_priorities
from fourfold.errors import InputError, option, suggestion
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import settings_of
from fourfold.options.slots import ClassifierKey, numbered

_ANSWERS = ("pred", "score")


@dataclass(frozen=True, eq=False, repr=False)
class Contender(Evaluation):
    """One classifier of a leaderboard, evaluated on the cases that all of them answered."""

    @property
    def name(self) -> str:
        return self._measures.classifier.name

    @property
    def could_be_best(self) -> bool:
        """Whether no other is shown to be better, allowing for how many there are."""
        question = cast(Ranked, self._question)
        return question.position in question.board.contest.could_be_best

    @property
    def behind_best(self) -> Difference:
        """How far it is behind the first, on the metric that orders them."""
        question = cast(Ranked, self._question)
        return question.board.contest.behind_best[question.position]

    def __repr__(self) -> str:
        return super().__repr__().replace(":", f" {self.name!r}:", 1)


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard(Result[Rank]):
    """The `classifiers` in order, best first. `result[name]` is one of them.

    Its `requirements` and `outcome` are those of the first.
    """

    @property
    def metric(self) -> str:
        """The id of the metric that orders them."""
        return self._question.refs[0].id

    @property
    def classifiers(self) -> tuple[Contender, ...]:
        board = self._question
        return tuple(Contender(board.evaluations[at]) for at in board.contest.order)

    def __getitem__(self, name: str) -> Contender:
        by_name = {each.name: each for each in self.classifiers}
        if name not in by_name:
            raise KeyError(f"{name}{suggestion(str(name), by_name)}")
        return by_name[name]

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return self._question.analysis.slice.key or None

    @property
    def groups(self) -> tuple["Leaderboard", ...]:
        """With `by`: the leaderboard of each group, with its `key`."""
        return tuple(map(Leaderboard, self._question.groups))

    def __repr__(self) -> str:
        names = [each.name for each in self.classifiers if each.could_be_best]
        return f"<Leaderboard by {self.metric}: could be best {names}>"


@with_options
def rank(
    truth: Column = None,
    pred: Mapping[str, Column] | Iterable[str] | Column = None,
    *,
    score: Mapping[str, Column] | Iterable[str] | Column = None,
    data: Any = None,
    **options: Unpack[RankOptions],
) -> Leaderboard:
    """Put classifiers in order on the same cases, and say which of them could be the best.

    `pred` and `score` are each a dict from a classifier's name to its column, a frame with a column
    for each, or with `data` a list of names. A name that is in both has answers and scores. With
    `classifier` and `id`, the data have a row for each case and classifier instead.

    >>> board = rank([1, 1, 0, 0], {"a": [1, 0, 1, 0], "b": [1, 1, 0, 0]})
    >>> [(each.name, each.could_be_best) for each in board.classifiers]
    [('b', True), ('a', True)]
    """
    keywords = {"truth": truth, "pred": pred, "score": score, **options}
    settings = settings_of(keywords, "rank")
    check_priorities(settings)
    Rank.check(settings)
    return Leaderboard(emit_warnings(Rank.of(*_load(data, keywords, settings))))


def _load(data: Any, keywords: Mapping[str, Any], settings: Settings) -> tuple[Sample, Settings]:
    columns, names = loading.named_columns(data, keywords, settings, without=_ANSWERS)
    given = {keyword: keywords[keyword] for keyword in _ANSWERS if keyword in settings.given}
    is_long, has_data = opt.CLASSIFIER in settings, data is not None
    if is_long:
        columns |= {keyword: _lone(keyword, column, has_data) for keyword, column in given.items()}
    else:
        answers, named = _wide(given, has_data)
        columns, names = columns | answers, names | named
    request = loading.request_of(columns, settings, answers=_ANSWERS * is_long)
    if not is_long:
        request = replace(request, thresholds=_thresholds(settings, names))

    def to_sample(rows: Rows, as_read: Request) -> Sample:
        if not is_long:
            loading.check_sides(as_read, rows.names, _specs(settings, names))
        rows.names |= names
        if is_long:
            rows = widened(rows)
            on_the_threshold(rows, replace(as_read, thresholds=_thresholds(settings, rows.names)))
        return reduced(rows, as_read, loading.excludes_unclear(settings))

    return loading.checked(sampled(data, request, settings[opt.TRUTH_FILE], to_sample), settings)


def _specs(settings: Settings, names: Mapping[str, str]) -> dict[ClassifierKey, ThresholdSpec]:
    slots = {
        role: numbered(role.partition(":")[2]) for role in names if keyword_of(role) in _ANSWERS
    }
    scores = {slots[role]: names[role] for role in SCORES.among(names)}
    return threshold_specs(settings, scores, list(dict.fromkeys(slots.values())))


def _thresholds(settings: Settings, names: Mapping[str, str]) -> dict[str, float]:
    return loading.thresholds_of(_specs(settings, names))


def _lone(keyword: str, column: Any, has_data: bool) -> Any:
    """The command line gives a list."""
    if not (has_data and isinstance(column, list | tuple)):
        return column
    if len(set(column)) == 1:
        return column[0]
    message = _("With --classifier, {option} names one column.")
    raise InputError(message, "bad_value", keyword, option=option(keyword))


def _wide(given: Mapping[str, Any], has_data: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns by role, and the name of each one's classifier."""
    columns, names, positions = {}, {}, dict[str, int]()
    for keyword, several in given.items():
        for name, column in _by_name(keyword, several, has_data):
            role = role_of(keyword, positions.setdefault(name, len(positions)))
            if role in columns:
                message = _("{option} names the same column twice. Name it once.")
                raise InputError(message, "bad_value", keyword, option=option(keyword))
            columns[role], names[role] = column, name
    check_classifier_count(len(positions))
    return columns, names


def _by_name(keyword: str, several: Any, has_data: bool) -> list[tuple[str, Any]]:
    if hasattr(several, "columns") and hasattr(several, "__getitem__"):
        several = {name: several[name] for name in loading.column_names(several)}
    if isinstance(several, Mapping):
        return [(str(name), column) for name, column in several.items()]
    names = [several] if isinstance(several, str) else several
    if has_data and isinstance(names, Iterable):
        names = list(names)
        if all(isinstance(name, str | int) for name in names):
            return [(str(name), name) for name in names]
    raise InputError(
        _("Give {option} a name for each classifier, as in {example}, or pass --data."),
        "bad_value",
        keyword,
        option=option(keyword),
        example='{"a": ..., "b": ...}',
    )
