"""The join of large text and Parquet files, which spills to disk."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import duckdb

from fourfold.data.cells.numbers import BadCell
from fourfold.data.cells.stored import Restore, respell
from fourfold.data.database import Connection, connect
from fourfold.data.file import File
from fourfold.data.header import Header
from fourfold.data.joining import ids
from fourfold.data.joining.ids import Unmatched
from fourfold.data.readers.delimited import guarded_scan
from fourfold.data.readers.duck import Scan, may_have_totals, read_columns
from fourfold.data.readers.parquet import parquet_scan
from fourfold.data.request import NUMBERS, Request
from fourfold.data.rows import Rows, has_scores, on_the_threshold
from fourfold.data.several_files import read_files, refuse_copies, refuse_given_twice, settle
from fourfold.stats.threads import cores

_MEMORY = 1_250_000_000
# Scores come back whole, and DuckDB cannot spill the lists that carry them.
_FOR_EACH_SCORE = 24
_BOTH, _ANSWERS, _TRUTHS, _BLANK = range(4)


class _Irregular(Exception):
    """A file needs the reading that knows its lines."""


@dataclass(frozen=True)
class _Columns:
    """The wanted columns of a source, and how they are stored."""

    names: Mapping[str, str]
    numeric: frozenset[str]
    restores: Mapping[str, Restore]
    narrow: Mapping[str, Any]

    @property
    def types(self) -> tuple[object, ...]:
        return self.numeric, self.restores, self.narrow


@dataclass(frozen=True)
class _Source:
    # Its columns are named after their roles.
    query: str
    columns: _Columns
    files: list[dict[str, Any]]
    scans: list[Scan]

    @property
    def size(self) -> int:
        return sum(file["rows"] for file in self.files)

    def leave_out_blank_rows(self) -> None:
        for file, scan in zip(self.files, self.scans, strict=True):
            file["rows"] = scan.count()


def join_files(
    files: Sequence[File], truth_file: File, request: Request, sources: tuple[str, str]
) -> Rows | None:
    """None if the files need to be joined in memory."""
    refuse_given_twice(files)
    with connect(truth_file) as database, ExitStack() as stack:
        database.execute(f"SET threads = {min(cores(), 8)}; SET preserve_insertion_order = false")
        database.execute(f"SET memory_limit = '{_MEMORY}B'")
        try:
            truths = _source(database, stack, [truth_file], ids.of_the_truth(request))
            wanted = ids.of_the_answers(request, truths.columns.names)
            answers = _source(database, stack, files, wanted)
            refuse_copies(files, answers.files)
            return _joined(database, answers, truths, request, sources)
        except duckdb.InterruptException:
            raise
        except duckdb.OutOfMemoryException:
            raise truth_file.out_of_memory() from None
        except (duckdb.Error, BadCell, _Irregular, OSError, UnicodeError):
            pass
    # Without the ids, a fault in a file is found and placed at little cost.
    found = read_files([truth_file], _without_ids(ids.of_the_truth(request)))
    read_files(files, _without_ids(ids.of_the_answers(request, found.names)))
    return None


def _without_ids(request: Request) -> Request:
    roles = ids.id_roles(request)
    columns = {role: name for role, name in request.columns.items() if role not in roles}
    return replace(request, columns=columns)


def _source(
    database: Connection, stack: ExitStack, files: Sequence[File], request: Request
) -> _Source:
    parts: list[_Source] = []
    for file in files:
        parts.append(_opened(database, stack, file, request))
        if parts[-1].columns.types != parts[0].columns.types:
            raise _Irregular
        request = replace(request, columns=parts[0].columns.names)
    query = " UNION ALL BY NAME ".join(part.query for part in parts)
    details, scans = [part.files[0] for part in parts], [part.scans[0] for part in parts]
    return _Source(f"({query})", parts[0].columns, details, scans)


def _opened(database: Connection, stack: ExitStack, file: File, request: Request) -> _Source:
    details: dict[str, Any] = {}
    restores: Mapping[str, Restore] = {}
    narrow: Mapping[str, Any] = {}
    if file.format == "parquet":
        path = stack.enter_context(file.under_a_plain_name())
        scan, header, restores, narrow = parquet_scan(database, path, file, request)
        if may_have_totals(scan, header):
            raise _Irregular
    elif found := stack.enter_context(guarded_scan(database, file, request)):
        scan, header, details = found
    else:
        raise _Irregular
    keys = ids.id_roles(request)
    cells = (
        f'{_key(scan, at) if role in keys else scan.value(role, at)} AS "{role}"'
        for role, at in header.positions.items()
    )
    numeric = frozenset(
        r for r, at in header.positions.items() if r in NUMBERS and at in scan.floats
    )
    rows = scan.size or scan.count()
    return _Source(
        f"SELECT {', '.join(cells)}, {scan.filled} AS filled FROM {scan.relation}",
        _Columns(header.picked, numeric, restores, narrow),
        [{"path": file.given, "format": file.format, "rows": rows} | details],
        [scan],
    )


def _key(scan: Scan, position: int) -> str:
    """As `ids.id_of` has it, with the search kept for the few that may need it."""
    cell = scan.cells[position]
    cell = f"nullif({cell}, 'nan')" if position in scan.floats else cell
    plain = rf"regexp_replace(trim({cell}, ' '), '{ids.ZERO_DECIMALS}', '\1')"
    odd = f"contains({cell}, ' ') OR contains({cell}, '.') OR {cell} = ''"
    return f"CASE WHEN {odd} THEN nullif({plain}, '') ELSE {cell} END"


def _joined(
    database: Connection,
    answers: _Source,
    truths: _Source,
    request: Request,
    sources: tuple[str, str],
) -> Rows:
    roles = ids.id_roles(request)
    if any(answers.columns.restores.get(r) != truths.columns.restores.get(r) for r in roles):
        raise _Irregular
    _make_table(database, answers, truths, roles)
    sizes = dict(database.execute("SELECT side, count(*) FROM joined GROUP BY ALL").fetchall())
    for source in (answers, truths) if _BLANK in sizes else ():
        source.leave_out_blank_rows()
    matched, keys = sizes.get(_BOTH, 0), ", ".join(f'"{role}"' for role in roles)
    keyed = " AND ".join(f'"{role}" NOTNULL' for role in roles)
    repeats = f"GROUP BY {keys} HAVING count(*) > 1 ORDER BY {keys} LIMIT 1"
    # An id that is repeated and matched gives more rows than one of the sources has.
    sound = all(
        matched + sizes.get(side, 0) == source.size
        for side, source in ((_ANSWERS, answers), (_TRUTHS, truths))
    ) and not _fetch(database, f"SELECT 1 FROM joined WHERE side != {_BOTH} AND {keyed} {repeats}")
    if not sound:
        for source, name in zip((answers, truths), sources, strict=True):
            for key in _fetch(
                database, f"SELECT {keys} FROM {source.query} WHERE {keyed} {repeats}"
            ):
                raise ids.repeated_id(key, name)
        raise _Irregular
    unmatched = []
    for side, name in zip((_ANSWERS, _TRUTHS), sources, strict=True):
        alone = f"FROM joined WHERE side = {side} AND {keyed}"
        first = _fetch(database, f"SELECT {keys} {alone} ORDER BY ALL LIMIT {ids.FIRST_UNMATCHED}")
        unmatched.append(Unmatched(name, _fetch(database, f"SELECT count(*) {alone}")[0][0], first))
    ids.check_matches(matched, unmatched, request)
    if has_scores(answers.columns.names):
        room = _MEMORY + _FOR_EACH_SCORE * answers.size * len(NUMBERS.among(answers.columns.names))
        database.execute(f"SET memory_limit = '{room}B'")
    parts = [
        _read(database, side, [source.columns for source in present], request)
        for side, present in {
            _BOTH: (truths, answers),
            _ANSWERS: (answers,),
            _TRUTHS: (truths,),
        }.items()
        if side == _BOTH or side in sizes
    ]
    return settle(ids.assembled(parts, truths.columns.names, answers.files, truths.files), request)


def _fetch(database: Connection, query: str) -> list[Any]:
    return database.execute(query).fetchall()


def _make_table(database: Connection, answers: _Source, truths: _Source, roles: list[str]) -> None:
    """An id is kept only where it matches none."""
    side = f"if(t.filled ISNULL, {_ANSWERS}, if(a.filled ISNULL, {_TRUTHS}, {_BOTH}))"
    side = f"if(coalesce(a.filled, t.filled), {side}, {_BLANK})"
    selection = [f"CAST({side} AS TINYINT) AS side"]
    selection += [f'if(side = {_BOTH}, NULL, coalesce(a."{r}", t."{r}")) AS "{r}"' for r in roles]
    for alias, source in (("a", answers), ("t", truths)):
        selection += [f'{alias}."{role}"' for role in source.columns.names if role not in roles]
    equal = " AND ".join(f'a."{role}" = t."{role}"' for role in roles)
    # The limit stops a column that is no id from pairing every row with every other.
    database.execute(
        f"CREATE TEMP TABLE joined AS SELECT {', '.join(selection)} "
        f"FROM {answers.query} a FULL JOIN {truths.query} t ON {equal} "
        f"LIMIT {answers.size + truths.size + 1}"
    )


def _read(database: Connection, side: int, present: list[_Columns], request: Request) -> Rows:
    keys = ids.id_roles(request)
    names = {r: name for each in present for r, name in each.names.items() if r not in keys}
    header = Header(list(names.values()), {role: at for at, role in enumerate(names)})
    cells = [f'"{role}"' for role in names]
    numbers = {at: cells[at] for at, r in enumerate(names) if any(r in c.numeric for c in present)}
    scan = Scan(database, f"(FROM joined WHERE side = {side})", cells, numbers)
    rows = read_columns(scan, header, request)
    for each in present:
        respell(rows.text, each.restores)
        rows.narrow = {**rows.narrow, **each.narrow}
    return on_the_threshold(rows, request)
