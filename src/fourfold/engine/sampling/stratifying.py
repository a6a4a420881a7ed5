"""In a partly labelled sample: which cases had the same chance of a label, and who got one."""

from dataclasses import replace

import numpy as np

from fourfold.core.limits import MOST_STRATA
from fourfold.core.sample import Labelled, Labelling, Sample, Stratum
from fourfold.core.settings import Settings
from fourfold.engine.indeterminate import under_policy
from fourfold.engine.study import Analysis
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.options.settings import conflict
from fourfold.stats.two_phase import Ratio, Strata, best_for_next_label, labels_to_halve

# By the codes of `Cases`.
_ANSWERS = ("negative", "positive", "indeterminate")


def stratified(sample: Sample, settings: Settings, by_scores: bool = True) -> Sample:
    """By the classifiers' answers, crossed with each other and with --labelled-by.

    Without `by_scores`, the thresholds are not those that were in force.
    """
    if sample.cases.labelled is None:
        return sample
    if settings[opt.INTERVALS] == "classic":
        raise conflict(opt.PARTLY_LABELLED.name, opt.INTERVALS.name)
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
    strata, code = sample.strata or (Stratum(),), sample.cases.stratum
    for each in deciding:
        # Alerts come first.
        order = np.array([1, 0, 2], np.intp)
        code = order[each.answers()] + (0 if code is None else 3 * code.astype(np.intp))
        strata = tuple(
            replace(stratum, answers={**stratum.answers, each.slot: _ANSWERS[answer]})
            for stratum in strata
            for answer in order
        )
    present = np.bincount(np.asarray(code), minlength=len(strata)) > 0
    if present.sum() > MOST_STRATA:
        message = _("That makes more than 200 kinds of case. Give --labelled-by a coarser column.")
        raise InputError(message, "over_limit", "labelled_by")
    return replace(
        sample,
        cases=replace(sample.cases, stratum=(present.cumsum() - 1)[code]),
        strata=tuple(strata[at] for at in np.flatnonzero(present)),
    )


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
    if not counted or not all(each.labelled for each in counted):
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
