"""The document as strict JSON."""

import json
import re

from fourfold.report.document import document
from fourfold.report.formats import Job, Writer

# A list of numbers in a list. Text never has a bare line break, so none can match.
_ROW_OF_A_MATRIX = re.compile(r"(?<=\n    )\[\n[-+.,e\d\s]+\]")


def _write(job: Job) -> bytes:
    text = json.dumps(document(job.findings), indent=2, allow_nan=False) + "\n"
    return _ROW_OF_A_MATRIX.sub(lambda row: json.dumps(json.loads(row[0])), text).encode()


WRITER = Writer("json", (".json",), _write, complete=True)
