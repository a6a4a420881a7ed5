"""The main pages in Firefox, by WebDriver BiDi, since Playwright drives only its own build."""

import json
import shutil
import subprocess
import time
from contextlib import suppress

import pytest
from websockets.sync.client import connect

from tests.documents import ROOT, SMEAR


class Tab:
    def __init__(self, connection):
        self._connection, self.errors = connection, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.id = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._connection.recv(60)))["type"] == "event":
            self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.id, url=url, wait="complete")

    def until(self, expression):
        """Its result, once that is true. A page that is being left gives none."""
        question = {"expression": expression, "target": {"context": self.id}, "awaitPromise": False}
        for _attempt in range(300):
            with suppress(AssertionError):
                found = self.send("script.evaluate", **question).get("result", {})
                if found.get("value"):
                    return found
            time.sleep(0.1)
        pytest.fail(f"{expression} on {self.until('document.body.innerText')['value']}")

    def shows(self, selector, text):
        self.until(f"document.querySelector({selector!r})?.innerText.includes({text!r})")

    def click(self, selector):
        self.until(f"(document.querySelector({selector!r}).click(), true)")

    def type(self, text):
        presses = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        keys = {"type": "key", "id": "keys", "actions": presses}
        self.send("input.performActions", context=self.id, actions=[keys])


@pytest.fixture
def tab(tmp_path):
    # With no name lookup and no proxy, Firefox cannot call its makers' services.
    (tmp_path / "user.js").write_text(
        'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
    )
    program = shutil.which("firefox-esr") or "firefox"
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line for line in firefox.stderr if "ws://" in line).split()[-1]
            with connect(f"{address}/session", proxy=None) as connection:
                yield Tab(connection)
        finally:
            firefox.terminate()
            firefox.communicate()


def test_the_main_pages(tab, address):
    tab.open(f"{address}?lang=fr")
    tab.until("(document.querySelector('#tp').focus(), true)")
    tab.type("\ue004".join(map(str, SMEAR.values())))
    tab.shows("#answer", "47,5")
    tab.until("document.querySelector('#icons img:not(.stale)').naturalWidth > 0")
    tab.click("#handing-on .go")
    tab.shows("article", "190/200")

    tab.open(f"{address}plan?recall=0.95&margin=0.03&lang=en")
    tab.shows("#answer", "215")
    tab.open(f"{address}learn?lang=en")
    tab.shows("main", "type II")
    tab.open(f"{address}data?lang=en")
    field = tab.until("document.querySelector('#file')")
    files = [str(ROOT / "examples/angine.xlsx")]
    tab.send("input.setFiles", context=tab.id, element={"sharedId": field["sharedId"]}, files=files)
    tab.shows("#preview", "Culture")
    tab.click("main .go[value=run]")
    tab.shows("article", "145/168")

    # Long enough to pass through the page of progress.
    tab.open(f"{address}examples/alarm?lang=en")
    tab.shows("h1", "The fire alarm")

    tab.send("browsingContext.setViewport", context=tab.id, viewport={"width": 360, "height": 700})
    tab.click("[data-resumes=counts]")
    tab.shows("#total-all", "4,000")
    tab.until("document.documentElement.scrollWidth <= innerWidth")
    assert tab.errors == []
