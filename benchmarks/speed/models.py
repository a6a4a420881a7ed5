"""A cross-validation with its report, beside cross_val_predict alone and beside skore."""

import time
import timeit

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.ratios import over


def seconds(*works):
    """The least processor time of each, taken in turns."""
    times = [[timeit.timeit(w, timer=time.process_time, number=1) for w in works] for _ in range(3)]
    return np.min(times, axis=0)


def row(name, model, features, truth):
    import skore

    def theirs():
        report = skore.CrossValidationReport(model, features, truth, splitter=5)
        return report.metrics.summarize().frame()

    floor, ours, peer = seconds(
        lambda: cross_val_predict(model, features, truth, method="predict_proba"),
        lambda: ff.evaluate(truth, model=model, data=features, cv=5).render("text"),
        theirs,
    )
    return [name, f"{floor:.1f}", over(ours, floor, 1.1, digits=2), over(peer, floor, digits=2)]


def measure():
    features, truth = make_classification(5000, 20, random_state=0)
    words = np.random.default_rng(0).zipf(1.3, (len(truth), 120)) % 20_000 + 50 * truth[:, None]
    texts = np.array([" ".join(f"w{word}" for word in text) for text in words], object)
    forest = RandomForestClassifier(40, random_state=0)
    of_texts = make_pipeline(TfidfVectorizer(), LogisticRegression())
    rows = [
        row("A forest, on 5,000 rows", forest, features, truth),
        row("TF-IDF and a logistic regression, on 5,000 texts", of_texts, texts, truth),
    ]
    return table(["Model", "`cross_val_predict`, seconds", "fourfold (aim)", "skore"], rows)
