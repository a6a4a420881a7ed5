"""A table or view of a DuckDB file, which is read as a frame: DuckDB groups its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from fourfold.data.file import File
from fourfold.data.request import Request
from fourfold.data.rows import Rows
from fourfold.data.sources import tables
from fourfold.data.sources.frame import FrameSource
from fourfold.data.sources.source import Format, Source
from fourfold.data.workspace import OFFLINE, Workspace
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.progress import progress

# With no folder of its own, DuckDB would spill beside the file.
_SEALED: dict[str, Any] = OFFLINE | {"temp_directory": "", "enable_external_access": False}
_CATALOGUE = """SELECT schema_name, table_name, list(column_name) FROM system.main.duckdb_columns()
WHERE NOT internal GROUP BY 1, 2 ORDER BY 1, 2"""


class DuckDBSource(FrameSource):
    def __init__(self, file: File, request: Request, workspace: Workspace) -> None:
        database = workspace.enter_context(_connect(file))
        places, catalogue = {}, {}
        for schema, table, columns in database.execute(_CATALOGUE).fetchall():
            name = table if schema == "main" else f"{schema}.{table}"
            places[name], catalogue[name] = map(tables.identifier, (schema, table)), columns
        table = tables.chosen_table(file, catalogue, request)
        relation = database.sql(f"FROM {'.'.join(places[table])}")
        super().__init__(relation, request, workspace, file.name)
        self.sheets, self.sheet = list(catalogue), table

    def aggregate(self) -> Rows:
        with progress(self._name, lambda: None):
            rows = super().aggregate()
        rows.files = [{"table": self.sheet}]
        return rows

    def order_of(self, role: str, spellings: Sequence[str]) -> list[str]:
        return Source.order_of(self, role, spellings)

    def for_preview(self) -> Source:
        return self


@contextmanager
def _connect(file: File) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that reads this file and no other. In the block, its errors are refusals."""
    with file.open() as stream:
        # DuckDB would open some other formats with an extension.
        if stream.read(12)[8:] != b"DUCK":
            raise file.damaged("DuckDB")
    try:
        with (
            file.path_for_duckdb() as path,
            duckdb.connect(path, read_only=True, config=_SEALED) as database,
            tables.time_limit(file, database.interrupt),
        ):
            database.execute("SET enable_progress_bar = false")
            yield database
    except duckdb.PermissionException:
        message = _(
            "In {file}, this view reads other files, which fourfold does not allow. Save its rows "
            "as a table, or name those files."
        )
        raise InputError(message, "unreadable_file", file=file.name) from None
    except duckdb.OutOfMemoryException:
        raise file.out_of_memory() from None
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConnectionException) or "set lock" in str(error):
            message = _("{file} is open in another connection or program. Close it there first.")
            raise InputError(message, "unreadable_file", file=file.name) from None
        raise tables.unreadable(file, error) from None
    except RuntimeError as error:
        # On Ctrl-C, DuckDB raises a bare RuntimeError that only its text identifies.
        if "interrupt" in str(error).lower():
            raise KeyboardInterrupt from None
        raise


FORMAT = Format("duckdb", DuckDBSource, tables.OPTIONS)
