"""The table of precision, recall and F1 for each label."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.metrics._by_class import ZeroDivision, averaged, support, tables_for
from fourfold.metrics._inputs import ArrayLike, confusion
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
    found = confusion(y_true, y_pred, sample_weight)
    chosen = np.asarray(found.classes if labels is None else labels).tolist()
    if target_names is not None and len(target_names) != len(chosen):
        message = _(
            "There are {labels} labels and {names} target_names. Give one name for each, in this "
            "order: {order}."
        )
        message = message.format(labels=len(chosen), names=len(target_names), order=listed(chosen))
        if labels is None:
            raise InputError(message, "bad_value", "target_names")
        warnings.warn(message, stacklevel=2)

    def scores(average: str | None) -> dict[str, Any]:
        tables = tables_for(found, chosen, None, average)
        return {
            key: averaged(name, tables, average, zero_division) for key, name in _COLUMNS.items()
        }

    each, cases = scores(None), support(found, tables_for(found, chosen, None, None))
    names = map(str, chosen if target_names is None else target_names)
    classes: list[Row] = [
        (name, {key: float(values[at]) for key, values in each.items()}, cases[at])
        for at, name in zip(range(len(chosen)), names, strict=False)
    ]
    # Over every label, the micro average of each column is the accuracy.
    micro = "accuracy" if set(chosen) >= set(found.classes) else "micro avg"
    titles = {"micro": micro, "macro": "macro avg", "weighted": "weighted avg"}
    averages: list[Row] = [
        (title, scores(average), cases.sum()) for average, title in titles.items()
    ]
    if not output_dict:
        return _as_text(classes, averages, digits)
    report: dict[str, Any] = {
        name: row | {"support": float(n)} for name, row, n in classes + averages
    }
    return report | ({micro: report[micro]["precision"]} if micro == "accuracy" else {})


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
