"""The join of large text and Parquet files, which spills to disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from fourfold.data.aggregation import (
    check_whole_columns,
    ledger_entry,
    read_files,
    refuse_copies,
    refuse_given_twice,
)
from fourfold.data.cells.numbers import BadCell
from fourfold.data.file import File, files_of
from fourfold.data.header import Header
from fourfold.data.joining import ids
from fourfold.data.joining.ids import JoinInput, Unmatched
from fourfold.data.readers.scan import Scan, may_have_totals, read_columns
from fourfold.data.request import NUMBERS, Request
from fourfold.data.rows import Rows, has_scores, on_the_threshold
from fourfold.data.sources.formats import open_source
from fourfold.data.sources.impostors import refuse_impostor
from fourfold.data.workspace import Workspace
from fourfold.errors import InputError
from fourfold.stats.threads import cores

_MEMORY = 1_250_000_000
# Scores come back whole, and DuckDB cannot spill the lists that carry them.
_FOR_EACH_SCORE = 24
_BOTH, _ANSWERS, _TRUTHS, _BLANK = range(4)


class _NeedsMemoryJoin(Exception):
    """A file needs the reading that knows its lines."""


@dataclass(frozen=True)
class _JoinSide:
    # Its columns are named after their roles.
    query: str
    # By role: the name of its column, and whether that is stored as a number.
    names: Mapping[str, str]
    numeric: frozenset[str]
    files: list[dict[str, Any]]
    scans: list[Scan]

    @property
    def size(self) -> int:
        return sum(file["rows"] for file in self.files)

    @property
    def types(self) -> tuple[object, ...]:
        return self.numeric, self.scans[0].restores, self.scans[0].narrow

    def leave_out_blank_rows(self) -> None:
        for file, scan in zip(self.files, self.scans, strict=True):
            file["rows"] = scan.count()


def join_in_duckdb(pair: JoinInput) -> Rows | None:
    files, [truth_file] = files_of(pair.answers), files_of(pair.truths)
    request, sources = pair.request, pair.names
    refuse_given_twice(files)
    with Workspace(truth_file.name) as workspace:
        database = workspace.database
        database.execute(f"SET threads = {min(cores(), 8)}; SET preserve_insertion_order = false")
        database.execute(f"SET memory_limit = '{_MEMORY}B'")
        try:
            truths = _open_side([truth_file], ids.of_the_truth(request), workspace)
            answers = _open_side(files, ids.of_the_answers(request, truths.names), workspace)
            refuse_copies(files, answers.files)
            return _joined(database, answers, truths, request, sources)
        except duckdb.InterruptException:
            raise
        except duckdb.OutOfMemoryException:
            raise truth_file.out_of_memory() from None
        except (duckdb.Error, BadCell, _NeedsMemoryJoin, OSError, UnicodeError):
            pass
    # Without the ids, a fault in a file is found and placed at little cost.
    found = read_files([truth_file], _without_ids(ids.of_the_truth(request)))
    read_files(files, _without_ids(ids.of_the_answers(request, found.names)))
    return None


def _without_ids(request: Request) -> Request:
    roles = ids.id_roles(request)
    columns = {role: name for role, name in request.columns.items() if role not in roles}
    return replace(request, columns=columns)


def _open_side(files: Sequence[File], request: Request, workspace: Workspace) -> _JoinSide:
    parts: list[_JoinSide] = []
    for file in files:
        parts.append(_open_file(file, request, workspace))
        if parts[-1].types != parts[0].types:
            raise _NeedsMemoryJoin
        request = replace(request, columns=parts[0].names)
    query = " UNION ALL BY NAME ".join(part.query for part in parts)
    details, scans = [part.files[0] for part in parts], [part.scans[0] for part in parts]
    return replace(parts[0], query=f"({query})", files=details, scans=scans)


def _open_file(file: File, request: Request, workspace: Workspace) -> _JoinSide:
    source = open_source(file, request, workspace)
    try:
        scan, header = source.scan(), source.header
    except InputError:
        refuse_impostor(file)
        raise
    if scan is None or may_have_totals(scan, header):
        raise _NeedsMemoryJoin
    keys = ids.id_roles(request)
    cells = (
        f'{_key(scan, at) if role in keys else scan.value(role, at)} AS "{role}"'
        for role, at in header.positions.items()
    )
    numeric = frozenset(
        r for r, at in header.positions.items() if r in NUMBERS and at in scan.floats
    )
    rows = scan.size or scan.count()
    return _JoinSide(
        f"SELECT {', '.join(cells)}, {scan.filled} AS filled FROM {scan.relation}",
        header.picked,
        numeric,
        [{**ledger_entry(file, rows), **source.details}],
        [scan],
    )


def _key(scan: Scan, position: int) -> str:
    """SQL for the id as `ids.id_of` gives it. Most cells skip the regular expression."""
    cell = scan.cells[position]
    cell = f"nullif({cell}, 'nan')" if position in scan.floats else cell
    plain = rf"regexp_replace(trim({cell}, ' '), '{ids.ZERO_DECIMALS}', '\1')"
    odd = f"contains({cell}, ' ') OR contains({cell}, '.') OR {cell} = ''"
    return f"CASE WHEN {odd} THEN nullif({plain}, '') ELSE {cell} END"


def _joined(
    database: DuckDBPyConnection,
    answers: _JoinSide,
    truths: _JoinSide,
    request: Request,
    sources: tuple[str, str],
) -> Rows:
    roles = ids.id_roles(request)
    if any(answers.scans[0].restores.get(r) != truths.scans[0].restores.get(r) for r in roles):
        raise _NeedsMemoryJoin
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
                raise ids.repeated_id_error(key, name)
        raise _NeedsMemoryJoin
    unmatched = []
    for side, name in zip((_ANSWERS, _TRUTHS), sources, strict=True):
        alone = f"FROM joined WHERE side = {side} AND {keyed}"
        first = _fetch(database, f"SELECT {keys} {alone} ORDER BY ALL LIMIT {ids.FIRST_UNMATCHED}")
        unmatched.append(Unmatched(name, _fetch(database, f"SELECT count(*) {alone}")[0][0], first))
    ids.check_matches(matched, unmatched, request)
    if has_scores(answers.names):
        room = _MEMORY + _FOR_EACH_SCORE * answers.size * len(NUMBERS.among(answers.names))
        database.execute(f"SET memory_limit = '{room}B'")
    parts = [
        _read(database, side, present, request)
        for side, present in {
            _BOTH: (truths, answers),
            _ANSWERS: (answers,),
            _TRUTHS: (truths,),
        }.items()
        if side == _BOTH or side in sizes
    ]
    return check_whole_columns(
        ids.assemble_rows(parts, answers.names, truths.names, answers.files, truths.files), request
    )


def _fetch(database: DuckDBPyConnection, query: str) -> list[Any]:
    return database.execute(query).fetchall()


def _make_table(
    database: DuckDBPyConnection, answers: _JoinSide, truths: _JoinSide, roles: list[str]
) -> None:
    """Create the table `joined`. It keeps an id only where that matches none."""
    side = f"if(t.filled ISNULL, {_ANSWERS}, if(a.filled ISNULL, {_TRUTHS}, {_BOTH}))"
    side = f"if(coalesce(a.filled, t.filled), {side}, {_BLANK})"
    selection = [f"CAST({side} AS TINYINT) AS side"]
    selection += [f'if(side = {_BOTH}, NULL, coalesce(a."{r}", t."{r}")) AS "{r}"' for r in roles]
    for alias, source in (("a", answers), ("t", truths)):
        selection += [f'{alias}."{role}"' for role in source.names if role not in roles]
    equal = " AND ".join(f'a."{role}" = t."{role}"' for role in roles)
    # The limit stops a column that is no id from pairing every row with every other.
    database.execute(
        f"CREATE TEMP TABLE joined AS SELECT {', '.join(selection)} "
        f"FROM {answers.query} a FULL JOIN {truths.query} t ON {equal} "
        f"LIMIT {answers.size + truths.size + 1}"
    )


def _read(
    database: DuckDBPyConnection, side: int, present: Sequence[_JoinSide], request: Request
) -> Rows:
    keys = ids.id_roles(request)
    names = {r: name for each in present for r, name in each.names.items() if r not in keys}
    header = Header(list(names.values()), {role: at for at, role in enumerate(names)})
    cells = [f'"{role}"' for role in names]
    numbers = {at: cells[at] for at, r in enumerate(names) if any(r in c.numeric for c in present)}
    scan = Scan(database, f"(FROM joined WHERE side = {side})", cells, numbers)
    rows = read_columns(scan, header, request)
    for each in present:
        each.scans[0].restore_types(rows)
    return on_the_threshold(rows, request)
