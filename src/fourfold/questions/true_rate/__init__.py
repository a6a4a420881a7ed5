"""What share of these unlabelled cases is truly positive?"""

from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments, given
from fourfold.options.support import NOT_CLASSIC, THE_QUESTION, meaningless, not_yet_here
from fourfold.questions.question import Form, Question, public_function
from fourfold.questions.true_rate import report as report
from fourfold.questions.true_rate.analysis import EstimateRate, RateAnalysis
from fourfold.questions.true_rate.inputs import cases_of, check_cases, validation_of
from fourfold.questions.true_rate.options import ALERTS, TOTAL, VALIDATION
from fourfold.questions.true_rate.result import TrueRate


@public_function(
    (
        *(ALERTS, TOTAL, VALIDATION, *opt.COUNTS, *opt.YES_NO_LABELS),
        *(each for each in opt.ROWS if each not in (opt.MATURE_AFTER, opt.AS_OF)),
        *(opt.THRESHOLD, opt.RESOLUTION, opt.INDETERMINATE_AS, opt.TRUTH_IN),
    ),
    positional=("pred",),
    refusals=[
        *not_yet_here("study", "reader", "fold", "repeat", "truth_file", "id", "labelled_by"),
        *not_yet_here("truth_sheet", "truth_table", "truth_encoding", "explain"),
        *not_yet_here("baseline", "baseline_score", "recall", "specificity"),
        *meaningless("cluster", "intervals classic", advice=NOT_CLASSIC),
        *meaningless("weight", "intervals classic", advice=NOT_CLASSIC),
        *meaningless(
            "mature_after", THE_QUESTION, advice=N_("Cases with no truth wait for no label.")
        ),
        *meaningless(
            "mistakes", THE_QUESTION, advice=N_("Cases with no truth have no known mistakes.")
        ),
    ],
    find=RateAnalysis.find_metric,
)
def true_rate(arguments: Arguments) -> TrueRate:
    """Estimate the share of positives among unlabelled cases, allowing for a classifier's errors.

    The cases are `pred` or `score`, as in `evaluate`; or else `alerts` and `total`. `validation`
    says how the classifier does where the truth is known: it is `Counts`, an evaluation (whose
    threshold and labels then apply to the cases), a path or a frame. Its recall and specificity
    are assumed to hold for these cases.

    >>> true_rate(alerts=180, total=1000, tp=90, fn=10, fp=10, tn=190)
    <TrueRate: apparent=0.18, rate=0.1529>
    """
    data, keywords, settings = arguments
    # An empty list of answers is a column with no rows.
    answers = {name: keywords[name] for name in ("pred", "score") if keywords.get(name) is not None}
    keywords = given(keywords) | answers
    check_cases(keywords, data, settings)
    validated = validation_of(keywords, data)
    cases, own = cases_of(keywords, data, settings, validated)
    return TrueRate(EstimateRate.of(arguments, cases, own, validated))


QUESTION = Question(
    name="rate",
    summary=N_("Estimate the true share of positives among unlabelled cases, from a validation."),
    examples=(
        "--alerts 180 --total 1000 --tp 90 --fn 10 --fp 10 --tn 190",
        'traffic.csv --validation checked.csv --by week --require "rate<=10%"',
    ),
    common=("validation", "pred", "alerts", "total"),
    functions=(true_rate,),
    kinds={"rate": ("apparent", "rate", "validation")},
    form=Form(N_("What is the true rate?"), ("pred", "score", "threshold")),
    needs_a_file=False,
)
