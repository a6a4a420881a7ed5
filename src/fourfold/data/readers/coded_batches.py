"""A scan's rows in their order, as arrays, so that Python never handles a single cell."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import compress

import numpy as np

from fourfold.core.confusion import Array
from fourfold.data.readers.scan import UNSEEN, Scan, code_sql
from fourfold.data.request import NUMBERS
from fourfold.data.rows import Coded, Rows

_FIRST_ROWS, _MOST_SPELLINGS, _BATCH = 20_000, 1_000, 1 << 17


def coded_batches(
    scan: Scan, values: Mapping[str, str], names: dict[str, str], table: str
) -> Iterator[Rows] | None:
    """Batches with an entry for each row. None if a column has too many spellings, such as an id.

    `values` has each role's SQL, which for a number gives a double. DuckDB streams no arrays, so
    the codes wait in a new `table`, which can spill to disk.
    """
    import duckdb

    texts = {role: f"coalesce({sql}, '')" for role, sql in values.items() if role not in NUMBERS}
    # The first rows nearly always have every spelling.
    for limit in (f"LIMIT {_FIRST_ROWS}", ""):
        if (known := _spellings(scan, texts, limit)) is None:
            break
        cells = [
            code_sql(sql, known[role]) if role in known else f"coalesce({sql}, 'nan')"
            for role, sql in values.items()
        ]
        selection = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))
        try:
            query = f"CREATE TEMP TABLE {table} AS SELECT {selection} FROM {scan.relation}"
            [(size,)] = scan.database.execute(query).fetchall()
        except duckdb.Error as error:
            if isinstance(error, duckdb.InterruptException):
                raise
            if UNSEEN not in str(error):
                break
        else:
            return _fetch(scan, table, size, {role: names[role] for role in values}, known)
    return None


def _spellings(scan: Scan, texts: Mapping[str, str], limit: str) -> dict[str, list[str]] | None:
    import duckdb

    if not texts:
        return {}
    some = f"(SELECT {', '.join(texts.values())} FROM {scan.relation} {limit})"
    query = f"SELECT DISTINCT * FROM {some} LIMIT {_MOST_SPELLINGS + 1}"
    with suppress(duckdb.OutOfMemoryException):
        found = scan.database.execute(query).fetchall()
        # A null character would end the query's text.
        if len(found) <= _MOST_SPELLINGS and not any("\0" in "".join(row) for row in found):
            return {
                role: sorted({"", *(row[at] for row in found)}) for at, role in enumerate(texts)
            }
    return None


def _fetch(
    scan: Scan, table: str, size: int, names: dict[str, str], known: Mapping[str, list[str]]
) -> Iterator[Rows]:
    for start in range(0, size, _BATCH):
        query = f"FROM {table} WHERE rowid >= {start} AND rowid < {start + _BATCH}"
        arrays = map(np.asarray, scan.database.execute(query).fetchnumpy().values())
        columns = dict(zip(names, arrays, strict=True))
        text = {role: _used(columns.pop(role), spellings) for role, spellings in known.items()}
        yield Rows(names, text, columns)
    scan.database.execute(f"DROP TABLE {table}")


def _used(codes: Array, spellings: list[str]) -> Coded:
    """The column with only the spellings that it has."""
    is_used = np.bincount(codes, minlength=len(spellings)) > 0
    moved = (is_used.cumsum() - 1).astype(codes.dtype)
    return Coded(moved[codes], list(compress(spellings, is_used)))
