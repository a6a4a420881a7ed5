"""Whether rows or groups can be added up: they may be the same cases again, or too unlike."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fourfold.core.caution import Caution, Severity
from fourfold.core.classes import ClassSample
from fourfold.core.confusion import Array
from fourfold.core.results import SameCases
from fourfold.core.sample import WHOLE, Sample
from fourfold.engine.analysis import Analysis
from fourfold.options.settings import says_independent
from fourfold.stats.contingency import one_rate_p
from fourfold.text import normalize

# Rows this small may have the same positives and negatives by chance.
_FEWEST_IN_A_TABLE, _FEWEST_IN_EACH_OF_SEVERAL = 5, 10
# The same for groups, under a name that suggests it and under any other.
FEWEST_IF_NAMED, FEWEST_IN_A_GROUP = 10, 30
# In square roots of a size, which is about how much chance moves it.
_OF_CHANCE = 0.1
_READERS = re.compile(
    r"(reader|rater|observer|annotator|grader|reviewer|assessor|judge|radiologist|pathologist"
    r"|lecteur|lectrice|observateur|annotateur|evaluateur|juge|radiologue|pathologiste)s?"
)
_VARIANTS = re.compile(
    r"(model|classifier|algorithm|algo|method|run|seed|repeat|repetition|trial|threshold|cutoff"
    r"|cut|version|checkpoint|epoch|prompt|system|test|assay|modality|detector"
    r"|modele|classifieur|algorithme|methode|essai|graine|seuil|systeme|modalite|detecteur)s?"
)
# These say which part of the data a row is in, as in test_site.
_PARTS = re.compile(r"(site|centre|center|set|split|group|groupe|date|day|week|month|year|arm)s?")


def repeated_rows(analysis: Analysis) -> Iterator[Caution]:
    sample = analysis.sample
    if sample.tables is None or says_independent(analysis.settings):
        return
    tables = Counter(map(tuple, sample.tables[:, :3].tolist()))
    if sample.cases.study is not None:
        sizable = (n for (*size, _at), n in tables.items() if min(size) >= _FEWEST_IN_A_TABLE)
        if (most := max(sizable, default=1)) > 1:
            values = {"times": most, "studies": True}
            yield Caution("rows_repeat_cases", values, severity=Severity.NO_LIMITS)
        return
    times, smallest = set(tables.values()), min(p + n for p, n, _slice in tables)
    alike = len({(p, n) for p, n, _slice in tables}) == 1
    if smallest < (_FEWEST_IN_A_TABLE if alike else _FEWEST_IN_EACH_OF_SEVERAL):
        return
    if len(times) == 1 and min(times) > 1:
        yield Caution("rows_repeat_cases", {"times": min(times)}, severity=Severity.NO_LIMITS)


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", normalize(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def names_readers(name: str) -> bool:
    return any(map(_READERS.fullmatch, _words(name)))


def names_variants(name: str) -> bool:
    """Whether a column's name, such as model, reader or threshold, suggests the same cases."""
    words = _words(name)
    is_a_part = any(map(_PARTS.fullmatch, words))
    return not is_a_part and (names_readers(name) or any(map(_VARIANTS.fullmatch, words)))


def _each_dimension(sample: Sample) -> Iterator[tuple[str, Sample]]:
    """The sample split by each column alone, but for that of periods."""
    dimensions = sample.slices[0].dimensions if sample.slices else ()
    for at, each in enumerate(dimensions):
        if each.calendar is None and len(each.levels) > 1:
            yield each.name, sample if len(dimensions) == 1 else sample.along(slice(at, at + 1))


def _are_alike(sizes: Array, fewest: int, nearly: bool) -> bool:
    """Whether every group has as many cases of each class, with two classes or more.

    With `nearly`, a few rows may be absent: far fewer than a random split would leave.
    """
    sizes = sizes[:, sizes.any(axis=0)]
    if sizes.shape[1] < 2:
        return False
    most = sizes.max(axis=0)
    slack = np.maximum(_OF_CHANCE * np.sqrt(most), most.min() >= FEWEST_IN_A_GROUP) * nearly
    return bool((most - sizes <= slack).all() and sizes[0].all() and sizes[0].sum() >= fewest)


def _are_folds(sample: Sample) -> bool:
    """Whether the groups are the folds or the repeats themselves, which the design allows for."""
    units = (each for each in (sample.cases.fold, sample.cases.repeat) if each is not None)
    groups = np.asarray(sample.slice_of, np.int64)
    pairs = (np.unique(unit.astype(np.int64) * len(sample.slices) + groups) for unit in units)
    return any(len(each) == len(np.unique(each // len(sample.slices))) for each in pairs)


def repeated_groups(analysis: Analysis) -> Iterator[Caution]:
    """The sum may still refute a rule, but proves none. A balanced design looks the same."""
    sample = analysis.sample
    if sample.cases.cluster is not None or says_independent(analysis.settings):
        return
    tables, found = sample.tables is not None or not analysis.design.adds_up, []
    for name, split in _each_dimension(sample):
        is_named = names_variants(name)
        undermines = is_named or (tables and analysis.design.adds_up)
        fewest = FEWEST_IF_NAMED if undermines else FEWEST_IN_A_GROUP
        if _are_alike(analysis.class_sizes(split), fewest, nearly=is_named) and not _are_folds(
            split
        ):
            found.append(Severity.NO_CONCLUSION if undermines else Severity.ADVISES)
    if found:
        values, where = {"tables": tables}, frozenset({WHOLE})
        caution = Caution("groups_may_repeat_cases", values, severity=max(found), slices=where)
        if isinstance(sample, ClassSample):
            caution = replace(caution, values={}, wording="groups_have_the_same_classes")
        yield caution


def same_cases(analysis: Analysis) -> SameCases | None:
    """The column whose groups mostly share their clusters, or are readers who seem to."""
    for name, split in _each_dimension(analysis.sample):
        cluster = split.cases.cluster
        if cluster is None:
            shared = names_readers(name) and _are_alike(
                analysis.class_sizes(split), FEWEST_IF_NAMED, nearly=True
            )
        elif shared := names_variants(name):
            groups = len(split.slices)
            pairs = np.unique(cluster.astype(np.int64) * groups + np.asarray(split.slice_of))
            shared = bool(np.median(np.unique(pairs // groups, return_counts=True)[1]) > 1)
        if shared and not (analysis.sample.readers and names_readers(name)):
            return SameCases(name, names_readers(name))
    return None


def studies_in_several_groups(sample: Sample) -> Iterator[Caution]:
    """A study's rows in several groups may be several tests on one set of cases, never to add."""
    if sample.studies is None or sample.is_split_by_study:
        return
    study = np.asarray(sample.cases.study, np.int64)
    pairs = np.unique(study * len(sample.slices) + np.asarray(sample.slice_of))
    if len(pairs) > len(np.unique(study)):
        yield Caution(
            "studies_in_several_groups", severity=Severity.NO_FIGURE, slices=frozenset({WHOLE})
        )


# For each of the two rates, so that rows which agree are doubted in 1 table in 100.
_BEYOND_CHANCE = 0.005


def disagreeing_rows(sample: Sample) -> Iterator[Caution]:
    """Only rows that a group adds up are compared; --study takes each study as it is given."""
    if sample.tables is None or sample.cases.study is not None:
        return
    positives, negatives, group, tp, tn = sample.tables.T
    rates = {"recall": (tp, positives), "specificity": (tn, negatives)}
    unlike = [
        name
        for name, (hits, trials) in rates.items()
        if one_rate_p(hits, trials, group.astype(np.int64)) < _BEYOND_CHANCE
    ]
    if unlike:
        values = {"metrics": unlike, "grouped": bool(sample.slices)}
        yield Caution("rows_disagree", values, severity=Severity.NO_LIMITS)
