"""The app as a browser without JavaScript meets it."""

import html
import io
import re
from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict


class Page(HTMLParser):
    """What its main form would send, and its text."""

    def __init__(self, response):
        super().__init__()
        self.status, self.path, self.source = (
            response.status_code,
            response.request.path,
            response.text,
        )
        self.sent, self.ids, self.options, self.tags, self._texts = (
            MultiDict(),
            set(),
            {},
            set(),
            [],
        )
        self._control = self.action = None
        self.feed(response.text)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        facts = dict(attributes)
        self.tags.add(tag)
        self.ids.add(facts.get("id"))
        if tag == "form" and facts.get("id") == "form":
            self.action = facts.get("action")
        elif (tag == "input" and facts["type"] in ("text", "hidden")) or "checked" in facts:
            self.sent.add(facts["name"], facts["value"])
        elif tag in ("select", "textarea"):
            self._control = tag, facts["name"]
            self.sent[facts["name"]] = ""
        elif tag == "option":
            self.options.setdefault(self._control[1], []).append(facts["value"])
            if "selected" in facts:
                self.sent[self._control[1]] = facts["value"]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._control = None

    def handle_data(self, data):
        if self._control and self._control[0] == "textarea":
            self.sent[self._control[1]] = data.removeprefix("\n")
        self._texts.append(data)

    def within(self, id, closing="</div>"):
        inside = self.source.partition(f' id="{id}"')[2].partition(">")[2].partition(closing)[0]
        return html.unescape(re.sub("<[^>]*>", "", inside)).strip()

    @property
    def outside_the_recipes(self):
        return self.text.partition("The same from a terminal")[0].partition("La même chose")[0]


class Visitor:
    def __init__(self, app, **headers):
        self.client, self.headers = app.test_client(), headers

    def open(self, path, method="GET", **more):
        response = self.client.open(
            path, method=method, headers=self.headers, follow_redirects=True, **more
        )
        while response.status_code == 202:
            response = self.client.get(response.request.url, headers=self.headers)
        assert response.status_code < 500
        return Page(response)

    def upload(self, content, name="data.csv"):
        content = content.encode() if isinstance(content, str) else content
        return self.open("/data", "POST", data={"file": (io.BytesIO(content), name)})

    def paste(self, text):
        return self.open("/data", "POST", data={"pasted": text})

    def send(self, page, action="run", **changes):
        sent = page.sent.to_dict(flat=False) | changes | {"action": action}
        return self.open(page.action, "POST", data=sent)

    def document(self, page):
        assert "recipes" in page.ids, re.findall('class="problem"[^<]*', page.source)
        return self.client.get(f"{page.path}/report.json", headers=self.headers).json
