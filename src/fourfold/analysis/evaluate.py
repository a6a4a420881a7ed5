"""How good is this classifier?"""

from typing import Any, Unpack

from fourfold.analysis.evaluation import Evaluation
from fourfold.analysis.loading import load
from fourfold.analysis.options import Column, CountsOptions, EvaluateOptions, accepts
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import whole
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
    data: Any = None,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Evaluate yes/no predictions against the truth.

    `truth` and `pred` are lists, arrays or Series; with `data` (a path, a list of paths or a data
    frame) they name its columns. Every other keyword is the command line's option of that name.

    >>> evaluate([1, 1, 0, 0], [1, 0, 0, 0]).recall.value
    0.5
    """
    settings = Settings.of(options)
    return Evaluation(settings, load(data, {"truth": truth, "pred": pred}, options, ("pred",)))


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
    return Evaluation(Settings.of(options), Tally(Cases.of_counts(counts)))
