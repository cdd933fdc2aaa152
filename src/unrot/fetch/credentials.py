"""Which origin gets which header. A secret goes only where the user has sent it."""

import base64
import os
import time
from collections.abc import Collection

from unrot.config.settings import Settings
from unrot.config.values import HARMLESS_HEADERS, split_header, split_login
from unrot.errors import UsageError
from unrot.probe.policy import host_settings
from unrot.urls import web


def basic(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode("utf-8", "surrogateescape")).decode()


class Credentials:
    def __init__(self, settings: Settings, input_origins: Collection[str]) -> None:
        self._hosts = settings.hosts
        self.everywhere: dict[str, str] = {}
        self._by_origin: dict[str, dict[str, str]] = {}
        entries = [("header", *split_header(line)) for line in settings.header]
        for origin, login in map(split_login, settings.basic_auth):
            entries.append(("basic-auth", origin, "authorization", basic(login)))
        for flag, written, name, value in entries:
            if written:
                self._add(_origin(flag, written), name, value)
            elif name in HARMLESS_HEADERS:
                self.everywhere[name] = value
            elif not input_origins and not settings.offline:
                form = f"{name.title()}: VALUE" if flag == "header" else "USER:PASSWORD"
                raise UsageError(
                    f"--{flag} names no origin, so it would go to every host that the files link to",
                    f"Say where it goes: --{flag} 'https://docs.example.com {form}'",
                )
            else:
                for origin in input_origins:
                    self._add(origin, name, value)
        self.cookies = _read_cookies(settings.cookie_jar) if settings.cookie_jar else []

    def _add(self, origin: str, name: str, value: str) -> None:
        self._by_origin.setdefault(origin, {})[name] = value
        if origin.startswith("http://") and not web.parsed(origin).port:  # the same host, only safer
            self._by_origin.setdefault(f"https{origin[4:]}", {}).setdefault(name, value)

    def headers_for(self, origin: str) -> dict[str, str]:
        own = {name: value for _, name, value in map(split_header, host_settings(self._hosts, origin).headers)}
        return own | self._by_origin.get(origin, {})

    def reach(self, url: str) -> bool:
        """Whether a request for this URL carries anything of the user's."""
        host = web.parsed(url).hostname
        return bool(self.headers_for(web.origin_of(url))) or any(
            web.is_under(host, web.parsed(source).hostname) for source, _ in self.cookies
        )


def _origin(flag: str, written: str) -> str:
    if (url := web.parse(written)) is None:
        raise UsageError(f"--{flag}: {web.without_password(written)} is not an origin", "Write https://host.")
    return url.origin


def _read_cookies(path: str) -> list[tuple[str, str]]:
    """A Netscape cookies.txt, as the URL and the Set-Cookie line that would have set each cookie."""
    from unrot.config.load import read_text

    if not os.path.isfile(path):
        raise UsageError(f"{path}: no such cookie file", "Redirects keep their cookies without --cookie-jar.")
    # http.cookiejar wants a magic first line that exports often lack, and prints a bad line, secret and all.
    cookies = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        line = line.removeprefix("#HttpOnly_")
        if not line.strip() or line.startswith("#"):
            continue
        domain, subdomains, folder, secure, expiry, name, value = (line.split(None, 6) + [""] * 7)[:7]
        url = web.parse(f"https://{domain.lstrip('.')}/")
        if not url or not name or not expiry.replace(".", "", 1).isdecimal():
            raise UsageError(f"{path}:{number}: not a line of a cookies.txt file", "Export cookies in Netscape format.")
        if not 0 < float(expiry) < time.time():
            wide = f"; Domain={url.hostname}" if subdomains.upper() == "TRUE" else ""
            cookies.append((url.href, f"{name}={value}; Path={folder}{wide}{'; Secure' * (secure.upper() == 'TRUE')}"))
    return cookies
