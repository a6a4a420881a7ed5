"""How good is this classifier?"""

from typing import Any, Unpack

from fourfold.analysis.evaluation import Evaluation
from fourfold.analysis.loading import answer_roles, load
from fourfold.analysis.measures import Measures
from fourfold.analysis.options import Column, EvaluateOptions, VerdictOptions, accepts
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import needs, whole
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.model.cases import Cases
from fourfold.model.confusion import Counts
from fourfold.sources.tally import Tally
from fourfold.stats.registry import METRICS
from fourfold.text import quoted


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
    columns = {"truth": truth, "pred": pred, "score": score}
    tally = load(data, columns, options, answer_roles(pred, options))
    if settings.lower_is_positive and tally.cases.score is None:
        raise needs("lower_is_positive", "score")
    return _checked(settings, tally, Scoring.of(tally.cases, settings, options.get("threshold")))


@accepts(VerdictOptions)
def from_counts(
    *,
    tp: float | str,
    fp: float | str,
    fn: float | str,
    tn: float | str,
    **options: Unpack[VerdictOptions],
) -> Evaluation:
    """Evaluate a test from its true and false positives and negatives.

    >>> smear = from_counts(tp=190, fp=210, fn=10, tn=3590)
    >>> round(smear.at_prevalence("0.5%").precision.value, 3)
    0.08
    """
    counts = Counts(tp=whole("tp", tp), fp=whole("fp", fp), fn=whole("fn", fn), tn=whole("tn", tn))
    if not counts.total:
        raise InputError(_("All four counts are 0. Give at least one case."))
    return _checked(Settings.of(options), Tally(Cases.of_counts(counts)), Scoring())


def _checked(settings: Settings, tally: Tally, scoring: Scoring) -> Evaluation:
    """A rule that can never be judged is refused now, not when its figure is first asked for."""
    for rule in (*settings.rules, *settings.group_rules):
        if rule.on_difference:
            raise InputError(
                _("{rule} is about a difference, which only compare has."), rule=quoted(rule.text)
            )
        Measures(tally.cases, settings, scoring).require(METRICS[rule.metric])
    return Evaluation(settings, tally, scoring)
