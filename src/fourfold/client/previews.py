"""A look at an upload, for a client that offers its columns and labels to choose from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from fourfold.core.limits import HEADER_SEARCH_LINES
from fourfold.data.file import File
from fourfold.data.label_proposals import NAMING, LabelProposal, Meanings, propose_meanings
from fourfold.data.loading import gathered
from fourfold.data.preview import Column, Label, Preview, preview, unpacked_size
from fourfold.data.proposals import (
    likely_question,
    possible_scores,
    propose_columns,
    with_the_truth,
)
from fourfold.data.request import LabelRules, Reading
from fourfold.data.sources.formats import format_of, reading_options
from fourfold.data.table_preview import TablePreview, preview_table, refuse_four_bare_counts
from fourfold.errors import InputError
from fourfold.options.settings import settings_of
from fourfold.stats.registry import COUNT_METRICS

__all__ = [
    "COUNT_METRICS",
    "NAMING",
    "Column",
    "Contents",
    "File",
    "Label",
    "LabelProposal",
    "Meanings",
    "Preview",
    "TablePreview",
    "contents",
    "format_of",
    "likely_question",
    "meanings",
    "possible_scores",
    "propose_columns",
    "reading_options",
    "unpacked_size",
    "with_the_truth",
]

# In bytes. No larger file is read a second time to look for a table.
_LARGEST_TABLE = 1 << 20
_FEWEST_CASES = 20


class Contents(NamedTuple):
    preview: Preview
    table: TablePreview | None = None


def contents(
    file: File, keywords: Mapping[str, Any], cells: int, columns: int, may_be_a_table: bool
) -> Contents:
    """`keywords` are those about reading. Past that many cells or columns, it is refused."""
    reading = gathered(Reading, settings_of(keywords))
    may_be_a_table &= file.path.stat().st_size <= _LARGEST_TABLE
    try:
        found = preview(file, reading, cells, columns)
    except InputError as error:
        # A printed table need not split into regular rows.
        is_sought = may_be_a_table and error.code != "over_limit"
        if not (table := is_sought and preview_table(file, reading)):
            raise
        return Contents(Preview({}, 0, (), None), table)
    if not may_be_a_table or found.rows >= HEADER_SEARCH_LINES or _has_cases(found):
        return Contents(found)
    refuse_four_bare_counts(found)
    return Contents(found, preview_table(file, replace(reading, sheet=found.sheet)))


def _has_cases(found: Preview) -> bool:
    """Whether it plainly has rows of cases, beside which a table would only be their summary."""
    likely = propose_columns("evaluate", found, None) if found.rows >= _FEWEST_CASES else {}
    return bool(likely.get("truth") and (likely.get("pred") or likely.get("score")))


def meanings(
    columns: Mapping[str, Column], picked: Meanings, keywords: Mapping[str, Any], of_a_table: bool
) -> LabelProposal:
    """What each label would be taken for, under these picks and the keywords that were typed."""
    rules = gathered(LabelRules, settings_of(keywords))
    return propose_meanings(columns, picked, rules, takes_remedies=of_a_table)
