"""The guards of an app that is behind a proxy. tests/browser has the real nginx."""

import pytest


@pytest.mark.parametrize(
    ("origin", "status"),
    [("https://school.example", 303), ("http://school.example", 403), ("https://a.example", 403)],
)
def test_a_form_is_accepted_only_from_the_public_origin(hosted_app, origin, status):
    sent = {"data": {"pasted": "a,b"}, "headers": {"Origin": origin}}
    response = hosted_app.test_client().post("/data", "https://school.example/ff", **sent)
    assert response.status_code == status


def test_forwarded_headers_change_nothing(app):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/other"}
    response = app.test_client().get("/plan?switch=fr", headers=headers)
    assert response.location == "/plan?lang=fr"
    assert "Secure" not in str(response.headers)


@pytest.mark.parametrize(
    "address", ["school.example", "ftp://a/", "https://a/b?c", "https://u@a/", "https://a/../b"]
)
def test_an_unusable_address_is_refused(cli, address):
    run = cli("app", "--public-url", address)
    assert (run.code, "--public-url" in run.err, "https://school.example/" in run.err) == (
        2,
        True,
        True,
    )
