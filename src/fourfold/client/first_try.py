"""A question about files that settles what has one reading, and proposes the rest."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from fourfold.data.file import File, files_of, replayable
from fourfold.data.loading import gathered
from fourfold.data.preview import Preview, preview_of_the_top
from fourfold.data.proposals import rarer_truth, remedy_for_columns, study_column
from fourfold.data.request import Reading
from fourfold.data.sampling import chosen_unasked
from fourfold.data.sources.formats import format_of, reading_options
from fourfold.errors import InputError, Remedy
from fourfold.options import table as opt
from fourfold.options.settings import settings_of
from fourfold.questions import QUESTIONS
from fourfold.result import Result

# Larger files are tried on their first rows, so that only the answer reads them whole.
_LARGE = 1 << 22
_ANSWERS = ("pred", "score", "baseline", "baseline_score")
_SPLITTING = {"by", "time", "study", "cluster", "fold", "repeat"}


@dataclass
class Inquiry:
    """A command with its options, to which remedies are added until it has an answer."""

    command: str
    options: dict[str, Any]
    # Whether no command was named, so that the data may choose one.
    is_open: bool = False
    # The options that remedies have added or withdrawn; and those of them that nobody chose.
    added: dict[str, Any] = field(default_factory=dict)
    unasked: tuple[str, ...] = ()
    _previews: dict[Reading, Preview | None] = field(default_factory=dict)

    def keep_pipes(self, stack: ExitStack) -> None:
        """Let standard input be read again, until `stack` closes."""
        if not all(file.is_on_disk for file in self._files) and "truth" in self._offered:
            self.options["data"] = replayable(self.options["data"], stack)

    def answer(self) -> Result[Any]:
        """The result, once all that has a single reading is settled. Raises if more is needed."""
        if self.is_open and self._is_large and self._has_a_cheap_top and self._top():
            with suppress(InputError):
                self._settled(on_the_top=True)
        return self._settled()

    def remedy_for(self, error: InputError) -> Remedy | None:
        """What would most likely settle that refusal. None if no option is likely to."""
        remedy = error.remedy
        if error.code == "wrong_encoding" and error.option == "encoding":
            return self._for_the_encoding()
        if error.code == "no_header" and error.option == "no_header":
            remedy = Remedy({"no_header": True})
        if remedy and remedy.options == {"positive": None}:
            remedy = remedy._replace(options={"positive": self._for_want_of_a_sign(remedy.choices)})
        is_about_columns = error.code in ("missing_column", "missing_option", "ambiguous_column")
        if is_about_columns and error.option in ("truth", *_ANSWERS):
            remedy = self._for_the_columns(error) or remedy
        if not remedy or not self._files:
            return None
        offered = QUESTIONS[remedy.command or self.command].options.keys()
        after = self._with(remedy.options)
        is_new = after != self.options or remedy.command not in (None, self.command)
        # A proposal that failed is not followed by another for the same option.
        is_new &= self.added.keys().isdisjoint(k for k, v in remedy.options.items() if v != ())
        return remedy if is_new and after.keys() - {"data"} <= offered else None

    def take(self, remedy: Remedy) -> None:
        self.command, self.options = remedy.command or self.command, self._with(remedy.options)
        self.added = self.added | dict(remedy.options)

    def proposal(self, error: InputError) -> tuple[list[InputError], "Inquiry"] | None:
        """That refusal and those that would follow it, and the inquiry that most likely ends them.

        Its options have None where nothing suggests a value.
        """
        trial, refusals = replace(self), list[InputError]()
        while remedy := trial.remedy_for(error):
            if not any(each.code == error.code == "wrong_encoding" for each in refusals):
                refusals.append(error)
            trial.take(remedy)
            if None in remedy.options.values():
                break
            try:
                trial._settled(on_the_top=trial._is_large, writes=False)
                break
            except InputError as following:
                error = following
        else:
            # The proposal would fail too. Among only the first rows, that may be chance.
            if refusals and not trial._is_large:
                if error.code in ("missing_column", "no_cases") or error.option in trial.added:
                    return None
                refusals.append(error)
        return (refusals, trial) if refusals else None

    def _with(self, more: Any) -> dict[str, Any]:
        return {name: value for name, value in (self.options | dict(more)).items() if value != ()}

    def _settled(self, on_the_top: bool = False, writes: bool = True) -> Result[Any]:
        while True:
            try:
                result = self._ask(on_the_top, writes and not on_the_top)
            except InputError as error:
                remedy = self.remedy_for(error) if self.is_open and error.remedy else None
                if not (
                    remedy and remedy.is_sure and self.options.keys().isdisjoint(remedy.options)
                ):
                    raise
            else:
                if not (remedy := self._for_studies(result)):
                    return result
            self.take(remedy)
            self.unasked += tuple(name for name, value in remedy.options.items() if value != ())

    def _ask(self, on_the_top: bool, writes: bool) -> Result[Any]:
        options = {k: v for k, v in self.options.items() if writes or k != opt.MISTAKES.name}
        if on_the_top and (top := self._top()):
            options = {k: v for k, v in options.items() if k not in reading_options() - {"decimal"}}
            options["data"] = top
        with chosen_unasked(self.command if self.is_open else None, self.unasked):
            return QUESTIONS[self.command].ask(options)

    @property
    def _offered(self) -> Any:
        return QUESTIONS[self.command].options

    @property
    def _files(self) -> list[File]:
        return files_of(self.options["data"]) if "data" in self.options else []

    @property
    def _is_large(self) -> bool:
        return sum(file.path.stat().st_size for file in self._files if file.is_on_disk) > _LARGE

    @property
    def _has_a_cheap_top(self) -> bool:
        file = self._files[0]
        is_copied = file.is_gzipped or opt.ENCODING.name in self.options
        return format_of(file).name in ("delimited", "parquet") and not is_copied

    def _preview(self) -> Preview | None:
        """The first rows of the first file. None if it cannot be read."""
        if not self._files:
            return None
        file = self._files[0]
        own = {k: v for k, v in self.options.items() if k in format_of(file).options - {"truth_in"}}
        reading = gathered(Reading, settings_of(own))
        if reading not in self._previews:
            self._previews[reading] = None
            with suppress(InputError, OSError):
                self._previews[reading] = preview_of_the_top(file, reading, self._is_large)
        return self._previews[reading]

    def _top(self) -> dict[str, list[str]] | None:
        """The first rows as columns, unless they are too alike to stand for the rest."""
        preview = None if opt.TRUTH_FILE.name in self.options else self._preview()
        if not preview:
            return None
        columns = {name: list(each.early_cells) for name, each in preview.columns.items()}
        truth = columns.get(self.options.get("truth", ""))
        return None if truth is not None and len(set(truth)) < 2 else columns

    def _for_want_of_a_sign(self, labels: Sequence[str]) -> str:
        """The rarer label. Or else the last, of which scikit-learn's scores are the probability."""
        preview = None if "score" in self.options else self._preview()
        return (preview and rarer_truth(preview, self.options.get("truth"), labels)) or labels[-1]

    def _for_the_encoding(self) -> Remedy | None:
        usual = ["cp1252", "utf-16"]
        if "encoding" not in self.options:
            return Remedy({"encoding": usual[0]}, usual)
        return (
            Remedy({"encoding": usual[1]}, usual)
            if self.added.get("encoding") == usual[0]
            else None
        )

    def _for_the_columns(self, error: InputError) -> Remedy | None:
        has_two_sources = self.options.keys() & {"truth_file", "validation", "classifier"}
        if has_two_sources or not (preview := self._preview()):
            return None
        if error.remedy and None not in error.remedy.options.values():
            return error.remedy
        named = {
            k: v for k, v in self.options.items() if k in self._offered and self._offered[k].column
        }
        return remedy_for_columns(self.command, self.is_open, preview, named)

    def _for_studies(self, result: Result[Any]) -> Remedy | None:
        """Tables of counts are pooled, and not added up, if a column names their studies."""
        if not (self.is_open and self.command == "evaluate") or self.options.keys() & _SPLITTING:
            return None
        ledger = next(iter(getattr(result._computation, "ledgers", ())), None)
        if not (ledger and ledger.table_of_counts and ledger.rows > 1):
            return None
        name = study_column(preview) if (preview := self._preview()) else None
        return Remedy({"study": name}, is_sure=True) if name else None
