import email
import email.policy
import socket
import ssl

import boto3
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support.proxies import socks_proxy, tunnel_to
from support.servers import Reply
from support.sites import monitor, monitor_now, page
from unrot import UnrotError
from unrot.notify.mail import Mailer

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
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"1/p@ss+", handled=False),
    )
    server.start()
    inbox.port = port
    inbox.environment = {
        "UNROT_MAIL_SERVER": f"smtp://me:1/p%40ss+@127.0.0.1:{port}",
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


def test_a_dead_page_is_mailed_at_once_and_only_to_the_reader_of_the_internal_list(web, inbox):
    site = web.site({"/": page("/old"), "/old": page()})
    flags = ("--mail-internal", "web@kiln.test", "--mail-external", "editor@kiln.test")
    monitor(site.url, "h.db", *flags, **inbox.environment)
    site.routes.update({"/": page(), "/old": Reply(404)})
    for _ in range(2):
        monitor(site.url, "h.db", *flags, **inbox.environment)
    assert [(one["To"], one["Subject"]) for one in inbox] == [("web@kiln.test", f"{site.url}: 1 dead page (1 new)")]
    assert inbox[0].get_body().get_content().startswith("The page /old is dead.")


@pytest.mark.usefixtures("aws")
def test_mail_by_ses(web):
    site, ses = web.site({"/": page("/gone")}), boto3.client("ses")
    flags = ("--mail-server", "ses", "--mail-from", "links@ses.test", "--mail-to", "web@kiln.test")
    assert monitor_now(site.url, "h.db", *flags).returncode == 2
    ses.verify_email_identity(EmailAddress="links@ses.test")
    before = ses.get_send_quota()["SentLast24Hours"]
    assert monitor_now(site.url, "h.db", *flags).returncode == 1
    assert ses.get_send_quota()["SentLast24Hours"] == before + 1


@pytest.mark.parametrize("name", ["=?utf-8?q?x=0D=0AX-Injected=3A_yes?=", "é" * 60 + " =?utf-8?b?DQpCY2M6IGE=?="])
def test_a_name_stays_text_in_the_subject(tree, inbox, name):
    tree({f"{name}/a.md": "[a](gone.md)"})
    monitor_now(name, "h.db", "--mail-to", "web@kiln.test", **inbox.environment)
    [mail] = inbox
    assert mail["Subject"].endswith(f"{name}: 1 broken link (1 new)")
    assert " ".join(mail.keys()) == "From To Subject Date Auto-Submitted Message-ID MIME-Version Content-Type"


@pytest.mark.parametrize("address", ["=?utf-8?q?a=0D=0ABcc=3A_b?=@kiln.test", "a@kiln.test\u2028Bcc: b"])
def test_an_address_cannot_add_a_header(address):
    with pytest.raises(UnrotError, match="not a mail address"):
        Mailer("ses", address)


@pytest.mark.parametrize("kind", ["http", "socks5"])
def test_mail_takes_the_runs_proxy_and_authorities(web, tree, inbox, trust_by_folder, kind):
    tree({"a.md": "[a](gone.md)"})
    # Only the proxy knows the server's real port.
    environment = inbox.environment | {"UNROT_MAIL_SERVER": f"smtp://me:1/p@ss+@127.0.0.1:{web.closed_port()}"}
    with socks_proxy(inbox, "me:pass") as socks:
        proxy = socks if kind == "socks5" else web.site(fallback=tunnel_to(inbox)).url
        monitor_now(".", "h.db", "--mail-to", "web@kiln.test", ALL_PROXY=proxy, **environment)
    assert len(inbox) == 1
