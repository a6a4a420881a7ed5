"""Every option and every code of an error, in the messages, the app and the docs."""

import ast
from typing import get_args

from tests.app.visiting import Visitor
from tests.documents import ROOT
from tests.white_box.private import (
    FORMS,
    FUNCTIONS,
    OPTIONS,
    SYNONYMS,
    Code,
    Store,
    UploadLimits,
    create_app,
    form_options,
    option_meant,
    replace_flags,
)


def test_every_error_names_its_code_and_the_docs_list_them_all():
    lacking = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if getattr(getattr(node, "func", None), "id", "") == "InputError" and len(node.args) < 2
    ]
    assert lacking == []
    page = (ROOT / "docs/outputs.md").read_text(encoding="utf-8")
    assert [code for code in get_args(Code) if f"`{code}`" not in page] == []


def test_no_option_is_taken_for_another_however_it_is_cased():
    for name in OPTIONS:
        assert option_meant(name.upper(), OPTIONS) == name
        assert option_meant(name.upper(), OPTIONS.keys() - {name}) is None


def test_each_synonym_leads_to_its_own_option():
    for name, words in SYNONYMS.items():
        for word in words.split():
            assert (word in OPTIONS, option_meant(word, OPTIONS)) == (False, name)


def test_every_option_has_a_field_and_a_label():
    names = {name for function in FUNCTIONS for name in form_options(function)}
    assert len(names) > 50
    assert {name for name in names if not OPTIONS[name].label} == set()
    with Store(UploadLimits()) as store:
        visitor = Visitor(create_app(store))
        for page in ("counts", "rates", "plan"):
            shown = visitor.open("/" + page.removeprefix("counts"))
            assert form_options(FORMS[page].function).keys() - shown.ids == set()


def test_flags_become_labels_but_the_users_text_stays():
    text = 'In "--truth", give --missing drop or --positive, or use fourfold classes.'
    assert replace_flags(text) == (
        'In "--truth", give “Rows with a missing value: leave them out” or “Positive”, or use '
        "“How good is it, with several classes?”."
    )
