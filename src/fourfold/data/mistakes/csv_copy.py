"""DuckDB's writer of CSV, used only where Python's would write the same bytes."""

from pathlib import Path

from fourfold.data.row_tables import QueryTable
from fourfold.data.workspace import literal

# The rules of `text.inert`, in DuckDB's dialect. Cells with controls are left to Python.
_CONTROLS = (
    r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}\x{fffe}\x{ffff}\x{202a}-\x{202e}\x{2066}-\x{2069}"
)
_SPACE, _SIGNS = r"\t\n\r\p{Z}", r"=+\-@＝＋－＠"
_FORMULA = f"^[{_SPACE}]*[{_SIGNS}]"
_HARMLESS = (
    rf"[{_SPACE}]*([+-][\p{{Nd}}.,][\p{{Nd}}.,{_SPACE}']*([eE][+-]?\p{{Nd}}+)?[{_SPACE}]*%?|[+/-]+)"
    f"[{_SPACE}]*"
)


def copy_as_csv(table: QueryTable, delimiter: str) -> Path | None:
    """A temporary file of the rows, without a header. None if Python must spell some cell."""
    import duckdb

    if any(kind.id != "varchar" for kind in table.workspace.database.sql(table.sql).types):
        return None
    cells = [f"c{at}" for at in range(len(table.names))]
    # One search of the whole line spares nearly every row a search of each of its cells.
    odd = rf'{_CONTROLS}"\r\n{delimiter}'
    plain = f"([^{odd}{_SPACE}{_SIGNS}][^{odd}]*|-[0-9][0-9.]*([eE][+-]?[0-9]+)?)?"
    between = literal(delimiter)
    is_plain = f"regexp_full_match(line, {literal(f'{plain}({delimiter}{plain})*')})"
    is_split = " OR ".join(f"contains({cell}, {between})" for cell in cells)
    texts = ", ".join(f"coalesce({cell}, '')" for cell in cells)
    escaped = f"list_transform([{texts}], lambda cell: {_escaped('cell', delimiter)})"
    line = (
        f"CASE WHEN {is_plain} AND ({is_split}) IS NOT TRUE THEN line "
        f"WHEN regexp_matches(line, '[{_CONTROLS}]') THEN error('control character') "
        f"ELSE array_to_string({escaped}, {between}) END"
    )
    lines = f"SELECT *, concat({f', {between}, '.join(cells)}) AS line FROM ({table.unsorted})"
    # Whole lines take less room to sort than their cells.
    rows = f"SELECT {line} FROM ({lines}) {table.order or ''}"
    path = table.workspace.new_path()
    # Left to quote, DuckDB would also quote empty cells and those with a #.
    options = r"FORMAT csv, HEADER false, QUOTE '', ESCAPE '', NEW_LINE '\r\n'"
    try:
        table.run(f"COPY ({rows}) TO {literal(str(path))} ({options})")
    except duckdb.InvalidInputException:
        return None
    return path


def _escaped(cell: str, delimiter: str) -> str:
    """SQL for the cell as it is written: never a formula, and in quotes if it needs them."""
    acts = (
        f"regexp_matches({cell}, {literal(_FORMULA)}) "
        f"AND NOT regexp_full_match({cell}, {literal(_HARMLESS)})"
    )
    text = f"if({acts}, '''' || {cell}, {cell})"
    needs_quotes = rf"""regexp_matches({cell}, '["\r\n{delimiter}]')"""
    return f"""if({needs_quotes}, '"' || replace({text}, '"', '""') || '"', {text})"""
