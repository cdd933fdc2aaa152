"""A chat message, in the form that the webhook's host takes. Slack's is the form that most others copy."""

import re
from collections.abc import Callable
from html import escape

from unrot.fetch.service import Service
from unrot.notify.news import News, Told
from unrot.output.digest import words
from unrot.output.terminal import counted, safe
from unrot.urls import web

_LONGEST_LINE = 400
_SHORTEST_SECRET = 6
_ZERO_WIDTH_SPACE = "\u200b"


def send(url: str, news: News, public_only: bool = False) -> Told:
    digest = news.digest
    lines = [news.subject, *words.headlines(digest)]
    if digest.runs[-1].counts:
        lines += (f"• {row.url}: {words.gone_summary(row)}" for row in digest.gone[:5])
        lines += (f"• {entry.url}, {words.spread(entry)}" for entry in digest.site_wide[:5])
        lines += (f"• {row.page}: {counted(row.link_count, 'link')}, {words.weight(row)}" for row in digest.leading)
    _post(url, lines, public_only)
    return news.told


def say(url: str, line: str, public_only: bool = False) -> None:
    _post(url, [line], public_only)


def _post(url: str, lines: list[str], public_only: bool) -> None:
    message = message_for(url, [safe(line)[:_LONGEST_LINE] for line in lines])
    # Whoever knows the address can post, and each service keeps the secret in another part of it.
    parts = [part for part in re.split(r"[/?&=]", url.partition("://")[2]) if len(part) >= _SHORTEST_SECRET]
    Service("the webhook", secrets=[url, *parts], waits=1, public_only=public_only).send("POST", url, message)


def message_for(url: str, lines: list[str]) -> dict[str, object]:
    address = web.parse(url)
    # Discord takes Slack's form at an address that ends in /slack.
    if address and not address.pathname.endswith("/slack"):
        for domains, form in _FORMS.items():
            if web.is_under(address.hostname, *domains):
                return form(lines)
    return _slack(lines)


def _slack(lines: list[str]) -> dict[str, object]:
    # Slack reads <…> as a link or a mention, and Mattermost a bare @name.
    text = escape("\n".join(lines), quote=False).replace("@", f"@{_ZERO_WIDTH_SPACE}")
    return {"text": text, "mrkdwn": False, "unfurl_links": False}


def _discord(lines: list[str]) -> dict[str, object]:
    return {"content": _code_block(lines, 2000), "allowed_mentions": {"parse": []}}


def _google_chat(lines: list[str]) -> dict[str, object]:
    """It refuses any field that it does not know, and reads <users/all> as a mention."""
    return {"text": _code_block([line.replace("<", f"<{_ZERO_WIDTH_SPACE}") for line in lines], 4000)}


def _teams(lines: list[str]) -> dict[str, object]:
    """An Adaptive Card. A TextRun, unlike a TextBlock, is not read as Markdown."""
    body = [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]} for line in lines]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _code_block(lines: list[str], longest: int) -> str:
    """For services that cannot be told to leave markup alone."""
    text = "\n".join(lines).replace("`", f"`{_ZERO_WIDTH_SPACE}")
    room = longest - len("```\n\n```")
    # A character beyond the Basic Multilingual Plane may be counted twice.
    fitting = text.encode("utf-16-le", "replace")[: 2 * room].decode("utf-16-le", "ignore")
    return f"```\n{fitting}\n```"


_FORMS: dict[tuple[str, ...], Callable[[list[str]], dict[str, object]]] = {
    ("discord.com", "discordapp.com"): _discord,
    ("chat.googleapis.com",): _google_chat,
    ("logic.azure.com", "api.powerplatform.com"): _teams,
}
