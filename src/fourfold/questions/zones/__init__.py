"""Which scores rule out, which rule in, and which are in the grey zone between?"""

from fourfold.data.loading import YesNoEncoder, build_sample
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import THE_QUESTION, meaningless, not_yet_here
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function
from fourfold.questions.zones import report as report
from fourfold.questions.zones.analysis import ChooseZones, rules_of
from fourfold.questions.zones.options import RULE_IN, RULE_OUT
from fourfold.questions.zones.result import ZoneChoice

# These need the yes/no answers of a single threshold, or set groups against each other.
_NOT_YET = (*opt.RULES, opt.ALLOW_UNPROVEN, opt.REFERENCE, opt.MISTAKES)
_IDLE = (*_NOT_YET, *opt.COSTS, opt.COST_UNIT, opt.BETA, opt.NO_VERDICTS, opt.EXPLAIN)


@public_function(
    (*(each for each in opt.YES_NO_ROWS if each not in _IDLE), *opt.FOLDS, RULE_OUT, RULE_IN),
    positional=("truth", "score"),
    models=Takes(scores_only=True),
    refusals=(
        *not_yet_here("study", "reader", "resolution"),
        *not_yet_here(*(each.name for each in _NOT_YET)),
        *meaningless("vocabulary agreement", THE_QUESTION, advice=""),
    ),
)
def choose_zones(arguments: Arguments) -> ZoneChoice:
    """Find a threshold that rules out and one that rules in, with a grey zone between them.

    They are the highest that meets `rule_out` and the lowest that meets `rule_in`. If those cross,
    one threshold serves for both. The other arguments are those of `evaluate`.

    >>> zones = choose_zones([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6])
    >>> zones.rule_out, zones.rule_in
    (3.0, 5.0)
    """
    rules_of(arguments.settings)
    sample, settings = build_sample(YesNoEncoder(arguments, scores_only=True))
    return ZoneChoice(ChooseZones.of(sample, settings))


QUESTION = Question(
    name="zones",
    summary=N_("Choose a threshold that rules out, one that rules in, and the grey zone between."),
    examples=(
        "patients.csv --truth diagnosis --score troponin",
        'preds.csv --rule-out "recall>=0.9" --rule-in "precision>=0.8"',
    ),
    functions=(choose_zones,),
    kinds={"zones": ("sample", "bands", "on_new_data", "thresholds", "crossed")},
    form=Form(
        N_("Where to rule out, and where to rule in?"),
        ("truth", "score", "rule_out", "rule_in", "prevalence"),
    ),
    columns_as="threshold",
)
