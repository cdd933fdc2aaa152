import email
import email.policy
import json
import os
import socket
import ssl

import boto3
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support.forge import Forge
from support.servers import Reply
from support.sites import monitor_now, page

pytestmark = pytest.mark.usefixtures("tree")


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def inbox(web):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    web.authority.issue_cert("127.0.0.1").configure_cert(context)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(
        inbox := Inbox(),
        "127.0.0.1",
        port,
        server_hostname="mail.test",
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"p@ss", handled=False),
    )
    server.start()
    inbox.environment = {
        "UNROT_MAIL_SERVER": f"smtp://me:p%40ss@127.0.0.1:{port}",
        "UNROT_MAIL_FROM": "links@kiln.test",
    }
    yield inbox
    server.stop()


def test_each_list_goes_to_its_own_reader_and_only_when_it_changes(web, inbox):
    outside = web.site()
    site = web.site({"/": page("/near", f"{outside.url}/far")})
    flags = ("--mail-internal", "web@kiln.test", "--mail-external", "editor@kiln.test")
    for _ in range(2):
        assert monitor_now(site.url, "h.db", *flags, **inbox.environment).returncode == 1
    texts = [(one["To"], one.get_body().get_content() + next(one.iter_attachments()).get_content()) for one in inbox]
    assert [(to, "/near" in text, "/far" in text) for to, text in texts] == [
        ("web@kiln.test", True, False),
        ("editor@kiln.test", False, True),
    ]
    site.routes["/near"] = Reply()
    monitor_now(site.url, "h.db", *flags, **inbox.environment)
    assert [(one["To"], one["Subject"]) for one in inbox[2:]] == [
        ("web@kiln.test", f"{site.url}: 0 broken links (1 gone)")
    ]


def test_a_failed_delivery_is_tried_again_and_a_site_that_is_down_alerts_once(web):
    texts = []
    site, hook = web.site({"/": page("/gone")}), web.site(fallback=Reply(500))

    def run():
        done = monitor_now(site.url, "h.db", UNROT_WEBHOOK=f"{hook.url}/T0/secret")
        assert "secret" not in done.err
        return done.returncode

    assert run() == 2
    hook.fallback = lambda request: texts.append(json.loads(request.body)["text"].split("\n")[0]) or Reply()
    assert [run(), run()] == [1, 1]
    site.routes["/"], home = Reply(503), site.routes["/"]
    assert [run(), run()] == [2, 2]
    site.routes["/"] = home
    run()
    said = [text.partition(": ")[2] for text in texts]
    assert said == ["1 broken link (1 new)", "could not be checked", "can be checked again"]


def test_one_issue_is_kept_up_to_date(web):
    forge, site = Forge(web), web.site({"/": page(*(f"/gone/{'x' * 200}{n}" for n in range(300)))})

    def run():
        monitor_now(site.url, "h.db", "--github-issue", "acme/manual", **forge.environment)
        return [(item["state"], "/other" in item["body"]) for item in forge.items]

    assert run() == [("open", False)]
    site.routes["/"] = page()
    assert run() == [("closed", False)]
    site.routes["/"] = page("/other")
    assert run() == [("open", True)]
    os.remove("h.db")
    assert run() == [("open", True)]


@pytest.mark.usefixtures("aws")
def test_mail_by_ses(web):
    site, ses = web.site({"/": page("/gone")}), boto3.client("ses")
    flags = ("--mail-server", "ses", "--mail-from", "links@ses.test", "--mail-to", "web@kiln.test")
    assert monitor_now(site.url, "h.db", *flags).returncode == 2
    ses.verify_email_identity(EmailAddress="links@ses.test")
    before = ses.get_send_quota()["SentLast24Hours"]
    assert monitor_now(site.url, "h.db", *flags).returncode == 1
    assert ses.get_send_quota()["SentLast24Hours"] == before + 1
