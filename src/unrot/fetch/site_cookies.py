"""The cookies that a site sets while its pages are read. They go back to that origin alone, and last for the run.

An origin has a jar once one of its pages has been asked for with its links. A host that is only linked to has none.
The jar keeps the latest `Set-Cookie` line for each cookie, and the HTTP client decides which of them a URL gets.
"""

import re
from typing import TypeAlias

from unrot.exchange import Depth, Fetcher, Observation, Request
from unrot.urls import web
from unrot.urls.secrets import SessionIds

# nginx and Apache answer 400 to a header of over 8 KB, and some sites set a cookie for each page that is viewed.
_MOST_BYTES = 6000
_MOST_COOKIES = 100
_LINKS = Depth.LINKS  # Looking a member up costs 0.1 µs in Python 3.11.

_Jar: TypeAlias = dict[tuple[str, str], tuple[str, str]]  # by name and path: the URL that set it, and its line


class SiteCookies:
    def __init__(self, session_ids: SessionIds) -> None:
        self._session_ids = session_ids
        self._jars: dict[str, _Jar] = {}

    def jar_for(self, request: Request) -> _Jar | None:
        origin = web.origin_of(request.url)
        if origin not in self._jars and request.depth >= _LINKS and not request.side_request:
            self._jars[origin] = {}
            # The start URL may set its cookies on the way from http to https, or from a domain to its `www.`.
            self.keep(self._jars[origin], request.cookies)
        return self._jars.get(origin)

    def keep(self, jar: _Jar, cookies: tuple[tuple[str, str], ...]) -> None:
        for url, line in cookies:
            pair = line.partition(";")[0]
            name, _, value = pair.partition("=")
            self._session_ids.add(value, set_by=url)
            key = name.strip(), _path_of(url, line)
            others = [kept.partition(";")[0] for kept_key, (_, kept) in jar.items() if kept_key != key]
            if len(others) < _MOST_COOKIES and len("; ".join([*others, pair])) <= _MOST_BYTES:
                jar[key] = url, line

    def holds_session_id(self, text: str) -> bool:
        return self._session_ids.redact(text) != text


class CookieFetcher:
    """Stands before the fetcher that does the work, so all the workers of a cluster share one session."""

    def __init__(self, fetcher: Fetcher, cookies: SiteCookies) -> None:
        self._fetcher = fetcher
        self._cookies = cookies

    async def fetch(self, request: Request) -> Observation:
        jar = None if request.is_for_browser else self._cookies.jar_for(request)  # Rendering sends nothing itself.
        if jar:
            reply = await self._fetcher.fetch(request._replace(site_cookies=tuple(jar.values())))
            reply = reply._replace(request=request)  # A redirect is made from this request, and may leave the origin.
        else:
            reply = await self._fetcher.fetch(request)
        if jar is not None and "set-cookie" in reply.headers:
            self._cookies.keep(jar, reply.new_cookies)
        return reply

    async def close(self) -> None:
        await self._fetcher.close()


def _path_of(url: str, line: str) -> str:
    """The cookie's Path attribute, or else the folder of the URL that set it (RFC 6265, 5.1.4)."""
    paths = re.findall(r"(?i);\s*path\s*=\s*(/[^;]*)", line)
    return paths[-1].strip() if paths else web.parsed(url).pathname.rpartition("/")[0] or "/"
