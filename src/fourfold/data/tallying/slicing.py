"""The group, study or stratum of each entry."""

from dataclasses import replace

import numpy as np

from fourfold.core.confusion import Array
from fourfold.core.sample import Dimension, Sample, Slice, Stratum
from fourfold.data.cells.spelling import NO_ROW
from fourfold.data.dimensions import check_study_count, cross, joined_names, ordered_levels
from fourfold.data.request import SPLITTING, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import is_gap, refuse_gaps
from fourfold.data.tallying.periods import periods_of
from fourfold.errors import InputError, option
from fourfold.i18n import _
from fourfold.text import quoted


def with_strata(sample: Sample, rows: Rows, kept: Array) -> Sample:
    if rows.table is not None or rows.truth_in:
        message = _("A table of counts has no unlabelled rows for --partly-labelled. Leave it out.")
        raise InputError(message, "idle_option", "partly_labelled")
    for role, (codes, spellings) in rows.text.items():
        from_the_truth = keyword_of(role) in SPLITTING and NO_ROW in spellings
        if from_the_truth and (codes[kept] == spellings.index(NO_ROW)).any():
            raise InputError(
                _(
                    "Column {name} was taken from --truth-file, so the unlabelled rows lack it. "
                    "With --partly-labelled, keep it only beside the predictions."
                ),
                "missing_values",
                keyword_of(role),
                name=quoted(rows.names[role]),
            )
    slices, stratum = slices_of(rows, ("labelled_by",), kept)
    stratum = None if stratum is None else stratum[kept]
    strata = tuple(Stratum(key=where.key) for where in slices)
    return replace(sample, cases=replace(sample.cases, stratum=stratum), strata=strata)


def slices_of(
    rows: Rows,
    keywords: tuple[str, ...],
    known: Array,
    request: Request | None = None,
    also: Array | None = None,
) -> tuple[tuple[Slice, ...], Array | None]:
    """The slices of the `known` entries and of those `also` marked; and each entry's, or -1.

    A group with no answer, or no truth, still exists, so that it cannot pass unseen. With the
    `request`, periods are the first dimension.
    """
    roles = ["time"] if request and "time" in rows.text else []
    roles += [role for each in keywords for role in rows.text if keyword_of(role) == each]
    if not roles:
        return (), None
    names = [rows.names[role] for role in roles]
    keyword = "study" if roles == ["study"] else keywords[0]
    if len(set(names)) < len(names):
        if "study" in roles and names.count(names[-1]) > 1:
            message = _("--study and --by name the same column. Leave out --by.")
            raise InputError(message, "conflicting_options", "by")
        message = _("{option} names the same column twice. Name it once.")
        raise InputError(message, "bad_value", keyword, option=option(keyword))
    if also is not None and "study" in roles:
        codes, spellings = rows.text["study"]
        also = also & ~np.array([is_gap(text.strip() or None) for text in spellings])[codes]
    known = known if also is None else known | also
    for codes, spellings in (rows.text[role] for role in roles):
        if NO_ROW in spellings:
            known = known & (codes != spellings.index(NO_ROW))
    columns = [_dimension(rows, role, known, request) for role in roles]
    dimensions = tuple(dimension for _codes, dimension in columns)
    if "study" in roles:
        check_study_count(names[-1], len(dimensions[-1].levels))
        gaps = np.array([is_gap(level) for level in dimensions[-1].levels])
        refuse_gaps(rows, "study", gaps[columns[-1][0]], np.flatnonzero(known))
    group, keys = cross(names, [(codes, list(each.levels)) for codes, each in columns], keyword)
    if len(group) < len(known):
        placed, group = group, np.full(len(known), -1, group.dtype)
        group[known] = placed
    return tuple(Slice(dimensions, key) for key in keys), group


def _dimension(
    rows: Rows, role: str, known: Array, request: Request | None
) -> tuple[Array, Dimension]:
    name, codes, spellings = (
        rows.names[role],
        rows.text[role].codes[known],
        rows.text[role].spellings,
    )
    if request and role == "time":
        return periods_of(name, codes, spellings, request)
    repeats = None if rows.repeats is None else rows.repeats[known]
    joined = () if rows.exact else joined_names(codes, spellings)
    codes, levels = ordered_levels(codes, spellings, repeats, rows.orders.get(role, ()), rows.exact)
    return codes, Dimension(name, tuple(levels), joined=joined)
