"""What was typed for each question: how it is kept, shared with the next and filled in."""

from collections.abc import Iterable
from dataclasses import replace

from fourfold.app import markers
from fourfold.app.fields import Typed, form_options
from fourfold.app.form_files import ANSWERS, AS_BASELINE, AS_CASES, READING, TRUTH_FIRST, TRUTH_ID
from fourfold.app.questionnaire import Questionnaire
from fourfold.app.uploads import Upload
from fourfold.client.previews import likely_question, possible_scores, with_the_truth
from fourfold.options.panel import OPTIONS
from fourfold.questions import QUESTIONS

# These mean something else for another question.
_OF_ONE_QUESTION = {
    *ANSWERS,
    *markers.FIELDS,
    AS_BASELINE.name,
    "metric",
    "require",
    "require_each",
    "require_latest",
}
_COLUMNS = {TRUTH_ID.name, *(name for name, each in OPTIONS.items() if each.column)}
# In a draft: the columns among which some were proposed, and the scores of the question before.
_PROPOSED_AMONG, _CAME_WITH = "\0columns", "\0score"
_MOST_REMEMBERED, _MOST_MARKERS = 20, 200


def save_draft(upload: Upload, shown: str, question: str, typed: Typed) -> Typed:
    """What was typed for the question `shown`, now saved and shared with the next `question`."""
    before = upload.drafts.get(shown, {})
    # While a file cannot be read, the form has only the fields about reading it.
    if typed.pop("partial", None):
        typed = _select(before, before.keys() - {*READING, AS_CASES.name}) | typed
    else:
        typed = _select(before, [_PROPOSED_AMONG]) | markers.follow(upload.markers, shown, typed)
        known = [(name, marker) for name, marker in upload.markers.items() if any(marker.values())]
        upload.markers = dict(known[-_MOST_MARKERS:])
    upload.question, upload.drafts[shown] = shown, typed
    if question != shown:
        _turn_to(upload, question)
    return typed


def _turn_to(upload: Upload, question: str) -> None:
    """Make it the upload's question, with the choices that it shares with the present one."""
    typed = upload.drafts[upload.question]
    # A box that is not ticked sends nothing.
    options = form_options(QUESTIONS[upload.question].functions[0].name).items()
    boxes = [n for n, o in options if not o.value or (o.repeats and o.column) or n in READING]
    boxes += [TRUTH_ID.name, AS_CASES.name] + [TRUTH_FIRST.name] * (upload.question != "rate")
    shared = {name: list[str]() for name in boxes} | typed
    shared = _select(shared, shared.keys() - {*_OF_ONE_QUESTION, _PROPOSED_AMONG})
    came_with = [*filter(None, markers.scores_of(upload.question, typed))]
    upload.drafts[question] = upload.drafts.get(question, {}) | shared | {_CAME_WITH: came_with}
    upload.question = question


def with_proposals(upload: Upload, asked: Questionnaire) -> Questionnaire:
    """The form with all that can be proposed, which is then the upload's draft."""
    if asked.problem:
        return asked
    if (question := _likely_question(upload, asked)) != asked.question:
        upload.drafts[upload.question] = asked.typed
        _turn_to(upload, question)
        asked = replace(asked, question=question, typed=upload.drafts[question])
    if asked.is_a_join and upload.placed != upload.second:
        upload.placed = upload.second
        is_first = with_the_truth([file.given for file in asked.files], asked.previews) == 0
        asked = replace(asked, typed=asked.typed | {TRUTH_FIRST.name: ["yes"] * is_first})
    typed = dict(asked.typed)
    came_with = typed.pop(_CAME_WITH, None)
    if not asked.table:
        typed = _with_columns(upload, replace(asked, typed=typed), came_with or [])
    before, scores = (markers.scores_of(question, each) for each in (asked.typed, typed))
    if came_with is not None or (scores != before and _PROPOSED_AMONG in asked.typed):
        typed = markers.with_markers(upload.markers, question, typed)
    upload.drafts[question] = typed
    return replace(asked, typed=typed)


def _likely_question(upload: Upload, asked: Questionnaire) -> str:
    """It is chosen from the data until the user has seen them, or if theirs cannot be asked."""
    is_open = not upload.has_been_seen and not upload.runs
    upload.has_been_seen = True
    if asked.table and (is_open or asked.question not in asked.questions):
        return asked.table.question
    has_classes = is_open and likely_question(asked.previews[0]) == "classes"
    return "classes" if has_classes else asked.question


def _with_columns(upload: Upload, asked: Questionnaire, came_with: list[str]) -> Typed:
    """What was typed, with likely columns in the empty fields; once for each set of columns."""
    known = sorted(asked.typed.get(_PROPOSED_AMONG, []))
    if (
        asked.question == "compare"
        and known != sorted(_every_column(asked))
        and asked.seem_to_be_runs
    ):
        asked = replace(asked, typed=asked.typed | {AS_BASELINE.name: ["yes"]})
    typed, columns = dict(asked.typed), _every_column(asked)
    if typed.get(_PROPOSED_AMONG) == columns:
        return typed
    # A wrong way of reading the file, once undone, must not have cost the columns that were chosen.
    chosen = _select(typed, (name for name in typed if ":" in name or name in _COLUMNS))
    if len(upload.chosen_among) < _MOST_REMEMBERED:
        upload.chosen_among[asked.question, *typed.get(_PROPOSED_AMONG, [])] = chosen
    for name in chosen.keys() & _COLUMNS:
        typed[name] = [each for each in typed[name] if each in asked.columns_for(name)]
    typed |= upload.chosen_among.pop((asked.question, *columns), {})
    if len(came_with) == 1 and QUESTIONS[asked.question].layout == "threshold":
        typed["score"] = came_with
    has_answers = any(typed.get(name) for name in ANSWERS)
    for name, values in asked.proposals(QUESTIONS[asked.question].layout).items():
        if not (typed.get(name) or (has_answers and name in ANSWERS)):
            typed[name] = values
    if asked.question == "rank" and not typed.get("pred"):
        # What has served as a score is one, whatever its name and scale.
        scores = {*typed.get("score", []), *came_with, *upload.markers}
        scores.update(possible_scores(asked.by_role[0]) if len(scores) < 2 else ())
        typed["score"] = [name for name in asked.columns_for("score") if name in scores]
    return typed | {_PROPOSED_AMONG: columns}


def _every_column(asked: Questionnaire) -> list[str]:
    return [name for each in asked.by_role for name in (*each.columns, "")]


def _select(typed: Typed, names: Iterable[str]) -> Typed:
    return {name: typed[name] for name in names if name in typed}
