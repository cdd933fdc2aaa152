"""Mail, by SMTP or Amazon SES."""

import smtplib
import ssl
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

from unrot.errors import UnrotError, UsageError
from unrot.notify.news import News, Told
from unrot.output.digest import html, text
from unrot.output.terminal import Style
from unrot.urls import web
from unrot.urls.addresses import is_localhost, literal

_FORMS = "Set UNROT_MAIL_SERVER to smtp://USER:PASSWORD@HOST:587, smtps://… or ses."
_LARGEST_ATTACHMENT = 5 * 2**20


class Mailer:
    def __init__(self, server: str | None, sender: str | None) -> None:
        if not server or not sender:
            raise UsageError("mail needs --mail-server and --mail-from", _FORMS)
        self._sender, self._url = sender, web.parse(server)
        if server != "ses" and not (self._url and self._url.protocol in ("smtp:", "smtps:") and self._url.hostname):
            raise UsageError("mail-server: not a mail server's address", _FORMS)

    def send(self, recipient: str, news: News) -> Told:
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["From"], message["To"], message["Subject"] = self._sender, recipient, news.subject
        message["Date"], message["Auto-Submitted"] = formatdate(), "auto-generated"
        message["Message-ID"] = make_msgid(domain=self._sender.rpartition("@")[2].rstrip(">"))
        message.set_content("".join(text.render(news.digest, Style())))
        page = "".join(html.render(news.digest)).encode(errors="backslashreplace")
        if len(page) <= _LARGEST_ATTACHMENT:
            message.add_attachment(page, "text", "html", filename="links.html", params={"charset": "utf-8"})
        try:
            if self._url:
                _by_smtp(self._url, message)
            else:
                _by_ses(message)
        except (OSError, UnicodeError) as error:  # smtplib's and ssl's errors too
            raise UnrotError(f"mail to {recipient}: {getattr(error, 'strerror', None) or error}") from None
        return news.told


def _by_smtp(url: web.Url, message: EmailMessage) -> None:
    host, context = url.hostname.strip("[]"), ssl.create_default_context()
    if url.protocol == "smtps:":
        server: smtplib.SMTP = smtplib.SMTP_SSL(host, int(url.port or 465), timeout=60, context=context)
    else:
        server = smtplib.SMTP(host, int(url.port or (587 if url.username else 25)), timeout=60)
    with server:
        server.ehlo()
        is_near = is_localhost(url.hostname) or ((address := literal(url.hostname)) and address.is_loopback)
        if url.protocol == "smtp:" and server.has_extn("starttls") and (url.username or not is_near):
            server.starttls(context=context)
        elif url.protocol == "smtp:" and url.username and not is_near:
            raise UnrotError(f"{host} offers no TLS, so the password was not sent")
        if url.username:
            server.login(web.unescape(url.username), web.unescape(url.password))
        server.send_message(message)


def _by_ses(message: EmailMessage) -> None:
    try:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise UsageError("SES needs the aws extra", "Install unrot[aws].") from None
    try:
        boto3.client("ses").send_raw_email(RawMessage={"Data": message.as_bytes()})
    except (BotoCoreError, ClientError) as error:
        raise UnrotError(f"mail to {message['To']}: {error}") from None
