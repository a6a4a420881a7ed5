"""Many small Parquet or JSON Lines files in one scan, since starting one takes longer than each.

Only files that are alike go together. Whatever is amiss is left for each file's own reading to say.
"""

import json
import struct
import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import duckdb

from fourfold.data.cells.arrow_schema import duration_units, pandas_types
from fourfold.data.cells.stored import respell
from fourfold.data.database import connect
from fourfold.data.file import File
from fourfold.data.readers.duck import Place, path_literal, read_scan, row_of
from fourfold.data.readers.json_records import paths_in, read_json
from fourfold.data.readers.parquet import parquet_scan
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.errors import InputError


def read_together(files: Sequence[File], request: Request) -> Rows | None:
    """The files are of one format. None if they must be read apart."""
    try:
        found = (_parquet if files[0].format == "parquet" else _json_lines)(files, request)
    except duckdb.InterruptException:
        raise
    except (
        InputError,
        duckdb.Error,
        OSError,
        ValueError,
        IndexError,
        RecursionError,
        struct.error,
    ):
        return None
    if found is None or found[0].marked or found[0].table is not None:
        return None
    rows, sizes = found
    rows.files = [
        {"path": file.given, "format": file.format, "rows": size}
        for file, size in zip(files, sizes, strict=True)
    ]
    return rows if all(sizes) and sum(sizes) == rows.source_rows else None


def _place(files: Sequence[File], sizes: Sequence[int]) -> Place:
    before = [0, *accumulate(sizes)]
    return lambda row: row_of(files[at := bisect_left(before, row) - 1], row - before[at])


def _parquet(files: Sequence[File], request: Request) -> tuple[Rows, list[int]] | None:
    for file in files:
        str(file.path).encode()  # DuckDB takes no other name
    paths = f"[{', '.join(path_literal(file.path) for file in files)}]"
    with connect(files[0]) as database:
        described = database.execute(
            "SELECT hash([struct_update(s, file_name := '') FOR s IN parquet_schema]), "
            "[s.value FOR s IN parquet_kv_metadata IF s.key = 'ARROW:schema'][1], "
            "parquet_file_metadata[1].file_name, parquet_file_metadata[1].num_rows "
            f"FROM parquet_full_metadata({paths})"
        ).fetchall()
        kinds = {
            (schema, *duration_units(more).items(), *pandas_types(more).items())
            if more
            else (schema,)
            for schema, more, *_rest in described
        }
        if len(kinds) > 1:
            return None
        by_name = {name: size for *_kind, name, size in described}
        sizes = [by_name.get(str(file.path), 0) for file in files]
        scan, header, restores, narrow = parquet_scan(database, files[0].path, files[0], request)
        relation = scan.relation.replace(path_literal(files[0].path), paths, 1)
        scan = replace(scan, relation=relation)
        rows = read_scan(scan, header, request, files[0], _place(files, sizes))
    respell(rows.text, restores)
    return replace(rows, narrow=narrow), sizes


def _json_lines(files: Sequence[File], request: Request) -> tuple[Rows, list[int]] | None:
    fields, sizes = set(), []
    with tempfile.TemporaryDirectory() as folder:
        joined = File("joined.jsonl", Path(folder) / "joined")
        with joined.path.open("wb") as target:
            for file in files:
                lines = [line for line in file.path.read_bytes().split(b"\n") if line.strip()]
                records = json.loads(f"[{b','.join(lines).decode()}]")
                # A lone object may be a whole table.
                if (
                    len(records) < 2
                    or len(records) != len(lines)
                    or {*map(type, records)} != {dict}
                ):
                    return None
                fields.add(frozenset(path for record in records for path in paths_in(record)))
                sizes.append(len(lines))
                target.write(b"\n".join([*lines, b""]))
        if len(fields) > 1:
            return None
        return read_json(joined, request, _place(files, sizes)), sizes
