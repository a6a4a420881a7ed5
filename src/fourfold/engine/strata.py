"""In a partly labelled sample: which cases had the same chance of a label, and who got one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fourfold.core.cases import Cases
from fourfold.core.classifier import Classifier
from fourfold.core.limits import MOST_STRATA
from fourfold.core.sample import Labelled, Labelling, Sample, Stratum
from fourfold.engine.analysis import Analysis
from fourfold.engine.unanswered import under_policy
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.stats.two_phase import Ratio, Strata, best_for_next_label, labels_to_halve

# By the codes of `Cases`.
_ANSWERS = ("negative", "positive", "indeterminate")
# In logarithm: two totals that are within a quarter of each other.
_NEAR = np.log(1.25)


def stratified(sample: Sample, by_scores: bool = True) -> Sample:
    """By the classifiers' answers, crossed with each other and with --labelled-by.

    Without `by_scores`, the thresholds are not those that were in force.
    """
    if sample.cases.labelled is None:
        return sample
    deciding = [
        each
        for each in sample.classifiers
        if each.pred is not None or (by_scores and each.has_answers)
    ]
    if not deciding and not sample.strata:
        raise InputError(
            _(
                "--partly-labelled needs the decisions that were in force when the cases to label "
                "were chosen. Name their column with --pred, or with --labelled-by."
            ),
            "missing_option",
            "pred",
        )
    crossed = _crossed(sample, deciding)
    if len(deciding) > 2 and sample.strata and not (crossed and _has_labels_throughout(crossed)):
        # Many answers make strata too small to have labels. A check still looks at each answer.
        crossed = _crossed(sample, [])
    if crossed is None:
        message = _("That makes more than 200 kinds of case. Give --labelled-by a coarser column.")
        if len(deciding) > 2:
            message = _(
                "These classifiers' answers make more than 200 kinds of case. Name with "
                "--labelled-by the column that decided who got a label."
            )
        raise InputError(message, "over_limit", "labelled_by")
    _refuse_weights_for_the_labels(crossed.cases)
    return crossed


def _refuse_weights_for_the_labels(cases: Cases) -> None:
    """Weights that are the inverse of the chance of a label would correct for it twice."""
    if cases.weight is None:
        return
    stratum, labelled = np.asarray(cases.stratum), np.asarray(cases.labelled)
    count = np.ones(len(cases)) if cases.count is None else cases.count
    sizes, labels, mass = (
        np.bincount(stratum, each) for each in (count, count * labelled, cases.weighted(labelled))
    )
    sizes, labels, mass = (each[labels > 0] for each in (sizes, labels, mass))
    rates_differ = np.ptp(np.log(labels / sizes)) > 2 * _NEAR
    if rates_differ and (abs(np.log(mass / sizes)) < _NEAR).all():
        raise InputError(
            _(
                "With these weights, the labelled cases already stand for all the rows, so "
                "--partly-labelled would count the others twice. Leave out --weight, or keep only "
                "the labelled rows."
            ),
            "conflicting_options",
            "weight",
        )


def _crossed(sample: Sample, deciding: Sequence[Classifier]) -> Sample | None:
    """The sample with its strata split by those classifiers' answers. None if they are too many."""
    strata, code = sample.strata or (Stratum(),), sample.cases.stratum
    # Alerts come first.
    order = np.array([1, 0, 2], np.intp)
    for each in (None, *deciding)[code is None :]:
        if each is not None:
            code = order[each.answers()] + (0 if code is None else 3 * code.astype(np.intp))
            strata = tuple(
                replace(stratum, answers={**stratum.answers, each.key: _ANSWERS[answer]})
                for stratum in strata
                for answer in order
            )
        present = np.bincount(np.asarray(code), minlength=len(strata)) > 0
        if present.sum() > MOST_STRATA:
            return None
        code, strata = (present.cumsum() - 1)[code], tuple(compress(strata, present))
    return replace(sample, cases=replace(sample.cases, stratum=code), strata=strata)


def _has_labels_throughout(sample: Sample) -> bool:
    labels = np.bincount(np.asarray(sample.cases.stratum), sample.cases.labelled)
    return bool(labels.all())


def labelling(analysis: Analysis) -> Labelling | None:
    if not (strata := analysis.sample.strata):
        return None
    cases = under_policy(analysis.sample, analysis.policy).cases
    # For each stratum: its positives, its negatives, and its cases with no label.
    kind = np.where(np.asarray(cases.labelled), ~cases.truth, 2)
    place = 3 * np.asarray(cases.stratum) + kind
    tally = np.bincount(place, cases.count, 3 * len(strata)).reshape(-1, 3).astype(np.float64)
    counted = [
        Labelled(**vars(stratum), cases=p + n + rest, labelled=p + n, positives=p)
        for stratum, (p, n, rest) in zip(strata, tally.astype(np.int64).tolist(), strict=True)
        if p + n + rest
    ]
    # What more labels would bring is worked out for independent cases of equal weight.
    is_plain = cases.weight is None and cases.cluster is None
    if not (is_plain and counted and all(each.labelled for each in counted)):
        return Labelling(tuple(counted))
    seen = np.array([[each.positives, each.labelled - each.positives] for each in counted], float)
    sizes = np.array([each.cases for each in counted], float)
    alerts = np.array([next(iter(each.answers.values()), None) == "positive" for each in counted])
    cells = np.column_stack([alerts, ~alerts]).repeat(2, axis=1)
    rate = Ratio(Strata(sizes, np.tile(seen, 2) * cells, cells), np.array([1, 0, 1, 0]), np.ones(4))
    more, narrowest = labels_to_halve(rate, analysis.confidence)
    if more is not None:
        counted = [replace(s, more_labels=int(n)) for s, n in zip(counted, more, strict=True)]
    if (best := best_for_next_label(rate)) is not None:
        counted[best] = replace(counted[best], helps_most=True)
    return Labelling(tuple(counted), narrowest)
