"""A message for Slack, or anything that takes its webhooks."""

from html import escape

from unrot.fetch.service import Service
from unrot.notify.news import News, Told
from unrot.output.digest import words
from unrot.output.terminal import counted, safe


def send(url: str, news: News) -> Told:
    digest = news.digest
    lines = [news.subject, *words.headlines(digest)]
    if digest.runs[-1].counts:
        lines += (f"• {entry.url}, on {counted(entry.pages, 'page')}" for entry in digest.site_wide[:5])
        lines += (f"• {row.page}: {counted(len(row.links), 'link')}, {words.weight(row)}" for row in digest.leading)
    # Slack reads <…> as a link or a mention, and Mattermost a bare @name.
    text = "\n".join(escape(safe(line)[:400], quote=False).replace("@", "@\u200b") for line in lines)
    Service("the webhook").send("POST", url, {"text": text, "mrkdwn": False, "unfurl_links": False})
    return news.told
