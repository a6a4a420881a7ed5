"""A look at an upload, for a client that offers its columns and labels to choose from."""

from collections.abc import Mapping
from typing import Any

from fourfold.data import preview as summary
from fourfold.data.file import File
from fourfold.data.loading import gathered
from fourfold.data.preview import (
    Column,
    Label,
    Preview,
    unpacked_size,
)
from fourfold.data.proposals import likely_question, propose_columns
from fourfold.data.request import LabelRules, Reading
from fourfold.data.sources.formats import format_of, reading_options
from fourfold.options.settings import settings_of
from fourfold.stats.registry import COUNT_METRICS

__all__ = [
    "COUNT_METRICS",
    "Column",
    "File",
    "Label",
    "Preview",
    "format_of",
    "likely_question",
    "meanings",
    "preview",
    "propose_columns",
    "reading_options",
    "unpacked_size",
]


def preview(file: File, keywords: Mapping[str, Any], cells: int, columns: int) -> Preview:
    """`keywords` are those about reading. Past that many cells or columns, it is refused."""
    return summary.preview(file, gathered(Reading, settings_of(keywords)), cells, columns)


def meanings(
    columns: Mapping[str, Column], keywords: Mapping[str, Any]
) -> Mapping[str, Mapping[str, str]]:
    """By role, what each label would be taken for under these keywords."""
    return summary.meanings(columns, gathered(LabelRules, settings_of(keywords)))
