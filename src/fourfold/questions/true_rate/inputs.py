"""The two inputs of a true rate: a validation, and cases that are read as it was."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from fourfold.core.confusion import Counts
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.batches.source import as_arguments
from fourfold.data.batches.tally import Tally
from fourfold.data.file import files_of
from fourfold.data.loading import UnlabelledEncoder, YesNoEncoder, build_sample, gathered
from fourfold.data.request import LabelRules
from fourfold.data.sources.formats import formats_of
from fourfold.data.tallying.yes_no import NAMING, ValidatedLabels
from fourfold.engine.analysis import Analysis
from fourfold.engine.thresholds import with_thresholds
from fourfold.engine.yes_no import analyse
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.options.panel import OPTIONS
from fourfold.options.parsers import whole
from fourfold.options.settings import Arguments, idle_without, settings_of
from fourfold.options.support import conflict
from fourfold.questions.evaluate.result import Evaluation
from fourfold.questions.true_rate.options import ALERTS, TOTAL
from fourfold.result import Result

CELLS = ("tp", "fp", "fn", "tn")
# Each of these is taken from the cases, the validation or both: wherever its column is.
SHARED_COLUMNS = frozenset({"count", "weight", "cluster"})
_OF_THE_CASES = (
    "alerts",
    "total",
    "by",
    "reference",
    "resolution",
    "require",
    "require_each",
    "require_latest",
    "allow_unproven",
)
_OF_A_TALLY = ("truth", "pred", "score", "resolution")
_OF_THEIR_DATES = ("time", "period", "date_format", "timezone")


def has_rows(validation: Any) -> bool:
    """Whether it is still to be read, under the same options as the cases."""
    return not (validation is None or isinstance(validation, Counts | Result))


def validation_of(keywords: Mapping[str, Any], data: Any) -> Analysis:
    validation = keywords.get("validation")
    cells = [cell for cell in CELLS if cell in keywords]
    if cells and validation is not None:
        raise conflict("validation", cells[0])
    if has_rows(validation):
        return _read(validation, keywords, data)
    if isinstance(validation, Result):
        return _evaluated(validation)
    if validation is None and len(cells) < len(CELLS):
        absent = [cell for cell in CELLS if cell not in cells]
        raise InputError(
            _("Give all four counts. Missing: {options}.")
            if cells
            else _(
                "Say how the classifier does on cases whose truth is known: give --validation, "
                "or the four counts {options}."
            ),
            "missing_option",
            absent[0] if cells else "validation",
            options=option(*absent),
        )
    given = keywords if validation is None else vars(validation)
    counts = Counts(**{cell: whole(cell, given[cell]) for cell in CELLS})
    if not counts.total:
        raise InputError(_("All four counts are 0. Give at least one case."), "no_cases")
    return analyse(Sample.of_counts(counts, SLOTS[0].name), settings_of({}))


def as_read(settings: Settings, sample: Sample) -> Settings:
    """Without the columns that only the other source has."""
    assert sample.ledger
    return replace(settings, given=settings.given - (SHARED_COLUMNS - sample.ledger.columns.keys()))


def _read(source: Any, keywords: Mapping[str, Any], data: Any) -> Analysis:
    own = {
        name: value
        for name, value in keywords.items()
        # Values that were passed in place of a column's name are those of the cases.
        if name not in (*_OF_THE_CASES, *_OF_THEIR_DATES)
        and value is not None
        and (not OPTIONS[name].column or name == "truth" or isinstance(value, str | int))
    }
    if isinstance(source, Tally):
        own = {name: value for name, value in own.items() if not OPTIONS[name].column}
        source, own = as_arguments(source, own, _OF_A_TALLY, ("truth",))
    settings = settings_of(own)
    alone = data is None or isinstance(source, list | tuple)
    try:
        more = {
            "optional": frozenset() if alone else SHARED_COLUMNS,
            "beside": frozenset(formats_of(data)),
        }
        sample, settings = build_sample(YesNoEncoder(Arguments(source, own, settings), more=more))
        return _with_answers(analyse(sample, as_read(settings, sample)))
    except InputError as error:
        add_advice(error, _("This is about the validation."))
        raise


def _evaluated(result: Result[Any]) -> Analysis:
    if not isinstance(result, Evaluation):
        raise InputError(
            _("--validation must be about one classifier. Of a comparison, pass one side."),
            "bad_value",
            "validation",
        )
    analysis = result._computation.analysis
    if opt.RECALL in analysis.settings:
        raise InputError(
            _("Published rates do not say how sure they are. Give --validation the four counts."),
            "bad_value",
            "validation",
        )
    for each in (opt.STUDY, *opt.FOLDS):
        if each in analysis.settings:
            raise InputError(
                _(
                    "An evaluation with {option} cannot serve as --validation, since its recall "
                    "and specificity are not those of one population. Evaluate the cases that "
                    "are most like these."
                ),
                "bad_value",
                "validation",
                option=option(each.name),
            )
    return _with_answers(analysis)


def _with_answers(analysis: Analysis) -> Analysis:
    if not analysis.has_answers:
        raise InputError(
            _("The validation's scores are not probabilities, so they need --threshold."),
            "missing_option",
            "threshold",
        )
    if analysis.policy == "wrong":
        raise needs_truth()
    return analysis


def needs_truth() -> InputError:
    return InputError(
        _("With no truth, no case can count as wrong. Give --indeterminate-as another policy."),
        "bad_value",
        "indeterminate_as",
    )


_OF_THE_VALIDATION = frozenset({"truth_in", "partly_labelled"})
_OF_THE_QUESTION = frozenset(
    {*CELLS, "validation", "alerts", "total", "require", "allow_unproven"}
    | {"level", "intervals", "seed", "lang", "vocabulary", "title", "name"}
)


def check_cases(keywords: Mapping[str, Any], data: Any, settings: Settings) -> None:
    """What can be refused before the validation is read."""
    from_rows = has_rows(keywords.get("validation"))
    if opt.PARTLY_LABELLED in settings and not from_rows:
        raise InputError(
            _(
                "Here --partly-labelled is about the rows of --validation. If some of the cases "
                "themselves have a truth, give it to evaluate, which also tells their true rate."
            ),
            "idle_option",
            "partly_labelled",
        )
    if opt.TRUTH_IN in settings and not from_rows:
        raise idle_without("truth_in", "validation")
    if settings[opt.INDETERMINATE_AS] == "wrong":
        raise needs_truth()
    if ALERTS not in settings:
        if data is None and keywords.get("pred") is None and keywords.get("score") is None:
            message = _("Give the cases: their predictions, or --alerts and --total.")
            raise InputError(message, "missing_option", "data")
        return
    if data is not None:
        message = _("Give either the cases' rows or --alerts and --total, not both.")
        raise InputError(message, "conflicting_options", "alerts")
    idle = settings.given - _OF_THE_QUESTION
    if from_rows:
        columns = (name for name in idle if OPTIONS[name].column and name != "truth")
        arrays = {name for name in columns if not isinstance(keywords[name], str | int)}
        of_rows = ("by", "reference", "time", "period", "require_each", "require_latest")
        idle &= {*of_rows, "resolution", *arrays}
    if idle:
        raise InputError(
            _("With --alerts and --total there are no rows for {options}. Leave that out."),
            "idle_option",
            min(idle),
            options=option(*sorted(idle)),
        )
    if not settings[ALERTS] <= settings[TOTAL] > 0:
        message = _("--total counts all the cases, so it must be at least --alerts, and above 0.")
        raise InputError(message, "bad_value", "total")


def cases_of(
    keywords: Mapping[str, Any], data: Any, settings: Settings, validation: Analysis
) -> tuple[Sample, Settings]:
    """The sample of the cases, and the settings under which it was read."""
    if ALERTS in settings:
        alerts, total = settings[ALERTS], settings[TOTAL]
        counts = Counts(tp=0, fp=alerts, fn=0, tn=total - alerts)
        plain = replace(settings, given=settings.given & _OF_THE_QUESTION)
        return Sample.of_counts(counts, SLOTS[0].name), plain
    source = keywords.get("validation")
    settings = _like_the_validation(settings, validation, has_rows(source))
    sample, settings = _loaded(dict(keywords), data, settings, validation)
    settings = as_read(settings, sample)
    sample = with_thresholds(sample, settings)
    classifier = sample.classifiers[0]
    if classifier.assumed_threshold or not classifier.has_answers:
        raise InputError(
            _("The cases have scores. Give --threshold, the one at which they were validated."),
            "missing_option",
            "threshold",
        )
    if classifier.pred is None and not has_rows(source):
        for keyword in sorted(settings.given & {*NAMING, "one_vs_rest"}):
            raise idle_without(keyword, "pred")
    return sample, settings


def _loaded(
    keywords: dict[str, Any], data: Any, settings: Settings, validation: Analysis
) -> tuple[Sample, Settings]:
    source, ledger = keywords.get("validation"), validation.sample.ledger
    optional = set() if "truth" in keywords and not has_rows(source) else {"truth"}
    if has_rows(source) and ledger:
        guessed = ledger.guessed.options if ledger.guessed else ()
        optional |= SHARED_COLUMNS.intersection(ledger.columns).difference(guessed)
    # Several files must all have the same columns, so none is looked for in passing.
    several = len(files_of(data)) > 1
    if "truth" in optional and (several or data is None):
        keywords.pop("truth", None)
    known = None
    if ledger and "truth" in ledger.columns:
        known = ValidatedLabels(ledger.labels, gathered(LabelRules, validation.settings))
    more = {
        "has_truth": not several,
        "optional": frozenset(() if several else optional),
        "beside": frozenset(formats_of(source) if has_rows(source) else ()),
    }
    arguments = Arguments(data, keywords, settings)
    return build_sample(UnlabelledEncoder(arguments, more=more, known=known))


def _like_the_validation(settings: Settings, validation: Analysis, from_rows: bool) -> Settings:
    """What was not given is the validation's; and what was given must agree with it."""
    classifier, theirs = validation.sides[0].classifier, validation.settings
    taken = {field.name: theirs[OPTIONS[field.name]] for field in fields(LabelRules)}
    if any(settings.values[name] != taken[name] for name in settings.given.intersection(NAMING)):
        taken = {
            name: taken[name] for name in ("indeterminate", "pred_indeterminate", "missing_value")
        }
    fixed: dict[str, Any] = {"indeterminate_as": validation.policy} if validation.policy else {}
    if classifier.pred is None and (opt.SCORE in settings or opt.PRED not in settings):
        fixed["threshold"] = classifier.threshold
        fixed["lower_is_positive"] = classifier.lower_is_positive
        if {"confidence", "percent"} & {theirs[opt.SCORE_TYPE], settings[opt.SCORE_TYPE]}:
            fixed["score_type"] = theirs[opt.SCORE_TYPE]
    for name in sorted(fixed.keys() & settings.given) if not from_rows else ():
        if settings.values[name] != fixed[name]:
            raise InputError(
                _(
                    "{option} differs from that of the validation, whose recall and specificity "
                    "would then not hold. Leave it out, or validate again with it."
                ),
                "conflicting_options",
                name,
                option=option(name),
            )
    own = {name: value for name, value in settings.values.items() if name not in _OF_THE_VALIDATION}
    # In the validation's rows, a label that is indeterminate may be the truth's.
    given = settings.given - _OF_THE_VALIDATION - ({"indeterminate"} if from_rows else set())
    return replace(settings, values=taken | own | fixed, given=given)
