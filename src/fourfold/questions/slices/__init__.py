"""Where is a classifier weak, or worse than its baseline, when nobody names the groups first?"""

from fourfold.data.loading import build_sample
from fourfold.i18n import N_
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function
from fourfold.questions.slices import report as report
from fourfold.questions.slices.analysis import FindSlices
from fourfold.questions.slices.features import FeatureEncoder
from fourfold.questions.slices.result import WeakSlices

_NOT_YET = (
    *(opt.REQUIRE, opt.REQUIRE_EACH, opt.ALLOW_UNPROVEN, opt.MISTAKES, opt.METRIC, *opt.COSTS),
    *(opt.BY, opt.TIME, opt.READER, opt.REPEAT, opt.PARTLY_LABELLED, opt.LABELLED_BY),
)
# A slice is judged by its recall or its specificity, which none of these changes.
_IDLE = (*_NOT_YET, *opt.USE, opt.REFERENCE, opt.PERIOD, opt.DATE_FORMAT, opt.TIMEZONE)


@public_function(
    (
        *(each for each in opt.GIVEN_ANSWERS if each not in _IDLE),
        *(opt.FEATURE, opt.BASELINE, opt.BASELINE_SCORE, opt.BASELINE_THRESHOLD),
    ),
    positional=("truth", "pred"),
    models=Takes(baseline=True),
    refusals=not_yet_here(
        "study", "resolution", "vocabulary agreement", *(each.name for each in _NOT_YET)
    ),
)
def find_slices(arguments: Arguments) -> WeakSlices:
    """Find where a classifier is weak or, with a `baseline`, where it got worse.

    A slice is one or two conditions on the columns of `feature`. Half of the cases are searched,
    and the other half confirm and measure what was found. The other arguments are those of
    `compare`.

    >>> truth, pred = [1] * 200, [1] * 150 + [0] * 50
    >>> found = find_slices(truth, pred, feature={"site": ["A"] * 150 + ["B"] * 50})
    >>> found.slices[0].where
    {'site': ['B']}
    """
    encoder = FeatureEncoder(arguments)
    sample, settings = build_sample(encoder)
    return WeakSlices(FindSlices.of(sample, settings, encoder.columns))


QUESTION = Question(
    name="slices",
    summary=N_("Find where a classifier is weak, or where it got worse."),
    examples=(
        "preds.csv --truth y --pred flagged --feature age --feature channel",
        "preds.csv --truth y --pred new --baseline old --feature age",
    ),
    functions=(find_slices,),
    kinds={"slices": ("sample", "slices", "search")},
    form=Form(
        N_("Where is it weak?"), ("truth", "pred", "score", "threshold", "baseline", "feature")
    ),
    columns_as="evaluate",
)
