"""What a reading would make of a file's columns, as far as its first rows tell."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fourfold.data.cells.spelling import label_key
from fourfold.data.header import CONVENTIONAL
from fourfold.data.preview.summary import Column, Preview
from fourfold.data.unused import names
from fourfold.data.unused.counts import count_column
from fourfold.data.unused.table import Table, is_filled, lines_part
from fourfold.data.unused.truths import are_apart
from fourfold.errors import InputError
from fourfold.text import normalize, numeral


def plain_count(preview: Preview, used: Mapping[str, str]) -> str | None:
    """The column that a reading of the `used` ones would take for the count."""
    columns = [each.early_cells for each in preview.columns.values()]
    if any(len(cells) < preview.rows for cells in columns):
        return None
    part = lines_part(list(preview.columns), lambda: zip(*columns, strict=True))
    try:
        return count_column(Table(part.names, lambda: [part]), used, preview.rows)
    except InputError:
        return None


def is_doubtful_truth(truth: Column, labels: Iterable[Column], scores: Sequence[Column]) -> bool:
    """Whether one of the other `labels` could be the truth too, or it may be the model's answer."""
    for name in (each.name for each in labels if each is not truth):
        if names.rivals_the_truth(name, truth.name):
            return True
        if normalize(name) in CONVENTIONAL["truth"] and names.rivals_the_truth(truth.name, name):
            return True
    return names.is_also_an_answer(truth.name) and bool(scores) and _follows(truth, scores)


def _follows(truth: Column, scores: Sequence[Column]) -> bool:
    keys = np.array([label_key(cell) for cell in truth.early_cells])
    known = np.array([*map(is_filled, keys)], bool)
    columns = np.array([[*map(_number, each.early_cells)] for each in scores])
    if len(truth.classes) == 2:
        is_first = keys == truth.classes[0].key
        rows = (known & ~np.isnan(score) for score in columns)
        return any(are_apart(is_first[at], s[at]) for at, s in zip(rows, columns, strict=True))
    risks = np.nan_to_num(columns[~((columns < 0) | (columns > 1)).any(axis=1)])[:, known]
    highest = risks.argmax(axis=0) if len(risks) > 1 else []
    return len(risks) > 1 and len({*zip(highest, keys[known], strict=True)}) == len({*highest})


def _number(cell: str) -> float:
    return found.value if (found := numeral(normalize(cell))) else np.nan
