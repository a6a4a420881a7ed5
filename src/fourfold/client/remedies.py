"""The options that would most likely settle a refusal, from a look at the files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from fourfold.data import proposals
from fourfold.data.file import File, files_of
from fourfold.data.loading import gathered
from fourfold.data.preview import Preview, preview_of_the_top
from fourfold.data.request import Reading
from fourfold.data.sources.formats import format_of
from fourfold.errors import InputError, Remedy
from fourfold.options.settings import settings_of
from fourfold.options.table import OF_EACH_FILE
from fourfold.questions import QUESTIONS

# Larger files are judged by their first rows, so that only the answer reads them whole.
_LARGE = 1 << 22
_MAIN_COLUMNS = ("truth", "pred", "score", "baseline", "baseline_score")
# What Excel on Windows saves: its CSV, and its Unicode text.
_ENCODINGS = ("cp1252", "utf-16")


@dataclass
class Invocation:
    """A command with its options, to which remedies may be added."""

    command: str
    options: dict[str, Any]
    # Whether no command was named, so that the data may choose one.
    is_open: bool = False
    # The options that remedies have added or withdrawn.
    added: dict[str, Any] = field(default_factory=dict)
    _previews: dict[tuple[File, Reading], Preview | None] = field(default_factory=dict)

    @property
    def files(self) -> list[File]:
        return files_of(self.options.get("data", ()))

    @property
    def is_large(self) -> bool:
        return sum(file.path.stat().st_size for file in self.files if file.is_on_disk) > _LARGE

    def preview(self, file: File | None = None) -> Preview | None:
        """The first rows of that file, or of the first. None if it cannot be read."""
        if not (file := file or next(iter(self.files), None)):
            return None
        options = self.options
        if file in files_of(options.get("truth_file", ())):
            own = (name for name in OF_EACH_FILE if f"truth_{name}" in options)
            options = options | {name: options[f"truth_{name}"] for name in own}
        reading = {k: v for k, v in options.items() if k in format_of(file).options - {"truth_in"}}
        key = file, gathered(Reading, settings_of(reading))
        if key not in self._previews:
            self._previews[key] = None
            with suppress(InputError, OSError):
                self._previews[key] = preview_of_the_top(*key, self.is_large)
        return self._previews[key]

    def remedy_for(self, error: InputError) -> Remedy | None:
        """What would most likely settle that refusal. None if no option is likely to."""
        if error.code == "wrong_encoding" and error.option and error.option.endswith("encoding"):
            return self._for_the_encoding(error.option)
        remedy = self._likeliest(error) if self.files else None
        if not remedy:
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

    def _with(self, more: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in (self.options | dict(more)).items() if value != ()}

    def _likeliest(self, error: InputError) -> Remedy | None:
        remedy = error.remedy
        if error.code == "no_header" and error.option == "no_header":
            return Remedy({"no_header": True})
        if remedy and remedy.options == {"positive": None}:
            return remedy._replace(options={"positive": self._for_want_of_a_sign(remedy.choices)})
        is_about_columns = error.code in ("missing_column", "missing_option", "ambiguous_column")
        if is_about_columns and error.option in (*_MAIN_COLUMNS, "id"):
            return self._for_the_columns(error) or remedy
        return remedy

    def _for_want_of_a_sign(self, labels: Sequence[str]) -> str:
        """The rarer label. Or else the last, of which scikit-learn's scores are the probability."""
        preview = None if "score" in self.options else self.preview()
        rarer = preview and proposals.rarer_truth(preview, self.options.get("truth"), labels)
        return rarer or labels[-1]

    def _for_the_encoding(self, keyword: str) -> Remedy | None:
        has_failed = self.added.get(keyword) == _ENCODINGS[0]
        is_free = has_failed or keyword not in self.options
        return Remedy({keyword: _ENCODINGS[has_failed]}, _ENCODINGS) if is_free else None

    def _for_the_columns(self, error: InputError) -> Remedy | None:
        if self.options.keys() & {"validation", "classifier", "baseline_file"} or not (
            first := self.preview()
        ):
            return None
        offered, layout = QUESTIONS[self.command].options, QUESTIONS[self.command].layout
        given = {k: v for k, v in self.options.items() if k in offered and offered[k].column}
        files = [*self.files, *files_of(self.options.get("truth_file", ()))]
        second = self.preview(files[1]) if len(files) == 2 and "truth_file" in offered else None
        if "truth_file" in self.options:
            return proposals.for_a_join(layout, first, second, given) if second else None
        names = [file.given for file in files]
        if second and (at := proposals.with_the_truth(names, [first, second])) is not None:
            answers, truths = (first, second) if at else (second, first)
            remedy = proposals.for_a_join(layout, answers, truths, given)
            joined = {"data": [names[1 - at]], "truth_file": names[at]}
            return Remedy(joined | dict(remedy.options if remedy else {}))
        if error.option == "id" or (error.remedy and None not in error.remedy.options.values()):
            return error.remedy
        is_of_the_truth = error.option == "truth"
        remedy = proposals.for_the_columns(layout, self.is_open, first, given, not is_of_the_truth)
        return remedy if self.is_open else remedy and remedy._replace(command=self.command)
