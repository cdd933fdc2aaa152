"""Sends one request over HTTP, and makes an observation of whatever comes of it.

Each origin has one client, which can connect only to the addresses that the guard has vetted, or to the proxy. A client
with no request under way is listed in `_idle`, with the number of connections that it may be keeping. When those add up
to more than the sockets that can be spared, the clients that have been idle longest are closed.
"""

import asyncio
import time
import zlib
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any, Protocol

import wreq
from wreq import exceptions

from unrot.exchange import Depth, Failure, Observation, Request
from unrot.fetch.client import CONNECTION_ERRORS, ERRORS, as_sent, new_client
from unrot.fetch.credentials import Credentials
from unrot.fetch.guard import Guard, Resolver, Route, system_resolver
from unrot.fetch.proxies import Proxies
from unrot.fetch.proxy_lookups import SecondOpinion, failed_lookup
from unrot.fetch.threads import in_thread
from unrot.probe.quirks.forges import GITHUB_API
from unrot.urls import web
from unrot.version import VERSION

USER_AGENT = (
    f"Mozilla/5.0 (compatible; unrot/{VERSION}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
_HEADERS = {
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-language": "en,*;q=0.5",
}
# Enough of a page for its title and first heading, which show a wall or a soft 404.
_PREVIEW_BYTES = 64 * 1024
_PREVIEW_SECONDS = 1.5
# These limits apply after decompression. The last is the sitemap protocol's limit.
_MOST_BYTES = {Depth.EXISTS: _PREVIEW_BYTES, Depth.ANCHORS: 16 * 2**20, Depth.LINKS: 16 * 2**20, Depth.BODY: 50 * 2**20}
_SMALL_BODY = 16 * 1024
_GZIP_START = b"\x1f\x8b"
_ROUTINE = {"content-type", "content-length", "content-encoding", "transfer-encoding", "connection", "keep-alive"}
_ROUTINE |= {"date", "server", "etag", "last-modified", "accept-ranges", "cache-control", "expires", "vary"}
# Browsers accept all of this.
_LENIENT = wreq.Http1Options(
    max_headers=1000,
    allow_spaces_after_header_name_in_responses=True,
    ignore_invalid_headers_in_responses=True,
    allow_obsolete_multiline_headers_in_responses=True,
)


class ConnectionOptions(Protocol):
    """The network settings that a fetcher reads."""

    @property
    def timeout(self) -> float: ...
    @property
    def max_concurrency(self) -> int: ...
    @property
    def public_only(self) -> bool: ...


class ClientOptions(Protocol):
    """The access settings that a fetcher reads. Headers, logins and cookies come as `Credentials`."""

    @property
    def user_agent(self) -> str | None: ...
    @property
    def impersonate(self) -> bool: ...
    @property
    def insecure(self) -> bool: ...
    @property
    def github_token(self) -> str | None: ...


@dataclass(slots=True)
class _Upstream:
    """The way to one origin: a client pinned to its vetted addresses."""

    client: wreq.Client
    route: Route
    proxy: str | None
    users: int = 0  # requests under way
    peak: int = 0  # of users, which is how many connections the client may be keeping
    lasting_fault: tuple[Failure, str] | None = None
    wildcard: bytes | None = None  # the host's certificate, if browsers accept it and the client does not


class HttpFetcher:
    def __init__(
        self,
        network: ConnectionOptions,
        access: ClientOptions,
        credentials: Credentials,
        resolver: Resolver | None = None,
    ) -> None:
        self._network = network
        self._access = access
        self._credentials = credentials
        self._guard = Guard(resolver or system_resolver, self._network.timeout)
        self._proxies = Proxies()
        self._second_opinion = SecondOpinion()
        self._upstreams: dict[str, _Upstream] = {}
        self._idle: dict[str, int] = {}  # the connections of each unused upstream, oldest first
        self._spare_sockets = spare_sockets(self._network.max_concurrency)

    async def fetch(self, request: Request) -> Observation:
        if request.url.startswith("mailto:"):
            from unrot.fetch.mail import mail_failure

            failure = await mail_failure(request.url.removeprefix("mailto:"), self._network.timeout)
            return Observation(request, 0 if failure else 200, failure=failure)
        origin = web.origin_of(request.url)
        upstream = self._upstreams.get(origin) or await self._open(origin, request.attempt)
        if isinstance(upstream, Failure):
            return Observation(request, failure=upstream)
        if upstream.route.private and (not request.trusted or self._network.public_only):
            return Observation(request, failure=Failure.GUARDED)
        if not upstream.users:
            self._spare_sockets += self._idle.pop(origin, 0)
        upstream.users += 1
        upstream.peak = max(upstream.peak, upstream.users)
        try:
            if "_" in origin:
                return await self._send_to_underscored_name(upstream, request, origin)
            return await self._send(upstream.client, upstream, request, origin)
        except ERRORS as error:
            failure, detail = await self._explain(error, upstream, request)
            return Observation(request, private=upstream.route.private, failure=failure, detail=detail)
        finally:
            upstream.users -= 1
            if not upstream.users:
                self._mark_idle(origin, upstream)

    async def close(self) -> None:
        for upstream in self._upstreams.values():
            upstream.client.close()
        self._upstreams.clear()

    def _mark_idle(self, origin: str, upstream: _Upstream) -> None:
        """Hangs up on the hosts that have been quiet longest, so that thousands of hosts need no more sockets."""
        self._idle[origin] = upstream.peak
        self._spare_sockets -= upstream.peak
        while self._spare_sockets < 0 and self._idle:
            oldest = next(iter(self._idle))
            self._spare_sockets += self._idle.pop(oldest)
            if dropped := self._upstreams.pop(oldest, None):
                dropped.client.close()

    async def route_to(self, url: web.Url, attempt: int) -> tuple[Route, str | None]:
        """The host's vetted addresses, and the proxy if there is one."""
        return await self._route(url.origin, attempt)

    async def _route(self, origin: str, attempt: int) -> tuple[Route, str | None]:
        proxy = self._proxies.for_url(web.parsed(origin))
        return await self._guard.route(web.parsed(origin).hostname, 0 if proxy else attempt), proxy

    async def _open(self, origin: str, attempt: int) -> _Upstream | Failure:
        route, proxy = await self._route(origin, attempt)
        # Behind a proxy, outside names often resolve only at the proxy.
        if route.failure and (route.failure is Failure.GUARDED or not proxy):
            return route.failure
        if origin in self._upstreams:
            return self._upstreams[origin]
        return self._upstreams.setdefault(origin, _Upstream(self._new_client(origin, route, proxy), route, proxy))

    def _new_client(self, origin: str, route: Route, proxy: str | None, **options: Any) -> wreq.Client:
        headers = _HEADERS | {"user-agent": self._access.user_agent or USER_AGENT}
        if self._access.impersonate:
            options["emulation"] = wreq.Emulation(profile=wreq.Profile.Chrome140, headers=False)
        return new_client(
            origin,
            route.addresses,
            proxy,
            verify=not self._access.insecure,
            headers=headers | self._credentials.everywhere | self._credentials.headers_for(origin),
            timeout=timedelta(seconds=self._network.timeout),
            http1_options=_LENIENT,
            **options,
        )

    async def _send_to_underscored_name(self, upstream: _Upstream, request: Request, origin: str) -> Observation:
        """Browsers let a wildcard certificate cover a name with an underscore, and the client's TLS library does not.

        So the name is checked on a connection of our own, and each reply must come with that same certificate. That
        is known only once the request has gone, so no credentials may go this way.
        """
        if upstream.wildcard is None:
            try:
                return await self._send(upstream.client, upstream, request, origin)
            except CONNECTION_ERRORS:
                from unrot.fetch.diagnosis import wildcard_certificate

                ask = partial(
                    wildcard_certificate, origin, upstream.route.addresses, upstream.proxy, self._network.timeout
                )
                upstream.wildcard = await in_thread(ask) or upstream.wildcard
                if upstream.wildcard is None:
                    raise
        if request.headers or self._credentials.reach(request.url):
            return Observation(request, failure=Failure.TLS, detail="no credentials go to a name with an underscore")
        client = self._new_client(origin, upstream.route, upstream.proxy, tls_verify_hostname=False, tls_info=True)
        try:
            return await self._send(client, upstream, request, origin)
        finally:
            client.close()

    async def _send(self, client: wreq.Client, upstream: _Upstream, request: Request, origin: str) -> Observation:
        options: dict[str, Any] = {}
        if request.headers:
            options["headers"] = dict(request.headers)
        if request.token and origin == GITHUB_API:
            options["bearer_auth"] = self._access.github_token
        if request.cookies or request.site_cookies or self._credentials.cookies:
            options["cookie_provider"] = jar = wreq.Jar()
            # A later cookie replaces an earlier one of its name, so no other page can end the user's own session.
            for url, cookie in (*request.site_cookies, *self._credentials.cookies, *request.cookies):
                jar.add(cookie, as_sent(url))
        send = client.head if request.head else client.get
        if request.from_page and request.post is not None:
            send = client.post
            options["body"] = request.post
        response = await send(as_sent(request.url), **options)
        if client is not upstream.client and _certificate_of(response) != upstream.wildcard:
            return Observation(request, failure=Failure.TLS, detail="its certificate changed during the run")
        status = response.status.as_int()
        body, complete = b"", False
        headers = _as_text(response.headers, status)
        media_type = headers.get("content-type", "html").lower()
        textual = "html" in media_type or ((request.side_request or status >= 400) and "image" not in media_type)
        wanted = textual or request.depth is Depth.BODY
        if not wanted and request.depth is Depth.LINKS:
            wanted = "css" in media_type or _is_readable_pdf(request.url, media_type, response.content_length)
        if wanted and not (request.head or 300 <= status < 400):
            if request.depth or (response.content_length or _SMALL_BODY) >= _SMALL_BODY:
                body, complete = await _read(response, request.depth if status < 300 else Depth.EXISTS)
            else:  # This is the usual case on a fast host, where a timer would cost a tenth of the request.
                try:  # noqa: SIM105
                    body, complete = bytes(await response.bytes()), True
                except ERRORS:
                    pass
            # The client unpacks gzip, but not under its old name (RFC 9110, 8.4.1.3).
            if body.startswith(_GZIP_START) and _content_encoding(response) == b"x-gzip":
                body, complete = _gunzip(body, _MOST_BYTES[request.depth])
        if upstream.proxy and status < 400:
            self._second_opinion.note_reached(web.parsed(origin).hostname, upstream.route)
        # Inside a tunnel, or from a host that we know to exist, such an error comes from the site's own gateway.
        elif upstream.proxy and origin.startswith("http:") and not upstream.route.addresses:
            lookup = failed_lookup(headers, body)
            if lookup:
                return Observation(request, failure=self._second_opinion.judge(lookup, upstream.route, request))
        # A response that is dropped unread closes its connection, unless its body has already arrived.
        return Observation(request, status, headers, body, complete, upstream.route.private, time.time())

    async def _explain(self, error: BaseException, upstream: _Upstream, request: Request) -> tuple[Failure, str]:
        url = request.url
        if isinstance(error, exceptions.TimeoutError):
            return Failure.TIMEOUT, ""
        if isinstance(error, exceptions.BuilderError):
            return Failure.UNSENDABLE, ""
        if upstream.proxy and url.startswith("http:") and isinstance(error, CONNECTION_ERRORS):
            return Failure.PROXY, ""
        if not isinstance(error, CONNECTION_ERRORS):
            return Failure.DROPPED, ""
        if upstream.lasting_fault:
            return upstream.lasting_fault
        from unrot.fetch.diagnosis import diagnose

        timeout = self._network.timeout
        verify = not self._access.insecure
        failure, detail = await in_thread(
            lambda: diagnose(url, upstream.route.addresses, upstream.proxy, timeout, verify)
        )
        if failure is Failure.NO_SUCH_HOST or failure is Failure.DNS:
            failure = self._second_opinion.judge(failure, upstream.route, request)
        if failure in (Failure.CERTIFICATE, Failure.NO_SUCH_HOST):
            upstream.lasting_fault = failure, detail
        return (failure, detail) if failure else (Failure.DROPPED, "")


def _is_readable_pdf(url: str, media_type: str, length: int | None) -> bool:
    """A PDF's index is at its end, so the start of one that is past the limit is of no use."""
    is_pdf = "pdf" in media_type or ("octet-stream" in media_type and url.partition("?")[0].lower().endswith(".pdf"))
    return is_pdf and (length or 0) <= _MOST_BYTES[Depth.LINKS]


def _certificate_of(response: wreq.Response) -> bytes | None:
    certificate = response.tls_info.peer_certificate() if response.tls_info else None
    return bytes(certificate) if certificate else None


def _as_text(raw: wreq.HeaderMap, status: int) -> dict[str, str]:
    names = _worth_reading(b"\n".join(raw.keys()), status == 200)
    return {name: b"\n".join(raw.get_all(name)).decode("latin-1") for name in names}


@lru_cache(maxsize=1024)
def _worth_reading(joined: bytes, succeeded: bool) -> list[str]:
    """Each header costs a microsecond, and most 200s carry none that says more than the content's type."""
    names = joined.decode("latin-1").split()
    if succeeded and _ROUTINE.issuperset(names):
        return [name for name in names if name == "content-type"]
    return names


async def _read(response: wreq.Response, depth: Depth) -> tuple[bytes, bool]:
    """The body as far as the limits allow, and whether that is all of it. The request's deadline still runs."""
    chunks: list[memoryview] = []
    try:
        room = _MOST_BYTES[depth]
        async with nullcontext() if depth else asyncio.timeout(_PREVIEW_SECONDS):
            async for chunk in response.stream():
                if isinstance(chunk, memoryview):
                    chunks.append(chunk)
                    room -= len(chunk)
                    if room < 0:
                        break
        return b"".join(chunks), room >= 0
    except (TimeoutError, *ERRORS):
        return b"".join(chunks), False


def _content_encoding(response: wreq.Response) -> bytes:
    return b",".join(response.headers.get_all("content-encoding")).strip().lower()


def _gunzip(packed: bytes, most_bytes: int) -> tuple[bytes, bool]:
    """The body as far as the limit allows, and whether that is all of it."""
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        return unpacker.decompress(packed, most_bytes), unpacker.eof
    except zlib.error:
        return b"", False


def socket_limit() -> int:
    """How many sockets this process can afford."""
    try:
        import resource
    except ImportError:  # Windows has no such limit.
        return 4096
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 4096 if limit == resource.RLIM_INFINITY else max(8, limit - 64)


def spare_sockets(in_use: int) -> int:
    return max(4, min(2048, socket_limit() // 2 - in_use))
