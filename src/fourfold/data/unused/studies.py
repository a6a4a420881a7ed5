"""A study with several rows of counts, which may be those of several tests."""

from collections.abc import Iterator, Mapping

import numpy as np

from fourfold.core.cases import NEGATIVE, POSITIVE
from fourfold.core.confusion import Array
from fourfold.core.ledger import Ledger
from fourfold.data import names as named
from fourfold.data.cells.labels import Meaning
from fourfold.data.dimensions import ordered_levels
from fourfold.data.request import keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.yes_no import classes_of
from fourfold.data.unused.counts import number_in
from fourfold.data.unused.profiler import ColumnProfiler
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.stats.contingency import one_rate_p
from fourfold.text import quoted

# For each of two rates, within the studies and along them.
_BY_CHANCE = 0.002
_STANDS_OUT = 3.3
_MOST_COLUMNS, _WIDEST = 20, 100


def telling_columns(
    table: ColumnProfiler, used: Mapping[str, str], counted: list[str]
) -> list[str]:
    """The unused columns that split some study, likeliest first. `counted` hold the counts."""
    study, taken = used["study"], {*used.values(), *counted}
    roles = [role for role in used if keyword_of(role) in ("study", "by", "truth", "pred")]
    keys = [used[role] for role in roles if used[role] in table.names]
    rows, whole = table.tally(study, keys)
    if rows == whole:
        return []
    found = [
        name
        for name in table.names[:_WIDEST]
        if name not in taken and not named.names_an_index(name)
        if table.tally(study, [*keys, name]).distinct > whole
    ]

    def unlikeliness(name: str) -> tuple[bool, bool, int]:
        cells = set(table.first(name))
        has_numbers = all(number_in(cell) is not None for cell in cells)
        return not named.names_a_classifier(name), has_numbers, len(cells)

    return sorted(found, key=unlikeliness)[:_MOST_COLUMNS]


def refuse_mixed_studies(rows: Rows, role: str, ledger: Ledger) -> None:
    """Refuse studies whose rows differ between the levels of the column in `role`."""
    study, studies = ordered_levels(*rows.text["study"], None)
    name_of = study
    for group in (each for each in rows.text if keyword_of(each) == "by" and each != role):
        # A study is pooled in each of its groups apart.
        codes, groups = ordered_levels(*rows.text[group], None)
        study = np.unique(study.astype(np.int64) * len(groups) + codes, return_inverse=True)[1]
    name_of = name_of[np.unique(study, return_index=True)[1]]
    level, levels = ordered_levels(*rows.text[role], None)
    places, place = np.unique(study.astype(np.int64) * len(levels) + level, return_inverse=True)
    study, level = np.divmod(places, len(levels))
    tallies = list(_hits_and_trials(rows, ledger, place))
    # Tests of the same cases have the same positives and negatives, and any gap is between them.
    sizes = np.unique(np.column_stack([study, *(trials for _hits, trials in tallies)]), axis=0)
    answers = np.unique(np.column_stack([study, *(hits for hits, _trials in tallies)]), axis=0)
    are_tests = named.names_a_classifier(rows.names[role]) and len(answers) > len(sizes)
    if not (are_tests or any(_differ(hits, trials, study, level) for hits, trials in tallies)):
        return
    raise InputError(
        _(
            "Study {study} has several rows, which column {name} tells apart, and they differ. "
            "Keep the rows of one of its values, or name that column with --by."
        ),
        "ambiguous_column",
        "by",
        study=quoted(studies[name_of[np.bincount(study).argmax()]]),
        name=quoted(rows.names[role]),
    )


def _hits_and_trials(rows: Rows, ledger: Ledger, place: Array) -> Iterator[tuple[Array, Array]]:
    """The hits and trials in each place: of the positives, then of the negatives."""

    def classes(role: str) -> Array:
        meanings: dict[str, Meaning] = {"1": "positive", "0": "negative"}
        if role in ledger.labels:
            known = {t: m for m, texts in vars(ledger.labels[role]).items() for t in texts}
            meanings = {t: known.get(t.strip(), "missing") for t in rows.text[role].spellings}  # type: ignore[misc]
        return classes_of(rows, role, meanings)

    truth, pred = classes("truth"), classes("pred")
    count = np.nan_to_num(rows.numbers["count"]) * (1 if rows.repeats is None else rows.repeats)
    for side in (POSITIVE, NEGATIVE):
        members = count * ((truth == side) & np.isin(pred, (POSITIVE, NEGATIVE)))
        yield np.bincount(place, members * (pred == side)), np.bincount(place, members)


def _differ(hits: Array, trials: Array, study: Array, level: Array) -> bool:
    """Whether rates differ beyond chance, within studies or along them (Mantel-Haenszel)."""
    if one_rate_p(hits, trials, study) < _BY_CHANCE:
        return True
    found, total = (np.bincount(study, column)[study] for column in (hits, trials))
    share = trials / np.maximum(total, 1)
    variance = share * (1 - share) * found * (total - found) / np.maximum(total - 1, 1)
    gaps = abs(np.bincount(level, hits - share * found)) - 0.5
    variances = np.bincount(level, variance)
    # The bound rises with the number of levels, as the largest of them does.
    bound = _STANDS_OUT**2 + 2 * np.log(max(len(gaps) - 1, 1))
    return bool(((gaps > 0) & (gaps**2 > bound * variances)).any())
