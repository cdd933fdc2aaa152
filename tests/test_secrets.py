"""Decoy secrets, planted wherever real ones turn up, must reach no output."""

import base64
import gzip
import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from support.runs import cli, cli_json
from support.servers import Reply, html, redirect
from support.sites import page
from unrot.output.formats import REPORT_FORMATS

pytestmark = pytest.mark.usefixtures("tree")
CREDENTIALS = ("--header", "X-Key: DECOYheader1", "--basic-auth", "me:DECOYlogin2")
START = "/?x-vercel-protection-bypass=DECOYstart3&v=DECOYopaque4567890"


def leaky_site(web):
    site = web.site(fallback=lambda request: home if request.path.startswith("/?") else Reply(404))
    host = site.url.removeprefix("http://")
    body = f"""<a href="http://DECOYuser@{host}/a">http://DECOYtext:x-oauth-basic@{host}/a</a>
        <a href="/signed">a download</a> <a href="/echo/DECOYheader1">DECOYlogin2</a>
        <a href="/b?v=DECOYopaque4567890">b</a>
        <a href="/page?sig=DECOYpage">c</a> <img src="/i.png?X-Amz-Signature=DECOYimage"> <a href="/sign-in-first">d</a>
        <a href="http://me:DECOY/malformed@{host}/">e</a> <a href="/x?_wpnonce=DECOYnonce">f</a>"""
    home = Reply(body=html(body=body))
    site.routes["/signed"] = redirect("/files/a.zip?Expires=1&Signature=DECOYredirect", 301)
    site.routes["/page?sig=DECOYpage"] = page("/gone", "#nowhere")
    site.routes["/sign-in-first"] = redirect("/login?next=%2F%3Faccess_token%3DDECOYnested")
    return site


def inflated(value):
    try:
        return zlib.decompress(value)
    except (zlib.error, TypeError):
        return str(value).encode()


def everything_in(database):
    with closing(sqlite3.connect(database)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        cells = [cell for name in tables for row in db.execute(f"SELECT * FROM {name}") for cell in row]
    return b"\n".join([Path(database).read_bytes(), *map(inflated, cells)])


def everything_written(*runs):
    files = [path for path in Path().iterdir() if path.name.startswith(("out", ".unrot"))]
    assert all(path.stat().st_size for path in files)
    return b"\n".join([*(done.stdout + done.stderr for done in runs), *(path.read_bytes() for path in files)])


def listener(web):
    heard = []

    def listen(request):
        body = gzip.decompress(request.body) if request.body.startswith(b"\x1f\x8b") else request.body
        heard.extend([body, base64.b64decode(json.loads(body).get("patch", ""))])
        return Reply(body='{"stored": true}')

    return web.site(fallback=listen).url, heard


@pytest.mark.parametrize("command", ["crawl", "check"])
def test_no_report_push_cache_or_baseline_holds_one(web, command):
    site, (server, heard) = leaky_site(web), listener(web)
    outputs = [word for name in REPORT_FORMATS if name != "html" for word in ("-o", f"{name}=out.{name}")]
    more = ("--all", "-v", "--cache", "--push", server, "--project", "p")
    done = cli(command, site.url + START, *CREDENTIALS, *outputs, *more, UNROT_TOKEN="t", GITHUB_ACTIONS="true")
    baseline = cli("check", site.url + START, *CREDENTIALS, "--write-baseline")
    assert (done.returncode, baseline.returncode, len(heard)) == (1, 0, 2), done.err
    assert b"DECOY" not in everything_written(done, baseline) + b"".join(heard)
    assert cli("check", site.url + START, *CREDENTIALS).returncode == 0


def test_no_history_or_message_holds_one(web):
    site, (server, heard) = leaky_site(web), listener(web)
    outputs = [word for name in ("json", "markdown", "csv", "html") for word in ("-o", f"{name}=out.{name}")]
    done = cli("monitor", site.url + START, *CREDENTIALS, *outputs, "--confirm-runs", "1", "--webhook", server)
    assert (done.returncode, len(heard)) == (1, 2)
    assert b"DECOY" not in everything_written(done) + everything_in("unrot.db") + b"".join(heard)
    rotated = site.url + START.replace("DECOY", "OTHER")
    assert cli_json("report", rotated)["run"]["number"] == 1


def test_no_crawl_state_holds_one_and_the_crawl_still_resumes(web):
    url = leaky_site(web).url + START
    cli("crawl", url, *CREDENTIALS, "--resume", "state", "--max-pages", "4")
    assert b"DECOY" not in everything_in("state")
    assert cli_json("crawl", url, *CREDENTIALS, "--resume", "state") == cli_json("crawl", url, *CREDENTIALS)


def test_no_list_or_explanation_holds_one(web, tree):
    site = leaky_site(web)
    tree({"a.md": f"<http://DECOYuser@{site.url[7:]}/a?api_key=DECOYkey>"})
    runs = [cli("links", "-v"), cli("explain", f"{site.url}/signed"), cli("check", "http://DECOY@no host/")]
    assert b"DECOY" not in everything_written(*runs)


@pytest.mark.parametrize("by_the_user", [False, True])
def test_credentials_follow_only_the_users_own_remap(web, tree, by_the_user):
    named, other = web.site(), web.site(fallback=page())
    rule = f"^{named.url} {other.url}"
    tree({"unrot.toml": f"remap = ['{rule}']"})
    url = (named.url if by_the_user else named.url.replace("//", "//me:DECOYurl@")) + START
    cli("crawl", url, *CREDENTIALS, *(["--remap", rule] if by_the_user else []))
    sent = "".join(f"{path} {headers}" for _, path, headers, _ in other.requests)
    assert ("DECOY" in sent, "Authorization" in sent.title()) == (by_the_user, by_the_user)
    assert other.requests
