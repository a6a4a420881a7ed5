"""Whether a validation can speak for the cases that it is applied to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fourfold.analysis.caveats.joined_groups import joined_groups
from fourfold.analysis.correcting.corrected import Corrected
from fourfold.analysis.scoring import all_within
from fourfold.analysis.study import Study
from fourfold.analysis.withholding import nulled
from fourfold.designs.estimator import Estimator
from fourfold.model.cases import INDETERMINATE, Cases
from fourfold.model.estimate import Confidence, Estimate
from fourfold.model.finding import Caution, Severity
from fourfold.stats.counts.proportions import difference_limits, wilson
from fourfold.stats.registry import METRICS

# The chance of a false alarm, for all the cases and again for all the groups.
_RISK = 0.01
# Fewer scores may all be from 0 to 1 by chance, and a smaller share may be a long tail.
_FEWEST_SCORES, _MANY_OUTSIDE = 30, 0.25
_MORE_UNCLEAR = 0.05
_FLAGGED = frozenset({"apparent"})
_REPEATED = "groups_may_repeat_cases"


def doubts_about(study: Corrected) -> tuple[Caution, ...]:
    own = tuple(_of_the_validation(study))
    # A validation in doubt cannot show that the cases conflict with it.
    is_sound = all(each.code != "validation_undermined" for each in own)
    return *own, *_scales(study), *_unclear(study), *(_conflicts(study) if is_sound else ())


def remarks_about(study: Corrected, truth_column: str | None) -> Iterator[Caution]:
    """What only advises."""
    yield from joined_groups(study.cases.sample)
    if truth_column:
        yield Caution("cases_have_truth", {"name": truth_column})
    share = _indeterminate_share(study.cases)[0]
    if share > 0 and all(doubt.code != "indeterminate_cases" for doubt in study.doubts):
        yield Caution("indeterminate_cases", {"share": share, "validated": None})
    sides = study.alerts.estimator.classifier, study.validation.estimator.classifier
    ledgers = study.cases.sample.ledger, study.validation.study.sample.ledger
    scored = [each for each in sides if each.pred is None]
    if len(scored) == 1 and all(ledger and ledger.columns for ledger in ledgers):
        yield Caution("threshold_unchecked", {"threshold": scored[0].threshold})


def _of_the_validation(study: Corrected) -> Iterator[Caution]:
    own, classifier = study.validation.study, study.validation.estimator.classifier
    for doubt in (doubt for doubt in own.doubts if doubt.concerns(classifier)):
        if doubt.reaches(Severity.NO_CONCLUSION, METRICS["recall"], own.slice):
            # Cases that count several times narrow the interval, and leave the rate alone.
            only_limits = doubt.severity == Severity.NO_LIMITS or doubt.code == _REPEATED
            yield Caution(
                "validation_undermined",
                {"cause": replace(doubt, classifier=None)},
                severity=Severity.NO_LIMITS if only_limits else Severity.NO_FIGURE,
                spares=_FLAGGED,
            )
    if classifier.tuned:
        yield Caution("validation_tuned", severity=Severity.NO_FIGURE, spares=_FLAGGED)


def of_the_validation(share: Estimate, doubts: Iterable[Caution]) -> Estimate:
    """Its recall or specificity, without what its own evaluation would withhold."""
    for doubt in (doubt for doubt in doubts if doubt.code == "validation_undermined"):
        if (severity := doubt.values["cause"].severity) >= Severity.NO_LIMITS:
            share = nulled(share, replace(doubt, severity=severity))
    return share


def _indeterminate_share(study: Study) -> tuple[float, float, float]:
    """With its limits. A validation that is four counts does not tell."""
    sample, confidence = study.sample, Confidence(1 - _RISK)
    pred = sample.classifiers[0].pred
    if sample.ledger is None or sample.tables is not None or pred is None:
        return np.nan, np.nan, np.nan
    share = sample.cases.total(pred == INDETERMINATE) / sample.cases.total_mass
    return share, *wilson(share * sample.cases.size, sample.cases.size, confidence)


def _unclear(study: Corrected) -> Iterator[Caution]:
    """An outage gives many cases no verdict, and to count them as negative would hide that."""
    cases, validated = map(_indeterminate_share, (study.cases, study.validation.study))
    if cases[0] - validated[0] >= _MORE_UNCLEAR and difference_limits(cases, validated)[0] > 0:
        values = {"share": cases[0], "validated": validated[0]}
        yield Caution("indeterminate_cases", values, severity=Severity.NO_FIGURE)


def _scales(study: Corrected) -> Iterator[Caution]:
    cases, validated = study.alerts.estimator, study.validation.estimator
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


def _conflicts(study: Corrected) -> Iterator[Caution]:
    if np.isnan(study.rate.value):
        return
    if side := _conflict(study, _RISK):
        yield _conflicting(study, side, [])
        return
    sides = [_conflict(group, _RISK / len(study.groups)) for group in study.groups]
    for side in ("below", "above"):
        if groups := [group for group, at in zip(study.groups, sides, strict=True) if at == side]:
            yield _conflicting(study, side, groups)


def _conflict(study: Corrected, risk: float) -> str | None:
    """Whatever the true rate, the alert rate is between the false positive rate and the recall."""
    shares = study.alerts, study.validation.recall, study.validation.false_alarms
    q, s, f = (share.estimate(study.confidence).value for share in shares)
    if not (q < f or q > s):
        return None
    strict = replace(study.confidence, level=1 - 2 * risk, classic=False, exact=True)
    alerts, recall, false_alarms = (share.bounded(strict) for share in shares)
    if difference_limits(alerts, false_alarms)[1] < 0:
        return "below"
    return "above" if difference_limits(alerts, recall)[0] > 0 else None


def _conflicting(study: Corrected, side: str, groups: list[Corrected]) -> Caution:
    share = study.validation.false_alarms if side == "below" else study.validation.recall
    values = {
        "below": side == "below",
        "bound": share.estimate(study.confidence).value,
        "slices": [group.cases.slice for group in groups],
    }
    # The rate of all the cases includes those groups, and that of each other group does not.
    slices = frozenset({study.cases.slice, *(group.cases.slice for group in groups)})
    return Caution(
        "validation_conflicts",
        values,
        severity=Severity.NO_FIGURE,
        slices=slices if groups else None,
    )
