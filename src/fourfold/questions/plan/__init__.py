"""How many cases does a study need?"""

from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.plan import report as report
from fourfold.questions.plan.analysis import PlanStudy
from fourfold.questions.plan.options import MARGIN, POWER
from fourfold.questions.plan.result import Plan
from fourfold.questions.question import Question, public_function


@public_function(
    (
        *(opt.RECALL, opt.SPECIFICITY, MARGIN, POWER, opt.PREVALENCE, opt.REQUIRE),
        *(*opt.CONFIDENCE, *opt.WORDING),
    ),
    refusals=not_yet_here("cluster", "baseline"),
)
def plan(arguments: Arguments) -> Plan:
    """Size a study from the `recall` or `specificity` that you expect.

    With `margin`, the interval will be at most twice that wide. With `require`, each rule will pass
    with probability `power` (0.8 unless given). With `prevalence`, `total` is the number of cases
    to examine to find those of each class.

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
    ),
    common=("recall", "specificity", "prevalence", "margin", "power"),
    functions=(plan,),
    kinds={"plan": ("positives", "negatives", "total")},
    needs_a_file=False,
)
