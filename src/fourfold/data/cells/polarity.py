"""What the words of two labels say of which one is the positive."""

import re
from collections.abc import Collection

from fourfold.data.cells.spelling import KNOWN, VOCABULARIES, label_key

SIGNS = {"+": True, "-": False}

_NEGATION = r"(~|(?:no|not|non|pas de|pas d|pas|sans|without|absence de?|aucune?) ?)"
_WITH = r"(?:with|avec|has|is|presence de?) (.+)"
# A test looks for what is wrong, so beside "non conforme" the positive may be either.
_SOUND = (
    r"normale?|normaux|healthy|sante|saine?|conforme?|conforming|conformant|conformite|compliant"
    r"|valide?|safe|sure?|secure|ok|okay|good|bon(ne)?|fine|well|correcte?|right|clean|propre"
    r"|clear(ed)?|benign|benin|benigne|negative?|negatif|neg|legit(imate|ime)?|genuine"
    r"|authenti(c|que)|real|ham|pass(ed)?|success(ful)?|succes|reussi|alive|vivante?|surviv\w+"
    r"|intacte?|stable|functional|fonctionnel(le)?|working|fit|apte|accept\w+|approved|harmless"
    r"|innocent|controls?|temoins?|neutral|none|paid|repaid|solvent|solvable|healed|cured|gueri"
    r"|potable|edible|comestible|regular|typical|nominal|faithful|grounded|supported|absente?"
)
# These only rank a proposal. They settle nothing.
_ALARMING = (
    r"m|(ab|a)normal\w*|anomal\w+|spam|fraud\w*|fake|cancer\w*|tumou?r|tumeur|disease\w*|sick|ill"
    r"|malad\w+|infect\w+|attack|attaque|malicious|malware|phishing|toxi(c|que)|defect\w*|defaut"
    r"|default\w*|fail\w*|echec|bad|poor|churn\w*|dead|died|death|deces|unsafe|invalide?|cases?"
    r"|high|pathologi\w+|event|alert\w*|bug\w*|outlier|positive?s?|positifs?|pos|yes|oui"
)
_DOUBTFUL = (
    r"indetermin\w+|undetermined|inconclusive|non concluante?|equivo(cal|que)|douteu(x|se)s?"
    r"|doubtful|unknown|inconnue?s?|unsure|uncertain|incertaine?|unclear|borderline|invalide?"
    r"|uninterpretable|ininterpretable|non interpretable|not done|non fait|nd|nr|pending|maybe"
    r"|en attente|unlabell?ed|abstain(ed)?|error|erreur|refused|missing|manquant|grey zone"
    r"|unverified|not verified|non verifiee?s?|(test|result|resultat) (inconclusive|douteux)|"
)


def _plain(label: str) -> str:
    return " ".join(re.findall(r"~?[^\W_]+", label_key(label)))


def _has_a_word(pattern: str, label: str) -> bool:
    words = _plain(label).split()
    return any(re.fullmatch(pattern, each) for w in words for each in (w, w.removesuffix("s")))


def class_of(label: str) -> bool | None:
    """Whether a known word, such as yes or +, is the positive. None for any other."""
    key = label_key(label)
    return next((words[key] for words in (KNOWN, SIGNS, *VOCABULARIES) if key in words), None)


def _negates(label: str, other: str) -> bool:
    denial, thing = _plain(label), _plain(other)
    thing = found[1] if (found := re.fullmatch(_WITH, thing)) else thing
    start = denial.removesuffix(thing)
    # Glued to a short word, "no" makes another: note, notice.
    is_apart = start.endswith((" ", "~")) or len(thing) > 3
    return bool(thing) and start != denial and is_apart and bool(re.fullmatch(_NEGATION, start))


def affirmed(labels: Collection[str]) -> str | None:
    """Of "X" and "no X", the first. None if the labels are no such pair."""
    pairs = [(*labels,), (*labels,)[::-1]] if len(labels) == 2 else []
    return next((thing for thing, denial in pairs if _negates(denial, thing)), None)


def positive_of_a_pair(labels: Collection[str]) -> str | None:
    """X, beside "no X", unless it names the sound state."""
    thing = affirmed(labels)
    return None if thing is None or _has_a_word(_SOUND, thing) else thing


def is_doubtful(label: str) -> bool:
    """Whether it is a usual word, or a question mark, for a result that settles nothing."""
    return label_key(label) not in ("", *SIGNS) and bool(re.fullmatch(_DOUBTFUL, _plain(label)))


def likely_positive(labels: Collection[str]) -> str | None:
    """The one label that names what is wrong, for a proposal. None if their words do not tell."""
    if (thing := affirmed(labels)) is not None:
        others = [label for label in labels if label != thing]
        return others[0] if _has_a_word(_SOUND, thing) else thing
    signed = [label for label in labels if label.rstrip().endswith("+")]
    not_sound = [label for label in labels if not _has_a_word(_SOUND, label)]
    alarming = [label for label in not_sound if _has_a_word(_ALARMING, label)]
    return next((each[0] for each in (signed, alarming, not_sound) if len(each) == 1), None)
