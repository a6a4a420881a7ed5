"""The app, as one person meets it and as a class of thirty does."""

import http.cookiejar
import json
import re
import statistics
import subprocess
import sys
import threading
import time
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.pages import table

PEOPLE, KEYSTROKES, AIM_MS, AIM_OF_A_CLASS_MS = 30, 10, 100, 200
# The lesson's sliders: an address, what its answer must hold, and the slider's positions.
SLIDERS = {
    "cost": ("/learn?cost={}", "8 × {} + 5", range(1, 501)),
    "threshold": ("/learn/threshold?threshold={}", 'aria-hidden="true">{}</b>', range(101)),
    "prevalence": ("/learn/prevalence?prevalence={}%25", "prevalence of {}%", range(5, 100, 5)),
}


class Person:
    def __init__(self, address):
        self.address = address
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self.browser = urllib.request.build_opener(cookies, urllib.request.ProxyHandler({}))

    def get(self, path, **sent):
        data = urllib.parse.urlencode(sent).encode() if sent else None
        with self.browser.open(urllib.parse.urljoin(self.address, path), data) as response:
            text = response.read().decode()
        return self.get(response.url) if response.status == 202 else (response.url, text)

    def types(self, tp):
        """Milliseconds until the answer, which must be that of these counts."""
        start = time.perf_counter()
        page = self.get(f"/?tp={tp}&fp=210&fn=10&tn=3590")[1]
        elapsed = time.perf_counter() - start
        assert f"({tp:,}/{tp + 10:,};" in page
        return 1000 * elapsed

    def slides(self, slider, position):
        """Milliseconds until the answer, which must be that of this position."""
        *texts, stops = SLIDERS[slider]
        path, expected = (each.format(stops[position % len(stops)]) for each in texts)
        start = time.perf_counter()
        page = self.get(path)[1]
        elapsed = time.perf_counter() - start
        assert expected in page
        return 1000 * elapsed

    def sends(self, cells, **chosen):
        form = self.get("/data", pasted=cells)[0]
        asked = {"shown": "evaluate", "question": "evaluate", "action": "run"}
        return self.get(form, **asked, **chosen)[0]


def in_class(address, seat):
    """A keystroke about every half second, each at its own time; then a file of one's own."""
    person, pauses = Person(address), np.random.default_rng(seat).exponential(0.5, KEYSTROKES)
    times = []
    for at, pause in enumerate(pauses):
        time.sleep(pause)
        times.append(person.types(100 * seat + at + 1))
    return times


def dragging(address, slider, seat):
    """A steady drag, in which the script asks again as soon as it has an answer."""
    person = Person(address)
    return [person.slides(slider, 7 * seat + at) for at in range(KEYSTROKES)]


def in_the_lesson(address):
    timed, person = {}, Person(address)
    for slider in SLIDERS:
        name = f"The lesson's {slider} slider"
        person.get(SLIDERS[slider][0].partition("?")[0])  # the page is opened before it is dragged
        with ThreadPoolExecutor(PEOPLE) as pool:
            drags = list(pool.map(partial(dragging, address, slider), range(PEOPLE)))
        timed[f"{name}, {PEOPLE} people at once (aim: {AIM_OF_A_CLASS_MS})"] = np.concatenate(drags)
    return timed


def with_a_file(address, seat):
    person, start = Person(address), time.perf_counter()
    result = person.sends("y_true,y_pred\n" + "1,1\n" * (seat + 1) + "1,0\n0,1\n0,0\n")
    elapsed = time.perf_counter() - start
    assert json.loads(person.get(f"{result}/report.json")[1])["counts"]["tp"] == seat + 1
    return 1000 * elapsed


def beside_long_work(address):
    random = np.random.default_rng(0)
    truth = random.random(1_000_000) < 0.1
    scores = (truth + random.normal(size=len(truth))).round(5)
    cells = "y_true,score\n" + "".join(map("{:d},{}\n".format, truth.tolist(), scores.tolist()))
    work = threading.Thread(target=Person(address).sends, args=(cells,), kwargs={"threshold": "1"})
    work.start()
    times, person = [], Person(address)
    while work.is_alive():
        times.append(person.types(len(times) + 1))
        time.sleep(0.1)
    return times


def measure():
    command = [sys.executable, "-m", "fourfold", "app", "--no-browser", "--port=0", "--lang=en"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            return _measure(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()


def _measure(address):
    person = Person(address)
    with_a_file(address, 0)
    alone = [person.types(tp) for tp in range(1, 101)]
    with ThreadPoolExecutor(PEOPLE) as pool:
        typing = np.concatenate(list(pool.map(in_class, [address] * PEOPLE, range(PEOPLE))))
        files = list(pool.map(with_a_file, [address] * PEOPLE, range(PEOPLE)))
    timed = {
        f"Four counts, one person (aim: {AIM_MS})": alone,
        f"Four counts, {PEOPLE} people typing": typing,
        "Four counts, while someone's million rows are worked on": beside_long_work(address),
        f"From a small file to its report with charts, {PEOPLE} people at once": files,
        **in_the_lesson(address),
    }
    rows = [
        [
            name,
            len(times),
            *(f"{each:,.0f}" for each in (statistics.median(times), np.quantile(times, 0.95))),
        ]
        for name, times in timed.items()
    ]
    return table(["Work", "Requests", "Median ms", "95th centile"], rows)
