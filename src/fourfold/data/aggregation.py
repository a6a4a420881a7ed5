"""The rows of one input, which may be several files, and the checks that need all of them."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.spelling import label_key
from fourfold.data.file import File, files_of
from fourfold.data.header import arrays_of
from fourfold.data.readers.empty_rows import empty_is_a_label
from fourfold.data.request import LABELS, SCORES, Request, keyword_of
from fourfold.data.rows import Rows, on_the_threshold
from fourfold.data.sources.formats import format_of, open_file, open_source
from fourfold.data.sources.source import Source
from fourfold.data.totals import repeats_the_rest, total_row_error
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError, add_advice, cause_of, option
from fourfold.i18n import _

_MANY, _SMALL = 8, 1 << 18
_START = 1 << 14


def read_source(data: Any, request: Request) -> Rows:
    """The rows of some files, a frame, a dict, or None if the request holds the arrays."""
    if files := files_of(data):
        return read_files(files, request)
    with Workspace(_("the data")) as workspace:
        rows = _aggregated(open_source(data, request, workspace))
    return check_whole_columns(on_the_threshold(rows, request), request)


def _aggregated(source: Source) -> Rows:
    """Its rows. Grouping loses the order of the studies, which a review lists as it was given."""
    rows = source.aggregate()
    if "study" in rows.text and "study" not in rows.orders:
        names = rows.text["study"].spellings
        order = names if rows.table is not None else source.order_of("study", names)
        rows.orders = {**rows.orders, "study": order}
    return rows


def read_files(files: Sequence[File], request: Request) -> Rows:
    for role in arrays_of(request):
        raise InputError(
            _("With a file, {option} must be the name of one of its columns."),
            "bad_value",
            keyword_of(role),
            option=option(keyword_of(role)),
        )
    parts: list[Rows] = []
    refuse_given_twice(files)
    # The first is read alone, to find the columns.
    waiting = [[*run] for _kind, run in groupby(files[1:], partial(_small_kind, request))][::-1]
    waiting.append([*files[:1]])
    while waiting:
        file, *others = run = waiting.pop()
        rows = _read_together(run, request) if others else _read_alone(file, len(files), request)
        if rows is None:
            waiting += [run[len(run) // 2 :], run[: len(run) // 2]]
            continue
        rows = on_the_threshold(rows, request)
        if len(files) > 1 and rows.truth_in:
            raise InputError(
                _(
                    "{file} is a printed table, which is read alone. To add up several, give each "
                    "a row under the columns tp, fp, fn and tn."
                ),
                "invalid_input",
                file=file.name,
            )
        if parts and (rows.table is None) != (parts[0].table is None):
            raise InputError(
                _("Tables of counts and files of cases cannot be read together."), "invalid_input"
            )
        if not parts and rows.table is None:
            # The other files must have the columns that the first one was found to have.
            request = replace(request, columns=rows.names)
        parts.append(rows)
    rows = Rows.joined(parts)
    refuse_copies(files, rows.files)
    rows = check_whole_columns(rows, request)
    # Only some of the files may have totals.
    for part in parts if len(parts) > 1 else ():
        _refuse_counted_totals(part, request)
    return rows


def _small_kind(request: Request, file: File) -> object:
    """A key that is the same for the files that may be read together."""
    # Each file has its own padding.
    is_plain = not (file.is_gzipped or request.reading.encoding or empty_is_a_label(request))
    is_plain &= "study" not in request.columns  # one scan of them all has no order
    if is_plain and format_of(file).read_together and file.is_on_disk and _size(file) < _SMALL:
        return format_of(file).name
    return file


def _read_together(files: Sequence[File], request: Request) -> Rows | None:
    """The rows of many small files in one scan, since starting one takes longer than each.

    None if they are few or unalike, or if each must be checked for totals.
    """
    read = format_of(files[0]).read_together
    if not read or len(files) < _MANY or not (found := read(files, request)):
        return None
    rows, sizes = found
    if rows.marked or rows.table is not None or sum(sizes) != rows.source_rows:
        return None
    rows.files = list(map(ledger_entry, files, sizes))
    return rows


def ledger_entry(file: File, rows: int) -> dict[str, Any]:
    return {"path": file.given, "format": format_of(file).name, "rows": rows}


def _read_alone(file: File, among: int, request: Request) -> Rows:
    try:
        with open_file(file, request) as source:
            rows = _aggregated(source)
    except InputError as error:
        lacking = error.code in ("missing_column", "conflicting_options")
        if lacking and among == 2 and request.has_truth:
            add_advice(
                error,
                _("If one file has the truth and the other the answers, use --truth-file."),
            )
        raise
    except OSError as error:
        raise InputError(
            _("{file} cannot be read: {cause}."),
            "unreadable_file",
            file=file.name,
            cause=cause_of(error),
        ) from None
    details = rows.files[0] if rows.files else {}
    rows.files = [ledger_entry(file, rows.source_rows) | details]
    return rows


def refuse_given_twice(files: Sequence[File]) -> None:
    seen = set()
    for file in files:
        real = file.given
        with suppress(ValueError):  # a name that no file can have
            real = os.path.realpath(file.path)
        if real in seen:
            raise InputError(
                _("{file} is given twice, so its cases would count twice. Give it once."),
                "counted_twice",
                file=file.name,
            )
        seen.add(real)


def refuse_copies(files: Sequence[File], read: Sequence[Mapping[str, Any]]) -> None:
    """Refuse files with rows that are the same byte for byte. `read` has their ledger entries."""
    alike = [[f for f, entry in zip(files, read, strict=True) if entry["rows"] and f.is_on_disk]]
    # Only the files that one test cannot tell apart are put to the next, which costs more.
    for test in (_size, _start_digest, _digest):
        found = defaultdict(list)
        for rank, group in enumerate(alike):
            for file in group if len(group) > 1 else ():
                found[rank, test(file)].append(file)
        alike = [group for group in found.values() if len(group) > 1]
    for first, copy, *_others in alike:
        raise InputError(
            _(
                "{copy} is the same as {file}, byte for byte, so its cases would count twice. "
                "Give only one of them. If they are other cases, put all the rows in one file."
            ),
            "counted_twice",
            file=first.name,
            copy=copy.name,
        )


def _size(file: File) -> int:
    return file.path.stat().st_size


def _start_digest(file: File) -> bytes:
    with file.open() as stream:
        return hashlib.sha256(stream.read(_START)).digest()


def _digest(file: File) -> bytes:
    with file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def check_whole_columns(rows: Rows, request: Request) -> Rows:
    """The rows, after the checks that need them all: decimal marks, and totals."""
    for role, reader in rows.readers.items():
        try:
            reader.finish(rows.numbers[role])
        except BadCell as bad:
            raise bad.located(_("The data"), reader.name) from None
    _refuse_counted_totals(rows, request)
    return rows


def _refuse_counted_totals(rows: Rows, request: Request) -> None:
    if rows.marked:
        marked = Rows.joined([each.rows for each in rows.marked])
        if repeats_the_rest(_by_answer(marked, request), _by_answer(rows, request)):
            raise total_row_error(rows.marked[0].place)


def _by_answer(rows: Rows, request: Request) -> Counter[Any]:
    """The number of cases with each truth and answer."""
    columns = []
    for role in LABELS.among(rows.text):
        codes, spellings = rows.text[role]
        columns.append(np.array([label_key(text) for text in spellings], object)[codes])
    for role in SCORES.among(rows.numbers):
        scores = rows.numbers[role]
        # An engine may have grouped them already.
        scores = request.grid.floored(scores) if request.grid and role == "score" else scores
        columns.append(np.where(np.isnan(scores), "", scores.astype(object)))
    counts = np.nan_to_num(rows.numbers["count"]) * (1 if rows.repeats is None else rows.repeats)
    cases: Counter[Any] = Counter()
    for count, *answers in zip(counts.tolist(), *columns, strict=True):
        cases[tuple(answers)] += int(count)
    return cases
