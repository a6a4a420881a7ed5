"""The output formats: their names, extensions and writers."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.options.parsers import choice
from fourfold.report.outline import Rendering
from fourfold.report.writers.data import write_csv, write_json
from fourfold.report.writers.html import write_html
from fourfold.report.writers.markdown import write_markdown
from fourfold.report.writers.pages import pages_of, text_of
from fourfold.report.writers.pdf import pdf_document, typesetter
from fourfold.report.writers.plain import write_text
from fourfold.text import printable

PICTURES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Writer:
    name: str
    extensions: tuple[str, ...]
    write: Callable[[Rendering], bytes]
    is_text: bool = True
    # Otherwise it is read by whoever ran the analysis, so its advice may name options.
    is_handed_on: bool = True
    # Raises `InputError` if an optional library that it needs is not installed.
    check: Callable[[], object] = lambda: None

    @property
    def is_available(self) -> bool:
        try:
            self.check()
        except InputError:
            return False
        return True


def _write_plain(job: Rendering) -> bytes:
    return write_text(text_of(job), job.color).encode()


def _write_excel(job: Rendering) -> bytes:
    from fourfold.report.writers.excel import excel_workbook  # loads XlsxWriter

    return excel_workbook(pages_of(job), job.data.table.rows(job.prevalence))


def _write_word(job: Rendering) -> bytes:
    from fourfold.report.writers.word import word_document  # loads python-docx

    return word_document(pages_of(job))


WRITERS = (
    Writer("text", (".txt",), _write_plain, is_handed_on=False),
    Writer("markdown", (".md", ".markdown"), write_markdown),
    Writer("json", (".json",), write_json),
    Writer("csv", (".csv",), write_csv),
    Writer("html", (".html", ".htm"), write_html),
    Writer("word", (".docx",), _write_word, is_text=False),
    Writer("excel", (".xlsx",), _write_excel, is_text=False),
    Writer("pdf", (".pdf",), lambda job: pdf_document(pages_of(job)), False, check=typesetter),
)


def text_writer(name: str) -> Writer:
    for each in WRITERS:
        if not each.is_text and str(name).strip().lower() in (each.name, each.extensions[0][1:]):
            message = _("That format cannot be printed. Save it, as a file such as {example}.")
            raise InputError(message, "bad_value", "output", example=f"report{each.extensions[0]}")
    by_name = {writer.name: writer for writer in WRITERS if writer.is_text}
    return by_name[choice("format", name, tuple(by_name))]


def writer_for(path: Path) -> Writer:
    by_extension = {each: writer for writer in WRITERS for each in writer.extensions}
    writer = by_extension[_extension(path, by_extension, "output")]
    writer.check()
    return writer


def picture_format(path: Path) -> str:
    return _extension(path, PICTURES, "chart")[1:]


def _extension(path: Path, known: Collection[str], keyword: str) -> str:
    if path.suffix.lower() not in known:
        raise InputError(
            _('The extension of "{path}" must name a format: {extensions}.'),
            "bad_value",
            keyword,
            path=printable(path, 300),
            extensions=", ".join(known),
        )
    return path.suffix.lower()
