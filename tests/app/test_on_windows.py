"""The app where the system gives wrong media types, and cannot remove a file that is open."""

import mimetypes
import shutil
from unittest.mock import Mock

import pytest

from tests.documents import ROOT

TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
STATIC = [f"/static/{file.name}" for file in (ROOT / "src/fourfold/app/static").iterdir()]


@pytest.fixture
def _wrong_registry(monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_given: ("text/plain", None))


@pytest.mark.usefixtures("_wrong_registry")
@pytest.mark.parametrize("path", [*STATIC, "/report/controls.js", "/report/style.css"])
def test_the_type_of_a_static_file(visitor, path):
    with visitor.client.get(path) as response:
        assert (response.status_code, response.mimetype) == (200, TYPES[path[path.rfind(".") :]])


@pytest.mark.usefixtures("_wrong_registry")
@pytest.mark.parametrize(
    ("name", "kind"), [("report.csv", "text/csv"), ("matrix.svg", "image/svg+xml")]
)
def test_the_type_of_a_download(visitor, name, kind):
    assert visitor.client.get(f"/counts/files/{name}?tp=9&fp=2&fn=1&tn=8").mimetype == kind


def test_an_upload_that_is_in_use_goes_at_the_next_sweep(visitor, store, monkeypatch):
    form = visitor.upload("truth,pred\n1,1\n0,0\n")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", Mock(side_effect=PermissionError))
        assert visitor.open(f"{form.path}/remove", "POST").status == 200
    assert list(store.folder.iterdir())
    store.sweep()
    assert list(store.folder.iterdir()) == []
