"""Whether the rows are those of a reader study: several readers, and one truth to a case."""

import numpy as np

from fourfold.core.sample import Sample
from fourfold.core.settings import Settings
from fourfold.errors import InputError, add_advice
from fourfold.i18n import _
from fourfold.options.settings import with_columns
from fourfold.stats.obuchowski_rockette import Reads
from fourfold.text import quoted


def check_reads(sample: Sample, settings: Settings) -> None:
    """Each message names the column of readers, which may have been taken unasked."""
    assert sample.readers
    assert sample.ledger
    reads, names = Reads(sample.cases), sample.readers.levels
    values = {"readers": quoted(sample.readers.name)}
    try:
        with_columns(settings, ["reader"])
    except InputError as error:
        add_advice(error, _("The readers are those of the column {name}."), name=values["readers"])
        raise
    if sample.cases.cluster is None:
        message = _(
            "--reader needs to know which rows are the same case. Name the column of cases with "
            "--cluster."
        )
        raise InputError(message, "missing_option", "cluster")
    values["cases"] = quoted(str(sample.ledger.columns["cluster"] or "cluster"))
    if len(names) < 2:
        message = _(
            "Column {readers} has a single reader, which cannot show how readers differ. Leave out "
            "--reader, and the figures are those of that reader."
        )
        raise InputError(message, "bad_column", "reader", **values)
    # Each group may be another reading of the cases, or another finding in them.
    group = 0 if sample.slice_of is None else sample.slice_of.astype(np.int64)
    groups = max(len(sample.slices), 1)
    read = np.unique(reads.pair * groups + group, return_inverse=True)[1]
    if (again := np.bincount(read, sample.cases.count)[read] > 1).any():
        message = _(
            "In column {readers}, {name} has several rows for one case of column {cases}. If "
            "another column tells those apart, such as the modality, name it with --by; or compare "
            "its values with fourfold rank, --classifier and --id. Otherwise keep one row for each "
            "reader and case."
        )
        name = quoted(names[reads.reader[again].min()])
        raise InputError(message, "counted_twice", "reader", name=name, **values)
    case, truth = reads.case * groups + group, sample.cases.truth
    if mixed := len(np.intersect1d(case[truth], case[~truth])):
        message = _(
            "Some cases of column {cases} ({n}) are positive for one reader of column {readers} "
            "and negative for another. A case has one truth, so mend those rows. If each reader "
            "numbers their own cases, give every case a number of its own."
        )
        raise InputError(message, "bad_column", "cluster", n=mixed, **values)
