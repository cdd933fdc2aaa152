"""In real Chromium."""

import pytest

from support.pacing import usual_gap
from support.runs import by_link, check_urls, crawl
from support.servers import Reply, html, in_turn, redirect
from unrot.fetch.browser.chromium import find_browser

CHROMIUM = find_browser(render=None, browser=None)
pytestmark = [pytest.mark.usefixtures("tree"), pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]


def shell(script):
    return Reply(body=f"<!doctype html><title>Kiln</title><div id=root></div><script>{script}</script>")


def test_not_found_is_not_believed_while_the_apps_own_server_fails(web):
    view = shell("fetch('/api').then(() => root.innerHTML = '<h1>Page not found</h1>')")
    site = web.site({"/api": Reply(503)}, view)
    assert check_urls(f"{site.url}/a/b", render="auto", timeout=30) == ["unsure needs-javascript"]


DRAW = "root.innerHTML = '<h1>Kiln</h1><p>Words</p>';"
POST = "fetch('/api', {method: 'POST', body: 'go'})"
XHR = "const x = new XMLHttpRequest(); x.open('POST', '/api'"
FORM = "root.innerHTML += '<form action=/api method=%s><input name=a></form>'; document.forms[0].submit()"
WORKER = (
    "const code = `%s fetch('${origin}/api', {method: 'POST'}).then(r => r.json()).then(r => r.links)`;"
    "window.worker = new Worker(URL.createObjectURL(new Blob([code])))"
)
NOT_NEEDED = {
    "ignored": POST,
    "status-read": f"{POST}.then(r => console.log(r.status))",
    "parsed-only": f"{XHR}); x.onload = () => JSON.parse(x.responseText); x.send()",
    "beacon": "navigator.sendBeacon('/api', 'seen')",
    "put": "fetch('/api', {method: 'PUT'}); fetch('/api', {method: 'DELETE'}); fetch('/api', {method: 'PATCH'})",
    "counter": "fetch('/collect', {method: 'POST'}).then(r => r.json()).then(r => r.session)",
    "stopped-worker": f"{WORKER % 'return;'}; worker.terminate()",
    "barred-and-ignored": "fetch('/private/seen')",
}
NEEDED = {
    "json": (f"{POST}.then(r => r.json()).then(r => r.links.forEach(draw))", "a POST to /api"),
    "text": (f"{POST}.then(r => r.text()).then(t => t.split('|'))", "a POST to /api"),
    "xhr": (f"{XHR}); x.responseType = 'json'; x.onload = () => x.response.links; x.send()", "a POST to /api"),
    "worker": (WORKER % "", "a POST to /api"),
    "slow-worker": (WORKER % "for (const end = Date.now() + 1500; Date.now() < end; );", "a POST to /api"),
    "synchronous": (f"{XHR}, false); x.send()", "a POST to /api"),
    "draws": (f"{POST}.then(() => root.innerHTML += '<a href=/made-up>x</a>')", "a POST to /api"),
    "asks-on": (f"{POST}.then(() => fetch('/menu'))", "a POST to /api"),
    "moves-on": (f"{POST}.then(() => location = '/thanks')", "a POST to /api"),
    "lost": (f"root.innerHTML = '<h1>Page not found</h1>'; {POST}.then(() => {{ {DRAW} }})", "a POST to /api"),
    "form": (FORM % "post", "a form to /api"),
    "get-form": (FORM % "get", "a form to /api"),
    "barred": ("fetch('/hop').then(r => r.json()).then(r => r.links)", "/private/menu, which robots.txt forbids"),
    "barred-script": (
        "document.head.append(Object.assign(document.createElement('script'), {src: '/private/a.js'}))",
        "/private/a.js, which robots.txt forbids",
    ),
}


def test_a_page_writes_nothing_and_is_unsure_only_if_it_needed_to(web):
    scripts = NOT_NEEDED | {name: script for name, (script, _) in NEEDED.items()}
    pages = {f"/{name}": shell(DRAW + script) for name, script in scripts.items()}
    routes = {
        "/": Reply(body=html() + "".join(f"<a href={path}>x</a>" for path in pages)),
        "/robots.txt": Reply(body="User-agent: *\nDisallow: /private/"),
        "/hop": redirect("/private/menu"),
    }
    site = web.site(routes | pages)
    report = crawl(site.url, timeout=60)
    expected = {f"/{name}": "unsure needs-javascript" if name in NEEDED else "ok" for name in scripts}
    assert by_link(report) == expected | {"/private/a.js": "skipped robots"}
    details = {finding.url: finding.verdict.detail for finding in report.findings}
    assert [name for name, (_, cause) in NEEDED.items() if cause not in details[f"{site.url}/{name}"]] == []
    assert {method for method, *_ in site.requests} == {"GET"}
    assert set(site.paths) == {*routes, *pages, "/sitemap.xml"}


def test_a_pages_requests_keep_the_hosts_pace_at_no_cost_to_its_time(web):
    script = "Promise.all([...Array(20).keys()].map(n => fetch('/part/' + n))).then(() => fetch('/busy')).then(r => {"
    script += "if (r.ok) root.innerHTML = '<h1>Kiln</h1><a href=/gone>x</a>' })"
    routes = {"/": shell(script), "/robots.txt": Reply(body="User-agent: *\nCrawl-delay: 0.5"), "/gone": Reply(404)}
    routes |= {"/busy": in_turn(Reply(429, headers={"Retry-After": "1"}), Reply()), "/sitemap.xml": Reply(404)}
    site = web.site(routes, Reply(delay=0.02))
    assert by_link(crawl(site.url, timeout=9, host_concurrency=1, max_concurrency=1)) == {"/gone": "broken not-found"}
    times = [at for _, path, _, at in site.requests if path.startswith("/part/")]
    refused, served = (at for _, path, _, at in site.requests if path == "/busy")
    assert (site.peak, usual_gap(times) > 0.4, served - refused > 0.9) == (1, True, True)


@pytest.mark.parametrize("way_in", ["redirect", "include-host"])
def test_robots_txt_is_read_before_a_page_first_asks_an_origin(web, way_in):
    other = web.site({"/robots.txt": in_turn(Reply(503), Reply(503), Reply(body="User-agent: *\nDisallow: /api"))})
    app = shell(DRAW + f"for (const n of 'ab') fetch('{other.url}/api/' + n).then(r => r.json()).then(r => r.links)")
    other.routes["/"] = app
    site = web.site({"/": redirect(other.url) if way_in == "redirect" else app})
    included = [other.url] if way_in == "include-host" else []
    [problem] = crawl(site.url, timeout=30, max_retries=1, include_host=included).problems
    assert "/api/a, which robots.txt forbids" in problem or "/api/b, which robots.txt forbids" in problem
    assert [path for path in other.paths if path.startswith("/api")] == []


def test_a_page_that_polls_faster_than_the_pace_still_ends(web):
    site = web.site({"/": shell(DRAW + "setInterval(() => fetch('/news?t=' + Date.now()), 50)")})
    assert crawl(site.url, timeout=30, host_request_interval=0.2).complete
    assert len(site.paths) < 60


LINK = "root.innerHTML += '<a href=/gone>x</a>'"
PROGRESS = {
    "timer": (f"{DRAW} setTimeout(() => {{ {LINK} }}, 1200)", "ok"),
    "clock": (f"{DRAW} (function tick() {{ document.title = Date.now(); setTimeout(tick, 200) }})()", "ok"),
    "stuck": ("root.innerHTML = '<h1>News</h1><p>Loading news…</p>'", "unsure needs-javascript"),
    "spinner": ("root.innerHTML = '<h1>News</h1><div class=spinner></div>'", "unsure needs-javascript"),
    "hidden-spinner": (f"{DRAW} root.innerHTML += '<link rel=stylesheet href=/a.css><p class=done>Loading…'", "ok"),
    "lost-chunk": (f"{DRAW} import('/chunk.js').catch(() => {{}})", "unsure needs-javascript"),
    "kettle": ("fetch('/api/kettle').then(() => root.innerHTML = '<p>Product not found</p>')", "broken soft-404"),
}


def test_a_page_is_waited_for_and_is_unsure_if_it_does_not_finish(web):
    pages = {f"/{name}": shell(script) for name, (script, _) in PROGRESS.items()}
    site = web.site(pages | {"/": Reply(body=html() + "".join(f"<a href={path}>x</a>" for path in pages))})
    site.routes["/a.css"] = Reply(body=".done { display: none }", headers={"Content-Type": "text/css"})
    expected = {f"/{name}": verdict for name, (_, verdict) in PROGRESS.items()} | {"/a.css": "ok"}
    assert by_link(crawl(site.url, timeout=60)) == expected | {"/gone": "broken not-found"}


def test_icons_that_a_script_loads_cost_one_rendering(web):
    loader = "fetch('/sprite.svg').then(r => r.text()).then(svg => document.body.insertAdjacentHTML('beforeend', svg))"
    page = html() + "<svg><use href=#cart /></svg><a href=/a>a</a><a href=/b>b</a><script src=/icons.js></script>"
    routes = dict.fromkeys(["/", "/a"], Reply(body=page)) | {"/b": Reply(body=page + "<svg><use href=#bag /></svg>")}
    routes["/icons.js"] = Reply(body=loader, headers={"Content-Type": "text/javascript"})
    routes["/sprite.svg"] = Reply(body="<svg><symbol id='cart'/></svg>", headers={"Content-Type": "image/svg+xml"})
    site = web.site(routes)
    report = crawl(site.url, timeout=60)
    assert [finding.url for finding in report.findings if finding.verdict.needs_attention] == [f"{site.url}/b#bag"]
    assert site.paths.count("/sprite.svg") == 1
