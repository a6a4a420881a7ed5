"""Where the cautions stand in a report."""

from collections.abc import Iterable, Iterator

from fourfold.i18n import _
from fourfold.model.finding import Caution
from fourfold.model.findings import Findings, SampleFindings
from fourfold.report.blocks import Item, Section, Sentence
from fourfold.report.emphasis import has_a_truth
from fourfold.report.names import about, without_capital
from fourfold.report.sections.wordings import wording_of
from fourfold.text import listed

# These cannot be told from sound data, so they only advise, but before the totals.
_BEFORE = ("groups_may_repeat_cases", "spellings_joined")
_MOST_ALIKE = 2


def message_of(caution: Caution) -> str:
    message = wording_of(caution.code)(**caution.values)
    return about(caution.classifier, message) if caution.classifier else message


def _briefly(cautions: Iterable[Caution]) -> Iterator[str]:
    """What holds for many classifiers is said of a few, and the others are only named."""
    alike: dict[str, list[Caution]] = {}
    listed_in_full = []
    for caution in cautions:
        same = alike.setdefault(caution.code, []) if caution.classifier else []
        same.append(caution)
        listed_in_full += [caution] * (len(same) <= _MOST_ALIKE)
    for caution in listed_in_full:
        message, same = message_of(caution), alike.get(caution.code, [])
        if (others := same[_MOST_ALIKE:]) and caution is same[_MOST_ALIKE - 1]:
            names = listed((each.classifier.name for each in others if each.classifier), 10)
            message = _("{text} (The same for {names}.)").format(text=message, names=names)
        yield message


def doubts_section(found: Findings) -> Section:
    doubts = _briefly(caution for caution in found.cautions if caution.undermines)
    said = [Sentence(_("Caution. {message}").format(message=text), "doubt") for text in doubts]
    said += [
        Sentence(message_of(c), "open")
        for c in found.cautions
        if c.code in _BEFORE and not c.undermines
    ]
    return Section("doubts", "", said)


def beside_the_answer(found: SampleFindings) -> list[Caution]:
    """They leave the answer standing, but a reader who stops there must have them."""
    codes: tuple[str, ...] = (
        ("miscalibrated", "group_gap") if found.overall.compared else ("few_studies",)
    )
    codes = (*codes, "trend")
    return [each for each in found.cautions if each.code in codes and not each.undermines]


def cautions_section(found: Findings) -> Section:
    said = beside_the_answer(found) if isinstance(found, SampleFindings) else []
    rest = (
        each
        for each in found.cautions
        if not each.undermines and each not in said and each.code not in _BEFORE
    )
    return Section("cautions", _("Cautions"), [*map(Item, _briefly(rest))], True)


def at_face_value(sentence: str) -> str:
    return _("At face value, which the caution above puts in doubt: {text}").format(
        text=without_capital(sentence)
    )


def agreement_note() -> Iterator[Sentence]:
    if not has_a_truth():
        yield Sentence(_("This is agreement, not accuracy: where the two differ, either may err."))
