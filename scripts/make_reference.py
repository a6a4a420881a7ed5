"""The values that tests/data/reference cites as "by formula", computed without fourfold.

python scripts/make_reference.py lists the frozen values that differ, and fails if there is one.
"""

import csv
import json
import math
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy import optimize, stats
from scipy.special import expit, logit

REFERENCE = Path(__file__).parents[1] / "tests/data/reference"
Z = stats.norm.ppf(0.975)
TINY = 1e-12
PROPORTION_METHODS = ("wilson", "exact", "jeffreys", "jeffreys_unmodified", "agresti-coull")


def root(function, low, high):
    return optimize.brentq(function, low, high, xtol=1e-14)


def score_limits(statistic, low, estimate, high):
    """Where a decreasing z statistic crosses Z and -Z; None where it does not within the range."""
    return [
        root(lambda x: statistic(x) - Z, low, estimate) if statistic(low) > Z else None,
        root(lambda x: statistic(x) + Z, estimate, high) if statistic(high) < -Z else None,
    ]


def wald(centre, variance, back):
    return [back(centre + sign * Z * math.sqrt(variance)) for sign in (-1, 1)]


def proportion(x, n, method):
    if n == 0:
        return None
    if method == "wilson":
        half = Z * math.sqrt(x * (n - x) / n + Z**2 / 4)
        return [(x + Z**2 / 2 + sign * half) / (n + Z**2) for sign in (-1, 1)]
    if method == "agresti-coull":
        p = (x + Z**2 / 2) / (n + Z**2)
        return wald(p, p * (1 - p) / (n + Z**2), lambda limit: min(max(limit, 0), 1))
    a, b = (0, 1) if method == "exact" else (0.5, 0.5)
    low, high = stats.beta.ppf([0.025, 0.975], [x + a, x + b], [n - x + b, n - x + a])
    if method == "jeffreys_unmodified":
        return [low, high]
    return [low if x else 0, high if x < n else 1]


def log_ratio(x, m, y, n):
    """Katz 1978, for (x/m) / (y/n)."""
    if x and y:
        return wald(math.log(x * n / (y * m)), 1 / x - 1 / m + 1 / y - 1 / n, math.exp)
    return None


def koopman(x, m, y, n):
    """Koopman 1984: the ratios (x/m) / (y/n) that Pearson's chi-square test does not reject."""
    if not (m and n):
        return None

    def statistic(log):
        ratio = math.exp(log)
        b = ratio * (m + y) + x + n
        q = 2 * (x + y) / (b + math.sqrt(max(b * b - 4 * ratio * (m + n) * (x + y), 0)))
        p = ratio * q
        variance = p * (1 - p) / m + ratio**2 * q * (1 - q) / n
        return (x / m - ratio * y / n) / math.sqrt(variance) if variance > 0 else 0

    reach = 25
    estimate = math.log(x * n / (y * m)) if x and y else reach if x else -reach
    low, high = score_limits(statistic, -reach, estimate, reach)
    return [0 if low is None else math.exp(low), "inf" if high is None else math.exp(high)]


def woolf(tp, fp, fn, tn):
    if tp and fp and fn and tn:
        return wald(math.log(tp * tn / (fp * fn)), 1 / tp + 1 / fp + 1 / fn + 1 / tn, math.exp)
    return None


def mercaldo(share, *counts):
    """Mercaldo 2007: the logit of a predictive value is the prior's plus a log likelihood ratio."""
    ratios = log_ratio(*counts)
    return ratios and [expit(logit(share) + math.log(ratio)) for ratio in ratios]


def table_values(table):
    """Each value's key in `sources`, its place in the table, and the value."""
    tp, fp, fn, tn = cells = [table[cell] for cell in ("tp", "fp", "fn", "tn")]
    positives, negatives = tp + fn, fp + tn
    shares = {
        "recall": (tp, positives),
        "specificity": (tn, negatives),
        "precision": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "accuracy": (tp + tn, sum(cells)),
        "prevalence": (positives, sum(cells)),
        "false_positive_rate": (fp, negatives),
        "false_negative_rate": (fn, positives),
    }
    for name, (x, n) in shares.items():
        for method in PROPORTION_METHODS:
            place = ("intervals", name, method)
            yield f"intervals/<proportion>/{method}", place, proportion(x, n, method)
    for name, x, y in (("lr_positive", tp, fp), ("lr_negative", fn, tn)):
        for method, limits in (("log", log_ratio), ("koopman", koopman)):
            place = ("intervals", name, method)
            yield "/".join(place), place, limits(x, positives, y, negatives)
    yield "intervals/odds_ratio/woolf", ("intervals", "odds_ratio", "woolf"), woolf(*cells)
    for at in table["at_prevalence"]:
        for name, limits in (
            ("precision_interval", mercaldo(float(at), tp, positives, fp, negatives)),
            ("npv_interval", mercaldo(1 - float(at), tn, negatives, fn, positives)),
        ):
            yield f"at_prevalence/{name}", ("at_prevalence", at, name), limits


def counts(truth, alert):
    cells = truth & alert, ~truth & alert, truth & ~alert, ~truth & ~alert
    return {name: int(c.sum()) for name, c in zip(("tp", "fp", "fn", "tn"), cells, strict=True)}


def auc_intervals(truth, score):
    """DeLong 1988 on the logit scale, and method 5 of Newcombe 2006."""
    wins = (1 + np.sign(score[truth, None] - score[~truth])) / 2
    auc, (m, n) = wins.mean(), wins.shape
    delong = wins.mean(axis=1).var(ddof=1) / m + wins.mean(axis=0).var(ddof=1) / n

    def statistic(t):
        spread = 1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (auc - t) / math.sqrt(t * (1 - t) * spread / (m * n))

    return {
        "delong_logit_interval": wald(logit(auc), delong / (auc * (1 - auc)) ** 2, expit),
        "newcombe_interval": score_limits(statistic, TINY, auc, 1 - TINY),
    }


def best_thresholds(truth, score):
    """Tries every threshold, in exact arithmetic so that ties are ties."""
    tables = {t: counts(truth, score >= t) for t in sorted({*score, math.inf}, reverse=True)}
    m, n = int(truth.sum()), int((~truth).sum())
    youden = {t: Fraction(c["tp"], m) - Fraction(c["fp"], n) for t, c in tables.items()}
    cost = {t: 10 * c["fn"] + c["fp"] for t, c in tables.items()}
    most, least = max(youden.values()), min(cost.values())
    return {
        "best_youden/youden": float(most),
        "best_youden/tied_thresholds": [t for t in tables if youden[t] == most],
        "min_cost/cost": least,
        "min_cost/tied_thresholds": [t for t in tables if cost[t] == least],
    }


def last_standard_error(truth, columns, offset):
    """Of a logistic regression's last coefficient, from the information at the maximum."""
    x, beta = np.column_stack(columns), np.zeros(len(columns))
    for _ in range(50):  # Newton's method settles in under ten.
        p = expit(offset + x @ beta)
        covariance = np.linalg.inv(x.T * (p * (1 - p)) @ x)
        beta += covariance @ x.T @ (truth - p)
    return math.sqrt(covariance[-1, -1])


def of_probabilities(truth, p):
    if p.min() < 0 or p.max() > 1:
        return dict.fromkeys(("brier", "log_loss", "calibration", "net_benefit"))
    ones = np.ones(len(p))
    return {
        "brier": np.mean((p - truth) ** 2),
        "log_loss": -np.mean(np.log(np.where(truth, p, 1 - p))),
        "calibration/intercept_se": last_standard_error(truth, [ones], logit(p)),
        "calibration/slope_se": last_standard_error(truth, [ones, logit(p)], 0),
    }


def paired(a_correct, b_correct):
    """Tango 1998, and the mid-p of Fagerland 2013 when the discordant counts are equal."""
    n, a, b = len(a_correct), int(sum(a_correct & ~b_correct)), int(sum(b_correct & ~a_correct))

    def statistic(d):
        linear = (2 * n - a + b) * d - a - b
        only_b = (math.sqrt(linear**2 + 8 * n * b * d * (1 - d)) - linear) / (4 * n)
        return (a - b - n * d) / math.sqrt(n * (2 * only_b + d * (1 - d)))

    values = {"n": n, "only_a_correct": a, "only_b_correct": b, "difference": (a - b) / n}
    values["tango_interval"] = score_limits(statistic, TINY - 1, (a - b) / n, 1 - TINY)
    if a == b:
        values["mcnemar_mid_p_fagerland"] = 1 - stats.binom.pmf(a, a + b, 0.5) / 2
    return values


def kosinski(right, a, b):
    """Kosinski 2013: the weighted generalized score test of the shares of a and of b in `right`."""
    difference, total = right[a].mean() - right[b].mean(), a.sum() + b.sum()
    pooled = (right[a].sum() + right[b].sum()) / total
    covariance = ((right[a & b] - pooled) ** 2).sum() / total
    variance = (pooled * (1 - pooled) - 2 * covariance) * (1 / a.sum() + 1 / b.sum())
    chi2 = difference**2 / variance
    return {"difference": difference, "wgs_statistic": chi2, "wgs_p": stats.chi2.sf(chi2, 1)}


def score_values(entry):
    """Each value's key in `sources`, its place in the entry, and the value."""
    rows = list(csv.DictReader((REFERENCE / entry["file"]).read_text("utf-8").splitlines()))
    column = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    truth, alerts = column["truth"] == "1", []
    for side in ("score_a", "score_b"):
        score = column[side].astype(float)
        alerts.append(score >= entry[side.replace("score", "threshold")])
        for method in (auc_intervals, best_thresholds, of_probabilities):
            for key, value in method(truth, score).items():
                yield key, (side, *key.split("/")), value
        for group in sorted(set(column["group"].tolist())):
            inside = column["group"] == group
            table = counts(truth[inside], alerts[-1][inside])
            yield "by_group/counts", (side, "by_group", group, "counts"), table
    a, b = alerts
    for name, among in (("accuracy", slice(None)), ("recall", truth), ("specificity", ~truth)):
        for key, value in paired((a == truth)[among], (b == truth)[among]).items():
            yield f"paired/{key}", ("paired", name, key), value
    for name, test in (("precision", kosinski(truth, a, b)), ("npv", kosinski(~truth, ~a, ~b))):
        for key, value in test.items():
            yield f"paired/{name}/{key}", ("paired", name, key), value


FILES = {"tables.json": ("tables", table_values), "scores.json": ("sets", score_values)}


def load(name):
    return json.loads((REFERENCE / name).read_text("utf-8"))


def compared(name):
    """Each value's key in `sources`, its place in the file, and the frozen and computed values."""
    entries, values = FILES[name]
    for entry in load(name)[entries]:
        for source, place, computed in values(entry):
            frozen = entry
            for step in place:
                frozen = frozen[step]
            yield source, "/".join((entry["name"], *place)), frozen, computed


def agree(frozen, computed):
    if isinstance(frozen, list) and isinstance(computed, list):
        return len(frozen) == len(computed) and all(map(agree, frozen, computed))
    if isinstance(frozen, int | float) and isinstance(computed, int | float):
        return math.isclose(frozen, computed, rel_tol=1e-6, abs_tol=TINY)
    return frozen == computed


def main():
    rows = [row for name in FILES for row in compared(name)]
    wrong = [row for row in rows if not agree(*row[2:])]
    for _source, place, frozen, computed in wrong:
        print(f"{place}: frozen {frozen}, computed {computed}")
    print(f"{len(rows) - len(wrong)} of {len(rows)} values reproduced")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
