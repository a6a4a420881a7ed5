"""A vocabulary rewords every message of a report, and leaves in it no word of another."""

import ast
import re
import shlex
from functools import cache

import pytest
from babel.messages.pofile import read_po

from tests.documents import ROOT
from tests.test_i18n import SOURCE, fixed_parts, forms, messages_in_the_source
from tests.white_box.private import (
    LANGUAGES,
    QUESTIONS,
    VOCABULARIES,
    _,
    handing_on,
    in_a_terminal,
    language,
    ngettext,
    speaking,
    vocabulary,
)

REWORDED = [(words, code) for words in VOCABULARIES[1:] for code in LANGUAGES]

OF_ML = {
    "en": r"truth|truly|cases?|alert\w*|alarms?|all-clears?|cleared|flag(s|ged)?|recalls?"
    r"|classifiers?|class(es)?|label(s|led|ling)?|confusions?|matri(x|ces)|macro"
    # Average precision has that name in journals too.
    r"|(?<!average )precisions?"
    r"|predict(ed|ions?)(?! probability| intervals?| regions?)|candidate|baseline"
    r"|leaderboard|training",
    "fr": r"vérité|réellement|cas|alert\w*|signal(e|ée?s?)|rappels?|classifieurs?"
    r"|précisions?(?! moyenne)"
    r"|classes?|confusions?|matrices?|macro|(?<!probabilité )prédite?s?|manqués?|candidat"
    r"|(?<!intervalle de )(?<!intervalles de )(?<!région de )prédictions?"
    r"|comparateur|entraîn\w+",
}
OF_CLINICAL = {"en": r"subjects?|reference standard", "fr": r"sujets?|test de référence"}
OF_AGREEMENT = {
    "en": r"comparator|PPA|NPA|(percent|overall) agreement|(con|dis)cordant|retest\w*",
    "fr": r"méthode de comparaison|PPA|NPA|(con|dis)cord\w+|retest\w+",
}
# A comparator is no truth, so nothing is right or wrong.
OF_A_TRUTH = {
    "en": r"true|false|(?<!to the )right(?! of)|wrong|(in)?correct|miss(es|ed)?|mistakes?|errors?"
    r"|accuracy|sensitivity|specificity|predictive|PPV|NPV|FPR|prevalence|condition|verified"
    r"|type I+",
    "fr": r"vraie?s?|faux|fausses?|justes?(?! au-delà)|raison|erreurs?|exactitude|réel(le)?s?"
    r"|sensibilités?|spécificité|prédictives?|VPP|VPN|prévalences?|atteints|indemnes?|vérifiée?s?"
    r"|type I+",
}
# The cases as a whole are "the study": a sample is one of them, or no word at all.
ANY_SAMPLE = {"en": r"samples?", "fr": r"échantillons?"}
THE_SAMPLE = {"en": r"(the|this|another) sample", "fr": r"(l'|cet |autre )échantillon"}
FOREIGN = {
    "ml": (OF_CLINICAL, OF_AGREEMENT),
    "clinical": (OF_ML, OF_AGREEMENT, ANY_SAMPLE),
    "agreement": (OF_ML, OF_CLINICAL, OF_A_TRUTH, THE_SAMPLE),
}
# Fields, options, and the values that --mistakes writes.
NO_WORDS = re.compile(r'\{\w+\}|--[a-z-]+|["«]\s?(miss|false_alarm|candidate|baseline)\s?["»]')

# How those messages start that only some vocabularies show.
SHOWN_ONLY_BY = {
    ("ml",): (
        "In the sample, {text}",
        "At a prevalence of {prevalence}, {precision} of its alerts",
        "It finds {share} of the positives (",
        "No case is truly positive",
        "{share} of its alerts are right",
        "It raises no alert",
        "The labels do not tell what share",
        "Allowing for who got a label",
        "about {share} of its alerts",
        "Expect {precision} of its alerts",
    ),
    ("clinical",): (
        "Sensitivity is {recall}",
        "At the study's own prevalence",
        "The positive predictive value is",
        "The index test{test}",
    ),
    ("agreement",): ("Positive percent agreement is", "Overall agreement is"),
    ("ml", "clinical"): (
        "Precision and NPV depend on prevalence",
        "Find your population's share",
        "So the share of its alerts",
        "This takes the prevalence as known",
        "Try another prevalence",
        "Each verdict sets the intervals",
        "At {where}, {precision} of its alerts",
        "As many positives as negatives is a design",
        "At a prevalence of {prevalence}, {targets}",
        "At the prevalence here",
        "At the studies' median prevalence",
        "It holds from {prevalence}",
        "It holds up to {prevalence}",
        "It would hold up to {prevalence}",
        "It would take {prevalence}",
        "No prevalence would change that",
        "That depends on the prevalence",
        "{share} of alerts are wrong",
        "{share} of all-clears are wrong",
    ),
}
# The files of what a vocabulary is refused with.
REFUSED_BY = {"agreement": ("report/sections/cutoffs.py", "questions/zones/", "questions/slices/")}
EXEMPT = (
    # They say what agreement is not.
    "This is agreement, not accuracy",
    "The candidate method{test} was set against",
    # An error, which is raised further on.
    "In {name}, top must be",
)

COMMANDS = [
    "evaluate smear.csv --truth biopsy --pred smear",
    "evaluate --recall 99% --specificity 95% --prevalence 1/1000",
    "evaluate reviews.csv --truth fraud --pred flagged --partly-labelled",
    "compare models.csv --truth churn --score forest --baseline-score tree",
    "rate judge_verdicts.csv --validation judge_validation.csv --pred judge --positive unsafe",
    "classes birds.csv --truth bird --pred heard",
    "plan --recall 95% --specificity 90% --margin 3% --prevalence 5%",
]


def calls_outside_errors(node):
    if isinstance(node, ast.Call):
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.Raise):
            yield from calls_outside_errors(child)


@cache
def messages_of_reports(without=()):
    found = set()
    for folder in ("report", "designs", "core", "stats", "questions"):
        for path in (SOURCE / folder).rglob("*.py"):
            if folder == "questions" and path.stem not in (
                "report",
                "charts",
                "tables",
                "estimator",
            ):
                continue
            if path.relative_to(SOURCE).as_posix().startswith(without):
                continue
            if "fourfold.i18n" not in (text := path.read_text(encoding="utf-8")):
                continue
            for call in calls_outside_errors(ast.parse(text)):
                name = getattr(call.func, "id", None)
                if name in ("_", "N_") and isinstance(call.args[0], ast.Constant):
                    found.add(call.args[0].value)
                elif name in ("ngettext", "Plural") and isinstance(call.args[0], ast.Constant):
                    found.add((call.args[0].value, call.args[1].value))
    return found


@cache
def entries(words, code):
    with (SOURCE / f"locale/{code}/LC_MESSAGES/{words}.po").open("rb") as file:
        return [message for message in read_po(file) if message.id]


def worded(message, is_a_document=False):
    with speaking(in_a_terminal), handing_on(is_a_document):
        if isinstance(message, str):
            return (_(message),)
        return tuple(ngettext(*message, n) for n in (1, 2))


def in_both_forms(message):
    return worded(message) + worded(message, is_a_document=True)


def foreign_words(text, words, code):
    pattern = "|".join(each[code] for each in FOREIGN[words])
    plain = " ".join(NO_WORDS.sub("", text).split())
    return [match[0] for match in re.finditer(rf"\b({pattern})\b", plain, re.IGNORECASE)]


@pytest.mark.parametrize(("words", "code"), REWORDED)
def test_each_entry_rewords_a_message_and_keeps_its_values_and_options(words, code):
    assert [m.id for m in entries(words, code) if m.id not in messages_of_reports()] == []
    for message in entries(words, code):
        assert (message.context, message.fuzzy) == (words, False), message.id
        assert len(forms(message.string)) == len(forms(message.id)), message.id
        for text in forms(message.string):
            assert text, message.id
            assert fixed_parts(text) == fixed_parts(forms(message.id)[-1]), message.id
        with language(code):
            usual = in_both_forms(message.id)
            with vocabulary(words):
                assert in_both_forms(message.id) != usual, "It changes nothing."


@pytest.mark.parametrize("words", VOCABULARIES[1:])
def test_french_entries_have_their_no_break_spaces_and_elisions(words):
    slip = re.compile(r"[^\xa0][:;?!%»]|«[^\xa0]|\b(de|le|que|ce) é")
    texts = (text for message in entries(words, "fr") for text in forms(message.string))
    assert [text for text in texts if slip.search(text)] == []


@pytest.mark.parametrize("code", LANGUAGES)
@pytest.mark.parametrize("words", VOCABULARIES)
def test_no_message_has_a_word_of_another_vocabulary(words, code):
    unseen = [start for by, starts in SHOWN_ONLY_BY.items() if words not in by for start in starts]
    with language(code), vocabulary(words):
        slips = [
            f"{foreign} in {message!r}"
            for message in messages_of_reports(REFUSED_BY.get(words, ()))
            if not forms(message)[0].startswith((*unseen, *EXEMPT))
            and (foreign := foreign_words(" ".join(in_both_forms(message)), words, code))
        ]
    remedy = f'Reword these in locale/{code}/LC_MESSAGES/{words}.po, with msgctxt "{words}".'
    if words == "ml":
        remedy = "Word these in the default vocabulary."
    assert not slips, "\n".join(
        [f"{remedy} If {words} never shows one, add it to SHOWN_ONLY_BY.", *sorted(slips)]
    )


@pytest.mark.parametrize("code", LANGUAGES)
@pytest.mark.parametrize("words", VOCABULARIES)
def test_a_document_has_whole_sentences_and_names_no_option(words, code):
    names = re.compile(rf"--[a-z]|\{{options?\}}|fourfold ({'|'.join(QUESTIONS)})\b|\[\[|\]\]|\|")
    seams = re.compile(r"^\s|\s$|^$|  |\s[.,]|[.,:;][.,]")
    slips = []
    with language(code), vocabulary(words):
        for message in messages_of_reports():
            has_advice = "[[" in forms(message)[0]
            slips += [
                plain
                for plain in worded(message, is_a_document=True)
                if names.search(plain) or (has_advice and seams.search(plain))
            ]
    assert slips == [], "Write advice as [[for whoever runs fourfold|for a document]]."


def test_only_reports_have_advice_in_brackets():
    """An error is worded for every client at once, from its flags."""
    others = set(messages_in_the_source()) - messages_of_reports()
    assert [message for message in others if "[[" in forms(message)[0]] == []


def test_no_exception_is_stale():
    texts = [forms(message)[0] for message in messages_of_reports()]
    starts = [*EXEMPT, *(start for each in SHOWN_ONLY_BY.values() for start in each)]
    assert [start for start in starts if not any(t.startswith(start) for t in texts)] == []


@pytest.mark.parametrize(("words", "code"), REWORDED)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_whole_report_keeps_to_its_vocabulary_and_its_width(
    cli, monkeypatch, command, words, code
):
    monkeypatch.chdir(ROOT / "examples")
    run = cli(*shlex.split(command), "--vocabulary", words, "--lang", code)
    assert run.code == 0, run.err
    assert [line for line in run.out.splitlines() if len(line) > 80] == []
    with language(code):
        note = _("This is agreement, not accuracy: where the two differ, either may err.")
    text = " ".join(run.out.split()).replace(" ".join(note.split()), "")
    # Some columns of the examples have such names.
    assert foreign_words(re.sub(r"\b(truth|flagged)(?=\"| »|\))", "", text), words, code) == []
