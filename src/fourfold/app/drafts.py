"""What was typed in a file's form, as it passes to another question or to other columns."""

from collections.abc import Iterable

from fourfold.app.fields import Typed, offered
from fourfold.app.proposals import proposed
from fourfold.app.questionnaire import ANSWERS, READING, Questionnaire
from fourfold.app.uploads import Upload
from fourfold.options.commands import COMMANDS
from fourfold.options.table import OPTIONS

# These hold only for the score that they were typed beside.
_OF_A_SCORE = ("threshold", "lower_is_positive", "score_type")
# These mean something else for another question.
_OF_ONE_QUESTION = (
    *(*ANSWERS, *_OF_A_SCORE, "baseline_threshold", "lower_is_positive_for"),
    *("metric", "require", "require_each"),
)
# In a draft: the columns among which some were proposed, and the score that it came with.
_PROPOSED_AMONG, _CAME_WITH = "\0columns", "\0score"
_MOST_REMEMBERED = 20


def keep(upload: Upload, shown: str, question: str, typed: Typed) -> Typed:
    """The form of one question was sent, and now asks for that one or another."""
    before = upload.drafts.get(shown, {})
    # While a file cannot be read, the form has only the fields about reading it.
    kept = before if typed.pop("partial", None) else _among(before, [_PROPOSED_AMONG])
    typed = upload.drafts[shown] = {n: v for n, v in kept.items() if n not in READING} | typed
    if question != shown:
        # A box that is not ticked sends nothing.
        options = offered(COMMANDS[shown].functions[0]).items()
        boxes = [n for n, o in options if not o.value or (o.repeats and o.column) or n in READING]
        shared = {name: list[str]() for name in boxes} | typed
        shared = {n: v for n, v in shared.items() if n not in (*_OF_ONE_QUESTION, _PROPOSED_AMONG)}
        first = {
            **_among(typed, _OF_A_SCORE),
            _CAME_WITH: list(filter(None, typed.get("score", []))),
        }
        upload.drafts[question] = upload.drafts.get(question, first) | shared
    upload.question = question
    return typed


def with_proposals(upload: Upload, asked: Questionnaire) -> Typed:
    """Once for each set of columns, and only where nothing that still exists was chosen."""
    typed, columns = dict(asked.typed), list(asked.columns)
    if asked.problem or typed.get(_PROPOSED_AMONG) == columns:
        return typed
    # A wrong way of reading the file, once undone, must not have cost the columns that were chosen.
    chosen = _among(typed, (n for n in typed if ":" in n or (n in OPTIONS and OPTIONS[n].column)))
    if len(upload.chosen_among) < _MOST_REMEMBERED:
        upload.chosen_among[asked.question, *typed.get(_PROPOSED_AMONG, [])] = chosen
    typed |= {n: [c for c in v if c in asked.columns] for n, v in chosen.items() if n in OPTIONS}
    typed |= upload.chosen_among.pop((asked.question, *columns), {})
    came_with = typed.pop(_CAME_WITH, None)
    if came_with and len(came_with) == 1 and asked.question == "threshold":
        typed["score"] = came_with
    has_answers = any(typed.get(name) for name in ANSWERS)
    main, second, *_none = *asked.previews, None
    assert main
    for name, values in proposed(asked.question, main, second).items():
        if not (typed.get(name) or (has_answers and name in ANSWERS)):
            typed[name] = values
    if came_with is not None and came_with != typed.get("score"):
        typed = _among(typed, typed.keys() - _OF_A_SCORE)
    return typed | {_PROPOSED_AMONG: columns}


def _among(typed: Typed, names: Iterable[str]) -> Typed:
    return {name: typed[name] for name in names if name in typed}
