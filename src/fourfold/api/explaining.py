"""A refusal that a caution causes carries that caution's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fourfold.engine.withholding import WithheldError
from fourfold.errors import InputError, add_advice
from fourfold.options.slots import SLOTS
from fourfold.report.sections.cautions import message_of


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except WithheldError as refusal:
        error = InputError(refusal.command_line, "undermined")
        caution = refusal.caution
        is_the_only_one = caution.classifier and caution.classifier.slot == SLOTS[0].name
        add_advice(
            error, message_of(replace(caution, classifier=None) if is_the_only_one else caution)
        )
        raise error from None
