"""A look at an upload, for a client that offers its columns and labels to choose from."""

from collections.abc import Mapping
from typing import Any

from fourfold.api.loading import gathered
from fourfold.options.checking import settings_of
from fourfold.sources.dispatch import READING_OPTIONS
from fourfold.sources.file import File
from fourfold.sources.glimpse import summary
from fourfold.sources.glimpse.doubtful_columns import is_doubtful_truth, plain_count
from fourfold.sources.glimpse.summary import Column, Glimpse, Label
from fourfold.sources.glimpse.unpacking import unpacked_size
from fourfold.sources.header import CONVENTIONAL, COUNT_NAMES
from fourfold.sources.request import LabelRules, Reading
from fourfold.sources.unused.names import names_a_count
from fourfold.stats.registry import COUNT_METRICS

__all__ = [
    "CONVENTIONAL",
    "COUNT_METRICS",
    "COUNT_NAMES",
    "READING_OPTIONS",
    "Column",
    "File",
    "Glimpse",
    "Label",
    "glimpse",
    "is_doubtful_truth",
    "meanings",
    "names_a_count",
    "plain_count",
    "unpacked_size",
]


def glimpse(file: File, keywords: Mapping[str, Any], cells: int, columns: int) -> Glimpse:
    """`keywords` are those about reading. Past that many cells or columns, it is refused."""
    return summary.glimpse(file, gathered(Reading, settings_of(keywords)), cells, columns)


def meanings(
    columns: Mapping[str, Column], keywords: Mapping[str, Any]
) -> Mapping[str, Mapping[str, str]]:
    """By role, what each label would be taken for under these keywords."""
    return summary.meanings(columns, gathered(LabelRules, settings_of(keywords)))
