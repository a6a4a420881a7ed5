"""What a column's name says or suggests, whatever its case, accents and separators."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from fourfold.options.table import ALSO_ANSWERS
from fourfold.text import normalize

_LONGEST_NAME = 80
# The patterns stay text, since compiling them all would delay every command.
_CAMEL = r"(?<=[a-zé])(?=[A-Z])"

_TRUE = r"(ground ?)?truth|gt|gold(en)?|true|actual|verite|vraie?|reel(le)?|target|cible"
_LABEL = r"labels?|class(es?)?|etiquette|y|values?|valeur|answer|outcome|diagnos(is|tic)|category"
_TRUTH = rf"(({_LABEL}) ?)?({_TRUE})( ?({_LABEL}|truth|standard|terrain)){{0,2}}( ?v? ?\d+)?"
_BY_PEOPLE = r"human|manual|expert|correct|real|expected|observed|ref(erence)?|annotat\w+|verified"
_MAYBE_TRUTH = (
    rf"(({_LABEL}) ?)?({_BY_PEOPLE}|attendue?|observee?)( ?({_LABEL}|standard))?"
    r"|labels?( ?\d+| [xy])?|class(es?)?|etiquette|y( ?(test|val))?|outcome|diagnos(is|tic)"
    r"|biops(y|ie)|histolog(y|ie)|culture|disease|malad(i?e)"
)
_PREDICTED = r"pred(s|icted|ictions?|ite?s?|ict)?"
_MODEL = r"(?:model|modele|classifier) ?"
_CHANCE = r"prob|proba|probabilit[ye]"
_POSITIVE = r"(class ?)?(1|pos|positive|positif|true|yes)"
# For each role, its usual names. A name counts only if no column has one from the lines above it.
_USUAL = {
    "truth": (
        r"y ?true|truth|label|actual",
        rf"{_TRUTH}|y ?(test|real|obs)|(test|correct|real) ?(y|labels?|class)",
        r"labels|y|y ?val|class|classe|etiquette|outcome|obs"
        rf"|(({_LABEL}) ?)?(reference|expected|observed|attendue?|observee?)"
        rf"( ?({_LABEL}|standard))?",
    ),
    "pred": (
        r"y ?pred|pred|prediction|predicted",
        rf"({_MODEL})?(({_LABEL}) ?)?{_PREDICTED}( ?({_LABEL}))?|y ?hat"
        rf"|{_MODEL}(label|class|answer)|prediction (du )?modele",
    ),
    "score": (
        r"y ?score|score|probability",
        rf"((y|{_MODEL}|{_PREDICTED}|{_POSITIVE}) ?){{0,2}}({_CHANCE}|score)"
        rf"|({_CHANCE}) {_PREDICTED}|({_CHANCE}|p|score) ?{_POSITIVE}|p ?hat|{_PREDICTED} risk",
    ),
}
_SAMPLE = r"((n|nb|number|nombre|total) ?(of |de )?)?"
# The columns of a table of counts. The last two are totals, from which the errors follow.
COUNT_NAMES = {
    "tp": r"tp|vp|true ?pos(itives?)?|vrais? ?positifs?",
    "fp": r"fp|false ?pos(itives?)?|faux ?positifs?",
    "fn": r"fn|false ?neg(atives?)?|faux ?negatifs?",
    "tn": r"tn|vn|true ?neg(atives?)?|vrais? ?negatifs?",
    "cases": _SAMPLE + r"(cases|cas|diseased|dis|malades|with disease)",
    "controls": _SAMPLE + r"(controls|temoins|healthy|sains|no disease|without disease"
    r"|(non|not) ?(diseased|dis|malades|cases))",
}

_COUNTED = (
    r"cases?|cas|rows?|lignes|obs|observations?|samples?|records?|items?|examples?|images|total"
    r"|patients|subjects|sujets|participants|people|persons|personnes|individu(al)?s|users"
)
_COUNT = (
    r"counts?( star| all| \d)?|cnt|n|nn|nb|nbre?|nombres?|freq|frequenc(y|ies|es?)|effectifs?"
    rf"|tally|occurr?ences?|(de)?compte|comptage|(total|cell|{_COUNTED}) ?(count|n)"
    rf"|(n|nb|nbre?|num|no|number|nombre|count|effectif) ?(of |de |d )?({_COUNTED})"
    # As a pivot table heads its values.
    r"|(count of|nombre d|nombre de|nb de) (\w+ )*(id|ids|identifiant|n|no|ipp|nom|name|patient)"
)
_MAYBE_COUNT = rf"{_COUNTED}|size|len|number|num|values?|valeur|qty|quantit[ey]|0"

_ID = r"id|ids|uid|uuid|guid|ident|identifi(er|ant)|no|n|nr|num|numero|number|code|key|hash"
_PERSON = r"patiente?|participante?|user|utilisateur|person(ne)?|individu(al)?|respondent|repondant"
# Without "id", these also name topics, devices and yes/no traits.
_MAYBE_PERSON = (
    r"subject|sujet|subj|pat|pt|customer|client|member|membre|student|etudiant|eleve|employee"
    r"|child|enfant|donor|donneur|volunteer|volontaire|speaker|locuteur|author|auteur|visitor"
)
_ANYONE = f"{_PERSON}|{_MAYBE_PERSON}"
_PERSON_ID = (
    rf"(\w+ )*({_ANYONE}) ?({_ID}|name)|({_ID}|nom) ?(de |du |d |de l |of )?({_ANYONE})"
    r"|usubjid|mrn|ipp|nip|(n|no|num|numero) (de )?dossier"
)
_ANY_ID = (
    r"(\w+ )*(id|uid|uuid|guid|identifi(er|ant))|(id|identifiant) .+|name|nom|email|url|key"
    r"|(case|cas|sample|record|dossier|file|image|item|order|transaction|accession|specimen)"
    rf" ?({_ID}|name|path)?|({_ID}) (de )?(dossier|cas)|path|sku"
)
_GROUP = (
    r"site|cent(er|re)|hospital|hopital|clinic|lab|study|etude|region|country|group|groupe|batch|lot"
    r"|fold|model|run|day|date|week|class|label|category|store|shop|segment|source|dataset|team"
)
_INDEX = r"|unnamed \d+|index|level \d|index level \d|x|row ?(names?)?|column ?0+"
_CLASSIFIER = (
    r"(\w+ )?(model|modele|classifier|classifieur|reader|lecteur|rater|run|threshold|seuil|cut ?off"
    r"|test|assay|method|methode|algorithme?|repeat|epoch|seed)( (name|id|type))?"
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """Its words, in lower case, without accents and one space apart."""
    if len(name) > _LONGEST_NAME:
        return "?"
    # A share is no count, and № folds to "no".
    return " ".join(re.findall(r"[^\W_]+|%", normalize(re.sub(_CAMEL, " ", name))))


def _words_of_one(name: str) -> str:
    """No words for a caption, or for a line that was split on the wrong separator."""
    return "?" if re.search("[,;|\t:]", name) else words_of(name)


def _matches(pattern: str, name: str) -> bool:
    """Whether the name fits. A nested field, `record.field`, also goes by its last part."""
    readings = {name, name.rpartition(".")[2] or name}
    return any(re.fullmatch(pattern, words_of(each)) for each in readings)


@lru_cache(maxsize=4096)
def usual_role(name: str) -> tuple[str, int] | None:
    """The role for which it is a usual name, and its rank among those: 0 for the most usual."""
    words = _words_of_one(name)
    for role, patterns in _USUAL.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, words):
                return role, rank
    return None


def usual(role: str, names: Iterable[str]) -> list[str]:
    """The most usual names for that role, among these."""
    ranks = {name: found[1] for name in names if (found := usual_role(name)) and found[0] == role}
    return [name for name, rank in ranks.items() if rank == min(ranks.values())]


def paired(names: Sequence[str]) -> tuple[str, str] | None:
    """The only truth and prediction named after one thing, as true_fraud and fraud_pred are."""

    def about(marker: str, name: str) -> str | None:
        found = re.fullmatch(
            rf"(?:{marker}) (?P<after>.+)|(?P<before>.+) (?:{marker})", _words_of_one(name)
        )
        return found and (found["after"] or found["before"])

    pairs = []
    for pred, thing in ((name, thing) for name in names if (thing := about(_PREDICTED, name))):
        marked = [name for name in names if about(_TRUE, name) == thing]
        pairs += [(truth, pred) for truth in marked or (n for n in names if words_of(n) == thing)]
    return pairs[0] if len(pairs) == 1 else None


@lru_cache(maxsize=4096)
def count_role(name: str) -> str | None:
    """Which column of a table of counts it names, such as tp for "True positives (TP)"."""
    words = _words_of_one(name)
    for role, pattern in COUNT_NAMES.items():
        if re.fullmatch(rf"(n |nb )?({pattern})( ({pattern}|n|counts?))?", words):
            return role
    return None


def names_a_study(name: str) -> bool:
    return _matches(
        r"(study|etude|trial|essai|(first |premier )?(authors?|auteurs?)|paper|publication"
        r"|citation)( ?(id|name|label|year|annee))?|studies|etudes|studlab|nom de l etude",
        name,
    )


def is_also_an_answer(name: str) -> bool:
    """Whether models give this name to their own answer too."""
    return words_of(name) in ALSO_ANSWERS


def rivals_the_truth(name: str, truth: str) -> bool:
    """Whether a column of this name could be the truth as well as the one named `truth`."""
    is_vague = is_also_an_answer(truth) or usual_role(truth) == ("truth", 2)
    vague = is_vague and re.fullmatch(_MAYBE_TRUTH, words_of(name))
    # In a test's log, "actual" is the answer that was given.
    faces_it = words_of(truth) == "actual" and _matches(r"expected( \w+)?", name)
    return bool(vague) or faces_it or _matches(_TRUTH, name)


def names_a_count(name: str) -> bool:
    """Whether it is a usual name for counts. N° is not, nor is word.count."""
    return "°" not in name and bool(re.fullmatch(_COUNT, words_of(name)))


def may_name_a_count(name: str) -> bool:
    """Whether it is what tools call the size of a group, among other things."""
    is_like_one = bool(re.fullmatch(_MAYBE_COUNT, words_of(name))) or _matches(_COUNT, name)
    return is_like_one and "°" not in name


def names_a_person_id(name: str) -> bool:
    return _matches(_PERSON_ID, name) and not names_a_count(name)


def names_a_person(name: str) -> bool:
    return _matches(rf"({_PERSON}) ?(name)?", name)


def may_name_a_person(name: str) -> bool:
    return _matches(_MAYBE_PERSON, name)


def names_an_id(name: str) -> bool:
    is_of_a_person = names_a_person_id(name) or _matches(_ANYONE, name)
    return is_of_a_person or _matches(_ANY_ID, name)


def names_a_group(name: str) -> bool:
    return any(re.fullmatch(_GROUP, word) for word in words_of(name).split())


def names_a_centre(name: str) -> bool:
    """Whether people may be numbered again in each of its levels."""
    return _matches(r"cent(er|re)|hospital|hopital|clinic|clinique|etablissement", name)


def names_an_index(name: str) -> bool:
    """Whether it is what a tool calls the row numbers that had no name."""
    return bool(re.fullmatch(_INDEX, words_of(name)))


def names_a_classifier(name: str) -> bool:
    """Whether its values are likely to be several tests of the same cases."""
    return _matches(_CLASSIFIER, name)


def names_a_reader(name: str) -> bool:
    reader = (
        "reader|rater|observer|annotator|grader|assessor|radiologist|pathologist"
        "|lecteur|lectrice|observateur|annotateur|evaluateur|radiologue|pathologiste"
    )
    return _matches(rf"(({_ID}|nom) (du |de )?)?({reader})s?( ?({_ID}|name))?", name)


def names_a_model(name: str) -> bool:
    return _matches(r"(model|modele|classifier|classifieur|algorithme?)( (name|id|type))?", name)


def names_a_split(name: str) -> bool:
    return _matches(r"(data ?)?(split|set|subset|partition)|phase|stage|jeu|echantillon", name)


def names_the_training(value: str) -> bool:
    return _matches(r"(train(ing)?|apprentissage|entrainement)( ?(set|data))?", value)
