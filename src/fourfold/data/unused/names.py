"""What a column's name suggests, whatever its case, accents and separators."""

import re
from functools import lru_cache

from fourfold.text import normalize

_LONGEST_NAME = 80
_CAMEL = re.compile(r"(?<=[a-zé])(?=[A-Z])")

_TRUE = r"(ground ?)?truth|gt|gold(en)?|true|actual|verite|vraie?|reel(le)?|target|cible"
_LABEL = r"labels?|class(es?)?|etiquette|y|values?|valeur|answer|outcome|diagnos(is|tic)|category"
_TRUTH = re.compile(
    rf"(({_LABEL}) ?)?({_TRUE})( ?({_LABEL}|truth|standard|terrain)){{0,2}}( ?v? ?\d+)?"
)
_BY_PEOPLE = r"human|manual|expert|correct|real|expected|observed|ref(erence)?|annotat\w+|verified"
_MAYBE_TRUTH = re.compile(
    rf"(({_LABEL}) ?)?({_BY_PEOPLE}|attendue?|observee?)( ?({_LABEL}|standard))?"
    r"|labels?( ?\d+| [xy])?|class(es?)?|etiquette|y( ?(test|val))?|outcome|diagnos(is|tic)"
    r"|biops(y|ie)|histolog(y|ie)|disease|malad(i?e)"
)

_COUNTED = (
    r"cases?|cas|rows?|lignes|obs|observations?|samples?|records?|items?|examples?|images|total"
    r"|patients|subjects|sujets|participants|people|persons|personnes|individu(al)?s|users"
)
_COUNT = re.compile(
    r"counts?( star| all| \d)?|cnt|n|nn|nb|nbre?|nombres?|freq|frequenc(y|ies|es?)|effectifs?"
    rf"|tally|occurr?ences?|(de)?compte|comptage|(total|cell|{_COUNTED}) ?(count|n)"
    rf"|(n|nb|nbre?|num|no|number|nombre|count|effectif) ?(of |de |d )?({_COUNTED})"
    # As a pivot table heads its values.
    r"|(count of|nombre d|nombre de|nb de) (\w+ )*(id|ids|identifiant|n|no|ipp|nom|name|patient)"
)
_MAYBE_COUNT = re.compile(rf"{_COUNTED}|size|len|number|num|values?|valeur|qty|quantit[ey]|0")

_ID = r"id|ids|uid|uuid|guid|ident|identifi(er|ant)|no|n|nr|num|numero|number|code|key|hash"
_PERSON = r"patiente?|participante?|user|utilisateur|person(ne)?|individu(al)?|respondent|repondant"
# Without "id", these also name topics, devices and yes/no traits.
_MAYBE_PERSON = (
    r"subject|sujet|subj|pat|pt|customer|client|member|membre|student|etudiant|eleve|employee"
    r"|child|enfant|donor|donneur|volunteer|volontaire|speaker|locuteur|author|auteur|visitor"
)
_ANYONE = f"{_PERSON}|{_MAYBE_PERSON}"
_PERSON_ID = re.compile(
    rf"(\w+ )*({_ANYONE}) ?({_ID}|name)|({_ID}|nom) ?(de |du |d |de l |of )?({_ANYONE})"
    r"|usubjid|mrn|ipp|nip|(n|no|num|numero) (de )?dossier"
)
_ANY_ID = re.compile(
    r"(\w+ )*(id|uid|uuid|guid|identifi(er|ant))|(id|identifiant) .+|name|nom|email|url|key"
    r"|(case|cas|sample|record|dossier|file|image|item|order|transaction|accession|specimen)"
    rf" ?({_ID}|name|path)?|({_ID}) (de )?(dossier|cas)|path|sku"
)
_GROUP = re.compile(
    r"site|cent(er|re)|hospital|hopital|clinic|lab|study|etude|region|country|group|groupe|batch|lot"
    r"|fold|model|run|day|date|week|class|label|category|store|shop|segment|source|dataset|team"
)
_INDEX = re.compile(r"|unnamed \d+|index|level \d|index level \d|x|row ?(names?)?|column ?0+")
_CLASSIFIER = re.compile(
    r"(\w+ )?(model|modele|classifier|classifieur|reader|lecteur|rater|run|threshold|seuil|cut ?off"
    r"|test|assay|method|methode|algorithme?|repeat|epoch|seed)( (name|id|type))?"
)


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        return "?"
    # A share is no count, and № folds to "no".
    return " ".join(re.findall(r"[^\W_]+|%", normalize(_CAMEL.sub(" ", name))))


def _matches(pattern: re.Pattern[str] | str, name: str) -> bool:
    """Whether the name fits. A nested field, `record.field`, also goes by its last part."""
    readings = {name, name.rpartition(".")[2] or name}
    return any(re.fullmatch(pattern, _words(each)) for each in readings)


def is_also_an_answer(name: str) -> bool:
    """Whether models give this name to their own answer too."""
    return _words(name) in ("label", "labels", "class", "classe", "etiquette")


def rivals_the_truth(name: str, truth: str) -> bool:
    """Whether a column of this name could be the truth as well as the one named `truth`."""
    vague = is_also_an_answer(truth) and _MAYBE_TRUTH.fullmatch(_words(name))
    return bool(vague) or _matches(_TRUTH, name)


def names_a_count(name: str) -> bool:
    """Whether it is a usual name for counts. N° is not, nor is word.count."""
    return "°" not in name and bool(_COUNT.fullmatch(_words(name)))


def may_name_a_count(name: str) -> bool:
    """Whether it is what tools call the size of a group, among other things."""
    is_like_one = bool(_MAYBE_COUNT.fullmatch(_words(name))) or _matches(_COUNT, name)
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
    return any(map(_GROUP.fullmatch, _words(name).split()))


def names_a_centre(name: str) -> bool:
    """Whether people may be numbered again in each of its levels."""
    return _matches(r"cent(er|re)|hospital|hopital|clinic|clinique|etablissement", name)


def names_an_index(name: str) -> bool:
    """Whether it is what a tool calls the row numbers that had no name."""
    return bool(_INDEX.fullmatch(_words(name)))


def names_a_classifier(name: str) -> bool:
    """Whether its values are likely to be several tests of the same cases."""
    return _matches(_CLASSIFIER, name)
