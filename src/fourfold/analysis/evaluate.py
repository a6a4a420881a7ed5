"""How good is this classifier?"""

from typing import Any, Unpack

from fourfold.analysis.evaluation import Evaluation
from fourfold.analysis.loading import load
from fourfold.analysis.options import Column, CountsOptions, EvaluateOptions, accepts
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import needs, refuse_together, whole
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.sources.tally import Tally
from fourfold.stats.cases import Cases
from fourfold.stats.counts import Counts


@accepts(EvaluateOptions)
def evaluate(
    truth: Column = None,
    pred: Column = None,
    *,
    score: Column = None,
    data: Any = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Evaluate yes/no predictions, or scores at a threshold, against the truth.

    `truth`, `pred` and `score` are lists, arrays or Series; with `data` (a path, a list of paths or
    a frame) they name its columns. Every other keyword is the command line's option of that name.

    >>> evaluate([1, 1, 0, 0], [1, 0, 0, 0]).recall.value
    0.5
    """
    settings = Settings.of(options)
    threshold = options.get("threshold")
    refuse_together({"pred": pred, "threshold": threshold}, "pred", "threshold")
    answers = ("pred", "score") if threshold is None else ("score",)
    tally = load(data, {"truth": truth, "pred": pred, "score": score}, options, answers)
    if settings.lower_is_positive and tally.cases.score is None:
        raise needs("lower_is_positive", "score")
    return Evaluation(settings, tally, Scoring.of(tally.cases, settings, threshold))


@accepts(CountsOptions)
def from_counts(
    *,
    tp: float | str,
    fp: float | str,
    fn: float | str,
    tn: float | str,
    **options: Unpack[CountsOptions],
) -> Evaluation:
    """Evaluate a test from its true and false positives and negatives.

    >>> smear = from_counts(tp=190, fp=210, fn=10, tn=3590)
    >>> round(smear.at_prevalence("0.5%").precision.value, 3)
    0.08
    """
    counts = Counts(tp=whole("tp", tp), fp=whole("fp", fp), fn=whole("fn", fn), tn=whole("tn", tn))
    if not counts.total:
        raise InputError(_("All four counts are 0. Give at least one case."))
    return Evaluation(Settings.of(options), Tally(Cases.of_counts(counts)), Scoring())
