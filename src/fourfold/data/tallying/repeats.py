"""The repeats of a cross-validation must hold the same cases."""

from collections.abc import Sequence

import numpy as np

from fourfold.core.cases import Cases
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import quoted


def refuse_unlike_repeats(cases: Cases, levels: Sequence[str | None], column: str) -> None:
    place = 2 * np.asarray(cases.repeat) + cases.truth
    sizes = np.bincount(place, cases.count, 2 * len(levels)).reshape(-1, 2).astype(np.int64)
    for other in np.flatnonzero((sizes != sizes[0]).any(axis=1))[:1]:
        raise InputError(
            _(
                "The repeats in column {name} do not hold the same cases. Positives and negatives "
                "with an answer: {ours} in {first}, but {theirs} in {other}. Keep the same cases "
                "in every repeat; or, if that column holds the folds, name it with --fold."
            ),
            "bad_column",
            "repeat",
            name=quoted(column),
            first=quoted(levels[0]),
            other=quoted(levels[other]),
            ours="{1} + {0}".format(*sizes[0]),
            theirs="{1} + {0}".format(*sizes[other]),
        )
