"""The report of a stored document: its answer, its main tables, and then all the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fourfold.core.estimate import Estimate
from fourfold.core.results import ResultData
from fourfold.data.stored import Node
from fourfold.i18n import _
from fourfold.report.blocks import Block, Count, Item, Section, Sentence, Table
from fourfold.report.outline import Outline, register
from fourfold.report.sections.cautions import BEFORE
from fourfold.report.sections.methods import METHODS, method_of
from fourfold.stored import answer
from fourfold.stored.estimates import number
from fourfold.stored.names import TITLES, described, text, title
from fourfold.stored.tables import Tables

# The first table of each of these follows the answer, in this order.
_MAIN = (
    *("requirements", "slices", "goals", "classifiers", "differences", "on_new_data", "bands"),
    *("at_prevalence", "of_all", "metrics", "counts", "classes", "groups"),
)
_OF_ONE = ("at_prevalence", "of_all", "groups")
_OF_THE_SAMPLE = ("metrics", "candidate", "baseline", "differences", "groups")
# These are said in sentences.
_SAID = ("schema", "kind", "version", "level", "cautions", "conclusions")
# A reader who stops at the answer must have these cautions.
_EARLY = (*BEFORE, "trend", "group_gap", "few_studies", "miscalibrated", "default_threshold")
_LAST = ("input", "settings")
_MOST_EARLY, _MOST_IN_A_MATRIX = 4, 12


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredData(ResultData):
    document: Node


def _title(found: StoredData) -> str:
    return _(TITLES[found.kind]) if found.kind in TITLES else text(found.kind)


def doubts(document: Node) -> Section:
    messages = dict.fromkeys(
        text(c["message"]) for c in document["cautions"] if c.get("undermines")
    )
    said = (_("Caution. {message}").format(message=each) for each in messages)
    return Section("stored-doubts", "", [Sentence(each, "doubt") for each in said])


def sections(document: Node) -> list[Section]:
    tables = Tables(document)
    parts = {key: own for key, own in _parts(document, tables) if own}
    is_of_one = "classifiers" not in document and "differences" not in document
    main = [key for key in _MAIN if key in parts and (is_of_one or key not in _OF_ONE)]
    others = [each for each in document["cautions"] if not each.get("undermines")]
    first = [each for each in others if each["code"] in _EARLY][:_MOST_EARLY]
    cautions = (text(each["message"]) for each in others if each not in first)
    early = (Sentence(text(each["message"]), "open") for each in first)
    opening = [
        *answer.gate(document),
        *answer.answer(document),
        answer.provenance(document),
        *early,
    ]
    whole = [
        doubts(document),
        Section("answer", "", opening),
        Section("verdicts", _("Verdicts"), [*answer.verdicts(document)]),
        *(_section(key, parts[key][:1], document) for key in main),
        Section("cautions", _("Cautions"), [*map(Item, cautions)], True),
        *(
            replace(_section(key, parts[key][key in main :], document), id="stored")
            for key in sorted(parts, key=_LAST.__contains__)
        ),
        Section("stored", _("Methods"), [*_methods(tables)], True),
    ]
    return [each for each in whole if each.blocks]


def _parts(document: Node, tables: Tables) -> Iterator[tuple[str, list[Table]]]:
    """The tables of each key, after those of the values that stand alone."""
    own = {key: value for key, value in document.items() if key not in _SAID}
    if own.get("verdicts") == (own.get("at_prevalence") or [{}])[0].get("verdicts"):
        own.pop("verdicts", None)
    alone = {k: v for k, v in own.items() if not isinstance(v, dict | list) or "value" in v}
    yield "", tables.of(alone)
    for key, value in own.items():
        if key == "matrix":
            yield key, [*_matrix(value or [], document)]
        elif key == "differences":
            yield key, tables.of({key: value, "conclusions": document.get("conclusions", {})})
        elif key not in alone:
            yield key, tables.of({key: value})


def _section(key: str, tables: list[Table], document: Node) -> Section:
    heading = title((key,), document) if key else _("Summary")
    # A table's corner need not repeat the heading above it.
    blocks: list[Block] = [
        replace(each, header=[each.header[0].removeprefix(heading).lstrip(" /"), *each.header[1:]])
        for each in tables
    ]
    if key == "on_new_data" and "thresholds" in document:
        said = _(
            "Recall, NPV, LR- and misses are at the rule-out threshold; the others, at the rule-in."
        )
        blocks += [Sentence(said, "detail")] * bool(blocks)
    heading = _qualified(key, heading, document)
    return Section(key if key in ("groups", "requirements") else "stored", heading, blocks, True)


def _qualified(key: str, heading: str, document: Node) -> str:
    """So that the sample's own figures are not taken for those to expect."""
    is_chosen = "objective" in document or "thresholds" in document
    if is_chosen and key in (*_OF_THE_SAMPLE, "at_prevalence", "cutoffs", "bands"):
        heading = f"{heading} / {_('On this data (optimistic)')}"
    if key not in _OF_THE_SAMPLE:
        return heading
    if "prevalence" in document["settings"] and "prevalence" not in document:
        heading = _("{title}, in the sample").format(title=heading)
    return f"{heading} / {_('Of those answered')}" if "of_all" in document else heading


def _matrix(rows: list[list[float]], document: Node) -> Iterator[Table]:
    """Or, if that is too wide, its cells that are not 0."""
    labels = [described(each["label"]) for each in document["classes"]]
    named = list(zip(labels, rows, strict=True)) if rows else []
    if len(named) > _MOST_IN_A_MATRIX:
        cells = ((a, b, n) for a, row in named for b, n in zip(labels, row, strict=True) if n)
        header = [_("Truth"), _("Prediction"), _("Count")]
        yield Table(header, [[a, b, Count(number(n))] for a, b, n in cells], "llr")
    elif named:
        header = [_("The truth is in the rows."), *labels]
        counts = [[label, *(Count(number(n)) for n in row)] for label, row in named]
        yield Table(header, counts, "l" + "r" * len(labels))  # type: ignore[arg-type]


def _methods(tables: Tables) -> Iterator[Table]:
    rows = []
    for method, names in tables.methods.items():
        known = METHODS.get(method_of(Estimate(0, method=method)))
        rows.append([f"{_(known)} ({text(method)})" if known else text(method), ", ".join(names)])
    if rows:
        yield Table([_("Method of the intervals"), _("The measures")], rows, "ll")


register(
    StoredData,
    Outline(
        title=_title,
        short=lambda found: sections(found.document),
        full=lambda found, _sliders: sections(found.document),
        charts=lambda _found: [],
        stored=lambda found: found.document,
    ),
)
