"""The document as strict JSON."""

import json

from fourfold.report.document import document
from fourfold.report.formats import Job, Writer


def _write(job: Job) -> bytes:
    return (json.dumps(document(job.findings), indent=2, allow_nan=False) + "\n").encode()


WRITER = Writer("json", (".json",), _write, complete=True)
