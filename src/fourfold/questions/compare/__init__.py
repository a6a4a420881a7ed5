"""Is the candidate better than the baseline?"""

from fourfold.data.loading import YesNoEncoder, build_sample
from fourfold.data.run_encoders import sample_of_two_runs
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.settings import Arguments
from fourfold.options.support import not_yet_here
from fourfold.questions.compare import report as report
from fourfold.questions.compare.analysis import Compare
from fourfold.questions.compare.result import Comparison
from fourfold.questions.models import Takes
from fourfold.questions.question import Form, Question, public_function


@public_function(
    (
        *opt.GIVEN_ANSWERS,
        opt.BASELINE,
        opt.BASELINE_SCORE,
        opt.BASELINE_THRESHOLD,
        opt.COMBINE,
        *opt.OF_A_BASELINE_FILE,
    ),
    positional=("truth", "pred"),
    models=Takes(baseline=True),
    refusals=not_yet_here("cutoff", "study", "resolution", "target_npv", "target_precision"),
)
def compare(arguments: Arguments) -> Comparison:
    """Compare a candidate (`pred` or `score`) with a `baseline` or `baseline_score`, case by case.

    A row that either side lacks is left out of both. The other arguments are those of `evaluate`.
    With `combine`, the two are also evaluated together, in series and in parallel. With
    `baseline_file` and `id`, the baseline's run is another file or frame, read as `data` is.

    >>> compare([1, 1, 0], [1, 1, 0], baseline=[1, 0, 0]).differences["recall"].value
    0.5
    """
    if opt.BASELINE_FILE in arguments.settings:
        return Comparison(Compare.of(*sample_of_two_runs(arguments)))
    if opt.BASELINE not in arguments.settings and opt.BASELINE_SCORE not in arguments.settings:
        message = _("Name what to compare with: --baseline, --baseline-score or --baseline-file.")
        raise InputError(message, "missing_option", "baseline")
    return Comparison(Compare.of(*build_sample(YesNoEncoder(arguments))))


QUESTION = Question(
    name="compare",
    summary=N_("Say whether a candidate is better than a baseline on the same cases."),
    examples=(
        'preds.csv --truth y --pred new --baseline old --require "recall.diff>=-0.02"',
        "preds.csv --truth y --score p --baseline-score p_old --by region",
        "new.csv --baseline-file old.csv --id id",
    ),
    functions=(compare,),
    kinds={"comparison": ("sample", "candidate", "baseline", "differences")},
    form=Form(
        N_("Which of two is better?"),
        ("truth", "pred", "score", "threshold", "baseline", "baseline_score", "baseline_threshold"),
    ),
)
