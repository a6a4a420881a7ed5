"""Telling a program what the top of the report tells a reader."""

import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

from fourfold.analysis.questions.question import SampleQuestion
from fourfold.errors import CautionWarning, RowsLeftOutWarning, in_python
from fourfold.report.sections.advice import message_of
from fourfold.report.sections.provenance import left_out_sentence

Q = TypeVar("Q", bound=SampleQuestion)

# A remedy may end with a column's name, quoted for a shell.
_LAST_NAME = re.compile(r"(?<=_for=) (.+)$")
# The user's call is above the public function and its wrapper.
_CALLER = 4
_warns = ContextVar("warns", default=True)


@contextmanager
def without_warnings() -> Iterator[None]:
    """For a client that shows the report, which says the same. The filters are every thread's."""
    token = _warns.set(False)
    try:
        yield
    finally:
        _warns.reset(token)


def warned(question: Q) -> Q:
    study = question.study
    if not _warns.get():
        return question
    if (ledger := study.sample.ledger) and ledger.lost:
        warnings.warn(left_out_sentence(ledger), RowsLeftOutWarning, stacklevel=_CALLER)
    for doubt in (doubt for doubt in study.doubts if doubt.undermines):
        message = message_of(doubt if study.compared else replace(doubt, classifier=None))
        message = _LAST_NAME.sub(lambda name: repr(shlex.split(name[1])[0]), in_python(message))
        warnings.warn(CautionWarning(message, doubt.code), stacklevel=_CALLER)
    return question
