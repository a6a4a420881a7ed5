"""The likely columns for a question. Where two could be swapped, none is proposed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from fourfold.data import names as named
from fourfold.data.cells.label_remedies import for_the_truth
from fourfold.data.cells.polarity import class_of, likely_positive
from fourfold.data.header import CELLS, HITS_AND_TOTALS
from fourfold.data.preview import Column, Preview, is_doubtful_truth, plain_count
from fourfold.errors import Remedy
from fourfold.text import closest, normalize

_HINTS = {
    "truth": r"true|truth|verite|gold|reference|ref|actual|reel(le)?|label|target|outcome|y"
    r"|biops\w+|cultures?|histolog\w+|anapath|diseased?|malad\w+|diagnos\w+|condition"
    r"|gt|ground|expected|observed|human|manual|annot\w+|labels",
    "answer": r"pred\w*|test|tests|result\w*|tdr|smear|frottis|screen\w*|depist\w+|model\w*"
    r"|hat|answers?|responses?|output|guess\w*|flag\w*|alert\w*|classif\w+|ai|ia|llm|judge|rapide?",
    # Neither a truth nor an answer, although they often have two labels.
    "trait": r"sexe?|gender|genre|group[e]?|site|cent(re|er)|arm|bras|fum\w+|smok\w+|tabac"
    r"|fold|split|correct(ly)?|match(es|ed)?|errors?|wrong|misclassified|agrees?|epoch|seed",
    # These may be either.
    "vague": r"result\w*|clini\w+",
    "score": r"scores?|prob\w*|p|risk|risque",
    "baseline": r"old|baseline|ancien(ne)?|previous|current|actuel(le)?|usual",
    "id": r"\w*id|identifi\w+|patient|subject|sujet|n|no|num\w*|index",
}
_OF_TRUTHS = re.compile(
    r"\b(solutions?|truths?|verites?|gold|labels|references?|cultures?|biops\w+|y (true|test))\b"
)
_OF_ANSWERS = re.compile(r"\b(sub|submission|pred\w*)\b")
_MOST_ANSWERS, _MOST_CODES, _MOST_CLASSES = 3, 4, 1000
_PLAINLY_RARER = 1.2
# A name and a year, as in "Smith et al. 2004"; but not a month or a quarter of that year.
_CITATION = re.compile(
    r"^(?!(?i:jan|f[eé][bv]|mar(ch|s)?\b|apr|avr|ma[iy]\b|jun|juin|jul|juil|aug|ao[uû]t|sep|oct|nov"
    r"|d[eé]c|spring|summer|autumn|fall|winter|year|ann[eé]e))[^\W\d_]{2,}\D*\b(19|20)\d\d[a-z]?\)?$"
)


def _match_hint(hint: str, columns: Iterable[Column]) -> list[Column]:
    def words(column: Column) -> list[str]:
        return named.words_of(column.name).split()

    return [c for c in columns if any(re.fullmatch(_HINTS[hint], word) for word in words(c))]


def _first_unique(*choices: Sequence[Column]) -> list[Column]:
    """The first of these that leaves no doubt."""
    return next((list(each) for each in choices if len(each) == 1), [])


def _without(columns: Iterable[Column], *taken: Sequence[Column]) -> list[Column]:
    return [each for each in columns if not any(each in some for some in taken)]


def propose_columns(
    question: str, main: Preview, second: Preview | None, given_truth: str | None = None
) -> dict[str, list[str]]:
    """The likely columns, by keyword."""
    roles = set(map(named.count_role, main.columns))
    if roles >= set(CELLS) or roles >= set(HITS_AND_TOTALS):
        return {"study": [name] if (name := study_column(main)) else []}
    most = _MOST_CLASSES if question == "classes" else _MOST_ANSWERS
    own = _labels(main, most)
    coded = _without(filter(_is_coded, main.columns.values()), own)
    counts = [each for each in main.columns.values() if _may_hold_counts(each)]
    scores = _scores(main, own)
    labels = _labels(second, most) if second else own
    truth = _truth(labels, bool(second or scores))
    if second and question != "rate":
        # Each file may call its one column of labels Result.
        truth = truth or _first_unique(labels)
    beside = (
        [c for c in second.columns.values() if c.numbers and c not in labels] if second else scores
    )
    if (question == "rate" and not second) or (
        truth and is_doubtful_truth(truth[0], labels, beside)
    ):
        truth = []
    if given_truth and given_truth in main.columns:
        truth = [main.columns[given_truth]]
        scores = _without(scores, truth)
    answers = _without(own, truth, _match_hint("truth", _without(own, _match_hint("answer", own))))
    answers = (
        answers if truth or question == "rate" else _without(answers, _match_hint("vague", own))
    )
    answers += _match_hint("answer", coded)
    if second and question != "rate" and not scores:
        answers = answers or _first_unique(own, coded)
    # With no truth to tell them from, any could be the truth.
    unhinted = answers if truth or question == "rate" else []
    risks = [each for each in scores if 0 <= min(each.numbers) <= max(each.numbers) <= 1]
    found = {"truth": truth}
    if question == "rank":
        hinted = [*risks, *_match_hint("score", scores), *_match_hint("answer", scores)]
        rivals = [each for each in scores if each in hinted]
        found |= {"score": rivals} if len(rivals) > 1 else {"pred": _match_hint("answer", answers)}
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
            _usual("score", new),
            _of_the_positive(risks, truth),
            _match_hint("score", new),
            _without(risks, _match_hint("baseline", risks)),
        )
        pred = _first_unique(
            _usual("pred", answers), _match_hint("answer", answers), [] if score else unhinted
        )
        if question == "classes":
            pred = _first_unique(pred, [c for c in answers if truth and _share_labels(c, truth[0])])
        is_scored = question == "threshold" or not (pred or question == "classes")
        found |= {"score": _first_unique(score, new)} if is_scored else {"pred": pred}
        if (
            question == "classes"
            and not pred
            and truth
            and (of_each := _of_each_class(scores, truth[0]))
        ):
            found = {"truth": truth, "score": list(of_each.values())}
    if second and question != "rate":
        found |= _ids(main, second, [*own, *coded])
    used = {role: columns[0].name for role, columns in found.items() if columns}
    count = plain_count(main, used) if counts else None
    found["count"] = [each for each in counts if each.name == count]
    return {keyword: [each.name for each in columns] for keyword, columns in found.items()}


def _ids(answers: Preview, truths: Preview, labels: Sequence[Column]) -> dict[str, list[Column]]:
    """The likely `id`, and the `truth_id` if the file of the truth has another heading for it."""
    shared = _without((c for n, c in answers.columns.items() if n in truths.columns), labels)
    ours, theirs = (
        [c for c in each.columns.values() if _tells_rows_apart(c)] for each in (answers, truths)
    )
    if found := _first_unique([c for c in shared if c in ours], _match_hint("id", shared)):
        return {"id": found}
    cells = {id(each): set(each.early_cells) for each in (*ours, *theirs)}
    pairs = [
        (a, b)
        for a, b in product(ours, theirs)
        if 2 * len(cells[id(a)] & cells[id(b)]) > min(len(a.early_cells), len(b.early_cells))
    ]
    # The first rows of two long files may have no id in common.
    pairs = pairs or [*product(_match_hint("id", ours), _match_hint("id", theirs))]
    if len(pairs) == 1:
        return {"id": [pairs[0][0]], "truth_id": [pairs[0][1]]}
    return {"id": _first_unique(shared)}


def _tells_rows_apart(column: Column) -> bool:
    return len(set(column.early_cells)) == len(column.early_cells) and _are_whole(column)


def for_the_columns(
    question: str, is_open: bool, preview: Preview, given: Mapping[str, Any], trusts_the_names: bool
) -> Remedy | None:
    """The likely columns that `given` lacks or mistypes. If `is_open`, the likely question too.

    If it `trusts_the_names`, a truth with a usual name needs no proposal.
    """
    names = list(preview.columns)
    known = {normalize(name): name for name in names}
    for keyword, name in given.items():
        if isinstance(name, str) and normalize(name) not in (*known, "none"):
            meant = closest(name, names)
            return Remedy({keyword: meant}, names) if meant else None
    truth = known.get(normalize(str(given.get("truth", ""))))
    has_answers = not given.keys().isdisjoint(("pred", "score"))
    usual = named.usual("truth", names)
    if trusts_the_names and not truth and len(usual) == 1:
        truth, given = usual[0], {**given, "truth": usual[0]}
    if is_open and not has_answers:
        question = likely_question(preview, truth)
    found = propose_columns(question, preview, None, truth)
    if own := _own_answer(preview, found.get("truth", ())):
        found = {"truth": found["truth"], "pred": [own]} if question == "evaluate" else found
    wanted = ["truth"] * (question != "rate" and "truth" not in given)
    answers = [keyword for keyword in ("pred", "score") if found.get(keyword)]
    if not has_answers:
        wanted += answers[:1] or ["score" if question == "threshold" else "pred"]
    if question == "compare" and given.keys().isdisjoint(("baseline", "baseline_score")):
        wanted += ["baseline_score" if "score" in (*wanted, *given) else "baseline"]
        if has_answers:
            pair = (*found.get(answers[0], ()), *found.get(wanted[-1], ())) if answers else ()
            found[wanted[-1]] = [n for n in pair if n not in given.values()][: len(pair) == 2]
    proposed = {
        keyword: [n for n in found.get(keyword, ()) if n not in given.values()]
        for keyword in wanted
    }
    options = {k: names if names[1:] else next(iter(names), None) for k, names in proposed.items()}
    # A lone column is no table of cases, and a printed table that was not understood has none.
    spare = [c for c in _labels(preview, _MOST_CLASSES) if c.name not in options.values()]
    has_a_truth = (
        "truth" not in options or options["truth"] or _without(spare, _usual("pred", spare))
    )
    has_cases = has_a_truth and len(names) > (question != "rate")
    return Remedy(options, names, question) if options and has_cases else None


def _own_answer(preview: Preview, truths: Sequence[str]) -> str | None:
    """A column such as `label` that is not the truth, if it alone has the truth's labels."""
    others = [each for name, each in preview.columns.items() if truths and name not in truths]
    alike = [each for each in others if _share_labels(each, preview.columns[truths[0]])]
    return alike[0].name if len(alike) == 1 and named.is_also_an_answer(alike[0].name) else None


def with_the_truth(names: Sequence[str], previews: Sequence[Preview]) -> int | None:
    """Of two files that are not alike, the position of the one that most likely has the truth."""
    columns = [set(map(normalize, each.columns)) for each in previews]
    is_named = [bool(_OF_TRUTHS.search(named.words_of(Path(name).stem))) for name in names]
    if not any(is_named):
        is_named = [not _OF_ANSWERS.search(named.words_of(Path(name).stem)) for name in names]
    if columns[0] == columns[1] and is_named[0] == is_named[1]:
        return None
    has_a_truth = [bool(_match_hint("truth", each.columns.values())) for each in previews]
    return next((signs.index(True) for signs in (is_named, has_a_truth) if sum(signs) == 1), None)


def for_a_join(
    question: str, answers: Preview, truths: Preview, given: Mapping[str, Any]
) -> Remedy | None:
    """The likely id, truth and answer that `given` lacks."""
    found = propose_columns(question, answers, truths)
    ids = [
        [c.name for c in each.columns.values() if len(set(c.early_cells)) == len(c.early_cells)]
        for each in (answers, truths)
    ]
    if found.get("truth_id"):
        found["id"] = [f"{found['id'][0]}={found['truth_id'][0]}"]
    elif not found.get("id") and all(ids):
        found["id"] = [f"{ids[0][0]}={ids[1][0]}"]
    if not (found.get("pred") or found.get("score")):
        # A submission gives its answer the truth's name.
        found["pred"] = [name for name in found.get("truth", ()) if name in answers.columns]
    wanted = ["id", "truth", "score" if found.get("score") else "pred"]
    wanted = wanted[: 2 if given.keys() & {"pred", "score"} else 3]
    options = {k: next(iter(found.get(k, ())), None) for k in wanted if k not in given}
    return Remedy(options, [*{**answers.columns, **truths.columns}]) if options else None


def possible_scores(preview: Preview) -> list[str]:
    """The columns of numbers that are not plainly labels, codes, counts or ids."""
    return [each.name for each in _scores(preview, _labels(preview, _MOST_ANSWERS))]


def likely_question(preview: Preview, truth: str | None = None) -> str:
    """The command that suits these columns: for many classes, many classifiers, or else one."""
    for name in propose_columns("classes", preview, None, truth).get("truth", ()):
        labels = {each.key: each.spelling for each in preview.columns[name].classes}
        others = (each for each in preview.columns.values() if each.name != name)
        answers = {
            label.key: "" for each in _match_hint("answer", others) for label in each.classes
        }
        if labels and (remedy := for_the_truth(labels, answers)) and remedy.command:
            return remedy.command
    one, many = (propose_columns(each, preview, None, truth) for each in ("evaluate", "rank"))
    are_rivals = len(many.get("pred") or many.get("score") or ()) > 1
    return "rank" if are_rivals and not (one.get("pred") or one.get("score")) else "evaluate"


def study_column(preview: Preview) -> str | None:
    """In a table of counts, the one column that names studies: by its name, or by their years."""
    others = [each for name, each in preview.columns.items() if not named.count_role(name)]
    by_name = [each for each in others if named.names_a_study(each.name)]
    cited = [each for each in others if all(map(_CITATION.search, each.early_cells))]
    distinct = [each for each in by_name if len(set(each.early_cells)) == preview.rows]
    if found := _first_unique(by_name, distinct[:1], cited):
        return found[0].name
    is_cited = preview.row_names and all(map(_CITATION.search, preview.row_names))
    return "1" if is_cited else None


def rarer_truth(preview: Preview, truth: str | None, labels: Sequence[str]) -> str | None:
    """The one of these labels that the truth's column plainly has less often."""
    name = truth or next(iter(named.usual("truth", preview.columns)), "")
    found = preview.columns[name].classes if preview.is_whole and name in preview.columns else []
    rows = {each.spelling: each.rows for each in found if each.spelling in labels}
    if len(rows) != 2 or _PLAINLY_RARER * min(rows.values()) > max(rows.values()):
        return None
    return min(rows, key=rows.__getitem__)


def _usual(role: str, columns: Sequence[Column]) -> list[Column]:
    names = named.usual(role, (each.name for each in columns))
    return [each for each in columns if each.name in names]


def _of_each_class(scores: Sequence[Column], truth: Column) -> dict[str, Column]:
    """By class, the score whose name ends with it. Empty unless every class has its own."""
    found = {}
    for label in truth.classes:
        end = f" {named.words_of(label.key)}"
        own = [each for each in scores if f" {named.words_of(each.name)}".endswith(end)]
        # Of "p_not_spam" and "p_spam", the second is for spam.
        if own := sorted(own, key=lambda each: len(each.name))[:1]:
            found[label.spelling] = own[0]
    return found if len({each.name for each in found.values()}) == len(truth.classes) else {}


def _of_the_positive(scores: Sequence[Column], truth: Sequence[Column]) -> list[Column]:
    """Where each of two classes has a score, that of the positive."""
    of_each = _of_each_class(scores, truth[0]) if truth else {}
    if len(of_each) != 2:
        return []
    known = [label for label in of_each if class_of(label)]
    return [of_each[known[0] if known else likely_positive(of_each) or max(of_each, key=normalize)]]


def _are_whole(column: Column) -> bool:
    return all(number.is_integer() for number in column.numbers)


def _is_coded(column: Column) -> bool:
    """Whether its numbers stand for results, as in 1, 2, 3, 9, and so do not measure anything."""
    are_few = 0 < len(column.classes) <= _MOST_CODES and bool(column.numbers) and _are_whole(column)
    return column.holds_codes or (are_few and not _match_hint("score", [column]))


def _may_hold_counts(column: Column) -> bool:
    return named.names_a_count(column.name) and bool(column.numbers) and _are_whole(column)


def _labels(preview: Preview, most: int) -> list[Column]:
    """The columns that may hold labels. Those of a printed table never repeat, so are left out."""
    return [
        each
        for each in _without(
            preview.columns.values(), _match_hint("trait", preview.columns.values())
        )
        # The first rows of a sorted file may all be of one class.
        if preview.is_whole < len(each.classes) <= most
        and len(each.classes) < preview.rows
        and not _may_hold_counts(each)
        and _are_whole(each)
        # A list's items are columns too.
        and f"{each.name}.0" not in preview.columns
    ]


def _scores(preview: Preview, labels: Sequence[Column]) -> list[Column]:
    columns = preview.columns.values()
    others = labels, _match_hint("id", columns), _match_hint("trait", columns)
    return [
        each
        for each in _without(columns, *others)
        if each.numbers
        and not (_may_hold_counts(each) or _is_coded(each))
        and (preview.rows > len(each.numbers) * (each.labels is not None) or not _are_whole(each))
    ]


def _truth(labels: Sequence[Column], may_be_alone: bool) -> list[Column]:
    answers = _match_hint("answer", labels)
    others = _without(labels, answers)
    binary = [each for each in others if len(each.classes) == 2]
    if len(binary) > 1:
        # Some tools call their own answer that.
        labels = [each for each in labels if normalize(each.name) != "label"]
        others = [each for each in others if each in labels]
    vague = _match_hint("vague", labels)
    is_alone = may_be_alone or bool(_without(labels, others, vague))
    # "Reference test" is a truth, and "y_pred" is none.
    hinted = [
        c for c in _match_hint("truth", labels) if not re.search("pred|clini", normalize(c.name))
    ]
    return _first_unique(
        _usual("truth", labels),
        hinted,
        _without(hinted, _match_hint("answer", hinted)),
        binary if is_alone else [],
        [c for c in others if len(c.classes) > 2 and any(_share_labels(c, a) for a in answers)],
    )


def _share_labels(first: Column, second: Column) -> bool:
    ours, theirs = ({label.key for label in each.classes} for each in (first, second))
    return 2 * len(ours & theirs) > len(ours)
