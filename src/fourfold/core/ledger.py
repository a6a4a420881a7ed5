"""The account of every row that was read. These records are the JSON's `input` as they stand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any


@dataclass(frozen=True)
class LeftOut:
    missing_truth: int
    missing_prediction: int
    indeterminate: int
    late_labels: Annotated[int, "In the last periods, whose labels are taken to be late."] = 0
    too_recent: Annotated[int, "Younger than --mature-after. They count as alerts only."] = 0


@dataclass(frozen=True)
class Account:
    """rows = used + all of left_out."""

    rows: int
    used: int
    left_out: LeftOut
    doubtful_truths: Annotated[int, "Those of missing_truth that are labelled inconclusive."] = (
        field(default=0, kw_only=True)
    )

    @property
    def lost(self) -> int:
        return self.rows - self.used


@dataclass(frozen=True)
class FileRead:
    path: str
    format: str
    rows: int
    delimiter: str | None = None
    sheet: str | None = None
    skipped_lines: int | None = None
    empty_rows: Annotated[int, "In a sheet: rows that are empty."] = 0
    hidden_rows: Annotated[int, "Among the rows read: those hidden or filtered out."] = 0
    hidden_sheet: bool = False
    note_lines: Annotated[int, "Lines of notes under the table, which were skipped."] = 0
    records: Annotated[str | None, "In a JSON document: where the records were found."] = None
    table: Annotated[str | None, "In a database: the table or view."] = None


@dataclass(frozen=True)
class Join:
    """The truth came from a second source. A row is then a matched pair, or a row of one alone."""

    id: Annotated[tuple[str, ...], "The columns by which rows were matched."]
    matched: int
    columns: Annotated[tuple[str, ...], "The columns that were taken from the truth's source."]
    truth_file: FileRead | None = None
    id_in_answers: Annotated[tuple[str, ...], "Their names beside the answers, if others."] = ()

    @property
    def id_names(self) -> list[tuple[str, ...]]:
        """For each column of the id: its one name, or that of the answers and that of the truth."""
        pairs = zip(self.id_in_answers or self.id, self.id, strict=True)
        return [tuple(dict.fromkeys(pair)) for pair in pairs]


@dataclass(frozen=True)
class RunRead:
    name: str
    rows: int
    id: Annotated[tuple[str, ...], "The columns by which its rows were matched."]
    columns: Annotated[Mapping[str, str], "Its pred and its score."]
    files: tuple[FileRead, ...] = ()
    same_as: Annotated[str | None, "An earlier run that is identical on the shared cases."] = None


@dataclass(frozen=True)
class Runs:
    """Each classifier came from a source of its own. A row is then an id that any source has."""

    matched: Annotated[int, "The ids that every run has."]
    each: tuple[RunRead, ...]


@dataclass(frozen=True)
class Spellings:
    """The spellings of a column of labels, by what each means."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]
    indeterminate: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    @property
    def may_be_tick_boxes(self) -> bool:
        return "" in self.missing and bool(self.positive) and not self.negative


@dataclass(frozen=True)
class PastLimits:
    """The rows whose score is only known to be below or above a limit, such as <0.05."""

    below: int
    above: int
    spellings: tuple[str, ...]


@dataclass(frozen=True)
class Guessed:
    """What no option said, and was taken from the names or the shape of the data."""

    options: Annotated[tuple[str, ...], "Such as count or cluster; `columns` has their names."]
    people: Annotated[int | None, "For a cluster: how many the cases come from."] = None
    question: Annotated[str | None, "The command that the data chose, if none was named."] = None
    numbered: Annotated[bool, "A table had no labels, so its classes are 0, 1 and so on."] = False
    fixed_readers: Annotated[str | None, "A column of readers that the question cannot use."] = None


@dataclass(frozen=True)
class Maturity:
    """Which rows --mature-after took to be old enough for their labels to be in."""

    as_of: Annotated[str, "That of --as-of, or else the last date in the data."]
    until: Annotated[str, "Rows up to this date are old enough."]
    after_as_of: Annotated[int, "Among the others: the rows dated after as_of."] = 0
    undated: Annotated[int, "Among the others: the rows with no date."] = 0


@dataclass(frozen=True)
class Ledger(Account):
    """Whatever depends on the source. rows = used + all of left_out."""

    columns: Annotated[Mapping[str, str | list[str]], "The column that each option stood for."]
    cases: Annotated[Account | None, "The same in cases, when a row stands for several."] = None
    files: tuple[FileRead, ...] = ()
    table_of_counts: bool = False
    long_form: Annotated[bool, "A case had a row for each classifier; those count as one."] = False
    truth_in: Annotated[str | None, "For a printed table: rows or columns."] = None
    join: Join | None = None
    runs: Runs | None = None
    guessed: Guessed | None = None
    maturity: Maturity | None = None
    labels: Mapping[str, Spellings] = field(default_factory=dict)
    censored: Mapping[str, PastLimits] = field(default_factory=dict)
    options: Annotated[Mapping[str, Any], "Those given about labels and reading."] = field(
        default_factory=dict
    )

    @property
    def has_a_baseline(self) -> bool:
        return not self.columns.keys().isdisjoint({"baseline", "baseline_score"})

    @property
    def every_file(self) -> list[FileRead]:
        """With those of the runs and of the truth."""
        of_runs = [file for run in self.runs.each for file in run.files] if self.runs else []
        truths = self.join.truth_file if self.join else None
        return [*self.files, *of_runs, *filter(None, [truths])]
