"""The likely columns for a question. Where two could be swapped, none is proposed."""

import re
from collections.abc import Iterable, Sequence

from fourfold.app.fields import Typed
from fourfold.client.previews import (
    CONVENTIONAL,
    COUNT_NAMES,
    Column,
    Preview,
    is_doubtful_truth,
    names_a_count,
    plain_count,
)
from fourfold.text import normalize

_HINTS = {
    "truth": r"true|truth|verite|gold|reference|ref|actual|reel(le)?|label|target|outcome|y"
    r"|biops\w+|cultures?|histolog\w+|anapath|diseased?|malad\w+|diagnos\w+|condition",
    "answer": r"pred\w*|test|tests|result\w*|tdr|smear|frottis|screen\w*|depist\w+|model\w*",
    # Neither a truth nor an answer, although they often have two labels.
    "trait": r"sexe?|gender|genre|group[e]?|site|cent(re|er)|arm|bras|fum\w+|smok\w+|tabac",
    # These may be either.
    "vague": r"result\w*|clini\w+",
    "score": r"scores?|prob\w*|p|risk|risque",
    "baseline": r"old|baseline|ancien(ne)?|previous|current|actuel(le)?|usual",
    "id": r"\w*id|identifi\w+|patient|subject|sujet|n|no|num\w*|index",
}
_MOST_ANSWERS = 3


def _match_hint(hint: str, columns: Iterable[Column]) -> list[Column]:
    def words(column: Column) -> list[str]:
        return re.findall(r"[^\W_]+", normalize(column.name))

    return [c for c in columns if any(re.fullmatch(_HINTS[hint], word) for word in words(c))]


def _first_unique(*choices: Sequence[Column]) -> list[Column]:
    """The first of these that leaves no doubt."""
    return next((list(each) for each in choices if len(each) == 1), [])


def _without(columns: Iterable[Column], *taken: Sequence[Column]) -> list[Column]:
    return [each for each in columns if not any(each in some for some in taken)]


def propose_columns(question: str, main: Preview, second: Preview | None) -> Typed:
    """The likely columns, by keyword."""
    names = {normalize(name) for name in main.columns}
    if all(names.intersection(spellings) for spellings in COUNT_NAMES.values()):
        return {
            "study": [
                c.name for c in main.columns.values() if normalize(c.name) in ("study", "etude")
            ]
        }
    most = 1000 if question == "classes" else _MOST_ANSWERS
    own = _labels(main, most)
    counts = [each for each in main.columns.values() if _may_hold_counts(each)]
    scores = [
        each
        for each in _without(
            main.columns.values(),
            own,
            counts,
            _match_hint("id", main.columns.values()),
            _match_hint("trait", main.columns.values()),
        )
        if each.numbers
        and (main.rows > len(each.numbers) * (each.labels is not None) or not _are_whole(each))
    ]
    labels = _labels(second, most) if second else own
    truth = _truth(labels, bool(second or scores))
    beside = (
        [c for c in second.columns.values() if c.numbers and c not in labels] if second else scores
    )
    if (question == "rate" and not second) or (
        truth and is_doubtful_truth(truth[0], labels, beside)
    ):
        truth = []
    answers = _without(own, truth, _match_hint("truth", _without(own, _match_hint("answer", own))))
    answers = (
        answers if truth or question == "rate" else _without(answers, _match_hint("vague", own))
    )
    # With no truth to tell them from, any could be the truth.
    unhinted = answers if truth or question == "rate" else []
    risks = [each for each in scores if 0 <= min(each.numbers) <= max(each.numbers) <= 1]
    found = {"truth": truth}
    if question == "rank":
        found |= {"score": risks} if len(risks) > 1 else {"pred": _match_hint("answer", answers)}
    elif question == "compare":
        sides = {("pred", "baseline"): _match_hint("answer", answers) or unhinted}
        sides["score", "baseline_score"] = risks or scores
        for keywords, pair in sides.items():
            if len(pair) == 2 and len(found) == 1:
                old = _first_unique(_match_hint("baseline", pair), pair[1:])
                found |= dict(zip(keywords, (_without(pair, old), old), strict=True))
    else:
        new = _without(scores, _match_hint("baseline", scores))
        score = _first_unique(
            _match_hint("score", new), _without(risks, _match_hint("baseline", risks))
        )
        pred = _first_unique(_match_hint("answer", answers), [] if score else unhinted)
        if question == "classes":
            pred = _first_unique(pred, [c for c in answers if truth and _share_labels(c, truth[0])])
        is_scored = question == "threshold" or not (pred or question == "classes")
        found |= {"score": _first_unique(score, new)} if is_scored else {"pred": pred}
    if second and question != "rate":
        shared = [c for name, c in main.columns.items() if name in second.columns and c not in own]
        found["id"] = _first_unique(shared, _match_hint("id", shared))
    used = {role: columns[0].name for role, columns in found.items() if columns}
    count = plain_count(main, used) if counts else None
    found["count"] = [each for each in counts if each.name == count]
    return {keyword: [each.name for each in columns] for keyword, columns in found.items()}


def _are_whole(column: Column) -> bool:
    return all(number.is_integer() for number in column.numbers)


def _may_hold_counts(column: Column) -> bool:
    return names_a_count(column.name) and bool(column.numbers) and _are_whole(column)


def _labels(preview: Preview, most: int) -> list[Column]:
    """The columns that may hold labels. Those of a printed table never repeat, so are left out."""
    return [
        each
        for each in _without(
            preview.columns.values(), _match_hint("trait", preview.columns.values())
        )
        if 1 < len(each.classes) <= most
        and len(each.classes) < preview.rows
        and not _may_hold_counts(each)
        and _are_whole(each)
    ]


def _truth(labels: Sequence[Column], may_be_alone: bool) -> list[Column]:
    others = _without(labels, _match_hint("answer", labels))
    binary = [each for each in others if len(each.classes) == 2]
    if len(binary) > 1:
        # Some tools call their own answer that.
        labels = [each for each in labels if normalize(each.name) != "label"]
        others = [each for each in others if each in labels]
    conventional = [each for each in labels if normalize(each.name) in CONVENTIONAL["truth"]]
    vague = _match_hint("vague", labels)
    is_alone = may_be_alone or bool(_without(labels, others, vague))
    # "Reference test" is a truth, and "y_pred" is none.
    hinted = [
        c for c in _match_hint("truth", labels) if not re.search("pred|clini", normalize(c.name))
    ]
    return _first_unique(
        conventional,
        hinted,
        _without(hinted, _match_hint("answer", hinted)),
        binary if is_alone else [],
    )


def _share_labels(first: Column, second: Column) -> bool:
    ours, theirs = ({label.key for label in each.classes} for each in (first, second))
    return 2 * len(ours & theirs) > len(ours)
