"""The questions that a program can ask."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from fourfold.api.accepting import with_options
from fourfold.api.assessment import with_mistakes
from fourfold.api.comparison import Comparison
from fourfold.api.evaluation import Evaluation, ThresholdChoice
from fourfold.api.keywords import (
    Column,
    CompareOptions,
    EvaluateOptions,
    IntervalOptions,
    Number,
    TargetOptions,
    ThresholdOptions,
    VerdictOptions,
)
from fourfold.api.loading import load
from fourfold.api.result import Plan
from fourfold.api.warning import emit_warnings
from fourfold.core.confusion import Counts
from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.engine.questions.compare import Compare
from fourfold.engine.questions.evaluate import Evaluate
from fourfold.engine.questions.plan import PlanStudy
from fourfold.engine.questions.threshold import ChooseThreshold
from fourfold.engine.rules import check_priorities
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.parsers import whole
from fourfold.options.settings import settings_of
from fourfold.options.slots import SLOTS


def _settings(keywords: Mapping[str, Any], function: str | None = None) -> Settings:
    settings = settings_of(keywords, function)
    check_priorities(settings)
    return settings


@with_options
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
    keywords = {"truth": truth, "pred": pred, "score": score, **options}
    settings = _settings(keywords)
    return Evaluation(with_mistakes(emit_warnings(Evaluate.of(*load(data, keywords, settings)))))


@with_options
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
    >>> round(smear.at_prevalence("0.5%").precision, 3)
    0.08
    """
    counts = Counts(tp=whole("tp", tp), fp=whole("fp", fp), fn=whole("fn", fn), tn=whole("tn", tn))
    if not counts.total:
        raise InputError(_("All four counts are 0. Give at least one case."), "no_cases")
    return Evaluation(
        emit_warnings(Evaluate.of(Sample.of_counts(counts, SLOTS[0].name), _settings(options)))
    )


@with_options
def from_rates(
    *,
    recall: Number | None = None,
    specificity: Number | None = None,
    sensitivity: Number | None = None,
    **options: Unpack[TargetOptions],
) -> Evaluation:
    """Evaluate a test from its published `recall` (or `sensitivity`) and `specificity`.

    It needs the `prevalence` where the test is used. With no counts, nothing has an interval.

    >>> test = from_rates(sensitivity="99%", specificity="95%", prevalence="1/1000")
    >>> round(test.precision, 4)
    0.0194
    """
    from fourfold.engine.questions.known_rates import KnownRates

    settings = _settings({"recall": recall, "specificity": specificity, **options}, "from_rates")
    return Evaluation(emit_warnings(KnownRates.stated_in(settings)))


@with_options
def choose_threshold(
    truth: Column = None,
    score: Column = None,
    *,
    data: Any = None,
    **options: Unpack[ThresholdOptions],
) -> ThresholdChoice:
    """Find the threshold with the lowest cost, or the best value of the metric `optimize`.

    Every distinct score is tried, and so is never alerting. The fewest alerts win a tie. Rules in
    `require` constrain the search. The other arguments are those of `evaluate`.

    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.2, 0.3, 0.9], cost_fn=10).threshold
    0.2
    """
    keywords = {"truth": truth, "score": score, **options}
    settings = _settings(keywords, "choose_threshold")
    ChooseThreshold.check(settings)
    sample, settings = load(data, keywords, settings, scores_only=True)
    return ThresholdChoice(with_mistakes(emit_warnings(ChooseThreshold.of(sample, settings))))


@with_options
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
    keywords = {"truth": truth, "pred": pred, "score": score}
    keywords |= {"baseline": baseline, "baseline_score": baseline_score, **options}
    settings = _settings(keywords, "compare")
    Compare.check(settings)
    return Comparison(with_mistakes(emit_warnings(Compare.of(*load(data, keywords, settings)))))


@with_options
def plan(
    *,
    recall: Number | None = None,
    specificity: Number | None = None,
    margin: Number | None = None,
    require: str | Iterable[str] | None = None,
    power: Number | None = None,
    prevalence: Number | None = None,
    **options: Unpack[IntervalOptions],
) -> Plan:
    """Size a study from the `recall` or `specificity` that you expect.

    With `margin`, the interval will be at most twice that wide. With `require`, each rule will pass
    with probability `power` (0.8 unless given). With `prevalence`, `total` is the number of cases
    to examine to find those of each class.

    >>> plan(recall=0.95, margin=0.03, prevalence=0.05)
    <Plan: positives=215, negatives=4085, total=4300>
    """
    expected = {"recall": recall, "specificity": specificity, "prevalence": prevalence}
    goals = {"margin": margin, "require": require, "power": power}
    return Plan(PlanStudy.of(_settings({**expected, **goals, **options})))
