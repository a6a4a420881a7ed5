"""From rows in their source's order to the cases among them, read as they were the first time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import MISSING, POSITIVE, Cases
from fourfold.core.classes import ABSENT
from fourfold.core.confusion import Array
from fourfold.core.results import Mistaken
from fourfold.core.sample import Recency, Sample, Slice, Thinning
from fourfold.data.aggregation import read_source
from fourfold.data.cells.labels import keys_under
from fourfold.data.dimensions import ordered_levels
from fourfold.data.joining import ids
from fourfold.data.joining.in_memory import by_id
from fourfold.data.joining.runs import join_runs, of_a_run
from fourfold.data.mistakes.origin import Origin, changed
from fourfold.data.read import on_the_grid
from fourfold.data.request import LABELS, SCORES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import real_entries
from fourfold.data.tallying.break_even import break_evens
from fourfold.data.tallying.maturity import is_mature
from fourfold.data.tallying.periods import period_name
from fourfold.data.tallying.yes_no import classifiers_of
from fourfold.stats.threads import by_blocks


@dataclass(eq=False)
class RowFilter:
    origin: Origin
    # As in the sample that was made from them.
    codes: Mapping[str, Mapping[str, int]]
    where: Slice
    judge: Callable[[Sample], Mistaken]
    thinning: Thinning | None = None
    # Whether the rows that lack an answer are cases too.
    with_unanswered: bool = False
    recency: Recency | None = None

    @cached_property
    def request(self) -> Request:
        """For the source whose rows are listed: in a join, that of the answers."""
        if run := self.origin.run:
            taken = ["truth"] if self._truths.join else None
            return of_a_run(self.origin.request, run, taken)
        if self.origin.truth_file is None:
            return self.origin.request
        return ids.of_the_answers(self.origin.request, self._truths.names)

    def needs(self, role: str) -> bool:
        if role in LABELS or role in SCORES or keyword_of(role) in ("count", "weight", "id"):
            return True
        if role in ("cost_fn_column", "cost_fp_column"):
            return self.origin.request.cuts_by_cost
        return self._is_a_part and role in self._splitting

    @property
    def _is_a_part(self) -> bool:
        return bool(self.where.group.dimensions or self.thinning or self.recency)

    def sift(self, batches: Iterable[Rows]) -> tuple[int, Mistaken]:
        """The number of rows, and the mistakes among them. Each entry must be one row."""
        size, found = 0, []
        for rows in batches:
            found.append(self.judge(self._cases(rows, size + np.arange(len(rows)))))
            size += len(rows)
        return size, Mistaken.joined(found)

    def sift_kept(self, rows: Rows) -> tuple[int, Mistaken]:
        """The same for the rows that the first reading kept."""

        def of_a_block(block: slice) -> Mistaken:
            return self.judge(self._cases(rows.part(block), np.arange(block.start, block.stop)))

        return len(rows), Mistaken.joined(by_blocks(of_a_block, len(rows)))

    def _cases(self, rows: Rows, positions: Array) -> Sample:
        if self.origin.run or self.origin.truth_file is not None:
            rows, positions = self._with_the_truth(rows, positions)
        exact = rows.numbers.get("score") if self.origin.request.grid else None
        on_the_grid(rows, self.origin.request)
        of_classes = self.origin.request.of_classes
        gap = ABSENT if of_classes else MISSING
        columns = {role: self._coded(rows, role, gap) for role in LABELS.among(rows.text)}
        scores = {role: rows.numbers[role] for role in SCORES.among(rows.numbers)}
        real = real_entries(rows)
        whole = [columns["truth"] != gap] + ([] if real is None else [real])
        if not self.with_unanswered:
            whole += [column != gap for column in columns.values()]
            whole += [~np.isnan(column) for column in scores.values()]
        kept = self._in_the_group(rows, np.logical_and.reduce(whole))
        columns = {role: column[kept] for role, column in (columns | scores).items()}
        if of_classes:
            columns = self._of_classes(columns)
        truth = columns.pop("truth")
        cases = Cases(
            truth if of_classes and not self._is_of_one_class else truth == POSITIVE,
            score=None if exact is None else exact[kept],
            count=np.nan_to_num(rows.numbers["count"][kept]) if "count" in rows.numbers else None,
            cluster=positions[kept],
        )
        if (request := self.origin.request).cuts_by_cost and request.unit_costs:
            cases = replace(cases, break_even=break_evens(rows, request.unit_costs)[kept])
        return Sample(cases, classifiers_of(columns, dict.fromkeys(columns, ""), {}))

    def _coded(self, rows: Rows, role: str, gap: int) -> Array:
        """A label that has no code is in a row that counts for nothing, or is new."""
        codes, spellings = rows.text[role]
        key_of, known = keys_under(self.origin.request.labels), self.codes[role]
        by_key = {key_of(text): code for text, code in known.items()}
        found = [known.get(text, by_key.get(key_of(text), gap)) for text in spellings]
        return np.array(found, np.int32 if gap == ABSENT else np.int8).take(codes)

    @property
    def _is_of_one_class(self) -> bool:
        return self.where.group != self.where

    def _of_classes(self, columns: dict[str, Array]) -> dict[str, Array]:
        """With an answer and one score for each row: the highest, or that of the class in hand."""
        roles = self.codes.get("score", {})
        scores = [columns.pop(role) for role in roles]
        if scores and "pred" not in columns:
            columns["pred"] = np.array([*roles.values()])[np.argmax(scores, axis=0)]
        if scores:
            columns["pred"] = np.where(np.isnan(scores).any(axis=0), ABSENT, columns["pred"])
        if not self._is_of_one_class:
            return columns | ({"score": np.max(scores, axis=0)} if scores else {})
        position = self.where.positions[-1]
        own = dict(zip(roles.values(), scores, strict=True))
        labels = {
            role: np.where(column == ABSENT, MISSING, column == position).astype(np.int8)
            for role, column in columns.items()
        }
        return labels | ({"score": own[position]} if position in own else {})

    @cached_property
    def _splitting(self) -> list[str]:
        return [role for role in self.origin.names if keyword_of(role) in ("by", "study", "time")]

    def _in_the_group(self, rows: Rows, kept: Array) -> Array | slice:
        if not self._is_a_part and kept.all():
            return slice(None)
        entries = np.flatnonzero(kept)
        if self.recency:
            codes, spellings = rows.text["time"]
            mature = [is_mature(text, self.recency, self.origin.request) for text in spellings]
            entries = entries[np.array(mature, bool)[codes[entries]]]
        if thinning := self.thinning:
            codes, spellings = rows.text["time"]
            periods = (
                period_name(text, thinning.calendar, self.origin.request) for text in spellings
            )
            entries = entries[
                ~np.array([each in thinning.late for each in periods], bool)[codes[entries]]
            ]
        roles, group = {self.origin.names[role]: role for role in self._splitting}, self.where.group
        for dimension, at in zip(group.dimensions, group.positions, strict=True):
            if dimension.name not in roles:
                raise changed()
            codes, spellings = rows.text[roles[dimension.name]]
            if calendar := dimension.calendar:
                periods = (period_name(text, calendar, self.origin.request) for text in spellings)
                inside = np.array([period == dimension.levels[at] for period in periods], bool)
                entries = entries[inside[codes[entries]]]
                continue
            # Beside all the levels, a spelling falls under the one that it did before.
            known = [level or "" for level in dimension.levels]
            together = np.r_[np.arange(len(known)), codes[entries].astype(np.intp) + len(known)]
            exact = self.origin.request.labels.spellings == "exact"
            levels = ordered_levels(together, [*known, *spellings], None, exact=exact)[0]
            entries = entries[levels[len(known) :] == levels[at]]
        return entries

    @cached_property
    def _truths(self) -> Rows:
        """Among runs, these have every column, and the listed rows give only their ids."""
        if self.origin.run:
            return join_runs(self.origin.request, self.origin.truth_file, keeps_ids=True)
        return read_source(self.origin.truth_file, ids.of_the_truth(self.origin.request))

    @cached_property
    def _truth_entries(self) -> dict[ids.Id, int]:
        return by_id(self._truths, "--truth-file", ids.id_roles(self.request))

    def _with_the_truth(self, rows: Rows, positions: Array) -> tuple[Rows, Array]:
        roles, theirs = ids.id_roles(self.request), self._truth_entries
        pairs = [
            (at, theirs[key]) for key, at in by_id(rows, "--data", roles).items() if key in theirs
        ]
        left, right = np.array(pairs, np.intp).reshape(-1, 2).T
        answers, truths = rows.take(left, roles), self._truths.take(right, roles)
        if self.origin.run:
            return truths, positions[left]
        text, numbers = truths.text | answers.text, answers.numbers | truths.numbers
        return replace(answers, text=text, numbers=numbers), positions[left]
