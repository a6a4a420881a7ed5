"""The table of precision, recall and F1 for each label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._averages import Parts, ZeroDivision, parts_of
from fourfold.metrics._indicators import Indicators
from fourfold.metrics._inputs import ArrayLike, warn
from fourfold.metrics._labels import given_labels
from fourfold.metrics._matrices import count_type
from fourfold.metrics._tally import tally
from fourfold.text import listed

_COLUMNS = {"precision": "precision", "recall": "recall", "f1-score": "f1"}

Row = tuple[str, dict[str, float], Any]


def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    target_names: Sequence[str] | None = None,
    sample_weight: ArrayLike = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """A row for each label and for each average, as text or as a dict."""
    found = tally(y_true, y_pred, sample_weight)
    chosen = given_labels(labels, found.classes)
    if target_names is not None and len(target_names) != len(chosen):
        message = _(
            "There are {labels} labels and {names} target_names. Give one name for each, in this "
            "order: {order}."
        )
        message = message.format(labels=len(chosen), names=len(target_names), order=listed(chosen))
        if labels is None:
            raise InputError(message, "bad_value", "target_names")
        warn(message)

    def scores(parts: Parts) -> dict[str, Any]:
        return {key: parts.score(name, zero_division) for key, name in _COLUMNS.items()}

    by_label = parts_of(found, chosen, None, None)
    each, cases = scores(by_label), by_label.table.positives.astype(count_type(found))
    names = map(str, np.asarray(chosen).tolist() if target_names is None else target_names)
    classes: list[Row] = [
        (name, {key: float(values[at]) for key, values in each.items()}, cases[at])
        for at, name in zip(range(len(chosen)), names, strict=False)
    ]
    titles = {average: f"{average} avg" for average in ("micro", "macro", "weighted")}
    if isinstance(found, Indicators):
        titles["samples"] = "samples avg"
    elif set(chosen) >= set(found.classes):
        # Over every class, the micro average of each column is the accuracy.
        titles["micro"] = "accuracy"
    averages: list[Row] = [
        (title, scores(parts_of(found, chosen, None, average)), cases.sum())
        for average, title in titles.items()
    ]
    if not output_dict:
        return _as_text(classes, averages, digits)
    report: dict[str, Any] = {
        name: row | {"support": float(n)} for name, row, n in classes + averages
    }
    if titles["micro"] == "accuracy":
        report["accuracy"] = report["accuracy"]["precision"]
    return report


def _as_text(classes: list[Row], averages: list[Row], digits: int) -> str:
    width = max(digits, *(len(name) for name, _scores, _cases in classes + averages))

    def line(name: str, cells: Sequence[object]) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def row(name: str, scores: dict[str, float], cases: Any, blank: int = 0) -> str:
        cells = [f"{value:.{digits}f}" for value in scores.values()]
        return line(name, [""] * blank + cells[blank:] + [cases])

    return "\n".join(
        [
            line("", [*_COLUMNS, "support"]),
            "".join(row(*entry) for entry in classes),
            "".join(row(*entry, blank=2 * (entry[0] == "accuracy")) for entry in averages),
        ]
    )
