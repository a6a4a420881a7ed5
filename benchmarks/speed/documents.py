"""Each format of a report, whole and as a brief, in processor time."""

import tempfile
import time
import timeit
from pathlib import Path

import fourfold as ff
from benchmarks.pages import table
from benchmarks.speed.arrays import sample
from benchmarks.speed.ratios import over

FORMATS = {"Text": "txt", "HTML": "html", "Excel": "xlsx", "Word": "docx", "PDF": "pdf"}


def measure():
    truth, _pred, score = sample(10_000, 0.3)

    def seconds(path, brief):
        def work():
            ff.evaluate(truth, score=score, threshold=0.5, brief=brief).save(path)

        return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, extension in FORMATS.items():
            whole, brief = (seconds(Path(folder, f"a.{extension}"), each) for each in (False, True))
            rows.append([name, f"{whole:.3f}", f"{brief:.3f}", over(brief, whole, 3)])
    return table(["Format", "Whole, seconds", "Brief, seconds", "Brief over whole (aim)"], rows)
