import contextlib
import http.client
import re
import time

import pytest
from fastapi.routing import iter_route_contexts

from queueloop.dashboard.access import COOKIE_SECONDS, AllowedHosts, Token, Tokens
from queueloop.dashboard.app import create_app
from queueloop.errors import UsageError
from tests.support.dashboard import READ_TOKEN, TOKEN, bearer


@pytest.fixture(scope="module")
def routes(site, ended):
    """Every method and path that the application has, filled in with things that exist."""
    item = site.items(ended, status="needs_review")[0]["id"]
    values = {"batch": ended, "item": item, "name": "results.csv", "step": "1.1"}
    found = [("GET", "/static/main.js")]
    for route in iter_route_contexts(create_app(None, None, None, None, None).routes):
        path = re.sub(r"\{(\w+).*?\}", lambda name: values.get(name[1], "1"), route.path)
        found += [(method, path) for method in route.methods or ()]
    assert {("GET", "/"), ("GET", "/openapi.json"), ("POST", f"/api/batches/{ended}/pause")} < set(found)
    return found


@contextlib.contextmanager
def signed_in(site, token=TOKEN):
    with site.client() as browser:
        page = browser.get("/", params={"token": token}, follow_redirects=True)
        yield browser, {"X-CSRF-Token": re.search(r'name="csrf-token" content="(\w+)"', page.text)[1]}


def raw(site, method, target, headers, body=None):
    """Sent as it is written, where a client would tidy it."""
    with contextlib.closing(http.client.HTTPConnection(site.url.removeprefix("http://"))) as connection:
        connection.request(method, target, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read().decode()


@pytest.mark.parametrize(
    "headers",
    [
        {},
        bearer(TOKEN[:-1]),
        bearer(TOKEN + "x"),
        {"Authorization": "Bearer"},
        {"Authorization": b"Bearer \xff"},
    ],
)
def test_everything_but_healthz_needs_a_token(site, routes, headers):
    with site.client() as anonymous:
        statuses = {
            (method, path): anonymous.request(method, path, headers=headers).status_code
            for method, path in [*routes, ("GET", "/nowhere"), ("GET", "/healthz/x")]
        }

    assert {route: status for route, status in statuses.items() if status != 401} == {
        ("GET", "/healthz"): 200,
        ("HEAD", "/healthz"): 200,
    }


def test_the_read_only_token_sees_everything_and_changes_nothing(site, routes, ended):
    before = site.get("changes", batch=ended), site.get(f"batches/{ended}/items")

    with site.client(READ_TOKEN) as script, signed_in(site, READ_TOKEN) as (browser, csrf):
        for method, path in routes:
            for reply in script.request(method, path), browser.request(method, path, headers=csrf):
                if method in ("GET", "HEAD"):
                    assert reply.status_code == site.api.request(method, path).status_code < 500, path
                else:
                    assert (reply.status_code, reply.json()) == (403, {"detail": "This token is read-only."})

    assert (site.get("changes", batch=ended), site.get(f"batches/{ended}/items")) == before


def test_the_links_token_becomes_a_cookie_and_leaves_the_address(site):
    with site.client() as browser:
        refused = browser.get("/changes?token=wrong")
        reply = browser.get(f"/changes?a=b&token={TOKEN}")

        assert (refused.status_code, "set-cookie" in refused.headers) == (401, False)
        assert (reply.status_code, reply.headers["location"]) == (303, "/changes?a=b")
        cookie = reply.headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
        assert browser.get("/api/batches").status_code == 200
        (value,) = browser.cookies.values()
        assert browser.get("/api/batches", headers=bearer(value)).status_code == 401
    assert raw(site, "GET", f"/api/batches?token={TOKEN}", {})[0] == 401


@pytest.mark.parametrize("path", ["//other.example/", "/%2Fother.example", "/\\other.example", "/%09/other"])
def test_signing_in_never_leads_to_another_site(site, path):
    status, headers, _ = raw(site, "GET", f"{path}?token={TOKEN}", {})

    assert status == 303
    assert re.fullmatch(r"/[\w%][\w%./]*", headers["location"])


def test_a_cookie_ends_with_its_time_or_its_token_and_cannot_be_altered(monkeypatch):
    full, reading = Token("one", may_change=True), Token("two", may_change=False)
    tokens, cookie = Tokens([full, reading]), reading.new_cookie()

    assert tokens.for_cookie(cookie) is reading
    assert Tokens([full]).for_cookie(cookie) is None
    assert tokens.for_cookie("9" + cookie) is None
    later = time.time() + COOKIE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert tokens.for_cookie(cookie) is None


def test_a_browser_changes_things_only_from_the_dashboards_own_pages(site, routes):
    batch = site.enqueue(1)
    pause = f"/api/batches/{batch}/pause"

    with signed_in(site) as (browser, csrf), signed_in(site, READ_TOKEN) as (_, readers_csrf):
        assert {browser.post(path).status_code for method, path in routes if method == "POST"} == {403}
        for headers in (
            readers_csrf,
            csrf | {"Origin": "http://other.example"},
            csrf | {"Origin": "http://127.0.0.1:1"},
            csrf | {"Origin": "null"},
            csrf | {"Sec-Fetch-Site": "same-site"},
            csrf | {"Sec-Fetch-Site": "cross-site"},
        ):
            assert browser.post(pause, headers=headers).status_code == 403, headers
        assert site.get(f"batches/{batch}")["stopped_by"] is None

        assert browser.post(pause, headers=csrf | {"Origin": site.url}).json()["stopped_by"] == "user"
    assert site.get("changes", batch=batch)[0]["who"] == "dashboard at 127.0.0.1"


@pytest.mark.parametrize("keeps_host", [True, False])
def test_it_works_behind_a_proxy_and_logs_the_proxys_user(site, keeps_host):
    batch = site.enqueue(1)
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7", "X-Forwarded-User": "ana"}
    proxy |= {"Authorization": "Basic YTpi"} | ({"Host": "queue.example"} if keeps_host else {})

    cookie = raw(site, "GET", f"/?token={TOKEN}", proxy)[1]["set-cookie"]
    proxy |= {"Cookie": cookie.partition(";")[0], "Origin": "https://queue.example"}
    csrf = re.search(r'name="csrf-token" content="(\w+)"', raw(site, "GET", "/", proxy)[2])[1]
    status, _, _ = raw(
        site, "POST", f"/api/batches/{batch.replace(' ', '%20')}/pause", proxy | {"X-CSRF-Token": csrf}
    )

    assert status == 200 and "Secure" in cookie
    change = site.get("changes", batch=batch)[0]
    assert (change["who"], change["action"]) == ("ana (dashboard at 192.0.2.7)", "pause")


def test_an_unknown_host_name_is_refused_even_with_the_token(site):
    reply = site.api.get("/api/batches", headers={"Host": "other.example"})

    assert reply.status_code == 400 and "QUEUELOOP_ALLOWED_HOSTS" in reply.json()["detail"]


def test_addresses_and_the_named_hosts_are_allowed_and_no_others():
    hosts = AllowedHosts(["queue.example"])

    for host in ("localhost:1", "127.0.0.1", "192.0.2.7:80", "[::1]:8765", "QUEUE.example.:443"):
        assert hosts.allows(host), host
    for host in (
        "",
        "localhost.example",
        "127.0.0.1.example",
        "a.queue.example",
        "localhost@x",
        "localhost:x",
    ):
        assert not hosts.allows(host), host


def test_every_response_carries_the_strict_headers(site, routes):
    with site.client() as anonymous:
        replies = [client.get(path) for client in (site.api, anonymous) for _, path in routes]
        replies += [anonymous.get(site.link), anonymous.get("/", headers={"Host": "other.example"})]

    assert {200, 303, 400, 401, 404, 405} <= {reply.status_code for reply in replies}
    for reply in replies:
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
        assert not re.search(r"unsafe|\*|https?:|data:", policy)
        assert reply.headers["x-content-type-options"] == "nosniff"
        assert re.match("no-store|private", reply.headers["cache-control"])
        assert not any(name.startswith("access-control") for name in reply.headers)


def test_a_body_past_its_limit_is_refused(site, ended):
    headers = bearer(TOKEN) | {"Content-Type": "application/json"}
    path = f"/api/batches/{ended.replace(' ', '%20')}"
    form = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(2**31)}

    streamed = site.api.post(f"{path}/retry", content=iter([b" " * 2**20, b"{}"]), headers=headers)

    assert (streamed.status_code, streamed.json()) == (413, {"detail": "This request may have up to 1 MB."})
    # Neither body is sent: the answer does not wait for it.
    assert raw(site, "POST", f"{path}/retry", headers | {"Content-Length": str(2**21)})[0] == 413
    assert raw(site, "POST", f"{path}/files", headers | form)[0] == 413


def test_no_request_reads_a_path_of_the_callers_choosing(site, ended):
    private = site.project.write("private.txt", "not for the dashboard")
    batch = f"/api/batches/{ended.replace(' ', '%20')}"
    item = f"{batch}/items/{site.items(ended)[0]['id']}"
    climb = "../" * 20 + str(private).lstrip("/")

    for start in ("/static", "/api/batches", f"{batch}/exports", f"{batch}/items", f"{item}/outputs"):
        for path in (str(private), climb, climb.replace("/", "%2F"), "../private.txt", "%00", "../app.py"):
            status, _, text = raw(site, "GET", f"{start}/{path}", bearer(TOKEN))
            assert status in (400, 404) and "not for the dashboard" not in text, (start, path)


def test_no_token_reaches_a_log_or_redis(site, ended):
    with signed_in(site) as (browser, csrf):
        browser.get(f"/nowhere?token={TOKEN}x")
        browser.post(f"/api/batches/{site.enqueue(1)}/pause", headers=csrf)

    stored = b"".join(path.read_bytes() for path in site.project.home.glob("redis/**/*.aof"))
    assert b"dashboard at 127.0.0.1" in stored
    for token in (TOKEN, READ_TOKEN):
        assert token not in site.process.output() and token.encode() not in stored


@pytest.mark.parametrize(
    ("full", "reading", "message"), [("same", "same", "must differ"), ("a\nb", "", "printable ASCII")]
)
def test_unusable_tokens_are_refused(monkeypatch, full, reading, message):
    monkeypatch.setenv("QUEUELOOP_TOKEN", full)
    monkeypatch.setenv("QUEUELOOP_READ_TOKEN", reading)

    with pytest.raises(UsageError, match=message):
        Tokens.take_from_environment()
