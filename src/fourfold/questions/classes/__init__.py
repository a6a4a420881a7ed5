"""How good is this classifier on any number of classes?"""

from fourfold.core.rule import Rule
from fourfold.core.settings import Settings
from fourfold.data.classes.encoders import class_sample
from fourfold.engine.cautions import run_checks
from fourfold.engine.multiclass import (
    ClassAnalysis,
    MultilabelAnalysis,
    OrderedAnalysis,
    is_average,
)
from fourfold.engine.rules import all_rules
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.classes import report as report
from fourfold.questions.classes.analysis import EvaluateClasses
from fourfold.questions.classes.result import ClassEvaluation, needs_several_labels
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function
from fourfold.stats.multiclass import AVERAGES, MICRO_AVERAGES
from fourfold.stats.weighted_kappa import WEIGHTED_KAPPAS
from fourfold.text import quoted

_OPTIONS = (
    *(*opt.ROWS, *opt.WITH_A_TRUTH, *opt.FOLDS, opt.BASELINE, opt.KEEP_LABEL, opt.TRUTH_IN),
    *(opt.ORDER, opt.TAGS, opt.EXPLAIN),
    opt.THRESHOLD.but(
        words=(), help=N_("With several labels to a case: predict each from this score.")
    ),
    opt.THRESHOLD_FOR.but(help=N_("The threshold of one label, named by that label. Repeats.")),
    opt.SCORE.but(
        repeats=True,
        help=N_("The scores of one class: a column named after it, or CLASS=COLUMN. Repeats."),
    ),
    opt.REQUIRE.but(help=N_('A rule on an average, such as "macro_f1>=0.8". Repeats.')),
    opt.REQUIRE_EACH.but(
        needs=(),
        help=N_('A rule for each class, such as "recall>=0.8", in every group of --by. Repeats.'),
    ),
)


@public_function(
    _OPTIONS,
    positional=("truth", "pred"),
    models=Takes(baseline=True, classes=True),
    refusals=not_yet_here(
        "reader",
        *("study", "partly_labelled", "labelled_by", "baseline_score", "metric", "resolution"),
        *("cost_fn", "cost_fp", "cost_fn_column", "cost_fp_column", "cost_unit", "beta"),
        *("prevalence", "indeterminate", "indeterminate_as", "pred_indeterminate"),
        *("lower_is_positive", "target_npv", "target_precision"),
    ),
    find=ClassAnalysis.find_metric,
)
def evaluate_classes(arguments: Arguments) -> ClassEvaluation:
    """Evaluate predictions among any number of classes, each against the rest and on average.

    `score` is a dict from each class to its column, a frame or a list of columns named after the
    classes, or the matrix of `predict_proba`. Without `pred`, the highest score is the prediction.
    If `truth` and `pred` are matrices of 0 and 1, each column is a label that a case may have.
    They may also hold lists or sets of tags, or text with the separator `tags` between them.
    In place of `pred`, such labels take `score` with `threshold`, or `threshold_for` by label.
    With `baseline`, the predictions are compared with another classifier's on the same cases.
    With `order`, the classes from the lowest, there are `linear_kappa` and `quadratic_kappa`.

    >>> result = evaluate_classes(["cat", "cat", "dog", "fox"], ["cat", "dog", "dog", "fox"])
    >>> result.accuracy.value, result.classes["cat"].recall.value
    (0.75, 0.5)
    """
    rules = list(all_rules(arguments.settings, ClassAnalysis.find_metric))
    for keyword, rule in rules:
        if message := _fault(rule, keyword != opt.REQUIRE.name, arguments.settings):
            values = {"rule": quoted(rule.text), "names": ", ".join(AVERAGES)}
            raise InputError(message, "bad_rule", keyword, **values)
    sample, settings = class_sample(arguments)
    kind = OrderedAnalysis if opt.ORDER in settings else ClassAnalysis
    if sample.label_sets is not None:
        kind = MultilabelAnalysis
    for keyword, rule in rules:
        if rule.ref.id in MICRO_AVERAGES.keys() - kind.metrics.keys():
            raise needs_several_labels(rule.ref.id, "bad_rule", keyword)
    return ClassEvaluation(EvaluateClasses(settings, run_checks(kind.of(sample, settings))))


def _fault(rule: Rule, for_each: bool, settings: Settings) -> str | None:
    metric = rule.ref.metric
    if metric.needs in ("beta", "costs", "probabilities"):
        return _("{rule} is about a measure that only fourfold evaluate gives, for one class.")
    if metric.id in WEIGHTED_KAPPAS and opt.ORDER not in settings:
        return _("{rule} needs the order of the classes. Give it with --order.")
    if not (is_average(metric) or for_each or rule.relation):
        return _(
            "{rule} is about a single class. Give it with --require-each, or give --require one "
            "of these: {names}."
        )
    if is_average(metric) and for_each and not settings.given & {opt.BY.name, opt.TIME.name}:
        return _(
            "{rule} is about all the classes together. Give it with --require, or judge it in "
            "each group with --by."
        )
    if metric.needs == "scores" and opt.SCORE not in settings:
        return _("{rule} needs --score, with a column for each class.")
    if metric.needs == "scores" and rule.on_difference:
        return _("{rule} needs the scores of the baseline, which are not yet supported here.")
    return None


QUESTION = Question(
    name="classes",
    summary=N_("Say how good a classifier is on any number of classes, and which it confuses."),
    examples=(
        'preds.csv --truth y --pred guess --require-each "recall>=0.8"',
        'preds.csv --truth y --pred new --baseline old --require "macro_f1.diff>=0"',
        "preds.csv --truth y --score p_cat --score p_dog --score p_fox -o report.html",
    ),
    functions=(evaluate_classes,),
    kinds={"classes": ("cases", "classes", "metrics")},
    form=Form(N_("How good is it, with several classes?"), ("truth", "pred")),
)
