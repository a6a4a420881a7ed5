"""The result that `load` gives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

from fourfold.core.confusion import Counts
from fourfold.core.estimate import Estimate
from fourfold.core.rule import Outcome
from fourfold.core.sample import Key
from fourfold.core.settings import Settings
from fourfold.core.table import EstimateTable
from fourfold.data.file import File
from fourfold.data.stored import Node, damaged, read_document
from fourfold.engine.computation import Computation
from fourfold.errors import InputError
from fourfold.groups import Groups
from fourfold.i18n import _, language
from fourfold.options import table as opt
from fourfold.options.parsers import proportion
from fourfold.options.settings import settings_of
from fourfold.report.blocks import Section
from fourfold.report.writers.plain import write_text
from fourfold.result import CautionMessage, Requirement, Result
from fourfold.stored import answer
from fourfold.stored.estimates import LongTable, estimate_of, is_an_estimate, metrics_named, number
from fourfold.stored.report import StoredData, doubts, sections
from fourfold.stored.tables import Tables
from fourfold.text import quoted, spell

# What holds for every part of a document.
_SHARED = ("schema", "kind", "version", "level", "settings", "input", "metric", "cautions")


class NotStored(InputError, AttributeError, KeyError):
    __str__ = InputError.__str__


class Record(dict[str, Any]):
    """A stored object, whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(eq=False, repr=False)
class Stored(Computation):
    settings: Settings
    document: Node
    source: Path

    @cached_property
    def long_table(self) -> LongTable:
        return LongTable(self.document)

    @cached_property
    def data(self) -> StoredData:
        return StoredData(
            kind=self.document["kind"],
            settings=self.settings,
            level=self.document["level"],
            table=EstimateTable(more=self.long_table.rows()),
            document=self.document,
        )

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.source,)


@dataclass(frozen=True, eq=False, repr=False)
class StoredReport(Result[Stored]):
    """A report as it was stored. Each metric, and each key of its JSON, is an attribute."""

    @property
    def _document(self) -> Node:
        return self._computation.document

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        document = self._document
        if name in document.get("metrics", ()):
            return self[name]
        if name in ("candidate", "baseline") and name in document:
            return self._part(document[name], "evaluation", classifier=name)
        if name == "classifiers" and name in document:
            return tuple(self._part(c, "evaluation", classifier=c["name"]) for c in document[name])
        if name == "classes" and name in document:
            kind = "comparison" if "candidate" in document else "evaluation"
            return {
                c["label"]: self._part(c, kind, key={**(self.key or {}), "class": c["label"]})
                for c in document[name]
            }
        for holder in (document, document.get("thresholds", {})):
            if name in holder:
                return _as_objects(name, holder[name], document)
        raise self._not_stored(name)

    def __dir__(self) -> list[str]:
        stored = (*self._document, *self._document.get("metrics", ()))
        return sorted({*super().__dir__(), *filter(str.isidentifier, stored)})

    def __getitem__(self, name: str) -> Any:
        """A metric under any alias; or in a ranking, a classifier."""
        for each in self._document.get("classifiers", ()):
            if each["name"] == name:
                return self._part(each, "evaluation", classifier=name)
        metrics = self._document.get("metrics", {})
        for each in (name, *(metric.id for metric in metrics_named(str(name)))):
            if each in metrics:
                return estimate_of(metrics[each], self._document)
        raise self._not_stored(name)

    # Without this, Python would iterate by calling __getitem__ with 0, 1, 2...
    __iter__: Any = None

    def _not_stored(self, name: object) -> NotStored:
        with self._worded():
            message = _("The report did not store {name}. Run it again on its data to get that.")
            return NotStored(message, "unavailable_metric", name=quoted(name))

    def _with(self, document: Node) -> Self:
        return type(self)(replace(self._computation, document=document))

    def _part(self, figures: Node, kind: str | None = None, **part: Any) -> Self:
        """With all the cautions, since a document does not say which part each is about."""
        shared = {key: self._document[key] for key in _SHARED if key in self._document}
        if kind and "classes" not in figures:
            shared["kind"] = kind
        return self._with({**shared, "part": self._document.get("part", {}) | part, **figures})

    @property
    def key(self) -> Key | None:
        """For a group: its value in each column of `by`."""
        return cast(Key | None, self._document.get("part", {}).get("key"))

    @property
    def groups(self) -> Groups[Self]:
        """Each group, by position or by name, with the rules that were judged on it."""
        rules: dict[tuple[Any, ...], list[Node]] = {}
        for each in self._document.get("requirements", ()):
            rules.setdefault(tuple((each.get("group") or {}).items()), []).append(each)
        kind = "evaluation" if self._document["kind"] in ("threshold", "zones") else None
        return Groups(
            self._part(
                each | {"requirements": rules.get(tuple(each["key"].items()), [])},
                kind,
                key=each["key"],
            )
            for each in self._document.get("groups", ())
        )

    def at_prevalence(self, prevalence: float | str) -> Self:
        """The figures at a prevalence that the report stored. No other is worked out."""
        share = proportion("prevalence", prevalence)
        for there in self._document.get("at_prevalence", ()):
            if there["prevalence"] == share:
                return self._with(_at(self._document, there))
        raise self._not_stored(f"prevalence={spell(share)}")

    @property
    def verdicts(self) -> dict[str, Outcome]:
        """Whether a negative can be trusted (`rule_out`) and a positive can (`rule_in`)."""
        stored = self._document.get("candidate", self._document).get("verdicts", {})
        return {name: each["outcome"] for name, each in stored.items()}

    @property
    def cautions(self) -> tuple[CautionMessage, ...]:
        """Each with its `code`, and its `message` in the words that were stored."""
        return tuple(
            CautionMessage(each["code"], each["message"], bool(each.get("undermines")))
            for each in self._document["cautions"]
        )

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        """Each rule's stored `outcome`, with the `estimate` that it was judged on."""
        return tuple(
            Requirement(
                *(each["rule"], each["outcome"], each["metric"], number(each["bound"])),
                estimate_of(each["estimate"], self._document),
                each.get("group"),
                each.get("prevalence"),
            )
            for each in self._document.get("requirements", ())
        )

    @property
    def outcome(self) -> Outcome:
        """The worst outcome among the requirements; "pass" if there is none."""
        return answer.outcome_of(self._document)

    @property
    def passed(self) -> bool:
        """Whether the requirements held, or under `allow_unproven` only lacked cases."""
        allowed = answer.allows_unproven(self._document) and not answer.is_undermined(
            self._document
        )
        return self.outcome == "pass" or (self.outcome == "unproven" and allowed)

    def _unmet(self) -> str:
        rules = Tables(self._document).of({"requirements": self._document["requirements"]})
        said = Section("requirements", "", [*answer.gate(self._document), *rules[:1]])
        return write_text([each for each in (doubts(self._document), said) if each.blocks])

    def _flat(self) -> dict[str, float]:
        return self._computation.long_table.flat()

    def __repr__(self) -> str:
        return f"<StoredReport: {self._document['kind']!r}, version {self._document['version']!r}>"


def _as_objects(key: str, value: Any, document: Node) -> Any:
    if is_an_estimate(value):
        return estimate_of(value, document)
    if isinstance(value, dict):
        own = Record({name: _as_objects(name, each, document) for name, each in value.items()})
        return Counts(**own) if key == "counts" else own
    if isinstance(value, list):
        return tuple(_as_objects(key, each, document) for each in value)
    return number(value) if key == "threshold" and isinstance(value, str) else value


def _at(figures: Node, there: Node) -> Node:
    """The figures, with those of a stated prevalence in their place."""
    own = {key: value for key, value in figures.items() if key != "at_prevalence"}
    for key, value in there.items():
        is_a_set = isinstance(value, dict) and not is_an_estimate(value) and key != "verdicts"
        own[key] = _at(own.get(key, {}), value) if is_a_set else value
    if "metrics" in own and isinstance(share := there.get("prevalence"), float):
        stated = vars(Estimate(share, share, share, "stated"))
        own["metrics"] = own["metrics"] | {"prevalence": stated}
    if "groups" in own and "prevalence" in there:
        own["groups"] = [
            _at(group, stated)
            for group in own["groups"]
            for stated in group.get("at_prevalence", ())
            if stated["prevalence"] == there["prevalence"]
        ]
    return own


def opened(file: File, wording: Mapping[str, Any], words: str | None = None) -> StoredReport:
    """The report in that file. `wording` has the keywords of `load`.

    `words` is the vocabulary to use unless they give one, or the report is of agreement.
    """
    settings = settings_of(wording)
    with language(settings[opt.LANG]):
        document = read_document(file)
        # The layout takes each key to hold what fourfold writes there, so a fault is the file's.
        try:
            words = "agreement" if _is_of_agreement(document) else words
            stored = {"title": document["settings"].get("title"), "vocabulary": words}
            settings = settings_of(stored | {k: v for k, v in wording.items() if v is not None})
            report = StoredReport(Stored(settings, document, file.origin))
            sections(document), report.to_flat_dict(), report.groups, report.requirements
        except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError):
            raise damaged(file) from None
    return report


def _is_of_agreement(document: Node) -> bool:
    """The vocabulary is not stored, but only a study of agreement has counts and no verdicts."""
    side = document.get("candidate", document)
    has_none = document["kind"] in ("evaluation", "threshold") and "verdicts" not in side
    is_whole = "counts" in side and "part" not in document
    return "mcnemar" in side or (has_none and is_whole)
