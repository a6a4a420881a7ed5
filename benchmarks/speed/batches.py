"""`Tally.update` on small batches, and the size of what it keeps."""

import pickle
import time
import timeit

import numpy as np

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.ratios import over

ROWS, BATCHES, AIM = 256, 2000, 50


def row(name, resolution=None, **columns):
    batches = [{key: each[at] for key, each in columns.items()} for at in range(BATCHES)]

    def filled(size=BATCHES):
        tally = ff.Tally(resolution=resolution)
        for batch in batches[:size]:
            tally.update(**batch)
        return tally

    seconds = min(timeit.repeat(filled, timer=time.process_time, repeat=5, number=1))
    sizes = (f"{len(pickle.dumps(filled(size))) / 1000:,.1f}" for size in (100, BATCHES))
    return [name, over(1e6 * seconds, BATCHES, AIM, 0), " and ".join(sizes)]


def measure():
    random, shape = np.random.default_rng(0), (BATCHES, ROWS)
    truth, pred = random.integers(2, size=(2, *shape))
    classes, score = random.integers(10, size=(2, *shape)), random.random(shape, np.float32)
    words, by = np.array(["ham", "spam"]), random.integers(5, size=shape)
    rows = [
        row("Labels, 0 and 1", truth=truth, pred=pred),
        row("Ten classes", truth=classes[0], pred=classes[1]),
        row("Labels as text", truth=words[truth], pred=words[pred]),
        row("Labels, scores and five groups", truth=truth, pred=pred, score=score, by=by),
        row("Scores, with `resolution=0.001`", 0.001, truth=truth, score=score),
    ]
    return table(["Batch", "Microseconds", "Kilobytes"], rows)
