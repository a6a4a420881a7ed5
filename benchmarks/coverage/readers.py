"""Reader studies, by Roe and Metz's model: readers, cases and modalities each add their chance."""

import numpy as np
from scipy.special import ndtr

import fourfold as ff
from benchmarks.coverage.scoring import coverage, percent
from benchmarks.pages import table

SAMPLES = 1000
# The variances of case, modality x case, reader x case and error, which add up to 1.
OF_CASES = 0.3, 0.3, 0.2, 0.2


def simulated(random, readers, positives, separation, of_readers, blocks=1):
    """Two modalities that are equally good. Each block of readers has its own cases."""
    cases = 2 * positives
    truth = np.arange(cases) < positives
    shapes = (cases,), (2, 1, cases), (readers, cases), (2, readers, cases)
    scores = sum(random.normal(0, v**0.5, s) for v, s in zip(OF_CASES, shapes, strict=True))
    # A reader's skill, and their gain from a modality, move their positives and their negatives.
    for shape in (readers, 2), (2, readers, 2):
        scores = scores + random.normal(0, of_readers**0.5, shape)[..., truth.astype(int)]
    scores = scores + separation * truth
    reader, case = np.nonzero(np.arange(readers)[:, None] % blocks == np.arange(cases) % blocks)
    columns = {"truth": truth[case], "score": scores[0][reader, case], "cluster": case}
    return columns | {"baseline_score": scores[1][reader, case]}, reader


def one_setting(readers, positives, separation, of_readers, blocks=1, **options):
    random, cut = np.random.default_rng(0), separation / 2
    options |= {"threshold": cut, "baseline_threshold": cut, "score_type": "measurement"}
    spread = (1 + 2 * of_readers) ** 0.5
    auc, recall = ndtr(separation / spread / 2**0.5), ndtr(cut / spread)
    found, fixed = [], []
    for _ in range(SAMPLES):
        columns, reader = simulated(random, readers, positives, separation, of_readers, blocks)
        result = ff.compare(**columns, reader=reader, **options)
        own, differences = result.candidate, result.differences
        found.append((differences["roc_auc"], differences["recall"], own.roc_auc, own.recall))
        found[-1] += (own.lr_positive,)
        if len(fixed) < SAMPLES // 3:
            fixed.append(ff.compare(**columns, **options).differences["roc_auc"].p < 0.05)
    truths = 0, 0, auc, recall, recall / (1 - recall)
    return [
        f"{readers} readers, {positives} positives" + f", {blocks} blocks" * (blocks > 1),
        f"{auc:.2f}",
        of_readers,
        percent(fixed),
        percent([each[0].p < 0.05 for each in found]),
        *(
            coverage(each, truth)
            for each, truth in zip(zip(*found, strict=True), truths, strict=True)
        ),
    ]


def study():
    settings = [
        (5, 30, 1.5, 0.03),
        (5, 300, 1.5, 0.03),
        (5, 30, 2.5, 0.056),
        (10, 30, 0.75, 0.011),
        (3, 30, 1.5, 0.03),
        (3, 300, 1.5, 0.03),
        (2, 300, 1.5, 0.03),
        (6, 90, 1.5, 0.03, 3),
    ]
    header = ["Study", "AUC", "Readers' variance", "Found, readers fixed", "Found, `--reader`"]
    header += ["`roc_auc.diff`", "`recall.diff`", "`roc_auc`", "`recall`", "`lr_positive`"]
    return table(header, [one_setting(*each) for each in settings])
