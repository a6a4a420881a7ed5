"""How many cases does a study need?"""

from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.plan import report as report
from fourfold.questions.plan.analysis import PlanStudy
from fourfold.questions.plan.options import MARGIN, POWER, ROC_AUC
from fourfold.questions.plan.result import Plan
from fourfold.questions.question import Question, public_function


@public_function(
    (
        *(opt.RECALL, opt.SPECIFICITY, ROC_AUC, MARGIN, POWER, opt.PREVALENCE, opt.REQUIRE),
        *(*opt.CONFIDENCE, *opt.WORDING),
    ),
    refusals=not_yet_here("cluster", "reader", "baseline"),
)
def plan(arguments: Arguments) -> Plan:
    """Size a study from the `recall`, `specificity` or `roc_auc` that you expect.

    With `margin`, the interval will be at most twice that wide. With `require`, each rule will pass
    with probability `power` (0.8 unless given). With `prevalence`, `total` is the number of cases
    to examine to find those of each class. Without it, an AUC is planned on equal classes.

    >>> plan(recall=0.95, margin=0.03, prevalence=0.05)
    <Plan: positives=215, negatives=4085, total=4300>
    """
    return Plan(PlanStudy.of(arguments.settings))


QUESTION = Question(
    name="plan",
    summary=N_("Say how many cases a study needs."),
    examples=(
        "--recall 0.95 --margin 0.03 --prevalence 5%",
        '--recall 0.95 --require "recall>=0.9" --power 90%',
        "--roc-auc 0.85 --margin 0.05 --prevalence 30%",
    ),
    common=("recall", "specificity", "roc_auc", "prevalence", "margin", "power"),
    functions=(plan,),
    kinds={"plan": ("positives", "negatives", "total")},
    needs_a_file=False,
)
