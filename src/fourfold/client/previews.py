"""A look at an upload, for a client that offers its columns and labels to choose from."""

from collections.abc import Mapping
from typing import Any

from fourfold.data import preview as summary
from fourfold.data.file import File
from fourfold.data.header import CONVENTIONAL, COUNT_NAMES
from fourfold.data.loading import gathered
from fourfold.data.preview import (
    Column,
    Label,
    Preview,
    is_doubtful_truth,
    plain_count,
    unpacked_size,
)
from fourfold.data.request import LabelRules, Reading
from fourfold.data.sources.formats import format_of, reading_options
from fourfold.data.unused.names import names_a_count
from fourfold.options.settings import settings_of
from fourfold.stats.registry import COUNT_METRICS

__all__ = [
    "CONVENTIONAL",
    "COUNT_METRICS",
    "COUNT_NAMES",
    "Column",
    "File",
    "Label",
    "Preview",
    "format_of",
    "is_doubtful_truth",
    "meanings",
    "names_a_count",
    "plain_count",
    "preview",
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
