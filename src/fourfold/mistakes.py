"""From a result back to the rows of its source that it got wrong."""

import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Counts
from fourfold.core.ledger import Ledger
from fourfold.core.paths import expanded
from fourfold.core.results import AddedColumns, Mistaken, MistakesFile
from fourfold.core.settings import Settings
from fourfold.data.file import files_of
from fourfold.data.mistakes.origin import Origin, refuse_unrepeatable
from fourfold.data.mistakes.rereading import MistakeJudge, MistakeListing, list_mistakes
from fourfold.data.mistakes.row_filter import RowFilter
from fourfold.data.mistakes.writing import EXTENSIONS, SHEET_ROWS, too_large_for_excel, write_rows
from fourfold.data.sources.source import Matrix
from fourfold.data.workspace import refusing_a_full_disk
from fourfold.engine.analysis import Analysis
from fourfold.engine.mistakes import ClassMistakes, YesNoMistakes
from fourfold.errors import InputError, option
from fourfold.i18n import _, current_language
from fourfold.interrupts import interruptible
from fourfold.options import table as opt
from fourfold.options.classifiers import slot_named
from fourfold.options.support import SEVERAL_LABELS, require_support
from fourfold.report.long_table import frame_module
from fourfold.report.names import cell_names, side_name
from fourfold.report.saving import (
    all_or_none,
    refuse_overwriting,
    unwritable,
    write_whole,
)
from fourfold.text import printable


def check_ahead(data: Any, keywords: Mapping[str, Any], settings: Settings) -> None:
    """What would stop --mistakes is said before the data are read."""
    truth_file = settings[opt.TRUTH_FILE]
    refuse_unrepeatable(data, truth_file, keywords.values())
    inputs = tuple(file.origin for file in (*files_of(data), *files_of(truth_file)))
    _target(str(settings[opt.MISTAKES]), inputs)


def frame_of_mistakes(analysis: Analysis, backend: str | None) -> Any:
    module = frame_module(backend)
    with refusing_a_full_disk(), _listed(analysis, _source(analysis)[0]) as listing:
        return listing.table.frame(module)


def write_mistakes(analysis: Analysis, path: str | os.PathLike[str]) -> MistakesFile:
    origin, ledger = _source(analysis)
    target = _target(path, analysis.sample.paths)
    extension = target.suffix.lower()
    is_translated = extension == ".xlsx" and current_language() != "en"
    with interruptible(), all_or_none(), ExitStack() as stack:
        with refusing_a_full_disk("mistakes"):
            draft = Path(stack.enter_context(tempfile.TemporaryDirectory()), f"rows{extension}")
            with _listed(analysis, origin, is_translated) as listing:
                hidden = listing.added[: len(listing.added) // 2] if is_translated else ()
                if extension == ".xlsx" and listing.size > SHEET_ROWS:
                    raise too_large_for_excel()
                try:
                    write_rows(listing.table, draft, origin, ledger, hidden)
                except OSError as error:
                    raise unwritable(target, error, "mistakes") from None
        origin.check_unchanged()
        with draft.open("rb") as content:
            write_whole(target, content, analysis.sample.paths, "mistakes")
    return MistakesFile(os.fsdecode(path), listing.size, listing.added)


def _target(path: str | os.PathLike[str], inputs: tuple[Path, ...]) -> Path:
    target = expanded(path)
    if target.suffix.lower() not in EXTENSIONS or "\0" in str(target):
        raise InputError(
            _('The extension of "{path}" must name a format: {extensions}.'),
            "bad_value",
            "mistakes",
            path=printable(target, 300),
            extensions=", ".join(EXTENSIONS),
        )
    refuse_overwriting(target, inputs, "mistakes")
    try:
        target.parent.stat()
    except OSError as error:
        raise unwritable(target, error, "mistakes") from None
    return target


def _source(analysis: Analysis) -> tuple[Origin, Ledger]:
    origin, ledger = analysis.sample.origin, analysis.sample.ledger
    if isinstance(analysis.sample, ClassSample) and analysis.sample.label_sets is not None:
        require_support({SEVERAL_LABELS, "mistakes"})
    is_tallied = origin is not None and isinstance(origin.data, Matrix)
    if ledger is None or ledger.table_of_counts or ledger.truth_in or is_tallied:
        message = _("Counts have no rows to list as mistakes. Give data with a row for each case.")
        raise InputError(message, "idle_option", "mistakes")
    if origin is None:
        message = _("A pickled copy of a result cannot list its mistakes. Use the result itself.")
        raise InputError(message, "idle_option", "mistakes")
    for data in (origin.data, *(run.source for run in origin.request.runs)):
        refuse_unrepeatable(data, origin.truth_file, origin.request.columns.values())
    for side in (side.classifier for side in analysis.sides if not side.classifier.has_answers):
        keyword = slot_named(side.slot).threshold
        message = _("Without a threshold, no score is a mistake. Give one with {option}.")
        raise InputError(message, "missing_option", keyword, option=option(keyword))
    return origin.of_a_run(slot_named(analysis.sides[0].classifier.slot).pred), ledger


def _listed(
    analysis: Analysis, origin: Origin, is_translated: bool = False
) -> AbstractContextManager[MistakeListing]:
    sample = analysis.sample
    judge = (ClassMistakes if isinstance(sample, ClassSample) else YesNoMistakes)(analysis)
    with_unanswered = analysis.of_all is not None and opt.MISSING not in analysis.settings
    row_filter = RowFilter(
        origin,
        sample.codes,
        analysis.slice,
        judge,
        sample.thinning,
        with_unanswered,
        sample.recency,
    )
    return list_mistakes(origin, row_filter, _Translating(judge) if is_translated else judge)


@dataclass(frozen=True)
class _Translating:
    """A judge whose columns, which programs read, are followed by the same in a reader's words."""

    judge: MistakeJudge

    def agrees(self, found: Mistaken) -> bool:
        return self.judge.agrees(found)

    def arranged(self, found: Mistaken) -> tuple[Mistaken, AddedColumns]:
        ordered, added = self.judge.arranged(found)
        cells = cell_names(Counts(tp=1, fp=1, fn=1, tn=1))
        words = {
            "miss": cells["fn"].partition("\n")[0],
            "false_alarm": cells["fp"].partition("\n")[0],
            "no_answer": _("no answer"),
            "neither": _("neither"),
            **{slot: side_name(slot).lower() for slot in ("candidate", "baseline")},
        }

        def worded(kind: str) -> str:
            return words.get(kind) or re.sub(r"(?<= -> )no_answer$", words["no_answer"], kind)

        headings = {"mistake": _("kind of mistake"), "right": _("which is right")}
        return ordered, {**added, **{headings[n]: [*map(worded, added[n])] for n in added}}
