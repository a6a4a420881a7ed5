"""Rows that must not be added up: several models' answers, or training and test cases."""

from collections.abc import Mapping
from itertools import pairwise

from fourfold.data import names as named
from fourfold.data.cells.spelling import label_key
from fourfold.data.unused.profiler import ColumnProfiler
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import listed, quoted

# So many changes of class, on the same rows of two files, are no accident.
_FEWEST_CHANGES = 10
_WIDEST = 30


def refuse_repeated_cases(table: ColumnProfiler, used: Mapping[str, str]) -> None:
    """Refuse cases that come once for each model, in one file or in a file for each."""
    unused = [name for name in table.names if name not in used.values()]
    ids = [n for n in unused if named.names_an_id(n) and not named.names_a_classifier(n)]
    for model in (name for name in unused if ids and named.names_a_model(name)):
        rows, cases = table.tally(ids[0], [ids[0]])
        is_once_each = cases < rows == table.tally(ids[0], [ids[0], model]).distinct
        # Each model of a device may number its own cases, whose truths would then differ.
        if is_once_each and table.tally(ids[0], [ids[0], used["truth"]]).distinct == cases:
            error = InputError(
                _(
                    "Each case comes once for each value of column {name}, so its rows cannot be "
                    "added up. To compare those, use fourfold rank with --classifier and --id. To "
                    "mix them all the same, name the column of cases with --cluster."
                ),
                "counted_twice",
                "cluster",
                name=quoted(model),
            )
            raise with_remedy(error, Remedy({"classifier": model, "id": ids[0]}, command="rank"))


def refuse_same_truths(table: ColumnProfiler, truth: str) -> None:
    """Refuse files that start with the same truths, as the runs of two models do."""
    for first, second in pairwise(table.first_by_file(truth)):
        if first == second and sum(a != b for a, b in pairwise(first)) >= _FEWEST_CHANGES:
            message = _(
                "These files have the same truths on the same rows, so they look like several "
                "runs on the same cases. Give one at a time. To add them up all the same, use "
                "fourfold evaluate or fourfold classes."
            )
            raise InputError(message, "counted_twice")


def refuse_mixed_parts(table: ColumnProfiler, used: Mapping[str, str], are_tables: bool) -> None:
    """Refuse training cases beside others, and tables of counts that are of several tests."""
    for name in (name for name in table.names if name not in used.values()):
        is_of_tests = are_tables and named.names_a_classifier(name)
        if not (is_of_tests or named.names_a_split(name)):
            continue
        values = sorted(table.values(name))
        is_training = {named.names_the_training(value) for value in values}
        if len(is_training) > 1 or (is_of_tests and values[1:]):
            error = InputError(
                _(
                    "Column {name} holds {values}, whose figures would be mixed. Keep the rows of "
                    "one of them, or name that column with --by to have the figures of each."
                ),
                "ambiguous_column",
                "by",
                name=quoted(name),
                values=listed(values, 4),
            )
            raise with_remedy(error, Remedy({"by": name}))


def refuse_a_mark(table: ColumnProfiler, used: Mapping[str, str]) -> None:
    """Refuse a guessed score that only says whether the truth equals another column."""
    truth, score = used["truth"], used["score"]
    if {*map(label_key, table.first(score))} - {"true", "false"} - {"0", "1"}:
        return
    for name in (name for name in table.names[:_WIDEST] if name not in (truth, score)):
        rows = [[*map(label_key, row)] for row in table.first_records(truth, name, score)]
        marks = {(ours == theirs, mark in ("1", "true")) for ours, theirs, mark in rows if mark}
        if marks == {(True, True), (False, False)} and len({row[1] for row in rows}) > 1:
            error = InputError(
                _(
                    "Column {score} only says whether {names} agree. Name the truth with --truth, "
                    "and the answer with --pred."
                ),
                "ambiguous_column",
                "truth",
                score=quoted(score),
                names=listed([truth, name]),
            )
            # Beside "expected", "actual" is what the model said.
            pair = (name, truth) if named.usual("truth", [name]) else (truth, name)
            raise with_remedy(error, Remedy(dict(zip(("truth", "pred"), pair, strict=True)), pair))
