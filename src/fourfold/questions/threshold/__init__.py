"""Which threshold should this score have?"""

from fourfold.data.loading import YesNoEncoder, build_sample
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments, costs_of, has_own_costs
from fourfold.options.support import RELATION, not_yet_here
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function
from fourfold.questions.threshold import report as report
from fourfold.questions.threshold.analysis import ChooseThreshold
from fourfold.questions.threshold.options import OPTIMIZE
from fourfold.questions.threshold.result import ThresholdChoice


@public_function(
    (*opt.YES_NO_ROWS, *opt.FOLDS, *opt.TARGETS, opt.RESOLUTION, OPTIMIZE),
    positional=("truth", "score"),
    models=Takes(scores_only=True),
    refusals=not_yet_here("study", "reader", "metric", RELATION),
)
def choose_threshold(arguments: Arguments) -> ThresholdChoice:
    """Find the threshold with the lowest cost, or the best value of the metric `optimize`.

    Every distinct score is tried, and so is never alerting. The fewest alerts win a tie. Rules in
    `require` constrain the search. The other arguments are those of `evaluate`.

    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.9], cost_fn=10).threshold
    0.2
    """
    ChooseThreshold.check(arguments.settings)
    more = {"unit_costs": costs_of(arguments.settings)} if has_own_costs(arguments.settings) else {}
    sample, settings = build_sample(YesNoEncoder(arguments, scores_only=True, more=more))
    return ThresholdChoice(ChooseThreshold.of(sample, settings))


QUESTION = Question(
    name="threshold",
    summary=N_("Choose the threshold for a score, and say what to expect of it on new data."),
    examples=(
        "alarms.csv --truth fire --score p --cost-fn 200 --cost-fp 1",
        'preds.csv --optimize specificity --require "recall>=0.95"',
        "payments.csv --truth fraud --cost-fn-column amount --cost-fp 5",
    ),
    functions=(choose_threshold,),
    kinds={"threshold": ("sample", "metrics", "counts", "threshold", "objective")},
    form=Form(N_("Which threshold?"), ("truth", "score", "cost_fn", "cost_fp", "optimize")),
)
