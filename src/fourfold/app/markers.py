"""A score's threshold and direction, which stay with its column whichever fields hold them."""

from fourfold.app.fields import Typed
from fourfold.questions import QUESTIONS
from fourfold.text import normalize

# By "threshold", "lower_is_positive" and "score_type", what was typed for one score.
Marker = dict[str, str]

_OF_ONE = ("threshold", "lower_is_positive", "score_type")
_BY_NAME = ("threshold_for", "lower_is_positive_for")
_SIDES = {"score": "threshold", "baseline_score": "baseline_threshold"}
FIELDS = frozenset({*_OF_ONE, *_BY_NAME, *_SIDES, *_SIDES.values()})
# A form sends back under this prefix what those fields held when it was shown.
_WAS = "was_"


def spare_fields(question: str) -> tuple[str, ...]:
    """The options that the form leaves out, so that it has one place to say each thing."""
    several = {"compare": ("lower_is_positive", "threshold_for"), "rank": ("lower_is_positive",)}
    return several.get(question, _BY_NAME)


def scores_of(question: str, typed: Typed) -> list[str]:
    """The score in each of the question's places, where an empty text is none."""
    if question in ("rank", "classes"):
        return typed.get("score", []) if question == "rank" else []
    return [_text(typed, name) for name in (_SIDES if question == "compare" else ["score"])]


def as_sent(typed: Typed) -> Typed:
    """The hidden fields by which `follow` tells what was changed."""
    return {_WAS + name: typed[name] for name in sorted(FIELDS) if name in typed}


def follow(markers: dict[str, Marker], question: str, sent: Typed) -> Typed:
    """What a form sent, with the marker of each score that is new to its place.

    `markers` learns what was typed. What was left as it stood is about the earlier score.
    """
    was = {name: sent.get(_WAS + name, []) for name in FIELDS}
    typed = {name: values for name, values in sent.items() if not name.startswith(_WAS)}
    before, scores = scores_of(question, was), scores_of(question, typed)
    for score, marker in zip(before, _read(question, was, before), strict=True):
        markers.setdefault(score, {}).update(marker)
    into_a_gap = {new for old, new in zip(before, scores, strict=False) if not old}
    readings = (_read(question, each, scores) for each in (typed, was))
    for score, now, earlier in zip(scores, *readings, strict=True):
        changes = {k: v for k, v in now.items() if v != earlier[k] or (v and score in into_a_gap)}
        markers.setdefault(score, {}).update(changes)
    markers.pop("", None)
    if scores == before:
        return typed
    # One score may be on both sides, at two thresholds.
    own = {n: typed[n] for n in _SIDES.values() if _text(typed, n) not in ("", _text(was, n))}
    return with_markers(markers, question, typed) | own


def with_markers(markers: dict[str, Marker], question: str, typed: Typed) -> Typed:
    """With what is known of each of its scores, in the fields of this question."""
    scores = scores_of(question, typed)

    def each(name: str) -> list[str]:
        return [markers.get(score, {}).get(name, "") for score in scores]

    if question not in ("compare", "rank"):
        return typed | {name: each(name) for name in _OF_ONE}
    lower = [s for s, is_lower in zip(scores, each("lower_is_positive"), strict=True) if is_lower]
    if question == "compare":
        cuts = {name: [cut] for name, cut in zip(_SIDES.values(), each("threshold"), strict=True)}
    else:
        pairs = zip(scores, each("threshold"), strict=True)
        cuts = {"threshold_for": [f"{score}={cut}" for score, cut in pairs if cut]}
    return typed | cuts | {"lower_is_positive_for": lower}


def _read(question: str, typed: Typed, scores: list[str]) -> list[Marker]:
    """What the fields would say of these scores. What the question has no field for is absent."""
    if question not in ("compare", "rank"):
        names = [name for name in _OF_ONE if name in QUESTIONS[question].options]
        return [{name: _text(typed, name) for name in names} for _score in scores]
    if question == "compare":
        cuts = [_text(typed, name) for name in _SIDES.values()]
    else:
        lines = "\n".join(typed.get("threshold_for", [])).splitlines()
        named = {normalize(n): cut.strip() for n, _sign, cut in (s.rpartition("=") for s in lines)}
        cuts = [named.get(normalize(score), "") for score in scores]
    lower = typed.get("lower_is_positive_for", [])
    return [
        {"threshold": cut, "lower_is_positive": "yes" * (score in lower)}
        for score, cut in zip(scores, cuts, strict=True)
    ]


def _text(typed: Typed, name: str) -> str:
    return "".join(typed.get(name, [])[:1]).strip()
