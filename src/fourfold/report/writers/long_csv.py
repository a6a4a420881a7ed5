"""The long table as CSV, the same in every language."""

import csv
import io

from fourfold.report.formats import Job, Writer
from fourfold.report.long_table import long_table
from fourfold.text import inert, spell


def _write(job: Job) -> bytes:
    columns, text = long_table(job.findings, job.prevalence), io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [inert(cell) if isinstance(cell, str) else spell(cell) for cell in row]
        for row in (columns, *zip(*columns.values(), strict=True))
    )
    return text.getvalue().encode()


WRITER = Writer("csv", (".csv",), _write, complete=True)
