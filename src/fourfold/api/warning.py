"""Telling a program what the top of the report tells a reader."""

import re
import shlex
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from fourfold.api.loading import check_names
from fourfold.core.caution import Caution
from fourfold.core.ledger import Ledger
from fourfold.engine.questions.question import SampleQuestion
from fourfold.errors import CautionWarning, RowsLeftOutWarning, in_python
from fourfold.report.sections.cautions import message_of
from fourfold.report.sections.provenance import left_out_sentence

if TYPE_CHECKING:
    from fourfold.engine.questions.classify import Classify
    from fourfold.engine.questions.rank import Rank

Q = TypeVar("Q", bound="SampleQuestion | Classify | Rank")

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


def emit_warnings(question: Q) -> Q:
    analysis = question.analysis
    check_names(question.settings, analysis.sample)
    examined = getattr(question, "answered", None) or analysis
    cautions = (d if analysis.compared else replace(d, classifier=None) for d in examined.cautions)
    warn_of([analysis.sample.ledger], cautions, _CALLER + 1)
    return question


def warn_of(
    ledgers: Iterable[Ledger | None], cautions: Iterable[Caution], depth: int = _CALLER
) -> None:
    if not _warns.get():
        return
    for ledger in (ledger for ledger in ledgers if ledger and ledger.lost):
        warnings.warn(left_out_sentence(ledger), RowsLeftOutWarning, stacklevel=depth)
    for caution in (caution for caution in cautions if caution.undermines):
        message = message_of(caution)
        message = _LAST_NAME.sub(lambda name: repr(shlex.split(name[1])[0]), in_python(message))
        warnings.warn(CautionWarning(message, caution.code), stacklevel=depth)
