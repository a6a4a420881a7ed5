"""A stored report that is uploaded opens as a report."""

import json

import fourfold as ff

REPORT = ff.from_counts(tp=190, fp=210, fn=10, tn=3590, title="<b>Smear</b>").render("json")


def test_it_opens_and_can_be_downloaded_again(visitor):
    page = visitor.upload(REPORT, "report.json")
    assert "95.0% (91.0 to 97.3)" in page.text.replace("\xa0", " ")
    assert "<b>Smear" not in page.source
    assert f"{page.path}/stored/report.docx" in page.source
    assert json.loads(visitor.open(f"{page.path}/stored/report.json").source) == json.loads(REPORT)


def test_one_that_is_cut_short_is_refused(visitor):
    page = visitor.upload(REPORT[:900], "report.json")
    assert (page.status, "cut short" in page.text) == (422, True)
