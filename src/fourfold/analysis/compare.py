"""Is the candidate better than the baseline?"""

from typing import Any, Unpack

from fourfold.analysis.comparison import Comparison
from fourfold.analysis.contrast import Contrast, baseline_side
from fourfold.analysis.loading import answer_roles, load
from fourfold.analysis.options import Column, CompareOptions, accepts
from fourfold.analysis.scoring import Scoring
from fourfold.analysis.settings import Settings
from fourfold.analysis.values import needs, refuse_together
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.stats.registry import METRICS


@accepts(CompareOptions)
def compare(
    truth: Column = None,
    pred: Column = None,
    *,
    score: Column = None,
    baseline: Column = None,
    baseline_score: Column = None,
    data: Any = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Compare a candidate (`pred` or `score`) with a `baseline` or `baseline_score`, case by case.

    A row that either side lacks is left out of both. The other arguments are those of `evaluate`.

    >>> compare([1, 1, 0], [1, 1, 0], baseline=[1, 0, 0]).differences["recall"].value
    0.5
    """
    settings = Settings.of(options)
    if baseline is None and baseline_score is None:
        raise InputError(_("Name what to compare with: --baseline, or --baseline-score."))
    columns = {"truth": truth, "pred": pred, "score": score}
    columns |= {"baseline": baseline, "baseline_score": baseline_score}
    refuse_together(columns | options, "baseline", "baseline_threshold")
    tally = load(data, columns, options, answer_roles(pred, options))
    cases = tally.cases
    if settings.lower_is_positive and cases.score is None and cases.baseline_score is None:
        raise needs("lower_is_positive", "score", "baseline_score")
    scorings = (
        Scoring.of(cases, settings, options.get("threshold")),
        Scoring.of(
            baseline_side(cases), settings, options.get("baseline_threshold"), "baseline_threshold"
        ),
    )
    _check(Contrast(cases, settings, scorings))
    return Comparison(settings, tally, scorings)


def _check(contrast: Contrast) -> None:
    if not contrast.metrics_at(None):
        raise InputError(
            _(
                "One side has yes/no answers and the other has scores that are not probabilities. "
                "Give those a threshold with --threshold or --baseline-threshold."
            )
        )
    for rule in (*contrast.settings.rules, *contrast.settings.group_rules):
        (contrast if rule.on_difference else contrast.candidate).require(METRICS[rule.metric])
