"""A question about files that settles what has one reading, and proposes the rest."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from fourfold.client.remedies import Invocation
from fourfold.data.file import replayable
from fourfold.data.proposals import study_column
from fourfold.data.sampling import chosen_unasked
from fourfold.data.sources.formats import format_of, reading_options
from fourfold.errors import InputError, Remedy
from fourfold.questions import QUESTIONS
from fourfold.result import Result

_SPLITTING = {"by", "time", "study", "cluster", "reader", "fold", "repeat"}


@dataclass
class Inquiry(Invocation):
    # The options that were added without anybody's choosing them.
    unasked: tuple[str, ...] = ()

    def keep_pipes(self, stack: ExitStack) -> None:
        """Let standard input be read again, until `stack` closes."""
        if not all(file.is_on_disk for file in self.files):
            self.options["data"] = replayable(self.options["data"], stack)

    def answer(self) -> Result[Any]:
        """The result, once all that has a single reading is settled. Raises if more is needed."""
        if self.is_open and self.is_large and self._has_a_cheap_top and self._top():
            with suppress(InputError):
                self._settled(on_the_top=True, writes=False)
        return self._settled()

    def proposal(self, error: InputError) -> tuple[list[InputError], "Inquiry"] | None:
        """That refusal and those that would follow it, and the inquiry that most likely ends them.

        Its options have None where nothing suggests a value.
        """
        trial, refusals = replace(self), list[InputError]()
        while remedy := trial.remedy_for(error):
            if not any(each.option == error.option == "encoding" for each in refusals):
                refusals.append(error)
            trial.take(remedy)
            if None in remedy.options.values():
                return refusals, trial
            try:
                trial._settled(on_the_top=trial.is_large, writes=False)
                return refusals, trial
            except InputError as following:
                error = following
        # The proposal would fail too. Among only the first rows, that may be chance.
        if refusals and not trial.is_large:
            is_astray = error.code in ("missing_column", "no_cases") or not trial.added
            if is_astray or error.option in trial.added:
                return None
            refusals.append(error)
        return (refusals, trial) if refusals else None

    def _settled(self, on_the_top: bool = False, writes: bool = True) -> Result[Any]:
        while True:
            try:
                result = self._ask(on_the_top, writes)
            except InputError as error:
                is_sure = self.is_open and error.remedy and error.remedy.is_sure
                remedy = self.remedy_for(error) if is_sure else None
                # What the user has named stays as it is.
                if not remedy or self.options.keys() & remedy.options.keys():
                    raise
            else:
                if not (remedy := self._for_studies(result)):
                    return result
            self.take(remedy)
            self.unasked += tuple(name for name, value in remedy.options.items() if value != ())

    def _ask(self, on_the_top: bool, writes: bool) -> Result[Any]:
        options = {k: v for k, v in self.options.items() if writes or k != "mistakes"}
        if on_the_top and (top := self._top()):
            options = {k: v for k, v in options.items() if k not in reading_options() - {"decimal"}}
            options["data"] = top
        with chosen_unasked(self.command if self.is_open else None, self.unasked):
            return QUESTIONS[self.command].ask(options)

    @property
    def _has_a_cheap_top(self) -> bool:
        file = self.files[0]
        is_copied = file.is_gzipped or "encoding" in self.options
        return format_of(file).name in ("delimited", "parquet") and not is_copied

    def _top(self) -> dict[str, list[str]] | None:
        """The first rows as columns, unless they are too alike to stand for the rest."""
        if self.options.keys() & {"truth_file", "baseline_file"} or not (preview := self.preview()):
            return None
        columns = {name: list(each.early_cells) for name, each in preview.columns.items()}
        truth = columns.get(self.options.get("truth", ""))
        return None if truth is not None and len(set(truth)) < 2 else columns

    def _for_studies(self, result: Result[Any]) -> Remedy | None:
        """Tables of counts are pooled, and not added up, if a column names their studies."""
        if not (self.is_open and self.command == "evaluate") or self.options.keys() & _SPLITTING:
            return None
        ledger = next(iter(getattr(result._computation, "ledgers", ())), None)
        if not (ledger and ledger.table_of_counts and ledger.rows > 1):
            return None
        name = study_column(preview) if (preview := self.preview()) else None
        return Remedy({"study": name}, is_sure=True) if name else None
