"""Running the checks, and listing the cautions of a result. Every question goes through here."""

from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import TypeVar

from fourfold.core.caution import Caution
from fourfold.core.results import SampleData
from fourfold.core.sample import WHOLE, Sample
from fourfold.engine.analysis import Analysis
from fourfold.engine.checks.cross_validation import unsound_folds
from fourfold.engine.checks.readers import reader_cautions
from fourfold.engine.checks.repeated_cases import (
    disagreeing_rows,
    repeated_groups,
    repeated_rows,
    studies_in_several_groups,
)
from fourfold.engine.checks.verification_bias import with_thin_periods
from fourfold.engine.trends import cautions_over_time
from fourfold.engine.workload import check_workload

A = TypeVar("A", bound=Analysis)


def run_checks(analysis: A) -> A:
    """The analysis with its cautions. They are found on all the cases, and hold for every part."""
    check_workload(analysis)
    sample = analysis.sample
    found = list(reader_cautions(sample)) if sample.readers else []
    found += list(repeated_rows(analysis)) or list(disagreeing_rows(sample))
    found += list(studies_in_several_groups(sample)) or repeated_groups(analysis)
    found += _joined_groups(sample)
    if (older := sample.without_the_young()).unlabelled or sample.strata:
        due = analysis if older is sample else replace(analysis, sample=older)
        uneven = list(due.uneven_labels())
        found += with_thin_periods(due, uneven) if sample.thinning else uneven
    if sample.cases.fold is not None:
        found += unsound_folds(sample)
    return analysis.with_cautions([*found, *analysis.own_checks(found)])


def _joined_groups(sample: Sample) -> Iterator[Caution]:
    """It only advises, since spellings that behave differently have stopped the run."""
    dimensions = sample.slices[0].dimensions if sample.slices else ()
    for dimension in dict.fromkeys(filter(None, (*dimensions, sample.studies))):
        if dimension.joined:
            values = {"spellings": dimension.joined, "column": dimension.name}
            yield Caution("spellings_joined", values)


def cautions_of(found: SampleData, analysis: Analysis) -> tuple[Caution, ...]:
    """All those about this result, the undermining ones first."""
    sides = [side.classifier for side in found.overall.performances]
    listed = list(cautions_over_time(found.timeline, len(sides) > 1)) if found.timeline else []
    for ref in dict.fromkeys(gap.ref for gap in found.gaps):
        slices = [gap.slice for gap in found.gaps if gap.ref == ref]
        values = {"ref": ref, "slices": slices, "compared": found.overall.compared}
        listed.append(Caution("group_gap", values))
    # A group is not told of those about other parts.
    checked = [
        c for c in analysis.cautions if analysis.slice == WHOLE or c.is_about(analysis.slice)
    ]
    known = {(c.code, c.classifier.slot) for c in checked if c.classifier}
    remarks = [
        each
        for each in analysis.remarks(found)
        if not (each.classifier and (each.code, each.classifier.slot) in known)
    ]
    places = {side.slot: place for place, side in enumerate(sides)}
    general = [c for c in (*remarks, *checked) if not c.classifier]
    own = [(places.get(c.classifier.slot), c) for c in (*checked, *remarks) if c.classifier]
    own = sorted((each for each in own if each[0] is not None), key=itemgetter(0))
    listed += [*general, *(c if len(sides) > 1 else replace(c, classifier=None) for _at, c in own)]
    return tuple(sorted(listed, key=lambda caution: not caution.undermines))
