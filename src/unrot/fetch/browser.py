"""Runs a page's scripts in Chromium, and observes the page that results.

The browser has no network of its own: it is pointed at a proxy that does not exist, and each request that it makes is
answered by unrot's HTTP client. So the address guard and the credential rules hold for it without a second copy.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from unrot.exchange import Depth, Failure, Fetcher, Observation, Request
from unrot.fetch.credentials import Credentials
from unrot.probe.policy import Policy
from unrot.probe.redirects import REDIRECTS, follow_redirect
from unrot.urls import web

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Page, Playwright, Route

Ask = Callable[[Request, bool], Awaitable[Observation]]
_PAGES_AT_ONCE, _REQUESTS_AT_ONCE = 4, 8
_QUIET, _PATIENCE, _POLL = 0.25, 2.5, 0.05  # seconds with no change; and how long a blank page is waited for
_MOST_REQUESTS = 500  # for one page
_SCRIPT_CACHE_BYTES = 64 * 2**20
_FLAGS = [
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
]
_NEEDED = ("document", "script", "xhr", "fetch")
_NOT_FORWARDED = {"host", "connection", "content-length", "content-encoding", "transfer-encoding", "accept-encoding"}
_NOT_FORWARDED |= {"user-agent", "set-cookie", "cookie"}
_LOOK = "[document.getElementsByTagName('*').length, (document.body?.innerText ?? '').trim().slice(0, 2000)]"
_SERIALISE = """() => {
    const roots = [];
    const collect = node => node.querySelectorAll('*').forEach(element => {
        if (element.shadowRoot) { roots.push(element.shadowRoot); collect(element.shadowRoot); }
    });
    collect(document);
    const base = document.createElement('base');
    base.href = document.baseURI;
    document.head?.prepend(base);
    document.querySelectorAll('noscript').forEach(element => element.remove());
    return document.documentElement.getHTML?.({shadowRoots: roots}) ?? document.documentElement.innerHTML;
}"""


class BrowserFetcher:
    """Renders the requests that ask for it, and passes the others on."""

    def __init__(self, http: Fetcher, program: str, timeout: float, credentials: Credentials, policy: Policy) -> None:
        self._http, self._program, self._timeout = http, program, timeout
        self._credentials, self._policy = credentials, policy
        self._pages, self._requests = asyncio.Semaphore(_PAGES_AT_ONCE), asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._starting = asyncio.Lock()
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._scripts: dict[tuple[str, bool], asyncio.Task[Observation]] = {}
        self._cached_bytes = 0

    async def fetch(self, request: Request) -> Observation:
        if request.shell is None:
            return await self._http.fetch(request)
        from playwright.async_api import Error

        async with self._pages:
            detail = ""
            for _ in range(2):  # one page can take the whole browser down, and its neighbours with it
                browser = context = None
                try:
                    browser = await self._launch()
                    async with asyncio.timeout(self._timeout):
                        context = await browser.new_context(service_workers="block", accept_downloads=False)
                        return await _Visit(request, self._ask, self._credentials.reach).run(await context.new_page())
                except TimeoutError:
                    return Observation(request, failure=Failure.BROWSER, detail="the page's scripts did not finish")
                except Error:
                    detail = "the page crashed the browser" if browser else f"{self._program} did not start"
                finally:
                    await self._discard(context)
            return Observation(request, failure=Failure.BROWSER, detail=detail)

    async def _launch(self) -> "Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            self._driver = self._driver or await async_playwright().start()
            if self._browser is None or not self._browser.is_connected():
                self._browser = await self._driver.chromium.launch(
                    executable_path=self._program, args=_FLAGS, handle_sigint=False
                )
            return self._browser

    async def _discard(self, context: "BrowserContext | None") -> None:
        if context:
            with contextlib.suppress(Exception):  # whatever state the browser is in, the crawl goes on
                await asyncio.wait_for(context.close(), 5)

    async def _ask(self, request: Request, is_script: bool) -> Observation:
        """Every page of an app loads the same bundle."""
        if not is_script or self._cached_bytes > _SCRIPT_CACHE_BYTES:
            return await self._follow(request)
        if (key := (request.url, request.trusted)) not in self._scripts:
            self._scripts[key] = asyncio.create_task(self._follow(request))
            self._cached_bytes += len((await asyncio.shield(self._scripts[key])).body)
        reply = await asyncio.shield(self._scripts[key])
        if not reply.succeeded:
            self._scripts.pop(key, None)
        return reply

    async def _follow(self, request: Request) -> Observation:
        """Chromium would follow a redirect on its own, unseen."""
        trail: list[Observation] = []
        while not (self._policy.unsafe or self._policy.forbids)(request.url):
            async with self._requests:
                trail.append(await self._http.fetch(request))
            hop = follow_redirect(trail, self._policy) if trail[-1].status in REDIRECTS else None
            if not isinstance(hop, Request):
                return trail[-1]
            if self._credentials.reach(hop.url) and not self._credentials.reach(request.url):
                break
            request = hop._replace(post=request.post if trail[-1].status >= 307 else None)
        return Observation(request, failure=Failure.GUARDED)

    async def close(self) -> None:
        for task in self._scripts.values():
            task.cancel()
        with contextlib.suppress(Exception):  # Ctrl-C reaches the browser's driver too
            if self._driver:
                await asyncio.wait_for(self._driver.stop(), 5)
        await self._http.close()


class _Visit:
    """One page in the browser."""

    def __init__(self, request: Request, ask: Ask, has_credentials: Callable[[str], bool]) -> None:
        self._request, self._ask, self._has_credentials = request, ask, has_credentials
        self._cookies = request.cookies
        self._opened = False
        self._moved_to = self._trouble = ""
        self._asked = self._waiting = 0

    async def run(self, page: "Page") -> Observation:
        from playwright.async_api import Error

        request, self._page = self._request, page
        await page.context.route("**/*", self._answer)
        try:
            await page.goto(
                f"{request.url}#{request.route}" if request.route else request.url, wait_until="commit", timeout=0
            )
            await self._settle(page)
            html: str = "" if self._moved_to else await page.evaluate(_SERIALISE)
        except Error:
            if not self._moved_to:
                raise
        if self._moved_to:
            return Observation(request, 302, {"location": self._moved_to}, private=request.trusted, at=time.time())
        body, headers = html.encode(errors="replace"), {"content-type": "text/html; charset=utf-8"}
        detail = self._trouble or "the page stays empty in a browser"
        return Observation(request, 200, headers, body, not self._trouble, request.trusted, time.time(), detail=detail)

    async def _settle(self, page: "Page") -> None:
        """Until nothing has changed for a moment. A clock or a feed never rests, so that wait has an end too."""
        start = changed = idle = time.monotonic()
        last = None
        while not self._moved_to:
            look, now = await page.evaluate(_LOOK), time.monotonic()
            if self._waiting:
                changed = idle = now
            elif look != last:
                changed = now
            last, is_blank = look, len(look[1]) < 3 or (len(look[1]) < 200 and "loading" in look[1].lower())
            if now - idle > _PATIENCE or (not is_blank and (now - changed > _QUIET or now - start > 3 * _PATIENCE)):
                return
            await asyncio.sleep(_POLL)

    async def _answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        self._waiting += 1
        try:
            with contextlib.suppress(Error):  # the page has gone
                await self._serve(route)
        finally:
            self._waiting -= 1

    async def _serve(self, route: "Route") -> None:
        asked, own = route.request, self._request
        if is_document := asked.is_navigation_request():
            if asked.frame != self._page.main_frame:
                return await route.abort()
            if self._opened:
                self._moved_to = asked.url
                return await route.abort("aborted")
            self._opened = True
            if own.shell:
                return await route.fulfill(
                    body=own.shell, content_type="text/html" + "; charset=utf-8" * _is_utf8(own.shell)
                )
        if asked.resource_type == "stylesheet":  # some bundlers stop if one fails
            return await route.fulfill(body="", content_type="text/css")
        self._asked += 1
        url = web.parse(asked.url)
        # Another site's page must not read ours with the user's credentials.
        foreign = url and self._has_credentials(url.href) and not (is_document or self._has_credentials(own.url))
        allowed = asked.resource_type in _NEEDED and asked.method in ("GET", "POST") and self._asked <= _MOST_REQUESTS
        if not url or not url.href.startswith(web.WEB) or foreign or not allowed:
            return await route.abort()
        headers = tuple(
            (name, value) for name, value in asked.headers.items() if name not in _NOT_FORWARDED and value.isascii()
        )
        is_ours = url.origin == web.origin_of(own.url)
        post = (asked.post_data_buffer or b"") if asked.method == "POST" else None
        request = Request(
            url.href, Depth.BODY, own.trusted, headers + own.headers * is_ours, cookies=self._cookies, post=post
        )
        reply = await self._ask(request, asked.resource_type == "script")
        self._cookies += tuple((reply.url, line) for line in reply.headers.get("set-cookie", "").splitlines())
        if is_ours and (not reply.status or reply.status == 429 or reply.status >= 500):
            self._trouble = f"the page could not load {url.pathname[:100]}"
        if not reply.status:
            return await route.abort()
        kept = {
            name: value for name, value in reply.headers.items() if name not in _NOT_FORWARDED and name != "location"
        }
        return await route.fulfill(status=reply.status, headers=kept, body=reply.body)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="replace").encode() == data
