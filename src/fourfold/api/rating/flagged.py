"""The cases of a true rate, whose alerts must be told as they were in the validation."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from fourfold.api.loading import gathered, load
from fourfold.api.rating.validating import CELLS, SHARED_COLUMNS, as_read, has_rows, needs_truth
from fourfold.core.confusion import Counts
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.file import files_of
from fourfold.data.request import LabelRules
from fourfold.data.sources.formats import formats_of
from fourfold.data.tallying.unlabelled import NAMING, Vocabulary, without_truth
from fourfold.engine.scoring import with_thresholds
from fourfold.engine.study import Analysis
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import idle_without
from fourfold.options.slots import SLOTS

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
    if opt.ALERTS not in settings:
        if data is None and keywords.get("pred") is None and keywords.get("score") is None:
            message = _("Give the cases: their predictions, or --alerts and --total.")
            raise InputError(message, "missing_option", "data")
        return
    if data is not None:
        message = _("Give either the cases' rows or --alerts and --total, not both.")
        raise InputError(message, "conflicting_options", "alerts")
    idle = settings.given - _OF_THE_QUESTION
    if from_rows:
        columns = (name for name in idle if opt.OPTIONS[name].column and name != "truth")
        arrays = {name for name in columns if not isinstance(keywords[name], str | int)}
        idle &= {"by", "require_each", "resolution", *arrays}
    if idle:
        raise InputError(
            _("With --alerts and --total there are no rows for {options}. Leave that out."),
            "idle_option",
            min(idle),
            options=option(*sorted(idle)),
        )
    if not settings[opt.ALERTS] <= settings[opt.TOTAL] > 0:
        message = _("--total counts all the cases, so it must be at least --alerts, and above 0.")
        raise InputError(message, "bad_value", "total")


def cases_of(
    keywords: Mapping[str, Any], data: Any, settings: Settings, validation: Analysis
) -> Analysis:
    if opt.ALERTS in settings:
        alerts, total = settings[opt.ALERTS], settings[opt.TOTAL]
        counts = Counts(tp=0, fp=alerts, fn=0, tn=total - alerts)
        plain = replace(settings, given=settings.given & _OF_THE_QUESTION)
        return Analysis.of(Sample.of_counts(counts, SLOTS[0].name), plain)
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
    return Analysis.of(sample, settings)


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
        known = Vocabulary(ledger.labels, gathered(LabelRules, validation.settings))
    return load(
        data,
        keywords,
        settings,
        reduce=partial(without_truth, known),
        has_truth=not several,
        optional=frozenset(() if several else optional),
        beside=frozenset(formats_of(source) if has_rows(source) else ()),
    )


def _like_the_validation(settings: Settings, validation: Analysis, from_rows: bool) -> Settings:
    """What was not given is the validation's; and what was given must agree with it."""
    classifier, theirs = validation.sides[0].classifier, validation.settings
    taken = {field.name: theirs[opt.OPTIONS[field.name]] for field in fields(LabelRules)}
    if any(settings.values[name] != taken[name] for name in settings.given.intersection(NAMING)):
        taken = {name: taken[name] for name in ("indeterminate", "missing_value")}
    fixed: dict[str, Any] = {"indeterminate_as": validation.policy} if validation.policy else {}
    if classifier.pred is None and (opt.SCORE in settings or opt.PRED not in settings):
        fixed["threshold"] = classifier.threshold
        fixed["lower_is_positive"] = classifier.lower_is_positive
        if "confidence" in (theirs[opt.SCORE_TYPE], settings[opt.SCORE_TYPE]):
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
    return Settings(taken | own | fixed, given)
