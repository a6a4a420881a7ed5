"""How good is this classifier, and what is it fit for?"""

from collections.abc import Mapping
from typing import Any

from fourfold.core.confusion import Counts
from fourfold.core.sample import Sample
from fourfold.data.loading import YesNoEncoder, build_sample
from fourfold.engine.yes_no import analyse
from fourfold.errors import InputError, option
from fourfold.i18n import N_, _
from fourfold.options import parsers
from fourfold.options import table as opt
from fourfold.options.classifiers import SLOTS
from fourfold.options.parsers import whole
from fourfold.options.settings import Arguments
from fourfold.options.support import conflict
from fourfold.questions.evaluate import report as report
from fourfold.questions.evaluate.analysis import Evaluate, PublishedRates
from fourfold.questions.evaluate.result import Evaluation
from fourfold.questions.meta_analysis.analysis import MetaAnalysis
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, PublicFunction, Question, public_function
from fourfold.text import quoted


@public_function(
    (*opt.GIVEN_ANSWERS, *opt.TARGETS, opt.CUTOFF, opt.STUDY, opt.RESOLUTION, opt.TRUTH_IN),
    positional=("truth", "pred"),
    models=Takes(),
)
def evaluate(arguments: Arguments) -> Evaluation:
    """Evaluate yes/no predictions, or scores at a threshold, against the truth.

    `truth`, `pred` and `score` are lists, arrays or Series; with `data` (a path, a list of paths or
    a frame) they name its columns. Every other keyword is the command line's option of that name.

    >>> evaluate([1, 1, 0, 0], [1, 0, 0, 0]).recall.value
    0.5
    """
    sample, settings = build_sample(YesNoEncoder(arguments))
    if opt.STUDY in settings:
        return Evaluation(MetaAnalysis.of(sample, settings))
    return Evaluation(Evaluate(settings, analyse(sample, settings)))


@public_function(
    (*opt.COUNTS, *opt.GATE, *opt.USE, *opt.TARGETS, *opt.CONFIDENCE, opt.SEED),
    first=("counts", "Counts | None"),
)
def from_counts(arguments: Arguments) -> Evaluation:
    """Evaluate a test from its true and false positives and negatives.

    Give the four by name, or as `counts`, such as those of another result.

    >>> smear = from_counts(tp=190, fp=210, fn=10, tn=3590)
    >>> round(smear.at_prevalence("0.5%").precision, 3)
    0.08
    """
    given = _four_counts(arguments)
    counts = Counts(**{each.name: whole(each.name, given[each.name]) for each in opt.COUNTS})
    if not counts.total:
        raise InputError(_("All four counts are 0. Give at least one case."), "no_cases")
    sample, settings = Sample.of_counts(counts, SLOTS[0].name), arguments.settings
    return Evaluation(Evaluate(settings, analyse(sample, settings)))


def _four_counts(arguments: Arguments) -> Mapping[str, Any]:
    counts, keywords, settings = arguments
    absent = [each.name for each in opt.COUNTS if each.name not in keywords]
    if counts is None and absent:
        raise TypeError(f"from_counts() is missing a required argument: {absent[0]!r}")
    if counts is not None and (
        not isinstance(counts, Counts) or any(c in settings for c in opt.COUNTS)
    ):
        raise TypeError("from_counts() takes either a Counts, or tp=, fp=, fn= and tn= by name.")
    return keywords if counts is None else vars(counts)


_RATES = (
    opt.RECALL.but(
        parse=parsers.rate, help=N_("A published sensitivity, instead of counts or a file.")
    ),
    opt.SPECIFICITY.but(
        parse=parsers.rate, help=N_("The specificity that goes with it. Also give --prevalence.")
    ),
)


@public_function((*_RATES, *opt.GATE, *opt.USE, *opt.TARGETS))
def from_rates(arguments: Arguments) -> Evaluation:
    """Evaluate a test from its published `recall` (or `sensitivity`) and `specificity`.

    It needs the `prevalence` where the test is used. With no counts, nothing has an interval.

    >>> test = from_rates(sensitivity="99%", specificity="95%", prevalence="1/1000")
    >>> round(test.precision, 4)
    0.0194
    """
    return Evaluation(PublishedRates.of(arguments.settings))


def _dispatch(options: Mapping[str, Any]) -> PublicFunction[Evaluation]:
    """The function for what a command was given: a file, four counts or published rates."""
    counts, rates = ([each.name for each in some] for some in (opt.COUNTS, _RATES))
    if options.keys().isdisjoint((*counts, *rates)):
        if "data" not in options:
            message = _("Give a file, or the four counts --tp, --fp, --fn and --tn.")
            raise InputError(message, "missing_option", "data")
        return evaluate
    are_counts = not options.keys().isdisjoint(counts)
    if "data" in options:
        message = _(
            "Give either a file or published rates, not both. {stray} was taken for a file; "
            "a value with a space in it needs quotes. To demand a rate, use --require."
        )
        if are_counts:
            message = _(
                "Give either a file or the four counts, not both. {stray} was taken for a file; "
                "a value with a space in it needs quotes."
            )
        raise InputError(message, "conflicting_options", "data", stray=quoted(options["data"][0]))
    if are_counts and (absent := [name for name in counts if name not in options]):
        message = _("Give all four counts. Missing: {options}.")
        raise InputError(message, "missing_option", absent[0], options=option(*absent))
    for keyword in sorted(options.keys() & rates) if are_counts else ():
        raise conflict("tp", keyword)
    function = from_counts if are_counts else from_rates
    if idle := sorted(options.keys() - function.options.keys()):
        message = _("Published rates have no cases and no intervals, so leave out {options}.")
        if are_counts:
            message = _(
                "With four counts there are no rows for {options}. Leave that out, or give a file."
            )
        raise InputError(message, "idle_option", idle[0], options=option(*idle))
    return function


QUESTION = Question(
    name="evaluate",
    summary=N_("Say how good a classifier or test is, how sure that is, and what it is fit for."),
    examples=(
        "--tp 190 --fp 210 --fn 10 --tn 3590 --prevalence 0.5%",
        "results.csv --truth biopsy --pred smear --positive cancer",
        "--sensitivity 99% --specificity 95% --prevalence 1/1000",
        "results.xlsx --vocabulary clinical --lang fr -o report.docx",
        "preds.parquet --truth y --score p --threshold 0.3 --by region",
    ),
    functions=(evaluate, from_counts, from_rates),
    kinds={"evaluation": ("metrics",)},
    form=Form(N_("How good is it?"), ("truth", "pred", "score", "threshold", "prevalence")),
    needs_a_file=False,
    dispatch=_dispatch,
)
