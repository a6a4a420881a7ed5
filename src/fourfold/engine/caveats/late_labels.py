"""What is withheld when labels thin out over the last periods."""

from collections.abc import Iterator

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.caution import Caution, Severity
from fourfold.core.sample import WHOLE, Sample, Slice, Thinning
from fourfold.engine.measures import NEED_NO_TRUTH
from fourfold.engine.study import Analysis
from fourfold.options import table as opt


def with_thin_periods(analysis: Analysis, uneven: list[Caution]) -> Iterator[Caution]:
    """The cautions on labels, given those that were found without regard to time."""
    sample, thinning = analysis.sample, analysis.sample.thinning
    assert thinning
    thin = [where for where in sample.slices if where.period in thinning.labelled]
    # A period with no label has no figure to withhold. The chart splits by period alone.
    slices = frozenset({*thin, *(Slice(w.dimensions[:1], w.positions[:1]) for w in thin)})
    values: dict[str, object] = {"thinning": thinning}
    if thinning.late:
        severity = Severity.NO_FIGURE if slices else Severity.ADVISES
        yield Caution("late_labels", values, None, severity, spares=NEED_NO_TRUTH, slices=slices)
    if thinning.late or sample.strata:
        yield from uneven
        return
    can_weigh = not analysis.settings.given & {*opt.PARTLY_LABELLED.excludes}
    values["can_weigh"] = can_weigh and thinning.labelled == thinning.periods
    yield Caution(
        "labels_depend_on_prediction",
        values,
        severity=Severity.NO_FIGURE,
        spares=NEED_NO_TRUTH | _fully_labelled(sample),
        slices=None if uneven and _lacks_earlier_labels(sample, thinning) else slices | {WHOLE},
    )


def _fully_labelled(sample: Sample) -> set[str]:
    """The predictive values that need no row without a truth."""
    if not (sample.unlabelled and all(each.has_answers for each in sample.classifiers)):
        return set()
    answers = [each.answers() for each in sample.as_answered_in(sample.unlabelled)]
    needs = {"precision": POSITIVE, "npv": NEGATIVE}
    return {name for name, code in needs.items() if not any((a == code).any() for a in answers)}


def _lacks_earlier_labels(sample: Sample, thinning: Thinning) -> bool:
    is_early = [where.period not in thinning.periods for where in sample.slices]
    return bool(
        sample.unlabelled and np.array([*is_early, False])[sample.unlabelled.slice_of].any()
    )
