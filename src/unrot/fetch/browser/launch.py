"""Starts Chromium with as few rights as this machine allows, and keeps one running.

Playwright's driver ends when its pipe to this process closes, and Chromium ends when its pipe to the driver closes. So
neither outlives unrot, however unrot ends.
"""

import asyncio
import contextlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_FLAGS = [
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--enable-automation",  # Chromium tells its command line only with this.
]
_WEAKENING_FLAGS = {"--no-sandbox", "--disable-seccomp-filter-sandbox", "--single-process"}
# All that the browser gets of the environment, which holds the run's tokens and passwords too.
_VARIABLES = {"PATH", "HOME", "LANG", "LANGUAGE", "LC_ALL", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX"}
_VARIABLES |= {"FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"}
_VARIABLES |= {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "USERPROFILE", "LOCALAPPDATA", "APPDATA"}
_UNPRIVILEGED = Path(__file__).with_name("unprivileged.sh")
_LONGEST_START = 60.0
_LONGEST_STOP = 5.0
_NO_SANDBOX = "Chromium has no sandbox on this machine, so only the origins that you named are rendered"


class NoBrowser(Exception):
    """Says why a page cannot be given a browser."""


class _LaunchMode(NamedTuple):
    sandbox: bool
    drops_root: bool


class Launcher:
    """Keeps at most one browser. `_modes` holds the ways to start it that have not failed, the safest first."""

    def __init__(self, program: str) -> None:
        self._program = program
        # Chromium refuses to start its sandbox as root.
        is_root = sys.platform != "win32" and os.geteuid() == 0
        self._modes = [_LaunchMode(sandbox=True, drops_root=is_root), _LaunchMode(sandbox=False, drops_root=is_root)]
        if is_root:  # A container may have no other user, or no right to become one.
            self._modes.append(_LaunchMode(sandbox=False, drops_root=False))
        self._lock = asyncio.Lock()
        self._starting: asyncio.Task[None] | None = None
        self._driver = contextlib.AsyncExitStack()
        self._browser: Browser | None = None
        self._is_sandboxed = self._has_started = False

    async def browser(self, *, needs_sandbox: bool) -> "Browser":
        async with self._lock:
            while self._browser is None or not self._browser.is_connected():
                if not self._modes:
                    raise NoBrowser(f"{self._program} did not start")
                if needs_sandbox and not self._modes[0].sandbox:
                    raise NoBrowser(_NO_SANDBOX)
                # A start that is cancelled halfway would leave processes that nothing knows of.
                if self._starting is None or self._starting.done():
                    self._starting = asyncio.create_task(self._start(self._modes[0]))
                await asyncio.shield(self._starting)
            if needs_sandbox and not self._is_sandboxed:
                raise NoBrowser(_NO_SANDBOX)
            return self._browser

    async def replace_if_dead(self, browser: "Browser") -> None:
        """A browser whose driver was killed still calls itself connected."""
        try:
            async with asyncio.timeout(_LONGEST_START):
                await (await browser.new_browser_cdp_session()).detach()
        except Exception:
            if self._browser is browser:
                self._browser = None

    async def _start(self, mode: _LaunchMode) -> None:
        from playwright.async_api import async_playwright

        await self._stop()
        try:
            async with asyncio.timeout(_LONGEST_START):
                manager = async_playwright()
                self._driver.push_async_exit(manager)  # A driver that fails to start must be waited for too.
                browser = await self._launch(await manager.start(), mode)
                self._is_sandboxed = mode.sandbox and await _keeps_sandbox(browser)
            self._browser = browser
            self._has_started = True
        except Exception:  # Playwright raises a plain Exception when its driver has gone.
            if self._has_started:  # This mode has worked before, so one failure is no reason to give up the sandbox.
                self._modes = [mode]
                self._has_started = False
            else:
                self._modes.remove(mode)

    async def _launch(self, driver: "Playwright", mode: _LaunchMode) -> "Browser":
        environment: dict[str, str | float | bool] = {
            name: value for name, value in os.environ.items() if name.upper() in _VARIABLES
        }
        if mode.drops_root:
            environment |= {"UNROT_PYTHON": sys.executable, "UNROT_CHROMIUM": self._program}
        return await driver.chromium.launch(
            executable_path=_UNPRIVILEGED if mode.drops_root else self._program,
            args=_FLAGS,
            env=environment,
            chromium_sandbox=mode.sandbox,
            handle_sigint=False,
        )

    async def _stop(self) -> None:
        """The driver closes its browser and removes the profile before it ends."""
        self._browser = None
        with contextlib.suppress(Exception):  # It may have been killed.
            async with asyncio.timeout(_LONGEST_STOP):
                await self._driver.aclose()

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting], timeout=_LONGEST_STOP)
            self._starting.cancel()
        await self._stop()


async def _keeps_sandbox(browser: "Browser") -> bool:
    """In many container images `chromium` is a script that adds --no-sandbox."""
    session = await browser.new_browser_cdp_session()
    command_line = await session.send("Browser.getBrowserCommandLine")
    return _WEAKENING_FLAGS.isdisjoint(command_line["arguments"])
