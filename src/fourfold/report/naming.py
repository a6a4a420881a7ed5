"""The user's own names, which hold while one report is written.

Outside of that, as in the JSON, two classifiers are the candidate and the baseline, like its keys.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from fourfold.model.findings import Findings, ReadFindings, SampleFindings
from fourfold.model.ledger import Spellings
from fourfold.options import table as opt
from fourfold.options.parsers import LONGEST_LINE
from fourfold.options.slots import SLOTS
from fourfold.text import fold, printable

# Labels that would tell a reader nothing beside "positive" or "negative".
_PLAIN = ("0", "1", "0.0", "1.0", "true", "false", "vrai", "faux", "+", "-")


@dataclass(frozen=True)
class Names:
    # From --name, by folded column.
    given: Mapping[str, str] = field(default_factory=dict)
    # Of the truth and of each slot, where they have one.
    roles: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Spellings] = field(default_factory=dict)
    cost_unit: str = ""


_names = ContextVar("names", default=Names())  # noqa: B039


@contextmanager
def naming(found: Findings | None) -> Iterator[None]:
    token = _names.set(_names_in(found) if found else Names())
    try:
        yield
    finally:
        _names.reset(token)


def _names_in(found: Findings) -> Names:
    given = {fold(column): text for column, text in found.settings[opt.NAME]}
    ledger = found.ledger if isinstance(found, ReadFindings) else None
    columns = ledger.columns if ledger else {}

    def of(*keywords: str) -> str:
        own = [str(columns[k]) for k in keywords if isinstance(columns.get(k), str)]
        chosen = [given[key] for key in map(fold, (*own, *keywords)) if key in given]
        return next(iter(chosen or [name for name in own[:1] if name not in keywords]), "")

    # Beside a threshold's scores, the answers only say who got a label.
    is_a_choice = isinstance(found, SampleFindings) and found.command == "threshold"
    roles = {s.name: of(s.score) if is_a_choice else of(s.pred, s.score) for s in SLOTS}
    # One column under two thresholds, say.
    roles = roles if len({*roles.values()}) > 1 else {}
    unit = printable(found.settings[opt.COST_UNIT] or "")
    return Names(given, roles | {"truth": of("truth")}, ledger.labels if ledger else {}, unit)


def name_given(column: str) -> str:
    return printable(_names.get().given.get(fold(column), ""), LONGEST_LINE)


def column_title(column: str, longest: int = 60) -> str:
    return name_given(column) or printable(column, longest)


def role_title(role: str) -> str:
    """Of "truth" or of a slot. Empty if it has no name of its own."""
    return printable(_names.get().roles.get(role, ""), LONGEST_LINE)


def with_its_label(text: str, role: str, meaning: str) -> str:
    """A class's heading, with what the data call that class."""
    spellings = getattr(_names.get().labels.get(role), meaning, ())
    labels = {fold(each): each.strip() for each in spellings}
    if len(labels) != 1 or not (label := min(labels)) or label in _PLAIN:
        return text
    return text if label.startswith(meaning[:3]) else f"{text} ({printable(labels[label], 30)})"


def cost_unit() -> str:
    return _names.get().cost_unit
