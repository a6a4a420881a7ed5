"""What is said of classifiers whose runs were joined."""

from collections.abc import Iterator

from fourfold.core.results import SampleData
from fourfold.i18n import _
from fourfold.options.classifiers import SLOTS
from fourfold.report.blocks import Sentence
from fourfold.text import listed


def identical_runs(found: SampleData) -> Iterator[Sentence]:
    """A sentence for each set of runs that hold the same answers and scores."""
    runs = found.ledger.runs.each if found.ledger and found.ledger.runs and not found.alone else ()
    # The same scores may be cut in two places.
    sides = (side.classifier for side in found.overall.performances)
    cuts = {key: (c.threshold, c.lower_is_positive) for c in sides for key in (c.slot, c.name)}
    for first in runs:
        copies = [run.name for run in runs if run.same_as == first.name]
        if not (copies := [name for name in copies if cuts.get(name) == cuts.get(first.name)]):
            continue
        if found.overall.first.classifier.slot == SLOTS[0].name:
            said = _(
                "The two runs are identical on these rows, so they differ by 0. Any interval "
                "allows for new data, on which they might differ."
            )
            yield Sentence(said, "lead")
        else:
            said = _("These runs are identical on these rows, so they differ by 0: {names}.")
            yield Sentence(said.format(names=listed([first.name, *copies], 12)))
