"""The reports on two tests and on grades, each beside a plain one in the same format."""

import time
import timeit

import numpy as np

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.ratios import over

ROWS, FORMATS = 10_000, ("text", "json", "html")


def measure():
    random = np.random.default_rng(0)
    truth, site = random.random(ROWS) < 0.3, random.choice(["A", "B"], ROWS)
    first, second = (truth ^ (random.random(ROWS) < 0.15) for _test in range(2))
    gaps = np.where(random.random(ROWS) < 0.02, np.nan, first)
    grade = random.integers(4, size=ROWS)
    graded = np.clip(grade + random.integers(-1, 2, ROWS), 0, 3)
    questions = {
        "`evaluate`": lambda pred=first, **more: ff.evaluate(truth, pred, **more),
        "`compare`": lambda **more: ff.compare(truth, first, baseline=second, **more),
        "`classes`": lambda **more: ff.evaluate_classes(grade, graded, **more),
    }

    def seconds(question, format, **more):
        def work():
            return questions[question](**more).render(format)

        return min(timeit.repeat(work, timer=time.process_time, repeat=5, number=1))

    def row(name, question, **more):
        times = ((seconds(question, f, **more), seconds(question, f)) for f in FORMATS)
        return [name, question, *(over(ours, plain, 3) for ours, plain in times)]

    rows = [
        row("`--combine`", "`compare`", combine=True),
        row("Two groups, with `--reference`", "`evaluate`", by=site, reference="A"),
        row("Agreement, with McNemar's test", "`evaluate`", vocabulary="agreement"),
        row("Clinical, with gaps and so `flow`", "`evaluate`", pred=gaps, vocabulary="clinical"),
        row("`--order`", "`classes`", order=range(4)),
    ]
    return table(["With", "Beside a plain", *FORMATS], rows)
