"""Reports as Word documents."""

from fourfold.report.formats import Job, Writer


def _write(job: Job) -> bytes:
    from fourfold.report.office.word_document import word_document

    return word_document(job.findings)


WRITER = Writer("word", (".docx",), _write, is_text=False)
