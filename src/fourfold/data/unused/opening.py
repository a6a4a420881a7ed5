"""Any source as a `Table`, under the header that its reading found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from fourfold.data.file import File
from fourfold.data.one_source import files_of
from fourfold.data.readers.arrays import as_array
from fourfold.data.request import Match, Request
from fourfold.data.unused.table import Part, Table, lines_part
from fourfold.text import spell

if TYPE_CHECKING:
    from fourfold.data.unused.in_duckdb import Scans


def table_of(data: Any, matches: Sequence[Match], stack: ExitStack) -> Table:
    """`matches` are the headers that were found in it. `stack` closes whatever gets opened."""
    if not matches:
        return Table([], list)
    names = _distinct(name for match in matches for name in match.names)
    if not (files := files_of(data)):
        return _in_memory(data, names)
    request = matches[0].request
    if "tp" not in matches[0].picked:
        request = replace(request, columns=matches[0].picked, answers=())
    request = replace(request, matches=None)

    @cache
    def scans() -> "Scans":
        from fourfold.data.unused.in_duckdb import Scans

        return Scans(files, request, stack)

    def part(file: File) -> Part:
        return (
            scans().part(file)
            if file.format in ("parquet", "json")
            else _part(file, request, stack)
        )

    in_duckdb = all(file.format in ("delimited", "parquet", "json") for file in files)
    return Table(names, lambda: [*map(part, files)], lambda: scans() if in_duckdb else None)


def _distinct(names: Iterable[str]) -> list[str]:
    """Those that start with a null stand for arrays."""
    return [name for name in dict.fromkeys(map(str.strip, names)) if not name.startswith("\0")]


def _in_memory(data: Any, names: list[str]) -> Table:
    from fourfold.data.unused.in_frames import Frame, as_frame

    if not isinstance(data, Mapping | list | tuple) and (frame := as_frame(data)) is not None:
        found = Frame(frame)
        return Table(_distinct(found.names), lambda: [found.part()], lambda: found)

    def parts() -> list[Part]:
        from fourfold.data.readers.frames import wrapped

        return [_of_columns(wrapped(data))]

    return Table(names, parts)


def _of_columns(columns: Mapping[Any, Any]) -> Part:
    values = list(columns.values())

    def cells(at: int, most: int | None) -> Iterator[str]:
        try:
            return map(spell, as_array("data", values[at])[:most])
        except ValueError:  # it does not hold a plain value for each case
            return iter(())

    def records(positions: Sequence[int], most: int | None) -> Iterable[Sequence[str]]:
        return zip(*(cells(at, most) for at in positions), strict=False)

    return Part([*map(str, columns)], records)


def _part(file: File, request: Request, stack: ExitStack) -> Part:
    # Each reader loads its own library.
    if file.format == "delimited":
        from fourfold.data.readers.delimited import delimited_cases

        header, lines = stack.enter_context(delimited_cases(file, request))
        return lines_part(header.names, lines)
    if file.format == "workbook":
        from fourfold.data.readers.workbook import sheet_cases

        header, rows = sheet_cases(file, request)
        return lines_part(header.names, lambda: (cells for cells, _values in rows()))
    if file.format == "arrow":
        from fourfold.data.readers.column_files import arrow_table
        from fourfold.data.unused.in_frames import Frame, as_frame

        return Frame(as_frame(arrow_table(file))).part()
    if file.format == "npz":
        from fourfold.data.readers.column_files import npz_columns

        return _of_columns(npz_columns(file))
    from fourfold.data.readers.statistical import labelled_columns

    return _of_columns(labelled_columns(file, request))
