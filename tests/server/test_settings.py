import json
import re
import socket
from functools import partial

import pytest
from aiosmtpd.controller import Controller

from support.dashboard import Dashboard, run_body, shown
from support.servers import Reply, html, silence
from support.sites import page
from unrot.server import fields
from unrot.server.runs.children import Tasks
from unrot.store import project_state

pytestmark = pytest.mark.usefixtures("tree")
VIEWS = {"file": ("../../my views.csv", b"page,views\n/quiet,3\n/busy,900\n")}


def test_a_sites_settings_reach_its_runs(dashboard, web):
    routes = {"/": page("/gone", "/old/1/gone", "/old/x"), "/robots.txt": Reply(body="User-agent: *\nDisallow: /")}
    site = web.site(routes)
    dashboard.add_site("a", site.url, exclude="/old/*/gone\r\n/old/x", ignore_robots="on", confirm_runs="2")
    assert (dashboard.views_of("a"), [path for path in site.paths if "old" in path]) == ("1 waiting", [])
    dashboard.run_now("a")
    assert dashboard.views_of("a") == "1 broken"


def test_a_site_is_rendered_if_the_owner_says_so(dashboard, web):
    script = "<div id=app></div><script>app.innerHTML = '<a href=/' + 'gone>An old page</a>'</script>"
    dashboard.add_site("a", web.site({"/": Reply(body=html(body=script))}).url, render="always")
    assert dashboard.views_of("a") == "1 broken"


def test_a_form_keeps_what_was_typed_and_saves_nothing(dashboard):
    dashboard.token("a")
    assert "Saved" in shown(dashboard.owner.save_site("a", "https://kiln.test/", ignore_robots="on"))
    reply = dashboard.owner.save_site("a", "ftp://kiln.test", exclude="/one\n(a+)+$", hours="1")
    assert (reply.status_code, re.findall(r'name="(\w+)"[^>]* aria-invalid', reply.text)) == (422, ["site", "exclude"])
    for typed in ('value="ftp://kiln.test"', "/one\n(a+)+$", 'value="1" selected', 'name="ignore_robots">'):
        assert typed in reply.text
    assert 'value="https://kiln.test/"' in dashboard.owner("/projects/a/settings").text


REFUSED = {
    "a site on the disk": (partial(fields.web_address, True), "file:///notes.txt"),
    "a site with a login": (partial(fields.web_address, True), "https://a:b@kiln.test/"),
    "a loopback address in one number": (partial(fields.web_address, False), "http://2130706433/"),
    "a name for this machine": (partial(fields.web_address, False), "app.localhost"),
    "traffic from the disk": (partial(fields.traffic_api, True), "views.csv"),
    "a path that begins like an API": (partial(fields.traffic_api, True), "plausible:/../views.csv"),
    "private traffic": (partial(fields.traffic_api, False), "matomo:http://127.0.0.1/?idSite=1"),
    "mail to this machine": (partial(fields.mail_addresses, False), "root@localhost"),
    "mail that is passed on": (partial(fields.mail_addresses, False), "root%localhost@kiln.dev"),
    "mail with a hidden header": (partial(fields.mail_addresses, True), "=?utf-8?q?a=0A?=@kiln.dev"),
    "a regular expression": (fields.exclusions, r"^https://kiln\.test"),
}


@pytest.mark.parametrize(("parse", "text"), REFUSED.values(), ids=REFUSED)
def test_what_a_field_refuses(parse, text):
    with pytest.raises(ValueError, match=r"\w"):
        parse(text)


def test_an_exclusion_cannot_hang_a_run():
    pattern = fields.exclusion_pattern("a*" * 500 + "b")
    assert [bool(re.search(pattern, "a" * 50_000 + end)) for end in ("", "b")] == [False, True]


def test_nothing_private_is_reached_even_if_it_got_past_the_form(guarded, web):
    site, owner = web.site({"/": page()}), guarded.owner
    guarded.ask("/api/projects/a/runs", guarded.token("a"), run_body("1", f"{site.url}/x", source=f"{site.url}/"))
    guarded.ask("/api/projects/b/runs", guarded.token("b"), run_body("1", f"{site.url}/x"))
    assert owner.post("/projects/a/settings/alerts", webhook=site.url).status_code == 422
    assert owner.save_site("a", site.url).status_code == 422
    private = {"site": site.url, "hours": 1, "due": 0, "webhook": site.url, "traffic": f"matomo:{site.url}/?idSite=1"}
    guarded.store.change(lambda connection: project_state.save(connection, 1, **private))
    for name in "ab":
        assert "could not be checked" in shown(owner.post(f"/projects/{name}/recheck", url=f"{site.url}/x"))
    guarded.run_what_is_due()
    assert (guarded.views_of("a"), site.paths) == ("unknown", [])
    assert "its address is private" in shown(owner("/projects/a"))


def test_the_servers_traffic_key_goes_only_where_the_operator_says(web, monkeypatch):
    monkeypatch.setenv("UNROT_TRAFFIC_TOKEN_OLD", "the-key")
    answer = Reply(body=json.dumps([{"label": "/", "url": None, "nb_hits": 5}]))
    site, named, other = web.site({"/": page()}), web.site(fallback=answer), web.site(fallback=answer)
    with Dashboard("h.db", allow_private=True, traffic_hosts=[f"127.0.0.1:{named.port}"]) as dashboard:
        dashboard.add_site("old", site.url)
        dashboard.owner.post("/projects/old/rename", name="a")
        for host, status in ((other, 422), (named, 200)):
            assert (
                dashboard.owner.post("/projects/a/settings/traffic", traffic=f"plausible:{host.url}/x").status_code
                == status
            )
            dashboard.store.change(partial(project_state.save, project=1, traffic=f"plausible:{host.url}/x"))
            dashboard.run_now("a")
    assert (other.header("Authorization"), named.header("Authorization")) == ([], ["Bearer the-key"])


def test_an_uploaded_file_orders_the_pages(on_each_database, web):
    dashboard, upload = on_each_database, partial(on_each_database.owner.post, "/projects/a/settings/traffic/file")
    dashboard.add_site("a", web.site({"/": page("/quiet", "/busy"), "/quiet": page("/x"), "/busy": page("/y")}).url)

    def first_page():
        row = dashboard.owner("/api/projects/a/report").json()["internal"][0]
        return row["page"].rpartition("/")[2], row["views"]

    refused = upload(files={"file": ("notes.csv", b"a,b\n1,2\n")})
    assert (refused.status_code, "notes.csv" in shown(refused), "/tmp" in shown(refused)) == (422, True, False)
    assert "903 views of 2 pages" in shown(upload(files=VIEWS))
    dashboard.run_now("a")
    assert first_page() == ("busy", 900)
    dashboard.owner.post("/projects/a/settings/traffic/forget")
    assert first_page()[1] is None


class Mailbox:
    def __init__(self):
        self.messages = []

    async def handle_DATA(self, server, session, envelope):
        self.messages.append((envelope.rcpt_tos, envelope.content.decode()))
        return "250 OK"


def test_recipients_get_a_test_and_hear_of_runs_and_pushes(web):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    mailbox, posts = Mailbox(), []
    hook = web.site({"/secret-hook": lambda request: posts.append(request.body.decode()) or Reply()})
    smtp = Controller(mailbox, "127.0.0.1", port)
    smtp.start()
    config = {"allow_private": True, "mail_server": f"smtp://127.0.0.1:{port}", "mail_from": "unrot@kiln.test"}
    try:
        with Dashboard("h.db", **config) as dashboard:
            token, save = dashboard.token("a"), partial(dashboard.owner.post, "/projects/a/settings/alerts", test="1")
            assert "The test failed. The webhook: status 404" in shown(save(webhook=f"{hook.url}/wrong"))
            assert "sent to 2 recipients" in shown(save(webhook=f"{hook.url}/secret-hook", mail_to="eva@kiln.test"))
            dashboard.ask("/api/projects/a/runs", token, run_body("1", "lost.md"))
            dashboard.owner.save_site("a", web.site({"/": page("/gone")}).url)
            dashboard.run_what_is_due()
            assert "secret-hook" not in dashboard.owner("/projects/a").text
    finally:
        smtp.stop()
    for expected, post, (recipients, mail) in zip(
        ("a test from unrot", "1 broken link (1 new)", "2 broken links (1 new)"), posts, mailbox.messages, strict=True
    ):
        assert (expected in post, expected in mail, recipients) == (True, True, ["eva@kiln.test"])


def test_a_task_that_hangs_is_ended(dashboard, web):
    dashboard.token("a")
    dashboard.owner.post("/projects/a/settings/alerts", webhook=web.site(fallback=silence).url)
    assert Tasks(dashboard.config, seconds=0.5).run("send_test", 1) == (False, "It was given up after 0.5 seconds.")
