"""The app behind a real nginx on loopback, configured as docs/hosting.md says."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from tests.browser.serving import serving
from tests.documents import ROOT

RECIPE = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S))
PUBLIC = "https://school.example/fourfold/"
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=school.example "
    "-keyout school.example.key -out school.example.crt"
)


def configuration(folder, port, upstream):
    site = RECIPE["nginx"].replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("/etc/ssl", str(folder)).replace("http://127.0.0.1:8765", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    alone = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    return f"{alone} http {{ access_log off; {paths} {site} }}"


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with serving(*shlex.split(RECIPE["sh"])[2:]) as said:
        assert PUBLIC in said.readline()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "conf").write_text(configuration(folder, port, said.readline().split()[-1]))
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen([program, "-e", "stderr", "-c", folder / "conf"]) as nginx:
            try:
                while not listens(port):
                    assert nginx.poll() is None
                    time.sleep(0.05)
                yield port
            finally:
                nginx.terminate()


@pytest.fixture(scope="module")
def at_school(browser, port):
    """A browser for which every name leads to that nginx."""
    flags = [f"--host-resolver-rules=MAP * 127.0.0.1:{port}", "--no-proxy-server"]
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags) as own:
        yield own


@pytest.fixture
def page(at_school):
    with at_school.new_context(ignore_https_errors=True, locale="en-GB") as context:
        yield context.new_page()


def test_every_page_works_under_the_path(page, tmp_path):
    strays = []
    page.on("response", lambda r: (r.url.startswith(PUBLIC) and r.status < 400) or strays.append(r))
    page.on("console", lambda said: strays.append(said.text))

    def links_stay_under_the_path():
        found = page.eval_on_selector_all(
            "a[href], form[action]",
            "all => all.map(e => new URL(e.getAttribute('href') ?? e.getAttribute('action'), location).href)",  # noqa: E501
        )
        assert [link for link in found if not link.startswith(PUBLIC)] == []

    page.goto(f"{PUBLIC}examples/smear")
    page.fill("#tn", "590")
    expect(page.locator("#total-all")).to_have_text("1,000")
    page.get_by_role("button", name="Français").click()
    expect(page.locator("#tn")).to_have_value("590")
    page.locator("#icons img").evaluate("picture => picture.decode()")
    links_stay_under_the_path()
    page.get_by_role("button", name="English").click()
    page.get_by_role("link", name="Learn").click()
    links_stay_under_the_path()
    page.get_by_role("link", name="Your data").click()
    # More than the 1 MB that nginx accepts by default.
    (tmp_path / "large.csv").write_text("y_true,y_pred\n" + "1,1\n1,0\n0,0\n0,0\n" * 100_000)
    page.set_input_files("#file", tmp_path / "large.csv")
    page.get_by_role("button", name="Get the answer").first.click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    counts = json.loads(download.value.path().read_text())["counts"]
    assert counts == {"tp": 100_000, "fp": 0, "fn": 100_000, "tn": 200_000}
    links_stay_under_the_path()
    cookies = {c["name"]: (c["path"], c["secure"]) for c in page.context.cookies()}
    assert cookies == dict.fromkeys(("fourfold_browser", "fourfold_lang"), ("/fourfold/", True))
    assert strays == []


def test_the_address_alone_says_where_the_app_is(page):
    assert page.goto("https://other.example/fourfold/").status == 403
    forwarded = {"Host": "other.example", "Proto": "http", "Prefix": "/other"}
    page.set_extra_http_headers({f"X-Forwarded-{name}": v for name, v in forwarded.items()})
    page.goto(PUBLIC.removesuffix("/"))
    page.get_by_role("link", name="See an example").click()
    assert page.url.startswith(f"{PUBLIC}?")
    assert [cookie["secure"] for cookie in page.context.cookies(PUBLIC)] == [True]
