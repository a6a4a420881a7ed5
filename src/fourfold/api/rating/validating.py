"""The validation of a true rate: four counts, an evaluation, or rows to read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold.api.evaluation import Evaluation
from fourfold.api.loading import load
from fourfold.api.result import Result
from fourfold.core.confusion import Counts
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.data.sources.formats import formats_of
from fourfold.engine.caveats.doubts import run_checks
from fourfold.engine.sampling.stratifying import stratified
from fourfold.engine.scoring import with_thresholds
from fourfold.engine.study import Analysis
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.parsers import whole
from fourfold.options.settings import conflict, settings_of
from fourfold.options.slots import SLOTS

CELLS = ("tp", "fp", "fn", "tn")
# Each of these is taken from the cases, the validation or both: wherever its column is.
SHARED_COLUMNS = frozenset({"count", "weight", "cluster"})
_OF_THE_CASES = ("alerts", "total", "by", "resolution", "require", "require_each", "allow_unproven")
_OF_THEIR_DATES = ("time", "period", "date_format", "timezone")
# Any other design has a recall that is not that of one population, such as a typical study's.
_DESIGNS = ("weighted", "clustered", "partly_labelled")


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
    return run_checks(Sample.of_counts(counts, SLOTS[0].name), settings_of({}))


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
        and (not opt.OPTIONS[name].column or name == "truth" or isinstance(value, str | int))
    }
    settings = settings_of(own)
    alone = data is None or isinstance(source, list | tuple)
    try:
        sample, settings = load(
            source,
            own,
            settings,
            optional=frozenset() if alone else SHARED_COLUMNS,
            beside=frozenset(formats_of(data)),
        )
        settings = as_read(settings, sample)
        sample = stratified(with_thresholds(sample, settings), settings)
        return _with_answers(run_checks(sample, settings))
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
    analysis = result._question.analysis
    if opt.RECALL in analysis.settings:
        raise InputError(
            _("Published rates do not say how sure they are. Give --validation the four counts."),
            "bad_value",
            "validation",
        )
    for each in opt.OPTIONS.values():
        if each.design and each.design not in _DESIGNS and each in analysis.settings:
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
