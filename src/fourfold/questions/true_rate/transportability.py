"""Whether a validation can speak for the cases that it is applied to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fourfold.core.cases import INDETERMINATE, Cases
from fourfold.core.caution import Caution, Severity
from fourfold.core.estimate import Confidence, Estimate
from fourfold.core.metric import MetricRef
from fourfold.designs.estimators import Estimator
from fourfold.engine.analysis import Analysis
from fourfold.engine.thresholds import all_within
from fourfold.engine.withholding import nulled
from fourfold.questions.true_rate.estimator import RATES
from fourfold.stats.proportions import difference_limits, wilson
from fourfold.stats.registry import METRICS

if TYPE_CHECKING:
    from fourfold.questions.true_rate.analysis import RateAnalysis


# The chance of a false alarm, for all the cases and again for all the groups.
_RISK = 0.01
# Fewer scores may all be from 0 to 1 by chance, and a smaller share may be a long tail.
_FEWEST_SCORES, _MANY_OUTSIDE = 30, 0.25
_MORE_UNCLEAR = 0.05
_FLAGGED = frozenset({"apparent"})
_REPEATED = "groups_may_repeat_cases"


def transport_checks(analysis: "RateAnalysis", skipping: Sequence[Caution]) -> tuple[Caution, ...]:
    """The cautions on the validation. Those of `skipping` are on cases that have no answer."""
    own = tuple(_of_the_validation(analysis))
    # A validation in doubt cannot show that the cases conflict with it.
    is_sound = all(each.code != "validation_undermined" for each in own)
    found = (
        *own,
        *_scales(analysis),
        *_unclear(analysis),
        *(_conflicts(analysis, skipping) if is_sound else ()),
    )
    # The share flagged is true as labelled, whatever the doubt.
    return tuple(replace(each, leaves_standing=_FLAGGED) for each in found)


def transport_remarks(analysis: "RateAnalysis") -> Iterator[Caution]:
    """What only advises."""
    if analysis.truth_column:
        yield Caution("cases_have_truth", {"name": analysis.truth_column})
    share = _indeterminate_share(analysis)[0]
    if share > 0 and all(caution.code != "indeterminate_cases" for caution in analysis.cautions):
        yield Caution("indeterminate_cases", {"share": share, "validated": None})
    sides = analysis.own.alerts.estimator.classifier, analysis.validation.estimator.classifier
    ledgers = analysis.sample.ledger, analysis.validation.analysis.sample.ledger
    scored = [each for each in sides if each.pred is None]
    if len(scored) == 1 and all(ledger and ledger.columns for ledger in ledgers):
        yield Caution("threshold_unchecked", {"threshold": scored[0].threshold})


def _of_the_validation(analysis: "RateAnalysis") -> Iterator[Caution]:
    own, classifier = analysis.validation.analysis, analysis.validation.estimator.classifier
    for caution in (caution for caution in own.cautions if caution.concerns(classifier)):
        if caution.undermines_figure(Severity.NO_CONCLUSION, METRICS["recall"], own.slice):
            # Cases that count several times narrow the interval, and leave the rate alone.
            only_limits = caution.severity == Severity.NO_LIMITS or caution.code == _REPEATED
            yield Caution(
                "validation_undermined",
                {"cause": replace(caution, classifier=None)},
                severity=Severity.NO_LIMITS if only_limits else Severity.NO_FIGURE,
                spares=_FLAGGED,
            )
    if classifier.tuned:
        yield Caution("validation_tuned", severity=Severity.NO_FIGURE, spares=_FLAGGED)


def of_the_validation(share: Estimate, cautions: Iterable[Caution]) -> Estimate:
    """Its recall or specificity, without what its own evaluation would withhold."""
    for caution in (caution for caution in cautions if caution.code == "validation_undermined"):
        if (severity := caution.values["cause"].severity) >= Severity.NO_LIMITS:
            share = nulled(share, replace(caution, severity=severity))
    return share


def _indeterminate_share(analysis: Analysis) -> tuple[float, float, float]:
    """With its limits. A validation that is four counts does not tell."""
    sample, confidence = analysis.sample, Confidence(1 - _RISK)
    pred = sample.classifiers[0].pred
    if sample.ledger is None or sample.tables is not None or pred is None:
        return np.nan, np.nan, np.nan
    share = sample.cases.total(pred == INDETERMINATE) / sample.cases.total_mass
    return share, *wilson(share * sample.cases.size, sample.cases.size, confidence)


def _unclear(analysis: "RateAnalysis") -> Iterator[Caution]:
    """An outage gives many cases no verdict, and to count them as negative would hide that."""
    cases, validated = map(_indeterminate_share, (analysis, analysis.validation.analysis))
    if cases[0] - validated[0] >= _MORE_UNCLEAR and difference_limits(cases, validated)[0] > 0:
        values = {"share": cases[0], "validated": validated[0]}
        yield Caution("indeterminate_cases", values, severity=Severity.NO_FIGURE)


def _scales(analysis: "RateAnalysis") -> Iterator[Caution]:
    cases, validated = analysis.own.alerts.estimator, analysis.validation.estimator
    sides = cases.classifier, validated.classifier
    if any(each.score is None or each.pred is not None for each in sides):
        return
    if _on_two_scales(cases, validated) or _on_two_scales(validated, cases):
        yield Caution("scores_on_two_scales", severity=Severity.NO_FIGURE)


def _on_two_scales(first: Estimator, second: Estimator) -> bool:
    """The first's scores are from 0 to 1, and many of the second's are not, in either class."""
    scores = np.asarray(first.classifier.score)
    if first.cases.size < _FEWEST_SCORES or not all_within(scores, 0, 1):
        return False
    classes = replace(second.cases, score=second.classifier.score).by_class()
    return all(_share_outside(members) > _MANY_OUTSIDE for members in classes if len(members))


def _share_outside(cases: Cases) -> float:
    scores = np.asarray(cases.score)
    return cases.total((scores < 0) | (scores > 1)) / cases.total_mass


def _conflicts(analysis: "RateAnalysis", skipping: Sequence[Caution]) -> Iterator[Caution]:
    if np.isnan(analysis.own.value(MetricRef(RATES["rate"]))):
        return

    def conflict(part: "RateAnalysis", risk: float) -> str | None:
        is_explained = any(each.is_about(part.slice) for each in skipping)
        return None if is_explained else _conflict(part, risk)

    if side := conflict(analysis, _RISK):
        yield _conflicting(analysis, side, [])
        return
    sides = [conflict(group, _RISK / len(analysis.groups)) for group in analysis.groups]
    for side in ("below", "above"):
        if groups := [
            group for group, at in zip(analysis.groups, sides, strict=True) if at == side
        ]:
            yield _conflicting(analysis, side, groups)


def _conflict(analysis: "RateAnalysis", risk: float) -> str | None:
    """Whatever the true rate, the alert rate is between the false positive rate and the recall."""
    shares = analysis.own.alerts, analysis.validation.recall, analysis.validation.false_alarms
    q, s, f = (share.estimate(analysis.confidence).value for share in shares)
    if not (q < f or q > s):
        return None
    strict = replace(analysis.confidence, level=1 - 2 * risk, classic=False, exact=True)
    alerts, recall, false_alarms = (share.bounded(strict) for share in shares)
    if difference_limits(alerts, false_alarms)[1] < 0:
        return "below"
    return "above" if difference_limits(alerts, recall)[0] > 0 else None


def _conflicting(analysis: "RateAnalysis", side: str, groups: list["RateAnalysis"]) -> Caution:
    share = analysis.validation.false_alarms if side == "below" else analysis.validation.recall
    values = {
        "below": side == "below",
        "bound": share.estimate(analysis.confidence).value,
        "slices": [group.slice for group in groups],
    }
    # The rate of all the cases includes those groups, and that of each other group does not.
    slices = frozenset({analysis.slice, *(group.slice for group in groups)})
    return Caution(
        "validation_conflicts",
        values,
        severity=Severity.NO_FIGURE,
        slices=slices if groups else None,
    )
