"""A refusal that a caution causes carries that caution's words."""

from collections.abc import Iterator
from contextlib import contextmanager

from fourfold.analysis.withholding import WithheldError
from fourfold.errors import InputError, add_advice
from fourfold.report.sections.advice import message_of


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except WithheldError as refusal:
        error = InputError(refusal.command_line, "undermined")
        add_advice(error, message_of(refusal.doubt))
        raise error from None
