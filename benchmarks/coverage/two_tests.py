"""Two tests together or in separate samples, McNemar's test, and weighted kappa."""

import numpy as np
from scipy.stats import multivariate_normal, norm

import fourfold as ff
from benchmarks.coverage.scoring import coverage, percent
from benchmarks.pages import table

SAMPLES, FEWER, SIZES = 1000, 500, (30, 300)
DESIGNS = ("Independent", "Clusters of 3", "Weights")


def drawn(random, shares, size, design):
    """The cell of each row, and the keywords of the design. About `size` rows are drawn."""
    cells = np.arange(len(shares))
    if design == "Clusters of 3":
        # Each row has its cluster's cell half of the time.
        own, shared = random.choice(cells, size, p=shares), random.choice(cells, size, p=shares)
        cluster = np.arange(size) // 3
        return np.where(random.random(size) < 0.5, shared[cluster], own), {"cluster": cluster}
    cell = random.choice(cells, size, p=shares)
    return cell, {"weight": random.choice([1.0, 3.0], size)} if design == "Weights" else {}


def combined(positives, design):
    """Recalls of 80 and 75%, specificities of 85 and 90%, and errors that go together."""
    # Among the positives, then the negatives: both alert, the first, the second, and neither.
    shares = np.r_[
        np.array([0.67, 0.13, 0.08, 0.12]) / 3, np.array([0.06, 0.09, 0.04, 0.81]) * 2 / 3
    ]
    random, found = np.random.default_rng(0), []
    for _sample in range(FEWER):
        cell, keywords = drawn(random, shares, 3 * positives, design)
        result = ff.compare(
            cell < 4, cell % 4 < 2, baseline=cell % 2 == 0, combine=True, **keywords
        )
        found.append(result.combinations)
    truths = {"both": (0.67, 0.94), "either": (0.88, 0.81)}
    return [
        coverage((each[rule].metrics[name] for each in found), truth)
        for rule in truths
        for name, truth in zip(("recall", "specificity"), truths[rule], strict=True)
    ]


def combination_study():
    header = [
        "Design, positives",
        *(f"`{r}` {m}" for r in ("both", "either") for m in ("recall", "specificity")),
    ]
    return table(header, ([f"{d}, {n}", *combined(n, d)] for d in DESIGNS for n in SIZES))


def excesses(positives, design, false_positives):
    """A third of the cases are positive by the comparator, and the test misses 15% of them."""
    shares = np.array([1 / 3 - 0.05, 0.05, false_positives, 2 / 3 - false_positives])
    random, found = np.random.default_rng(0), []
    for _sample in range(SAMPLES):
        partly = design == "Partly labelled"
        cell, keywords = drawn(random, shares, (3 + 3 * partly) * positives, design)
        truth, pred = (cell < 2).astype(float), cell % 2 == 0
        if partly:
            truth[random.random(len(cell)) > np.where(pred, 0.8, 0.4)] = np.nan
            keywords = {"partly_labelled": True}
        found.append(ff.evaluate(truth, pred, **keywords).mcnemar)
    return found


def mcnemar_study():
    def row(design, size):
        alike, unlike = (excesses(size, design, share) for share in (0.05, 0.12))
        claims = percent([each.p < 0.05 for each in alike])
        return f"{design}, {size}", coverage(alike, 0), coverage(unlike, 0.07), claims

    header = ["Design, positives", "No difference", "7 points", "p < 0.05 with no difference"]
    return table(header, (row(d, n) for d in (*DESIGNS, "Partly labelled") for n in SIZES))


def two_groups_study():
    def row(positives, recall):
        random, gaps, claims = np.random.default_rng(0), [], []
        sizes = np.array([positives, 2 * positives, positives + 5, 3 * positives])
        truth, group = np.tile([1, 1, 0, 0], 2), np.repeat(["A", "B"], 4)
        for _sample in range(SAMPLES):
            alerts = random.binomial(sizes, [recall, 0.1, recall, 0.1])
            count = np.column_stack([alerts, sizes - alerts]).ravel()
            result = ff.evaluate(truth, [1, 0] * 4, count=count, by=group, reference="A")
            gaps.append(result.groups["B"].gaps["recall"])
            claims.append(" for B than for A" in " ".join(str(result).split()))
        return f"{positives}, {recall:.0%}", coverage(gaps, 0), percent(claims)

    header = ["Positives, recall", "Gap in recall", "Opens with a difference"]
    return table(header, (row(n, recall) for n in SIZES for recall in (0.7, 0.9)))


def graded(shares, correlation):
    """The shares of a matrix whose two sides cut correlated normal variables at the same places."""
    cuts = np.r_[-9, norm.ppf(np.cumsum(shares)[:-1]), 9]
    law = multivariate_normal(cov=[[1, correlation], [correlation, 1]], seed=0)
    cells = np.diff(np.diff(law.cdf(np.dstack(np.meshgrid(cuts, cuts))), axis=0), axis=1).clip(0)
    return cells / cells.sum()


def true_kappa(cells, power):
    apart = np.abs(np.subtract.outer(*[np.arange(len(cells))] * 2)) ** power
    return 1 - (cells * apart).sum() / (cells.sum(axis=1) @ apart @ cells.sum(axis=0))


def kappas(shares, correlation, size, design):
    """The baseline copies the candidate, but for 1 answer in 5 that is another case's."""
    cells, random, found = graded(shares, correlation), np.random.default_rng(0), []
    for _sample in range(FEWER):
        cell, keywords = drawn(random, cells.ravel(), size, design)
        truth, pred = np.divmod(cell, len(cells))
        other = random.choice(len(cells), size, p=cells.sum(axis=0))
        baseline = np.where(random.random(size) < 0.2, other, pred)
        result = ff.evaluate_classes(
            truth, pred, baseline=baseline, order=range(len(cells)), **keywords
        )
        found.append([result.linear_kappa, result.quadratic_kappa, result.differences["qwk"]])
    linear, quadratic = true_kappa(cells, 1), true_kappa(cells, 2)
    return map(coverage, zip(*found, strict=True), (linear, quadratic, 0.2 * quadratic))


def kappa_study():
    even, skewed = (0.25,) * 4, (0.6, 0.25, 0.1, 0.05)
    settings = [("Even", even, c, "Independent") for c in (0.5, 0.85, 0.98)]
    settings += [("Skewed", skewed, 0.6, "Independent"), ("Skewed", skewed, 0.9, "Independent")]
    settings += [("Even", even, 0.85, design) for design in DESIGNS[1:]]
    header = [
        "Grades, correlation, design, cases",
        "`linear_kappa`",
        "`quadratic_kappa`",
        "Its difference",
    ]
    rows = (
        [f"{name}, {correlation}, {design.lower()}, {n}", *kappas(shares, correlation, n, design)]
        for name, shares, correlation, design in settings
        for n in SIZES
    )
    return table(header, rows)
