"""The one or two files of a form: which has what, and the keywords that read them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fourfold.app.fields import Typed, parse_form
from fourfold.client.previews import (
    Column,
    File,
    Preview,
    format_of,
    propose_columns,
    reading_options,
)
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS

ANSWERS = ("pred", "score", "baseline", "baseline_score")
READING = frozenset(reading_options())
# Fields of the form alone. The first gives the second half of --id A=B.
TRUTH_ID = opt.ID.but(name="truth_id", label=N_("Identifier in the second file"))
TRUTH_FIRST = opt.NO_HEADER.but(
    name="truth_first", label=N_("The truth is in the first file"), help=""
)
AS_CASES = opt.NO_HEADER.but(
    name="as_cases", label=N_("These are rows of cases, and not a table of counts"), help=""
)
# These fields are about the file that was sent second, even if the first has the truth.
_OF_THE_SECOND = {"truth_sheet": "sheet", "truth_encoding": "encoding"}
OF_THE_SECOND_FILE = ("id", TRUTH_ID.name, TRUTH_FIRST.name, *_OF_THE_SECOND)


def reading_keywords(typed: Typed, file: File) -> dict[str, Any]:
    """The second file of a join has a sheet and an encoding of its own."""
    names = format_of(file).options
    keywords = parse_form({name: OPTIONS[name] for name in sorted(names)}, typed)
    if not file.has_the_truth:
        return keywords
    own = {name: OPTIONS[name] for name, usual in _OF_THE_SECOND.items() if usual in names}
    shared = {name: v for name, v in keywords.items() if name not in _OF_THE_SECOND.values()}
    return shared | {_OF_THE_SECOND[name]: v for name, v in parse_form(own, typed).items()}


@dataclass(frozen=True)
class FormFiles:
    typed: Typed
    # In the order in which they were sent. The second of a join is marked as having the truth.
    files: tuple[File, ...]
    # Of each file that could be read.
    previews: tuple[Preview, ...]

    @property
    def is_a_join(self) -> bool:
        return self.files[-1].has_the_truth

    @property
    def _order(self) -> slice:
        """It puts the answers before the truth."""
        is_reversed = self.is_a_join and any(self.typed.get(TRUTH_FIRST.name, []))
        return slice(None, None, -1 if is_reversed else 1)

    @property
    def by_role(self) -> tuple[Preview, ...]:
        """The previews, from that of the answers."""
        return self.previews[self._order]

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: c for each in self.by_role for name, c in each.columns.items()}

    def columns_for(self, keyword: str) -> Mapping[str, Column]:
        """Both files may have a column of one name, such as Result."""
        own = dict.fromkeys(ANSWERS, self.by_role[:1])
        if self.files[1:]:
            own |= {"truth": self.by_role[1:], "id": self.previews[:1]}
            own[TRUTH_ID.name] = self.previews[1:]
        if keyword not in own:
            return self.columns
        return own[keyword][0].columns if own[keyword] else {}

    def proposals(self, question: str) -> Typed:
        """The likely columns, by field."""
        found = propose_columns(question, self.by_role[0], next(iter(self.by_role[1:]), None))
        if theirs := found.get(TRUTH_ID.name):
            found["id"], found[TRUTH_ID.name] = [found["id"], theirs][self._order]
        return found

    @property
    def sheets(self) -> list[str]:
        """The choices of the field `sheet`."""
        read = self.previews[:1] if self.is_a_join else self.previews
        return [name for each in read for name in each.sheets]

    @property
    def idle_options(self) -> set[str]:
        """Those about reading that these files have no use for."""
        formats = [format_of(file).options for file in self.files]
        idle = set(READING).difference(*formats)
        of_second = formats[-1] if self.is_a_join else frozenset()
        idle |= {name for name, usual in _OF_THE_SECOND.items() if usual not in of_second}
        if self.is_a_join:
            idle |= {*_OF_THE_SECOND.values()} - formats[0]
        # Most JSON files have one list of records.
        if self.previews and not self.sheets:
            idle.add("sheet")
        if self.previews[1:] and not self.previews[1].sheets:
            idle.add("truth_sheet")
        return idle

    def with_the_files(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords of the form, with those that name the files and what is read of each."""
        if self.is_a_join:
            return self._joined(keywords)
        found = {"data": self.files[0], **keywords}
        if self.files[1:]:
            found["validation"] = self.files[1]
        # The sheet that the page shows must be the one that is read.
        workbooks = [each for each in self.previews if each.sheets]
        if len(workbooks) == 1 and workbooks[0].sheets[1:]:
            found.setdefault("sheet", workbooks[0].sheet)
        return found

    def _joined(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        answers, truths = self.files[self._order]
        apart = {*_OF_THE_SECOND, *_OF_THE_SECOND.values()}
        found = {"data": replace(answers, has_the_truth=False)}
        found |= {name: value for name, value in keywords.items() if name not in apart}
        ours, theirs = [*map(self._read_with, self.files, self.previews)][self._order]
        # Unless it is told otherwise, the library reads the truths as it reads the answers.
        usual = {"sheet": self.by_role[1].sheet, "encoding": "utf-8"}
        theirs = {n: usual[n] for n in ours if n in format_of(truths).options} | theirs
        more = ours | {"truth_file": truths} | {f"truth_{n}": v for n, v in theirs.items() if v}
        if second := parse_form({TRUTH_ID.name: TRUTH_ID}, self.typed):
            more["id"] = self._paired(keywords.get("id", []), second[TRUTH_ID.name])
        return found | more

    def _read_with(self, file: File, preview: Preview) -> dict[str, Any]:
        """The file's own encoding and sheet, where it needs them."""
        typed = reading_keywords(self.typed, file)
        own = {name: typed[name] for name in _OF_THE_SECOND.values() if name in typed}
        return own | ({"sheet": preview.sheet} if preview.sheets[1:] else {})

    def _paired(self, first: list[str], second: list[str]) -> list[str]:
        """The values of --id. Columns of one name go together, and the others in their order."""
        others = [name for name in second if name not in first]
        alone = [name for name in first if name not in second]
        if len(alone) > len(others):
            alone = [name for name in alone if name not in self.previews[1].columns]
        if len(alone) != len(others):
            message = _("Choose as many identifiers in the second file as in the first.")
            raise InputError(message, "bad_value", TRUTH_ID.name)
        pairs = dict(zip(alone, others, strict=True))
        return ["=".join((n, pairs[n])[self._order]) if n in pairs else n for n in first]
