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
AS_BASELINE = opt.NO_HEADER.but(
    name="as_baseline", label=N_("The second file has the results to compare with"), help=""
)
# These fields are about the file that was sent second, even if the first has the truth.
_OF_THE_SECOND = {f"truth_{name}": name for name in opt.OF_EACH_FILE}
OF_THE_SECOND_FILE = ("id", TRUTH_ID.name, TRUTH_FIRST.name, AS_BASELINE.name, *_OF_THE_SECOND)


def reading_keywords(typed: Typed, file: File) -> dict[str, Any]:
    """The second file of a join has a sheet and an encoding of its own."""
    names = format_of(file).options
    keywords = parse_form({name: OPTIONS[name] for name in sorted(names)}, typed)
    if not file.has_the_truth:
        return keywords
    own = {name: OPTIONS[name] for name, usual in _OF_THE_SECOND.items() if usual in names}
    shared = {name: v for name, v in keywords.items() if name not in _OF_THE_SECOND.values()}
    return shared | {_OF_THE_SECOND[name]: v for name, v in parse_form(own, typed).items()}


def _part_shown(file: File, preview: Preview) -> dict[str, Any]:
    """The keyword for the sheet or table of the preview, if the file has several."""
    return {format_of(file).part: preview.sheet} if preview.sheets[1:] else {}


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
    def has_the_baseline(self) -> bool:
        """Whether the second file is the baseline's run, rather than the truth."""
        return self.is_a_join and any(self.typed.get(AS_BASELINE.name, []))

    @property
    def seem_to_be_runs(self) -> bool:
        """Whether each file has one classifier's answers, and the first has the truth too."""
        if not (self.is_a_join and self.previews[1:]):
            return False
        first, second = (propose_columns("evaluate", each, None) for each in self.previews)
        has_answers = all(each.get("pred") or each.get("score") for each in (first, second))
        pair = propose_columns("compare", self.previews[0], None)
        has_a_pair = pair.get("baseline") or pair.get("baseline_score")
        return bool(has_answers and first.get("truth") and not has_a_pair)

    @property
    def _order(self) -> slice:
        """It puts the answers before the truth."""
        is_reversed = self.is_a_join and any(self.typed.get(TRUTH_FIRST.name, []))
        return slice(None, None, -1 if is_reversed and not self.has_the_baseline else 1)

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
        if self.has_the_baseline:
            own |= dict.fromkeys(("baseline", "baseline_score"), self.previews[1:])
            del own["truth"]
        if keyword not in own:
            return self.columns
        return own[keyword][0].columns if own[keyword] else {}

    def proposals(self, question: str) -> Typed:
        """The likely columns, by field."""
        found = propose_columns(question, self.by_role[0], next(iter(self.by_role[1:]), None))
        if self.has_the_baseline and self.previews[1:]:
            ours, other = (propose_columns("evaluate", each, None) for each in self.previews)
            found = ours | {name: found[name] for name in ("id", TRUTH_ID.name) if name in found}
            found |= {"baseline": other.get("pred", []), "baseline_score": other.get("score", [])}
        if theirs := found.get(TRUTH_ID.name):
            found["id"], found[TRUTH_ID.name] = [found["id"], theirs][self._order]
        return found

    @property
    def sheets(self) -> list[str]:
        """The choices of the field `sheet`, or of `table`."""
        read = self.previews[:1] if self.is_a_join else self.previews
        return [name for each in read for name in each.sheets]

    @property
    def idle_options(self) -> set[str]:
        """Those about reading that these files have no use for."""
        formats = [format_of(file).options for file in self.files]
        idle = set(READING).difference(*formats)
        idle |= {each.name for each in opt.OF_A_BASELINE_FILE}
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
        workbooks = [
            each for each in zip(self.files, self.previews, strict=False) if each[1].sheets
        ]
        for file, preview in workbooks if len(workbooks) == 1 else ():
            found = _part_shown(file, preview) | found
        return found

    def _joined(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        answers, truths = self.files[self._order]
        apart = {*_OF_THE_SECOND, *_OF_THE_SECOND.values()}
        found = {"data": replace(answers, has_the_truth=False)}
        found |= {name: value for name, value in keywords.items() if name not in apart}
        ours, theirs = [*map(self._read_with, self.files, self.previews)][self._order]
        # Unless it is told otherwise, the library reads the truths as it reads the answers.
        usual = dict.fromkeys(("sheet", "table"), self.by_role[1].sheet) | {"encoding": "utf-8"}
        theirs = {n: usual[n] for n in ours if n in format_of(truths).options} | theirs
        side = "baseline" if self.has_the_baseline else "truth"
        theirs = {"file": replace(truths, has_the_truth=not self.has_the_baseline), **theirs}
        more = ours | {f"{side}_{name}": value for name, value in theirs.items() if value}
        if second := parse_form({TRUTH_ID.name: TRUTH_ID}, self.typed):
            more["id"] = self._paired(keywords.get("id", []), second[TRUTH_ID.name])
        return found | more

    def _read_with(self, file: File, preview: Preview) -> dict[str, Any]:
        """The file's own encoding and sheet, where it needs them."""
        typed = reading_keywords(self.typed, file)
        own = {name: typed[name] for name in _OF_THE_SECOND.values() if name in typed}
        return own | _part_shown(file, preview)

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
