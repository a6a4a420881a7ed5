"""From rows in their source's order to the cases among them, read as the ledger says they were."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold.core.cases import POSITIVE, Cases
from fourfold.core.classifier import Classifier
from fourfold.core.confusion import Array
from fourfold.core.kinds.mistaken import Mistaken
from fourfold.core.ledger import Ledger
from fourfold.core.sample import Sample, Slice, Thinning
from fourfold.data.aggregation import read_source
from fourfold.data.cells.labels import Meaning, keys_under
from fourfold.data.dimensions import ordered_levels
from fourfold.data.joining import ids
from fourfold.data.joining.in_memory import by_id
from fourfold.data.mistakes.origin import Origin, changed
from fourfold.data.read import on_the_grid
from fourfold.data.request import LABELS, SCORES, Request, keyword_of
from fourfold.data.rows import Rows
from fourfold.data.tallying.amounts import real_entries
from fourfold.data.tallying.periods import period_name
from fourfold.data.tallying.reduction import classes_of, gaps_of
from fourfold.options.slots import SLOTS


@dataclass(eq=False)
class RowFilter:
    origin: Origin
    ledger: Ledger
    where: Slice
    judge: Callable[[Sample], Mistaken]
    thinning: Thinning | None = None

    @cached_property
    def request(self) -> Request:
        """For the source whose rows are listed: in a join, that of the answers."""
        if self.origin.truth_file is None:
            return self.origin.request
        return ids.of_the_answers(self.origin.request, self._truths.names)

    def needs(self, role: str) -> bool:
        if role in LABELS or role in SCORES or keyword_of(role) in ("count", "weight", "id"):
            return True
        return bool(self.where.dimensions or self.thinning) and role in self._splitting

    def sift(self, batches: Iterable[Rows]) -> tuple[int, Mistaken]:
        """The number of rows, and the mistakes among them. Each entry must be one row."""
        size, found = 0, []
        for rows in batches:
            found.append(self.judge(self._cases(rows, size + np.arange(len(rows)))))
            size += len(rows)
        return size, Mistaken.joined(found)

    def _cases(self, rows: Rows, positions: Array) -> Sample:
        if self.origin.truth_file is not None:
            rows, positions = self._with_the_truth(rows, positions)
        exact = rows.numbers.get("score") if self.origin.request.grid else None
        on_the_grid(rows, self.origin.request)
        classes = {
            role: classes_of(rows, role, self._meanings(role, rows.text[role].spellings))
            for role in LABELS.among(rows.text)
        }
        no_truth, no_answer, _unclear = gaps_of(rows, classes, False)
        real = real_entries(rows)
        kept = self._in_the_group(rows, ~(no_truth | no_answer) & (True if real is None else real))
        columns = {role: column[kept] for role, column in (classes | rows.numbers).items()}
        count = np.nan_to_num(columns["count"]) if "count" in columns else None
        return Sample(
            Cases(
                columns["truth"] == POSITIVE,
                score=None if exact is None else exact[kept],
                count=count,
                cluster=positions[kept],
            ),
            tuple(
                Classifier(slot.name, slot.name, columns.get(slot.pred), columns.get(slot.score))
                for slot in SLOTS
                if slot.pred in columns or slot.score in columns
            ),
        )

    def _meanings(self, role: str, spellings: list[str]) -> dict[str, Meaning]:
        """A label that the ledger lacks is in a row that counts for nothing, or is new."""
        listed: Mapping[Meaning, tuple[str, ...]] = vars(self.ledger.labels[role])  # type: ignore[assignment]
        key_of = keys_under(self.origin.request.labels)
        known = {key_of(text): meaning for meaning, texts in listed.items() for text in texts}
        return {text: known.get(key_of(text), "missing") for text in spellings}

    @cached_property
    def _splitting(self) -> list[str]:
        keyword = "study" if "study" in self.origin.names else "by"
        return [role for role in self.origin.names if keyword_of(role) in (keyword, "time")]

    def _in_the_group(self, rows: Rows, kept: Array) -> Array:
        entries = np.flatnonzero(kept)
        if thinning := self.thinning:
            codes, spellings = rows.text["time"]
            periods = (
                period_name(text, thinning.calendar, self.origin.request) for text in spellings
            )
            entries = entries[
                ~np.array([each in thinning.late for each in periods], bool)[codes[entries]]
            ]
        roles = {self.origin.names[role]: role for role in self._splitting}
        for dimension, at in zip(self.where.dimensions, self.where.positions, strict=True):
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
        text, numbers = truths.text | answers.text, answers.numbers | truths.numbers
        return replace(answers, text=text, numbers=numbers), positions[left]
