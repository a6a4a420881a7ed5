"""From any source to a sample, once its unused columns have been looked at."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fourfold.core.ledger import Guessed
from fourfold.core.sample import Sample
from fourfold.data.features import numeric_features, read_as_numbers
from fourfold.data.file import holding_the_truth, replayable
from fourfold.data.header import is_a_lesser_name
from fourfold.data.joining.pairing import with_paired_ids
from fourfold.data.read import read
from fourfold.data.request import LABELS, SPLITTING, Match, Request, keyword_of, role_of
from fourfold.data.rows import Rows
from fourfold.data.sources.formats import formats_of
from fourfold.data.unused import counts, mixtures, people, readers, truths
from fourfold.data.unused.profiler import ColumnProfiler, open_profiler
from fourfold.data.unused.studies import refuse_mixed_studies, telling_columns
from fourfold.errors import InputError, add_advice, option
from fourfold.i18n import _
from fourfold.text import normalize, quoted

S = TypeVar("S", bound=Sample)

_unasked = ContextVar[tuple[str | None, tuple[str, ...]]]("unasked", default=(None, ()))


@contextmanager
def chosen_unasked(question: str | None, options: tuple[str, ...]) -> Iterator[None]:
    """A block whose samples record that a client chose that question and these options."""
    token = _unasked.set((question, options))
    try:
        yield
    finally:
        _unasked.reset(token)


def sampled(
    data: Any, request: Request, truth_file: Any, reduce: Callable[[Rows, Request], S]
) -> S:
    """The source is read again only if a column's name calls for it.

    `reduce` gets the rows, and the request with the columns that were taken unasked.
    """
    with ExitStack() as stack:
        data, truth_file = replayable(data, stack), holding_the_truth(replayable(truth_file, stack))
        formats = formats_of(data) | (set() if truth_file is None else formats_of(truth_file))
        request = replace(request, beside=request.beside | formats)
        runs = tuple(
            replace(run, source=data if run.is_the_data else replayable(run.source, stack))
            for run in request.runs
        )
        data, second = (run.source for run in runs[:2]) if runs else (data, None)
        request = with_paired_ids(data, second if truth_file is None else truth_file, request)
        request = replace(request, runs=runs)
        source = _Source(data, truth_file, request, stack)
        rows = source.first_reading_with_numbers()
        request = replace(request, columns=source.request.columns)
        named, guessed = source.named_none(), source.guessed(rows)
        columns = {**request.columns, **named, **guessed}
        request = replace(request, columns=columns, answers=source.request.answers)
        try:
            if named or guessed:
                del rows  # the two readings may each fill the memory
                rows = source.read(named | guessed)
            sample = reduce(rows, request)
        except InputError as error:
            _explain(error, guessed)
            raise
        source.check(rows, sample)
        return _with_guesses(sample, guessed, rows.is_numbered, source.fixed_readers)


class _Source:
    def __init__(self, data: Any, truth_file: Any, request: Request, stack: ExitStack) -> None:
        if data is not None:
            # An iterator could not be read twice.
            columns = request.columns.items()
            kept = {role: [*c] if isinstance(c, Iterator) else c for role, c in columns}
            request = replace(request, columns=kept)
        self.data, self.truth_file, self.request, self.stack = data, truth_file, request, stack
        self.matches: list[Match] = []
        self.fixed_readers: str | None = None

    def first_reading_with_numbers(self) -> Rows:
        """Features that start as numbers are read as such, unless a word comes further down."""
        as_text, names = self.request, numeric_features(self.data, self.truth_file, self.request)
        while True:
            self.request, self.matches = read_as_numbers(as_text, names), []
            try:
                return self.first_reading()
            except InputError as error:
                blamed = [role for role in names if quoted(names[role]) in error.command_line]
                if error.code != "bad_number" or not blamed:
                    raise
                del names[blamed[0]]

    def first_reading(self) -> Rows:
        try:
            return read(self.data, replace(self.request, matches=self.matches), self.truth_file)
        except InputError as error:
            picked = self.matches[0].picked if self.matches else {}
            is_spare = "pred" in picked and "score" not in self.request.columns
            score = picked.get("score", "")
            if not (is_spare and is_a_lesser_name(score) and quoted(score) in error.command_line):
                raise
        # A column such as proba may hold lists, and the predictions can do without it.
        self.request, self.matches = replace(self.request, answers=("pred",)), []
        return self.first_reading()

    def read(self, more: Mapping[str, str]) -> Rows:
        request = self.request
        columns, optional = {**request.columns, **more}, request.optional.difference(more)
        return read(
            self.data, replace(request, columns=columns, optional=optional), self.truth_file
        )

    @cached_property
    def tables(self) -> list[ColumnProfiler]:
        """The first has the truth."""
        matches, runs = self.matches, self.request.runs
        found = [(run.source, [m for m in matches if m.request.runs == (run,)]) for run in runs]
        found.sort(key=lambda each: not any("truth" in match.picked for match in each[1]))
        if self.truth_file is not None:
            answers = found or [(self.data, [m for m in matches if not m.request.has_truth])]
            found = [(self.truth_file, [m for m in matches if m.request.has_truth]), *answers]
        return [open_profiler(*each, self.stack) for each in found or [(self.data, matches)]]

    @property
    def guesses_the_truth(self) -> bool:
        request = self.request
        return request.has_truth and "truth" not in {*request.columns, *request.optional}

    def named_none(self) -> dict[str, str]:
        """The roles that were given as `none`, if a column has that name."""
        names = (name for table in self.tables for name in table.names if normalize(name) == "none")
        name = next(names, None) if self.request.declined else None
        return {} if name is None else dict.fromkeys(sorted(self.request.declined), name)

    def guessed(self, rows: Rows) -> dict[str, str]:
        """The columns to take for the count, cluster and readers. Raises where one is in doubt."""
        if not (self.matches and len(rows)) or rows.truth_in:
            return {}
        request, found = self.request, dict[str, str]()
        used = {role: name for match in self.matches for role, name in match.picked.items()}
        used = {role: name for role, name in (used | rows.names).items() if name[:1] != "\0"}
        self._refuse_mixtures(rows, used)
        if self.guesses_the_truth and rows.table is None:
            truths.refuse_rival_truths(self.tables[0], used)
        settled = {*rows.names, *request.declined}
        if "count" not in settled:
            size = rows.source_rows
            pairs_differ = size == len(rows) and all(role in LABELS for role in rows.names)
            name = counts.count_column(self.tables[0], used, size, pairs_differ)
            found |= {"count": name} if name else {}
        if "cluster" not in settled:
            found |= self._people(rows, used | found)
        used |= found
        if "cluster" in used and "reader" not in settled:
            name = readers.reader_column(self.tables[0], used)
            if not request.takes_readers:
                self.fixed_readers = name
            elif name:
                found["reader"] = name
        elif not (settled | found.keys()) & {"cluster", "repeat", "study"} and rows.table is None:
            readers.refuse_shared_cases(self.tables[0], used)
        return found

    def _people(self, rows: Rows, used: Mapping[str, str]) -> dict[str, str]:
        has_counts = "count" in rows.numbers and bool((rows.numbers["count"] > 1).any())
        for table in self.tables:
            if name := people.person_column(table, used, has_counts):
                if "study" in used:
                    raise people.cannot_cluster(name, "study")
                return {"cluster": name}
        return {}

    def _refuse_mixtures(self, rows: Rows, used: Mapping[str, str]) -> None:
        table, request = self.tables[0], self.request
        has_cases = rows.table is None and self.truth_file is None and "truth" in used
        if has_cases and "score" in used.keys() - request.columns.keys() and "pred" not in used:
            mixtures.refuse_a_mark(table, used)
        is_settled = {*used, *request.declined} & {"cluster", "classifier", "repeat", "id:0"}
        if has_cases and not is_settled:
            mixtures.refuse_repeated_cases(table, used)
        # Whoever names a command may well mean to add these up.
        if _unasked.get()[0] and not any(keyword_of(role) in SPLITTING for role in used):
            mixtures.refuse_mixed_parts(table, used, rows.table is not None)
            if has_cases and not is_settled and rows.files[1:]:
                mixtures.refuse_same_truths(table, used["truth"])

    def check(self, rows: Rows, sample: Sample) -> None:
        """What only the meaning of the labels can tell."""
        if not self.matches or rows.truth_in:
            return
        if self.guesses_the_truth and rows.table is None:
            truths.refuse_own_answer(sample, rows.names["truth"], self.request.thresholds.values())
        if {"study", "pred", "count"} <= rows.names.keys() and self.truth_file is None:
            assert sample.ledger
            counted = list(self.matches[-1].picked.values())
            more = {} if rows.table else {"count": rows.names["count"]}
            role = role_of("by", sum(keyword_of(each) == "by" for each in rows.names))
            for name in telling_columns(self.tables[0], rows.names, counted):
                try:
                    split = self.read(more | {role: name})
                except InputError:  # it is no column of groups
                    continue
                refuse_mixed_studies(split, role, sample.ledger)


def _explain(error: InputError, guessed: Mapping[str, str]) -> None:
    """An error about a column that the user did not name says how to do without it."""
    for role, name in guessed.items():
        is_too_many = role == "cluster" and error.code == "over_limit"
        if is_too_many or quoted(name) in error.command_line:
            sentence = _("Column {name} was taken for {option}. To do without it, give {none}.")
            flag, none = option(role), option(f"{role} none")
            error.option = role if error.option in (None, "resolution") else error.option
            add_advice(error, sentence, name=quoted(name), option=flag, none=none)


def _with_guesses(
    sample: S, guessed: Mapping[str, str], is_numbered: bool, fixed_readers: str | None
) -> S:
    question, chosen = _unasked.get()
    if not (guessed or question or is_numbered or fixed_readers):
        return sample
    assert sample.ledger
    cluster, count, people = sample.cases.cluster, sample.cases.count, None
    if "cluster" in guessed and cluster is not None and not sample.readers:
        people = int(np.count_nonzero(np.bincount(cluster, count)))
    found = Guessed((*chosen, *guessed), people, question, is_numbered, fixed_readers)
    return replace(sample, ledger=replace(sample.ledger, guessed=found))
