"""The formats for programs: the document as strict JSON, and the long table as CSV."""

import csv
import io
import json
from functools import cache, lru_cache
from typing import Any

from fourfold.report.document import Records, document
from fourfold.report.long_table import long_table
from fourfold.report.outline import Rendering
from fourfold.text import inert, spell

_NESTED = {dict, list, Records}
_key = json.encoder.encode_basestring_ascii


def write_json(job: Rendering) -> bytes:
    return (_indented(document(job.data, keeps_records=True), "\n") + "\n").encode()


@cache
def _encoder(between: str) -> json.JSONEncoder:
    # Text has no bare carriage return, so this one marks where a value starts.
    return json.JSONEncoder(allow_nan=False, check_circular=False, separators=(between, ":\r"))


def _indented(value: Any, margin: str) -> str:
    """`indent=` is five times slower, so only what holds the estimates is laid out here."""
    inner = margin + "  "
    if type(value) not in _NESTED or not value:
        return _encoder("").encode(value)
    if type(value) is Records:
        return _of_records(value, margin)
    if type(value) is list:
        # A list in a list is a row of a matrix.
        items = (json.dumps(v) if type(v) is list else _indented(v, inner) for v in value)
        return f"[{inner}{f',{inner}'.join(items)}{margin}]"
    if _NESTED.isdisjoint(map(type, value.values())):
        text = _encoder("," + inner).encode(value)[1:-1].replace(":\r", ": ")
    else:
        text = f",{inner}".join(f"{_key(k)}: {_indented(v, inner)}" for k, v in value.items())
    return f"{{{inner}{text}{margin}}}"


def _of_records(records: Records, margin: str) -> str:
    inner = margin + "  "
    items = (
        _template(name, inner, len(each)) % each
        if isinstance(each, tuple)
        else f"{_key(name)}: {_indented(each, inner)}"
        for name, each in records.by_metric.items()
    )
    return f"{{{inner}{f',{inner}'.join(items)}{margin}}}" if records.by_metric else "{}"


@lru_cache(maxsize=1024)
def _template(name: str, margin: str, fields: int) -> str:
    """For a record of that metric. The name of a method needs no escaping."""
    lines = ('"value": %r', '"low": %r', '"high": %r', '"method": "%s"', '"p": %r')[:fields]
    return f"{_key(name).replace('%', '%%')}: {{{margin}  {f',{margin}  '.join(lines)}{margin}}}"


def write_csv(job: Rendering) -> bytes:
    columns, text = long_table(list(job.data.table.rows(job.prevalence))), io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [inert(cell) if isinstance(cell, str) else spell(cell) for cell in row]
        for row in (columns, *zip(*columns.values(), strict=True))
    )
    return text.getvalue().encode()
