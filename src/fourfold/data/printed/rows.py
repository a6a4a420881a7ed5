"""From a printed table to an entry for each of its cells."""

import numpy as np

from fourfold.data.cells.polarity import class_of
from fourfold.data.cells.spelling import label_key
from fourfold.data.printed.axes import Axis, side_of_the_truth
from fourfold.data.printed.blocks import PrintedTable
from fourfold.data.printed.counts import checked_counts
from fourfold.data.request import LabelRules, Request
from fourfold.data.rows import Coded, Rows


def rows_of(table: PrintedTable, request: Request, source: str) -> Rows:
    """An entry for each cell, with its truth, its prediction and its count."""
    counts = checked_counts(table, request, source)
    truth_in = side_of_the_truth(table.rows, table.columns, table.caption, request, source)
    truth, pred = table.rows, table.columns
    if truth_in == "columns":
        truth, pred, counts = pred, truth, counts.T
    truths, preds = _spellings(truth, pred, request.labels)
    row, column = np.indices(counts.shape).reshape(2, -1)
    text = {"truth": Coded(row, truths), "pred": Coded(column, preds)}
    names = {"truth": _name(truth), "pred": _name(pred), "count": "count"}
    numbers = {"count": counts.ravel()}
    printed = {"truth": truth.labels, "pred": pred.labels}
    return Rows(
        names, text, numbers, truth_in=truth_in, printed=printed, is_numbered=table.is_numbered
    )


def _name(axis: Axis) -> str:
    return " / ".join([*axis.labels[:3], *["..."] * (len(axis.labels) > 3)])


def _spellings(truth: Axis, pred: Axis, rules: LabelRules) -> tuple[list[str], list[str]]:
    """The truth's labels and the predictions': bare, unless an option names them as printed."""
    of_truth = (*rules.positive, *rules.negative)
    of_pred = (*rules.pred_positive, *rules.pred_negative)
    aside = set(map(label_key, rules.set_aside))

    def bare(axis: Axis) -> list[str]:
        pairs = zip(axis.labels, axis.bare, strict=True)
        return [label if label_key(label) in aside else short for label, short in pairs]

    preds = list(pred.labels) if pred.holds(of_pred, as_printed=True) else bare(pred)
    if not truth.holds(of_truth, as_printed=True):
        return bare(truth), preds
    printed = dict(zip(map(label_key, truth.bare), truth.labels, strict=True))
    as_usual = all(
        class_of(short) == (label_key(label) in map(label_key, rules.positive))
        for short, label in printed.items()
    )
    # "Predicted 0" follows "Actual 0", as it would follow "0".
    if not (of_pred or as_usual) and printed.keys() == set(map(label_key, preds)):
        preds = [printed[label_key(label)] for label in preds]
    return list(truth.labels), preds
