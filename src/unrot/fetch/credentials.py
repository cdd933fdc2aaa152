"""Which origin gets which header. A secret goes only where the user has sent it."""

import base64
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping

from unrot.config.options import AccessOptions
from unrot.config.values import HARMLESS_HEADERS, HostSettings, split_header, split_login
from unrot.errors import UsageError
from unrot.fetch.site_cookies import SiteCookies
from unrot.probe.policy import host_settings
from unrot.urls import web
from unrot.urls.secrets import SessionIds

# These hold addresses, which a report must be able to name.
_ADDRESSING_HEADERS = ("host", "origin", "referer", "x-forwarded-", "sec-", "content-")
_SHORTEST_SESSION = 10


def basic(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode("utf-8", "surrogateescape")).decode()


class Credentials:
    """The run's headers, logins and cookies. This is sent to a cluster's workers, so it keeps no other setting."""

    def __init__(
        self,
        access: AccessOptions,
        hosts: Mapping[str, HostSettings],
        input_origins: Collection[str],
        session_ids: SessionIds | None = None,
    ) -> None:
        """`session_ids` is told of the cookies that the site sets, so that they can be redacted."""
        self.site_cookies = SiteCookies(session_ids or SessionIds())
        self._hosts = {name: HostSettings(headers=host.headers) for name, host in hosts.items()}
        self.everywhere: dict[str, str] = {}
        self._by_origin: dict[str, dict[str, str]] = {}
        entries = [("header", *split_header(line)) for line in access.header]
        for origin, login in map(split_login, access.basic_auth):
            entries.append(("basic-auth", origin, "authorization", basic(login)))
        for flag, written, name, value in entries:
            if written:
                self._add(_origin(flag, written), name, value)
            elif name in HARMLESS_HEADERS:
                self.everywhere[name] = value
            elif not input_origins:
                form = f"{name.title()}: VALUE" if flag == "header" else "USER:PASSWORD"
                raise UsageError(
                    f"--{flag} names no origin, so it would go to every host that the files link to",
                    f"Say where it goes: --{flag} 'https://docs.example.com {form}'",
                )
            else:
                for origin in input_origins:
                    self._add(origin, name, value)
        self.cookies = _read_cookies(access.cookie_jar) if access.cookie_jar else []

    def _add(self, origin: str, name: str, value: str) -> None:
        self._by_origin.setdefault(origin, {})[name] = value
        if origin.startswith("http://") and not web.parsed(origin).port:  # It is the same host, only safer.
            self._by_origin.setdefault(origin.replace("http:", "https:", 1), {}).setdefault(name, value)

    def headers_for(self, origin: str) -> dict[str, str]:
        own = {name: value for _, name, value in map(split_header, host_settings(self._hosts, origin).headers)}
        return own | self._by_origin.get(origin, {})

    def sign_in(self, origin: str) -> bool:
        """Whether a request to this origin may act in the user's name."""
        return not HARMLESS_HEADERS.issuperset(self.headers_for(origin)) or self._has_cookies(origin)

    def reach(self, url: str) -> bool:
        """Whether a request for this URL carries anything of the user's."""
        return bool(self.headers_for(web.origin_of(url))) or self._has_cookies(url)

    def _has_cookies(self, url: str) -> bool:
        if not self.cookies:
            return False
        host = web.parsed(url).hostname
        return any(web.is_under(host, web.parsed(source).hostname) for source, _ in self.cookies)


def secrets_of(access: AccessOptions, hosts: Mapping[str, HostSettings]) -> Iterator[str]:
    """What the user has entrusted to this run, in each form in which a server sees it."""
    host_headers = (line for host in hosts.values() for line in host.headers)
    for _, name, value in map(split_header, (*access.header, *host_headers)):
        if name == "cookie":
            yield from _opaque_cookie_values(value.split(";"))
        elif name not in HARMLESS_HEADERS and not name.startswith(_ADDRESSING_HEADERS):
            yield value.rpartition(" ")[2]  # without a scheme such as "Bearer"
    for _, login in map(split_login, access.basic_auth):
        yield login.partition(":")[2]
        yield basic(login).removeprefix("Basic ")
    if access.cookie_jar:
        yield from _opaque_cookie_values(line.partition(";")[0] for _, line in _read_cookies(access.cookie_jar))
    if access.github_token:
        yield access.github_token


def _opaque_cookie_values(pairs: Iterable[str]) -> Iterator[str]:
    """A short value, or an address, is a preference that may also stand in links."""
    for pair in pairs:
        value = web.unescape(pair.partition("=")[2].strip())
        if len(value) >= _SHORTEST_SESSION and not value.startswith(("/", *web.WEB)):
            yield value


def _origin(flag: str, written: str) -> str:
    if (url := web.parse(written)) is None:
        raise UsageError(f"--{flag}: {web.without_password(written)} is not an origin", "Write https://host.")
    return url.origin


def _read_cookies(path: str) -> list[tuple[str, str]]:
    """A Netscape cookies.txt, as the URL and the Set-Cookie line that would have set each cookie."""
    from unrot.config.files import read_text

    if not os.path.isfile(path):
        raise UsageError(f"{path}: no such cookie file", "Redirects keep their cookies without --cookie-jar.")
    # http.cookiejar wants a magic first line that exports often lack, and prints a bad line, secret and all.
    cookies = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        line = line.removeprefix("#HttpOnly_")
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split(None, 6)
        fields += [""] * (7 - len(fields))  # A cookie may have no value. Any other missing field is an error below.
        domain, subdomains, folder, secure, expiry, name, value = fields
        url = web.parse(f"https://{domain.lstrip('.')}/")
        if not url or not name or not expiry.replace(".", "", 1).isdecimal():
            raise UsageError(f"{path}:{number}: not a line of a cookies.txt file", "Export cookies in Netscape format.")
        if 0 < float(expiry) < time.time():
            continue
        parts = [f"{name}={value}", f"Path={folder}"]
        if subdomains.upper() == "TRUE":
            parts.append(f"Domain={url.hostname}")
        if secure.upper() == "TRUE":
            parts.append("Secure")
        cookies.append((url.href, "; ".join(parts)))
    return cookies
