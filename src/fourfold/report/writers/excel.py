"""Reports as Excel workbooks."""

from fourfold.report.formats import Job, Writer


def _write(job: Job) -> bytes:
    from fourfold.report.office.excel_workbook import excel_workbook

    return excel_workbook(job.findings, job.prevalence)


WRITER = Writer("excel", (".xlsx",), _write, complete=True, is_text=False)
