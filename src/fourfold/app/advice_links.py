"""Links from the advice in a report to the fields that it names."""

import re
from collections.abc import Callable
from dataclasses import replace

from markupsafe import escape

from fourfold.app.fields import replace_flags
from fourfold.app.questionnaire import Questionnaire

# A report's sentences are plain text, so a link goes through its writer as private characters.
_MARKED = re.compile("\ue000([a-z_ ]+)\ue001([^\ue000-\ue002]*)\ue002")
# No link can stand in the JSON of a slider's sentences.
_MARK_IN_JSON = re.compile(r"\\ue000[a-z_ ]+\\ue001|\\ue002")
# The fields that do the work of an option which a form leaves out.
_STAND_INS = {
    "lower_is_positive": "lower_is_positive_for",
    "lower_is_positive_for": "lower_is_positive",
    "threshold_for": "threshold",
}


def marking_fields(text: str) -> str:
    """As a client: the message with a form's labels, which `with_links` can find again."""
    return replace_flags(text, lambda name, label: f"\ue000{name}\ue001{label}\ue002")


def with_links(report: str, asked: Questionnaire, address: Callable[..., str]) -> str:
    """The report's HTML, in which each label leads to the `address` of its question and field."""

    def link(found: re.Match[str]) -> str:
        place = _place_of(found[1], asked)
        return f'<a href="{escape(address(**place))}">{found[2]}</a>' if place else found[2]

    return _MARKED.sub(link, _MARK_IN_JSON.sub("", report))


def _place_of(name: str, asked: Questionnaire) -> dict[str, str] | None:
    """A field that this question lacks is sought under the others."""
    if (command := name.removeprefix("fourfold ")) != name:
        return {"question": command} if command in asked.questions else None
    for question in (asked.question, *asked.questions):
        form = replace(asked, question=question)
        if role := form.pickers.roles.get(name):
            return {"question": question, "field": f"labels-{role}"}
        for field in (name, _STAND_INS.get(name)):
            if field in form.options:
                return {"question": question, "field": field}
    return None
