"""Where a crawl may go: its own folder and hosts, less what robots.txt forbids and what could do harm."""

import re
from typing import TYPE_CHECKING

from unrot.config.settings import Settings
from unrot.errors import UsageError
from unrot.model import Verdict
from unrot.reasons import Reason
from unrot.urls import web

if TYPE_CHECKING:
    from protego import Protego

AGENT = "unrot"
_ROBOTS = Verdict.skipped(Reason.ROBOTS)
_HARMFUL = re.compile(
    r"(?i)(?<![a-z])(?:(?:log|sign)[-_]?(?:out|off)|delete|destroy|remove|revoke|unsubscribe|trash)(?![a-z])"
)


class Scope:
    def __init__(self, settings: Settings) -> None:
        self._has_credentials = bool(
            settings.header
            or settings.basic_auth
            or settings.cookie_jar
            or (settings.hosts and any(own.headers for own in settings.hosts.values()))
        )
        self._hosts: set[str] = set()
        for written in settings.include_host:
            if (url := web.parse(written if "://" in written else f"http://{written}")) is None:
                raise UsageError(f"include-host: {web.without_password(written)} is not a host")
            self._hosts.add(url.host)
        self.prefix = "\0"  # the start page's final origin and folder
        self.robots: dict[str, Protego | None] = {}  # for each own origin that has been asked

    def start_at(self, url: str) -> None:
        self.prefix = url.partition("?")[0].rpartition("/")[0] + "/"

    def holds(self, url: str) -> bool:
        if url.startswith(self.prefix) or url.partition("?")[0] == self.prefix[:-1]:
            return True
        return bool(self._hosts) and web.origin_of(url).partition("//")[2] in self._hosts

    def bars(self, url: str) -> Verdict | None:
        rules = self.robots.get(web.origin_of(url))
        return _ROBOTS if rules and not rules.can_fetch(url, AGENT) else self.harms(url)

    def harms(self, url: str) -> Verdict | None:
        """With the user's credentials, a plain GET may sign them out or delete something."""
        if self._has_credentials and _HARMFUL.search(
            re.sub("([a-z])([A-Z])", r"\1-\2", url[len(web.origin_of(url)) :])
        ):
            return Verdict.skipped(Reason.RISKY_LINK)
        return None
