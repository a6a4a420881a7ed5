"""From a call's data and options to a sample."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from fourfold.core.classifier import ByCost, NoAlertThreshold
from fourfold.core.ledger import Ledger, LeftOut
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.header import refuse_one_column_twice
from fourfold.data.mistakes.origin import Origin, stamps_of
from fourfold.data.probabilities import check_classes, positive_columns
from fourfold.data.request import CROSSED, FEATURES, LabelRules, Reading, Request, role_of
from fourfold.data.rows import Rows
from fourfold.data.sampling import sampled
from fourfold.data.score_grid import ScoreGrid
from fourfold.data.tallying.reads import check_reads
from fourfold.data.tallying.yes_no import ValidatedLabels, reduced, without_truth
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import (
    SLOTS,
    ClassifierKey,
    ScoreNames,
    ThresholdSpec,
    cuts_by_own_costs,
    slot_named,
    threshold_specs,
)
from fourfold.options.models import CV
from fourfold.options.panel import OPTIONS
from fourfold.options.parsers import several
from fourfold.options.settings import (
    Arguments,
    costs_of,
    declined,
    idle_without,
    recorded,
    with_columns,
)
from fourfold.text import listed, normalize, quoted

S = TypeVar("S", bound=Sample)


@dataclass
class Encoder(Generic[S]):
    """How a question's answers are given, and how their labels are read."""

    arguments: Arguments

    # The keywords whose columns `own_columns` gives.
    own_keywords: ClassVar[tuple[str, ...]] = ()

    def own_columns(self) -> tuple[dict[str, Any], dict[str, str]]:
        """Columns by role, and the names of those that have none of their own."""
        return {}, {}

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        """The request, with what this way of reading adds."""
        return request

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> S:
        """The sample of these rows. `names` are to replace those that the source gave."""
        raise NotImplementedError


def build_sample(encoder: Encoder[S]) -> tuple[S, Settings]:
    """The sample of a call's data, and its settings with the columns that were guessed."""
    data, keywords, settings = encoder.arguments
    columns, names = _named_columns(data, keywords, settings, encoder.own_keywords)
    own_columns, own_names = encoder.own_columns()
    names |= own_names
    request = encoder.request(_request_of(columns | own_columns, settings), names)
    halves = _positive_columns(request, settings)
    request = replace(request, columns={**request.columns, **halves})
    before = stamps_of(data) if request.keeps_order else {}

    def to_sample(rows: Rows, as_read: Request) -> S:
        sample = encoder.encode(rows, as_read, names)
        if sample.readers:
            check_reads(sample, settings)
        if halves and sample.ledger:
            check_classes(halves, sample.ledger.labels["truth"], request.labels)
        return replace(
            sample, origin=Origin.of(data, as_read, settings[opt.TRUTH_FILE], rows, before)
        )

    return checked(sampled(data, request, settings[opt.TRUTH_FILE], to_sample), settings)


def request_beside_answers(arguments: Arguments) -> Request:
    """For the columns that were given, with none guessed for an answer."""
    columns, _names = _named_columns(*arguments)
    return replace(_request_of(columns, arguments.settings), answers=())


def _positive_columns(request: Request, settings: Settings) -> dict[str, Any]:
    """None where a score is not simply the probability of a positive in the truth."""
    is_another = settings[opt.SCORE_TYPE] == "confidence" or any(
        each in settings for each in (opt.LOWER_IS_POSITIVE, opt.LOWER_IS_POSITIVE_FOR)
    )
    if is_another or request.of_classes or not request.has_truth or "truth" in request.optional:
        return {}
    return positive_columns(request.columns, request.labels)


@dataclass
class YesNoEncoder(Encoder[Sample]):
    """For one classifier, or for a candidate and a baseline."""

    # Whether the answers serve only to read the scores, or to tell who got a label.
    scores_only: bool = False
    # Fields of the request.
    more: Mapping[str, Any] = field(default_factory=dict)

    def request(self, request: Request, names: Mapping[str, str]) -> Request:
        settings = self.arguments.settings
        scores = dict(_score_names(request.columns))
        if opt.BASELINE_FILE in settings and SLOTS[1].pred not in request.columns:
            scores.setdefault(SLOTS[1], None)
        self._specs = threshold_specs(settings, scores)
        thresholds, first = thresholds_of(self._specs), self._specs[SLOTS[0]]
        step, sign = settings[opt.RESOLUTION], -1 if first.lower_is_positive else 1
        # A threshold is for a score, so beside one no column is taken for predictions.
        is_scored = self.scores_only or first.threshold is not None or opt.CUTOFF in settings
        return replace(
            request,
            answers=("score",) if is_scored else ("pred", "score"),
            grid=ScoreGrid(step, sign, thresholds.get("score")) if step else None,
            thresholds=thresholds,
            cutoffs=settings[opt.CUTOFF],
            **self.more,
        )

    def encode(self, rows: Rows, request: Request, names: Mapping[str, str]) -> Sample:
        if not request.runs:
            check_sides(request, rows.names, self._specs)
        rows.names |= names
        excludes = excludes_unclear(self.arguments.settings) and not self.scores_only
        return self.reduce(rows, request, excludes)

    def reduce(self, rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
        return reduced(rows, request, exclude_indeterminate)


@dataclass
class UnlabelledEncoder(YesNoEncoder):
    """For rows with no truth, whose labels mean what they meant in a validation."""

    known: ValidatedLabels | None = None

    def reduce(self, rows: Rows, request: Request, exclude_indeterminate: bool) -> Sample:
        return without_truth(self.known, rows, request, exclude_indeterminate)


T = TypeVar("T", LabelRules, Reading)

# One or two empty cells among positives are more likely gaps.
_FEWEST_UNTICKED = 3
_GUESSED = frozenset({opt.COUNT.name, opt.CLUSTER.name, opt.READER.name})


def check_sides(
    request: Request, names: Mapping[str, str], specs: Mapping[ClassifierKey, ThresholdSpec]
) -> None:
    cuts = {}
    for slot, spec in specs.items():
        by_default = spec.threshold is None and slot.pred not in names
        cuts[slot] = 0.5 if by_default else spec.threshold, spec.lower_is_positive
    refuse_one_column_twice(request, names, cuts)


def _named_columns(
    data: Any, keywords: Mapping[str, Any], settings: Settings, without: Collection[str] = ()
) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns by role, and the names of those that were passed in a dict."""
    columns = {
        name: keywords[name]
        for name, option in OPTIONS.items()
        if option.column and not (option.repeats or name in without)
        if _is_given(name, keywords, settings)
    }
    if opt.ID in settings:
        ids = _id_columns(keywords["id"])
        columns |= {role_of("id", position): column for position, column in enumerate(ids)}
    names: dict[str, str] = {}
    for keyword in (each for each in (*CROSSED, *FEATURES) if each in settings.given):
        found = _groups(keyword, keywords[keyword], data)
        columns, names = columns | found[0], names | found[1]
    return columns, names


def _id_columns(given: Any) -> list[Any]:
    """The columns of a key. One that a dict or a pair names in two ways is written A=B."""
    if isinstance(given, Mapping):
        given = list(given.items())
    columns = given if isinstance(given, list | tuple) else [given]
    return [
        "{}={}".format(*each) if isinstance(each, tuple) and len(each) == 2 else each
        for each in columns
    ]


def _request_of(columns: Mapping[str, Any], settings: Settings) -> Request:
    return Request(
        columns,
        labels=gathered(LabelRules, settings),
        reading=gathered(Reading, settings),
        unit_costs=costs_of(settings) if cuts_by_own_costs(settings) else None,
        cuts_by_cost=cuts_by_own_costs(settings),
        drops_missing=settings[opt.MISSING] == "drop",
        period=settings[opt.PERIOD] or "day",
        timezone=settings[opt.TIMEZONE],
        mature_after=settings[opt.MATURE_AFTER],
        as_of=settings[opt.AS_OF],
        judges_latest=opt.REQUIRE_LATEST in settings,
        keeps_unlabelled=settings[opt.PARTLY_LABELLED],
        kept_labels=settings[opt.KEEP_LABEL],
        declined=declined(settings),
        repeats_may_differ=bool(settings[CV]),
        takes_readers=opt.READER.name in settings.offered,
        keeps_order=opt.MISTAKES in settings and opt.TRUTH_FILE not in settings,
        truth_reading=own_reading(settings, "truth"),
    )


def own_reading(settings: Settings, side: str) -> dict[str, Any]:
    """The fields of `Reading` that the file of the truth, or of the baseline, has of its own."""
    own = {name: OPTIONS[f"{side}_{name}"] for name in opt.OF_EACH_FILE}
    return {name: settings[each] for name, each in own.items() if each in settings}


def thresholds_of(specs: Mapping[ClassifierKey, ThresholdSpec]) -> dict[str, float]:
    cuts = {slot.score: spec.threshold for slot, spec in specs.items()}
    return {
        role: at
        for role, at in cuts.items()
        if not (at is None or isinstance(at, NoAlertThreshold | ByCost))
    }


def excludes_unclear(settings: Settings) -> bool:
    return settings[opt.INDETERMINATE_AS] in (None, "exclude")


def checked(sample: S, settings: Settings) -> tuple[S, Settings]:
    """With the options that it was read under, once none is idle and no gap lets a rule pass."""
    assert sample.ledger
    settings = with_columns(settings, sample.ledger.columns.keys() & _GUESSED)
    _refuse_idle_options(sample, sample.ledger, settings)
    _refuse_tick_boxes(sample.ledger, settings)
    _refuse_gaps(sample.ledger.left_out, settings)
    options = dict.fromkeys(sorted(declined(settings)), opt.NONE[0]) | recorded(settings, "input")
    return replace(sample, ledger=replace(sample.ledger, options=options)), settings


def check_names(settings: Settings, *samples: Sample) -> None:
    """A name for a column that the report does not use would be lost in silence."""
    if opt.NAME not in settings:
        return
    known = {"truth": None}
    for sample in samples:
        columns = sample.ledger.columns.values() if sample.ledger else ()
        known |= dict.fromkeys(name for each in columns for name in several(each))
        known |= dict.fromkeys(d.name for where in sample.slices[:1] for d in where.dimensions)
        for each in sample.classifiers:
            slot = slot_named(each.slot)
            known |= dict.fromkeys([each.name] if slot.is_numbered else [slot.pred, slot.score])
    named: dict[str, str] = {}
    for column, text in settings[opt.NAME]:
        if named.setdefault(normalize(text), normalize(column)) != normalize(column):
            message = _("Two columns would be called {name}. Give --name a different one for each.")
            raise InputError(message, "bad_value", "name", name=quoted(text))
        if normalize(column) not in map(normalize, known):
            raise InputError(
                _("--name is for a column of this report, and {name} is none. They are: {known}."),
                "missing_column",
                "name",
                name=quoted(column),
                known=listed(known, 12),
            )


def _is_given(name: str, keywords: Mapping[str, Any], settings: Settings) -> bool:
    """An empty list of answers is a column with no rows; of any other option, no option."""
    answers = ("truth", *(role for slot in SLOTS for role in (slot.pred, slot.score)))
    return keywords.get(name) is not None if name in answers else name in settings.given


def gathered(kind: type[T], settings: Settings) -> T:
    return kind(**{field.name: settings[OPTIONS[field.name]] for field in fields(kind)})


def column_names(frame: Any) -> Any:
    return getattr(frame, "column_names", frame.columns)


def _groups(keyword: str, by: Any, data: Any) -> tuple[dict[str, Any], dict[str, str]]:
    names = []
    if hasattr(by, "columns") and hasattr(by, "__getitem__"):
        by = {name: by[name] for name in column_names(by)}
    if isinstance(by, Mapping):
        names, by = list(map(str, by)), list(by.values())
    elif not isinstance(by, list | tuple) or (data is None and np.ndim(by[0]) == 0):
        by = [by]
    return (
        {role_of(keyword, position): column for position, column in enumerate(by)},
        {role_of(keyword, position): name for position, name in enumerate(names)},
    )


def _score_names(columns: Mapping[str, Any]) -> ScoreNames:
    """As far as they are known before the data are read."""
    names: dict[ClassifierKey, str | None] = {} if SLOTS[0].pred in columns else {SLOTS[0]: None}
    for slot in (slot for slot in SLOTS if slot.score in columns):
        column = columns[slot.score]
        name = column if isinstance(column, str | int) else getattr(column, "name", None)
        names[slot] = slot.score if name in (None, "") else str(name)
    return names


def _refuse_idle_options(sample: Sample, ledger: Ledger, settings: Settings) -> None:
    for_predictions = {"pred_positive", "pred_negative", "pred_indeterminate", "indeterminate_as"}
    if not ((truth := ledger.labels.get("truth")) and (truth.missing or truth.indeterminate)):
        for_predictions.add("indeterminate")
    if all(each.pred is None for each in sample.classifiers):
        for keyword in sorted(settings.given & for_predictions):
            raise idle_without(keyword, "pred")
    if opt.RESOLUTION in settings and sample.classifiers[0].score is None:
        raise idle_without("resolution", "score")


def _refuse_tick_boxes(ledger: Ledger, settings: Settings) -> None:
    """To leave out the empty cells of such a column would lose every one of its negatives."""
    for role, labels in ledger.labels.items():
        negative = "negative" if role == "truth" else "pred_negative"
        is_settled = settings.given & {opt.MISSING.name, negative, opt.NEGATIVE.name}
        left_out = (ledger.cases or ledger).left_out
        empty = left_out.missing_truth + left_out.missing_prediction * (role != "truth")
        if labels.may_be_tick_boxes and empty >= _FEWEST_UNTICKED and not is_settled:
            raise InputError(
                _(
                    "Column {name} holds only positives and empty cells. If an empty cell means "
                    'no, give {option} "". If it means unknown, give --missing drop.'
                ),
                "ambiguous_labels",
                negative,
                name=listed(several(ledger.columns.get(role, role))),
                option=option(negative),
            )


def _refuse_gaps(left_out: LeftOut, settings: Settings) -> None:
    has_rules = any(each in settings for each in opt.RULES)
    if has_rules and left_out.missing_prediction and opt.MISSING not in settings:
        raise InputError(
            _(
                "Rows with no prediction or score: {n}. A model must not meet a requirement by "
                "abstaining; to leave them out all the same, give --missing drop."
            ),
            "abstention",
            "missing",
            n=left_out.missing_prediction,
        )
    if has_rules and left_out.indeterminate and opt.INDETERMINATE_AS not in settings:
        raise InputError(
            _(
                "Rows with an indeterminate result: {n}. A model must not meet a requirement by "
                "abstaining; say how they count with --indeterminate-as."
            ),
            "abstention",
            "indeterminate_as",
            n=left_out.indeterminate,
        )
    if settings[opt.MISSING] == "error" and left_out.missing_truth + left_out.missing_prediction:
        raise InputError(
            _(
                "Values are missing (truth: {truth}; answer: {answer}). Fill them in, or leave "
                "those rows out with --missing drop."
            ),
            "missing_values",
            "missing",
            truth=left_out.missing_truth,
            answer=left_out.missing_prediction,
        )
