"""Where the cautions stand in a report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fourfold.audience import is_read_in_a_terminal
from fourfold.core.caution import Caution, Severity
from fourfold.core.results import ResultData, SampleData
from fourfold.core.row import EstimateRow
from fourfold.core.table import Performance
from fourfold.i18n import _
from fourfold.options import table as opt
from fourfold.report.blocks import Block, Code, Item, Section, Sentence
from fourfold.report.names import has_a_truth, without_capital
from fourfold.report.sections.command import command_of
from fourfold.report.wordings.catalogue import message_of
from fourfold.text import listed

# These cannot be told from sound data, so they only advise, but before the totals.
BEFORE = (
    "groups_may_repeat_cases",
    "spellings_joined",
    "tags_joined",
    "classes_differ",
    "labels_missing",
    "late_labels",
    "latest_period_differs",
)
_MOST_ALIKE = 2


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


def undermining_section(found: ResultData) -> Section:
    doubts = _briefly(caution for caution in found.cautions if caution.undermines)
    said: list[Block] = [
        Sentence(_("Caution. {message}").format(message=text), "doubt") for text in doubts
    ]
    if is_read_in_a_terminal() and (command := remedy_command(found)):
        said.append(Code(command, is_advice=True))
    later = beside_the_answer(found) if isinstance(found, SampleData) else []
    first = (c for c in found.cautions if c.code in BEFORE and c not in later)
    before = _briefly(caution for caution in first if not caution.undermines)
    said += [Sentence(text, "open") for text in before]
    return Section("doubts", "", said)


def remedy_command(found: ResultData) -> str | None:
    """With --partly-labelled, where that would bring back figures that are withheld."""
    uneven = (each for each in found.cautions if each.code == "labels_depend_on_prediction")
    if not any(c.values.get("can_weigh") or c.values.get("remedy") == "strata" for c in uneven):
        return None
    if not isinstance(found, SampleData) or found.overall.first.classifier.tuned:
        return None
    return command_of(replace(found, settings=found.settings.having(opt.PARTLY_LABELLED, True)))


def beside_the_answer(found: SampleData) -> list[Caution]:
    """They leave the answer standing, but a reader who stops there must have them."""
    codes = ["trend", "group_gap" if found.overall.compared else "few_studies"]
    codes += ["miscalibrated"] * (not found.overall.ranked)
    if not found.overall.ranked:
        return [each for each in found.cautions if each.code in codes and not each.undermines]
    # A ranking opens with its answer, and then tells the changes of each classifier in its order.
    codes.append("latest_period_differs")
    said = [each for each in found.cautions if each.code in codes and not each.undermines]
    sides = [side.classifier for side in found.overall.performances]
    return sorted(said, key=lambda each: [*map(each.concerns, sides)].index(True))


def cautions_section(found: ResultData) -> Section:
    said = beside_the_answer(found) if isinstance(found, SampleData) else []
    elsewhere = {*BEFORE, "default_threshold", "rule_on_interval"}
    if isinstance(found, SampleData) and shows_verdicts(found.overall.first):
        elsewhere.add("precision_depends_on_prevalence")
    rest = (
        each
        for each in found.cautions
        if not each.undermines and each not in said and each.code not in elsewhere
    )
    return Section("cautions", _("Cautions"), [*map(Item, _briefly(rest))], True)


def shows_verdicts(side: Performance) -> bool:
    """Otherwise one sentence says why there is none."""
    return bool(side.verdicts) and side.has_a_table and not side.classifier.assumed_threshold


def is_undermined(each: EstimateRow, found: ResultData) -> bool:
    """Whether it has a value that a caution keeps from being the answer."""
    about = (c for c in found.cautions if c.code != "abstains" and c.concerns(each.classifier))
    where = each.metric, each.slice, each.prevalence
    return not each.is_withheld and any(
        c.undermines_figure(Severity.NO_CONCLUSION, *where) for c in about
    )


def of_all_sentence(sentence: str) -> str:
    return _("Of all, with each missing answer as an error: {text}").format(
        text=without_capital(sentence)
    )


def of_answered_sentence(sentence: str) -> str:
    return _("Of those answered: {text}").format(text=without_capital(sentence))


def at_the_default(sentence: str) -> str:
    return _("At a threshold of 0.5, which is only a default: {text}").format(
        text=without_capital(sentence)
    )


def at_face_value(sentence: str) -> str:
    return _("At face value, which the caution above puts in doubt: {text}").format(
        text=without_capital(sentence)
    )


def agreement_note() -> Iterator[Sentence]:
    if not has_a_truth():
        yield Sentence(_("This is agreement, not accuracy: where the two differ, either may err."))
