"""Runs a page's scripts in Chromium, and observes the page that results.

The browser has no network of its own: it is pointed at a proxy that does not exist, and each request that it makes is
answered by unrot. So the address guard, the credential rules and the pace hold for it without a second copy.
"""

import asyncio
import contextlib
import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from unrot.exchange import Failure, Fetcher, Observation, Request
from unrot.fetch.browser.launch import Launcher, NoBrowser
from unrot.fetch.browser.page_loader import PageLoader
from unrot.urls import web

if TYPE_CHECKING:
    from playwright.async_api import Browser

_PAGES_AT_ONCE = 4
_TIME_TO_OPEN = 30.0  # seconds
_MOST_SLOWDOWN = 3.0


class BrowserFetcher:
    """Renders the requests that ask for it, and passes the others on."""

    def __init__(
        self, http: Fetcher, program: str, timeout: float, loader: PageLoader, named_origins: Collection[str]
    ) -> None:
        self._http = http
        self._timeout = timeout
        self._loader = loader
        self._named_origins = named_origins
        self._launcher = Launcher(program)
        self._pages = asyncio.Semaphore(_PAGES_AT_ONCE)

    async def fetch(self, request: Request) -> Observation:
        if not request.is_for_browser:
            return await self._http.fetch(request)
        async with self._pages:
            for _ in range(2):  # One page can take the whole browser down, and its neighbours with it.
                try:
                    browser = await self._launcher.browser(needs_sandbox=not self._is_named(request.url))
                except NoBrowser as error:
                    return Observation(request, failure=Failure.BROWSER, detail=str(error))
                try:
                    return await self._render(browser, request)
                except TimeoutError:
                    return Observation(request, failure=Failure.BROWSER, detail="the page's scripts did not finish")
                except Exception:  # Playwright raises a plain Exception when its driver has gone.
                    await self._launcher.replace_if_dead(browser)
            return Observation(request, failure=Failure.BROWSER, detail="the page crashed the browser")

    def _is_named(self, url: str) -> bool:
        """A redirect, by a server or by a script, is a new request, so every page that is rendered passes here."""
        origin = web.origin_of(url)
        without_tls = origin.replace("https:", "http:", 1)  # A user who names http://host also means https://host.
        return origin in self._named_origins or without_tls in self._named_origins

    async def _render(self, browser: "Browser", request: Request) -> Observation:
        from unrot.fetch.browser.tab import Tab

        context = None
        try:
            # Opening a tab takes seconds on a busy machine, and that is no part of the page's own time.
            async with asyncio.timeout(max(self._timeout, _TIME_TO_OPEN)):
                context = await browser.new_context(service_workers="block", accept_downloads=False)
                page = await context.new_page()
            async with asyncio.timeout(self._timeout * _slowdown()) as deadline:
                return await Tab(request, page, self._loader).run(deadline)
        finally:
            if context:
                with contextlib.suppress(Exception):  # Whatever state the browser is in, the crawl goes on.
                    async with asyncio.timeout(5):
                        await context.close()

    async def close(self) -> None:
        self._loader.close()
        await self._launcher.close()
        await self._http.close()


def _slowdown() -> float:
    """How much longer a page may take. Scripts need the processor, and on an overloaded machine they wait for it."""
    try:
        load, _, _ = os.getloadavg()
    except (AttributeError, OSError):  # Windows does not tell.
        return 1.0
    # The run's own tabs keep about two processes to a core busy.
    return min(max(1.0, load / (2 * (os.cpu_count() or 1))), _MOST_SLOWDOWN)
