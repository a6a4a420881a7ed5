"""What each label of a form would mean, from the picks so far and the known words."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, get_args

from fourfold.data.cells.labels import Meaning, interpret
from fourfold.data.cells.polarity import SIGNS, is_doubtful
from fourfold.data.cells.spelling import MISSING, VOCABULARIES, label_key
from fourfold.data.preview import Column
from fourfold.data.request import LabelRules
from fourfold.errors import InputError
from fourfold.options.parsers import several

# By role, and then by spelling.
Meanings = dict[str, dict[str, Meaning]]

# By role and meaning, the option that says so.
NAMING: dict[str, dict[Meaning, str]] = {
    role: dict(zip(get_args(Meaning), (*own, "missing_value"), strict=True))
    for role, own in {
        "truth": ("negative", "positive", "unknown_truth"),
        "pred": ("pred_negative", "pred_positive", "pred_indeterminate"),
    }.items()
}
_CLASSES: dict[Meaning, bool] = {"positive": True, "negative": False}


class LabelProposal(NamedTuple):
    # What a run would take each label for. One that would stop it is absent.
    meanings: Meanings
    # Those of them that the run must be told.
    named: Meanings


def propose_meanings(
    columns: Mapping[str, Column], picked: Meanings, rules: LabelRules, takes_remedies: bool = False
) -> LabelProposal:
    """A label that nothing explains leaves the others their meanings.

    With `takes_remedies`, what a refusal would propose is proposed too.
    """
    named = {role: dict(picked.get(role, {})) for role in columns}
    while True:
        try:
            return LabelProposal(_interpret(columns, named, rules), named)
        except InputError as error:
            if not (takes_remedies and (more := _with_the_remedy(named, error)) != named):
                break
            named = more
    known: Meanings = {}
    for role in sorted(columns, reverse=True):
        words = _by_their_words(columns[role], named[role], known.get("truth", {}))
        known[role] = {t: m for t, m in words.items() if not _is_typed(t, role, rules)} | named[
            role
        ]
        if role == "truth":
            known[role] = _alone(columns[role], known[role], rules)
    named = {
        role: {t: m for t, m in own.items() if t in named[role] or _needs_naming(t, m, role, rules)}
        for role, own in known.items()
    }
    try:
        return LabelProposal(_interpret(columns, named, rules), named)
    except InputError:
        return LabelProposal(known, named)


def _interpret(columns: Mapping[str, Column], named: Meanings, rules: LabelRules) -> Meanings:
    for role, own in named.items():
        for text, meaning in own.items():
            keyword = NAMING[role][meaning]
            rules = replace(rules, **{keyword: (*getattr(rules, keyword), text)})  # type: ignore[arg-type]
    spellings = {role: [each.spelling for each in c.labels or ()] for role, c in columns.items()}
    names = {role: column.name for role, column in columns.items()}
    return interpret({"truth": [], **spellings}, {"truth": ""} | names, rules)


def _alone(truth: Column, named: dict[str, Meaning], rules: LabelRules) -> dict[str, Meaning]:
    """The meanings of the truth's labels, which may be settled where the answers' are not."""
    try:
        return _interpret({"truth": truth}, {"truth": named}, rules)["truth"]
    except InputError:
        return named


def _with_the_remedy(named: Meanings, error: InputError) -> Meanings:
    options = error.remedy.options if error.remedy else {}
    return {
        role: {
            text: meaning
            for meaning, keyword in NAMING[role].items()
            for text in several(options.get(keyword) or ())
        }
        | own
        for role, own in named.items()
    }


def _is_typed(text: str, role: str, rules: LabelRules) -> bool:
    """Whether an option that was typed sets this label aside."""
    own = rules.unknown_truth if role == "truth" else rules.pred_indeterminate
    typed = (*own, *rules.indeterminate, *rules.missing_value)
    return label_key(text) in map(label_key, typed)


def _needs_naming(text: str, meaning: Meaning, role: str, rules: LabelRules) -> bool:
    return meaning != "missing" and not _is_typed(text, role, rules)


def _by_their_words(
    column: Column, picked: Mapping[str, Meaning], truth: Mapping[str, Meaning]
) -> dict[str, Meaning]:
    """The labels that are missing, doubtful, or of a pair that the truth or a vocabulary has."""
    keys = {each.spelling: each.key for each in column.labels or ()}
    ours, theirs = (
        {label_key(text): _CLASSES[m] for text, m in each.items() if m in _CLASSES}
        for each in (picked, truth)
    )

    def fits(words: Mapping[str, bool]) -> bool:
        has_both = {words.get(key) for key in keys.values()} >= {True, False}
        # A pick that turns a known word round puts its other words in doubt.
        picks = (ours if words is theirs else theirs | ours).items()
        return has_both and all(words.get(key, side) == side for key, side in picks)

    words = next(filter(fits, (theirs, *VOCABULARIES, SIGNS)), {})
    found: dict[str, Meaning] = {}
    for text, key in keys.items():
        if key in words:
            found[text] = "positive" if words[key] else "negative"
        elif key in MISSING or is_doubtful(text):
            found[text] = "missing" if key in MISSING else "indeterminate"
    return found
